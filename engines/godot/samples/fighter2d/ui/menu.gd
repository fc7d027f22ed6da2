class_name Menu
extends CenterContainer
## Starts the session in each of its modes. The game's own scripts are the same in all of them.

const HOST := 0
const GUEST := 1

@export var session: DetSession
## Plays for the second player, if its box is checked.
@export var bot: Bot
## The keys, as shown below the buttons.
@export_multiline var help := ""

## Each machine has a file of its own, since two windows on one computer share user://.
var replay_paths: Array[String] = ["user://host.replay", "user://guest.replay"]


func _ready() -> void:
	%Title.text = ProjectSettings.get_setting("application/config/name")
	%Help.text = help
	%Offline.grab_focus()
	session.failed.connect(open)
	session.desync_detected.connect(open)
	session.replay_finished.connect(open.bind("The replay has ended."))


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		open("")


## Leaves the match, which puts its nodes back as they began.
func open(message: String) -> void:
	session.stop()
	%Message.text = message
	show()
	%Offline.grab_focus()


func play_offline() -> void:
	_enter_and_record(session.start_offline(), HOST)


## Rolls back after every tick, and so finds any state that a script has not declared.
func play_sync_test() -> void:
	_enter(session.start_sync_test())


## The second player's input arrives late, as it would from another country.
func play_simulated() -> void:
	_enter_and_record(session.start_simulated(), HOST)


func host(address: String) -> void:
	_enter_and_record(session.start_udp(HOST, address, {}), HOST)


## Port 0 lets the system choose one. The host learns it from the first packet.
func join(address: String) -> void:
	var own_address := "127.0.0.1:0" if address.begins_with("127.") else "0.0.0.0:0"
	_enter_and_record(session.start_udp(GUEST, own_address, {HOST: address}), GUEST)


func watch_last_replay() -> void:
	var newest := ""
	for path in replay_paths:
		if not FileAccess.file_exists(path):
			continue
		if newest.is_empty() or FileAccess.get_modified_time(path) > FileAccess.get_modified_time(newest):
			newest = path
	if newest.is_empty():
		open("Play a match first.")
	else:
		_enter(session.start_replay(newest))


func _enter_and_record(result: Error, machine: int) -> void:
	if result == OK:
		session.record(replay_paths[machine])
	_enter(result)


func _enter(result: Error) -> void:
	if result != OK:
		open("The match could not start: " + session.start_error)
		return
	var shares_keyboard := session.get_local_players().size() > 1
	bot.players.assign([1] if shares_keyboard and %UseBot.button_pressed else [])
	hide()


func _on_host_pressed() -> void:
	host(%HostAddress.text)


func _on_join_pressed() -> void:
	join(%JoinAddress.text)
