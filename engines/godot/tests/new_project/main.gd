extends DetSession
## Drops a ball on a floor, as a first try of the addon would.

const RESTING_HEIGHT := 90.0

@onready var _ball: Node2D = $Ball


func _ready() -> void:
	start_sync_test()


func _process(_delta: float) -> void:
	if get_frame() >= 90 or not is_running():
		print("the ball is at ", _ball.position)
		print("PASSED" if is_running() and absf(_ball.position.y - RESTING_HEIGHT) < 1.0 else "FAILED")
		get_tree().quit()
