extends Node2D
## Leans on all that a node can get at its birth, and declares none of it.

signal docked(cargo)

const TURRET := preload("res://scenes/turret.tscn")

var speed := 0.0
var salvos := 0
var shielded_ticks := 0

@onready var home := position
@onready var shield: Node = $Shield


func _state_variables() -> Array[String]:
	return ["salvos", "shielded_ticks"]


func _enter_tree() -> void:
	if not has_node("Turret"):
		add_child(TURRET.instantiate())


func _ready() -> void:
	for i in 2:
		var turret := TURRET.instantiate()
		add_child(turret)
		turret.fired.connect(func(): salvos += 1)


func _tick(_delta: float) -> void:
	position.x += speed
	if position.distance_to(home) > 20.0:
		position = home
		docked.emit(salvos)
	if is_instance_valid(shield):
		shielded_ticks += 1
		if shielded_ticks == 3:
			DetTick.despawn(shield)
