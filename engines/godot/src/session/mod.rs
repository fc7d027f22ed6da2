//! The node that plays a match.

mod connection;
mod driver;
mod effects;
mod input;
mod multiplayer;
mod running;
mod stand_in;
mod start;

use std::fs::File;
use std::rc::Rc;
use std::time::Duration;

use detsim::rollback::Session;
use detsim::snapshot::State;
use godot::classes::ProjectSettings;
use godot::classes::node::PhysicsInterpolationMode;
use godot::global::Error;
use godot::prelude::*;

use self::driver::Driver;
use self::effects::DetEffect;
use self::running::Running;
use self::start::Mode;
use crate::mistake::{Mistake, Outcome, reported};
use crate::state::MatchState;

/// Plays the nodes below it as a match, with rollback.
///
/// Put the level and the players below it, and call one of the `start_` methods. In each tick it calls `_tick(delta)` on
/// every script below it that has one, and then steps the physics. It saves the variables that each script lists in
/// `_state_variables()`, so that it can go back and play ticks again when another player's input arrives late.
///
/// Its properties are read when a match starts. Every machine needs the same scene, and the same values of those in the
/// groups Match and Physics.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct DetSession {
    /// How many players there are, from 1 to 8.
    #[export_group(name = "Match")]
    #[export(range = (1.0, 8.0))]
    #[init(val = 2)]
    players: i64,
    /// The actions of the Input Map that are sent to the other machines, and that `DetTick` can read. The nth player at
    /// one machine uses actions named like `p2_jump`; the first uses `p1_jump` if there is one, and otherwise `jump`.
    #[export]
    input_actions: PackedStringArray,
    /// The names of further numbers that are sent, such as an angle to aim at. `input_source` gives them.
    #[export]
    input_values: PackedStringArray,
    /// Ticks in a second.
    #[export(range = (1.0, 1000.0))]
    #[init(val = 60)]
    tick_rate: i64,
    /// Where the random numbers of `DetTick` start.
    #[export]
    random_seed: i64,
    /// Machines whose versions differ refuse each other. Change it whenever a script that ticks changes.
    #[export]
    game_version: GString,
    /// The machine of each player. `[0, 0, 1]` seats two at machine 0. If it is empty, player n sits at machine n.
    #[export]
    seats: PackedInt32Array,

    /// In pixels/s².
    #[export_group(name = "Physics")]
    #[export]
    #[init(val = Vector2::new(0.0, 980.0))]
    gravity_2d: Vector2,
    /// In m/s².
    #[export]
    #[init(val = Vector3::new(0.0, -9.81, 0.0))]
    gravity_3d: Vector3,
    /// Solver passes in a tick. Raise it for very small bodies or tall stacks.
    #[export(range = (1.0, 64.0))]
    #[init(val = 4)]
    substeps: i64,

    /// How many ticks late local input takes effect. Each saves the other machines one tick of rollback.
    #[export_group(name = "Network")]
    #[export(range = (0.0, 48.0))]
    input_delay: i64,
    /// Lets the delay grow up to this many ticks, to cover the measured latency.
    #[export(range = (0.0, 48.0))]
    max_input_delay: i64,
    /// How long a machine may be silent before it is dropped, in seconds.
    #[export(range = (0.1, 60.0, 0.1, or_greater, suffix = "s"))]
    #[init(val = 5.0)]
    timeout: f64,
    /// Whether a machine that disagrees with the host loads the host's state and plays on.
    #[export]
    recovers_from_desyncs: bool,
    /// How long a body that a rollback has moved takes to slide to its true place, in seconds. 0 snaps.
    #[export(range = (0.0, 1.0, 0.01, suffix = "s"))]
    #[init(val = 0.1)]
    smoothing_time: f64,

    /// Delays all that this machine sends, for testing. It is one way, so half of a ping.
    #[export_group(name = "Simulated Faults", prefix = "simulated_")]
    #[export(range = (0.0, 500.0, 1.0, suffix = "ms"))]
    simulated_latency_ms: f64,
    /// Varies that delay by up to this.
    #[export(range = (0.0, 200.0, 1.0, suffix = "ms"))]
    simulated_jitter_ms: f64,
    /// The share of packets that are lost, from 0 to 1.
    #[export(range = (0.0, 1.0, 0.01))]
    simulated_loss: f64,

    /// A long random secret that the players share, for this match alone. Packets are encrypted without one too, but with
    /// it nobody else can take a seat or stand between two machines.
    #[var]
    match_key: GString,
    /// A function `(player: int) -> Dictionary`, for bots and mouse aim. It is called for each local player in each new
    /// tick, and what it gives, as in `{"jump": true, "aim": 1.5}`, replaces the Input Map's. It may be set at any time.
    #[var]
    #[init(val = Callable::invalid())]
    input_source: Callable,
    /// Whether it calls `advance` itself in every frame. It may be set at any time.
    #[var]
    #[init(val = true)]
    auto_advance: bool,

    /// Why the last start returned `FAILED`, to show to the player. It is empty after one that worked.
    #[var(no_set)]
    start_error: GString,

    running: Option<Rc<Running>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for DetSession {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_mapped = |action: &&GString| {
            ["", "p1_"]
                .iter()
                .any(|prefix| ProjectSettings::singleton().has_setting(&format!("input/{prefix}{action}")))
        };
        let unmapped = self.input_actions.as_slice().iter().filter(|action| !is_mapped(action));
        let mut warnings: Vec<_> =
            unmapped.map(|action| format!("The action \"{action}\" is not in the Input Map.")).collect();
        warnings.extend(self.empty_state().err().map(|mistake| mistake.to_string()));
        if self.input_actions.is_empty() && self.input_values.is_empty() {
            warnings.push("List the players' controls in Input Actions.".into());
        }
        warnings.iter().map(GString::from).collect()
    }
}

#[godot_api]
impl DetSession {
    /// Every machine is there, and ticks begin.
    #[signal]
    fn started();

    /// The match cannot go on. The message is in the console too. The nodes stay as they are until `stop` or a new start.
    #[signal]
    fn failed(message: GString);

    /// A tick emitted an effect. Play it.
    #[signal]
    fn effect_started(effect: Gd<DetEffect>);

    /// Another machine's game differs from this one's. The report names the frame, the nodes and the variables.
    #[signal]
    fn desync_detected(report: GString);

    /// A machine has been silent for half a second, and the match waits for it.
    #[signal]
    fn machine_interrupted(machine: i64);

    /// It has been heard again, in time.
    #[signal]
    fn machine_resumed(machine: i64);

    /// A machine left or timed out, and the rest play on. If it is this one, it is trying to rejoin.
    #[signal]
    fn machine_dropped(machine: i64);

    /// A machine that had dropped is back.
    #[signal]
    fn machine_rejoined(machine: i64);

    /// This machine joined a match that was under way, or recovered from a desync. It missed the effects in between.
    #[signal]
    fn state_loaded();

    /// Another machine called `send_message`.
    #[signal]
    fn message_received(machine: i64, message: PackedByteArray);

    /// A replay has reached its end. It stays there, and can still `seek`.
    #[signal]
    fn replay_finished();

    /// Starts a match with every player at this machine. Like every start, it first calls `stop`.
    #[func(gd_self)]
    fn start_offline(this: Gd<Self>) -> Error {
        Self::start(this, "start_offline", Mode::Offline)
    }

    /// Starts an offline match that rolls back 8 ticks after every tick, and fails if any comes out differently. It finds
    /// the state that scripts have not declared, and warns of each undeclared variable that a tick changes.
    #[func(gd_self)]
    fn start_sync_test(this: Gd<Self>) -> Error {
        Self::start(this, "start_sync_test", Mode::SyncTest)
    }

    /// Starts a match in which all players but the first are at this machine, yet arrive over a simulated link. It has
    /// the simulated faults, or 50 ms of latency if those are all 0.
    #[func(gd_self)]
    fn start_simulated(this: Gd<Self>) -> Error {
        Self::start(this, "start_simulated", Mode::Simulated)
    }

    /// Starts a match over UDP, or rejoins it. This is machine number `machine`, which listens on `address`, such as
    /// `"0.0.0.0:7000"`. `peers` gives the addresses of others, as in `{0: "192.168.1.5:7000"}`; of any two machines, only
    /// one needs the other's. A machine with no seat watches.
    #[func(gd_self)]
    fn start_udp(this: Gd<Self>, machine: i64, address: GString, peers: AnyDictionary) -> Error {
        Self::start(this, "start_udp", Mode::Udp { machine, address, peers })
    }

    /// Starts a match over `multiplayer.multiplayer_peer`, which must be connected: ENet, WebRTC, Steam or any other.
    /// `peer_ids` has the peer of each machine, in the same order everywhere. By default it is all peers, the lowest id
    /// first, so the server is machine 0. An id of 0 keeps a place for a spectator, until `set_peer_id` fills it.
    #[func(gd_self)]
    fn start_multiplayer(
        this: Gd<Self>,
        #[opt(default = &PackedInt32Array::new())] peer_ids: PackedInt32Array,
    ) -> Error {
        Self::start(this, "start_multiplayer", Mode::Multiplayer { peer_ids })
    }

    /// Plays a file that `record` wrote in the same scene, and checks each tick against it.
    #[func(gd_self)]
    fn start_replay(this: Gd<Self>, path: GString) -> Error {
        Self::start(this, "start_replay", Mode::Replay { path })
    }

    /// Leaves the match, and puts its nodes and their state variables back as they were at the start.
    #[func(gd_self)]
    fn stop(this: Gd<Self>) {
        reported(this.instance_id(), Self::leave(&this, true).map_err(|mistake| mistake.about("stop")));
    }

    /// Does a frame's work: receives, rolls back, plays the ticks that are due, sends, and places the nodes for drawing.
    /// Call it only with `auto_advance` off, for tests, or to play a replay at another speed.
    #[func(gd_self)]
    fn advance(this: Gd<Self>, delta: f64) {
        let elapsed = Duration::try_from_secs_f64(delta).map_err(|_| Mistake::new("delta must be 0 or more"));
        Self::with_running(&this, "advance", |running| running.advance(&this, elapsed?));
    }

    /// Writes the match to a file such as `user://match.replay`, as it goes. Call it right after the start.
    #[func(gd_self)]
    fn record(this: Gd<Self>, path: GString) -> Error {
        let file = ProjectSettings::singleton().globalize_path(&path).to_string();
        let record = |session: &mut Session<MatchState>| session.record(File::create(file)?);
        status(Self::with_session(&this, "record", |session| {
            record(session).map_err(|error| Mistake::from(error).about(path))
        }))
    }

    /// Goes to a frame of a replay.
    #[func(gd_self)]
    fn seek(this: Gd<Self>, frame: i64) {
        Self::with_running(&this, "seek", |running| running.seek(&this, as_frame(frame)));
    }

    /// The last frame of a replay; 0 in any other match.
    #[func(gd_self)]
    fn get_replay_length(this: Gd<Self>) -> u32 {
        Self::ask(&this, "get_replay_length", |driver| match driver {
            Driver::Replay { playback, .. } => *playback.replay().frames().end(),
            _ => 0,
        })
    }

    /// Whether a match has been started, and has neither stopped nor failed.
    #[func]
    fn is_running(&self) -> bool {
        self.running.as_ref().is_some_and(|running| !running.has_failed())
    }

    /// Whether it is still waiting for the other machines, or for the state of a match that is under way.
    #[func(gd_self)]
    fn is_connecting(this: Gd<Self>) -> bool {
        Self::ask(&this, "is_connecting", Driver::is_connecting)
    }

    /// The players whose controls are read at this machine. Use it for the camera, and never to decide anything in a tick.
    #[func]
    fn get_local_players(&self) -> PackedInt32Array {
        self.running.iter().flat_map(|running| &running.local_players).map(|&player| player as i32).collect()
    }

    /// How many ticks have been played. The last few rest on guesses of the other machines' input.
    #[func(gd_self)]
    fn get_frame(this: Gd<Self>) -> u32 {
        Self::ask(&this, "get_frame", Driver::frame)
    }

    /// The newest frame that no rollback can change.
    #[func(gd_self)]
    fn get_confirmed_frame(this: Gd<Self>) -> u32 {
        Self::ask(&this, "get_confirmed_frame", Driver::confirmed_frame)
    }

    /// The hash of one of the last 2,000 confirmed frames, or of the present one in a sync test or a replay; otherwise
    /// empty. Machines compare these themselves.
    #[func(gd_self)]
    fn get_hash(this: Gd<Self>, frame: i64) -> GString {
        let hash = Self::ask(&this, "get_hash", |driver| match driver.session() {
            Some(session) => session.confirmed_hash(u32::try_from(frame).ok()?),
            None => (frame == i64::from(driver.frame())).then(|| driver.state().state_hash()),
        });
        hash.map(|hash| GString::from(&hash.to_string())).unwrap_or_default()
    }

    /// Whether every machine can confirm a frame. Leave a match only once this holds of its last, so that all see the end.
    #[func(gd_self)]
    fn has_delivered(this: Gd<Self>, frame: i64) -> bool {
        Self::ask(&this, "has_delivered", |driver| match driver.session() {
            Some(session) => session.has_delivered(as_frame(frame)),
            None => driver.frame() >= as_frame(frame),
        })
    }

    /// The round trip to a machine in seconds, or -1 if it is not there.
    #[func(gd_self)]
    fn get_ping(this: Gd<Self>, machine: i64) -> f64 {
        let ping = Self::ask(&this, "get_ping", |driver| driver.session()?.ping(machine.try_into().ok()?));
        ping.map_or(-1.0, |ping| ping.as_secs_f64())
    }

    /// How the match is going: `rollbacks`, `max_rollback`, `stalls`, `input_delay` and `rejected_packets`; and for the last
    /// frame, `last_rollback` in ticks and the `rollback_usec` that it took.
    #[func(gd_self)]
    fn get_stats(this: Gd<Self>) -> VarDictionary {
        let stats = Self::ask(&this, "get_stats", |driver| driver.session().map(Session::stats).unwrap_or_default());
        vdict! {
            "rollbacks" => stats.rollbacks as i64,
            "max_rollback" => stats.max_rollback,
            "stalls" => stats.stalls as i64,
            "input_delay" => stats.input_delay,
            "rejected_packets" => stats.rejected_datagrams as i64,
            "last_rollback" => stats.last_rollback,
            "rollback_usec" => stats.resimulation_time.as_micros() as i64,
        }
    }

    /// Sends every other machine up to 1,000 bytes, such as a line of chat. They come once and in order, on no particular
    /// frame, so no tick may depend on them.
    #[func(gd_self)]
    fn send_message(this: Gd<Self>, message: PackedByteArray) -> Error {
        status(Self::with_session(&this, "send_message", |session| Ok(session.broadcast(message.as_slice())?)))
    }

    /// After `start_multiplayer`: gives a machine the new peer id that it has reconnected with, so that it can rejoin.
    #[func(gd_self)]
    fn set_peer_id(this: Gd<Self>, machine: i64, peer_id: i32) {
        Self::with_running(&this, "set_peer_id", |running| {
            let mut ids = running.peer_ids.borrow_mut();
            let id = usize::try_from(machine).ok().and_then(|machine| ids.get_mut(machine));
            *id.ok_or_else(|| Mistake::new(format!("start_multiplayer was given no machine {machine}")))? = peer_id;
            Ok(())
        });
    }
}

fn status(outcome: Option<()>) -> Error {
    outcome.map_or(Error::FAILED, |()| Error::OK)
}

fn as_frame(frame: i64) -> u32 {
    frame.clamp(0, u32::MAX.into()) as u32
}

// Scripts call back into the session, so these hold it bound only for a moment.
impl DetSession {
    fn start(mut this: Gd<Self>, action: &str, mode: Mode) -> Error {
        let begun = Self::leave(&this, true).and_then(|()| Self::begin(&this, mode)).map(|running| {
            this.bind_mut().running = Some(Rc::new(running));
            // The nodes are interpolated already, by ticks and not by Godot's physics frames.
            this.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        });
        this.bind_mut().start_error =
            begun.as_ref().err().map(|why| GString::from(&why.to_string())).unwrap_or_default();
        status(reported(this.instance_id(), begun.map_err(|mistake| mistake.about(action))))
    }

    fn leave(this: &Gd<Self>, rewinds: bool) -> Outcome {
        let Some(running) = this.bind().running.clone() else { return Ok(()) };
        let cancellations = running.stop(rewinds)?;
        this.clone().bind_mut().running = None;
        running.stage.dismiss();
        cancellations.into_iter().for_each(|cancellation| cancellation.make(this));
        Ok(())
    }

    fn with_running<R>(this: &Gd<Self>, action: &str, work: impl FnOnce(&Running) -> Outcome<R>) -> Option<R> {
        let (id, running) = (this.instance_id(), this.bind().running.clone());
        let outcome = running.ok_or_else(|| Mistake::new("no match has started")).and_then(|running| work(&running));
        reported(id, outcome.map_err(|mistake| mistake.about(action)))
    }

    fn with_session(
        this: &Gd<Self>,
        action: &str,
        work: impl FnOnce(&mut Session<MatchState>) -> Outcome,
    ) -> Option<()> {
        Self::with_running(this, action, |running| running.with_driver(|driver| work(driver.session_mut()?)))
    }

    /// A question that has a plain answer when no match is running, so that a HUD may ask it in every frame.
    fn ask<R: Default>(this: &Gd<Self>, action: &str, question: impl FnOnce(&Driver) -> R) -> R {
        if !this.bind().is_running() {
            return R::default();
        }
        Self::with_running(this, action, |running| running.with_driver(|driver| Ok(question(driver))))
            .unwrap_or_default()
    }

    fn on_process_frame(this: Gd<Self>) {
        let is_online = this.bind().running.as_ref().is_some_and(|running| running.is_online());
        if this.bind().auto_advance && this.bind().is_running() && (is_online || this.can_process()) {
            let delta = this.get_process_delta_time();
            Self::advance(this, delta);
        }
    }

    fn on_tree_exiting(this: Gd<Self>) {
        // In a tick it cannot stop, but its children have left the tree too, and that fails the match.
        let _ = Self::leave(&this, false);
    }
}
