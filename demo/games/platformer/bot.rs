//! A player that chases a coin, and dithers as people do, so that its peers often mispredict it.

use detsim::d2::*;

use super::Platformer;
use crate::Pad;

/// After this many ticks without its coin, it wanders off and then tries another.
const PATIENCE: i32 = 200;
const WANDER_TICKS: i32 = 50;

/// Plays one runner.
pub struct Bot {
    player: usize,
    rng: Rng,
    goal: Vec2,
    patience: i32,
    held: Pad,
    ticks_to_hold: i32,
}

impl Bot {
    pub(super) fn new(player: usize, seed: u64) -> Self {
        let rng = crate::bot_rng(player, seed);
        Self { player, rng, goal: Vec2::ZERO, patience: 0, held: Pad::default(), ticks_to_hold: 0 }
    }

    pub(super) fn pad(&mut self, game: &Platformer) -> Pad {
        self.ticks_to_hold -= 1;
        self.patience -= 1;
        if self.ticks_to_hold <= 0 {
            self.held = self.decide(game).unwrap_or_default();
            self.ticks_to_hold = self.rng.int(3..9);
        }
        self.held
    }

    fn decide(&mut self, game: &Platformer) -> Option<Pad> {
        let body = game.world.character(game.runners.get(self.player)?.body).ok()?;
        if self.patience < -WANDER_TICKS || game.coin_positions().all(|coin| coin != self.goal) {
            let effort = |coin: &Vec2| (*coin - body.position()).scaled(vec2(1, 2)).length();
            self.goal = game.coin_positions().filter(|&coin| coin != self.goal).min_by_key(effort)?;
            self.patience = PATIENCE;
        }
        let way = self.goal - body.position();
        let x = match self.patience {
            ..0 => (fx!(384) - self.goal.x).to_int(),
            _ if way.x.abs() > fx!(12) => way.x.to_int(),
            _ => self.rng.int(-1..2),
        };
        let is_at_edge = body.probe_floor(vec2(20 * x.signum(), 0), 30).ok()?.is_none();
        let wants_height = way.y < fx!(-20) || body.is_on_wall() || is_at_edge && way.y < fx!(20);
        let jumps = match body.is_on_floor() {
            true => !self.held.a && self.rng.chance(if wants_height { fx!(0.7) } else { fx!(0.04) }),
            false => self.held.a && body.velocity().y.is_negative(),
        };
        let is_above = way.y > fx!(40);
        Some(Pad { a: jumps, b: is_above && way.x.abs() < fx!(30), ..Pad::towards(x, is_above.into()) })
    }
}
