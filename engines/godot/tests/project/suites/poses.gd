extends "res://physics_suite.gd"
## The scenes of tests/poses.rs, built from nodes.

const TICKS := 120


func test_nodes_give_the_same_poses_as_rust() -> void:
	var bodies := []
	for index in 4:
		var place := {position = Vector2(index * 11, 60 - index * 40), rotation = 0.3}
		bodies.append(shaped(DetRigidBody2D.new(), Vector2(30, 20), place))
	var ball := shaped(DetRigidBody2D.new(), 10, {position = Vector2(-90, 0), mass = 2.5})
	ball.physics_material_override = with(PhysicsMaterial.new(), {bounce = 0.7})
	ball.linear_velocity.x = 180.1
	var pendulum := shaped(DetRigidBody2D.new(), 10, {name = "Pendulum", position = Vector2(90, -20)})
	var flat_walker := shaped(DetCharacterBody2D.new(), 10, {position = Vector2(120, 50)})
	var pin := with(DetPinJoint2D.new(), {node_b = ^"../Pendulum", position = Vector2(20, -20)})
	bodies += [ball, pendulum, flat_walker]
	for place: Vector3 in [Vector3(0, 1, 0), Vector3(0.4, 3, 0.4), Vector3(0.7, 5, 0.7)]:
		bodies.append(
			shaped(DetRigidBody3D.new(), Vector3.ONE, {position = place, angular_velocity = Vector3(1, 2, 3)})
		)
	var solid_walker := shaped(DetCharacterBody3D.new(), 0.5, {position = Vector3(3, 1, 0)})
	bodies.append(solid_walker)

	var found := []
	var walk := func(frame: int) -> void:
		if frame == TICKS:
			found.assign(bodies.map(func(body: Node) -> Variant: return body.position))
		flat_walker.velocity = Vector2(-70, 90)
		flat_walker.move_and_slide()
		solid_walker.velocity = Vector3(-2, -1, 0)
		solid_walker.move_and_slide()
	var session := new_session([floor_2d(), floor_3d()] + bodies + [pin, ticker(walk)])
	session.start_offline()
	play(session, TICKS + 3)

	var to_vector := func(numbers: Array) -> Variant:
		return Vector2(numbers[0], numbers[1]) if numbers.size() == 2 else Vector3(numbers[0], numbers[1], numbers[2])
	check_equal(found, JSON.parse_string(FileAccess.get_file_as_string("res://poses.json")).map(to_vector))
