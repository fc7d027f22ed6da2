extends "res://suite.gd"
## The order of scripts, inputs, random numbers, timers and transforms.


class Waiter:
	extends Node

	signal never

	func _tick(_delta):
		await never


class Bare:
	extends Node

	func _tick():
		pass


func test_scripts_tick_by_priority_and_then_in_tree_order():
	var order := []
	var noting := func(letter): return ticker(func(_frame): order.append(letter))
	var parent: Node = noting.call("a")
	add(parent, noting.call("b"))
	var session := new_session([with(noting.call("d"), {process_physics_priority = 1}), parent, noting.call("c")])
	session.start_offline()
	play(session, 2)
	check_equal(order.slice(0, 4), ["a", "b", "c", "d"])


func test_inputs_reach_the_tick():
	var seen := []
	var look := func(_frame):
		var edges := [DetTick.is_action_just_pressed(1, &"go"), DetTick.is_action_just_released(1, &"go")]
		seen.append(edges + [DetTick.get_axis(1, &"back", &"go"), DetTick.get_value(1, &"aim")])
	var session := new_session([ticker(look)])
	with(session, {input_actions = ["go", "back"], input_values = ["aim"]})
	var script := [{go = true, aim = -1.5}, {go = 1, back = 1.0}, {}]
	session.input_source = func(player): return script[mini(seen.size(), 2)] if player == 1 else {}
	session.start_offline()
	play(session, 4)
	check_equal(seen.slice(0, 3), [[true, false, 1.0, -1.5], [false, false, 0.0, 0.0], [false, true, 0.0, 0.0]])


func test_the_input_map_feeds_each_local_player_and_no_tap_is_lost():
	for action in ["hop", "p2_hop"]:
		InputMap.add_action(action)
	var seen := []
	var look := func(_frame): seen.append([DetTick.is_action_pressed(0, &"hop"), DetTick.is_action_pressed(1, &"hop")])
	var session: DetSession = with(new_session([ticker(look)]), {input_actions = ["hop"]})
	session.start_offline()
	Input.action_press("p2_hop")
	session.advance(TICK / 10)
	Input.action_release("p2_hop")
	await get_tree().process_frame
	await get_tree().process_frame
	Input.action_press("hop")
	play(session, 2)
	Input.action_release("hop")
	check_equal(seen, [[true, true], [true, false]])
	for action in ["hop", "p2_hop"]:
		InputMap.erase_action(action)


func test_random_numbers_roll_back_and_follow_the_seed():
	var runs := []
	for case in [[1, "start_offline"], [1, "start_sync_test"], [2, "start_offline"]]:
		var drawn := {}
		var session := new_session([ticker(func(frame): drawn[frame] = DetTick.randi_range(-2, 2))])
		session.random_seed = case[0]
		session.call(case[1])
		play(session, 62)
		runs.append(drawn.values().slice(0, 60))
	check(runs[0] == runs[1] and runs[0] != runs[2])
	check_equal([runs[0].min(), runs[0].max()], [-2, 2])


func test_a_timer_counts_whole_ticks_and_rolls_back():
	var repeating: DetTimer = with(DetTimer.new(), {wait_time = 0.1, autostart = true})
	var single: DetTimer = with(DetTimer.new(), {one_shot = true})
	var fired := {}
	repeating.timeout.connect(func(): fired[DetTick.get_frame()] = "repeating")
	single.timeout.connect(func(): fired[DetTick.get_frame()] = "single")
	var start := func(frame):
		if frame == 3:
			single.start(0.05)
	var session := new_session([repeating, single, ticker(start)])
	session.start_sync_test()
	play(session, 20)
	check_equal(fired, {5: "repeating", 6: "single", 11: "repeating", 17: "repeating"})
	check(single.is_stopped() and single.time_left == 0.0 and repeating.time_left > 0.0)


func test_a_disabled_node_does_not_tick_and_that_rolls_back():
	var frames := {}
	var group := Node.new()
	add(group, ticker(func(frame): frames[frame] = true))
	var switch := func(frame):
		if frame in [2, 5]:
			group.process_mode = PROCESS_MODE_DISABLED if frame == 2 else PROCESS_MODE_INHERIT
	var session := new_session([group, ticker(switch)])
	session.start_sync_test()
	play(session, 15)
	check_equal(frames.keys().slice(0, 5), [0, 1, 2, 6, 7])


func test_transforms_roll_back_and_are_drawn_between_ticks():
	var flat := Node2D.new()
	var solid: Node3D = with(Node3D.new(), {scale = Vector3(2, 2, 2)})
	var move := func(_frame):
		flat.position.x += 10
		flat.rotation += 0.125
		solid.basis = Basis(Vector3.UP, 0.125) * solid.basis
		solid.position.z -= 1
	add(flat, ticker(move))
	add(solid, ticker(func(_frame): pass))
	var session := new_session([flat, solid])
	session.start_sync_test()
	play(session, 10)
	check(session.is_running())
	session.start_offline()
	play(session, 10)
	session.advance(TICK / 2)
	check_equal(session.get_frame(), 10)
	check_near(flat.position.x, 95.0, 0.01)
	check_near(flat.rotation, 0.125 * 9.5, 0.001)
	check_near(solid.position.z, -9.5, 0.001)
	check_near(solid.rotation.y, 0.125 * 9.5, 0.001)
	check_near(solid.scale, Vector3(2, 2, 2), 0.00001)


func test_a_jump_is_not_drawn_as_a_slide():
	var node := Node2D.new()
	add(node, ticker(func(frame): node.position.x = frame + (1000 if frame >= 9 else 0)))
	var session := new_session([node])
	session.start_offline()
	play(session, 10)
	session.advance(TICK / 2)
	check_equal(node.position.x, 1009.0)


func test_mistakes_in_a_tick_name_the_node_and_change_nothing():
	var node: Node2D = with(Node2D.new(), {name = "Clumsy"})
	var blunder := func(_frame):
		node.position.x = NAN
		DetTick.is_action_pressed(0, &"fly")
		DetTick.is_action_pressed(7, &"fly")
		DetTick.despawn(null)
		node.get_parent().stop()
	add(node, ticker(blunder))
	var session := new_session([node])
	session.start_offline()
	play(session, 3)
	DetTick.randf()
	check(session.is_running() and node.position == Vector2.ZERO)
	expect_error(["Clumsy", "NaN"])
	expect_error(["Clumsy/Ticker", '"fly"', "input_actions"])
	expect_error(["Clumsy/Ticker", "no player 7"])
	expect_error(["Clumsy/Ticker", "null"])
	expect_error(["Session", "stop", "in a tick"])
	expect_error(["randf", "only in a tick"])


func test_a_tick_that_awaits_or_lacks_its_argument_is_refused():
	var session := new_session([with(Waiter.new(), {name = "Waiter"})])
	session.start_offline()
	play(session, 3)
	check(not session.is_running())
	expect_error(["Waiter", "await"])
	check_equal(new_session([with(Bare.new(), {name = "Bare"})]).start_offline(), FAILED)
	expect_error(["Bare", "func _tick(delta"])


func test_it_plays_by_itself_and_pauses_with_the_tree():
	var session: DetSession = with(new_session(), {auto_advance = true, tick_rate = 1000})
	session.start_offline()
	while session.get_frame() < 3:
		await get_tree().process_frame
	get_tree().paused = true
	var frame := session.get_frame()
	await get_tree().create_timer(0.05).timeout
	get_tree().paused = false
	check_equal(session.get_frame(), frame)
