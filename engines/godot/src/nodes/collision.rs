//! What a character has touched.

use super::prelude::*;

/// One touch, as it was when it was asked for.
pub struct Touch<D: Space> {
    collider: Option<InstanceId>,
    shape: Option<InstanceId>,
    position: D::Vector,
    normal: D::Vector,
    collider_velocity: D::Vector,
    travel: D::Vector,
    remainder: D::Vector,
}

impl<D: Space> Touch<D> {
    fn new(live: &Live<D>, collider: ColliderRef, position: D::Vector, normal: D::Vector) -> Self {
        let instance = |id| live.node_of(id).map(|node| node.instance_id());
        let collider_velocity = match (live.world.rigid_body(collider.body), live.world.character(collider.body)) {
            (Ok(body), _) => body.velocity_at(position),
            (_, Ok(character)) => character.real_velocity(),
            _ => D::Vector::ZERO,
        };
        let (collider, shape) = (instance(collider.body), instance(collider.shape));
        Self {
            collider,
            shape,
            position,
            normal,
            collider_velocity,
            travel: D::Vector::ZERO,
            remainder: D::Vector::ZERO,
        }
    }

    pub fn of_slide(live: &Live<D>, touch: &SlideCollision<D::Vector, ColliderRef>) -> Self {
        Self::new(live, touch.collider, touch.position, touch.normal)
    }

    pub fn of_move(live: &Live<D>, touch: &KinematicCollision<D::Vector, ColliderRef>) -> Self {
        let (travel, remainder) = (touch.travel, touch.remainder);
        Self { travel, remainder, ..Self::new(live, touch.collider, touch.position, touch.normal) }
    }
}

/// The angle between two directions, from 0 to π.
pub fn angle_between<D: Space>(first: D::Vector, second: D::Vector) -> f64 {
    let (first, second) = (first.normalized(), second.normalized());
    D::Rotation::moment(first, second).length().atan2(first.dot(second)).to_f64()
}

macro_rules! kinematic_collision {
    ($dim:tt) => {
        in_dimension! {
            DetKinematicCollision, $dim,

            /// A surface that a character has touched.
            ///
            /// It comes from `move_and_collide`, `get_slide_collision` or a probe. It cannot be a state variable: keep
            /// its values instead.
            #[derive(GodotClass)]
            #[class(no_init)]
            pub struct [<DetKinematicCollision $dim>] {
                touch: Touch<D>,
            }

            impl [<DetKinematicCollision $dim>] {
                pub fn new(touch: Touch<D>) -> Gd<Self> {
                    Gd::from_object(Self { touch })
                }
            }

            #[godot_api]
            impl [<DetKinematicCollision $dim>] {
                /// The body that it touched, or the tile map or mesh.
                #[func]
                fn get_collider(&self) -> Option<Gd<Node>> {
                    existing(self.touch.collider)
                }

                /// That body's shape node.
                #[func]
                fn get_collider_shape(&self) -> Option<Gd<Node>> {
                    existing(self.touch.shape)
                }

                /// That body's own velocity at the point, in units/s. It leaves out moves made by setting a position.
                #[func]
                fn get_collider_velocity(&self) -> GodotVector {
                    self.touch.collider_velocity.to_godot()
                }

                /// The global point on the surface.
                #[func]
                fn get_position(&self) -> GodotVector {
                    self.touch.position.to_godot()
                }

                /// The surface's outward normal.
                #[func]
                fn get_normal(&self) -> GodotVector {
                    self.touch.normal.to_godot()
                }

                /// The angle between the normal and a direction, in radians.
                #[func]
                fn get_angle(&self, #[opt(default = GodotVector::UP)] up_direction: GodotVector) -> f64 {
                    let up = exact(up_direction).map_err(|mistake| mistake.about("get_angle").report());
                    up.map_or(0.0, |up| angle_between::<D>(self.touch.normal, up))
                }

                /// How far the character moved before it touched. It is zero for a slide collision.
                #[func]
                fn get_travel(&self) -> GodotVector {
                    self.touch.travel.to_godot()
                }

                /// The part of the motion that was left. It is zero for a slide collision.
                #[func]
                fn get_remainder(&self) -> GodotVector {
                    self.touch.remainder.to_godot()
                }
            }
        }
    };
}

kinematic_collision!(2D);
kinematic_collision!(3D);
