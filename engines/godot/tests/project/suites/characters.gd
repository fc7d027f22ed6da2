extends "res://physics_suite.gd"
## Character bodies.


## It stands on `floor_2d`, one margin above it.
func hero(properties := {}) -> DetCharacterBody2D:
	return shaped(DetCharacterBody2D.new(), Vector2(20, 20), properties.merged({position = Vector2(0, 89)}))


func block(size: Vector2, at: Vector2) -> DetStaticBody2D:
	return shaped(DetStaticBody2D.new(), size, {position = at})


func walk(body: DetCharacterBody2D, speed: float) -> void:
	body.velocity.x = speed
	body.velocity += body.get_gravity() * TICK
	body.move_and_slide()


func test_it_climbs_a_step_and_stops_at_a_wall() -> void:
	var body := hero({step_height = 8.0})
	var step := block(Vector2(200, 6), Vector2(130, 97))
	var wall := block(Vector2(20, 200), Vector2(90, 0))
	var run := func(_frame: int):
		walk(body, 300)
		var touched := range(body.get_slide_collision_count()).map(
			func(i: int): return body.get_slide_collision(i).get_collider()
		)
		return [body.position, body.is_on_floor_only(), body.get_wall_normal(), touched, body.get_real_velocity()]
	var seen := trace([floor_2d(), step, wall, body], 20, run)
	check_near(seen[1][4], Vector2(300, 0), 0.01)
	check_near(seen[20][0], Vector2(69, 83), 0.01)
	check(seen[10][1] and not seen[20][1] and seen[20][2] == Vector2.LEFT and wall in seen[20][3])


func test_it_walks_up_a_slope_in_3d() -> void:
	var body: DetCharacterBody3D = shaped(DetCharacterBody3D.new(), 0.5, {position = Vector3(0, 1.1, 0)})
	var slope := floor_3d()
	with(slope, {position = Vector3.ZERO, rotation_degrees = Vector3(0, 0, 20)})
	var run := func(_frame: int):
		body.velocity = Vector3(2, -2, 0)
		body.rotation.y += 0.1
		body.move_and_slide()
		return [body.position, body.get_floor_angle(), body.rotation]
	var seen := trace([slope, body], 19, run)
	check_near(seen[19][0].dot(Vector3(-sin(PI / 9), cos(PI / 9), 0)), 1.01, 0.001)
	check_near(seen[19][1], PI / 9, 0.001)
	check_near(seen[19][2], Vector3(0, 2, 0), 0.0001)
	# The part of its velocity that lies along the slope is 2 cos 20° - 2 sin 20°.
	check_near(seen[19][0].distance_to(seen[9][0]) * 6, 1.195, 0.01)


func test_moves_tests_and_probes() -> void:
	var body := hero()
	var wall := block(Vector2(20, 30), Vector2(50, 85))
	var results := {}
	var probe := func(frame: int):
		if frame != 1:
			return
		results.blocked = [
			body.test_move(body.global_transform, Vector2(20, 0)), body.test_move(body.global_transform, Vector2(40, 0))
		]
		results.blocked.append(body.test_move(body.global_transform.translated(Vector2(15, 0)), Vector2(20, 0)))
		results.tried = body.move_and_collide(Vector2(40, 0), true).get_travel() + body.position
		var met := body.move_and_collide(Vector2(40, 0))
		results.met = [met.get_collider(), met.get_normal(), met.get_remainder(), body.position, met.get_position().x]
		results.probes = [body.probe_wall(Vector2(-5, 0)) == null, body.probe_floor(Vector2(-10, 0), 5).get_normal()]
		results.ledge = body.probe_ledge(Vector2(5, 0), 40).get_travel().y
		body.get_slide_collision(0)
	trace([floor_2d(), wall, body], 2, probe)
	check_equal(results.blocked, [false, true, true])
	check_equal(results.tried, Vector2(29, 89))
	check_equal(results.met, [wall, Vector2.LEFT, Vector2(11, 0), Vector2(29, 89), 40.0])
	check_equal(results.probes, [true, Vector2.UP])
	check_near(results.ledge, -30, 0.01)
	expect_error(["get_slide_collision", "no collision 0"])


func test_floor_snap_keeps_the_velocity() -> void:
	var near := hero({position = Vector2(0, 83), floor_snap_length = 8.0, velocity = Vector2(50, -10)})
	var far := hero({position = Vector2(100, 70), floor_snap_length = 8.0})
	var snap := func(_frame: int):
		near.apply_floor_snap()
		far.apply_floor_snap()
		return [near.position, near.is_on_floor(), near.velocity, far.position, far.is_on_floor()]
	check_equal(
		trace([floor_2d(), near, far], 1, snap)[0], [Vector2(0, 89), true, Vector2(50, -10), Vector2(100, 70), false]
	)


func test_it_rides_a_platform_and_drops_through_it() -> void:
	var body := hero({position = Vector2(0, 49)})
	var platform: Node2D = shaped(DetAnimatableBody2D.new(), Vector2(100, 4), {position = Vector2(0, 62)})
	platform.get_node("Shape").one_way_collision = true
	body.platform_on_leave = DetCharacterBody2D.PLATFORM_ON_LEAVE_DO_NOTHING
	var run := func(frame: int):
		if frame > 0:
			platform.position.x += 2
		if frame == 11:
			body.drop_through()
		walk(body, 0)
		return body.position
	var seen := trace([floor_2d(), platform, body], 32, run)
	# The step carries it by the move that another script gave the platform, so this is nine moves.
	check_near(seen[10], Vector2(18, 49), 0.01)
	check_near(seen[32].y, 89, 0.01)
