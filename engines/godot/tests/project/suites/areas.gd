extends "res://physics_suite.gd"
## Areas.


func test_bodies_and_areas_enter_and_leave() -> void:
	for flat: bool in [true, false]:
		var unit: Variant = Vector2(10, 0) if flat else Vector3(10, 0, 0)
		var suffix := "2D" if flat else "3D"
		var zone := shaped(ClassDB.instantiate("DetArea" + suffix), 15)
		var walker := shaped(
			ClassDB.instantiate("DetAnimatableBody" + suffix), 1, {name = "Walker", position = unit * -5}
		)
		var aura := shaped(ClassDB.instantiate("DetArea" + suffix), 11, {name = "Aura"})
		add(walker, aura)
		walker.linear_velocity = unit * 60
		var heard := {}
		for event: String in ["body_entered", "body_exited", "area_entered", "area_exited"]:
			listen(Signal(zone, event), heard, event)
		var look := func(_frame: int):
			return [zone.get_overlapping_bodies(), zone.overlaps_area(aura), zone.has_overlapping_bodies()]
		var seen := trace([zone, walker], 10, look)
		check_equal(
			heard, {"area_entered Aura": 2, "body_entered Walker": 3, "body_exited Walker": 6, "area_exited Aura": 7}
		)
		check(seen[3] == [[], true, false] and seen[4] == [[walker], true, true])


func test_a_handler_may_change_and_despawn_its_own_area() -> void:
	var coin: DetArea2D = shaped(DetArea2D.new(), 5, {name = "Coin", position = Vector2(0, 20)})
	var ball := shaped(DetRigidBody2D.new(), 5)
	var sensor := shaped(DetArea2D.new(), 50)
	var heard := {}
	listen(sensor.area_exited, heard, "lost")
	var collect := func(body: DetRigidBody2D):
		coin.monitoring = false
		body.linear_velocity = Vector2(0, -100 * coin.get_overlapping_bodies().size())
		coin.queue_free()
	coin.body_entered.connect(collect)
	var seen := trace([coin, ball, sensor], 10, func(_frame: int): return ball.linear_velocity.y)
	check_equal([heard, seen[9], coin.is_inside_tree()], [{"lost Coin": 8}, -100.0, false])


func test_gravity_keeps_its_settings_while_it_is_off() -> void:
	var fan := shaped(DetArea2D.new(), 100, {gravity = 600.0, gravity_direction = Vector2.UP})
	var leaf := shaped(DetRigidBody2D.new(), 1, {linear_damp = 0.0})
	var planet := shaped(DetArea3D.new(), 50, {gravity_point = true, gravity_point_unit_distance = 5.0, gravity = 8.0})
	planet.gravity_space_override = DetArea3D.SPACE_OVERRIDE_COMBINE
	var moon := shaped(DetCharacterBody3D.new(), 1, {position = Vector3(10, 0, 0)})
	var blow := func(frame: int):
		fan.gravity_space_override = (
			DetArea2D.SPACE_OVERRIDE_REPLACE if frame >= 3 else DetArea2D.SPACE_OVERRIDE_DISABLED
		)
		if frame == 1:
			fan.gravity *= 2
		return [leaf.linear_velocity, moon.get_gravity()]
	var seen := trace([fan, leaf, planet, moon], 9, blow)
	check_near(seen[9][0], Vector2(0, 3 * 980 - 6 * 1200) * TICK, 0.01)
	check_near(seen[9][1], Vector3(-2, -9.81, 0), 0.001)


func test_a_despawned_body_is_read_as_it_leaves_and_is_then_null() -> void:
	var zone := shaped(DetArea2D.new(), 50)
	var victim := shaped(DetCharacterBody2D.new(), 5, {position = Vector2(0, 20)})
	var shot := with(DetArea2D.new(), {combat_owner = victim})
	var ray := DetRayCast2D.new()
	var teams := {}
	zone.body_exited.connect(func(body: DetCharacterBody2D) -> void: teams[DetTick.get_frame()] = body.team)
	var kill := func(frame: int):
		if frame == 2:
			victim.team = 4
			DetTick.despawn(victim)
		return [shot.combat_owner == null, ray.get_collider() == null]
	var seen := trace([zone, victim, shot, ray], 4, kill)
	check_equal([teams, seen[2], seen[3]], [{2: 4}, [false, false], [true, true]])
