extends Label
## Shows a player's goals. A HUD may read any state, and never changes it.

@export var player: Player


func _process(_delta: float) -> void:
	text = str(player.goals)
	modulate = player.color.lightened(0.2)
