extends "res://physics_suite.gd"
## Static, animatable and rigid bodies.

const CLASSES := ["DetStaticBody", "DetAnimatableBody", "DetRigidBody", "DetCharacterBody", "DetArea"]


func weightless(node: Node, size: Variant, properties := {}) -> Node:
	return shaped(node, size, properties.merged({gravity_scale = 0.0, linear_damp = 0.0, angular_damp = 0.0}))


func test_a_ball_lands_and_tells_of_it() -> void:
	var flat := shaped(DetRigidBody2D.new(), 10, {contact_monitor = true, position = Vector2(0, 70)})
	var solid := shaped(DetRigidBody3D.new(), 0.5, {position = Vector3(0, 0.7, 0)})
	var ground := floor_2d()
	var heard := {}
	listen(flat.body_entered, heard, "touches")
	listen(flat.sleeping_state_changed, heard, "sleeps")
	var look := func(_frame: int):
		return [flat.position, solid.position, flat.get_colliding_bodies(), flat.get_contacts()]
	var seen := trace([ground, floor_3d(), flat, solid], 50, look)
	check_near(seen[50][0], Vector2(0, 90), 0.5)
	check_near(seen[50][1], Vector3(0, 0.5, 0), 0.005)
	check(seen[5][2].is_empty() and seen[50][2] == [ground] and flat.sleeping)
	# A fall of 20 px takes sqrt(2 * 20 / 980) s, which is 12.1 ticks.
	check_near(heard["touches Floor"], 12, 1)
	check_near(heard["sleeps"], 43, 2)
	check_near(seen[30][3][0].impulse, 980.0 / 60, 0.2)
	check_near(seen[30][3][0].normal, Vector2.UP, 0.001)


func test_forces_and_impulses() -> void:
	var flat := weightless(DetRigidBody2D.new(), 10, {mass = 2.0, inertia = 50.0, constant_force = Vector2(0, 120)})
	var solid := weightless(
		DetRigidBody3D.new(), 1, {mass = 4.0, inertia = Vector3(2, 2, 2), axis_lock_linear_z = true}
	)
	var push := func(frame: int):
		if frame == 0:
			flat.apply_impulse(Vector2(100, 0), Vector2(0, -1))
			solid.apply_central_impulse(Vector3(8, 0, 8))
			solid.apply_torque_impulse(Vector3(0, 1, 0))
		solid.apply_central_force(Vector3(0, 24, 0))
		flat.apply_torque(300.0)
		return [flat.linear_velocity, flat.angular_velocity, solid.linear_velocity, solid.angular_velocity]
	var seen := trace([flat, solid], 10, push)
	check_near(seen[10][0], Vector2(50, 10), 0.001)
	check_near(seen[10][1], 3.0, 0.001)
	check_near(seen[10][2], Vector3(2, 1, 0), 0.001)
	check_near(seen[10][3], Vector3(0, 0.5, 0), 0.001)


func test_a_match_leaves_a_nodes_own_values_alone() -> void:
	var ball := weightless(DetRigidBody2D.new(), 10, {mass = 3.0, linear_velocity = Vector2(60, 0)})
	var change := func(frame: int):
		if frame == 5:
			with(ball, {mass = 7.0, freeze = true})
			ball.set_collision_layer_value(32, true)
		return [ball.mass, ball.position.x, ball.collision_layer]
	var seen := trace([ball], 9, change)
	check_equal([seen[4], seen[9]], [[3.0, 4.0, 1], [7.0, 5.0, (1 << 31) + 1]])
	ball.get_parent().stop()
	check_equal([ball.mass, ball.linear_velocity, ball.freeze, ball.collision_layer], [3.0, Vector2(60, 0), false, 1])


func test_materials_layers_and_exceptions() -> void:
	var rubber: PhysicsMaterial = with(PhysicsMaterial.new(), {bounce = 1.0})
	var balls := []
	for index in 4:
		var start := {position = Vector2(index * 50, 80), linear_velocity = Vector2(0, 300)}
		balls.append(weightless(DetRigidBody2D.new(), 10, start.merged({physics_material_override = rubber})))
	var ground := floor_2d()
	balls[1].add_collision_exception_with(ground)
	with(balls[2], {collision_layer = 2, collision_mask = ~1})
	var soften := func(frame: int):
		if frame == 0:
			balls[3].physics_material_override.bounce = 0.5
		return balls.map(func(ball: Node): return roundi(ball.linear_velocity.y))
	check_equal(trace([ground] + balls, 8, soften)[8], [-300, 300, 300, -150])
	check(balls[1].get_collision_exceptions() == [ground] and rubber.bounce == 1.0)


func test_a_platform_and_a_conveyor_carry_crates() -> void:
	var lift := shaped(DetAnimatableBody2D.new(), Vector2(100, 20), {position = Vector2(0, 20)})
	var belt := shaped(DetStaticBody3D.new(), Vector3(9, 1, 9), {constant_linear_velocity = Vector3(1, 0, 0)})
	var flat := shaped(DetRigidBody2D.new(), Vector2(20, 20))
	var solid := shaped(DetRigidBody3D.new(), Vector3.ONE, {position = Vector3(0, 1, 0)})
	var raise := func(_frame: int):
		lift.position.y -= 1
		return [flat.position, solid.linear_velocity]
	var seen := trace([lift, belt, flat, solid], 25, raise)
	check_near(seen[25][0], Vector2(0, -25), 0.6)
	check_near(seen[25][1], Vector3(1, 0, 0), 0.02)


func test_settings_hold_from_the_start() -> void:
	var sleeper := shaped(DetRigidBody2D.new(), 10, {sleeping = true, collision_layer = 4, freeze = false})
	var locked := weightless(DetRigidBody3D.new(), 1, {lock_rotation = true, constant_torque = Vector3.ONE})
	var copy := locked.duplicate()
	copy.position.x = 5
	var spinner := weightless(DetRigidBody2D.new(), 10, {position = Vector2(200, 0), angular_velocity = 2.0})
	spinner.get_node("Shape").position.x = 30
	var lopsided := weightless(DetRigidBody2D.new(), 10, {position = Vector2(400, 0), center_of_mass = Vector2(5, 0)})
	with(lopsided, {center_of_mass_mode = DetRigidBody2D.CENTER_OF_MASS_MODE_CUSTOM, angular_velocity = 6 * PI})
	var look := func(_frame: int):
		return [sleeper.position, copy.angular_velocity, spinner.linear_velocity, lopsided.position]
	var seen := trace([sleeper, locked, copy, spinner, lopsided], 10, look)
	check_equal(seen[10].slice(0, 3), [Vector2.ZERO, Vector3.ZERO, Vector2.ZERO])
	check_near(seen[10][3], Vector2(410, 0), 0.1)


func test_euler_angles_agree_with_godots() -> void:
	var body := DetCharacterBody3D.new()
	add(self, body).scale = Vector3(2, 2, 2)
	for angles in [Vector3(0.3, 2.5, -1), Vector3(0, -3, 0), Vector3(PI / 2, 1, 0)]:
		body.rotation = angles
		check(body.basis.is_equal_approx(Basis.from_euler(angles).scaled(Vector3(2, 2, 2))))
		check_near(body.rotation, angles, 1e-5)
	body.rotation_degrees = Vector3(0, 80, 0)
	body.rotate_y(PI / 18)
	check_near(body.rotation_degrees, Vector3(0, 90, 0), 1e-4)
	# Only the addon's own property refuses this, so the error shows that it is the one in use.
	body.rotation.y += NAN
	expect_error(["rotation", "NaN"])


func test_queue_free_despawns_in_a_match() -> void:
	var doomed: DetRigidBody2D = shaped(DetRigidBody2D.new(), 10)
	var kill := func(frame: int):
		if frame == 3:
			doomed.queue_free()
		return doomed.is_inside_tree()
	var seen := trace([doomed], 6, kill)
	check(seen[3] and not seen[4] and not doomed.is_queued_for_deletion())
	var outsider: DetArea3D = add(self, DetArea3D.new())
	outsider.queue_free()
	check(outsider.is_queued_for_deletion())


func test_bad_values_are_named_and_change_nothing() -> void:
	var ball := shaped(DetRigidBody2D.new(), 10, {name = "Ball", mass = -1.0})
	expect_error(["Ball", "mass"])
	var freed := Node.new()
	var stale := [freed]
	freed.free()
	ball.apply_central_impulse(Vector2.ONE)
	expect_error(["Ball", "apply_central_impulse", "DetSession"])
	var misuse := func(_frame: int):
		with(ball, {linear_velocity = Vector2(INF, 0), linear_damp = -2.0, facing = 0, hit_stop = -1})
		ball.set_collision_mask_value(33, true)
		ball.add_collision_exception_with(null)
		ball.remove_collision_exception_with(stale[0])
		ball.push_back(Vector2.ONE, self)
		ball.teleport(Vector2(2e9, 0))
	trace([ball], 1, misuse)
	for subject: String in [
		"linear_velocity", "linear_damp", "facing", "hit_stop", "layer 33", "add_c", "remove_c", "push_back", "teleport"
	]:
		expect_error(["Session/Ball", subject])
	ball.gravity_scale = 5.0
	expect_error(["Session/Ball", "gravity_scale", "only in a tick"])
	check_equal([ball.mass, ball.gravity_scale, ball.facing, ball.collision_mask], [1.0, 1.0, 1, 1])


func test_each_property_keeps_its_value_in_a_match() -> void:
	var nodes := []
	for stem: String in CLASSES:
		nodes.append_array([ClassDB.instantiate(stem + "2D"), ClassDB.instantiate(stem + "3D")])
	var values := func(node: Node) -> Dictionary:
		var found := {}
		for property in ClassDB.class_get_property_list(node.get_class(), true):
			if property.type not in [TYPE_NIL, TYPE_OBJECT]:
				found[property.name] = node.get(property.name)
		return found
	var before := nodes.map(values)
	check_equal(trace(nodes, 0, func(_frame: int): return nodes.map(values))[0], before)
	check_equal([before[4].linear_damp, before[6].safe_margin, before[8].gravity], [429496730.0 / 2 ** 32, 1.0, 980.0])
