extends "res://suite.gd"
## What the suites of shapes, tile maps and meshes share.


func shape_node(shape: Resource, properties := {}) -> Node:
	var node: Node = CollisionShape2D.new() if shape is Shape2D else CollisionShape3D.new()
	return with(with(node, {name = "Shape", shape = shape}), properties)


## Gives a body a child, which may be a shape resource.
func shaped(body: Node, shape: Object, properties := {}) -> Node:
	add(body, shape if shape is Node else shape_node(shape))
	return with(body, properties)


func box_2d(width: float, height: float) -> Shape2D:
	return with(RectangleShape2D.new(), {size = Vector2(width, height)})


func ball_2d(radius: float, properties: Dictionary) -> Node:
	return shaped(DetRigidBody2D.new(), with(CircleShape2D.new(), {radius = radius}), properties)


func ball_3d(radius: float, properties: Dictionary) -> Node:
	return shaped(DetRigidBody3D.new(), with(SphereShape3D.new(), {radius = radius}), properties)


## Plays a match, and calls `action` with the frame's number in each tick, also in those that are played again.
func run(children: Array, ticks: int, action: Callable, is_sync_test := true) -> DetSession:
	var session := new_session(children + [ticker(action)])
	check_equal(session.start_sync_test() if is_sync_test else session.start_offline(), OK)
	play(session, ticks + 2)
	check(session.is_running() and session.get_frame() >= ticks, "the match has played")
	return session


func expect_refusal(node: Node, words: Array) -> void:
	var session := new_session([node])
	check_equal(session.start_offline(), FAILED)
	expect_error(words)
	session.free()


## Makes a node a scene that ticks may spawn, and frees it. The scene lasts while it is referred to.
func as_scene(root: Node) -> PackedScene:
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	scene.take_over_path("res://scenes/unsaved.tscn")
	root.free()
	return scene


## Plays a replay in which a tick spawns a scene, and jumps past that tick, as a player who joins late does. Gives what
## `look` returns in the ticks after the jump.
func after_late_join(children: Array, action: Callable, look: Callable) -> Array:
	var seen := {}
	var played: Array[int] = []
	var step := func(frame: int) -> void:
		action.call(frame)
		played.append(frame)
		if frame >= 640:
			seen[look.call()] = true
	var session := new_session(children + [ticker(step)])
	var path := "user://late_join_%d.replay" % OS.get_process_id()
	session.start_offline()
	session.record(path)
	play(session, 660)
	session.stop()
	check_equal(session.start_replay(path), OK)
	play(session, 660)
	for frame in [0, 650]:
		seen.clear()
		played.clear()
		session.seek(frame)
		play(session, 2)
	check(played.min() > 100, "the spawn was not played again")
	session.stop()
	DirAccess.remove_absolute(path)
	return seen.keys()


## Sweeps a tiny body along each [from, motion], and gives what stopped it or null.
func sweep(scenery: Array, sweeps: Array, mask := 1) -> Array:
	var probe: Node = (
		shaped(DetCharacterBody2D.new(), with(CircleShape2D.new(), {radius = 0.001}))
		if sweeps[0][0] is Vector2
		else shaped(DetCharacterBody3D.new(), with(SphereShape3D.new(), {radius = 0.001}))
	)
	with(probe, {safe_margin = 0.001, collision_layer = 0, collision_mask = mask, position = sweeps[0][0]})
	var found := []
	var action := func(frame: int) -> void:
		for way in sweeps if frame == 0 else []:
			probe.position = way[0]
			found.append(probe.move_and_collide(way[1], true))
	var session := run(scenery + [probe], 1, action, false)
	session.stop()
	for node in scenery:
		session.remove_child(node)
		add(self, node)
	return found
