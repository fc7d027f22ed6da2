//! Times a whole `Session::update` that rolls back, and then the same ticks with no session around them.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use detsim::d2::D2;
use detsim::d3::D3;
use detsim::physics::{CharacterId, Dimension, RigidBodyId, World};
use detsim::rollback::{Game, GameError, LinkConditions, Session, SessionOptions, SimulatedLink, Tick};
use detsim::snapshot::{Snapshot, State};

use crate::engines::ours::{Detsim, Flavour};
use crate::game::Engine;
use crate::machine::Stopwatch;
use crate::measure::{Metric, Sample};
use crate::rollback::FIRST_TICK;
use crate::scene::{self, DT, Dim, GRAVITY, WALKING_SPEEDS, unit};

const TICK: Duration = Duration::from_nanos(16_666_667);
/// One way, in ticks, which is how far each update rolls back.
const LATENCY: u32 = 8;
const UPDATES: u32 = 400;
/// More than any rollback here.
const RING: usize = 16;

/// A frame that was played, and whether each player walked to the right.
type Played = (u32, [bool; 2]);

/// The benchmark's arena, in which each player steers one of the characters.
#[derive(Clone, State)]
struct Arena<D: Dimension> {
    world: World<D>,
    bodies: Vec<RigidBodyId>,
    characters: Vec<CharacterId>,
    #[state(cosmetic)]
    log: Rc<RefCell<Vec<Played>>>,
}

impl<D: Flavour> Arena<D> {
    fn new() -> Self {
        let (world, bodies, characters) = Detsim::<D>::new(&scene::arena(D::DIM)).into_parts();
        Self { world, bodies, characters, log: Rc::default() }
    }
}

impl<D: Flavour> Game for Arena<D> {
    type Input = bool;
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        let (frame, inputs) = (tick.frame(), [tick.input(0), tick.input(1)]);
        self.log.borrow_mut().push((frame, inputs));
        for (index, &id) in self.characters.iter().enumerate() {
            let (phase, mut body) = (frame + 37 * index as u32, self.world.character_mut(id)?);
            let walks_right = inputs.get(index).copied().unwrap_or((phase / 120).is_multiple_of(2));
            let jumps = body.is_on_floor() && phase.is_multiple_of(100);
            let rise = if jumps { 6.0 } else { D::meters(body.velocity())[1] } - GRAVITY * DT;
            body.set_velocity(D::vector([WALKING_SPEEDS[0] * if walks_right { 1.0 } else { -1.0 }, rise, 0.0]))?;
            body.move_and_slide();
        }
        if frame.is_multiple_of(6) {
            let kick = frame as usize / 6 % 20;
            let mut body = self.world.rigid_body_mut(self.bodies[10 * (kick % 2) + kick / 2])?;
            body.set_linear_velocity(D::vector([unit(frame), 4.0, unit(frame + 1)]))?;
        }
        self.world.step();
        while self.world.next_signal().is_some() {}
        Ok(())
    }
}

/// The ticks of each update of one machine in a match, and its microseconds.
fn time_updates<D: Flavour>() -> Result<Vec<(Vec<Played>, f64)>, GameError> {
    let link = SimulatedLink::new(LinkConditions::default().latency(TICK * LATENCY), 1);
    let start = |machine| Session::new(Arena::<D>::new(), link.endpoint(machine), SessionOptions::new(machine, 2));
    let (mut timed, mut rival, mut updates) = (start(0)?, start(1)?, Vec::new());
    for update in 0..UPDATES {
        link.advance(TICK);
        // It turns round in every tick, so every prediction is wrong.
        rival.update(TICK, |_, _| update.is_multiple_of(2))?;
        let watch = Stopwatch::start();
        timed.update(TICK, |_, _| (update / 120).is_multiple_of(2))?;
        let micros = watch.micros();
        updates.push((timed.game().log.take(), micros));
    }
    Ok(updates)
}

/// A restore if it goes back, and then a step, a save and a hash for each tick, as in the other rollback rows.
fn bare_frame<D: Flavour>(
    game: &mut Arena<D>,
    ring: &mut [Snapshot<Arena<D>>],
    ticks: &[Played],
) -> Result<(), GameError> {
    for &(frame, inputs) in ticks {
        if u64::from(frame) != game.world.tick() {
            ring[frame as usize % RING].restore(game);
        }
        game.advance(&mut Tick::new(frame, inputs.map(Some)))?;
        ring[(frame as usize + 1) % RING].save(game);
        std::hint::black_box(game.state_hash());
    }
    Ok(())
}

fn pass<D: Flavour>() -> Result<[Sample; 2], GameError> {
    let [mut session, mut bare] = ["detsim", "own, bare frame"].map(Sample::new);
    let mut game = Arena::<D>::new();
    let mut ring: Vec<_> = (0..RING).map(|_| Snapshot::new(&game)).collect();
    for (ticks, micros) in time_updates::<D>()? {
        let watch = Stopwatch::start();
        bare_frame(&mut game, &mut ring, &ticks)?;
        let bare_micros = watch.micros();
        if ticks.len() >= LATENCY as usize && ticks[0].0 >= FIRST_TICK {
            session.record(Metric::SessionUpdate, [micros]);
            bare.record(Metric::SessionUpdate, [bare_micros]);
        }
    }
    session.value(Metric::SessionUpdate).ok_or("no update rolled back")?;
    Ok([session, bare])
}

/// The best times with a session and without.
pub fn run(dim: Dim, passes: u32) -> Vec<Sample> {
    let pass = || if dim == Dim::D2 { pass::<D2>() } else { pass::<D3>() }.expect("the match is played to its end");
    let mut best = pass();
    (1..passes).for_each(|_| best.iter_mut().zip(&pass()).for_each(|(best, new)| best.improve(new)));
    best.into()
}
