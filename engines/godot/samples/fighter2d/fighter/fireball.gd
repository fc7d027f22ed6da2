class_name Fireball
extends DetArea2D
## Flies straight until it hits something, or its Lifetime timer ends. It never hits its combat_owner.

const SPEED := 620.0


func _ready() -> void:
	$Sprite.modulate = combat_owner.color.lightened(0.4)
	$Sprite.scale.x *= facing


func _tick(delta: float) -> void:
	position.x += facing * SPEED * delta


## Despawning takes the place of queue_free, since a rollback may have to bring the fireball back.
func _burst() -> void:
	if not DetTick.is_despawned(self):
		DetTick.emit_effect_with(self, &"burst", position)
		DetTick.despawn(self)
