extends Node3D
## Turns and tilts a player's meshes. Nothing here affects the game, so it may use any of Godot's functions.

@onready var _player: Player = get_parent()


func _ready() -> void:
	var paint := StandardMaterial3D.new()
	paint.albedo_color = _player.color
	$Body.material_override = paint


func _process(delta: float) -> void:
	var blend := 1.0 - exp(-14.0 * delta)
	var speed := Vector2(_player.velocity.x, _player.velocity.z).length()
	rotation.y = lerp_angle(rotation.y, atan2(_player.heading.x, _player.heading.z), blend)
	rotation.x = lerpf(rotation.x, speed * 0.035, blend)
