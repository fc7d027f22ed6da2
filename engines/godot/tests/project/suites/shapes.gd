extends "res://shape_suite.gd"
## Godot's shape resources and shape nodes.

const DOWN_2D := Vector2(0, 200)
const DOWN_3D := Vector3(0, -20, 0)
const CUP := [
	Vector2(-30, -20),
	Vector2(-20, -20),
	Vector2(-20, 10),
	Vector2(20, 10),
	Vector2(20, -20),
	Vector2(30, -20),
	Vector2(30, 20),
	Vector2(-30, 20),
]


func ring(corners: int, radius: float) -> Array:
	return range(corners).map(func(i: int) -> Vector2: return Vector2.from_angle(TAU * i / corners) * radius)


func reversed(points: Array) -> Array:
	var copy := points.duplicate()
	copy.reverse()
	return copy


func polygon_2d(points: Array, properties := {}) -> Node:
	return with(with(CollisionPolygon2D.new(), {name = "Outline", polygon = PackedVector2Array(points)}), properties)


func test_each_2d_shape_has_its_surface_where_godot_draws_it():
	var wedge := [Vector2(-20, 0), Vector2(20, -20), Vector2(20, 0)]
	# A shape, and its top at x = 4.
	var cases := [
		[box_2d(20, 30), -15.0],
		[with(CircleShape2D.new(), {radius = 5}), -3.0],
		[with(CapsuleShape2D.new(), {radius = 5, height = 40}), -18.0],
		[with(SegmentShape2D.new(), {a = Vector2(0, 0), b = Vector2(8, 2)}), 1.0],
		[with(ConvexPolygonShape2D.new(), {points = wedge}), -12.0],
		[with(ConvexPolygonShape2D.new(), {points = reversed(wedge)}), -12.0],
		[with(ConvexPolygonShape2D.new(), {points = ring(64, 5)}), -3.0],
		[
			with(
				ConcavePolygonShape2D.new(), {segments = [Vector2(0, 0), Vector2(2, 9), Vector2(9, 7), Vector2(2, 7)]}
			),
			7.0
		],
		[with(WorldBoundaryShape2D.new(), {distance = 12}), -12.0],
		[with(WorldBoundaryShape2D.new(), {normal = Vector2(0.6, -0.8), distance = 8}), -7.0],
		[polygon_2d(CUP), 10.0],
		[polygon_2d(reversed(CUP)), 10.0],
		[polygon_2d(CUP, {build_mode = CollisionPolygon2D.BUILD_SEGMENTS}), 10.0],
	]
	for case in cases:
		var body := shaped(DetStaticBody2D.new(), case[0])
		var hit = sweep([body], [[Vector2(4, -100), DOWN_2D]])[0]
		check(hit != null and hit.get_collider() == body and hit.get_collider_shape() == body.get_child(0), str(case))
		check_near(hit.get_position() if hit else Vector2.INF, Vector2(4, case[1]), 0.15)


func test_each_3d_shape_has_its_surface_where_godot_draws_it():
	var corners := [Vector3(-2, 1, -2), Vector3(2, 1, -2), Vector3(0, 1, 2)]
	var heights := [0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 0.0, 0.0, 5.0]
	var hill := {map_width = 3, map_depth = 3, map_data = heights}
	var holed := hill.merged({map_data = [NAN] + heights.slice(1)}, true)
	var slope := [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 2), Vector2(0, 0), Vector2(-1, 2)]
	# A shape, and its top at x = 0.3 and z = 0.2.
	var cases := [
		[with(BoxShape3D.new(), {size = Vector3(1, 3, 1)}), 1.5],
		[with(SphereShape3D.new(), {radius = 0.7}), 0.6],
		[with(CapsuleShape3D.new(), {radius = 0.7, height = 4}), 1.9],
		[with(CylinderShape3D.new(), {radius = 1, height = 4}), 2.0],
		[with(ConvexPolygonShape3D.new(), {points = corners + [Vector3.ZERO]}), 1.0],
		[with(ConcavePolygonShape3D.new(), {data = PackedVector3Array(corners)}), 1.0],
		[
			with(
				ConcavePolygonShape3D.new(), {data = PackedVector3Array(reversed(corners)), backface_collision = true}
			),
			1.0
		],
		[with(HeightMapShape3D.new(), hill), 1.1],
		[with(HeightMapShape3D.new(), holed), 1.1],
		[with(WorldBoundaryShape3D.new(), {plane = Plane(Vector3.UP, 0.123)}), 0.123],
		[with(WorldBoundaryShape3D.new(), {plane = Plane(Vector3(0.6, 0.8, 0), 0.98)}), 1.0],
		[with(CollisionPolygon3D.new(), {polygon = PackedVector2Array(slope), depth = 0.5}), 0.6],
	]
	for case in cases:
		var hit = sweep([shaped(DetStaticBody3D.new(), case[0])], [[Vector3(0.3, 10, 0.2), DOWN_3D]])[0]
		check_near(hit.get_position() if hit else Vector3.INF, Vector3(0.3, case[1], 0.2), 0.02)

	var back: Shape3D = with(ConcavePolygonShape3D.new(), {data = PackedVector3Array(reversed(corners))})
	for shape in [back, with(HeightMapShape3D.new(), holed)]:
		check_equal(sweep([shaped(DetStaticBody3D.new(), shape)], [[Vector3(-0.8, 10, -0.8), DOWN_3D]]), [null])


func test_bodies_rest_and_roll_on_world_boundaries():
	var flat := ball_2d(8, {position = Vector2(5000, -8), linear_velocity = Vector2(3000, 0)})
	var solid := ball_3d(0.5, {position = Vector3(300, 0.5, 40), linear_velocity = Vector3(40, 0, 9)})
	var crate := shaped(DetRigidBody3D.new(), BoxShape3D.new(), {position = Vector3(0, 0.5, 0)})
	var floors := [shaped(DetStaticBody2D.new(), WorldBoundaryShape2D.new())]
	floors.append(shaped(DetStaticBody3D.new(), WorldBoundaryShape3D.new()))
	var action := func(_frame: int) -> void:
		check_near(flat.position.y, -8.0, 0.1)
		check_near(solid.position.y, 0.5, 0.005)
		check_near(crate.position, Vector3(0, 0.5, 0), 0.005)
	run(floors + [flat, solid, crate], 20, action)
	check(flat.position.x > 5500 and solid.position.x > 308)


func test_a_concave_outline_is_hollow_on_a_dynamic_body():
	var cup := shaped(DetRigidBody2D.new(), polygon_2d(CUP), {position = Vector2(0, -20)})
	var ball := ball_2d(5, {position = Vector2(0, -45), linear_velocity = Vector2(0, 900)})
	run([shaped(DetStaticBody2D.new(), WorldBoundaryShape2D.new()), cup, ball], 20, func(_frame: int): pass)
	check_near(ball.position, Vector2(0, -15), 0.5)


func test_the_pieces_of_a_node_switch_move_and_leave_together():
	var outline := polygon_2d(CUP)
	var wall := shaped(DetStaticBody2D.new(), outline)
	var probe := shaped(DetCharacterBody2D.new(), box_2d(2, 2))
	var seen := {}
	var action := func(frame: int) -> void:
		var hits := 0
		for from in [Vector2(-25, -60), Vector2(0, -60), Vector2(25, -60), Vector2(0, 60)]:
			probe.position = from
			var hit = probe.move_and_collide(Vector2(0, -from.y * 2), true)
			hits += int(hit != null and hit.get_collider_shape() == outline)
		seen.get_or_add(frame, {})[hits] = true
		if frame < 6:
			outline.disabled = frame == 0
			outline.position.x = 500 if frame == 2 else 0
			outline.one_way_collision = frame == 4
		elif frame == 6:
			DetTick.despawn(outline)
		else:
			check(probe.move_and_collide(Vector2(0, -120), true) == null)
	run([wall, probe], 12, action)
	check_equal(range(8).map(func(frame: int): return seen[frame].keys()), [[4], [0], [4], [0], [4], [3], [4], [0]])


func test_a_shape_switched_between_ticks_is_switched_back():
	var wall := shaped(DetStaticBody3D.new(), BoxShape3D.new())
	var session := run([wall], 1, func(_frame: int): pass)
	wall.get_child(0).disabled = true
	play(session, 1)
	check(not wall.get_child(0).disabled)
	expect_error(["Shape", "outside a tick"])


func test_editing_or_swapping_a_shape_is_an_error():
	var cases := [
		[DetStaticBody2D, box_2d(9, 9), func(node: Node): node.shape.size.x += 1],
		[DetStaticBody2D, box_2d(9, 9), func(node: Node): node.shape = box_2d(1, 1)],
		[DetArea2D, box_2d(9, 9), func(node: Node): node.shape = null],
		[DetStaticBody2D, polygon_2d(CUP), func(node: Node): node.polygon[0] = Vector2(-40, -20)],
		[DetStaticBody3D, HeightMapShape3D.new(), func(node: Node): node.shape.map_data[1] += 1],
		[DetRigidBody3D, SphereShape3D.new(), func(node: Node): node.shape.radius += 1],
	]
	for case in cases:
		var body := shaped(case[0].new(), case[1], {name = "Gate"})
		run([body], 2, func(_frame: int): case[2].call(body.get_child(0)), false).free()
		expect_error(["Gate/", "two shapes", "disabled"])


func test_a_shape_edited_between_matches_is_baked_again():
	var shape := box_2d(20, 20)
	for height in [20.0, 50.0]:
		shape.size.y = height
		var hit = sweep([shaped(DetStaticBody2D.new(), shape)], [[Vector2(0, -100), DOWN_2D]])[0]
		check_near(hit.get_position().y, -height / 2, 0.1)


func test_what_cannot_be_baked_is_an_error_that_names_the_node():
	var bow_tie := [Vector2(0, 0), Vector2(9, 9), Vector2(9, 0), Vector2(0, 9)]
	var cases := [
		[DetStaticBody2D, with(CollisionShape2D.new(), {name = "Shape"}), "no shape"],
		[DetCharacterBody2D, SeparationRayShape2D.new(), "SeparationRayShape2D"],
		[DetCharacterBody3D, SeparationRayShape3D.new(), "SeparationRayShape3D"],
		[DetStaticBody2D, ConvexPolygonShape2D.new(), "3 points"],
		[DetStaticBody2D, ConcavePolygonShape2D.new(), "segments"],
		[DetStaticBody3D, ConcavePolygonShape3D.new(), "triangles"],
		[DetStaticBody2D, box_2d(0, 5), "size"],
		[DetStaticBody3D, with(BoxShape3D.new(), {size = Vector3(INF, 1, 1)}), "finite"],
		[DetStaticBody2D, polygon_2d(bow_tie), "crosses"],
		[DetStaticBody2D, polygon_2d([]), "nothing"],
	]
	for case in cases:
		expect_refusal(shaped(case[0].new(), case[1], {name = "Gate"}), ["Gate/", case[2]])
	run([shaped(DetRigidBody2D.new(), SegmentShape2D.new(), {name = "Stick"})], 1, func(_frame: int): pass)
	expect_error(["Stick/Shape", "concave"])
