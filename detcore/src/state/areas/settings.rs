//! What an area does to the bodies in it.

use detsim_fixmath::{Fx, Vector};
use detsim_snapshot::State;

use crate::base::Error;
use crate::base::limits::{self, MAX_DENSITY, MIN_DENSITY, require};
use crate::geometry::Dimension;

/// What an area does to the bodies in it whose layers meet its mask. By default, nothing.
///
/// Directions are along the area's own axes. They turn and mirror with it, and scale does not change their length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct VolumeSettings<D: Dimension> {
    /// Where areas overlap, a higher one's gravity or water takes the place of a lower one's. 0 by default.
    pub priority: i32,
    /// It acts on a body whose center of mass is inside.
    pub gravity: Option<AreaGravity<D>>,
    /// It acts on a body whose center of mass is inside.
    pub air: Option<Air<D>>,
    /// It acts on as much of a body as is inside.
    pub water: Option<Water<D>>,
}

impl<D: Dimension> VolumeSettings<D> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.gravity.as_ref().map_or(Ok(()), AreaGravity::check)?;
        self.air.as_ref().map_or(Ok(()), Air::check)?;
        self.water.as_ref().map_or(Ok(()), Water::check)
    }
}

/// An area's gravity: the sum of a directional part and a pull towards a point. The default is weightlessness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct AreaGravity<D: Dimension> {
    /// The part that is the same throughout, in units/s² and within ±10,000,000.
    pub uniform: D::Vector,
    /// The pull towards `center`, in units/s² and within ±10,000,000. A negative one repels.
    pub strength: Fx,
    /// A point in the area's own frame.
    pub center: D::Vector,
    /// How the pull weakens with the distance from `center`.
    pub falloff: Falloff,
    /// Whether it takes the place of other gravity, or adds to it.
    pub mode: GravityMode,
}

impl<D: Dimension> AreaGravity<D> {
    fn check(&self) -> Result<(), Error> {
        limits::check_speed("an area's gravity", self.uniform)?;
        limits::check_speed("an area's point gravity", self.strength)?;
        limits::check_offset("an area's gravity center", self.center)?;
        match self.falloff {
            Falloff::None => Ok(()),
            Falloff::Linear(distance) | Falloff::InverseSquare(distance) => {
                limits::check_size("a falloff's distance", distance)
            }
        }
    }
}

/// How a pull weakens with distance. The area's largest scale multiplies each length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum Falloff {
    /// It does not.
    #[default]
    None,
    /// From full strength at the center to nothing at this distance.
    Linear(Fx),
    /// It has full strength up to this distance, such as a planet's radius, and a quarter of that at twice as far.
    InverseSquare(Fx),
}

impl Falloff {
    /// What is left of a pull at a `distance` from the center of an area with some `scale`.
    pub(crate) fn weaken(self, strength: Fx, distance: Fx, scale: Fx) -> Fx {
        match self {
            Self::Linear(end) if distance < end * scale => strength.mul_div(end * scale - distance, end * scale),
            Self::Linear(_) => Fx::ZERO,
            Self::InverseSquare(full) if distance > full * scale => {
                strength.mul_div(full * scale, distance).mul_div(full * scale, distance)
            }
            Self::None | Self::InverseSquare(_) => strength,
        }
    }
}

/// How an area's gravity meets other gravity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum GravityMode {
    /// It replaces the world's, and that of areas with a lower priority. Two of one priority give their mean.
    #[default]
    Replace,
    /// It adds to the rest, unless an area with a higher priority replaces it.
    Combine,
}

/// Air that drags bodies towards its own velocity, whatever they weigh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct Air<D: Dimension> {
    /// Its velocity, in units/s and within ±10,000,000. Zero by default.
    pub wind: D::Vector,
    /// A body's velocity through it decays as e^(−drag × seconds); from 0 to 1,000,000. 1 by default.
    pub drag: Fx,
    /// The same for a body's spin. 0 by default.
    pub angular_drag: Fx,
}

impl<D: Dimension> Default for Air<D> {
    fn default() -> Self {
        Self { wind: D::Vector::ZERO, drag: Fx::ONE, angular_drag: Fx::ZERO }
    }
}

impl<D: Dimension> Air<D> {
    fn check(&self) -> Result<(), Error> {
        limits::check_speed("wind", self.wind)?;
        limits::check_factor("the air's drag", self.drag)?;
        limits::check_factor("the air's angular drag", self.angular_drag)
    }
}

/// A liquid, which lifts a body by the weight of what that displaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct Water<D: Dimension> {
    /// In kg/m² in 2D and kg/m³ in 3D, as a body's is; from 0.000001 to 1,000,000. 1,000 by default.
    pub density: Fx,
    /// Its velocity, in units/s and within ±10,000,000. Zero by default.
    pub current: D::Vector,
    /// The velocity through it of a body that displaces its own mass decays as e^(−drag × seconds). A denser body
    /// feels less. From 0 to 1,000,000; 2 by default.
    pub drag: Fx,
    /// The same for a body's spin. 2 by default.
    pub angular_drag: Fx,
}

impl<D: Dimension> Default for Water<D> {
    fn default() -> Self {
        let drag = Fx::from_int(2);
        Self { density: Fx::from_int(1000), current: D::Vector::ZERO, drag, angular_drag: drag }
    }
}

impl<D: Dimension> Water<D> {
    fn check(&self) -> Result<(), Error> {
        let is_density = (MIN_DENSITY..=MAX_DENSITY).contains(&self.density);
        require(is_density, "the water's density", "from 0.000001 to 1,000,000")?;
        limits::check_speed("current", self.current)?;
        limits::check_factor("the water's drag", self.drag)?;
        limits::check_factor("the water's angular drag", self.angular_drag)
    }
}
