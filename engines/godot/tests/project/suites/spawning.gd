extends "res://suite.gd"
## Spawns, despawns and effects, through rollbacks.

const RANGE := preload("res://scenes/range.tscn")
const SHOT := preload("res://scenes/shot.tscn")


## Despawns a coin unless player 1 holds a button, which is predicted wrongly for a while.
class Thief:
	extends Node

	var coin: Node

	func _state_variables():
		return ["coin"]

	func _tick(_delta):
		if DetTick.get_frame() == 40 and not DetTick.is_action_pressed(1, &"guard"):
			DetTick.emit_effect(self, &"stolen")
			DetTick.despawn(coin)
		if DetTick.get_frame() == 40:
			DetTick.emit_effect(self, &"bell")


## Signs the register of a bell, whenever that rings.
class Listener:
	extends Node

	func _tick(_delta):
		pass

	func on_rung(bell, mark):
		bell.register += name + mark


## Rings in every tick, and sends a listener away in each of two.
class Bell:
	extends Node

	signal rung(bell)

	var register := ""

	func _state_variables():
		return ["register"]

	func _tick(_delta):
		register = ""
		rung.emit(self)
		if DetTick.get_frame() in [10, 12]:
			DetTick.despawn(get_node("../A" if DetTick.get_frame() == 10 else "../B"))


func busy_range() -> DetSession:
	var session: DetSession = add(self, RANGE.instantiate())
	var random := RandomNumberGenerator.new()
	random.seed = 1
	session.auto_advance = false
	session.input_source = func(_player): return {walk = random.randf(), fire = random.randf() < 0.2}
	return session


func orphan_count() -> int:
	return Node.get_orphan_node_ids().size()


func test_spawns_and_despawns_pass_the_sync_test():
	var session := busy_range()
	session.start_sync_test()
	play(session, 90)
	check(session.is_running() and session.get_node("Left").fired > 5)
	var shots: Array = session.get_node("Left").shots + session.get_node("Right").shots
	check_equal(shots.filter(func(shot): return shot != null).size(), session.get_node("Shots").get_child_count())


func test_no_node_is_left_behind():
	var orphans := orphan_count()
	var session := busy_range()
	session.start_simulated()
	play(session, 600)
	check(session.get_stats().rollbacks > 100 and session.get_node("Right").fired > 50)
	check(orphan_count() - orphans < 30, "only the last few ticks' nodes wait for a rollback")
	session.stop()
	check_equal([session.get_node("Shots").get_child_count(), orphan_count()], [0, orphans])


func test_a_node_that_was_despawned_by_mistake_comes_back():
	var coin: Node2D = with(Node2D.new(), {name = "Coin", position = Vector2(3, 4)})
	add(coin, ticker(func(_frame): pass))
	var thief: Thief = with(Thief.new(), {coin = coin})
	var session := new_session([Sprite2D.new(), coin, Sprite2D.new(), thief])
	with(session, {input_actions = ["guard"], simulated_latency_ms = 100})
	var asked := [0, 0]
	session.input_source = func(player):
		asked[player] += 1
		return {guard = asked[player] > 39}
	var news := []
	session.effect_started.connect(
		func(effect):
			news.append("%s starts" % effect.name)
			effect.cancelled.connect(func(): news.append("cancelled"), CONNECT_ONE_SHOT)
			if await effect.settled:
				news.append("%s is confirmed" % effect.name)
	)
	session.start_simulated()
	var was_gone := false
	for frame in 120:
		play(session, 1)
		was_gone = was_gone or (not coin.is_inside_tree() and thief.coin == null)
	check(was_gone and coin.is_inside_tree() and thief.coin == coin)
	check_equal([coin.get_index(), coin.position], [1, Vector2(3, 4)])
	check_equal(news, ["stolen starts", "bell starts", "cancelled", "bell is confirmed"])


func test_a_despawned_node_hears_no_signals_and_returns_to_its_turn():
	var bell := Bell.new()
	var listeners := ["A", "B", "C"].map(func(letter): return with(Listener.new(), {name = letter}))
	for index in [0, 2, 1]:
		bell.rung.connect(listeners[index].on_rung.bind("."))
	var session := new_session(listeners + [bell])
	session.start_sync_test()
	play(session, 25)
	check(session.is_running())
	check_equal(bell.register, "C.")
	session.start_offline()
	play(session, 2)
	check_equal(bell.register, "A.C.B.")


func test_each_effect_starts_once_and_ends_once():
	var session := busy_range()
	var counts := {started = 0, confirmed = 0, cancelled = 0}
	var follow := func(effect):
		if effect.name == &"bang":
			counts.started += 1
			effect.settled.connect(func(is_confirmed): counts.confirmed += int(is_confirmed))
			effect.cancelled.connect(func(): counts.cancelled += 1)
	session.effect_started.connect(follow)
	session.start_simulated()
	play(session, 300)
	session.input_source = func(_player): return {}
	play(session, 60)
	check_equal(counts.confirmed, session.get_node("Left").fired + session.get_node("Right").fired)
	check(counts.confirmed > 50 and counts.started == counts.confirmed + counts.cancelled)


func test_a_replay_seeks_to_and_fro_and_rebuilds_what_was_spawned():
	var session := busy_range()
	session.start_simulated()
	session.record("user://range.replay")
	play(session, 720)
	var hashes := [30, 605, 650].map(session.get_hash)
	session.stop()
	var orphans := orphan_count()

	check_equal(session.start_replay("user://range.replay"), OK)
	for visit in [[650, 2], [30, 0], [605, 1], [650, 2]]:
		session.seek(visit[0])
		check_equal(session.get_hash(visit[0]), hashes[visit[1]])
		var shots: Array = session.get_node("Left").shots + session.get_node("Right").shots
		check_equal(shots.filter(func(shot): return shot != null).size(), session.get_node("Shots").get_child_count())
	var ends := []
	session.replay_finished.connect(func(): ends.append(session.get_frame()))
	play(session, 100)
	check_equal(ends, [session.get_replay_length()])
	session.stop()
	check_equal(orphan_count(), orphans)


func test_freeing_a_node_by_hand_fails_the_match():
	for method in ["free", "queue_free"]:
		var victim: Node2D = with(Node2D.new(), {name = "Victim"})
		add(victim, ticker(func(_frame): pass))
		var kill := func(frame):
			if frame == 2:
				victim.call(method)
		var session := new_session([ticker(kill), victim])
		session.start_offline()
		play(session, 5)
		await get_tree().process_frame
		await get_tree().process_frame
		play(session, 1)
		check(not session.is_running())
		expect_error(["Victim: ", "DetTick.despawn"])


func test_what_cannot_be_rebuilt_or_rolled_back_is_named():
	var holder: Node = with(Node.new(), {name = "Holder"})
	var session := new_session([holder])
	var add_things := func(frame):
		if frame == 1:
			holder.add_child(Sprite2D.new())
		if frame == 4:
			holder.add_child(with(DetTimer.new(), {name = "Handmade"}))
	add(session, ticker(add_things))
	session.start_offline()
	play(session, 3)
	expect_error(["Holder", "Sprite2D", "emit_effect"])
	holder.add_child(SHOT.instantiate())
	expect_error(["Holder/Shot", "outside a tick"])
	play(session, 5)
	expect_error(["Handmade", "scene file"])


func test_the_session_may_be_freed_or_restarted_from_its_own_signals():
	for action in ["queue_free", "start_offline", "stop"]:
		var session := busy_range()
		session.effect_started.connect(func(_effect): session.call(action), CONNECT_ONE_SHOT)
		session.start_simulated()
		for frame in 40:
			if is_instance_valid(session) and session.is_running():
				play(session, 1)
				await get_tree().process_frame
		check_equal(is_instance_valid(session) and session.is_running(), action == "start_offline")
