extends "res://physics_suite.gd"
## Between ticks, bodies stand where they are to be drawn.


## The longest way that a runner is drawn to move in one frame. It runs 10 units a tick, and its player starts it so far
## away that the news comes at least 6 ticks late.
func longest_stride(runner: Node, velocity: Variant, smoothing_time: float) -> float:
	var run := func(_frame):
		runner.velocity = velocity * DetTick.get_action_strength(1, &"run")
		runner.move_and_slide()
	var session := new_session([runner, ticker(run)])
	with(session, {input_actions = ["run"], simulated_latency_ms = 100, smoothing_time = smoothing_time})
	session.input_source = func(_player): return {run = DetTick.get_frame() >= 30}
	session.start_simulated()
	var longest := 0.0
	for frame in 90:
		var before = runner.position
		play(session, 1)
		longest = maxf(longest, runner.position.distance_to(before))
	check(session.get_stats().max_rollback >= 5 and runner.position.x > 200)
	return longest


func test_a_body_is_drawn_between_its_last_two_ticks():
	var coasting := {gravity_scale = 0.0, linear_damp = 0.0}
	var flat := shaped(DetRigidBody2D.new(), 5, coasting.merged({linear_velocity = Vector2(600, 0)}))
	var solid := shaped(DetRigidBody3D.new(), 0.5, coasting.merged({linear_velocity = Vector3(0, 0, 60)}))
	var session := new_session([flat, solid])
	session.start_offline()
	play(session, 10)
	session.advance(TICK / 4)
	check_equal(session.get_frame(), 10)
	check_near(flat.position.x, 92.5, 0.01)
	check_near(solid.position.z, 9.25, 0.001)


func test_a_correction_is_eased_in_both_dimensions():
	for case in [[DetCharacterBody2D, Vector2(600, 0)], [DetCharacterBody3D, Vector3(600, 0, 0)]]:
		var snapped_stride := longest_stride(shaped(case[0].new(), 5), case[1], 0.0)
		var eased_stride := longest_stride(shaped(case[0].new(), 5), case[1], 0.1)
		check(snapped_stride >= 50.0, "with no smoothing it snaps by %s" % snapped_stride)
		# 0.1 s is six frames, so each has a sixth of the correction on top of the runner's own 10 units.
		check_near(eased_stride, 10.0 + snapped_stride / 6.0, 2.0)
