//! Joints, as a game describes them.

use detsim_fixmath::{Fx, Vector};
use detsim_snapshot::State;

use crate::base::limits::require;
use crate::base::{Error, limits};
use crate::geometry::Dimension;

/// The stiffness of springs, wheels and targets unless they are given another, in Hz.
const FIRM: Fx = Fx::from_int(5);

/// What a joint holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum JointKind {
    /// The anchors stay together, and the body turns about `axis`.
    Hinge,
    /// The body keeps its pose relative to the other.
    Weld,
    /// The body travels along `axis`, and does not turn.
    Slider,
    /// The body spins about `axle`, and travels along `axis` on a spring.
    Wheel,
    /// The anchors stay at most `length` apart.
    Rope,
    /// The anchors stay `length` apart.
    Distance,
    /// A distance joint that is elastic by default.
    Spring,
    /// The anchor is pulled towards a point that the game moves.
    Target,
    /// The anchors stay together, and the body swings within a cone about `axis`, and twists. Only in 3D.
    Ball,
}

/// How a joint behaves. Each kind reads only the fields that apply to it. Angles are radians. Forces are in
/// kg × units / s², and torques in kg × units² / s²; neither may be negative.
///
/// ```
/// # use detsim2d::*;
/// let mut world = World::default();
/// let shelf = world.add(RigidBody::new(Shape::rectangle(100, 10)).at(50, 0))?;
/// let bracket = world.add(Joint::weld(shelf).at(0, 0).break_torque(100_000))?;
/// (0..30).for_each(|_| world.step());
/// assert!(!world.joint(bracket)?.is_broken());
///
/// world.joint_mut(bracket)?.configure(|settings| settings.break_torque = Some(fx!(10000)))?;
/// world.step();
/// assert_eq!(world.next_signal(), Some(Signal::JointBroken { node: bracket.into() }));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct JointSettings<D: Dimension> {
    /// Where it holds the body, in the body's frame. The origin by default.
    pub anchor: D::Vector,
    /// The same for the other body, or a point of the world. `None` takes the point where `anchor` now is, or for a
    /// rope, distance or spring the other body's origin.
    pub other_anchor: Option<D::Vector>,
    /// A direction in the other's frame. By default Z for a hinge, X for a slider, and up for a wheel or ball.
    pub axis: D::Vector,
    /// What a 3D wheel spins about, in the other's frame; turn it to steer. Z by default.
    pub axle: D::Vector,
    /// Of a rope, distance or spring, from 0 to 100,000,000. `None` takes the distance that the anchors now have.
    pub length: Option<Fx>,
    /// In Hz, whatever the mass: 1 is soft, 5 firm and 20 stiff. `None` is rigid, which is the default but for
    /// springs, wheels and targets. On a wheel it is the suspension's.
    pub stiffness: Option<Fx>,
    /// 0 oscillates freely, and 1, the default, never overshoots.
    pub damping_ratio: Fx,
    /// The least and greatest angle of a hinge or twist of a ball, from where it was made and at most a turn apart; or
    /// travel of a slider or wheel, from the other anchor. None by default.
    pub limits: Option<[Fx; 2]>,
    /// How far a ball swings from `axis`, from 0 to π. No limit by default.
    pub cone_angle: Option<Fx>,
    /// Turns a hinge or wheel, in rad/s, or moves a slider, in units/s. Off by default; 0 is a brake.
    pub motor_speed: Option<Fx>,
    /// The most force or torque of a motor or a target. No cap by default.
    pub max_force: Option<Fx>,
    /// The force past which it breaks. None by default.
    pub break_force: Option<Fx>,
    /// The torque past which it breaks. None by default.
    pub break_torque: Option<Fx>,
    /// Whether the two bodies collide. False by default.
    pub collide_connected: bool,
}

impl<D: Dimension> JointSettings<D> {
    pub(crate) fn new(kind: JointKind) -> Self {
        let last_axis = D::Vector::unit(D::Vector::AXES - 1);
        Self {
            anchor: D::Vector::ZERO,
            other_anchor: None,
            axis: match kind {
                JointKind::Wheel | JointKind::Ball => D::DEFAULTS.up,
                JointKind::Slider => D::Vector::unit(0),
                JointKind::Hinge
                | JointKind::Weld
                | JointKind::Rope
                | JointKind::Distance
                | JointKind::Spring
                | JointKind::Target => last_axis,
            },
            axle: last_axis,
            length: None,
            stiffness: matches!(kind, JointKind::Spring | JointKind::Wheel | JointKind::Target).then_some(FIRM),
            damping_ratio: Fx::ONE,
            limits: None,
            cone_angle: None,
            motor_speed: None,
            max_force: None,
            break_force: None,
            break_torque: None,
            collide_connected: false,
        }
    }

    pub(crate) fn turning_axis(&self, kind: JointKind) -> D::Vector {
        if kind == JointKind::Wheel { self.axle } else { self.axis }
    }

    /// Also brings the directions to unit length.
    pub(crate) fn check(&mut self, kind: JointKind) -> Result<(), Error> {
        require(kind != JointKind::Ball || D::Vector::AXES == 3, "a ball joint", "in a 3D world; use a hinge")?;
        self.axis = limits::checked_direction("axis", self.axis)?;
        self.axle = limits::checked_direction("axle", self.axle)?;
        limits::check_offset("anchor", self.anchor)?;
        limits::check_position("other_anchor", self.other_anchor.unwrap_or_default())?;
        limits::check_length("length", self.length.unwrap_or_default())?;
        limits::check_factor("damping_ratio", self.damping_ratio)?;
        let is_frequency = |hertz: Fx| hertz.is_positive() && hertz <= limits::MAX_FACTOR;
        require(self.stiffness.is_none_or(is_frequency), "stiffness", "above 0 and at most 1,000,000 Hz")?;
        let is_cone = |angle| (Fx::ZERO..=Fx::PI).contains(&angle);
        require(self.cone_angle.is_none_or(is_cone), "cone_angle", "from 0 to π radians")?;
        for (name, load) in
            [("max_force", self.max_force), ("break_force", self.break_force), ("break_torque", self.break_torque)]
        {
            require(!load.is_some_and(Fx::is_negative), name, "at least 0")?;
        }
        let ([lower, upper], speed) = (self.limits.unwrap_or_default(), self.motor_speed.unwrap_or_default());
        require(lower <= upper, "limits", "in rising order")?;
        if matches!(kind, JointKind::Hinge | JointKind::Ball) {
            let fits = (upper - lower).max(-lower).max(upper) <= Fx::TAU;
            require(fits, "limits", "within ±2π radians, and at most 2π apart")?;
        }
        limits::check_offset("limits", lower).and(limits::check_offset("limits", upper))?;
        let check_motor = if kind == JointKind::Slider { limits::check_speed } else { limits::check_spin };
        check_motor("motor_speed", speed)
    }
}
