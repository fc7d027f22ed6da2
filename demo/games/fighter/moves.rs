//! Frame data. Lengths are pixels from the feet of a fighter who faces right, and times are ticks.

use detsim::d2::State;

/// An attack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub enum Move {
    /// Light, standing.
    Jab,
    /// Heavy, standing.
    Kick,
    /// Light, crouching.
    LowJab,
    /// Heavy, crouching.
    Sweep,
    /// Either button in the air.
    AirKick,
    /// The special.
    Fireball,
    /// Light and heavy together. It cannot be blocked, and leads to a throw.
    Grab,
}

/// How an attack must be blocked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    Either,
    Crouching,
    Standing,
    Never,
}

/// What a move does, and when.
pub struct FrameData {
    /// Ticks before it can hit.
    pub startup: u16,
    /// Ticks in which it can hit.
    pub active: u16,
    /// Ticks after that until the fighter is free.
    pub recovery: u16,
    /// Of [`FULL_HEALTH`](super::FULL_HEALTH).
    pub damage: u16,
    /// How long its target is stunned. A block takes two thirds of that.
    pub stun: u16,
    /// The middle of its hitbox.
    pub reach: (i32, i32),
    pub(super) size: (i32, i32),
    pub(super) hit_stop: u32,
    /// Pixels in the first tick.
    pub(super) knockback: i32,
    pub(super) guard: Guard,
}

impl Move {
    /// Every move, in the order of their hitboxes' tags.
    pub const ALL: [Self; 7] =
        [Self::Jab, Self::Kick, Self::LowJab, Self::Sweep, Self::AirKick, Self::Fireball, Self::Grab];

    /// Its frame data.
    pub fn data(self) -> FrameData {
        let ([startup, active, recovery], damage, stun, hit_stop, knockback, reach, size, guard) = match self {
            Self::Jab => ([4, 3, 8], 50, 16, 6, 5, (58, -118), (52, 22), Guard::Either),
            Self::Kick => ([10, 4, 18], 120, 22, 10, 10, (72, -96), (68, 32), Guard::Either),
            Self::LowJab => ([4, 3, 9], 40, 15, 6, 5, (58, -66), (52, 22), Guard::Either),
            Self::Sweep => ([11, 4, 22], 100, 24, 10, 9, (72, -14), (72, 24), Guard::Crouching),
            Self::AirKick => ([6, 12, 10], 90, 20, 8, 6, (46, -26), (54, 40), Guard::Standing),
            Self::Fireball => ([13, 1, 26], 80, 20, 7, 7, (66, -92), (36, 36), Guard::Either),
            Self::Grab => ([7, 3, 24], 140, 48, 6, 9, (50, -88), (44, 36), Guard::Never),
        };
        FrameData { startup, active, recovery, damage, stun, reach, size, hit_stop, knockback, guard }
    }

    /// Whether it is done crouching.
    pub fn is_low(self) -> bool {
        matches!(self, Self::LowJab | Self::Sweep)
    }

    pub(super) fn is_light(self) -> bool {
        matches!(self, Self::Jab | Self::LowJab)
    }
}
