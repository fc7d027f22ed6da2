extends Node
## Runs the game from the command line, for tests and measurements. The game does not need it.
##
##   godot --headless --path . -- --mode=sync-test --bots=1 --until=600

const USAGE := """Options, after --:
  --mode=MODE      offline, sync-test, simulated, host, join, replay or benchmark
  --address=IP:N   where to listen, or whom to join (127.0.0.1:7000)
  --replay=FILE    the file to record or to play
  --latency=MS --jitter=MS --loss=SHARE   simulated faults, one way
  --bots=SEED      bots play for everyone at this machine
  --until=FRAME    print that frame's hash and quit; each drawn frame then plays one tick"""
const DEFAULTS := {
	"mode": "",
	"address": "127.0.0.1:7000",
	"replay": "",
	"latency": "0",
	"jitter": "0",
	"loss": "0",
	"bots": "",
	"until": "0"
}
const Benchmark := preload("res://testing/benchmark.gd")
## How many frames it stays after the last, so that the other machine hears that all has arrived.
const FAREWELL_FRAMES := 30

@export var menu: Menu

var _options := DEFAULTS.duplicate()
var _last_frame := 0
# These two count the ticks that are played again as well, so they differ between machines.
var _spawns := 0
var _despawns := 0
var _confirmed_effects := 0

@onready var _session := menu.session


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		var option := argument.trim_prefix("--").get_slice("=", 0)
		if option not in DEFAULTS or "=" not in argument:
			_fail("Unknown option %s\n%s" % [argument, USAGE])
			return
		_options[option] = argument.substr(argument.find("=") + 1)
	if _options != DEFAULTS:
		_run.call_deferred()


func _run() -> void:
	_last_frame = int(_options.until)
	_session.simulated_latency_ms = float(_options.latency)
	_session.simulated_jitter_ms = float(_options.jitter)
	_session.simulated_loss = float(_options.loss)
	if _options.replay:
		menu.replay_paths.fill(_options.replay)
	if _options.mode == "benchmark":
		await _quit(await Benchmark.new().run(menu, _last_frame))
		return
	if _last_frame > 0:
		# A busy test machine may leave a process waiting for seconds.
		_session.timeout = 60.0
	_start()
	if not _session.is_running():
		_fail("The match did not start.\n%s" % USAGE)
		return
	if _options.bots:
		menu.bot.random.seed = int(_options.bots)
		menu.bot.players.assign(Array(_session.get_local_players()))
	if _last_frame > 0:
		_play_to_last_frame()


func _start() -> void:
	match _options.mode:
		"offline":
			menu.play_offline()
		"sync-test":
			menu.play_sync_test()
		"simulated":
			menu.play_simulated()
		"host":
			menu.host(_options.address)
		"join":
			menu.join(_options.address)
		"replay":
			menu.watch_last_replay()


func _play_to_last_frame() -> void:
	_session.auto_advance = false
	Engine.max_fps = _session.tick_rate
	_session.effect_started.connect(_count_effect)
	get_tree().node_added.connect(func(node: Node) -> void: _spawns += int(_is_scene_in_tick(node)))
	get_tree().node_removed.connect(func(node: Node) -> void: _despawns += int(_is_scene_in_tick(node)))

	while not _session.has_delivered(_last_frame) or _session.get_hash(_last_frame).is_empty():
		if not _session.is_running():
			_fail("The match ended before frame %d." % _last_frame)
			return
		await _step()
	print(
		(
			"frame=%d hash=%s effects=%d rollbacks=%d spawns=%d despawns=%d"
			% [
				_last_frame,
				_session.get_hash(_last_frame),
				_confirmed_effects,
				_session.get_stats().rollbacks,
				_spawns,
				_despawns
			]
		)
	)
	if _options.mode in ["host", "join"]:
		for frame in FAREWELL_FRAMES:
			await _step()
	_quit(OK)


## Fixed steps make a slow machine play slowly, where the clock would make it fall ever further behind.
func _step() -> void:
	await get_tree().process_frame
	if _session.is_running():
		_session.advance(1.0 / _session.tick_rate)


func _is_scene_in_tick(node: Node) -> bool:
	return DetTick.is_in_tick() and not node.scene_file_path.is_empty()


func _count_effect(effect: DetEffect) -> void:
	if await effect.settled and effect.frame < _last_frame:
		_confirmed_effects += 1


func _fail(message: String) -> void:
	printerr(message)
	_quit(FAILED)


func _quit(result: Error) -> void:
	_session.stop()
	# Godot reports a leak if it quits before its audio thread has let go of every sound.
	get_tree().root.propagate_call(&"stop")
	await get_tree().process_frame
	OS.delay_msec(300)
	await get_tree().process_frame
	print("DONE" if result == OK else "FAILED")
	get_tree().quit(result)
