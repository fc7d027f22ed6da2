//! Frame data. Lengths are pixels from the feet of a fighter who faces right, and times are ticks.

use detsim::d2::*;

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
}

/// How an attack must be blocked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    Either,
    Crouching,
    Standing,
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
    pub const ALL: [Self; 6] = [Self::Jab, Self::Kick, Self::LowJab, Self::Sweep, Self::AirKick, Self::Fireball];

    /// Its frame data.
    pub fn data(self) -> FrameData {
        let ([startup, active, recovery], damage, stun, hit_stop, knockback, reach, size, guard) = match self {
            Self::Jab => ([4, 3, 8], 50, 16, 6, 5, (58, -118), (52, 22), Guard::Either),
            Self::Kick => ([10, 4, 18], 120, 22, 10, 10, (72, -96), (68, 32), Guard::Either),
            Self::LowJab => ([4, 3, 9], 40, 15, 6, 5, (58, -66), (52, 22), Guard::Either),
            Self::Sweep => ([11, 4, 22], 100, 24, 10, 9, (72, -14), (72, 24), Guard::Crouching),
            Self::AirKick => ([6, 12, 10], 90, 20, 8, 6, (46, -26), (54, 40), Guard::Standing),
            Self::Fireball => ([13, 1, 26], 80, 20, 7, 7, (66, -92), (36, 36), Guard::Either),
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

/// Every set of hitboxes and hurtboxes, built once.
#[derive(Clone, State)]
pub(super) struct Boxes {
    pub standing: BoxSet,
    pub crouching: BoxSet,
    /// During each move's active ticks. The fireball's is that of the ball.
    pub attacks: Vec<BoxSet>,
}

impl Boxes {
    pub fn new() -> Result<Self, Error> {
        let torso = |is_low| {
            let height = if is_low { 100 } else { 156 };
            CombatBox::hurt(Shape::rectangle(54, height)).at(0, -height / 2)
        };
        let attack = |attack: Move| {
            let FrameData { reach: (x, y), size: (width, height), .. } = attack.data();
            let hit = CombatBox::hit(Shape::rectangle(width, height)).tag(attack as u32);
            // A limb that is out can be hit, which is how two pokes trade.
            let limb = CombatBox::hurt(Shape::rectangle(width - 12, height)).at(x - 6, y);
            match attack {
                Move::Fireball => BoxSet::new([hit]),
                Move::Jab | Move::Kick | Move::LowJab | Move::Sweep | Move::AirKick => {
                    BoxSet::new([torso(attack.is_low()), limb, hit.at(x, y)])
                }
            }
        };
        Ok(Self {
            standing: BoxSet::new([torso(false)])?,
            crouching: BoxSet::new([torso(true)])?,
            attacks: Move::ALL.into_iter().map(attack).collect::<Result<_, _>>()?,
        })
    }
}
