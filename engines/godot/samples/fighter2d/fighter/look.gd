extends Node2D
## Poses a fighter's sprites from its state. Nothing here affects the game, so it may use any of Godot's functions.

const FIST_AT_REST := Vector2(17.0, 7.0)
const FIST_DRAWN_BACK := Vector2(-20.0, 2.0)

var _stride := 0.0

@onready var _fighter: Fighter = get_parent()


func _ready() -> void:
	$Body.self_modulate = _fighter.color


func _process(delta: float) -> void:
	var stretch := 1.0 if _fighter.is_on_floor() else 1.0 + minf(absf(_fighter.velocity.y) / 5000.0, 0.15)
	scale = Vector2(_fighter.facing / stretch, stretch)
	rotation = _fighter.velocity.x / 2500.0 * (4.0 if _fighter.stun_ticks > 0 else 1.0)
	position.x = randf_range(-2.0, 2.0) if _fighter.hit_stop > 0 else 0.0
	modulate = Color(1.6, 1.6, 1.6) if _fighter.hit_stop > 0 and _fighter.stun_ticks > 0 else Color.WHITE
	if _fighter.intangible != 0:
		modulate.a = 0.55 + 0.25 * sin(Time.get_ticks_msec() / 40.0)
	_pose_feet(delta)
	_pose_fist(delta)


func _pose_feet(delta: float) -> void:
	_stride += _fighter.velocity.x * delta / 14.0
	var swing := sin(_stride) * minf(absf(_fighter.velocity.x) / 30.0, 8.0) if _fighter.is_on_floor() else 3.0
	$FrontFoot.position.x = 8.0 + swing
	$BackFoot.position.x = -8.0 - swing


func _pose_fist(delta: float) -> void:
	var attack := _fighter.attack
	var place := FIST_AT_REST
	var size := 0.5
	if attack and _fighter.attack_ticks < attack.startup_ticks:
		place = FIST_DRAWN_BACK
	elif attack and attack.active:
		place = attack.position
		size = 0.7 + attack.damage / 25.0
	var blend := 1.0 - exp(-(70.0 if attack and attack.active else 18.0) * delta)
	$Fist.position = $Fist.position.lerp(place, blend)
	$Fist.scale = $Fist.scale.lerp(Vector2(size, size), blend)
