class_name Bot
extends Node
## Plays through the session's input_source.
##
## Only its button presses are sent, like a person's. So it runs outside the ticks, and need not be deterministic.

## How far from the middle it dares to go, in pixels.
const SAFE_DISTANCE := 300.0
const PUNCH_RANGE := 75.0

@export var session: DetSession
@export var fighters: Array[Fighter] = []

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
	if player not in _buttons or random.randf() < 0.18:
		_buttons[player] = _decide(fighters[player], fighters[1 - player])
	return _buttons[player]


func _decide(own: Fighter, rival: Fighter) -> Dictionary:
	var gap := rival.position - own.position
	var is_in_danger := absf(own.position.x) > SAFE_DISTANCE
	var is_close := gap.length() < PUNCH_RANGE
	var heading := -own.position.x if is_in_danger else gap.x
	var wants_height := is_in_danger or own.is_on_wall() or gap.y < -60.0
	return {
		"left": heading < 0.0,
		"right": heading > 0.0,
		"jump": own.velocity.y < -200.0 or random.randf() < (0.6 if wants_height else 0.05),
		"down": not is_in_danger and (gap.y > 60.0 or is_close and random.randf() < 0.4),
		"attack": not is_in_danger and (is_close or own.is_on_wall()) and random.randf() < 0.6,
		"shoot": not is_close and random.randf() < 0.3,
	}
