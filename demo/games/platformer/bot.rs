//! A player that chases a coin, and dithers as people do, so that its peers often mispredict it.

use detsim::d2::*;

use super::Platformer;
use super::level::SIZE;
use crate::Pad;

/// After this many ticks without its coin, it wanders off and then tries another.
const PATIENCE: i32 = 200;
const WANDER_TICKS: i32 = 50;
/// It swings for at least this long, and then leaves ropes alone for a while.
const SWING_TICKS: i32 = 70;
const ROPE_REST_TICKS: i32 = 240;

/// Plays one runner.
pub struct Bot {
    player: usize,
    rng: Rng,
    goal: Vec2,
    patience: i32,
    held: Pad,
    ticks_to_hold: i32,
    /// For how long it has been on a rope, or if negative how long until it wants one again.
    rope_ticks: i32,
}

impl Bot {
    pub(super) fn new(player: usize, seed: u64) -> Self {
        let rng = crate::bot_rng(player, seed);
        Self { player, rng, goal: Vec2::ZERO, patience: 0, held: Pad::default(), ticks_to_hold: 0, rope_ticks: 0 }
    }

    pub(super) fn pad(&mut self, game: &Platformer) -> Pad {
        self.ticks_to_hold -= 1;
        self.patience -= 1;
        self.rope_ticks = match game.runners.get(self.player).and_then(|runner| runner.grip) {
            Some(_) => self.rope_ticks.max(0) + 1,
            None if self.rope_ticks > 0 => -ROPE_REST_TICKS,
            None => (self.rope_ticks + 1).min(0),
        };
        if self.ticks_to_hold <= 0 {
            self.held = self.decide(game).unwrap_or_default();
            self.ticks_to_hold = self.rng.int(3..9);
        }
        self.held
    }

    fn decide(&mut self, game: &Platformer) -> Option<Pad> {
        let runner = game.runners.get(self.player)?;
        let body = game.world.character(runner.body).ok()?;
        if self.patience < -WANDER_TICKS || game.coin_positions().all(|coin| coin != self.goal) {
            let effort = |coin: &Vec2| (*coin - body.position()).scaled(vec2(1, 2)).length();
            self.goal = game.coin_positions().filter(|&coin| coin != self.goal).min_by_key(effort)?;
            self.patience = PATIENCE;
        }
        if runner.grip.is_some() {
            return Some(self.swing(body.velocity()));
        }
        // A rope that is near is too much fun to pass by.
        let knot = self.free_knot_near(game, body.position());
        let way = knot.unwrap_or(self.goal) - body.position();
        let x = match self.patience {
            ..0 if knot.is_none() => SIZE.0 / 2 - self.goal.x.to_int(),
            _ if way.x.abs() > fx!(12) => way.x.to_int(),
            _ => self.rng.int(-1..2),
        };
        if runner.is_swimming {
            return Some(Pad { a: way.y < fx!(-10), ..Pad::towards(x, (way.y > fx!(10)).into()) });
        }
        let is_at_edge = body.probe_floor(vec2(20 * x.signum(), 0), 30).ok()?.is_none();
        let wants_height = way.y < fx!(-20) || body.is_on_wall() || is_at_edge && way.y < fx!(20);
        let jumps = match body.is_on_floor() {
            true => !self.held.a && self.rng.chance(if wants_height { fx!(0.7) } else { fx!(0.04) }),
            false => self.held.a && body.velocity().y.is_negative(),
        };
        let is_above = way.y > fx!(40);
        let pounds = is_above && way.x.abs() < fx!(30) && knot.is_none();
        Some(Pad { a: jumps, b: pounds, c: knot.is_some(), ..Pad::towards(x, is_above.into()) })
    }

    fn free_knot_near(&self, game: &Platformer, position: Vec2) -> Option<Vec2> {
        let knots = game.ropes().iter().filter_map(|rope| game.world.rigid_body(rope.knot).ok());
        let mut free = knots.filter(|knot| knot.held_by().is_none()).map(|knot| knot.position());
        free.find(|knot| self.rope_ticks == 0 && knot.distance_to(position) < fx!(120))
    }

    /// Drives the swing, and in the end jumps off on the way up.
    fn swing(&self, velocity: Vec2) -> Pad {
        let jumps = self.rope_ticks > SWING_TICKS && velocity.y.is_negative();
        Pad { a: jumps, c: true, ..Pad::towards(if velocity.x.is_negative() { -1 } else { 1 }, 0) }
    }
}
