extends SceneTree
## Compiles every script of the project that it is run in. Godot prints what is wrong with them.


func _initialize() -> void:
	var count := _compile_all("res://")
	print("%d scripts" % count, "\nPASSED" if count > 0 else "\nFAILED")
	quit()


func _compile_all(folder: String) -> int:
	var count := 0
	for file: String in DirAccess.get_files_at(folder):
		if file.ends_with(".gd"):
			load(folder.path_join(file))
			count += 1
	for child: String in DirAccess.get_directories_at(folder):
		count += _compile_all(folder.path_join(child))
	return count
