extends Label
## Shows a fighter's damage and stocks. A HUD may read any state, and never changes it.

@export var fighter: Fighter


func _process(_delta: float) -> void:
	text = "%d%%\n%s" % [fighter.damage, "•".repeat(maxi(fighter.stocks, 0))]
	modulate = fighter.color.lightened(0.2)
