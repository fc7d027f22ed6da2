//! How a character moves.

use detsim_fixmath::{Fx, Vector};
use detsim_snapshot::State;

/// Whether a character knows floors and ceilings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum MotionMode {
    /// For side views and 3D: surfaces are floors, walls or ceilings.
    #[default]
    Grounded,
    /// For top-down games: every surface is a wall, and the velocity never changes.
    Floating,
}

/// What a character keeps of a moving platform's velocity when it leaves it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum PlatformOnLeave {
    /// All of it.
    #[default]
    AddVelocity,
    /// All but a downward part, so that a sinking platform does not shorten a jump.
    AddUpwardVelocity,
    /// None of it.
    DoNothing,
}

/// How a character moves. Angles are radians, from 0 to π, and lengths are from 0 to 100,000,000 units. Where two
/// defaults are given, they are for 2D and 3D.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct CharacterSettings<V> {
    /// The unit vector that points away from floors.
    pub up_direction: V,
    /// Whether a world keeps `up_direction` opposite to the gravity where the character is. False by default.
    pub up_from_gravity: bool,
    /// Grounded by default.
    pub motion_mode: MotionMode,
    /// The steepest slope that is a floor. 45° by default.
    pub floor_max_angle: Fx,
    /// How far down a walking character is pulled to stay on the floor; 0 turns it off. 1 px or 0.1 m by default.
    pub floor_snap_length: Fx,
    /// Whether a standing character stays put on a slope. True by default.
    pub floor_stop_on_slope: bool,
    /// Whether speed along the floor is the same uphill and downhill. False by default.
    pub floor_constant_speed: bool,
    /// Whether walking into a steep slope is blocked, and does not climb it. True by default.
    pub floor_block_on_wall: bool,
    /// A floating character stops on a wall met within this angle of head-on; 0 turns it off. 15° by default.
    pub wall_min_slide_angle: Fx,
    /// The gap kept from every surface; 0 for pixel-exact games. 1 px or 0.01 m by default.
    pub safe_margin: Fx,
    /// The most traces in one slide, from 1 to 255. 4 by default.
    pub max_slides: u8,
    /// The highest ledge that is walked up without a jump. 0 by default.
    pub step_height: Fx,
    /// How far a jump is nudged sideways to clear the edge of a ceiling. 0 by default.
    pub corner_correction: Fx,
    /// How far a dash is nudged across its way to clear the edge of a wall. 0 by default.
    #[state(default, sparse)]
    pub dash_correction: Fx,
    /// The layers whose moving bodies carry the character. All by default.
    pub platform_floor_layers: u32,
    /// The layers whose walls carry it while it touches them and has no floor. None by default.
    #[state(default, sparse)]
    pub platform_wall_layers: u32,
    /// The same for ceilings. None by default.
    #[state(default, sparse)]
    pub platform_ceiling_layers: u32,
    /// What leaving a moving platform adds to the velocity. All of it by default.
    pub platform_on_leave: PlatformOnLeave,
    /// In kilograms, up to 1,000,000,000. It weighs on a dynamic body underfoot, and takes its share of a blow. At 0,
    /// the default, the character weighs nothing and no blow moves it.
    pub mass: Fx,
    /// The most force on a dynamic body that the character walks into, in kg × units / s²; at least 0. 0 by default.
    pub push_force: Fx,
}

impl<V: Vector> CharacterSettings<V> {
    /// What the character keeps of the velocity of a platform that it leaves.
    #[doc(hidden)]
    pub fn kept_on_leaving(&self, platform_velocity: V) -> V {
        let up = self.up_direction;
        match self.platform_on_leave {
            PlatformOnLeave::AddUpwardVelocity if platform_velocity.dot(up).is_negative() => {
                platform_velocity.slide(up)
            }
            PlatformOnLeave::AddVelocity | PlatformOnLeave::AddUpwardVelocity => platform_velocity,
            PlatformOnLeave::DoNothing => V::ZERO,
        }
    }

    /// The defaults, given those that depend on the units and axes.
    #[doc(hidden)]
    pub fn new(up_direction: V, safe_margin: Fx, floor_snap_length: Fx) -> Self {
        Self {
            up_direction,
            up_from_gravity: false,
            motion_mode: MotionMode::Grounded,
            floor_max_angle: Fx::FRAC_PI_4,
            floor_snap_length,
            floor_stop_on_slope: true,
            floor_constant_speed: false,
            floor_block_on_wall: true,
            wall_min_slide_angle: Fx::PI / 12,
            safe_margin,
            max_slides: 4,
            step_height: Fx::ZERO,
            corner_correction: Fx::ZERO,
            dash_correction: Fx::ZERO,
            platform_floor_layers: u32::MAX,
            platform_wall_layers: 0,
            platform_ceiling_layers: 0,
            platform_on_leave: PlatformOnLeave::AddVelocity,
            mass: Fx::ZERO,
            push_force: Fx::ZERO,
        }
    }
}
