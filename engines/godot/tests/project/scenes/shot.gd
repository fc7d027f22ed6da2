extends Node2D
## Flies for a while, and goes.

var speed := 0.0
var ticks_left := 20
var shooter: Node


func _state_variables() -> Array[String]:
	return ["speed", "ticks_left", "shooter"]


func _tick(delta: float) -> void:
	position.x += speed * delta
	ticks_left -= 1
	if ticks_left == 0:
		DetTick.emit_effect_with(self, &"burst", position)
		DetTick.despawn(self)


func _on_fuse_timeout() -> void:
	speed *= 2.0
	DetTick.despawn($Fuse)
