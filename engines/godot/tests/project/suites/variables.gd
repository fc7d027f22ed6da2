extends "res://suite.gd"
## Declared variables are saved, hashed, restored and named.

const Shot := preload("res://scenes/shot.gd")


## Every kind of value changes in every tick, from what it was.
class Everything:
	extends Node

	var flag := false
	var count := 0
	var ratio := 0.1
	var text := ""
	var label := &"a"
	var aim := Vector2.ZERO
	var cell := Vector3i.ZERO
	var frame := Transform3D.IDENTITY
	var tint := Color.BLACK
	var bytes := PackedByteArray()
	var path := PackedVector2Array()
	var names := PackedStringArray()
	var history: Array[int] = []
	var table: Dictionary[StringName, Array] = {}
	var scene: PackedScene
	var friend: Node
	var nothing := NAN

	func _state_variables():
		return (
			["flag", "count", "ratio", "text", "label", "aim", "cell", "frame", "tint", "bytes", "path", "names"]
			+ ["history", "table", "scene", "friend", "nothing"]
		)

	func _tick(_delta):
		flag = not flag
		count += 1 << 40
		ratio = ratio * 1.1 + 0.01
		text += "é"
		label = StringName(label + "b")
		aim += Vector2(0.1, -0.3)
		cell.z -= 1
		frame.origin.y += 0.7
		tint.r += 0.01
		bytes.append(bytes.size())
		path.append(aim)
		names.append(text)
		history.append(history.size())
		# This fails unless a nested array comes back with its type.
		var row: Array[float] = table.get_or_add(&"row", [] as Array[float])
		row.append(ratio)
		scene = null if scene else load("res://scenes/shot.tscn")
		friend = null if friend else self
		nothing = -nothing


class Holder:
	extends Node

	var held
	var declared: Array = ["held"]
	var change := func(_holder): pass

	func _state_variables():
		return declared

	func _tick(_delta):
		change.call(self)


class Forgetful:
	extends Node

	var score := 0
	var combo := 0

	func _state_variables():
		return ["score"]

	func _tick(_delta):
		combo += 1
		score += combo


## Its setter changes a variable that is written before it.
class Coupled:
	extends Node

	var blows := 0
	var health := 100:
		set(value):
			health = value
			blows += 1

	func _state_variables():
		return ["blows", "health"]

	func _tick(_delta):
		health -= 1


func test_every_kind_of_value_rolls_back():
	var everything := Everything.new()
	var session := new_session([everything])
	check_equal(session.start_sync_test(), OK)
	play(session, 30)
	check(session.is_running())
	check_equal(everything.history.size(), session.get_frame())
	check_equal(everything.table[&"row"].size(), session.get_frame())


func test_every_kind_of_value_survives_a_file():
	var everything := Everything.new()
	var session := new_session([everything])
	session.start_offline()
	play(session, 21)
	check_equal(session.record("user://variables.replay"), OK)
	play(session, 20)
	var wanted := [everything.names.duplicate(), everything.table.duplicate(true), everything.frame, everything.count]
	check_equal(session.start_replay("user://variables.replay"), OK)
	check(everything.history.size() >= 20, "the replay starts in the middle")
	play(session, 30)
	check_equal([everything.names, everything.table, everything.frame, everything.count], wanted)


func test_the_sync_test_catches_an_undeclared_variable():
	var session := new_session([with(Forgetful.new(), {name = "Boxer"})])
	var failures := []
	session.failed.connect(failures.append)
	session.start_sync_test()
	play(session, 5)
	check(not session.is_running())
	check_equal(failures.size(), 1)
	expect_error(['scripts["Boxer"].score is 1 at first and 2 when played again', 'Boxer: a tick changes "combo"'])
	expect_error(['Boxer: a tick changes "combo"'])


func test_a_setter_does_not_spoil_a_rollback():
	var coupled := Coupled.new()
	var session := new_session([coupled])
	session.start_sync_test()
	play(session, 20)
	check_equal(coupled.blows, session.get_frame())


func test_a_value_that_cannot_be_state_is_named_at_the_start():
	var cycle := []
	cycle.append(cycle)
	var cases := [[RefCounted.new(), "RefCounted"], [[play], "Callable"], [Gradient.new(), "Gradient"], [cycle, "nest"]]
	for case in cases:
		var session := new_session([with(Holder.new(), {name = "Bag", held = case[0]})])
		check_equal(session.start_offline(), FAILED)
		expect_error(["Bag", '"held"', case[1]])
	cycle.clear()


func test_a_value_that_turns_bad_fails_the_match():
	var spoil := func(holder): holder.held = RefCounted.new() if DetTick.get_frame() == 3 else 0
	var session := new_session([with(Holder.new(), {name = "Bag", change = spoil})])
	session.start_offline()
	play(session, 10)
	check(not session.is_running())
	expect_error(["frame 3", "Bag", '"held"', "RefCounted"])


func test_a_misspelled_variable_is_named():
	var session := new_session([with(Holder.new(), {name = "Bag", declared = ["hled"]})])
	check_equal(session.start_offline(), FAILED)
	expect_error(["Bag", '"hled"', "no such variable"])


func test_a_change_between_ticks_is_undone():
	var holder: Holder = with(Holder.new(), {name = "Bag", held = [1]})
	var mover: Node2D = with(Node2D.new(), {name = "Mover"})
	add(mover, ticker(func(_frame): pass))
	var session := new_session([holder, mover])
	session.start_offline()
	play(session, 2)
	holder.held.append(2)
	mover.position.x = 9
	play(session, 2)
	check_equal([holder.held, mover.position], [[1], Vector2.ZERO])
	expect_error(["Bag", '"held"', "outside a tick"])
	expect_error(["Mover", "transform", "outside a tick"])


func test_stopping_puts_the_variables_back():
	var everything := Everything.new()
	var session := new_session([everything])
	var hashes := []
	for round in 2:
		session.start_offline()
		play(session, 12)
		hashes.append(session.get_hash(10))
		session.stop()
		check_equal([everything.count, everything.history.size()], [0, 0])
	check(hashes[0].length() == 64 and hashes[0] == hashes[1])
