extends Node
## Counts goals, and kicks off again a moment after each.

const BALL_HOME := Vector3(0.0, 4.0, 0.0)

@export var players: Array[Player] = []
@export var ball: DetRigidBody3D

@onready var _kickoff: DetTimer = $Kickoff


## Each goal's signal is bound to the number of the player who scores there.
func _on_goal_body_entered(_ball: Node3D, scorer: int) -> void:
	if _kickoff.is_stopped():
		players[scorer].goals += 1
		DetTick.emit_effect_with(players[scorer], &"goal", ball.position)
		_kickoff.start()


func _on_kickoff_timeout() -> void:
	ball.teleport(BALL_HOME)
	ball.linear_velocity = Vector3(0.0, 0.0, DetTick.randf_range(-1.0, 1.0))
	ball.angular_velocity = Vector3.ZERO
	for player in players:
		player.go_home()
