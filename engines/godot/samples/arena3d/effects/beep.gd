class_name Beep
extends AudioStreamPlayer
## A sound that is made from a few numbers, so that the sample needs no audio files.

const SAMPLE_RATE := 11025

@export_range(20.0, 2000.0, 1.0, "suffix:Hz") var start_pitch := 440.0
@export_range(20.0, 2000.0, 1.0, "suffix:Hz") var end_pitch := 220.0
@export_range(0.01, 2.0, 0.01, "suffix:s") var duration := 0.15
@export_range(0.0, 1.0) var noise := 0.0


func _ready() -> void:
	var samples := PackedByteArray()
	samples.resize(int(duration * SAMPLE_RATE))
	var phase := 0.0
	for index in samples.size():
		var progress := float(index) / samples.size()
		phase += TAU * lerpf(start_pitch, end_pitch, progress) / SAMPLE_RATE
		var wave := lerpf(sin(phase), randf_range(-1.0, 1.0), noise)
		samples.encode_s8(index, int(wave * (1.0 - progress) * 60.0))
	var sound := AudioStreamWAV.new()
	sound.mix_rate = SAMPLE_RATE
	sound.data = samples
	stream = sound


## Plays a copy, so that a rollback that cancels one effect silences that one alone.
func play_for(effect: DetEffect) -> void:
	var voice := AudioStreamPlayer.new()
	voice.stream = stream
	voice.finished.connect(voice.queue_free)
	effect.cancelled.connect(voice.queue_free)
	add_child(voice)
	voice.play()
