//! Describes areas, and the gravity, air and water in them.

use detsim_fixmath::Fx;

use super::Builder;
use crate::base::{AreaSettings, kind};
use crate::geometry::Dimension;
use crate::state::{Air, AreaGravity, Falloff, GravityMode, RoleSpec, ShapeSource, VolumeSettings, Water};

impl<D: Dimension> Builder<D, kind::Area> {
    /// An area with one shape.
    pub fn new(shape: impl Into<ShapeSource<D>>) -> Self {
        Self::empty().shape(shape)
    }

    /// An area with no shapes yet.
    pub fn empty() -> Self {
        Self::with_role(RoleSpec::Area)
    }

    /// Changes any of the settings for what it listens for.
    pub fn configure(self, change: impl FnOnce(&mut AreaSettings)) -> Self {
        self.with(|spec| change(&mut spec.body.area))
    }

    /// Sets whether it also hears what [passes through it](AreaSettings::swept_overlaps) within one step.
    pub fn swept_overlaps(self, swept: bool) -> Self {
        self.configure(|settings| settings.swept_overlaps = swept)
    }

    /// Changes any of the settings for what it does to bodies.
    pub fn configure_volume(self, change: impl FnOnce(&mut VolumeSettings<D>)) -> Self {
        self.with(|spec| change(&mut spec.body.volume))
    }

    /// Sets whose gravity and water count where areas overlap: the higher one's. The default is 0.
    pub fn priority(self, priority: i32) -> Self {
        self.configure_volume(|volume| volume.priority = priority)
    }

    fn with_gravity(self, change: impl FnOnce(&mut AreaGravity<D>)) -> Self {
        self.configure_volume(|volume| change(volume.gravity.get_or_insert_default()))
    }

    fn with_air(self, change: impl FnOnce(&mut Air<D>)) -> Self {
        self.configure_volume(|volume| change(volume.air.get_or_insert_default()))
    }

    fn with_water(self, change: impl FnOnce(&mut Water<D>)) -> Self {
        self.configure_volume(|volume| change(volume.water.get_or_insert_default()))
    }

    /// Gives it gravity in one direction, in units/s² along its own axes. By default that replaces the world's.
    ///
    /// ```
    /// # use detsim2d::*;
    /// let mut world = World::default();
    /// world.add(Area::new(Shape::rectangle(100, 400)).gravity(vec2(0, -500)))?;
    /// assert_eq!([0, 60].map(|x| world.gravity_at(vec2(x, 0))), [vec2(0, -500), vec2(0, 980)]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn gravity(self, gravity: D::Vector) -> Self {
        self.with_gravity(|own| own.uniform = gravity)
    }

    /// Gives it gravity towards its center, in units/s². A negative strength repels.
    pub fn point_gravity(self, strength: impl Into<Fx>) -> Self {
        self.with_gravity(|own| own.strength = strength.into())
    }

    /// Sets the point that its point gravity pulls towards, in its own frame. The default is its origin.
    pub fn gravity_center(self, center: D::Vector) -> Self {
        self.with_gravity(|own| own.center = center)
    }

    /// Sets how its point gravity weakens with distance. By default it does not.
    pub fn gravity_falloff(self, falloff: Falloff) -> Self {
        self.with_gravity(|own| own.falloff = falloff)
    }

    /// Sets whether its gravity replaces other gravity, as it does by default, or adds to it.
    pub fn gravity_mode(self, mode: GravityMode) -> Self {
        self.with_gravity(|own| own.mode = mode)
    }

    /// Gives it [air](Air) that moves, in units/s along its own axes. Bodies follow by its drag, which is 1 by default.
    pub fn wind(self, velocity: D::Vector) -> Self {
        self.with_air(|air| air.wind = velocity)
    }

    /// Gives it [air](Air) in which a velocity and a spin decay as e^(−drag × seconds).
    pub fn drag(self, linear: impl Into<Fx>, angular: impl Into<Fx>) -> Self {
        self.with_air(|air| (air.drag, air.angular_drag) = (linear.into(), angular.into()))
    }

    /// Fills it with [water](Water) of a density, in kg/m² in 2D and kg/m³ in 3D. Bodies that are less dense float.
    pub fn water(self, density: impl Into<Fx>) -> Self {
        self.with_water(|water| water.density = density.into())
    }

    /// Sets the velocity of its water, in units/s along its own axes.
    pub fn current(self, velocity: D::Vector) -> Self {
        self.with_water(|water| water.current = velocity)
    }

    /// Sets the linear and angular [drag](Water::drag) of its water. Both are 2 by default.
    pub fn water_drag(self, linear: impl Into<Fx>, angular: impl Into<Fx>) -> Self {
        self.with_water(|water| (water.drag, water.angular_drag) = (linear.into(), angular.into()))
    }
}
