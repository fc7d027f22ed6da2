@tool
extends EditorPlugin
## Does with each class of the addon what a user does in the editor: reads its help, adds it to a scene with good and
## bad settings, inspects it, saves the scene and opens it again. The only errors allowed are those that
## refuse a bad setting by name.

const SCENE := "res://every_class.tscn"
## Each node is made with its defaults, and then once with each of these in all of its numbers.
const BAD_NUMBERS: Array[float] = [0.0, -1.0, 1e30, INF, NAN]

var _console := Console.new()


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


func _enter_tree() -> void:
	_run.call_deferred()


func _run() -> void:
	OS.add_logger(_console)
	while EditorInterface.get_resource_filesystem().is_scanning():
		await _settle()
	await _settle()
	var classes := Array(ClassDB.get_class_list()).filter(func(type: String) -> bool: return type.begins_with("Det"))
	var node_classes := classes.filter(ClassDB.is_parent_class.bind("Node"))
	_check(node_classes.has("DetSession"), "the addon has not loaded")
	for type: String in classes:
		await _read_help(type)

	var empty := PackedScene.new()
	var session := DetSession.new()
	session.name = "Session"
	empty.pack(session)
	session.free()
	ResourceSaver.save(empty, SCENE)
	EditorInterface.open_scene_from_path(SCENE)
	await _settle()
	for type: String in node_classes:
		await _add_nodes(type)
	await _check_warnings()
	await _save_and_reopen()

	OS.remove_logger(_console)
	for line: String in _console.lines:
		print("unexpected: ", line)
	print("%d classes" % classes.size(), "\nPASSED" if _console.lines.is_empty() else "\nFAILED")
	get_tree().quit()


func _check(holds: bool, problem: String) -> void:
	if not holds:
		push_error(problem)


## The editor does most of its work in deferred calls.
func _settle() -> void:
	for frame: int in 3:
		await get_tree().process_frame


func _read_help(type: String) -> void:
	var editor := EditorInterface.get_script_editor()
	editor.goto_help("class_name:" + type)
	await _settle()
	var page := editor.find_child(type, true, false)
	var text := ""
	for label: RichTextLabel in page.find_children("", "RichTextLabel", false, false) if page else []:
		while not label.is_finished():
			await _settle()
		text += label.get_parsed_text()
	_check(type in text and not "no description for this class" in text, type + " has no help page")


func _add_nodes(type: String) -> void:
	var root := EditorInterface.get_edited_scene_root()
	var usual := _add(root, ClassDB.instantiate(type))
	_add_shape(usual, 10.0)
	EditorInterface.edit_node(usual)
	await _settle()
	_add(root, ClassDB.instantiate(type)).name = "Bare" + type
	for number: float in BAD_NUMBERS:
		var node := _add(root, ClassDB.instantiate(type))
		_add_shape(node, 0.0)
		for property: Dictionary in _settings(type):
			_spoil(node, property, number)
	await _settle()


func _add(parent: Node, node: Node) -> Node:
	parent.add_child(node, true)
	node.owner = EditorInterface.get_edited_scene_root()
	return node


func _add_shape(node: Node, radius: float) -> void:
	if node is Node2D:
		var circle := CircleShape2D.new()
		circle.radius = radius
		_add(node, CollisionShape2D.new()).set("shape", circle)
	elif node is Node3D:
		var sphere := SphereShape3D.new()
		sphere.radius = radius
		_add(node, CollisionShape3D.new()).set("shape", sphere)


## The properties that the addon gives a class, and that a scene stores.
func _settings(type: String) -> Array[Dictionary]:
	if not type.begins_with("Det"):
		return []
	var is_stored := func(property: Dictionary) -> bool: return property.usage & PROPERTY_USAGE_STORAGE != 0
	return ClassDB.class_get_property_list(type, true).filter(is_stored) + _settings(ClassDB.get_parent_class(type))


func _spoil(node: Node, property: Dictionary, number: float) -> void:
	var values := {
		TYPE_BOOL: number != 0.0,
		TYPE_INT: int(number) if absf(number) <= 1.0 else 1 << 30,
		TYPE_FLOAT: number,
		TYPE_VECTOR2: Vector2.ONE * number,
		TYPE_VECTOR3: Vector3.ONE * number,
		TYPE_NODE_PATH: ^".." if number == 0.0 else ^"Nowhere",
		TYPE_PACKED_STRING_ARRAY: PackedStringArray(["", ""]),
		TYPE_PACKED_INT32_ARRAY: PackedInt32Array([-1]),
	}
	# The inspector offers only the valid values of a menu or of a row of flags.
	var is_a_choice: bool = property.type == TYPE_INT and not property.hint in [PROPERTY_HINT_NONE, PROPERTY_HINT_RANGE]
	if property.type in values and not is_a_choice:
		var earlier := _console.lines.size()
		node.set(property.name, values[property.type])
		if _console.lines.size() > earlier and "%s: %s" % [node.name, property.name] in _console.lines[-1]:
			_console.lines.pop_back()


## Scripts cannot ask a node for its warnings, so this reads them where the Scene dock shows them.
func _check_warnings() -> void:
	var root := EditorInterface.get_edited_scene_root()
	for node: Node in root.get_children():
		node.update_configuration_warnings()
	await get_tree().create_timer(1.0).timeout
	var dock: Node = EditorInterface.get_base_control().find_children("", "SceneTreeDock", true, false)[0]
	var warnings := {}
	for editor: Node in dock.find_children("", "SceneTreeEditor", true, false):
		var item: TreeItem = editor.find_children("", "Tree", false, false)[0].get_root()
		while item:
			for button: int in item.get_button_count(0):
				var name_and_text := [item.get_text(0), item.get_button_tooltip_text(0, button)]
				if "warning" in name_and_text[1]:
					warnings[name_and_text[0]] = name_and_text[1].replace("\n", " ")
			item = item.get_next_in_tree()
	print_verbose(JSON.stringify(warnings, "\t"))
	_check("Input Actions" in warnings.get("Session", ""), "a session with no controls has no warning")
	for body: String in ["DetRigidBody2D", "DetStaticBody3D"]:
		_check("no shape" in warnings.get("Bare" + body, ""), body + " has no warning when it has no shape")
		_check(not body in warnings, body + " has a warning when all is well")


func _save_and_reopen() -> void:
	var before := _describe_scene()
	# A headless editor cannot draw the preview.
	EditorInterface.save_scene_as(SCENE, false)
	await _settle()
	EditorInterface.close_scene()
	await _settle()
	EditorInterface.open_scene_from_path(SCENE)
	await _settle()
	var after := _describe_scene()
	_check(before.size() == after.size(), "nodes were lost or gained")
	for setting: String in before:
		_check(after.get(setting) == before[setting], "%s was %s: %s" % [setting, before[setting], after.get(setting)])


func _describe_scene() -> Dictionary[String, String]:
	var values: Dictionary[String, String] = {}
	for node: Node in EditorInterface.get_edited_scene_root().get_children():
		for property: Dictionary in _settings(node.get_class()):
			values["%s.%s" % [node.name, property.name]] = var_to_str(node.get(property.name))
	return values
