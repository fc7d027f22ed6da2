//! A fighter that picks a short plan to suit the distance, and sometimes blocks or shields on reaction.

use std::collections::VecDeque;

use detsim::d2::*;

use super::{Action, Bout, Move};
use crate::Pad;

/// Plays one fighter.
pub struct Bot {
    player: usize,
    rng: Rng,
    plan: VecDeque<Pad>,
}

impl Bot {
    pub(super) fn new(player: usize, seed: u64) -> Self {
        Self { player: player % 2, rng: crate::bot_rng(player, seed), plan: VecDeque::new() }
    }

    pub(super) fn pad(&mut self, bout: &Bout) -> Pad {
        if self.plan.is_empty() {
            let steps = self.decide(bout).unwrap_or_default();
            self.plan.extend(steps.into_iter().flat_map(|(pad, ticks)| std::iter::repeat_n(pad, ticks)));
        }
        self.plan.pop_front().unwrap_or_default()
    }

    /// Pads, and for how many ticks to hold each.
    fn decide(&mut self, bout: &Bout) -> Option<Vec<(Pad, usize)>> {
        let x_of = |node: NodeId| Some(bout.world.node(node).ok()?.position().x.to_int());
        let (own, rival) = (&bout.fighters[self.player], &bout.fighters[1 - self.player]);
        let own_x = x_of(own.body.into())?;
        let gap = x_of(rival.body.into())? - own_x;
        let fireball = bout.fireballs[1 - self.player].and_then(|ball| x_of(ball.into()));

        let [rest, forward, back] = [0, gap, -gap].map(|x| Pad::towards(x, 0));
        let (light, heavy) = (Pad { a: true, ..rest }, Pad { b: true, ..rest });
        let fire = Pad { c: true, ..rest };
        let low = |pad| Pad { down: true, ..pad };
        let (grab, shield) = (Pad { a: true, ..heavy }, low(fire));
        let jump_in = vec![(Pad { up: true, ..forward }, 3), (rest, 20), (heavy, 3), (rest, 14)];
        let (roll, pause) = (self.rng.int(0..100), self.rng.int(4..14) as usize);
        if fireball.is_some_and(|x| (x - own_x).abs() < 210) {
            return Some(match roll {
                0..40 => jump_in,
                40..70 => vec![(shield, 22 + pause)],
                _ => vec![(back, 14 + pause)],
            });
        }
        if matches!(rival.action, Action::Attack(attack) if attack != Move::Grab) && gap.abs() < 150 && roll < 55 {
            let guard = if roll < 30 { Pad { down: rival.is_low(), ..back } } else { shield };
            return Some(vec![(guard, 10 + pause)]);
        }
        // A grab is the answer to a shield, from near enough.
        if matches!(rival.action, Action::Shield(_)) && gap.abs() < 150 && roll < 80 {
            return Some(if gap.abs() < 95 { vec![(grab, 3), (rest, 12)] } else { vec![(forward, 4)] });
        }
        Some(match (gap.abs(), self.rng.int(0..100)) {
            (220.., 0..25) => vec![(fire, 3), (rest, 24)],
            (150.., 25..50) => vec![(rest, 1), (forward, 3), (rest, 3), (forward, 8)],
            (130..240, 50..68) => jump_in,
            (130.., _) => vec![(forward, pause)],
            (..105, 0..25) => vec![(light, 3), (rest, 7), (heavy, 3), (rest, 18)],
            (..105, 25..35) => vec![(low(light), 3), (low(rest), 7), (fire, 3), (rest, 18)],
            (..105, 35..45) => vec![(light, 3), (rest, pause)],
            (..95, 45..55) => vec![(grab, 3), (rest, 12)],
            (_, 0..58) => vec![(heavy, 3), (rest, 12 + pause)],
            (_, 58..72) => vec![(low(heavy), 3), (low(rest), 12 + pause)],
            (_, 72..82) => vec![(rest, 1), (back, 3), (rest, 3), (back, 10)],
            (_, 82..91) => vec![(shield, 20 + pause)],
            _ => vec![(back, 6 + pause)],
        })
    }
}
