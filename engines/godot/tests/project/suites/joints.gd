extends "res://physics_suite.gd"
## Joints. The directions are those of Godot's own.


## A named body that touches nothing.
func bob(flat: bool, title: String, properties := {}) -> Node:
	var body: Node = DetRigidBody2D.new() if flat else DetRigidBody3D.new()
	return shaped(body, 10.0 if flat else 0.1, properties.merged({name = title, collision_mask = 0}))


func joined(joint: Node, body: Node, properties := {}) -> Node:
	return with(joint, properties.merged({node_b = NodePath("../" + body.name)}))


func test_motors_turn_as_godots_and_stop_at_limits() -> void:
	var wheel := bob(true, "Wheel")
	var door := bob(false, "Door")
	var post := with(DetStaticBody3D.new(), {name = "Post", rotation = Vector3(0.4, 1, 0)})
	var settings := {angular_limit_enabled = true, angular_limit_lower = -0.1, angular_limit_upper = 0.5}
	var pin := joined(DetPinJoint2D.new(), wheel, settings.merged({motor_target_velocity = 3.0}))
	var hinge := joined(
		DetHingeJoint3D.new(), door, settings.merged({node_a = ^"../Post", motor_target_velocity = 3.0})
	)
	var run := func(frame: int):
		pin.motor_enabled = frame >= 2
		hinge.motor_enabled = frame >= 2
		return [
			wheel.angular_velocity,
			door.angular_velocity,
			wheel.rotation,
			door.rotation,
			hinge.get_angle(),
			wheel.position
		]
	var seen := trace([pin, hinge, wheel, door, post], 20, run)
	check_near(seen[2][0], 0, 0.001)
	check_near(seen[5][0], 3, 0.01)
	check_near(seen[5][1], Vector3(0, 0, -3), 0.01)
	check_near(seen[20][2], 0.5, 0.02)
	check_near(seen[20][3], Vector3(0, 0, -0.5), 0.02)
	check_near(seen[20][4], 0.5, 0.02)
	check_near(seen[20][5], Vector2.ZERO, 0.1)


func test_sliders_and_grooves_end() -> void:
	var piston := bob(false, "Piston")
	var drawer := bob(true, "Drawer")
	var bead := bob(true, "Bead", {position = Vector2(0, 25), angular_velocity = 2.0, angular_damp = 0.0})
	var down := joined(
		DetSliderJoint3D.new(), piston, {rotation_degrees = Vector3(0, 0, -90), linear_limit_upper_distance = 0.2}
	)
	var across := joined(DetSliderJoint2D.new(), drawer, {motor_enabled = true, motor_target_velocity = -600.0})
	var look := func(_frame: int):
		return [piston.position, down.get_travel(), drawer.position, bead.position, bead.angular_velocity]
	var seen: Array = trace([piston, drawer, bead, down, across, joined(DetGrooveJoint2D.new(), bead)], 20, look)[20]
	check_near(seen[0], Vector3(0, -0.2, 0), 0.005)
	check_near(seen[1], 0.2, 0.005)
	check_near(seen[2], Vector2(-100, 0), 1)
	check_near(seen[3], Vector2(0, 50), 0.5)
	check_near(seen[4], 2, 0.01)


func test_balls_swing_and_welds_hold() -> void:
	var free := bob(false, "Free", {position = Vector3(0.3, 0, 0)})
	var limb := bob(false, "Limb", {position = Vector3(0.3, 0, 0)})
	var shelves := [bob(true, "Flat", {position = Vector2(50, 0)}), bob(false, "Solid", {position = Vector3.RIGHT})]
	var joints := [joined(DetPinJoint3D.new(), free), joined(DetConeTwistJoint3D.new(), limb, {swing_span = PI / 6})]
	joints += [joined(DetWeldJoint2D.new(), shelves[0]), joined(DetWeldJoint3D.new(), shelves[1])]
	var look := func(_frame: int): return [free.position, limb.position, shelves[0].position, shelves[1].position]
	var seen: Array = trace([free, limb] + shelves + joints, 20, look)[20]
	check_near(seen[0], Vector3(0, -0.3, 0), 0.03)
	check_near(seen[1], Vector3(cos(PI / 6), -0.5, 0) * 0.3, 0.01)
	check_near(seen[2], Vector2(50, 0), 0.5)
	check_near(seen[3], Vector3.RIGHT, 0.01)


func test_springs_settle_under_their_load() -> void:
	var flat := bob(true, "Flat", {position = Vector2(0, 50)})
	var solid := bob(false, "Solid", {position = Vector3(0, -2, 0)})
	var joints := [joined(DetDampedSpringJoint2D.new(), flat, {rest_length = 40.0})]
	joints.append(joined(DetSpringJoint3D.new(), solid, {stiffness = 4.0, anchor_b = Vector3(0, 0.5, 0)}))
	var seen: Array = trace(
		[flat, solid] + joints, 25, func(_frame: int): return [flat.position.y, solid.position.y, joints[1].length]
	)[25]
	# A spring of frequency f sags by g / (2πf)².
	check_near(seen[0], 40 + 980 / (TAU * 5) ** 2, 0.05)
	check_near(seen[1], -2 - 9.81 / (TAU * 4) ** 2, 0.001)
	check_equal(seen[2], 1.5)


func test_a_rope_breaks_and_goes_with_its_body() -> void:
	var lamp: DetRigidBody2D = bob(true, "Lamp", {position = Vector2(0, 100), mass = 5.0})
	var rope := joined(DetRopeJoint2D.new(), lamp, {break_force = 10000.0})
	var heard := {}
	listen(rope.broken, heard, "broken")
	var pull := func(frame: int):
		if frame == 8:
			lamp.apply_central_impulse(Vector2(0, 2000))
		if frame == 11:
			lamp.queue_free()
		if frame == 13:
			rope.length = 5.0
		return [rope.get_force(), rope.is_broken()]
	var seen := trace([lamp, rope], 14, pull)
	check_near(seen[8][0], Vector2(0, -4900), 20)
	check_equal([heard, seen[8][1], seen[9][1]], [{broken = 8}, false, true])


func test_a_joint_without_bodies_is_named() -> void:
	var session := new_session([with(DetPinJoint2D.new(), {name = "Loose"})])
	check(session.start_offline() != OK)
	expect_error(["Loose", "node_a or node_b"])
	session = new_session([with(DetHingeJoint3D.new(), {name = "Mixed", node_a = ^"../Flat"}), bob(true, "Flat")])
	check(session.start_offline() != OK)
	expect_error(["Mixed", "node_a", "3D body"])
	var body := bob(true, "Body")
	var pin := joined(DetPinJoint2D.new(), body, {name = "Pin"})
	trace([body, pin], 1, func(_frame: int): pin.node_b = ^"")
	expect_error(["Pin", "node_b", "cannot change"])
	check_equal(pin.node_b, ^"../Body")
