extends DetAnimatableBody2D
## Glides from side to side. Its place follows from the frame number, so it has no state of its own.

@export var reach := 130.0
@export_range(1.0, 30.0, 0.1, "suffix:s") var period := 9.0


func _tick(delta: float) -> void:
	var time := DetTick.get_frame() * delta
	# Godot's own sin differs between systems in its last bits.
	position.x = reach * DetMath.sin(TAU * time / period)
