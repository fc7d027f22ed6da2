extends Node
## Knocks out whatever leaves the arena, and starts a new round when a fighter has no stocks left.

@export var fighters: Array[Fighter] = []


func _on_arena_body_exited(body: Node2D) -> void:
	body.leave_arena()


## It looks in the next tick, so that two fighters who lose their last stocks together draw.
func _tick(_delta: float) -> void:
	var survivors := fighters.filter(func(fighter: Fighter) -> bool: return fighter.stocks > 0)
	if survivors.size() > 1:
		return
	if survivors.is_empty():
		DetTick.emit_effect(self, &"draw")
	else:
		DetTick.emit_effect(survivors[0], &"win")
	for fighter in fighters:
		fighter.stocks = Fighter.STOCKS
		fighter.respawn()
