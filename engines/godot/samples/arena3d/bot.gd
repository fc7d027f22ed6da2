class_name Bot
extends Node
## Plays through the session's input_source.
##
## Only its button presses are sent, like a person's. So it runs outside the ticks, and need not be deterministic.

## Where each player wants the ball.
const TARGETS: Array[Vector3] = [Vector3(13.0, 0.0, 0.0), Vector3(-13.0, 0.0, 0.0)]

@export var session: DetSession
@export var bodies: Array[Player] = []
@export var ball: Node3D

## The players that it plays for. The rest keep their keys.
var players: Array[int] = []
var random := RandomNumberGenerator.new()

var _buttons: Dictionary[int, Dictionary] = {}


func _ready() -> void:
	session.input_source = _get_input


func _get_input(player: int) -> Dictionary:
	if player not in players:
		return {}
	# Like a person, it changes its mind only a few times in a second.
	if player not in _buttons or random.randf() < 0.15:
		_buttons[player] = _decide(bodies[player], TARGETS[player])
	return _buttons[player]


func _decide(own: Player, target: Vector3) -> Dictionary:
	var shot := ball.position.direction_to(target)
	var is_behind_ball := own.position.direction_to(ball.position).dot(shot) > 0.5
	var way := own.position.direction_to(ball.position if is_behind_ball else ball.position - shot * 2.0)
	return {
		"left": -way.x,
		"right": way.x,
		"up": -way.z,
		"down": way.z,
		"jump": random.randf() < (0.5 if own.is_on_wall() else 0.03),
		"bomb": random.randf() < 0.1,
	}
