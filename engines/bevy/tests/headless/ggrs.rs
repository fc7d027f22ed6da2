//! Matches between two `bevy_ggrs` apps.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy_app::App;
use bevy_detsim::{Bodies, GgrsWorldPlugin, Simulation};
use bevy_ecs::prelude::*;
use bevy_ggrs::ggrs::{DesyncDetection, Message, NonBlockingSocket};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LoadWorld, LocalInputs, LocalPlayers, RollbackFrameCount};
use bevy_transform::components::Transform;
use detsim::d2::{D2, State};
use detsim::d3::D3;
use detsim::rollback::{Game, Tick};
use detsim::snapshot::StateHash;

use crate::audit::{self, Audit};
use crate::game::{self, IDLE, LARGE_BALL, LAST_INPUT, PUSH, Range, SMALL_BALL, Setting};
use crate::{FRAME, clocked_app};

type Config = GgrsConfig<u8, usize>;
type Script = fn(usize, u32) -> u8;

const LATENCY_IN_FRAMES: u32 = 4;

/// The frames drawn so far, and the messages on their way to each player, with the frames at which they arrive.
#[derive(Default)]
struct Wire {
    now: u32,
    queues: [VecDeque<(u32, Message)>; 2],
}

struct Socket {
    player: usize,
    wire: Arc<Mutex<Wire>>,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, player: &usize) {
        let wire = &mut *self.wire.lock().unwrap();
        wire.queues[*player].push_back((wire.now + LATENCY_IN_FRAMES, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Wire { now, queues } = &mut *self.wire.lock().unwrap();
        let arrived = std::iter::from_fn(|| queues[self.player].pop_front_if(|(arrival, _)| arrival <= now));
        arrived.map(|(_, message)| (1 - self.player, message)).collect()
    }
}

#[derive(Resource, Default)]
struct Record {
    /// Each frame's hash, as it was last played.
    hashes: BTreeMap<i32, StateHash>,
    rollbacks: u32,
    desyncs: u32,
}

fn step<D: Setting>(
    mut simulation: ResMut<Simulation<Range<D>>>,
    inputs: Res<PlayerInputs<Config>>,
    frame: Res<RollbackFrameCount>,
    mut record: ResMut<Record>,
) {
    simulation.advance(&mut Tick::new(frame.0 as u32, inputs.iter().map(|&(input, _)| Some(input)))).unwrap();
    record.hashes.insert(frame.0, simulation.state_hash());
}

fn app<D: Setting>(plugin: GgrsWorldPlugin<Range<D>>, frame_time: Duration, script: Script) -> App {
    let read_inputs = move |players: Res<LocalPlayers>, frame: Res<RollbackFrameCount>, mut commands: Commands| {
        let inputs = players.0.iter().map(|&player| (player, script(player, frame.0 as u32)));
        commands.insert_resource(LocalInputs::<Config>(inputs.collect()));
    };
    let mut app = clocked_app(frame_time);
    app.add_plugins((GgrsPlugin::<Config>::default(), plugin, audit::plugin::<Range<D>>))
        .insert_resource(Simulation(Range::<D>::new()))
        .init_resource::<Record>()
        .add_systems(ReadInputs, read_inputs)
        .add_systems(GgrsSchedule, step::<D>)
        .add_systems(LoadWorld, |mut record: ResMut<Record>| record.rollbacks += 1);
    app
}

fn draw_frame<D: Setting>(app: &mut App) {
    app.update();
    let state = app.world().get_resource::<Simulation<Range<D>>>().map(|simulation| simulation.0.clone());
    audit::check(app, state.as_ref());
}

fn state<D: Setting>(app: &App) -> &Range<D> {
    app.world().resource::<Simulation<Range<D>>>()
}

fn puck<D: Setting>(app: &App) -> Entity {
    app.world().resource::<Bodies<Range<D>>>().entity(state::<D>(app).puck).unwrap()
}

fn drawn_x(app: &App) -> f32 {
    app.world().get::<Transform>(puck::<D2>(app)).unwrap().translation.x
}

struct Pair {
    apps: [App; 2],
    wire: Arc<Mutex<Wire>>,
}

impl Pair {
    fn new<D: Setting>(plugin: fn() -> GgrsWorldPlugin<Range<D>>, script: Script) -> Self {
        let wire = Arc::new(Mutex::new(Wire::default()));
        let apps = [0, 1].map(|player| {
            // GGRS reads the real clock for its timeout.
            let builder = SessionBuilder::<Config>::new().with_disconnect_timeout(Duration::from_secs(3600));
            let builder = builder.with_desync_detection_mode(DesyncDetection::On { interval: 1 });
            let builder = builder.with_max_prediction_window(12).add_player(PlayerType::Local, player).unwrap();
            let builder = builder.add_player(PlayerType::Remote(1 - player), 1 - player).unwrap();
            let session = builder.start_p2p_session(Socket { player, wire: wire.clone() }).unwrap();
            let mut app = app(plugin(), FRAME, script);
            app.insert_resource(Session::P2P(session));
            draw_frame::<D>(&mut app);
            app
        });
        Self { apps, wire }
    }

    /// Draws at least one frame, and goes on until both have played up to `frame`.
    fn run_to<D: Setting>(&mut self, frame: u32) {
        for _ in 0..1000 {
            self.wire.lock().unwrap().now += 1;
            for app in &mut self.apps {
                draw_frame::<D>(app);
                let Session::P2P(session) = &mut *app.world_mut().resource_mut::<Session<Config>>() else { panic!() };
                let desyncs =
                    session.events().filter(|event| matches!(event, GgrsEvent::DesyncDetected { .. })).count();
                app.world_mut().resource_mut::<Record>().desyncs += desyncs as u32;
            }
            if self.apps.iter().all(|app| app.world().resource::<RollbackFrameCount>().0 >= frame as i32) {
                return;
            }
        }
        panic!("the match is stuck");
    }

    fn records(&self) -> [&Record; 2] {
        self.apps.each_ref().map(|app| app.world().resource())
    }
}

fn play_a_match<D: Setting>() {
    let mut pair = Pair::new::<D>(GgrsWorldPlugin::default, game::script);
    let first_entities = pair.apps.each_ref().map(puck::<D>);
    pair.run_to::<D>(LAST_INPUT + 30);

    let [left, right] = pair.records();
    assert!((1..LAST_INPUT as i32 + 10).all(|frame| left.hashes[&frame] == right.hashes[&frame]));
    assert!(left.rollbacks > 5 && right.rollbacks > 5 && left.desyncs + right.desyncs == 0);
    for (app, first_entity) in pair.apps.iter().zip(first_entities) {
        assert!(app.world().resource::<Audit>().reused_ids > 0, "a rollback gave an id to another body");
        assert!(state::<D>(app).world.reuse().reused > 0, "restores keep the recorded steps");
        assert_eq!(puck::<D>(app), first_entity);
    }
}

#[test]
fn two_apps_agree_in_2d() {
    play_a_match::<D2>();
}

#[test]
fn two_apps_agree_in_3d() {
    play_a_match::<D3>();
}

#[test]
fn a_rollback_takes_back_the_entities_of_the_spawns_that_it_undoes() {
    // Player 0 predicts that the one drop repeats.
    let mut pair = Pair::new::<D2>(GgrsWorldPlugin::default, |player, frame| u8::from((player, frame) == (1, 20)));
    pair.run_to::<D2>(40);
    let [mispredicting, dropping] = pair.apps.each_ref().map(|app| app.world().resource::<Audit>().spawned);
    assert!(dropping == 3 && mispredicting > 3, "{dropping} and {mispredicting}");
    assert_eq!(pair.apps[0].world().resource::<Bodies<Range<D2>>>().iter().count(), 3);
}

#[test]
fn ggrs_finds_a_difference_by_the_checksum() {
    let mut pair = Pair::new::<D2>(GgrsWorldPlugin::default, |_, _| IDLE);
    pair.run_to::<D2>(20);
    assert_eq!(pair.records()[0].desyncs, 0);
    pair.apps[1].world_mut().resource_mut::<Simulation<Range<D2>>>().drop_ball(0, SMALL_BALL);
    pair.run_to::<D2>(50);
    assert!(pair.records()[0].desyncs > 0);
}

#[test]
fn a_correction_is_eased_out() {
    // GGRS paces itself by the real clock, so the blend varies from run to run. It is worth at most a tick, or 10 pixels.
    let longest_lag = |plugin| {
        let mut pair = Pair::new::<D2>(plugin, |player, frame| if player == 1 && frame > 20 { PUSH } else { IDLE });
        let (mut lag, mut longest) = (0.0, 0.0);
        pair.run_to::<D2>(10);
        for _ in 0..40 {
            pair.run_to::<D2>(0);
            let game = state::<D2>(&pair.apps[0]);
            lag = game.world.node(game.puck).unwrap().position().x.to_f32() - drawn_x(&pair.apps[0]);
            longest = f32::max(longest, lag);
        }
        assert!(lag.abs() < 10.01, "it is still {lag} behind");
        longest
    };
    let snapped = longest_lag(|| GgrsWorldPlugin::default().with_smoothing(Duration::ZERO));
    let eased = longest_lag(GgrsWorldPlugin::default);
    assert!(snapped < 10.01 && eased >= 20.0, "{snapped} and {eased}");
}

/// An app that rolls back in every tick, and fails if that changes a checksum.
fn sync_test(frame_time: Duration, script: Script) -> App {
    let session = SessionBuilder::<Config>::new().with_check_distance(3).start_synctest_session().unwrap();
    let mut app = app::<D2>(GgrsWorldPlugin::default(), frame_time, script);
    app.insert_resource(Session::SyncTest(session));
    app.add_observer(|mismatch: On<SyncTestMismatch>| -> () { panic!("{:?}", *mismatch) });
    app
}

#[test]
fn a_body_moves_evenly_between_ticks() {
    let mut app = sync_test(FRAME / 4, |player, _| if player == 0 { PUSH } else { IDLE });
    (0..20).for_each(|_| draw_frame::<D2>(&mut app));
    for _ in 0..12 {
        let before = drawn_x(&app);
        draw_frame::<D2>(&mut app);
        assert!((drawn_x(&app) - before - 2.5).abs() < 0.01, "from {before} to {}", drawn_x(&app));
    }
}

#[test]
fn a_rollback_late_in_a_long_frame_keeps_the_entities() {
    let mut app = sync_test(FRAME * 8, |_, _| IDLE);
    (0..4).for_each(|_| draw_frame::<D2>(&mut app));
    assert!(app.world().resource::<Record>().rollbacks > 10);
    assert_eq!(app.world().resource::<Audit>().spawned, 2);
}

#[test]
fn the_world_can_be_replaced_and_removed_between_sessions() {
    let mut app = sync_test(FRAME, game::script);
    (0..30).for_each(|_| draw_frame::<D2>(&mut app));
    assert!(app.world().resource::<Record>().rollbacks > 20);
    app.world_mut().remove_resource::<Session<Config>>();

    for size in [SMALL_BALL, LARGE_BALL] {
        let mut next = Range::<D2>::new();
        next.drop_ball(0, size);
        app.insert_resource(Simulation(next));
        (0..2).for_each(|_| draw_frame::<D2>(&mut app));
    }
    assert_eq!(app.world().resource::<Audit>().reused_ids, 1);

    app.world_mut().remove_resource::<Simulation<Range<D2>>>();
    draw_frame::<D2>(&mut app);
    assert_eq!(app.world().resource::<Bodies<Range<D2>>>().iter().count(), 0);
}

#[test]
fn a_tick_can_remove_and_insert_a_world() {
    type Second = Simulation<detsim::d2::World>;
    let come_and_go = |second: Option<ResMut<Second>>, frame: Res<RollbackFrameCount>, mut commands: Commands| {
        match second {
            None => commands.init_resource::<Second>(),
            Some(_) if frame.0 % 5 == 0 => commands.remove_resource::<Second>(),
            Some(mut second) => second.step(),
        };
    };
    let mut app = sync_test(FRAME, |_, _| IDLE);
    app.add_plugins(GgrsWorldPlugin::<detsim::d2::World>::default()).add_systems(GgrsSchedule, come_and_go);
    (0..24).for_each(|_| app.update());
    assert_eq!(app.world().resource::<RollbackFrameCount>().0, 23);
    assert_eq!(app.world().resource::<Second>().tick(), 2);
}

#[test]
fn saves_reuse_their_snapshots() {
    let mut app = sync_test(FRAME, game::script);
    let clones_in = |app: &mut App, frames| {
        let before = game::CLONES.get();
        (0..frames).for_each(|_| app.update());
        game::CLONES.get() - before
    };
    assert!(clones_in(&mut app, 10) > 0);
    assert_eq!(clones_in(&mut app, 30), 0);
}

#[test]
fn the_guides_lines_step_a_world_once_for_each_frame() {
    let mut app = sync_test(FRAME, |_, _| IDLE);
    crate::ggrs_guide::add_physics(&mut app, detsim::d2::World::default());
    (0..11).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Simulation<detsim::d2::World>>().tick(), 10);
}
