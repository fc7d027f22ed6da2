class_name Banner
extends Label
## Big news, which must never be taken back.

var _fade: Tween


## Shows a message once no rollback can undo the effect. If the effect is cancelled, it shows nothing.
func announce(effect: DetEffect, message: String, color: Color) -> void:
	if not await effect.settled:
		return
	text = message
	modulate = color
	if _fade:
		_fade.kill()
	_fade = create_tween()
	_fade.tween_property(self, ^"modulate:a", 0.0, 0.4).set_delay(1.2)
