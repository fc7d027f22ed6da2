extends "res://physics_suite.gd"
## Rays, queries and debug drawing.


func test_a_ray_follows_its_body() -> void:
	var ground := floor_2d()
	var lid := shaped(DetStaticBody2D.new(), Vector2(500, 2), {position = Vector2(0, 60)})
	var body := shaped(DetAnimatableBody2D.new(), 10, {linear_velocity = Vector2(60, 0)})
	var ray: DetRayCast2D = add(body, with(DetRayCast2D.new(), {target_position = Vector2(0, 200)}))
	var solid: DetRayCast3D = with(DetRayCast3D.new(), {enabled = false, position = Vector3(0, 5, 0)})
	ray.add_exception(lid)
	var look := func(frame: int):
		if frame == 5:
			ray.remove_exception(lid)
			solid.position = Vector3(2, 0.5, 0)
			solid.force_raycast_update()
		return [
			ray.get_collider(),
			ray.get_collision_point(),
			ray.get_collision_normal(),
			solid.is_colliding(),
			solid.get_collision_point()
		]
	var seen := trace([ground, lid, body, floor_3d(), solid], 6, look)
	check_equal(seen[4], [ground, Vector2(3, 100), Vector2.UP, false, Vector3.ZERO])
	check_equal(seen[5].slice(3), [true, Vector3(2, 0, 0)])
	check_equal(seen[6].slice(0, 2), [lid, Vector2(5, 59)])


func test_queries_in_2d() -> void:
	var ground := floor_2d()
	var cloud := shaped(DetArea2D.new(), 10, {position = Vector2(0, 50), collision_layer = 2})
	var plank: Shape2D = with(RectangleShape2D.new(), {size = Vector2(40, 2)})
	var colliders := func(found: Array): return found.map(func(one: Dictionary): return one.collider)
	var ask := func(_frame: int):
		return {
			ray = DetSpace2D.intersect_ray(Vector2.ZERO, Vector2(0, 200)),
			area = DetSpace2D.intersect_ray(Vector2.ZERO, Vector2(0, 200), {collide_with_areas = true}).collider,
			skipped = DetSpace2D.intersect_ray(Vector2.ZERO, Vector2(0, 200), {exclude = [ground, null]}),
			point = colliders.call(DetSpace2D.intersect_point(Vector2(5, 105))),
			shape =
			colliders.call(
				DetSpace2D.intersect_shape(
					plank, Transform2D(0, Vector2(25, 50)), {collide_with_areas = true, collision_mask = 2}
				)
			),
			cast = DetSpace2D.cast_shape(plank, Transform2D(PI / 2, Vector2.ZERO), Vector2(0, 160)).fraction,
		}
	var seen: Dictionary = trace([ground, cloud], 1, ask)[1]
	check_equal([seen.ray.position, seen.ray.normal, seen.ray.collider], [Vector2(0, 100), Vector2.UP, ground])
	check_equal([seen.area, seen.skipped, seen.point, seen.shape], [cloud, {}, [ground], [cloud]])
	check_near(seen.cast, 0.5, 0.001)


func test_queries_and_gravity_in_3d() -> void:
	var ball := shaped(DetRigidBody3D.new(), 0.5, {position = Vector3(0, 5, 0), linear_damp = 0.0})
	var ask := func(frame: int):
		if frame == 3:
			DetSpace3D.set_gravity(Vector3(6, 0, 0))
		var cast := DetSpace3D.cast_shape(
			SphereShape3D.new(), Transform3D(Basis(), Vector3(9, 2.5, 0)), Vector3(0, -8, 0)
		)
		return [ball.linear_velocity, DetSpace3D.get_gravity(), cast.fraction]
	var seen: Array = trace([floor_3d(), ball], 8, ask)[8]
	check_near(seen[0], Vector3(0.5, -9.81 * 3 / 60, 0), 0.001)
	check_equal(seen[1], Vector3(6, 0, 0))
	check_near(seen[2], 0.25, 0.001)


func test_bad_queries_name_the_script() -> void:
	DetSpace2D.intersect_point(Vector2.ZERO)
	expect_error(["DetSpace2D.intersect_point", "no DetSession"])
	var misuse := func(_frame: int):
		DetSpace2D.intersect_ray(Vector2.ZERO, Vector2.ONE, {mask = 1})
		DetSpace2D.intersect_point(Vector2.ZERO, {exclude = [7]})
		DetSpace2D.intersect_shape(CircleShape2D.new(), Transform2D().scaled(Vector2(2, 2)))
		DetSpace2D.set_stage_walls(5, 1)
		return DetSpace3D.cast_shape(null, Transform3D(), Vector3.ONE)
	check_equal(trace([], 1, misuse)[1], {})
	for words: String in ['no option "mask"', "needs a node", "must not scale", "rising order", "shape is null"]:
		expect_error(["Ticker", words])
	DetSpace3D.set_gravity(Vector3.ZERO)
	expect_error(["DetSpace3D.set_gravity", "only in a tick"])


func test_debug_drawing_outlines_the_world() -> void:
	var outlines := DetDebugDraw3D.new()
	var session := new_session([floor_2d(), floor_3d(), DetDebugDraw2D.new(), outlines])
	session.start_offline()
	play(session, 2)
	for frame in 2:
		await get_tree().process_frame
	var ends: PackedVector3Array = outlines.mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX]
	check(ends.size() == 24 and Vector3(20, 0, 20) in ends and Vector3(-20, -1, -20) in ends)
