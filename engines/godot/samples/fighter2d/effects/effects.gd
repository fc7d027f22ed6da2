extends Node2D
## Turns the effects that ticks emit into sparks, sounds and banners. It is outside the session, and never rolls back.

const SPARKS := preload("res://effects/sparks.tscn")

@export var banner: Banner
@export var camera: ArenaCamera


func _on_session_effect_started(effect: DetEffect) -> void:
	var fighter := effect.source as Fighter
	match effect.name:
		&"jump":
			$Jump.play_for(effect)
		&"shoot":
			$Shoot.play_for(effect)
		&"burst":
			_add_sparks(effect, Color.WHITE, 0.5)
		&"hit":
			$Hit.play_for(effect)
			_add_sparks(effect, Color.GOLD, 1.0)
			camera.shake(4.0)
		&"knockout":
			$Knockout.play_for(effect)
			_add_sparks(effect, fighter.color, 6.0)
			camera.shake(16.0)
			banner.announce(effect, "K.O.!", fighter.color)
		&"win":
			banner.announce(effect, "%s wins!" % fighter.title, fighter.color)
		&"draw":
			banner.announce(effect, "Draw!", Color.WHITE)


## Sparks show at once, and vanish if a rollback finds that the hit never happened.
func _add_sparks(effect: DetEffect, color: Color, size: float) -> void:
	var sparks: CPUParticles2D = SPARKS.instantiate()
	sparks.position = effect.data
	sparks.color = color
	sparks.scale *= size
	sparks.finished.connect(sparks.queue_free)
	effect.cancelled.connect(sparks.queue_free)
	add_child(sparks)
	sparks.emitting = true
