//! Queries, and the settings of a whole world.

use detsim::fixmath::{Pose, Quat, Rot2, Vec2, Vec3, fx};
use godot::classes::{Shape2D, Shape3D};
use godot::prelude::{Transform2D, Transform3D};

use super::filter::Options;
use super::prelude::*;
use crate::numbers::from_basis;
use crate::shapes::{bake_2d, bake_3d};
use crate::stage::Cast;

fn scaled() -> Mistake {
    Mistake::new("its transform must not scale or mirror. Change the size of the shape instead")
}

fn pose_2d(transform: Transform2D) -> Outcome<Pose<Rot2>> {
    let (x, y) = (exact::<Vec2>(transform.a)?, exact::<Vec2>(transform.b)?);
    let is_rigid = (x.length() - 1).abs() < fx!(0.001) && y.distance_to(Vec2::new(-x.y, x.x)) < fx!(0.001);
    let pose = Pose::new(exact(transform.origin)?, Rot2::from_angle(x.y.atan2(x.x)));
    is_rigid.then_some(pose).ok_or_else(scaled)
}

fn pose_3d(transform: Transform3D) -> Outcome<Pose<Quat>> {
    let (rotation, scale) = from_basis(transform.basis, Vec3::ONE)?;
    let pose = Pose::new(exact(transform.origin)?, rotation);
    (scale.distance_to(Vec3::ONE) < fx!(0.001)).then_some(pose).ok_or_else(scaled)
}

fn describe_hit<D: Space>(hit: Option<QueryHit<D::Vector>>, cast: &Cast) -> VarDictionary {
    let Some(hit) = hit else { return VarDictionary::new() };
    let collider = cast.node_of::<D>(hit.collider.body);
    dictionary([
        ("position", hit.position.to_godot().to_variant()),
        ("normal", hit.normal.to_godot().to_variant()),
        ("fraction", hit.fraction.to_f64().to_variant()),
        ("collider", collider.to_variant()),
        ("collider_id", collider.map_or(0, |node| node.instance_id().to_i64()).to_variant()),
        ("collider_shape", cast.node_of::<D>(hit.collider.shape).to_variant()),
    ])
}

fn describe_found<D: Space>(found: Vec<NodeId>, cast: &Cast) -> Array<VarDictionary> {
    let describe = |node: Gd<Node>| {
        dictionary([("collider", node.to_variant()), ("collider_id", node.instance_id().to_i64().to_variant())])
    };
    found.into_iter().filter_map(|id| cast.node_of::<D>(id)).map(describe).collect()
}

fn given<T>(shape: Option<T>) -> Outcome<T> {
    shape.ok_or_else(|| Mistake::new("the shape is null"))
}

macro_rules! space {
    ($dim:tt, $($methods:tt)*) => {
        in_dimension! {
            DetSpace, $dim,

            /// Asks the running match what is where, and changes its gravity and its stage walls.
            ///
            /// A query takes a dictionary of options: `collision_mask` (every layer), `exclude` (an array of nodes),
            /// `collide_with_bodies` (true), `collide_with_areas` (false), a ray's `hit_from_inside` (false), and a
            /// shape cast's `ignore_start` (false), which skips what it starts against.
            #[derive(GodotClass)]
            #[class(no_init, base = Object)]
            pub struct [<DetSpace $dim>] {}

            fn query<R: Default>(
                method: &str,
                options: &Options,
                work: impl FnOnce(&World<D>, QueryFilter, &Cast) -> Outcome<R>,
            ) -> R {
                let filtered = |world: &World<D>, cast: &Cast| options.with_filter::<D, R>(cast, |it| work(world, it, cast));
                access::query([stringify!([<DetSpace $dim>]), method], filtered).unwrap_or_default()
            }

            fn change(method: &str, work: impl FnOnce(&mut World<D>) -> Outcome) {
                access::change_world([stringify!([<DetSpace $dim>]), method], work);
            }

            #[godot_api]
            impl [<DetSpace $dim>] {
                /// The nearest hit between two global points: its `position`, `normal`, `fraction` of the way,
                /// `collider`, `collider_id` and `collider_shape`. It is empty if there is none.
                #[func]
                fn intersect_ray(
                    from: GodotVector,
                    to: GodotVector,
                    #[opt(default = &Options::default())] options: Options,
                ) -> VarDictionary {
                    query("intersect_ray", &options, |world, filter, cast| {
                        Ok(describe_hit::<D>(world.ray_cast(exact(from)?, exact(to)?, filter)?, cast))
                    })
                }

                /// The same for a convex shape that moves from a global transform by `motion`, without turning.
                #[func]
                fn cast_shape(
                    shape: Option<Gd<[<Shape $dim>]>>,
                    transform: GodotTransform,
                    motion: GodotVector,
                    #[opt(default = &Options::default())] options: Options,
                ) -> VarDictionary {
                    query("cast_shape", &options, |world, filter, cast| {
                        let (shape, pose) = ([<bake_ $dim:lower>](&given(shape)?)?, [<pose_ $dim:lower>](transform)?);
                        Ok(describe_hit::<D>(world.shape_cast(&shape, pose, exact(motion)?, filter)?, cast))
                    })
                }

                /// The `collider` and `collider_id` of each body that contains a global point, oldest first.
                #[func]
                fn intersect_point(
                    position: GodotVector,
                    #[opt(default = &Options::default())] options: Options,
                ) -> Array<VarDictionary> {
                    query("intersect_point", &options, |world, filter, cast| {
                        let mut found = Vec::new();
                        world.intersect_point(exact(position)?, filter, &mut found)?;
                        Ok(describe_found::<D>(found, cast))
                    })
                }

                /// The same for each body that a convex shape touches at a global transform.
                #[func]
                fn intersect_shape(
                    shape: Option<Gd<[<Shape $dim>]>>,
                    transform: GodotTransform,
                    #[opt(default = &Options::default())] options: Options,
                ) -> Array<VarDictionary> {
                    query("intersect_shape", &options, |world, filter, cast| {
                        let (shape, pose) = ([<bake_ $dim:lower>](&given(shape)?)?, [<pose_ $dim:lower>](transform)?);
                        let mut found = Vec::new();
                        world.intersect_shape(&shape, pose, filter, &mut found)?;
                        Ok(describe_found::<D>(found, cast))
                    })
                }

                /// The match's gravity, in units/s².
                #[func]
                fn get_gravity() -> GodotVector {
                    query("get_gravity", &Options::default(), |world, _, _| Ok(world.settings().gravity.to_godot()))
                }

                /// Changes it, in a tick, and wakes every body.
                #[func]
                fn set_gravity(gravity: GodotVector) {
                    change("set_gravity", |world| world.set_gravity(exact(gravity)?).done());
                }

                /// Sets the least and the greatest X that a pushbox may reach, in a tick. They may follow the camera.
                #[func]
                fn set_stage_walls(least: f64, greatest: f64) {
                    change("set_stage_walls", |world| world.set_stage_walls(Some([exact(least)?, exact(greatest)?])).done());
                }

                /// Takes the stage walls away, in a tick.
                #[func]
                fn clear_stage_walls() {
                    change("clear_stage_walls", |world| world.set_stage_walls(None).and(world.set_stage_depth(None)).done());
                }

                $($methods)*
            }
        }
    };
}

space!(2D,);
space! {
    3D,
    /// The same as `set_stage_walls`, for Z.
    #[func]
    fn set_stage_depth(least: f64, greatest: f64) {
        change("set_stage_depth", |world| world.set_stage_depth(Some([exact(least)?, exact(greatest)?])).done());
    }
}
