//! The types of attack, by which hurtboxes filter hitboxes.

use detsim_snapshot::State;

/// A set of types of attack. A hitbox has one or more, and a box or a body can be immune to any.
///
/// The world gives a meaning only to `THROW`. The others are labels for filters and for the game.
///
/// ```
/// # use detsim2d::*;
/// const FIRE: HitTypes = HitTypes::custom::<0>();
/// let fireball = CombatBox::hit(Shape::circle(12)).types(HitTypes::PROJECTILE | FIRE);
/// let salamander = CombatBox::hurt(Shape::rectangle(60, 20)).immune_to(FIRE);
/// assert!(!salamander.admits(fireball.types));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, State)]
pub struct HitTypes(u32);

bitflags::bitflags! {
    impl HitTypes: u32 {
        /// An attack at head height.
        const HIGH = 1;
        /// An ordinary attack. A hitbox that is given no type has this one.
        const MID = 1 << 1;
        /// An attack at the legs.
        const LOW = 1 << 2;
        /// A throw, which clashes only with other throws.
        const THROW = 1 << 3;
        /// A projectile.
        const PROJECTILE = 1 << 4;
        // The other bits are the game's own, and belong to `all()` and to complements.
        const _ = !0;
    }
}

impl HitTypes {
    /// How many types a game can have of its own.
    pub const CUSTOM_COUNT: u32 = 27;

    /// The game's own type number `N`, from 0 to 26. A greater number does not compile.
    pub const fn custom<const N: u32>() -> Self {
        const { Self::try_custom(N).expect("a custom type's number must be from 0 to 26") }
    }

    /// The same for a number that is read from data; `None` if it is over 26.
    pub const fn try_custom(number: u32) -> Option<Self> {
        if number < Self::CUSTOM_COUNT { Some(Self(1 << (u32::BITS - Self::CUSTOM_COUNT + number))) } else { None }
    }

    /// Every attack needs a type, or nothing could be immune to it.
    pub(crate) fn or_mid(self) -> Self {
        if self.is_empty() { Self::MID } else { self }
    }
}
