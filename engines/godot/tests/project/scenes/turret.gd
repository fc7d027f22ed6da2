extends Node2D

signal fired

var period := 1


func _tick(_delta: float) -> void:
	if DetTick.get_frame() % period == 0:
		fired.emit()
