extends DetDebugDraw3D
## F1 shows and hides the shapes as the physics sees them.


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"toggle_shapes"):
		visible = not visible
