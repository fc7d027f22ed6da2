class_name Attack
extends DetHitbox2D
## A hitbox, with what it does to its target and, for a punch, its timing.

@export var damage := 5
## In pixels/s, for an attacker who faces right and a target with no damage.
@export var knockback := Vector2(260.0, -200.0)
## How many ticks the target freezes for, which gives a hit its weight.
@export var hit_stop_ticks := 5
@export var freezes_attacker := true

@export_group("Timing")
@export var startup_ticks := 3
@export var active_ticks := 4
@export var recovery_ticks := 8


func _ready() -> void:
	get_parent().hit_landed.connect(_on_hit_landed)


func is_active_at(tick: int) -> bool:
	return tick >= startup_ticks and tick < startup_ticks + active_ticks


func get_total_ticks() -> int:
	return startup_ticks + active_ticks + recovery_ticks


## Physics signals are emitted within the tick, so their handlers may change the game.
func _on_hit_landed(hit: DetHit2D) -> void:
	if hit.attacker_box != self:
		return
	hit.target.take_hit(damage, Vector2(knockback.x * hit.attacker.facing, knockback.y))
	hit.target.hit_stop = hit_stop_ticks
	if freezes_attacker:
		hit.attacker.hit_stop = hit_stop_ticks
	DetTick.emit_effect_with(hit.target, &"hit", hit.position)
