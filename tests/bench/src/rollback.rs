//! Times rollback frames, in the same way for every scene and engine.

use crate::machine::Stopwatch;

/// The tick that the first frame restores.
pub const FIRST_TICK: u32 = 120;
/// A rollback frame is one restore, then this many of step, save and checksum.
const DEPTH: u32 = 8;
/// Each frame starts this many ticks after the last, so every tick is simulated twice.
const STRIDE: u32 = 4;
/// Slow engines stop their frames after this many microseconds.
const FRAME_BUDGET: f64 = 150_000.0;

/// An engine's quickest way to go back in time.
pub trait Snapshots {
    type Snapshot: Default;

    fn save(&mut self, into: &mut Self::Snapshot);
    fn restore(&mut self, from: &Self::Snapshot);
    /// The hash of the whole state for detsim, and BLAKE3 of just the poses and velocities for its peers.
    fn checksum(&mut self) -> [u8; 32];
}

/// A scene in an engine, with whatever else its ticks depend on.
pub trait Timeline: Snapshots {
    fn advance(&mut self);
}

pub struct Frames {
    /// In microseconds.
    pub costs: Vec<f64>,
    /// Each tick that was played, and its checksum.
    seen: Vec<(u32, [u8; 32])>,
}

/// The snapshot that frames start from, of a game that is at [`FIRST_TICK`].
pub fn save_start<T: Timeline>(game: &mut T) -> T::Snapshot {
    // A match hashes its first frame, which is when detsim digests the level.
    game.checksum();
    let mut start = T::Snapshot::default();
    game.save(&mut start);
    start
}

impl Frames {
    /// Plays frames from the snapshot `start` up to the tick `end`.
    pub fn time<T: Timeline>(game: &mut T, start: &T::Snapshot, end: u32) -> Self {
        let mut ring: Vec<T::Snapshot> = (0..=DEPTH).map(|_| Default::default()).collect();
        ring.iter_mut().for_each(|saved| game.save(saved));
        rollback_frames(game, start, &mut ring, end)
    }

    /// The same where each frame corrects a misprediction: `mispredict` makes the ticks until the next restore wrong.
    pub fn time_late_inputs<T: Timeline>(game: &mut T, mispredict: impl Fn(&mut T), end: u32) -> Self {
        let mut ring: Vec<T::Snapshot> = (0..DEPTH + 2).map(|_| Default::default()).collect();
        ring.iter_mut().for_each(|saved| game.save(saved));
        let mut frames = Self { costs: Vec::new(), seen: Vec::with_capacity(1024) };
        for from in (FIRST_TICK..end - DEPTH).step_by(DEPTH as usize + 1) {
            mispredict(game);
            (from + 1..=from + DEPTH).for_each(|tick| _ = play_tick(game, &mut ring, tick));
            let watch = Stopwatch::start();
            late_input_frame(game, &mut ring, from, &mut frames.seen);
            frames.costs.push(watch.micros());
        }
        // A match has one first rollback, before which nothing was recorded, and thousands of others.
        frames.costs.remove(0);
        frames
    }

    /// Whether a game that never rolled back, and is at `tick`, has the checksum that the frames had there.
    pub fn agree_with(&self, straight: &mut impl Timeline, tick: u32) -> bool {
        self.seen.iter().all(|(when, checksum)| *when != tick || straight.checksum() == *checksum)
    }
}

/// Plays, saves and hashes the tick that ends at `tick`.
fn play_tick<T: Timeline>(game: &mut T, ring: &mut [T::Snapshot], tick: u32) -> (u32, [u8; 32]) {
    game.advance();
    game.save(&mut ring[tick as usize % ring.len()]);
    (tick, game.checksum())
}

/// Plays the mispredicted ticks again, and a new one. It is never inlined, so that a profiler can count only this.
#[inline(never)]
fn late_input_frame<T: Timeline>(game: &mut T, ring: &mut [T::Snapshot], from: u32, seen: &mut Vec<(u32, [u8; 32])>) {
    game.restore(&ring[from as usize % ring.len()]);
    seen.extend((from + 1..=from + DEPTH + 1).map(|tick| play_tick(game, ring, tick)));
}

/// It is never inlined, so that a profiler can be told to count only this.
#[inline(never)]
fn rollback_frames<T: Timeline>(game: &mut T, start: &T::Snapshot, ring: &mut [T::Snapshot], end: u32) -> Frames {
    let (mut from, mut costs, mut seen) = (FIRST_TICK, Vec::with_capacity(64), Vec::with_capacity(1024));
    while from + DEPTH <= end && costs.iter().sum::<f64>() < FRAME_BUDGET {
        let watch = Stopwatch::start();
        game.restore(if costs.is_empty() { start } else { &ring[from as usize % ring.len()] });
        seen.extend((from + 1..=from + DEPTH).map(|tick| play_tick(game, ring, tick)));
        costs.push(watch.micros());
        from += STRIDE;
    }
    Frames { costs, seen }
}
