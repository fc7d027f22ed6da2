extends Label
## Shows how the connection is doing.

@export var session: DetSession


func _process(_delta: float) -> void:
	if session.is_connecting():
		text = "Waiting for the other player…"
	elif session.get_replay_length() > 0:
		text = "Replay: frame %d of %d" % [session.get_frame(), session.get_replay_length()]
	else:
		var stats := session.get_stats()
		text = "Ping %s    Rollbacks %d    Longest %d ticks" % [_ping(), stats.rollbacks, stats.max_rollback]


func _ping() -> String:
	var other_machine := Menu.GUEST if 0 in session.get_local_players() else Menu.HOST
	var seconds := session.get_ping(other_machine)
	return "–" if seconds < 0.0 else "%d ms" % roundi(seconds * 1000.0)
