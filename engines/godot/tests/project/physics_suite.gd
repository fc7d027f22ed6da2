extends "res://suite.gd"
## Builds bodies and plays them, for the suites of the physics nodes.


## A node with one shape: a box for a `Vector2` or `Vector3`, and otherwise a ball of that radius.
func shaped(node: Node, size: Variant, properties := {}) -> Node:
	var holder: Node = CollisionShape2D.new() if node is Node2D else CollisionShape3D.new()
	if size is Vector2 or size is Vector3:
		holder.shape = with(RectangleShape2D.new() if size is Vector2 else BoxShape3D.new(), {size = size})
	else:
		holder.shape = with(CircleShape2D.new() if node is Node2D else SphereShape3D.new(), {radius = size})
	holder.name = "Shape"
	add(node, holder)
	return with(node, properties)


## Its top is at y = 100.
func floor_2d() -> DetStaticBody2D:
	return shaped(DetStaticBody2D.new(), Vector2(2000, 20), {name = "Floor", position = Vector2(0, 110)})


## Its top is at y = 0.
func floor_3d() -> DetStaticBody3D:
	return shaped(DetStaticBody3D.new(), Vector3(40, 1, 40), {name = "Floor", position = Vector3(0, -0.5, 0)})


## Plays nodes under the sync test, and gives what `action` returned in each frame, by the frame's number. It runs
## before that frame's step.
func trace(nodes: Array, ticks: int, action: Callable) -> Dictionary:
	var results := {}
	var session := new_session(nodes + [ticker(func(frame: int) -> void: results[frame] = action.call(frame))])
	check_equal(session.start_sync_test(), OK)
	while session.is_running() and not results.has(ticks):
		play(session, 1)
	check(session.is_running(), "the match has failed")
	return results


## The frame in which each emission of a signal came, with its argument's name. A tick that is played again counts once.
func listen(source: Signal, heard: Dictionary, label: String) -> void:
	source.connect(
		func(other: Object = null) -> void:
			heard["%s %s" % [label, other.name] if other else label] = DetTick.get_frame()
	)
