extends SceneTree
## Follows guide.md: saves its scripts, and builds main.tscn from its tables. Its argument replaces the guide's address.

var _page := FileAccess.get_file_as_string("res://guide.md").replace("\r", "")
var _main := Node2D.new()


func _initialize() -> void:
	_main.name = "Main"
	var scripts := _save_scripts()
	for row in _find_all(r"(?m)^\| `([\w/]+)` \| `([\w/]+)` \|(.*)\|$", _page):
		var path := row.get_string(1)
		var kind := row.get_string(2)
		var node: Node = _main.get_node(kind).duplicate() if "/" in kind else ClassDB.instantiate(kind)
		node.name = path.get_file()
		node.set_script(scripts.get(node.name, node.get_script()))
		_main.get_node("./" + path.get_base_dir()).add_child(node)
		_fill_inspector(node, row.get_string(3))
	_main.set_script(scripts[&"Main"])
	for node in _main.find_children("*", "", true, false):
		node.owner = _main

	var scene := PackedScene.new()
	scene.pack(_main)
	_main.free()
	quit(ResourceSaver.save(scene, "res://main.tscn"))


## Returns them by the names of their nodes.
func _save_scripts() -> Dictionary[StringName, Script]:
	var scripts: Dictionary[StringName, Script] = {}
	for found in _find_all(r"(?s)Attach a script, `([\w.]+)`, to `(\w+)`:\s+```gdscript\n(.*?)```", _page):
		var path := "res://" + found.get_string(1)
		var file := FileAccess.open(path, FileAccess.WRITE)
		file.store_string(found.get_string(3).replace("127.0.0.1:7000", OS.get_cmdline_user_args()[0]))
		file.close()
		scripts[found.get_string(2)] = load(path)
	return scripts


## What follows a new resource is set in that resource.
func _fill_inspector(target: Object, settings: String) -> void:
	for setting in _find_all(r"([A-Z][\w ]*) `([^`]+)`", settings):
		var property := setting.get_string(1).to_lower().replace(" ", "_")
		var text := setting.get_string(2)
		if property not in target:
			push_error("%s has no %s" % [target, property])
		match typeof(target.get(property)):
			TYPE_PACKED_STRING_ARRAY:
				target.set(property, text.split(", "))
			TYPE_VECTOR2:
				target.set(property, str_to_var("Vector2(%s)" % text))
			TYPE_INT, TYPE_FLOAT:
				target.set(property, str_to_var(text))
			_:
				target.set(property, ClassDB.instantiate(text))
				target = target.get(property)


func _find_all(pattern: String, text: String) -> Array[RegExMatch]:
	return RegEx.create_from_string(pattern).search_all(text)
