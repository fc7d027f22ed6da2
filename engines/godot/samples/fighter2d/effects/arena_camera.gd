class_name ArenaCamera
extends Camera2D
## Keeps the fighters in view. Between ticks their positions are interpolated, so it simply follows them.

## What is always in view, and the most that ever is.
const CORE := Rect2(-330.0, -300.0, 660.0, 420.0)
const BOUNDS := Rect2(-760.0, -620.0, 1520.0, 960.0)
const MARGIN := 130.0

@export var fighters: Array[Fighter] = []

var _shake := 0.0


func _process(delta: float) -> void:
	var view := CORE
	for fighter in fighters:
		view = view.merge(Rect2(fighter.position, Vector2.ZERO).grow(MARGIN))
	view = view.intersection(BOUNDS)
	var fit := get_viewport_rect().size / view.size
	var blend := 1.0 - exp(-4.0 * delta)
	position = position.lerp(view.get_center(), blend)
	zoom = zoom.lerp(Vector2.ONE * minf(fit.x, fit.y), blend)

	_shake = move_toward(_shake, 0.0, 40.0 * delta)
	offset = Vector2.from_angle(randf() * TAU) * _shake


func shake(pixels: float) -> void:
	_shake = maxf(_shake, pixels)
