extends SceneTree
## Plays the guide's game by its keys: the one that its argument names, and then the arrows.

const LAST_FRAME := 150
const JUMP_FRAME := 110
const FAREWELL_FRAMES := 30

var _session: DetSession


func _initialize() -> void:
	Engine.max_fps = 60
	var main: Node = load("res://main.tscn").instantiate()
	root.add_child(main)
	_session = main.get_node("Session")
	_session.auto_advance = false
	_session.timeout = 60.0
	await process_frame

	var key := OS.get_cmdline_user_args()[0]
	_press(OS.find_keycode_from_string(key))
	var player: Node2D = _session.get_node("Player2" if key == "J" else "Player")
	var crate: Node2D = _session.get_node("Crate")
	var crate_start := crate.position
	# The first player walks into the crate, and the second away from it.
	_press(KEY_RIGHT)
	while _session.is_running() and _session.get_frame() < JUMP_FRAME:
		await _step()
	var standing_height := player.position.y
	_press(KEY_UP)
	while _session.is_running() and not (_session.has_delivered(LAST_FRAME) and _session.get_hash(LAST_FRAME)):
		await _step()
		if _session.get_frame() == JUMP_FRAME + 20 and player.position.y > standing_height - 50.0:
			push_error("The player did not jump.")
	if crate.position.x < crate_start.x + 50.0:
		push_error("The crate was not pushed.")

	print("frame=%d hash=%s" % [LAST_FRAME, _session.get_hash(LAST_FRAME)])
	for frame in 0 if key == "T" else FAREWELL_FRAMES:
		await _step()
	print("DONE" if _session.is_running() else "FAILED")
	quit()


func _press(key: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.pressed = true
	Input.parse_input_event(event)
	Input.flush_buffered_events()


func _step() -> void:
	await process_frame
	_session.advance(1.0 / 60.0)
