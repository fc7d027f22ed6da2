extends "res://suite.gd"
## Several machines in one process, on loopback: UDP, ENet, drops, late joins, desyncs and refusals.

const RANGE := preload("res://scenes/range.tscn")
const LOOPBACK := "127.0.0.1"
const LOSSY := {simulated_latency_ms = 50, simulated_jitter_ms = 10, simulated_loss = 0.1}
## How many frames `play_until` waits.
const PATIENCE := 1200
## A machine that has missed more frames than this is sent a state, and not the inputs since the start.
const LONG_AGO := 320

## The sessions that `play_until` advances.
var machines: Array[DetSession] = []
## The ENet connections that it polls.
var apis: Array[SceneMultiplayer] = []


## Has an RPC, as a game's lobby would.
class Chat:
	extends Node

	var heard: Array[String] = []

	@rpc("any_peer", "reliable")
	func say(line: String) -> void:
		heard.append(line)


## Counts by a step that is not declared, so that a test can make one machine differ.
class Score:
	extends Node

	var points := 0
	var step := 1

	func _state_variables() -> Array[String]:
		return ["points"]

	func _tick(_delta: float) -> void:
		points += step


func _exit_tree() -> void:
	for api in apis:
		api.multiplayer_peer.close()
		get_tree().set_multiplayer(null, api.root_path)


## A shooting range whose players walk and fire at random.
func new_machine(properties := {}, parent: Node = self) -> DetSession:
	var session: DetSession = with(add(parent, RANGE.instantiate()), properties)
	var random := RandomNumberGenerator.new()
	random.seed = machines.size()
	session.auto_advance = false
	session.input_source = func(_player): return {walk = random.randf(), fire = random.randf() < 0.3}
	machines.append(session)
	return session


func free_addresses(count: int) -> Array[String]:
	var sockets: Array[PacketPeerUDP] = []
	var addresses: Array[String] = []
	for i in count:
		sockets.append(PacketPeerUDP.new())
		sockets[i].bind(0, LOOPBACK)
		addresses.append("%s:%d" % [LOOPBACK, sockets[i].get_local_port()])
	return addresses


func start_udp(session: DetSession, machine: int, addresses: Array[String]) -> void:
	var peers := {}
	for other in addresses.size():
		if other != machine:
			peers[other] = addresses[other]
	check_equal(session.start_udp(machine, addresses[machine], peers), OK)


## Starts every machine so far. It gives their addresses, and some for machines to come.
func start_all(spare_addresses := 0) -> Array[String]:
	var addresses := free_addresses(machines.size() + spare_addresses)
	for machine in machines.size():
		start_udp(machines[machine], machine, addresses)
	return addresses


## A branch of the tree with a multiplayer API of its own. Without a server's port, it is the server.
func new_enet_branch(port := 0) -> Node:
	var branch := add(self, Node.new())
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(LOOPBACK)
	check_equal(peer.create_client(LOOPBACK, port) if port else peer.create_server(0), OK)
	var api := SceneMultiplayer.new()
	get_tree().set_multiplayer(api, branch.get_path())
	api.multiplayer_peer = peer
	apis.append(api)
	add(branch, with(Chat.new(), {name = "Chat"}))
	return branch


func enet_port() -> int:
	return apis[0].multiplayer_peer.host.get_local_port()


func play_frame() -> void:
	for api in apis:
		api.poll()
	for session in machines:
		if session.is_running():
			session.advance(TICK)


func play_until(condition: Callable) -> void:
	for frame in PATIENCE:
		if condition.call():
			break
		play_frame()
	check(condition.call(), "it did not happen in %d frames" % PATIENCE)


## Plays until every machine has confirmed so many more frames, and compares them all.
func play_and_agree(frames: int) -> void:
	var first: int = machines.map(func(session): return session.get_frame()).max() + 1
	play_until(func(): return machines.all(func(session): return session.get_confirmed_frame() >= first + frames))
	var hashes := range(first, first + frames).map(machines[0].get_hash)
	check(not hashes.has("") and hashes[0] != hashes[1])
	for session in machines:
		check(range(first, first + frames).map(session.get_hash) == hashes, "%s differs" % session.name)


## Collects what a signal of one argument gives.
func collect(from: Signal) -> Array:
	var values := []
	from.connect(func(value): values.append(value))
	return values


## Each time a session loads a state, counts the shots in its tree and those that its gunners hold.
func watch_loads(session: DetSession) -> Array:
	var loads := []
	var note := func():
		var shots: Array = session.get_node("Left").shots + session.get_node("Right").shots
		var held := shots.filter(func(shot): return shot != null and shot.shooter.shots.has(shot))
		loads.append({nodes = session.get_node("Shots").get_child_count(), held = held.size()})
	session.state_loaded.connect(note)
	return loads


func check_shots_were_rebuilt(loads: Array) -> void:
	check(loads.size() == 1 and loads[0].nodes > 0 and loads[0].nodes == loads[0].held, str(loads))


func test_two_machines_agree_over_lossy_udp():
	var starts := []
	for machine in 2:
		new_machine(LOSSY).started.connect(func(): starts.append(machine))
	start_all()
	check(machines[0].is_connecting())
	play_and_agree(120)
	check(starts.size() == 2 and starts.has(0) and starts.has(1))
	for machine in 2:
		var session := machines[machine]
		check(session.get_stats().rollbacks > 30 and session.get_node("Right").fired > 15)
		check_equal(session.get_local_players(), PackedInt32Array([machine]))
		check_near(session.get_ping(1 - machine), 0.125, 0.05)
		check(session.has_delivered(100) and not session.has_delivered(1000))


func test_three_machines_agree_over_enet_beside_the_games_own_rpcs():
	var branches := [new_enet_branch()]
	branches.append_array([new_enet_branch(enet_port()), new_enet_branch(enet_port())])
	play_until(func(): return apis.all(func(api): return api.get_peers().size() == 2))
	for branch in branches:
		var session := new_machine(LOSSY.merged({players = 3}), branch)
		session.get_node("Left").player = 2
		check_equal(session.start_multiplayer(), OK)
	play_and_agree(30)
	branches[1].get_node("Chat").say.rpc("hello")
	play_and_agree(30)
	check_equal(branches.map(func(branch): return branch.get_node("Chat").heard), [["hello"], [], ["hello"]])
	var seats := machines.map(func(session): return session.get_local_players()[0])
	check(seats in [[0, 1, 2], [0, 2, 1]], "the server is machine 0")
	check(machines.all(func(session): return session.get_stats().rollbacks > 10))


func test_a_spectator_takes_a_place_that_was_kept_over_enet():
	var server := new_machine({seats = [0, 0]}, new_enet_branch())
	check_equal(server.start_multiplayer([1, 0, 0]), OK)
	play_and_agree(30)
	var spectator := new_machine({seats = [0, 0]}, new_enet_branch(enet_port()))
	play_until(func(): return apis[1].get_peers().size() == 1)
	server.set_peer_id(1, apis[1].get_unique_id())
	check_equal(spectator.start_multiplayer(), OK)
	play_and_agree(30)


func test_a_machine_rejoins_over_enet_with_a_new_peer_id():
	var server := new_machine({timeout = 1.0}, new_enet_branch())
	var client := new_machine({}, new_enet_branch(enet_port()))
	play_until(func(): return apis.all(func(api): return api.get_peers().size() == 1))
	check_equal([server.start_multiplayer(), client.start_multiplayer()], [OK, OK])
	var drops := collect(server.machine_dropped)
	var returns := collect(server.machine_rejoined)
	play_and_agree(30)
	# The connection goes first, and the match notices later.
	apis[1].multiplayer_peer.close()
	play_until(func(): return drops == [1])
	machines.pop_back().free()

	client = new_machine({}, new_enet_branch(enet_port()))
	play_until(func(): return apis[2].get_peers().size() == 1)
	server.set_peer_id(1, apis[2].get_unique_id())
	check_equal(client.start_multiplayer(), OK)
	play_until(func(): return returns == [1])
	play_and_agree(30)


func test_a_machine_that_leaves_and_rejoins_rebuilds_what_was_spawned():
	var host := new_machine()
	new_machine()
	var drops := collect(host.machine_dropped)
	var returns := collect(host.machine_rejoined)
	var addresses := start_all()
	play_and_agree(30)
	machines.pop_back().free()
	play_until(func(): return drops == [1])
	play_and_agree(LONG_AGO)

	var returner := new_machine({simulated_loss = 0.1})
	var loads := watch_loads(returner)
	start_udp(returner, 1, addresses)
	play_until(func(): return returns == [1])
	check_shots_were_rebuilt(loads)
	var fired: int = host.get_node("Right").fired
	play_until(func(): return host.get_node("Right").fired > fired + 3)
	play_and_agree(30)


func test_a_machine_that_hangs_is_dropped_and_comes_back_by_itself():
	var host := new_machine({timeout = 1.0})
	var sleeper := new_machine({timeout = 1.0})
	var news := [collect(host.machine_interrupted), collect(host.machine_dropped), collect(host.machine_rejoined)]
	start_all()
	play_and_agree(30)
	machines.erase(sleeper)
	play_until(func(): return news == [[1], [1], []])
	play_and_agree(30)
	machines.append(sleeper)
	play_until(func(): return news[2] == [1])
	play_and_agree(30)


func test_a_late_spectator_rebuilds_what_was_spawned():
	new_machine({seats = [0, 0]})
	var addresses := start_all(1)
	play_and_agree(LONG_AGO)
	var spectator := new_machine({seats = [0, 0], simulated_loss = 0.1})
	var loads := watch_loads(spectator)
	start_udp(spectator, 1, addresses)
	play_until(func(): return not loads.is_empty())
	check_shots_were_rebuilt(loads)
	play_and_agree(30)
	check(spectator.get_local_players().is_empty())


func test_a_desync_names_the_node_and_the_variable_and_can_be_recovered_from():
	var reports := []
	for machine in 2:
		var session := new_machine({recovers_from_desyncs = true})
		add(session, with(Score.new(), {name = "Score"}))
		reports.append(collect(session.desync_detected))
	var loads := watch_loads(machines[1])
	start_all()
	play_and_agree(30)
	machines[1].get_node("Score").step = 2
	for frame in 3:
		play_frame()
	machines[1].get_node("Score").step = 1
	play_until(func(): return not loads.is_empty() and reports.all(func(own): return own.size() == 1))
	for own in reports:
		check('scripts["Score"].points' in "".join(own), str(own))
		expect_error(["Range", "games differ", "Score", "points"])
	check_shots_were_rebuilt(loads)
	play_and_agree(30)


func test_machines_that_are_set_up_differently_refuse_each_other():
	var cases := [
		[func(session): session.game_version = "1.1", ["game version", "1.1"]],
		[func(session): session.tick_rate = 30, ["tick rate", "30"]],
		[func(session): session.input_actions = ["fire", "walk"], ["input_actions"]],
		[func(session): session.get_node("Right").position.y += 1, ["same scene"]],
		[func(session): add(session, Score.new()), ["same scene"]],
	]
	for case in cases:
		machines.clear()
		var failures := [collect(new_machine().failed), collect(new_machine().failed)]
		case[0].call(machines[1])
		start_all()
		play_until(func(): return failures.all(func(own): return own.size() == 1))
		for machine in 2:
			check(not machines[machine].is_running())
			expect_error(["%s: cannot play with machine %d" % [machines[machine].name, 1 - machine]] + case[1])
			expect_error(["%s: machine %d was turned away" % [machines[machine].name, 1 - machine]] + case[1])


func test_only_a_machine_with_the_match_key_gets_in():
	var host := new_machine({match_key = "the right key"})
	var guest := new_machine({match_key = "a wrong key"})
	var addresses := start_all()
	for frame in 120:
		play_frame()
	check(host.is_connecting() and guest.is_connecting())
	check(host.get_stats().rejected_packets + guest.get_stats().rejected_packets > 0)
	guest.match_key = host.match_key
	start_udp(guest, 1, addresses)
	play_and_agree(30)


func test_messages_come_once_and_in_order():
	var sender := new_machine({simulated_loss = 0.3, simulated_jitter_ms = 30})
	var heard := []
	new_machine().message_received.connect(func(machine, bytes): heard.append([machine, bytes[0], bytes.size()]))
	start_all()
	play_and_agree(10)
	var message := PackedByteArray()
	message.resize(1000)
	for number in 20:
		message[0] = number
		check_equal(sender.send_message(message), OK)
		play_frame()
	play_until(func(): return heard.size() >= 20)
	play_and_agree(30)
	check_equal(heard, range(20).map(func(number): return [0, number, 1000]))
	message.append(0)
	check_equal(sender.send_message(message), FAILED)
	expect_error(["Range", "send_message", "bytes"])


func test_bad_addresses_are_named():
	var taken := PacketPeerUDP.new()
	taken.bind(0, LOOPBACK)
	var in_use := "%s:%d" % [LOOPBACK, taken.get_local_port()]
	var any_port := LOOPBACK + ":0"
	var cases := [
		[0, in_use, {}, ["cannot listen on", in_use]],
		[0, LOOPBACK, {}, ['cannot listen on "127.0.0.1"', "address"]],
		[0, "", {}, ['cannot listen on ""']],
		[0, any_port, {1: LOOPBACK + ":70000"}, ["cannot reach", "70000", "port"]],
		[0, any_port, {1: "[::1]:%d" % taken.get_local_port()}, ["cannot reach", "IPv6"]],
		[0, any_port, {"one": in_use}, ["peers must be like"]],
		[0, any_port, {16: in_use}, ["peers", "16"]],
		[0, any_port, {1: 7000}, ["7000"]],
		[-1, any_port, {}, ["machine cannot be -1"]],
		[16, any_port, {}, ["machine"]],
	]
	var session := new_machine()
	for case in cases:
		check_equal([session.start_udp(case[0], case[1], case[2]), session.is_running()], [FAILED, false])
		expect_error(["Range: start_udp"] + case[3])
	check_equal(session.start_udp(0, any_port, {}), OK)


func test_bad_options_are_named():
	var bad_values := {
		players = [0, 9],
		seats = [[0], [0, -1], [0, 16]],
		tick_rate = [0, -1, 100000],
		substeps = [0, 100000],
		input_delay = [-1, 100],
		max_input_delay = [-1, 100],
		timeout = [-1.0, 0.0, NAN, INF],
		smoothing_time = [-1.0, NAN],
		simulated_latency_ms = [-1.0, INF],
		simulated_jitter_ms = [NAN],
		simulated_loss = [1.5, NAN],
		gravity_2d = [Vector2(0, INF)],
		gravity_3d = [Vector3(NAN, 0, 0)],
		input_actions = [["fire", "fire"]],
	}
	for property in bad_values:
		for value in bad_values[property]:
			var session := new_machine({property: value})
			check(session.start_udp(0, LOOPBACK + ":0", {}) == FAILED, "%s may be %s" % [property, value])
			expect_error([str(session.name) + ": start_udp", property])


func test_start_multiplayer_says_what_it_lacks():
	check_equal(new_machine().start_multiplayer(), FAILED)
	expect_error(["start_multiplayer", "multiplayer_peer must be set and connected"])
	var session := new_machine({}, new_enet_branch())
	var cases := [[[], "needs 2 machines"], [[2, 3], "lacks this machine's own"], [[1, 1], "twice"]]
	for case in cases:
		check_equal(session.start_multiplayer(case[0]), FAILED)
		expect_error(["start_multiplayer", case[1]])
