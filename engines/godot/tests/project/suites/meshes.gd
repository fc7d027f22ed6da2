extends "res://shape_suite.gd"
## DetMeshCollision3D and GridMap.

const DOWN := Vector3(0, -20, 0)


func block(size: Vector3, properties := {}) -> MeshInstance3D:
	return with(with(MeshInstance3D.new(), {mesh = with(BoxMesh.new(), {size = size})}), properties)


func collision(children: Array, properties := {}) -> DetMeshCollision3D:
	var node: DetMeshCollision3D = with(with(DetMeshCollision3D.new(), {name = "Collision"}), properties)
	for child in children:
		add(node, child)
	return node


## The height of what is below each x, or null.
func heights(scenery: Node, places: Array) -> Array:
	var hits := sweep([scenery], places.map(func(x: float) -> Array: return [Vector3(x, 10, 0.1), DOWN]))
	return hits.map(func(hit): return roundi(hit.get_position().y * 10) / 10.0 if hit else null)


## Two posts on a plank, 3 m and 0.5 m high.
func rack() -> Array:
	var posts := [-2, 2].map(func(x: int) -> Node: return block(Vector3(1, 3, 1), {position = Vector3(x, 1.5, 0)}))
	return posts + [block(Vector3(5, 1, 1))]


func test_each_fit():
	var fits := {
		DetMeshCollision3D.FIT_AUTOMATIC: 0.5,
		DetMeshCollision3D.FIT_TRIANGLES: 0.5,
		DetMeshCollision3D.FIT_HULL: 3.0,
		DetMeshCollision3D.FIT_PIECES: 0.5,
	}
	for fit in fits:
		var body := shaped(DetStaticBody3D.new(), collision(rack(), {fit = fit}))
		check_equal(heights(body, [-2, 0, 2, 3]), [3.0, fits[fit], 3.0, null])
	check_equal(heights(shaped(DetRigidBody3D.new(), collision(rack())), [0]), [3.0])


func test_it_takes_its_own_mesh_or_those_below_or_those_beside():
	var own: Mesh = with(BoxMesh.new(), {size = Vector3(1, 2, 1)})
	var cases := [
		[collision([block(Vector3(1, 4, 1))], {mesh = own}), 1.0],
		[collision([block(Vector3(1, 4, 1))]), 2.0],
		[collision([]), 3.0],
	]
	for case in cases:
		var body := shaped(DetStaticBody3D.new(), case[0])
		add(body, block(Vector3(1, 6, 1)))
		var passenger := add(body, shaped(DetArea3D.new(), BoxShape3D.new()))
		add(passenger, block(Vector3(1, 8, 1)))
		check_equal(heights(body, [0]), [case[1]])


func test_an_imported_scene_keeps_its_faces_outward_when_mirrored():
	var model := Node3D.new()
	var arm := add(model, with(Node3D.new(), {position = Vector3(3, 0, 0), rotation = Vector3(0, 0, PI / 2)}))
	add(arm, block(Vector3(4, 1, 1), {position = Vector3(1, 0, 0)}))
	var document := GLTFDocument.new()
	var written := GLTFState.new()
	document.append_from_scene(model, written)
	model.free()
	var read := GLTFState.new()
	document.append_from_buffer(document.generate_buffer(written), "", read)
	var imported: Node3D = with(document.generate_scene(read), {scale = Vector3(-1, 2, 1)})
	check_equal(heights(shaped(DetStaticBody3D.new(), collision([imported])), [-3, 3]), [6.0, null])


func test_generated_meshes_are_saved_or_warned_of():
	var arch := func() -> Node:
		var wall: CSGBox3D = with(CSGBox3D.new(), {size = Vector3(6, 2, 2)})
		add(wall, with(CSGBox3D.new(), {size = Vector3(2, 9, 9), operation = CSGShape3D.OPERATION_SUBTRACTION}))
		return wall
	var dome := func() -> Node:
		return with(
			MeshInstance3D.new(), {mesh = with(CylinderMesh.new(), {radial_segments = 8}), position = Vector3(2, 0, 0)}
		)
	for make: Callable in [arch, dome]:
		var body := shaped(DetStaticBody3D.new(), collision([make.call()]))
		check_equal(heights(body, [0, 2]), [null, 1.0])
		expect_error(["Collision", "other machines"])

		body.get_child(0).save_faces()
		# This stands for another machine's rounding: what was saved is what counts.
		remove_child(body)
		var hashes := []
		for nudge in [0.0, 0.00001]:
			body.get_child(0).get_child(0).position.y += nudge
			var session := run([body], 2, func(_frame: int): pass, false)
			hashes.append(session.get_hash(1))
			session.stop()
			session.remove_child(body)
		check(hashes[0] == hashes[1] and not hashes[0].is_empty())
		check_equal(heights(body, [0, 2]), [null, 1.0])

		remove_child(body)
		body.get_child(0).get_child(0).position.y += 1
		expect_refusal(body, ["Collision", "save it"])


func test_a_spawned_body_of_pieces_is_rebuilt_whole():
	var parts := []
	for drawn: MeshInstance3D in rack():
		parts.append(with(CSGBox3D.new(), {size = drawn.mesh.size, position = drawn.position}))
		drawn.free()
	var body := add(self, shaped(DetStaticBody3D.new(), collision(parts, {fit = DetMeshCollision3D.FIT_PIECES})))
	body.get_child(0).save_faces()
	var scene := as_scene(with(body, {name = "Rack"}))
	var probe := shaped(DetCharacterBody3D.new(), SphereShape3D.new())
	var action := func(frame: int) -> void:
		if frame == 5:
			probe.add_sibling(scene.instantiate())
	var look := func() -> Array:
		var names := []
		for x in [-2, 0, 2]:
			probe.position = Vector3(x, 10, 0)
			var hit = probe.move_and_collide(DOWN, true)
			names.append(hit.get_collider_shape().name if hit else &"")
		probe.get_node("../Rack/Collision").disabled = names[0] != &""
		return names
	var seen := after_late_join([probe], action, look)
	check(
		seen.size() == 2 and [&"", &"", &""] in seen and [&"Collision", &"Collision", &"Collision"] in seen, str(seen)
	)


func race_over(ground: Node) -> void:
	var alone := {collision_layer = 0, linear_velocity = Vector3(30, 0, 11)}
	var ball := ball_3d(0.3, alone.merged({position = Vector3(-9, 0.3, -4)}))
	var crate := shaped(DetRigidBody3D.new(), BoxShape3D.new(), alone.merged({position = Vector3(-9, 0.5, -3)}))
	var runner := shaped(
		DetCharacterBody3D.new(), CapsuleShape3D.new(), {collision_layer = 0, position = Vector3(-9, 1.01, -4)}
	)
	crate.physics_material_override = with(PhysicsMaterial.new(), {friction = 0})
	var action := func(frame: int) -> void:
		runner.velocity = Vector3(30, -2, 11)
		runner.move_and_slide()
		check(runner.is_on_floor() and not runner.is_on_wall())
		check_near(runner.position.x, -9 + 0.5 * (frame + 1), 0.001)
		check_near(ball.position.y, 0.3, 0.005)
		check_near(crate.position.y, 0.5, 0.005)
		check(ball.linear_velocity.x > 26 and crate.linear_velocity.x > 28, "they keep their speed")
	run([ground, ball, crate, runner], 15, action).free()


func test_nothing_trips_on_mesh_edges_at_speed():
	var plane: Mesh = with(PlaneMesh.new(), {size = Vector2(20, 20), subdivide_width = 11, subdivide_depth = 11})
	for has_backs in [false, true]:
		race_over(shaped(DetStaticBody3D.new(), collision([], {mesh = plane, backface_collision = has_backs})))
	race_over(shaped(DetStaticBody3D.new(), with(HeightMapShape3D.new(), {map_width = 24, map_depth = 24})))


func grid_map() -> GridMap:
	var library := MeshLibrary.new()
	for item in 3:
		library.create_item(item)
	library.set_item_shapes(0, [with(BoxShape3D.new(), {size = Vector3(2, 2, 2)}), Transform3D.IDENTITY])
	library.set_item_shapes(1, [BoxShape3D.new(), Transform3D(Basis.IDENTITY, Vector3(0.5, 0, 0))])
	return with(GridMap.new(), {name = "Blocks", mesh_library = library})


func test_nothing_trips_on_a_grid_map_at_speed():
	var map := grid_map()
	for x in range(-5, 2):
		for z in range(-3, 2):
			map.set_cell_item(Vector3i(x, -1, z), 0)
	race_over(map)


func test_a_grid_map_turns_its_items_and_refuses_edits():
	var map: GridMap = with(grid_map(), {cell_center_z = false})
	map.set_cell_item(Vector3i(0, 0, 0), 1)
	map.set_cell_item(Vector3i(1, 1, 0), 1, map.get_orthogonal_index_from_basis(Basis(Vector3.BACK, PI / 2)))
	map.set_cell_item(Vector3i(2, 0, 0), 2)
	check_equal(heights(map, [0.5, 1.5, 3, 5]), [null, 1.5, 4.0, null])
	remove_child(map)
	run([map], 3, func(_frame: int): map.clear(), false).free()
	expect_error(["Blocks", "cells were changed"])
	var other := grid_map()
	run([other], 3, func(_frame: int): other.mesh_library.set_item_shapes(1, []), false)
	expect_error(["Blocks", "library"])


func test_disabling_rolls_back_and_drawn_meshes_may_move():
	var node := collision(rack(), {fit = DetMeshCollision3D.FIT_PIECES})
	var ball := ball_3d(0.2, {position = Vector3(2, 3.2, 0)})
	var action := func(frame: int) -> void:
		node.get_child(1).position.y -= 1
		node.disabled = frame >= 5
		check((ball.position.y > 3.199) == (frame <= 5), "at %d it is at %s" % [frame, ball.position])
	run([shaped(DetStaticBody3D.new(), node), ball], 15, action)


func test_mistakes_are_errors():
	expect_refusal(shaped(DetStaticBody3D.new(), collision([])), ["Collision", "no triangles"])
	expect_refusal(collision(rack()), ["Collision", "directly below"])
	var sheet := collision([], {mesh = PlaneMesh.new(), fit = DetMeshCollision3D.FIT_PIECES})
	expect_refusal(shaped(DetRigidBody3D.new(), sheet), ["Collision"])
	var node := collision([], {mesh = BoxMesh.new()})
	run([shaped(DetStaticBody3D.new(), node)], 2, func(_frame: int): node.mesh.size.x += 1, false)
	expect_error(["Collision", "two shapes"])
