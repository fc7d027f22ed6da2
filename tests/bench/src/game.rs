//! The game loop that every engine runs: characters, kicks, then the physics step.

use crate::rollback::{Snapshots, Timeline};
use crate::scene::{DRUM_SPIN, DT, GRAVITY, Scene, V, WALKING_SPEEDS, unit};

pub trait Engine: Snapshots {
    const NAME: &'static str;

    fn new(scene: &Scene) -> Self;
    fn step(&mut self);
    fn position(&self, body: usize) -> V;
    /// Runs the controller and sends the character's body to the result. Returns that, and whether it is grounded.
    fn move_character(&mut self, index: usize, from: V, delta: V) -> (V, bool);
    fn set_velocity(&mut self, body: usize, velocity: V);
    fn set_drum_spins(&mut self, spin: f32);
    /// Shows that the engines do comparable work.
    fn awake_bodies(&self) -> usize;
    /// Finds the closest hit, with its normal, of each origin and span. Returns the fractions of those that hit.
    fn cast_rays(&self, rays: &[[V; 2]]) -> Vec<f32>;
    /// The share of contacts so far that fitted detsim's 32-bit lanes.
    fn lane_share(&self) -> Option<f64> {
        None
    }
    /// The share of the replayed work so far that detsim reused.
    fn reused_share(&self) -> Option<f64> {
        None
    }
    /// The size of a snapshot that is a string of bytes.
    fn serialized_len(_snapshot: &Self::Snapshot) -> Option<usize> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct Walker {
    pub position: V,
    pub grounded: bool,
    rise: f32,
}

#[derive(Clone, Default)]
pub struct Progress {
    pub tick: u32,
    pub walkers: Vec<Walker>,
}

pub struct Game<E> {
    pub engine: E,
    pub progress: Progress,
    /// Whether characters jump and piles get kicked.
    has_action: bool,
    steers_drums: bool,
    /// Whether the first character has the wrong input. A restore puts that right.
    is_mispredicted: bool,
}

pub type Saved<E> = (<E as Snapshots>::Snapshot, Progress);

impl<E: Engine> Game<E> {
    /// Builds the world and steps it once without input, which finishes lazy set-up.
    #[inline(never)]
    pub fn load(scene: &Scene) -> Self {
        let mut engine = E::new(scene);
        engine.step();
        let walkers =
            scene.characters.iter().map(|&position| Walker { position, grounded: false, rise: 0.0 }).collect();
        let (progress, has_action) = (Progress { tick: 1, walkers }, scene.is_game && !scene.bodies.is_empty());
        Self { engine, progress, has_action, steers_drums: scene.steers_drums, is_mispredicted: false }
    }

    /// Has the first character walk the wrong way from now on.
    pub fn mispredict(&mut self) {
        self.is_mispredicted = true;
        if self.steers_drums {
            self.engine.set_drum_spins(DRUM_SPIN * 1.5);
        }
    }

    pub fn tick(&mut self) {
        self.move_characters();
        self.step();
    }

    #[inline(never)]
    pub fn move_characters(&mut self) {
        let tick = self.progress.tick;
        for (index, walker) in self.progress.walkers.iter_mut().enumerate() {
            let phase = tick + 37 * index as u32;
            let is_wrong = self.is_mispredicted && index == 0;
            let sign = |period: u32| if (phase / period).is_multiple_of(2) != is_wrong { 1.0 } else { -1.0 };
            if walker.grounded && walker.rise <= 0.0 {
                walker.rise = if self.has_action && phase.is_multiple_of(100) { 6.0 } else { 0.0 };
            }
            walker.rise -= GRAVITY * DT;
            let delta =
                [WALKING_SPEEDS[0] * sign(120), walker.rise, WALKING_SPEEDS[1] * sign(90)].map(|speed| speed * DT);
            (walker.position, walker.grounded) = self.engine.move_character(index, walker.position, delta);
        }
    }

    /// The rest of a tick.
    pub fn step(&mut self) {
        let tick = self.progress.tick;
        if self.has_action && tick.is_multiple_of(6) {
            let kick = tick as usize / 6 % 20;
            self.engine.set_velocity(10 * (kick % 2) + kick / 2, [unit(tick), 4.0, unit(tick + 1)]);
        }
        self.engine.step();
        self.progress.tick += 1;
    }

    pub fn run_to(&mut self, tick: u32) {
        while self.progress.tick < tick {
            self.tick();
        }
    }
}

impl<E: Engine> Snapshots for Game<E> {
    type Snapshot = Saved<E>;

    fn save(&mut self, into: &mut Saved<E>) {
        self.engine.save(&mut into.0);
        into.1.tick = self.progress.tick;
        into.1.walkers.clone_from(&self.progress.walkers);
    }

    fn restore(&mut self, from: &Saved<E>) {
        self.engine.restore(&from.0);
        self.is_mispredicted = false;
        self.progress.tick = from.1.tick;
        self.progress.walkers.clone_from(&from.1.walkers);
    }

    fn checksum(&mut self) -> [u8; 32] {
        self.engine.checksum()
    }
}

impl<E: Engine> Timeline for Game<E> {
    fn advance(&mut self) {
        self.tick();
    }
}
