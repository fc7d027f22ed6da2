//! The bodies that nothing pushes: static and animatable ones.

use godot::classes::PhysicsMaterial;

use super::prelude::*;

macro_rules! fixed_bodies {
    ($dim:tt) => {
        collision_object! {
            $dim,
            /// A body that stays where it is put, such as a floor or a wall.
            ///
            /// Give it collision shapes as children. A tick may place it elsewhere, but it then carries and pushes
            /// nothing: a moving platform is an animatable body.
            DetStaticBody = Builder::<D, kind::Static>::empty(), warnings = warnings::of_body;
            fields {}
            properties {
                /// Its friction and bounce. Without one they are 0.5 and 0. `rough` and `absorbent` are ignored.
                #[export]
                physics_material_override: Option<Gd<PhysicsMaterial>> = material_of!(static_body);
                /// Makes it a conveyor, whose surface runs at this many units/s along the body's own axes.
                #[export]
                constant_linear_velocity: Linear = accessors!(static_body.surface_velocity, set_surface_velocity);
            }
            methods {}
        }

        collision_object! {
            $dim,
            /// A moving platform or a door: a kinematic body, which pushes other bodies and carries characters.
            ///
            /// Set its position in `_tick`, and it travels there in that tick. Or give it a velocity.
            DetAnimatableBody = Builder::<D, kind::Rigid>::empty().kinematic(), warnings = warnings::of_body;
            fields {}
            properties {
                /// Its friction and bounce. Without one they are 0.5 and 0. `rough` and `absorbent` are ignored.
                #[export]
                physics_material_override: Option<Gd<PhysicsMaterial>> = material_of!(rigid);
                /// Makes it a conveyor, whose surface runs at this many units/s along the body's own axes.
                #[export]
                constant_linear_velocity: Linear = accessors!(rigid.surface_velocity, set_surface_velocity);
                /// The velocity at which it moves by itself, in units/s.
                #[export]
                linear_velocity: Linear = accessors!(rigid.linear_velocity, set_linear_velocity);
                /// The rate at which it turns by itself, in rad/s.
                #[export]
                angular_velocity: Angular = accessors!(rigid.angular_velocity, set_angular_velocity);
            }
            methods {}
        }
    };
}

fixed_bodies!(2D);
fixed_bodies!(3D);
