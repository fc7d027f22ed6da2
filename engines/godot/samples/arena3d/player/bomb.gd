class_name Bomb
extends DetRigidBody3D
## Rolls until its Fuse timer ends, and then throws back all that is in its Blast area.

const BLAST_SPEED := 9.0
const BLAST_LIFT := 6.0


func _on_fuse_timeout() -> void:
	for body: Node3D in $Blast.get_overlapping_bodies():
		var push := position.direction_to(body.position) * BLAST_SPEED + Vector3.UP * BLAST_LIFT
		if body is Player:
			body.velocity = push
		else:
			body.linear_velocity = push
	DetTick.emit_effect_with(self, &"blast", position)
	# This takes the place of queue_free, since a rollback may have to bring the bomb back.
	DetTick.despawn(self)
