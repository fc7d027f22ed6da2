//! The kinds of joint.

use detsim::fixmath::{Vec2, Vec3};
use godot::prelude::NodePath;

use super::joint::{self, Anchor, JointRecipe, Motion, layout};
use super::prelude::*;

/// The length of a rope or a spring.
macro_rules! span {
    () => {
        Access {
            get: |live| Ok(live.joint()?.settings().length.unwrap_or_default()),
            set: |live, length| live.joint()?.configure(|settings| settings.length = Some(length)).done(),
        }
    };
}

macro_rules! hinge {
    ($dim:tt, $(#[$($class_attribute:tt)*])* $class:ident = $recipe:expr;) => {
        rigid_joint_class! {
            $dim, $(#[$($class_attribute)*])* $class = $recipe;
            layout {}
            properties {
                /// The torque that resists its turning, in kg × units² / s².
                #[export(range = (0.0, 100000.0, 0.01, or_greater))]
                friction: Fx = setting!(joint.friction);

                /// Whether its angle stays between the two limits.
                #[export_group(name = "Angular Limit", prefix = "angular_limit_")]
                #[export]
                angular_limit_enabled: bool = extra!(motions.is_limited);
                /// Its least angle, in radians from where it was made.
                #[export(range = (-180.0, 180.0, 0.1, or_less, or_greater, radians_as_degrees))]
                angular_limit_lower: Fx = extra!(motions.lower);
                /// Its greatest angle. If that is below the least, it has no limits.
                #[export(range = (-180.0, 180.0, 0.1, or_less, or_greater, radians_as_degrees))]
                angular_limit_upper: Fx = extra!(motions.upper);

                /// Whether a motor turns it.
                #[export_group(name = "Motor", prefix = "motor_")]
                #[export]
                motor_enabled: bool = extra!(motions.is_driven);
                /// The motor's speed, in rad/s. 0 is a brake.
                #[export(range = (-720.0, 720.0, 0.1, or_less, or_greater, radians_as_degrees))]
                motor_target_velocity: Fx = extra!(motions.speed);
                /// The motor's most torque, in kg × units² / s². At 0 it has no limit.
                #[export(range = (0.0, 100000.0, 0.01, or_greater))]
                motor_max_torque: Option<Fx> = setting!(joint.max_force);
            }
            methods {
                /// How far it has turned since it was made, in radians.
                #[func]
                fn get_angle(&self) -> f64 {
                    self.read(|live| Ok(live.joint()?.angle().to_f64()))
                }
            }
        }
    };
}

hinge! {
    2D,
    /// Pins two bodies together at its position, and lets them turn.
    DetPinJoint = JointRecipe::<D> { motion: Some(Motion::default()), ..JointRecipe::new(JointKind::Hinge) };
}

hinge! {
    3D,
    /// Lets two bodies turn about its Z axis, as a door does. As in Godot, a positive angle is clockwise seen from +Z.
    DetHingeJoint = JointRecipe::<D> {
        axis: Some(-Vec3::unit(2)),
        motion: Some(Motion { speed: Fx::ONE, ..Motion::between(-Fx::FRAC_PI_2, Fx::FRAC_PI_2) }),
        ..JointRecipe::new(JointKind::Hinge)
    };
}

rigid_joint_class! {
    3D,
    /// Pins two bodies together at its position, and lets them turn in every way.
    DetPinJoint = JointRecipe::<D>::new(JointKind::Ball);
    layout {}
    properties {
        /// The torque that resists its turning, in kg × m² / s².
        #[export(range = (0.0, 1000.0, 0.01, or_greater))]
        friction: Fx = setting!(joint.friction);
    }
    methods {}
}

rigid_joint_class! {
    3D,
    /// A ball joint that swings within a cone around its X axis and twists about it, as a shoulder does.
    DetConeTwistJoint = JointRecipe::<D> {
        axis: Some(Vec3::unit(0)),
        axle: Some(Vec3::unit(2)),
        prepare: |_, builder| Ok(builder.cone_angle(Fx::FRAC_PI_4)),
        ..JointRecipe::new(JointKind::Ball)
    };
    layout {}
    properties {
        /// How far it swings from its axis, in radians.
        #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
        swing_span: Fx = Access {
            get: |live| Ok(live.joint()?.settings().cone_angle.unwrap_or(Fx::PI)),
            set: |live, span| live.joint()?.configure(|settings| settings.cone_angle = Some(span.min(Fx::PI))).done(),
        };
        /// How far it twists each way, in radians. From half a turn on it is free.
        #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
        twist_span: Fx = Access {
            get: |live| Ok(live.joint()?.settings().limits.map_or(Fx::PI, |[_, upper]| upper)),
            set: |live, span| {
                live.joint()?.configure(|settings| settings.limits = (span < Fx::PI).then_some([-span, span])).done()
            },
        };
        /// The torque that resists its turning, in kg × m² / s².
        #[export(range = (0.0, 1000.0, 0.01, or_greater))]
        friction: Fx = setting!(joint.friction);
    }
    methods {}
}

rigid_joint_class! {
    2D,
    /// Lets a point of body B slide in a groove of body A, and B turn freely. The groove runs along its Y axis.
    DetGrooveJoint = JointRecipe::<D> {
        anchor: Anchor::Below("initial_offset"),
        axis: Some(Vec2::unit(1)),
        prepare: |node, builder| {
            let length = node.map(|node| layout::<D, Fx>(node, "length")).transpose()?.unwrap_or_default();
            Ok(builder.linear_x(JointAxis::limited(0, length)).angular_z(JointAxis::FREE))
        },
        ..JointRecipe::new(JointKind::General)
    };
    layout {
        /// The length of the groove, which starts at the joint's position.
        length: f64 = 50.0;
        /// How far along the groove it holds body B at first.
        initial_offset: f64 = 25.0;
    }
    properties {}
    methods {}
}

joint_class! {
    2D,
    /// A spring from its position on body A, along its Y axis, to body B.
    DetDampedSpringJoint = JointRecipe::<D> { anchor: Anchor::Below("length"), ..JointRecipe::new(JointKind::Spring) };
    layout {
        /// How far along its Y axis it holds body B.
        length: f64 = 50.0;
    }
    properties {
        /// The length to which it springs back. If that is 0 when it enters a match, it takes its `length`.
        #[export(range = (0.0, 1000.0, 0.01, or_greater))]
        rest_length: Fx = span!();
    }
    methods {}
}

macro_rules! tie {
    ($dim:tt, $(#[$($class_attribute:tt)*])* $class:ident = $kind:ident;) => {
        joint_class! {
            $dim,
            $(#[$($class_attribute)*])*
            ///
            /// It runs from its own position, on body A or the world, to `anchor_b` on body B. It also swings a
            /// character from the world, or from a body that is not rigid.
            $class = JointRecipe::<D> { anchor: Anchor::OnBody, ..JointRecipe::new(JointKind::$kind) };
            layout {
                /// Where it holds body B, in that body's frame.
                anchor_b: GodotVector = GodotVector::ZERO;
            }
            properties {
                /// Its length, which ticks may change to reel it in. If that is 0 when it enters a match, it takes the
                /// distance between its ends.
                #[export(range = (0.0, 1000.0, 0.01, or_greater))]
                length: Fx = span!();
            }
            methods {}
        }
    };
}

macro_rules! joints {
    ($dim:tt) => {
        rigid_joint_class! {
            $dim,
            /// Holds two bodies together, as they are when it is made.
            DetWeldJoint = JointRecipe::<D>::new(JointKind::Weld);
            layout {}
            properties {}
            methods {}
        }

        rigid_joint_class! {
            $dim,
            /// Lets a body slide along its X axis without turning, as a piston does.
            DetSliderJoint = {
                let meter = WorldSettings::<D>::default().units_per_meter;
                let motion = Some(Motion { is_limited: true, ..Motion::between(-meter, meter) });
                JointRecipe::<D> { axis: Some(Linear::unit(0)), motion, ..JointRecipe::new(JointKind::Slider) }
            };
            layout {}
            properties {
                /// The force that resists its travel, in kg × units / s².
                #[export(range = (0.0, 100000.0, 0.01, or_greater))]
                friction: Fx = setting!(joint.friction);

                /// Its least travel, from where it was made.
                #[export_group(name = "Linear Limit", prefix = "linear_limit_")]
                #[export]
                linear_limit_lower_distance: Fx = extra!(motions.lower);
                /// Its greatest travel. If that is below the least, it has no limits.
                #[export]
                linear_limit_upper_distance: Fx = extra!(motions.upper);

                /// Whether a motor moves it.
                #[export_group(name = "Motor", prefix = "motor_")]
                #[export]
                motor_enabled: bool = extra!(motions.is_driven);
                /// The motor's speed, in units/s. 0 is a brake.
                #[export]
                motor_target_velocity: Fx = extra!(motions.speed);
                /// The motor's most force, in kg × units / s². At 0 it has no limit.
                #[export(range = (0.0, 100000.0, 0.01, or_greater))]
                motor_max_force: Option<Fx> = setting!(joint.max_force);
            }
            methods {
                /// How far it has slid since it was made.
                #[func]
                fn get_travel(&self) -> f64 {
                    self.read(|live| Ok(live.joint()?.travel().to_f64()))
                }
            }
        }

        tie! {
            $dim,
            /// A rope, which keeps two points at most its length apart, and can go slack.
            DetRopeJoint = Rope;
        }

        tie! {
            $dim,
            /// A spring, which pushes or pulls two points to its length apart. With a `stiffness` of 0 it is a rod.
            DetSpringJoint = Spring;
        }
    };
}

joints!(2D);
joints!(3D);
