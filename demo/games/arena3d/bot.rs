//! A player that tours the arena, and now and then turns on its nearest rival.

use detsim::d3::*;

use super::Arena;
use crate::Pad;

/// X and Z in half meters: up the stairs, down the ramp, through the crates, up the lift and down the stairs.
const TOUR: [(i32, i32); 14] = [
    (-9, 2),
    (-9, -12),
    (9, -12),
    (9, 3),
    (10, 11),
    (15, 0),
    (15, -7),
    LIFT,
    (8, -13),
    (-9, -12),
    (-9, 2),
    (-10, 10),
    (0, 6),
    (0, 0),
];
const LIFT: (i32, i32) = (15, -12);
/// After this many ticks it gives up on a place.
const PATIENCE: i32 = 420;

/// Plays one thrower.
pub struct Bot {
    player: usize,
    rng: Rng,
    stop: usize,
    ticks_on_the_way: i32,
    attack_ticks: i32,
    held: Pad,
    ticks_to_hold: i32,
}

fn steer(way: Vec3) -> Pad {
    let sign = |along: Fx| if along.abs() * 3 > way.length() { along.signum().to_int() } else { 0 };
    Pad::towards(sign(way.x), sign(way.z))
}

impl Bot {
    pub(super) fn new(player: usize, seed: u64) -> Self {
        let (rng, stop) = (crate::bot_rng(player, seed), [0, 4, 11, 5][player % 4]);
        Self { player, rng, stop, ticks_on_the_way: 0, attack_ticks: 0, held: Pad::default(), ticks_to_hold: 0 }
    }

    pub(super) fn pad(&mut self, arena: &Arena) -> Pad {
        self.ticks_to_hold -= 1;
        self.attack_ticks = (self.attack_ticks - 1).max(0);
        self.ticks_on_the_way += 1;
        if self.ticks_to_hold <= 0 {
            self.held = self.decide(arena).unwrap_or_default();
            self.ticks_to_hold = self.rng.int(3..9);
        }
        self.held
    }

    fn decide(&mut self, arena: &Arena) -> Option<Pad> {
        let own = arena.throwers.get(self.player)?;
        let body = arena.world.character(own.body).ok()?;
        let level_way = |to: Vec3| (to - body.position()).scaled(vec3(1, 0, 1));
        let rivals = arena.throwers.iter().filter(|rival| rival.body != own.body);
        let ways = rivals.filter_map(|rival| Some(level_way(arena.world.node(rival.body).ok()?.position())));
        let to_rival = ways.min_by_key(|way| way.length_squared())?;
        if own.reload_ticks == 0 && to_rival.length() < fx!(9) && self.rng.chance(fx!(0.12)) {
            self.attack_ticks = 16;
        }
        let throws = arena.aim(self.player).is_some() && self.rng.chance(fx!(0.6));
        if self.attack_ticks > 0 {
            return Some(Pad { a: throws, ..steer(to_rival) });
        }

        let (x, z) = TOUR[self.stop];
        let way = level_way(vec3(x, 0, z) / 2);
        let has_arrived = way.length() < fx!(0.8);
        // It waits for the lift to come down, and then to go up.
        let lift_height = arena.world.node(arena.lift).ok()?.position().y + fx!(1.1);
        let next = (self.stop + 1) % TOUR.len();
        let waits = TOUR[next] == LIFT && lift_height > fx!(0.1) || (x, z) == LIFT && lift_height < fx!(1.8);
        if has_arrived && !waits || self.ticks_on_the_way > PATIENCE {
            self.stop = next;
            self.ticks_on_the_way = 0;
        }
        let jumps = self.rng.chance(if body.is_on_wall() { fx!(0.25) } else { fx!(0.02) });
        Some(Pad { a: throws, b: jumps, ..steer(if has_arrived { Vec3::ZERO } else { way }) })
    }
}
