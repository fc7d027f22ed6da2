extends "res://suite.gd"
## Replay files that are missing, cut short, or from elsewhere.

const RANGE := preload("res://scenes/range.tscn")

var folder := DirAccess.create_temp("replays")
var path := folder.get_current_dir().path_join("match.replay")


## Records a match of 300 ticks at `path`, and gives its session, stopped.
func recorded_range() -> DetSession:
	var session: DetSession = with(add(self, RANGE.instantiate()), {auto_advance = false})
	session.input_source = func(_player): return {walk = 1.0, fire = true}
	session.start_offline()
	check_equal(session.record(path), OK)
	play(session, 300)
	session.stop()
	return session


func overwrite(bytes: PackedByteArray) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)


func test_a_path_that_cannot_be_used_is_named():
	var session := new_session()
	check_equal(session.start_replay(path), FAILED)
	expect_error(["Session: start_replay", path, "not found"])
	session.start_offline()
	check_equal(session.record(path.path_join("below")), FAILED)
	expect_error(["Session: record", path])
	check(session.is_running())


func test_another_kind_of_file_is_refused():
	var session := recorded_range()
	var cases := [
		["[gd_scene format=3]\n".repeat(10).to_utf8_buffer(), "not a detsim replay"],
		[FileAccess.get_file_as_bytes(path).slice(0, 40), "ends before its first state"],
		[PackedByteArray(), "replay"],
	]
	for case in cases:
		overwrite(case[0])
		check_equal(session.start_replay(path), FAILED)
		expect_error(["start_replay", path, case[1]])


func test_a_replay_that_was_cut_short_plays_as_far_as_it_goes():
	var session := recorded_range()
	var bytes := FileAccess.get_file_as_bytes(path)
	overwrite(bytes.slice(0, bytes.size() * 2 / 3))
	check_equal(session.start_replay(path), OK)
	var length := session.get_replay_length()
	play(session, 300)
	check(length > 0 and length < 300 and session.get_frame() == length, "it has %d frames" % length)


func test_a_replay_of_another_scene_is_refused():
	recorded_range()
	var empty := new_session()
	check_equal(empty.start_replay(path), FAILED)
	expect_error(["start_replay", "this machine's scenes do not"])

	var slower: DetSession = with(add(self, RANGE.instantiate()), {tick_rate = 30})
	check_equal(slower.start_replay(path), FAILED)
	expect_error(["start_replay", "tick_rate of 60"])

	var larger: DetSession = add(self, RANGE.instantiate())
	empty.start_offline()
	empty.record(path)
	play(empty, 10)
	empty.stop()
	check_equal(larger.start_replay(path), FAILED)
	expect_error(["start_replay", "fewer nodes"])


func test_a_replay_fails_where_the_game_has_changed():
	var session := recorded_range()
	session.get_node("Shots").child_entered_tree.connect(func(shot): shot.ticks_left += 1)
	session.start_replay(path)
	for frame in 300:
		if session.is_running():
			play(session, 1)
	check(not session.is_running())
	expect_error(["Range", "does not come out as it was recorded"])
