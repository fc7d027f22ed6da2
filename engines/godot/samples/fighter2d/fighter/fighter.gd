class_name Fighter
extends DetCharacterBody2D
## A player: runs, jumps twice, punches and shoots. The more damage it has, the farther it flies.
##
## This script holds the rules alone. What is only drawn is in look.gd.

const FIREBALL := preload("res://fighter/fireball.tscn")

# In pixels and seconds.
const RUN_SPEED := 330.0
const GROUND_ACCELERATION := 3200.0
const AIR_ACCELERATION := 1700.0
const STUNNED_DRAG := 500.0
const GRAVITY := 2000.0
const JUMP_SPEED := 780.0
const FALL_SPEED := 900.0
const MUZZLE_DISTANCE := 26.0

## Each percent of damage adds this share to the knockback.
const KNOCKBACK_GROWTH := 0.024
const STUN_TICKS_PER_SPEED := 0.03
const SAFE_TICKS := 90
const STOCKS := 3

@export var player := 0
@export var title := "Red"
@export var color := Color.TOMATO
## The node that its fireballs are added to.
@export var fireballs: Node

var damage := 0
var stocks := STOCKS
var has_air_jump := true
var stun_ticks := 0
## The attack that is under way, if any.
var attack: Attack
var attack_ticks := 0

# These never change in a match, so they are not state.
@onready var _home := position
@onready var _reload: DetTimer = $Reload
@onready var _respawn: DetTimer = $Respawn


## Every variable that a tick changes. The position, the velocity and the timers roll back by themselves.
func _state_variables() -> Array[String]:
	return ["damage", "stocks", "has_air_jump", "stun_ticks", "attack", "attack_ticks"]


## Takes the place of _physics_process. It runs again after a rollback, so it reads DetTick and never Input.
func _tick(delta: float) -> void:
	if is_knocked_out() or hit_stop > 0:
		return
	if stun_ticks > 0:
		stun_ticks -= 1
		velocity.x = move_toward(velocity.x, 0.0, STUNNED_DRAG * delta)
	else:
		_run(delta)
		_jump()
		_fight()
	velocity.y = minf(velocity.y + GRAVITY * delta, FALL_SPEED)
	move_and_slide()


func is_knocked_out() -> bool:
	return not _respawn.is_stopped()


func take_hit(added_damage: int, knockback: Vector2) -> void:
	damage += added_damage
	velocity = knockback * (1.0 + damage * KNOCKBACK_GROWTH)
	stun_ticks = int(velocity.length() * STUN_TICKS_PER_SPEED)
	has_air_jump = true
	_end_attack()


func leave_arena() -> void:
	stocks -= 1
	DetTick.emit_effect_with(self, &"knockout", position)
	respawn()


## Waits at home, out of reach, until the Respawn timer ends.
func respawn() -> void:
	damage = 0
	stun_ticks = 0
	has_air_jump = true
	velocity = Vector2.ZERO
	_end_attack()
	teleport(_home)
	_respawn.start()
	intangible = DetHitbox2D.TYPE_ALL


func _on_respawn_timeout() -> void:
	set_intangible_for(DetHitbox2D.TYPE_ALL, SAFE_TICKS)


func _run(delta: float) -> void:
	var direction := DetTick.get_axis(player, &"left", &"right")
	if attack and is_on_floor():
		direction = 0.0
	if direction != 0.0 and not attack:
		facing = 1 if direction > 0.0 else -1
	var acceleration := GROUND_ACCELERATION if is_on_floor() else AIR_ACCELERATION
	velocity.x = move_toward(velocity.x, direction * RUN_SPEED, acceleration * delta)


func _jump() -> void:
	if DetTick.is_action_just_pressed(player, &"down"):
		drop_through()
	if is_on_floor():
		has_air_jump = true
	if DetTick.is_action_just_pressed(player, &"jump") and has_air_jump:
		has_air_jump = is_on_floor()
		velocity.y = -JUMP_SPEED
		DetTick.emit_effect(self, &"jump")
	elif DetTick.is_action_just_released(player, &"jump") and velocity.y < 0.0:
		velocity.y *= 0.5


func _fight() -> void:
	if attack:
		attack_ticks += 1
		attack.active = attack.is_active_at(attack_ticks)
		if attack_ticks >= attack.get_total_ticks():
			_end_attack()
	elif DetTick.is_action_just_pressed(player, &"attack"):
		attack = $Smash if DetTick.is_action_pressed(player, &"down") else $Jab
	elif DetTick.is_action_just_pressed(player, &"shoot") and _reload.is_stopped():
		_shoot()


func _end_attack() -> void:
	if attack:
		attack.active = false
	attack = null
	attack_ticks = 0


## Spawning is as in any Godot game. If a rollback undoes this tick, the fireball goes with it.
func _shoot() -> void:
	var fireball: Fireball = FIREBALL.instantiate()
	fireball.position = position + Vector2(facing * MUZZLE_DISTANCE, 0.0)
	fireball.facing = facing
	fireball.combat_owner = self
	fireballs.add_child(fireball)
	_reload.start()
	DetTick.emit_effect(self, &"shoot")
