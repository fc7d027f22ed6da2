extends "res://physics_suite.gd"
## Hitboxes, hurtboxes and pushboxes.


## Walks, and throws fireballs that it sets up before it adds them.
class Caster:
	extends DetCharacterBody2D

	const FIREBALL := preload("res://scenes/fireball.tscn")

	var player := 0
	var thrown := 0
	var damage := 0

	func _state_variables() -> Array:
		return ["thrown", "damage"]

	func _ready() -> void:
		hit_taken.connect(_on_hit_taken)

	func _tick(_delta: float) -> void:
		velocity.x = DetTick.get_action_strength(player, &"walk") * 60 * facing
		move_and_slide()
		if DetTick.is_action_just_pressed(player, &"fire"):
			thrown += 1
			var fireball: DetAnimatableBody2D = FIREBALL.instantiate()
			fireball.position = position + Vector2(0, player * 20 - 10)
			fireball.linear_velocity.x = 900 * facing
			fireball.combat_owner = self
			fireball.get_node("Hitbox").tag = thrown
			get_parent().add_child(fireball)

	func _on_hit_taken(hit: DetHit2D) -> void:
		damage += hit.attacker_tag
		DetTick.despawn(hit.attacker)


func fighter(flat: bool, title: String, x: float, properties := {}) -> Node:
	var body: Node = DetCharacterBody2D.new() if flat else DetCharacterBody3D.new()
	body.position.x = x
	add(body, shaped(DetHurtbox2D.new() if flat else DetHurtbox3D.new(), 20, {name = "Torso", tag = 7}))
	add(body, shaped(DetHitbox2D.new() if flat else DetHitbox3D.new(), 5, {name = "Fist", tag = 3, active = false}))
	body.get_node("Fist").position.x = 30
	return with(body, properties.merged({name = title}))


## What each fighter's signals tell, by the frame.
func record(fighters: Array) -> Dictionary:
	var heard := {}
	for body: Node in fighters:
		for event: String in ["hit_landed", "hit_taken", "hit_clashed"]:
			body.connect(
				event, func(hit: RefCounted): heard["%d %s %s" % [DetTick.get_frame(), body.name, event]] = hit
			)
	return heard


func test_a_jab_lands_once_and_names_its_nodes() -> void:
	for flat: bool in [true, false]:
		var left := fighter(flat, "Left", 0)
		var right := fighter(flat, "Right", 60, {facing = -1})
		var heard := record([left, right])
		var fist := right.get_node("Fist")
		var jab := func(frame: int):
			fist.active = frame >= 2
			fist.position.x = 30 if frame < 4 else 38
			if frame == 7:
				right.rearm()
		trace([left, right], 9, jab)
		check_equal(heard.keys(), ["4 Right hit_landed", "4 Left hit_taken", "7 Right hit_landed", "7 Left hit_taken"])
		var hit: Object = heard["4 Left hit_taken"]
		check_equal(
			[hit.attacker, hit.target, hit.attacker_box, hit.target_box], [right, left, fist, left.get_node("Torso")]
		)
		check_equal([hit.attacker_tag, hit.target_tag, hit.types, hit.is_trade], [3, 7, DetHitbox2D.TYPE_MID, false])
		check_near(hit.position.x, 18.5, 1.6)


func test_teams_filters_and_intangibility_let_attacks_pass() -> void:
	var attacker := fighter(true, "Attacker", 0, {team = 1})
	with(attacker.get_node("Fist"), {active = true, types = DetHitbox2D.TYPE_LOW})
	var targets := [fighter(true, "Friend", 40, {team = 1}), fighter(true, "Jumper", 40), fighter(true, "Dodger", 40)]
	targets[1].get_node("Torso").immune_to = DetHitbox2D.TYPE_LOW
	var heard := record(targets)
	var dodge := func(frame: int):
		if frame == 0:
			targets[2].set_intangible_for(DetHitbox2D.TYPE_ALL, 3)
	trace([attacker] + targets, 6, dodge)
	check_equal(heard.keys(), ["3 Dodger hit_taken"])


func test_a_clash_hurts_nobody_and_a_despawned_box_is_gone() -> void:
	var fighters := [fighter(true, "Left", 0), fighter(true, "Right", 64, {facing = -1})]
	var heard := record(fighters)
	var fists := fighters.map(func(body: Node): return body.get_node("Fist"))
	var punch := func(frame: int):
		if frame == 1:
			for fist: Node in fists:
				fist.active = true
		if frame == 2:
			DetTick.despawn(fists[0])
		if frame == 4:
			fighters[0].rearm()
			fighters[1].rearm()
	trace(fighters, 6, punch)
	check_equal(heard.keys(), ["1 Left hit_clashed", "1 Right hit_clashed"])


func test_a_cornered_fighter_pushes_the_attacker_back_after_hit_stop() -> void:
	var left := fighter(true, "Left", 220, {pushbox_size = Vector2(40, 80)})
	var right := fighter(true, "Right", 280, {pushbox_size = Vector2(40, 80), facing = -1})
	with(left.get_node("Fist"), {active = true, position = Vector2(40, 0)})
	var react := func(hit: DetHit2D):
		right.push_back(Vector2(30 * left.facing, 0), hit.attacker)
		right.hit_stop = 3
		left.hit_stop = 3
	right.hit_taken.connect(react)
	var wall := func(_frame: int):
		DetSpace2D.set_stage_walls(-300, 300)
		return [left.position.x, right.position.x, left.hit_stop]
	var seen := trace([left, right], 6, wall)
	check_equal([seen[3], seen[6]], [[220.0, 280.0, 1], [190.0, 280.0, 0]])


func test_a_grab_carries_its_victim() -> void:
	var holder := fighter(true, "Holder", 0, {facing = -1})
	var victim := fighter(true, "Victim", -50)
	var throw := func(frame: int):
		if frame == 1:
			holder.grab(victim, Vector2(10, -90))
		if frame == 3:
			holder.release()
		return [victim.position, victim.get_held_by()]
	var seen := trace([holder, victim], 4, throw)
	check_equal([seen[2], seen[4]], [[Vector2(-10, -90), holder], [Vector2(-10, -90), null]])


func test_bad_boxes_are_named() -> void:
	var body := fighter(true, "Body", 0)
	with(body.get_node("Torso"), {scale = Vector2(2, 2)})
	with(body.get_node("Fist"), {active = true}).get_node("Shape").shape = SegmentShape2D.new()
	trace([body], 1, func(_frame: int): pass)
	expect_error(["Body/Torso", "scaled"])
	expect_error(["Body/Fist", "convex"])
	check(new_session([with(DetHitbox3D.new(), {name = "Stray"})]).start_offline() != OK)
	expect_error(["Stray", "below a detsim body"])


func test_spawned_projectiles_roll_back_and_are_rebuilt_by_a_seek() -> void:
	var casters := []
	for player in 2:
		var caster: Caster = with(Caster.new(), {name = "Caster%d" % player, player = player, facing = 1 - 2 * player})
		with(caster, {position = Vector2(300 * player, 0), pushbox_size = Vector2(40, 80)})
		add(caster, shaped(DetHurtbox2D.new(), Vector2(4, 80)))
		casters.append(caster)
	var random := RandomNumberGenerator.new()
	random.seed = 3
	var session := new_session(casters)
	session.input_actions = ["walk", "fire"]
	session.input_source = func(_player: int): return {walk = random.randf(), fire = random.randf() < 0.15}
	session.start_sync_test()
	play(session, 30)
	check(session.is_running() and casters[0].damage + casters[1].damage > 0)

	session.start_simulated()
	session.record("user://casters.replay")
	play(session, 90)
	session.input_source = func(_player: int): return {}
	play(session, 40)
	check(session.get_stats().rollbacks > 10 and session.get_child_count() == 2)
	for player in 2:
		# Each fireball does as much damage as its number.
		var thrown: int = casters[player].thrown
		check(thrown > 3 and casters[1 - player].damage * 2 == thrown * (thrown + 1))
	var hashes := [50, 70].map(session.get_hash)
	session.stop()

	session.start_replay("user://casters.replay")
	for visit in [[70, 1], [50, 0]]:
		session.seek(visit[0])
		check_equal(session.get_hash(visit[0]), hashes[visit[1]])
	var fireball: DetAnimatableBody2D = session.get_child(2)
	check(fireball.combat_owner in casters and fireball.get_node("Hitbox").tag > 0)
	check_equal([fireball.get_node("Rope").length, fireball.get_node("Glow").gravity], [10.0, 5.0])
