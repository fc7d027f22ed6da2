class_name Player
extends DetCharacterBody3D
## Runs, jumps, kicks the ball by running into it, and throws bombs.

const BOMB := preload("res://player/bomb.tscn")

# In meters and seconds.
const RUN_SPEED := 7.0
const GROUND_ACCELERATION := 40.0
const AIR_ACCELERATION := 12.0
const GRAVITY := 22.0
const JUMP_SPEED := 8.5
const KICK_SPEED := 10.0
const KICK_LIFT := 3.0
const THROW_SPEED := 7.0
const THROW_LIFT := 4.0

@export var player := 0
@export var title := "Red"
@export var color := Color.TOMATO
## The way that it last ran, as a unit vector.
@export var heading := Vector3.RIGHT
## The node that its bombs are added to.
@export var bombs: Node

var goals := 0

# These never change in a match, so they are not state.
@onready var _home := position
@onready var _reload: DetTimer = $Reload


## Every variable that a tick changes. The position, the velocity and the timer roll back by themselves.
func _state_variables() -> Array[String]:
	return ["heading", "goals"]


## Takes the place of _physics_process. It runs again after a rollback, so it reads DetTick and never Input.
func _tick(delta: float) -> void:
	_run(delta)
	velocity.y -= GRAVITY * delta
	if DetTick.is_action_just_pressed(player, &"jump") and is_on_floor():
		velocity.y = JUMP_SPEED
	if DetTick.is_action_just_pressed(player, &"bomb") and _reload.is_stopped():
		_throw_bomb()
	move_and_slide()


func go_home() -> void:
	teleport(_home)
	velocity = Vector3.ZERO


func _run(delta: float) -> void:
	var stick := DetTick.get_vector(player, &"left", &"right", &"up", &"down")
	if stick != Vector2.ZERO:
		heading = Vector3(stick.x, 0.0, stick.y).normalized()
	var acceleration := GROUND_ACCELERATION if is_on_floor() else AIR_ACCELERATION
	velocity.x = move_toward(velocity.x, stick.x * RUN_SPEED, acceleration * delta)
	velocity.z = move_toward(velocity.z, stick.y * RUN_SPEED, acceleration * delta)


## Spawning is as in any Godot game. If a rollback undoes this tick, the bomb goes with it.
func _throw_bomb() -> void:
	var bomb: Bomb = BOMB.instantiate()
	bomb.position = position + Vector3.UP * 0.4
	bomb.linear_velocity = heading * THROW_SPEED + Vector3.UP * THROW_LIFT
	bombs.add_child(bomb)
	_reload.start()
	DetTick.emit_effect(self, &"throw")


## Physics signals are emitted within the tick, so their handlers may change the game.
func _on_feet_body_entered(ball: DetRigidBody3D) -> void:
	var away := ball.position - position
	away.y = 0.0
	ball.linear_velocity = (away + heading).normalized() * KICK_SPEED + Vector3.UP * KICK_LIFT
	DetTick.emit_effect(self, &"kick")
