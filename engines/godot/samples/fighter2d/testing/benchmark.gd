extends RefCounted
## Times rollbacks of 8 ticks, scripts included, while two bots play over a simulated link.

const DEPTH := 8
const DEFAULT_FRAMES := 7200
## The one-way delay that makes the other player's input DEPTH ticks late.
const LATENCY_MS := 125.0


func run(menu: Menu, frames: int) -> Error:
	var session := menu.session
	session.auto_advance = false
	if session.simulated_latency_ms == 0.0:
		session.simulated_latency_ms = LATENCY_MS
	if session.start_simulated() != OK:
		return FAILED
	menu.hide()
	menu.bot.random.seed = 1
	menu.bot.players = [0, 1]

	var rollback_times: Array[int] = []
	var advance_times: Array[int] = []
	var frames_by_depth: Dictionary[int, int] = {}
	for frame in frames if frames > 0 else DEFAULT_FRAMES:
		await session.get_tree().process_frame
		var start := Time.get_ticks_usec()
		session.advance(1.0 / session.tick_rate)
		var elapsed := Time.get_ticks_usec() - start
		if not session.is_running():
			return FAILED
		var stats := session.get_stats()
		frames_by_depth[stats.last_rollback] = frames_by_depth.get(stats.last_rollback, 0) + 1
		if stats.last_rollback == DEPTH:
			rollback_times.append(stats.rollback_usec)
			advance_times.append(elapsed)

	print("frames by ticks rolled back: ", frames_by_depth)
	if rollback_times.is_empty():
		printerr("No rollback was %d ticks long. Try another --latency." % DEPTH)
		return FAILED
	_print_times("rollback", rollback_times)
	_print_times("advance", advance_times)
	return OK


func _print_times(title: String, times: Array[int]) -> void:
	times.sort()
	var median := times[ceili(times.size() * 0.5) - 1]
	var p99 := times[ceili(times.size() * 0.99) - 1]
	print("%s: count=%d median=%d p99=%d max=%d (microseconds)" % [title, times.size(), median, p99, times[-1]])
