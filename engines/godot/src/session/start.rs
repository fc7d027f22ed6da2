//! From the session's properties to a running match.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use detsim::d2::{self, Fx};
use detsim::d3;
use detsim::fixmath::Rng;
use detsim::physics::{World, WorldSettings};
use detsim::rollback::{LinkConditions, MAX_MACHINES, MAX_PLAYERS, Playback, Replay, SessionOptions, UdpTransport};
use detsim::snapshot::Shared;
use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::{Engine, FileAccess, OfflineMultiplayerPeer, SceneMultiplayer};
use godot::prelude::*;

use super::DetSession;
use super::driver::Driver;
use super::multiplayer::MultiplayerTransport;
use super::running::{Running, Start};
use crate::mistake::{Mistake, Outcome, forget_printed};
use crate::numbers::Exact;
use crate::space::Space;
use crate::stage::Stage;
use crate::state::{Controls, InputNames, MatchState};

/// What `start_simulated` uses if the session has no faults set: a poor link between two countries.
const USUAL_LATENCY: Duration = Duration::from_millis(50);

pub enum Mode {
    Offline,
    SyncTest,
    Simulated,
    Udp { machine: i64, address: GString, peers: AnyDictionary },
    Multiplayer { peer_ids: PackedInt32Array },
    Replay { path: GString },
}

fn seconds(name: &str, value: f64) -> Outcome<Duration> {
    Duration::try_from_secs_f64(value).map_err(|_| Mistake::new(format!("{name} must be 0 or more")))
}

/// A whole number for an option whose range the library checks. A negative one is out of every range.
fn whole<T: TryFrom<i64>>(name: &str, value: i64) -> Outcome<T> {
    T::try_from(value).map_err(|_| Mistake::new(format!("{name} cannot be {value}")))
}

impl DetSession {
    fn input_names(&self) -> InputNames {
        let texts = |names: &PackedStringArray| names.as_slice().iter().map(ToString::to_string).collect();
        InputNames { actions: texts(&self.input_actions), values: texts(&self.input_values) }
    }

    fn world<D: Space>(&self, gravity: D::Vector) -> Outcome<World<D>> {
        let mut settings = WorldSettings::<D>::default();
        settings.tick_rate = whole("tick_rate", self.tick_rate)?;
        settings.substeps = whole("substeps", self.substeps)?;
        settings.gravity = gravity;
        Ok(World::new(settings)?)
    }

    /// The state before any node is in it.
    pub(super) fn empty_state(&self) -> Outcome<MatchState> {
        let input_names = self.input_names();
        input_names.check()?;
        let gravity_2d = d2::Vec2::from_godot(self.gravity_2d).map_err(|mistake| mistake.about("gravity_2d"))?;
        let gravity_3d = d3::Vec3::from_godot(self.gravity_3d).map_err(|mistake| mistake.about("gravity_3d"))?;
        Ok(MatchState {
            world_2d: self.world(gravity_2d)?,
            world_3d: self.world(gravity_3d)?,
            random: Rng::new(self.random_seed as u64),
            input_names: Shared::new(input_names),
            last_controls: vec![Controls::default(); self.player_count()?],
            ..MatchState::default()
        })
    }

    fn player_count(&self) -> Outcome<usize> {
        let count = usize::try_from(self.players).ok().filter(|count| (1..=MAX_PLAYERS).contains(count));
        count.ok_or_else(|| Mistake::new("players must be from 1 to 8"))
    }

    fn options(&self) -> Outcome<SessionOptions> {
        let mut options = SessionOptions::new(0, self.player_count()?);
        if !self.seats.is_empty() {
            if self.seats.len() != options.seats.len() {
                return Err(Mistake::new("seats must be empty, or have a machine for each of the players"));
            }
            options.seats = self
                .seats
                .as_slice()
                .iter()
                .map(|&seat| whole("a machine in seats", seat.into()))
                .collect::<Outcome<_>>()?;
        }
        options.tick_rate = whole("tick_rate", self.tick_rate)?;
        options.game_version = self.game_version.to_string();
        options.input_delay = whole("input_delay", self.input_delay)?;
        options.max_input_delay = whole("max_input_delay", self.max_input_delay)?;
        options.timeout = seconds("timeout", self.timeout)?;
        options.recovers_from_desyncs = self.recovers_from_desyncs;
        if !self.match_key.is_empty() {
            options.match_key = self.match_key.sha256_buffer().as_slice().try_into().ok();
        }
        Ok(options)
    }

    /// `None` for a link that is left as it is.
    fn faults(&self) -> Outcome<Option<LinkConditions>> {
        if !(0.0..=1.0).contains(&self.simulated_loss) {
            return Err(Mistake::new("simulated_loss must be from 0 to 1"));
        }
        let faults = LinkConditions::default()
            .latency(seconds("simulated_latency_ms", self.simulated_latency_ms / 1000.0)?)
            .jitter(seconds("simulated_jitter_ms", self.simulated_jitter_ms / 1000.0)?)
            .loss(Fx::from_godot(self.simulated_loss)?);
        Ok((faults != LinkConditions::default()).then_some(faults))
    }

    pub(super) fn begin(session: &Gd<Self>, mode: Mode) -> Outcome<Running> {
        if !session.is_inside_tree() || Engine::singleton().is_editor_hint() {
            return Err(Mistake::new("it must be in the scene tree of a running game"));
        }
        forget_printed();
        let (state, options, faults, smoothing) = {
            let this = session.bind();
            (this.empty_state()?, this.options()?, this.faults()?, seconds("smoothing_time", this.smoothing_time)?)
        };
        let stage = Stage::new(session.clone().upcast(), state, matches!(mode, Mode::SyncTest))?;
        let initial = stage.state.borrow().clone();
        let start = make_driver(session, mode, initial.clone(), options, faults)?;
        let running = Running::new(session, stage, &initial, start, smoothing);

        // A replay may begin in the middle of its match.
        let shown = running.with_driver(|driver| running.stage.show(driver.state()));
        shown.inspect_err(|_| drop(running.stop(true)))?;
        Ok(running)
    }
}

fn make_driver(
    session: &Gd<DetSession>,
    mode: Mode,
    state: MatchState,
    mut options: SessionOptions,
    faults: Option<LinkConditions>,
) -> Outcome<Start> {
    let mut local_players: Vec<_> = (0..options.seats.len()).collect();
    let is_online = matches!(mode, Mode::Udp { .. } | Mode::Multiplayer { .. });
    let shared_ids = Rc::new(RefCell::new(Vec::new()));
    let driver = match mode {
        Mode::Offline => Driver::offline(state, options)?,
        Mode::SyncTest => Driver::sync_test(state, options.tick_rate),
        Mode::Simulated => {
            Driver::simulated(state, options, faults.unwrap_or(LinkConditions::default().latency(USUAL_LATENCY)))?
        }
        Mode::Udp { machine, address, peers } => {
            options.machine = whole("machine", machine)?;
            Driver::online(state, options, open_socket(&address, &peers)?, faults)?
        }
        Mode::Multiplayer { peer_ids } => {
            let multiplayer = connected_multiplayer(session)?;
            let machines = options.seats.iter().max().map_or(0, |last| last + 1);
            let (machine, ids) = number_machines(&multiplayer, peer_ids.to_vec(), machines)?;
            options.machine = machine;
            shared_ids.replace(ids);
            Driver::online(state, options, MultiplayerTransport::new(multiplayer, shared_ids.clone()), faults)?
        }
        Mode::Replay { path } => {
            local_players.clear();
            Driver::replay(open_replay(&path, &state).map_err(|mistake| mistake.about(&path))?)
        }
    };
    if let Some(options) = driver.session().filter(|_| is_online).map(|session| session.options()) {
        local_players.retain(|&player| options.seats[player] == options.machine);
    }
    Ok(Start { driver, local_players, is_online, peer_ids: shared_ids })
}

fn open_socket(address: &GString, peers: &AnyDictionary) -> Outcome<UdpTransport> {
    let opened = UdpTransport::bind(address.to_string());
    let mut socket = opened.map_err(|error| Mistake::from(error).about(format!("cannot listen on \"{address}\"")))?;
    for (machine, address) in peers.iter_shared() {
        let wrong_form = || Mistake::new("peers must be like {0: \"192.168.1.5:7000\"}");
        let machine = usize::from(machine.try_to::<u8>().map_err(|_| wrong_form())?);
        if machine >= MAX_MACHINES {
            return Err(Mistake::new(format!("peers has machine {machine}, and machines are from 0 to 15")));
        }
        let added = socket.add_peer_by_name(machine, address.to_string());
        added.map_err(|error| Mistake::from(error).about(format!("cannot reach \"{address}\"")))?;
    }
    Ok(socket)
}

fn connected_multiplayer(session: &Gd<DetSession>) -> Outcome<Gd<SceneMultiplayer>> {
    let multiplayer = session.get_multiplayer().and_then(|api| api.try_cast::<SceneMultiplayer>().ok());
    let is_connected = |multiplayer: &Gd<SceneMultiplayer>| {
        let peer =
            multiplayer.get_multiplayer_peer().filter(|peer| !peer.is_dynamic_class_of::<OfflineMultiplayerPeer>());
        peer.is_some_and(|peer| peer.get_connection_status() == ConnectionStatus::CONNECTED)
    };
    multiplayer
        .filter(is_connected)
        .ok_or_else(|| Mistake::new("multiplayer.multiplayer_peer must be set and connected"))
}

/// This machine's number, and each machine's peer id.
fn number_machines(
    multiplayer: &Gd<SceneMultiplayer>,
    mut ids: Vec<i32>,
    playing: usize,
) -> Outcome<(usize, Vec<i32>)> {
    let own_id = multiplayer.get_unique_id();
    if ids.is_empty() {
        ids = multiplayer.get_peers().as_slice().iter().copied().chain([own_id]).collect();
        ids.sort_unstable();
    }
    if ids.len() < playing {
        let found = ids.len();
        return Err(Mistake::new(format!(
            "the match needs {playing} machines, and has {found}. Wait for peer_connected"
        )));
    }
    // No peer has the id 0, so it can hold the places of machines that have yet to connect.
    if let Some(id) = ids.iter().find(|&&id| id != 0 && ids.iter().filter(|&&other| other == id).count() > 1) {
        return Err(Mistake::new(format!("peer_ids has {id} twice. To seat two players at one machine, set seats")));
    }
    let machine = ids.iter().position(|&id| id == own_id);
    Ok((machine.ok_or_else(|| Mistake::new(format!("peer_ids lacks this machine's own, {own_id}")))?, ids))
}

fn open_replay(path: &GString, scene: &MatchState) -> Outcome<Playback<MatchState>> {
    let bytes = FileAccess::get_file_as_bytes(path);
    let error = FileAccess::get_open_error();
    if error != godot::global::Error::OK {
        return Err(Mistake::new(format!("it cannot be read: {}", godot::global::error_string(error.ord().into()))));
    }
    let playback = Playback::<MatchState>::new(Replay::from_bytes(bytes.as_slice())?)?;
    if playback.replay().tick_rate() != scene.world_2d.settings().tick_rate {
        return Err(Mistake::new(format!("it was recorded at a tick_rate of {}", playback.replay().tick_rate())));
    }
    if playback.game().next_actor < scene.next_actor {
        return Err(Mistake::new("it was recorded in a scene with fewer nodes"));
    }
    Ok(playback)
}
