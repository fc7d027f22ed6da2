extends Node
## What every suite extends. Each test gets a new one in the tree, and fails if it leaves anything in the console.

const TICK := 1.0 / 60.0

var problems: Array[String] = []
var checks := 0
## The errors and warnings so far that no `expect_error` has taken.
var console: Array[String]


## A node that calls a function in each tick, with the frame's number.
class Ticker:
	extends Node

	var action: Callable

	func _tick(_delta: float) -> void:
		action.call(DetTick.get_frame())


func check(holds: bool, what := "") -> void:
	checks += 1
	if not holds:
		var lines := get_stack().filter(func(call): return call.source != "res://suite.gd")
		problems.append("line %s: %s" % [lines[0].line if lines else "?", what])


func check_equal(found, wanted) -> void:
	check(typeof(found) == typeof(wanted) and found == wanted, "%s is not %s" % [var_to_str(found), var_to_str(wanted)])


## For two numbers or two vectors.
func check_near(found, wanted, tolerance: float) -> void:
	var distance = absf(found - wanted) if found is float or found is int else found.distance_to(wanted)
	check(distance <= tolerance, "%s is not within %s of %s" % [found, tolerance, wanted])


## Takes the first line of the console that has all of these words.
func expect_error(words: Array) -> void:
	var index := console.find_custom(func(line): return words.all(func(word): return word in line))
	check(index >= 0, "no error has %s" % [words])
	if index >= 0:
		console.remove_at(index)


## A session that has not started, and that only `play` advances.
func new_session(children: Array = []) -> DetSession:
	var session := DetSession.new()
	session.name = "Session"
	session.auto_advance = false
	for child in children:
		add(session, child)
	add(self, session)
	return session


## Adds a child under a readable name, which is the same in every session.
func add(parent: Node, child: Node) -> Node:
	parent.add_child(child, true)
	return child


## Sets properties, and gives the object back.
func with(object: Object, properties: Dictionary) -> Object:
	for property in properties:
		check(property in object, "there is no property " + property)
		object.set(property, properties[property])
	return object


func ticker(action: Callable) -> Ticker:
	var node := Ticker.new()
	node.name = "Ticker"
	node.action = action
	return node


## Plays about so many ticks. The nodes then stand where they are drawn, which is up to a tick behind: read exact
## poses in a `ticker`.
func play(session: DetSession, ticks: int) -> void:
	for i in ticks:
		session.advance(TICK)
