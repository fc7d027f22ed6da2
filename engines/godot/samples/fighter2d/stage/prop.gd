class_name Prop
extends DetRigidBody2D
## A crate or a punching bag.

const KNOCKBACK_FACTOR := 1.5
const SPIN := 6.0
## How far above its first place it comes back, in pixels.
const DROP_HEIGHT := 400.0

@onready var _home := position


func take_hit(_damage: int, knockback: Vector2) -> void:
	linear_velocity = knockback * KNOCKBACK_FACTOR
	angular_velocity = DetTick.randf_range(-SPIN, SPIN)


func leave_arena() -> void:
	teleport(_home + Vector2.UP * DROP_HEIGHT)
	linear_velocity = Vector2.ZERO
	angular_velocity = 0.0
