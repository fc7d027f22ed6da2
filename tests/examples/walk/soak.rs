//! A random walk that watches for every way in which a character can fail its player.

use std::collections::BTreeMap;

use detsim::d3::*;

use super::levels::{Level, course, obstacles, terrain};

const RADIUS: Fx = fx!(0.35);
const HEIGHT: Fx = fx!(1.8);
const FALL_PER_TICK: Fx = fx!(0.1635);
/// A loss of the floor that ends within this many ticks was no fall.
const FLICKER_TICKS: u32 = 2;
const FAULTS: [&str; 4] = ["fall-through", "freeze", "snag", "flicker"];

/// Makes a body from its radius and height.
type Figure = fn(Fx, Fx) -> Shape;

struct Walker {
    level: Level,
    id: CharacterId,
    /// A slightly smaller body, which must never touch anything.
    core: Shape,
    rng: Rng,
    heading: Vec3,
    /// Ticks since it lost the floor without a jump.
    adrift: Option<u32>,
}

fn compass(degrees: i32) -> Vec3 {
    let (sin, cos) = (Fx::PI * degrees / 180).sin_cos();
    vec3(cos, 0, sin)
}

impl Walker {
    fn new(mut level: Level, figure: Figure, seed: u64) -> Self {
        let body = CharacterBody::new(figure(RADIUS, HEIGHT)).at(0, 3, 0).step_height(level.step_height);
        let id = level.world.add(body.floor_snap_length(level.step_height + fx!(0.1))).unwrap();
        let core = figure(RADIUS - fx!(0.001), HEIGHT - fx!(0.002));
        Self { level, id, core, rng: Rng::new(seed), heading: Vec3::ZERO, adrift: None }
    }

    fn body(&self) -> View<&World, kind::Character> {
        self.level.world.character(self.id).unwrap()
    }

    fn slide(&mut self, velocity: Vec3) -> Vec3 {
        let mut body = self.level.world.character_mut(self.id).unwrap();
        body.set_velocity(velocity).unwrap();
        body.move_and_slide();
        self.level.world.step();
        self.body().position_delta()
    }

    fn steer(&mut self) {
        let (at, rng) = (self.body().position().slide(Vec3::UP), &mut self.rng);
        if at.max_norm() > self.level.reach.into() && self.heading.dot(at).is_positive() {
            self.heading = -at.normalized() * rng.fx(fx!(1)..fx!(8));
        } else if rng.chance(fx!(0.02)) {
            // Headings along the axes and diagonals run along the seams.
            let degrees = if rng.chance(fx!(0.3)) { rng.int(0..8) * 45 } else { rng.int(0..360) };
            let speeds = [Fx::ZERO, fx!(0.1), fx!(8), rng.fx(fx!(0.1)..fx!(8)), rng.fx(fx!(3)..fx!(8))];
            self.heading = compass(degrees) * *rng.pick(&speeds).unwrap();
        }
    }

    fn has_fallen_through(&self, from: Vec3) -> bool {
        let (world, at) = (&self.level.world, self.body().position());
        let filter = QueryFilter::default().exclude(self.id);
        self.body().is_crushed()
            || world.ray_cast(at, at - Vec3::UP * 50, filter).unwrap().is_none()
            || from != at && world.ray_cast(from, at, filter).unwrap().is_some()
            || world.shape_cast(&self.core, Pose::new(at, Quat::IDENTITY), Vec3::ZERO, filter).unwrap().is_some()
    }

    fn can_leave(&mut self) -> bool {
        let saved = Snapshot::new(&self.level.world);
        (0..24).any(|turn| {
            let moved = self.slide(compass(turn * 15) * 3 - Vec3::UP * FALL_PER_TICK);
            saved.restore(&mut self.level.world);
            moved.length() > fx!(0.02)
        })
    }

    /// Plays a tick, and tells which of the `FAULTS` it shows.
    fn tick(&mut self) -> [bool; 4] {
        let heading = self.heading;
        self.steer();
        // One that walks off an edge and turns straight back has really left the floor.
        self.adrift.take_if(|_| self.heading != heading);
        let (from, was_on_floor) = (self.body().position(), self.body().is_on_floor());
        let jumps = was_on_floor && self.rng.chance(fx!(0.003));
        let rise = if jumps { fx!(5) } else { self.body().velocity().y - FALL_PER_TICK };
        let gain = self.slide(self.heading + Vec3::UP * rise).dot(self.heading.normalized()) * 60;
        let on_floor = self.body().is_on_floor();
        let on_wall = self.body().slide_collisions().iter().any(|met| met.normal.y < fx!(0.707));

        // Uphill, the slope takes some speed and gravity a little more.
        let is_slow = self.heading != Vec3::ZERO && gain < self.heading.length() / 2 - FALL_PER_TICK;
        let walks = was_on_floor && rise.is_negative();
        let snag = walks && is_slow && (self.level.walkable || !on_wall);
        let flicker = if self.level.walkable {
            walks && !on_floor
        } else {
            on_floor && self.adrift.is_some_and(|ticks| ticks <= FLICKER_TICKS)
        };
        self.adrift = if walks { Some(0) } else { self.adrift }.filter(|_| !on_floor).map(|ticks| ticks + 1);
        [self.has_fallen_through(from), is_slow && !self.can_leave(), snag, flicker]
    }
}

/// Walks each figure through each level, prints the counts, and returns the number of faults.
pub fn run(terrain_cells: i32, ticks: u64, seed: u64) -> usize {
    let figures: [(_, Figure); 2] =
        [("capsule", Shape::capsule), ("prism", |radius, height| Shape::prism(radius, height, 8))];
    let mut total = 0;
    for (name, figure) in figures {
        for level in [terrain(terrain_cells), course(), obstacles()] {
            let mut walker = Walker::new(level, figure, seed);
            let mut counts = BTreeMap::from(FAULTS.map(|fault| (fault, 0)));
            let (mut distance, mut grounded) = (Fx::ZERO, 0);
            for tick in 0..ticks {
                for (fault, _) in FAULTS.into_iter().zip(walker.tick()).filter(|&(_, found)| found) {
                    counts.entry(fault).and_modify(|count| *count += 1);
                    if counts[fault] <= 3 {
                        let (body, heading) = (walker.body(), walker.heading);
                        let met: Vec<_> =
                            body.slide_collisions().iter().map(|met| (met.position, met.normal)).collect();
                        let (at, moved) = (body.position(), body.position_delta());
                        println!("  {fault} at tick {tick}: heading {heading}, moved {moved} to {at}, met {met:?}");
                    }
                }
                distance += walker.body().position_delta().length();
                grounded += u64::from(walker.body().is_on_floor());
            }
            let (level, meters) = (walker.level.name, distance.to_int());
            println!("{name} on {level}: {ticks} ticks, {grounded} on the floor, {meters} m, {counts:?}");
            total += counts.values().sum::<usize>();
        }
    }
    total
}
