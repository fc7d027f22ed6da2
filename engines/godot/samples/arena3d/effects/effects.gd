extends Node3D
## Turns the effects that ticks emit into sparks, sounds and banners. It is outside the session, and never rolls back.

const SPARKS := preload("res://effects/sparks.tscn")

@export var banner: Banner


func _on_session_effect_started(effect: DetEffect) -> void:
	match effect.name:
		&"kick":
			$Kick.play_for(effect)
		&"throw":
			$Throw.play_for(effect)
		&"blast":
			$Blast.play_for(effect)
			_add_sparks(effect, Color.ORANGE)
		&"goal":
			var scorer: Player = effect.source
			$Goal.play_for(effect)
			_add_sparks(effect, scorer.color)
			banner.announce(effect, "%s scores!" % scorer.title, scorer.color)


## Sparks show at once, and vanish if a rollback finds that their cause never happened.
func _add_sparks(effect: DetEffect, color: Color) -> void:
	var sparks: CPUParticles3D = SPARKS.instantiate()
	sparks.position = effect.data
	sparks.color = color
	sparks.finished.connect(sparks.queue_free)
	effect.cancelled.connect(sparks.queue_free)
	add_child(sparks)
	sparks.emitting = true
