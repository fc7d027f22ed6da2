//! The hitboxes and hurtboxes of every pose.

use detsim::d2::*;

use super::moves::{FrameData, Move};

/// The radius of the shield, a bubble that stands on the floor around its fighter.
pub const SHIELD_RADIUS: i32 = 90;
/// The height of its middle.
pub const SHIELD_HEIGHT: i32 = 78;
/// The tag of its hurtbox. A hitbox's tag is its [`Move`].
pub(super) const SHIELD: u32 = 100;

/// Every set of hitboxes and hurtboxes, built once.
#[derive(Clone, State)]
pub(super) struct Boxes {
    pub standing: BoxSet,
    pub crouching: BoxSet,
    #[state(default)]
    pub shielding: BoxSet,
    /// During each move's active ticks. The fireball's is that of the ball.
    pub attacks: Vec<BoxSet>,
}

fn torso(is_low: bool) -> CombatBox {
    let height = if is_low { 100 } else { 156 };
    CombatBox::hurt(Shape::rectangle(54, height)).at(0, -height / 2)
}

fn attack_boxes(attack: Move) -> Result<BoxSet, Error> {
    let FrameData { reach: (x, y), size: (width, height), .. } = attack.data();
    let hit = CombatBox::hit(Shape::rectangle(width, height)).tag(attack as u32);
    // A limb that is out can be hit, which is how two pokes trade.
    let limb = CombatBox::hurt(Shape::rectangle(width - 12, height)).at(x - 6, y);
    match attack {
        Move::Fireball => BoxSet::new([hit]),
        Move::Grab => BoxSet::new([torso(false), hit.at(x, y).types(HitTypes::THROW)]),
        Move::Jab | Move::Kick | Move::LowJab | Move::Sweep | Move::AirKick => {
            BoxSet::new([torso(attack.is_low()), limb.immune_to(HitTypes::THROW), hit.at(x, y)])
        }
    }
}

impl Boxes {
    pub fn new() -> Result<Self, Error> {
        let shield = CombatBox::hurt(Shape::circle(SHIELD_RADIUS)).at(0, -SHIELD_HEIGHT).tag(SHIELD);
        Ok(Self {
            standing: BoxSet::new([torso(false)])?,
            crouching: BoxSet::new([torso(true)])?,
            // The shield comes first, so a blow that meets both is the shield's. A grab goes through it to the torso.
            shielding: BoxSet::new([shield.immune_to(HitTypes::THROW), torso(false)])?,
            attacks: Move::ALL.into_iter().map(attack_boxes).collect::<Result<_, _>>()?,
        })
    }

    /// Rebuilds the sets of a state from an older replay, which has fewer moves.
    pub fn complete(&mut self) -> Result<(), Error> {
        if self.attacks.len() < Move::ALL.len() {
            *self = Self::new()?;
        }
        Ok(())
    }
}
