extends "res://shape_suite.gd"
## TileMapLayer.

enum { FULL, CORNER, PLANK, BELT, TOWER, COMB, GHOST, GRASS }

const SQUARE := [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)]
const FLIP_BITS := TileSetAtlasSource.TRANSFORM_FLIP_H


func add_polygon(data: TileData, points: Array, layer := 0) -> void:
	data.add_collision_polygon(layer)
	data.set_collision_polygon_points(layer, data.get_collision_polygons_count(layer) - 1, points)


## One tile of each kind. GHOST is on a second physics layer, and GRASS on none.
func tile_set(properties := {}) -> TileSet:
	var tiles: TileSet = with(TileSet.new(), properties)
	tiles.add_physics_layer()
	tiles.add_physics_layer()
	tiles.set_physics_layer_collision_layer(1, 2)
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(128, 16, false, Image.FORMAT_RGBA8))
	tiles.add_source(atlas, 3)
	var data: Array[TileData] = []
	for kind in 8:
		atlas.create_tile(Vector2i(kind, 0))
		data.append(atlas.get_tile_data(Vector2i(kind, 0), 0))
	add_polygon(data[FULL], SQUARE)
	add_polygon(data[CORNER], [Vector2(-8, -8), Vector2(-2, -8), Vector2(-2, 2), Vector2(4, 8), Vector2(-8, 8)])
	add_polygon(data[PLANK], [Vector2(-8, -8), Vector2(8, -8), Vector2(8, -4), Vector2(-8, -4)])
	data[PLANK].set_collision_polygon_one_way(0, 0, true)
	add_polygon(data[BELT], SQUARE)
	data[BELT].set_constant_linear_velocity(0, Vector2(90, 0))
	add_polygon(data[TOWER], [Vector2(-8.5, 8), Vector2(3, -27), Vector2(12, 8)])
	for tooth in 20:
		var at := Vector2(tooth % 5, floori(tooth / 5.0)) * 3 - Vector2(8, 8)
		add_polygon(data[COMB], [at, at + Vector2(2.5, 0), at + Vector2(0, 2.5)])
	add_polygon(data[GHOST], SQUARE, 1)
	var alternative := atlas.create_alternative_tile(Vector2i(GRASS, 0))
	add_polygon(atlas.get_tile_data(Vector2i(GRASS, 0), alternative), SQUARE.slice(0, 3))
	return tiles


func new_layer(properties := {}) -> TileMapLayer:
	return with(with(TileMapLayer.new(), {name = "Map", tile_set = tile_set()}), properties)


func fill(layer: TileMapLayer, cells: Rect2i, kind := FULL) -> TileMapLayer:
	for y in range(cells.position.y, cells.end.y):
		for x in range(cells.position.x, cells.end.x):
			layer.set_cell(Vector2i(x, y), 3, Vector2i(kind, 0))
	return layer


func jumble(layer: TileMapLayer, order: Array) -> TileMapLayer:
	for index: int in order:
		var kind: int = [CORNER, TOWER, COMB, GHOST, GRASS][index % 5]
		var cell := Vector2i(index % 7 - 3, floori(index / 7.0) - 3) * 2 + Vector2i(index % 2, index % 3 % 2)
		layer.set_cell(cell, 3, Vector2i(kind, 0), index % 8 * FLIP_BITS + int(kind == GRASS))
	return layer


func test_every_layout_and_flip_is_where_godots_physics_has_it():
	var layouts := [
		{},
		{tile_size = Vector2i(24, 17)},
		{
			tile_shape = TileSet.TILE_SHAPE_ISOMETRIC,
			tile_layout = TileSet.TILE_LAYOUT_DIAMOND_DOWN,
			tile_size = Vector2i(32, 16)
		},
		{tile_shape = TileSet.TILE_SHAPE_HEXAGON, tile_offset_axis = TileSet.TILE_OFFSET_AXIS_VERTICAL},
		{tile_shape = TileSet.TILE_SHAPE_HALF_OFFSET_SQUARE},
	]
	var random := RandomNumberGenerator.new()
	random.seed = 3
	for layout in layouts:
		var layer := jumble(new_layer({tile_set = tile_set(layout), position = Vector2(5, -3)}), range(40))
		if layout.has("tile_size"):
			with(layer, {scale = Vector2(1.5, 1.5), rotation = 0.4})
		var ways := []
		for i in 120:
			var from := Vector2.from_angle(random.randf() * TAU) * 400
			ways.append([from, Vector2(random.randf_range(-70, 70), random.randf_range(-70, 70)) - from])
		var found := sweep([layer], ways, 3)
		layer.update_internals()
		await get_tree().physics_frame
		var space := layer.get_world_2d().direct_space_state
		var agreed := 0
		for i in ways.size():
			var wanted := space.intersect_ray(PhysicsRayQueryParameters2D.create(ways[i][0], ways[i][0] + ways[i][1]))
			if found[i] == null or wanted.is_empty():
				agreed += int(found[i] == null and wanted.is_empty())
			else:
				agreed += int(
					found[i].get_position().distance_to(wanted.position) < 0.5 and found[i].get_collider() == layer
				)
		check(agreed == 120 and found.count(null) < 40, "%d of 120 agree in %s" % [agreed, layout])
		layer.free()


func test_the_order_of_cells_does_not_matter():
	var hashes := []
	for order in [range(40), range(39, -1, -1)]:
		var session := run([jumble(new_layer(), order)], 2, func(_frame: int): pass, false)
		hashes.append(session.get_hash(1))
		session.free()
	check(hashes[0] == hashes[1] and not hashes[0].is_empty())


func test_nothing_trips_on_seams_at_speed():
	# Cell 128 starts another grid. The tiles after it reach out of their cells, and so lie in several more.
	var layer := fill(new_layer(), Rect2i(100, 0, 40, 2))
	var wide: TileData = layer.tile_set.get_source(3).get_tile_data(Vector2i(GRASS, 0), 0)
	add_polygon(wide, [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 11), Vector2(-8, 11)])
	fill(layer, Rect2i(140, 0, 40, 1), GRASS)
	layer.tile_set.set_physics_layer_physics_material(0, with(PhysicsMaterial.new(), {friction = 0}))
	var alone := {collision_layer = 0, linear_velocity = Vector2(1500, 0)}
	var ball := ball_2d(6, alone.merged({position = Vector2(1800, -6)}))
	var crate := shaped(DetRigidBody2D.new(), box_2d(12, 12), alone.merged({position = Vector2(1830, -6)}))
	var runner := shaped(
		DetCharacterBody2D.new(), box_2d(10, 20), {collision_layer = 0, position = Vector2(1860, -10.1)}
	)
	var action := func(frame: int) -> void:
		runner.velocity = Vector2(1500, 100)
		runner.move_and_slide()
		check(runner.is_on_floor() and not runner.is_on_wall())
		check_near(runner.position.x, 1860 + 25.0 * (frame + 1), 0.01)
		for body in [ball, crate]:
			check_near(body.position.y, -6.0, 0.1)
			check_near(body.linear_velocity.y, 0.0, 2.0)
			check(body.linear_velocity.x > 1400, "it keeps its speed")
	run([layer, ball, crate, runner], 30, action)


func test_a_character_runs_up_and_down_sloped_tiles():
	var layer := fill(new_layer(), Rect2i(-4, 0, 30, 1))
	add_polygon(layer.tile_set.get_source(3).get_tile_data(Vector2i(GRASS, 0), 0), SQUARE.slice(1))
	for step in 5:
		layer.set_cell(Vector2i(step, -1 - step), 3, Vector2i(GRASS, 0))
		layer.set_cell(Vector2i(11 - step, -1 - step), 3, Vector2i(GRASS, 0), FLIP_BITS)
		fill(layer, Rect2i(step + 1, -1 - step, 10 - 2 * step, 1))
	var runner := shaped(
		DetCharacterBody2D.new(), box_2d(10, 20), {position = Vector2(-30, -10.1), floor_snap_length = 16}
	)
	var highest := [0.0]
	var action := func(_frame: int) -> void:
		runner.velocity = Vector2(600, 20)
		runner.move_and_slide()
		check(runner.is_on_floor() and not runner.is_on_wall(), "at %s" % runner.position)
		highest[0] = minf(highest[0], runner.position.y)
	run([layer, runner], 34, action)
	check(highest[0] <= -90 and runner.position.x > 200 and runner.position.y > -12, "at %s" % runner.position)


func test_planks_belts_layers_and_materials():
	var layer := fill(fill(new_layer(), Rect2i(0, 0, 1, 1), PLANK), Rect2i(10, 0, 9, 1), BELT)
	fill(layer, Rect2i(30, 0, 1, 1), GHOST)
	layer.tile_set.set_physics_layer_physics_material(1, with(PhysicsMaterial.new(), {bounce = 1}))
	layer.tile_set.set_physics_layer_collision_mask(1, 0)
	var riser := ball_2d(3, {position = Vector2(8, 15), linear_velocity = Vector2(0, -230)})
	var crate := shaped(DetRigidBody2D.new(), box_2d(12, 12), {position = Vector2(180, -6)})
	var falling := {position = Vector2(488, -20), linear_velocity = Vector2(0, 900)}
	var missing := ball_2d(3, falling)
	var bouncing := ball_2d(3, falling.merged({collision_layer = 0, collision_mask = 2}))
	run([layer, riser, crate, missing, bouncing], 30, func(_frame: int): pass)
	check_near(riser.position.y, -3.0, 0.2)
	check_near(crate.linear_velocity.x, 90.0, 1.0)
	check(missing.position.y > 300 and bouncing.position.y < -200)


func test_signals_name_the_layer():
	var layer := fill(new_layer(), Rect2i(0, 0, 4, 1))
	var area := shaped(DetArea2D.new(), box_2d(8, 8), {position = Vector2(8, 8)})
	var entered := []
	area.body_entered.connect(entered.append)
	run([layer, area], 2, func(_frame: int): pass, false)
	check_equal(entered, [layer])


func test_edits_and_switches_roll_back():
	var layer := fill(new_layer(), Rect2i(0, 0, 4, 1))
	var probe := shaped(DetCharacterBody2D.new(), box_2d(2, 2), {position = Vector2(24, -60)})
	var edits := [
		layer.erase_cell.bind(Vector2i(1, 0)),
		layer.set_cell.bind(Vector2i(1, 1), 3, Vector2i(PLANK, 0)),
		layer.set_cell.bind(Vector2i(1, 1), 3, Vector2i(GRASS, 0)),
		layer.set_cell.bind(Vector2i(1, 200), 3, Vector2i(FULL, 0)),
		layer.set.bind("collision_enabled", false),
		layer.set_cell.bind(Vector2i(1, -1), 3, Vector2i(FULL, 0)),
		layer.set.bind("collision_enabled", true),
		layer.set.bind("enabled", false),
		layer.set.bind("enabled", true),
		layer.clear,
	]
	var seen := {}
	var action := func(frame: int) -> void:
		var hit = probe.move_and_collide(Vector2(0, 4000), true)
		seen.get_or_add(frame, {})[[roundi(hit.get_position().y) if hit else null, layer.get_used_cells().size()]] = true
		if frame < edits.size():
			edits[frame].call()
	var session := run([layer, probe], 14, action)
	var wanted := [
		[0, 4], [null, 3], [16, 4], [null, 4], [3200, 5], [null, 5], [null, 6], [-16, 6], [null, 6], [-16, 6], [null, 0]
	]
	for frame in wanted.size():
		check_equal(seen[frame].keys(), [wanted[frame]])
	session.stop()
	check_equal(layer.get_used_cells().size(), 4)


func test_a_spawned_layer_is_rebuilt_with_its_edits():
	var scene := as_scene(fill(new_layer(), Rect2i(0, 0, 4, 1)))
	var probe := shaped(DetCharacterBody2D.new(), box_2d(2, 2), {position = Vector2(24, -60)})
	var action := func(frame: int) -> void:
		if frame == 5:
			probe.add_sibling(scene.instantiate())
		elif frame == 7:
			probe.get_node("../Map").set_cell(Vector2i(1, -1), 3, Vector2i(FULL, 0))
	var look := func() -> Array:
		var hit = probe.move_and_collide(Vector2(0, 100), true)
		return [roundi(hit.get_position().y), hit.get_collider().name, hit.get_collider().get_used_cells().size()]
	check_equal(after_late_join([probe], action, look), [[-16, &"Map", 5]])


func test_a_kinematic_layer_carries_a_character():
	var layer := fill(new_layer({use_kinematic_bodies = true}), Rect2i(-2, 0, 4, 1))
	var rider := shaped(DetCharacterBody2D.new(), box_2d(10, 20), {position = Vector2(0, -10.1)})
	var action := func(_frame: int) -> void:
		layer.position.x += 5
		rider.velocity = Vector2(0, 100)
		rider.move_and_slide()
	run([layer, rider], 20, action)
	check(layer.position.x > 90 and absf(rider.position.x - layer.position.x) < 11, "%s" % rider.position)


func test_a_large_layer_is_edited_only_if_it_says_so():
	for is_editable in [false, true]:
		var layer := fill(new_layer(), Rect2i(0, 0, 50, 41))
		if is_editable:
			layer.set_meta("det_editable", true)
		var action := func(frame: int) -> void:
			if frame == 0:
				layer.erase_cell(Vector2i.ZERO)
		var session := run([layer], 12, action, false)
		check_equal(layer.get_cell_source_id(Vector2i.ZERO), -1 if is_editable else 3)
		session.free()
	expect_error(["Map", "det_editable"])


func test_other_changes_are_errors():
	var layer := fill(new_layer(), Rect2i(0, 0, 4, 1))
	var session := run([layer], 1, func(_frame: int): pass, false)
	await get_tree().process_frame
	layer.tile_set.get_source(3).get_tile_data(Vector2i(FULL, 0), 0).modulate = Color.RED
	play(session, 2)
	check_equal(console, [] as Array[String])

	layer.erase_cell(Vector2i.ZERO)
	play(session, 2)
	expect_error(["Map", "outside a tick"])
	check_equal(layer.get_used_cells().size(), 4)

	layer.tile_set.get_source(3).get_tile_data(Vector2i(FULL, 0), 0).set_collision_polygon_one_way(0, 0, true)
	play(session, 2)
	expect_error(["Map", "TileSet"])
	session.free()

	var spinning := fill(new_layer(), Rect2i(0, 0, 4, 1))
	spinning.tile_set.get_source(3).get_tile_data(Vector2i(BELT, 0), 0).set_constant_angular_velocity(0, 1)
	var action := func(_frame: int) -> void:
		check_equal(spinning.get_used_cells().size(), 4)
		fill(spinning, Rect2i(9, 9, 1, 1), BELT)
	run([spinning], 3, action).free()
	expect_error(["Map", "the tile (3, 0) of source 3", "angular"])

	expect_refusal(fill(new_layer(), Rect2i(40000, 0, 1, 1)), ["Map", "32,767"])
	expect_refusal(with(ClassDB.instantiate("TileMap"), {name = "Old", tile_set = tile_set()}), ["Old", "TileMapLayer"])


func test_a_parallax_layer_is_only_scenery():
	var backdrop := Parallax2D.new()
	add(backdrop, fill(new_layer(), Rect2i(0, 0, 4, 1)))
	check_equal(sweep([backdrop], [[Vector2(8, -50), Vector2(0, 100)]]), [null])
