extends SceneTree
## Runs every function named test_* in suites/. A word after `--` picks those whose suite or name holds it.
## Godot exits with 0 after some script errors, so the last line, PASSED, is what counts.

const Suite := preload("res://suite.gd")


## Collects what Godot prints as an error or a warning.
class Console:
	extends Logger

	var lines: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_script_backtraces: Array[ScriptBacktrace]
	) -> void:
		lines.append(code + " " + rationale)


func _initialize() -> void:
	_run_all.call_deferred()


func _run_all() -> void:
	var console := Console.new()
	OS.add_logger(console)
	var filter := "".join(OS.get_cmdline_user_args())
	var passed := 0
	var failures: Array[String] = []
	for file in DirAccess.get_files_at("res://suites"):
		if not file.ends_with(".gd"):
			continue
		var script: GDScript = load("res://suites/" + file)
		if script == null or not script.can_instantiate():
			failures.append(file + " does not compile")
			continue
		for method in script.get_script_method_list():
			var title: String = file.get_basename() + "." + method.name
			if method.name.begins_with("test_") and (filter.is_empty() or filter in title):
				var problems := await _run(script, method.name, console)
				print("ok     " if problems.is_empty() else "FAILED ", title)
				passed += int(problems.is_empty())
				for problem in problems:
					failures.append(title + ": " + problem)

	OS.remove_logger(console)
	for failure in failures:
		print(failure)
	var has_passed := failures.is_empty() and passed > 0
	print("%d passed" % passed, "\nPASSED" if has_passed else "\nFAILED")
	quit(0 if has_passed else 1)


func _run(script: GDScript, method: String, console: Console) -> Array[String]:
	var suite: Suite = script.new()
	console.lines.clear()
	suite.console = console.lines
	root.add_child(suite)
	await suite.call(method)
	var problems := suite.problems
	if suite.checks == 0:
		problems.append("it checked nothing")
	suite.free()
	await process_frame
	for line in console.lines:
		problems.append("the console has: " + line)
	return problems
