extends Node2D
## Walks and shoots at a player's command, and keeps its shots in a typed array.

const Shot := preload("res://scenes/shot.gd")
const SHOT := preload("res://scenes/shot.tscn")

@export var player := 0
var shots: Array[Shot] = []
var fired := 0


func _state_variables() -> Array[String]:
	return ["shots", "fired"]


func _tick(delta: float) -> void:
	position.x += DetTick.get_action_strength(player, &"walk") * 60.0 * delta
	shots.assign(shots.filter(func(shot): return shot != null))
	if DetTick.is_action_just_pressed(player, &"fire"):
		var shot: Shot = SHOT.instantiate()
		shot.position = position
		shot.speed = DetTick.randf_range(100.0, 200.0)
		shot.shooter = self
		get_node("../Shots").add_child(shot)
		shots.append(shot)
		fired += 1
		DetTick.emit_effect(self, &"bang")
