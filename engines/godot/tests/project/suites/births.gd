extends "res://physics_suite.gd"
## Nodes join a match alike on every machine, whatever each has played, mispredicted or missed.

const SHIP := preload("res://scenes/ship.tscn")
const TURRET := preload("res://scenes/turret.tscn")
const WALKER := preload("res://scenes/walker.tscn")


## Sets a ship up, and connects to it.
class Yard:
	extends Node

	var income := 0

	func _state_variables():
		return ["income"]

	func _tick(_delta):
		if DetTick.get_frame() == 3:
			var ship := SHIP.instantiate()
			ship.position.x = 100
			ship.get_node("Bow").period = 3
			add_child(ship)
			ship.speed = 3.0
			ship.docked.connect(on_docked.bind(2))
			ship.get_node("Bow").fired.connect(on_docked.bind(1, 1))

	func on_docked(cargo, price):
		income += cargo * price


class Aimer:
	extends Node

	var aim_ticks := 0
	var last := Vector2.ZERO
	var target: Node:
		set(value):
			target = value
			aim_ticks = 0

	func _state_variables():
		return ["aim_ticks", "last", "target"]

	func _tick(_delta):
		var frame := DetTick.get_frame()
		aim_ticks += 1
		last = get_parent().position
		if frame in [3, 14]:
			get_parent().position = Vector2(12, 0) * (-1.0 if frame == 3 else 1.0)
		if frame == 2:
			target = TURRET.instantiate()
			add_child(target)
		if frame == 6:
			DetTick.despawn(target)


func first_hash(session: DetSession) -> String:
	session.start_offline()
	play(session, 3)
	return session.get_hash(0)


func test_a_seek_rebuilds_a_node_with_all_that_it_was_born_with():
	var yard := Yard.new()
	var session := new_session([yard])
	session.start_offline()
	play(session, 30)
	session.record("user://births.replay")
	play(session, 40)
	var last_frame := session.get_confirmed_frame()
	var wanted := session.get_hash(last_frame)

	# It starts after the spawn, and checks the hash of every tick.
	check_equal(session.start_replay("user://births.replay"), OK)
	session.seek(last_frame)
	check_equal(session.get_hash(last_frame), wanted)
	check(yard.income > 100 and yard.get_node("Ship").home == Vector2(100, 0))


func test_a_variable_stops_referring_to_a_despawned_node_at_once():
	var yard := Yard.new()
	var session := new_session([yard])
	session.start_sync_test()
	play(session, 24)
	check_equal([yard.get_child_count(), yard.get_node("Ship").shielded_ticks], [1, 3])
	session.stop()
	check_equal(yard.get_child_count(), 0)


func test_setters_and_negative_zeros_come_out_the_same_after_a_rollback():
	var hand := Node2D.new()
	add(hand, Aimer.new())
	check_equal(trace([hand], 26, func(frame): return frame).size(), 27)


func test_a_match_leaves_turned_nodes_exactly_as_they_were():
	var flat := shaped(DetRigidBody2D.new(), 5, {rotation = PI})
	var solid := shaped(DetRigidBody3D.new(), 0.5, {basis = Basis.from_euler(Vector3(0.35, 2.1, 0))})
	var before := [flat.rotation, solid.basis]
	var session := new_session([flat, solid])
	check_equal(first_hash(session), first_hash(session))
	session.stop()
	check_equal([flat.rotation, solid.basis], before)


func test_a_turned_container_is_the_same_each_time_that_a_spawn_is_played():
	var muzzles := Node3D.new()
	for index in 8:
		add(muzzles, with(Marker3D.new(), {basis = Basis.from_euler(Vector3(0.35, index * PI / 4, 0))}))
	var fire := func(frame):
		if frame == 3:
			muzzles.get_children().map(func(muzzle): muzzle.add_child(TURRET.instantiate()))
	check_equal(trace([muzzles], 6, fire).size(), 7)


func test_names_that_godot_makes_up_do_not_matter():
	var hashes := []
	for machine in 2:
		var session := new_session()
		for player in 2:
			session.add_child(WALKER.instantiate())
		hashes.append(first_hash(session))
	check_equal(hashes[0], hashes[1])


func test_a_body_that_is_placed_after_it_is_added_sweeps_nothing_on_the_way():
	var crate := shaped(DetRigidBody2D.new(), Vector2(40, 40), {position = Vector2(500, 0), gravity_scale = 0.0})
	var spawn := func(frame):
		if frame == 2:
			var walker := WALKER.instantiate()
			crate.add_sibling(walker)
			walker.global_position = Vector2(1000, 0)
		return crate.position
	check_equal(trace([crate], 6, spawn)[6], Vector2(500, 0))


func test_a_node_keeps_its_name():
	var turret := TURRET.instantiate()
	var rename := func(_frame):
		turret.name = "Mine"
		return turret.name
	check_equal(trace([turret], 2, rename)[2], &"Turret")
	expect_error(["Turret", "before add_child"])


func test_no_effect_starts_after_a_handler_has_stopped_the_match():
	var speaker := ticker(func(_frame): pass)
	speaker.action = func(_frame):
		DetTick.emit_effect(speaker, &"knockout")
		DetTick.emit_effect(speaker, &"music")
	var session := new_session([speaker])
	var news := []
	var stop := func(effect):
		effect.settled.connect(func(is_confirmed): news.append([effect.name, is_confirmed]))
		news.append(weakref(effect))
		session.stop()
	session.effect_started.connect(stop)
	session.start_sync_test()
	session.advance(TICK * 1.5)
	check_equal(news.slice(1), [[&"knockout", false]])
	check(news[0].get_ref() == null, "its own handler keeps the effect alive")
