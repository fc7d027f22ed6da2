//! What a fighter's pad asks for: buffered buttons, chords and double taps.

use super::{Action, Fighter, Move};
use crate::Pad;

/// The longest gap between the two taps of a dash.
const DOUBLE_TAP_TICKS: u8 = 12;
/// For how long a button that was pressed too early is remembered.
const BUFFER_TICKS: u8 = 6;
/// For how long after the first button of a grab the second may come.
const CHORD_TICKS: u16 = 3;

impl Fighter {
    /// Reads the pad, also during hit-stop. Returns the direction of a double tap, or 0.
    pub(super) fn listen(&mut self, pad: Pad, is_frozen: bool) -> i32 {
        let pressed = pad.pressed_since(std::mem::replace(&mut self.pad, pad));
        self.buffer_ticks = self.buffer_ticks.saturating_sub(u8::from(!is_frozen));
        if pressed.a || pressed.b || pressed.c {
            let is_chord = pad.a && pad.b && !pressed.c;
            self.buffered = pressed.or(Pad { a: is_chord, b: is_chord, ..Pad::default() });
            self.buffer_ticks = BUFFER_TICKS;
        }
        self.tap_ticks = self.tap_ticks.saturating_sub(1);
        if pressed.x() == 0 {
            return 0;
        }
        let is_double = self.tap_ticks > 0 && self.last_tap == pressed.x();
        self.last_tap = pressed.x();
        self.tap_ticks = DOUBLE_TAP_TICKS;
        if is_double { pressed.x() } else { 0 }
    }

    pub(super) fn wanted_attack(&self, may_fire: bool) -> Option<Move> {
        let Pad { a, b, c, .. } = if self.buffer_ticks > 0 { self.buffered } else { Pad::default() };
        let attack = match (self.action, self.pad.down) {
            (Action::Jump, _) => return (a || b).then_some(Move::AirKick),
            _ if a && b && self.may_grab() => return Some(Move::Grab),
            _ if c && may_fire => Move::Fireball,
            (_, false) if b => Move::Kick,
            (_, true) if b => Move::Sweep,
            (_, false) if a => Move::Jab,
            (_, true) if a => Move::LowJab,
            _ => return None,
        };
        // A light attack that connects can be cancelled into a stronger one.
        let cancels = matches!(self.action, Action::Attack(old) if old.is_light() && !attack.is_light());
        (self.is_free() || cancels && self.has_connected).then_some(attack)
    }

    /// Whether it is free, or has only just begun the attack of one of a grab's two buttons.
    fn may_grab(&self) -> bool {
        let is_strike = matches!(self.action, Action::Attack(Move::Jab | Move::Kick | Move::LowJab | Move::Sweep));
        self.is_free() || is_strike && self.action_ticks <= CHORD_TICKS
    }

    pub(super) fn wants_shield(&self) -> bool {
        self.is_free() && self.pad.down && self.pad.c
    }
}
