//! Measures one engine on one scene.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::Serialize;

use crate::game::{Engine, Game, Saved};
use crate::machine::{Stopwatch, heap_bytes};
use crate::rollback::{FIRST_TICK, Frames, Snapshots, save_start};
use crate::scene::{DT, Scene, WALKING_SPEEDS, rays};

pub const TICKS_IN_A_LAP: u32 = 10;
const LAPS_OF_RAYS: usize = 10;
const SETTLING_TICKS: u32 = 600;

/// Times are in microseconds. Less is better in all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Metric {
    /// A rollback frame that corrects one character, and plays a new tick.
    LateInput,
    /// The same where nearly all that moves is corrected.
    LateInputWorst,
    RollbackFrame,
    /// A whole `Session::update` that rolls back.
    SessionUpdate,
    Step,
    /// A step with enough substeps that no joint opens wider than in detsim.
    StepAtEqualError,
    Rays,
    Mover,
    PrismMover,
    Load,
    /// What a scaling scene does.
    Act,
    SnapshotBytes,
    MemoryBytes,
    SagMm,
    DriftMm,
    JointGapMm,
    LimitExcessDegrees,
}

/// What shows that an engine did the work.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Work {
    /// Whether every checksum in the rollback frames equals that of a world that never rolled back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replays_exactly: Option<bool>,
    /// The mean over the window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub awake_bodies: Option<f64>,
    /// The same for the contacts that reach the solver. Each engine has its own margin, and its own way to count a mesh's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touching_pairs: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hits: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_hit_fraction: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grounded_share: Option<f64>,
    /// Of the sideways distance that the characters wanted to walk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance_share: Option<f64>,
    /// Of detsim's contacts, those that were solved in 32-bit lanes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane_share: Option<f64>,
    /// Of the work that detsim played again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reused_share: Option<f64>,
    /// Of the dynamic bodies over the window, in m/s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_speed: Option<f64>,
    /// The same for how far they are below their starts, in meters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_drop: Option<f64>,
    /// The same for whether they are moving.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moving_share: Option<f64>,
    /// The bodies that end outside the scene, having tunnelled or been flung.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_bodies: Option<f64>,
    /// How far the slowest car drove, in meters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub least_distance: Option<f64>,
    /// What a peer was given in order to match detsim's widest joint gap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub substeps: Option<u32>,
    /// False if even the most substeps were too few.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reaches_our_error: Option<bool>,
}

pub struct Sample {
    pub engine: String,
    /// Whether it is a peer with raised settings, which competes only at equal error.
    pub is_tuned: bool,
    /// The parts of each measure, whose mean is its value. Every pass does the same work in the same part.
    laps: BTreeMap<Metric, Vec<f64>>,
    pub work: Work,
}

/// Measures at least some metrics. What does not vary between passes is measured only when `is_first` is true.
pub type Measure = fn(scene: &Scene, metrics: &[Metric], is_first: bool) -> Sample;

/// How much the heap grows for each tick whose snapshot is kept.
fn snapshot_bytes<E: Engine>(scene: &Scene) -> Option<f64> {
    let mut game = Game::<E>::load(scene);
    game.run_to(FIRST_TICK);
    let (before, count) = (heap_bytes()?, scene.last_tick() - FIRST_TICK);
    let mut kept: Vec<Saved<E>> = (0..count).map(|_| Default::default()).collect();
    for saved in &mut kept {
        game.tick();
        game.save(saved);
    }
    // Spare room in an engine's buffer of bytes does not count against it.
    let exact: Option<usize> = kept.iter().map(|saved| E::serialized_len(&saved.0)).sum();
    Some(exact.map_or(heap_bytes()? - before, |bytes| bytes as f64) / f64::from(count))
}

impl Sample {
    pub fn new(engine: &str) -> Self {
        Self { engine: engine.into(), is_tuned: false, laps: BTreeMap::new(), work: Work::default() }
    }

    pub fn value(&self, metric: Metric) -> Option<f64> {
        self.laps.get(&metric).map(|laps| laps.iter().sum::<f64>() / laps.len() as f64)
    }

    /// Keeps each lap's best. On a busy machine few whole passes are undisturbed, but most laps soon are.
    pub fn improve(&mut self, other: &Self) {
        for (&metric, new) in &other.laps {
            let own = self.laps.entry(metric).or_insert_with(|| new.clone());
            own.iter_mut().zip(new).for_each(|(least, &lap)| *least = least.min(lap));
        }
    }

    pub fn record(&mut self, metric: Metric, laps: impl IntoIterator<Item = f64>) {
        laps.into_iter().for_each(|lap| self.laps.entry(metric).or_default().push(lap));
    }

    /// Plays the scene without rolling back, to check the checksums of `frames`, and to see how well a stack stands.
    fn play_straight<E: Engine>(&mut self, scene: &Scene, metrics: &[Metric], frames: &Frames) {
        let mut game = Game::<E>::load(scene);
        game.run_to(FIRST_TICK);
        let (mut awake, mut is_exact) = (0, true);
        for tick in FIRST_TICK + 1..=scene.last_tick() {
            game.tick();
            awake += game.engine.awake_bodies();
            is_exact &= frames.agree_with(&mut game, tick);
        }
        self.work.replays_exactly = Some(is_exact);
        self.work.awake_bodies = Some(awake as f64 / f64::from(scene.last_tick() - FIRST_TICK));
        self.work.lane_share = game.engine.lane_share();
        if metrics.contains(&Metric::SagMm) {
            game.run_to(SETTLING_TICKS);
            let top = scene.bodies.len() - 1;
            let moved = |axis: usize| f64::from(game.engine.position(top)[axis] - scene.bodies[top].0[axis]) * 1e3;
            self.record(Metric::SagMm, [-moved(1)]);
            self.record(Metric::DriftMm, [moved(0).hypot(moved(2))]);
        }
    }

    fn time_frames<E: Engine>(&mut self, scene: &Scene, metrics: &[Metric], is_first: bool) {
        let (heap, watch) = (heap_bytes(), Stopwatch::start());
        let mut game = Game::<E>::load(scene);
        self.record(Metric::Load, [watch.micros()]);
        game.run_to(FIRST_TICK);
        self.record(Metric::MemoryBytes, heap_bytes().zip(heap).map(|(now, before)| now - before));
        let start = save_start(&mut game);
        while game.progress.tick < scene.last_tick() {
            let watch = Stopwatch::start();
            game.run_to(game.progress.tick + TICKS_IN_A_LAP);
            self.record(Metric::Step, [watch.micros() / f64::from(TICKS_IN_A_LAP)]);
        }
        let frames = Frames::time(&mut game, &start, scene.last_tick());
        self.record(Metric::RollbackFrame, frames.costs.iter().copied());
        if is_first {
            self.play_straight::<E>(scene, metrics, &frames);
        }
        if is_first && metrics.contains(&Metric::SnapshotBytes) {
            self.record(Metric::SnapshotBytes, snapshot_bytes::<E>(scene));
        }
    }

    fn time_late_inputs<E: Engine>(&mut self, scene: &Scene, metric: Metric, is_first: bool) {
        let mut game = Game::<E>::load(scene);
        game.run_to(FIRST_TICK);
        let frames = Frames::time_late_inputs(&mut game, Game::mispredict, scene.last_tick());
        self.record(metric, frames.costs.iter().copied());
        self.work.reused_share = game.engine.reused_share();
        if is_first {
            self.play_straight::<E>(scene, &[], &frames);
        }
    }

    fn time_rays<E: Engine>(&mut self, scene: &Scene) {
        let (mut game, rays) = (Game::<E>::load(scene), rays(scene));
        game.run_to(FIRST_TICK);
        let mut fractions = Vec::new();
        for lap in rays.chunks(rays.len() / LAPS_OF_RAYS) {
            let watch = Stopwatch::start();
            let hits = game.engine.cast_rays(lap);
            self.record(Metric::Rays, [watch.micros() * LAPS_OF_RAYS as f64]);
            fractions.extend(hits);
        }
        self.work.hits = Some(fractions.len() as f64);
        self.work.mean_hit_fraction = Some(f64::from(fractions.iter().sum::<f32>()) / fractions.len() as f64);
    }

    fn time_movers<E: Engine>(&mut self, scene: &Scene, metric: Metric) {
        let mut game = Game::<E>::load(scene);
        game.run_to(FIRST_TICK);
        let (mut grounded, mut walked) = (0.0, 0.0);
        while game.progress.tick < scene.last_tick() {
            let before = game.progress.walkers.clone();
            let watch = Stopwatch::start();
            game.move_characters();
            self.record(metric, [watch.micros() / scene.characters.len() as f64]);
            game.step();
            for (old, new) in before.iter().zip(&game.progress.walkers) {
                grounded += f64::from(new.grounded);
                walked += f64::from((new.position[0] - old.position[0]).hypot(new.position[2] - old.position[2]));
            }
        }
        let moves = f64::from(scene.last_tick() - FIRST_TICK) * scene.characters.len() as f64;
        let [along, across] = WALKING_SPEEDS;
        let wanted = f64::from(DT * if scene.triangles.is_empty() { along } else { along.hypot(across) });
        (self.work.grounded_share, self.work.distance_share) = (Some(grounded / moves), Some(walked / moves / wanted));
    }
}

pub fn sample<E: Engine>(scene: &Scene, metrics: &[Metric], is_first: bool) -> Sample {
    let mut sample = Sample::new(E::NAME);
    match metrics {
        [Metric::Rays] => sample.time_rays::<E>(scene),
        &[metric @ (Metric::Mover | Metric::PrismMover)] => sample.time_movers::<E>(scene, metric),
        &[metric @ (Metric::LateInput | Metric::LateInputWorst)] => {
            sample.time_late_inputs::<E>(scene, metric, is_first)
        }
        _ => sample.time_frames::<E>(scene, metrics, is_first),
    }
    sample
}
