//! Character bodies.

use super::collision::{DetKinematicCollision2D, DetKinematicCollision3D, Touch, angle_between};
use super::prelude::*;

/// Moves down to a floor within the snap length. A slide without velocity then finds that floor.
fn apply_floor_snap<D: Space>(live: &mut LiveMut<D>) -> Outcome {
    let mut body = live.character()?;
    if body.is_on_floor() {
        return Ok(());
    }
    let Some(floor) = body.probe_floor(D::Vector::ZERO, body.settings().floor_snap_length)? else { return Ok(()) };
    let velocity = body.velocity();
    body.move_and_collide(floor.travel)?;
    body.set_velocity(D::Vector::ZERO)?;
    body.move_and_slide();
    body.set_velocity(velocity).done()
}

/// Whether a motion would be blocked if the character stood `offset` from where it does.
fn test_move<D: Space>(live: &Live<D>, offset: D::Vector, motion: D::Vector) -> Outcome<bool> {
    if offset == D::Vector::ZERO {
        return Ok(live.character()?.test_move(motion)?.is_some());
    }
    let mut trial = live.world.clone();
    let mut body = trial.character_mut(live.id)?;
    body.teleport(body.global_position() + offset)?;
    Ok(body.test_move(motion)?.is_some())
}

macro_rules! character_body {
    ($dim:tt, $collision:ident) => {
        collision_object! {
            $dim,
            /// A body that its script moves, such as a player or an enemy.
            ///
            /// In `_tick`, set its `velocity` and call `move_and_slide`. Gravity is yours to add. Give it convex
            /// collision shapes as children.
            DetCharacterBody = Builder::<D, kind::Character>::empty(), warnings = warnings::of_moving_body;
            fields {}
            properties {
                /// The velocity that `move_and_slide` starts from and changes, in units/s.
                velocity: Linear = accessors!(character.velocity, set_velocity);
                /// Whether it knows floors and ceilings, or takes every surface for a wall, as in a top-down game.
                #[export(enum = (Grounded, Floating))]
                motion_mode: MotionMode = setting!(character.motion_mode);
                /// The direction that floors face.
                #[export]
                up_direction: Linear = setting!(character.up_direction);
                /// Whether each slide first points `up_direction` against the gravity where it is.
                #[export]
                up_from_gravity: bool = setting!(character.up_from_gravity);
                /// The most sweeps in one slide.
                #[export(range = (1.0, 255.0))]
                max_slides: u8 = setting!(character.max_slides);
                /// A floating character stops at a wall that it meets within this angle of head-on, in radians.
                #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
                wall_min_slide_angle: Fx = setting!(character.wall_min_slide_angle);
                /// The gap that it keeps from every surface. It may be 0.
                #[export(range = (0.0, 4.0, 0.001, or_greater))]
                safe_margin: Fx = setting!(character.safe_margin);

                /// Whether it stays put when it stands on a slope.
                #[export_group(name = "Floor", prefix = "floor_")]
                #[export]
                floor_stop_on_slope: bool = setting!(character.floor_stop_on_slope);
                /// Whether its speed along the floor is the same uphill and downhill.
                #[export]
                floor_constant_speed: bool = setting!(character.floor_constant_speed);
                /// Whether a slope that is too steep for a floor blocks its walk.
                #[export]
                floor_block_on_wall: bool = setting!(character.floor_block_on_wall);
                /// The steepest slope that is a floor, in radians.
                #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
                floor_max_angle: Fx = setting!(character.floor_max_angle);
                /// How far down it is pulled to stay on the floor.
                #[export(range = (0.0, 32.0, 0.001, or_greater))]
                floor_snap_length: Fx = setting!(character.floor_snap_length);

                /// The highest step that it walks up without a jump.
                #[export_group(name = "Steps and Corners")]
                #[export(range = (0.0, 32.0, 0.001, or_greater))]
                step_height: Fx = setting!(character.step_height);
                /// How far a jump is nudged sideways to clear the edge of a ceiling.
                #[export(range = (0.0, 32.0, 0.001, or_greater))]
                corner_correction: Fx = setting!(character.corner_correction);
                /// How far a sideways move is nudged to clear the edge of a wall. Set it only while dashing.
                #[export(range = (0.0, 32.0, 0.001, or_greater))]
                dash_correction: Fx = setting!(character.dash_correction);

                /// What it keeps of a platform's velocity when it leaves it.
                #[export_group(name = "Moving Platform", prefix = "platform_")]
                #[export(enum = (AddVelocity, AddUpwardVelocity, DoNothing))]
                platform_on_leave: PlatformOnLeave = setting!(character.platform_on_leave);
                /// The layers whose floors carry it.
                #[export([<flags_ $dim:lower _physics>])]
                platform_floor_layers: Layers = setting!(character.platform_floor_layers);
                /// The layers whose walls carry it while it has no floor.
                #[export([<flags_ $dim:lower _physics>])]
                platform_wall_layers: Layers = setting!(character.platform_wall_layers);
                /// The layers whose ceilings carry it while it has no floor.
                #[export([<flags_ $dim:lower _physics>])]
                platform_ceiling_layers: Layers = setting!(character.platform_ceiling_layers);

                /// Its mass in kg, with which it weighs on rigid bodies and shares their blows. At 0 it does neither.
                #[export_group(name = "Rigid Bodies")]
                #[export(range = (0.0, 1000.0, 0.001, or_greater, suffix = "kg"))]
                mass: Fx = setting!(character.mass);
                /// The most force with which it pushes a rigid body that it walks into, in kg × units / s².
                #[export(range = (0.0, 100000.0, 0.001, or_greater))]
                push_force: Fx = setting!(character.push_force);
            }
            methods {
                /// Surfaces are floors, walls or ceilings.
                #[constant]
                const MOTION_MODE_GROUNDED: i64 = 0;
                /// Every surface is a wall.
                #[constant]
                const MOTION_MODE_FLOATING: i64 = 1;
                /// It keeps all of a platform's velocity.
                #[constant]
                const PLATFORM_ON_LEAVE_ADD_VELOCITY: i64 = 0;
                /// It keeps all but a downward part.
                #[constant]
                const PLATFORM_ON_LEAVE_ADD_UPWARD_VELOCITY: i64 = 1;
                /// It keeps none of it.
                #[constant]
                const PLATFORM_ON_LEAVE_DO_NOTHING: i64 = 2;

                /// Moves by its `velocity` for one tick, and slides along what it meets. Returns whether it touched anything.
                #[func]
                fn move_and_slide(&self) -> bool {
                    self.write_motion("move_and_slide", |live| Ok(live.character()?.move_and_slide()))
                }

                /// Moves by `motion` until it meets a surface, and returns that, or null. With `test_only` it stays put.
                #[func]
                fn move_and_collide(
                    &self,
                    motion: GodotVector,
                    #[opt(default = false)] test_only: bool,
                ) -> Option<Gd<$collision>> {
                    let touch = if test_only {
                        self.look("move_and_collide", |live| {
                            Ok(live.character()?.test_move(exact(motion)?)?.map(|met| Touch::of_move(live, &met)))
                        })
                    } else {
                        self.write_motion("move_and_collide", |live| {
                            let met = live.character()?.move_and_collide(exact(motion)?)?;
                            Ok(met.map(|met| Touch::of_move(&live.read(), &met)))
                        })
                    };
                    touch.map($collision::new)
                }

                /// Whether it would meet a surface if it moved by `motion` from a global transform, of which only the
                /// origin counts. Any origin but its own costs a copy of the world.
                #[func]
                fn test_move(&self, from: GodotTransform, motion: GodotVector) -> bool {
                    self.look("test_move", |live| {
                        let offset = from.origin - self.base().get_global_position();
                        test_move(live, exact(offset)?, exact(motion)?)
                    })
                }

                /// Puts it on a floor that is within `floor_snap_length` below it. That replaces the last slide's results.
                #[func]
                fn apply_floor_snap(&self) {
                    self.write_motion("apply_floor_snap", apply_floor_snap);
                }

                /// Lets it fall through the one-way floor that it stands on. Lower floors still catch it.
                #[func]
                fn drop_through(&self) {
                    self.write_motion("drop_through", |live| live.character()?.drop_through().done());
                }

                /// Turns it the shortest way, so that its own up is against the gravity where it is.
                #[func]
                fn turn_upright(&self) {
                    self.write_motion("turn_upright", |live| live.character()?.turn_upright().done());
                }

                /// The wall that it would meet within `reach`, as for a wall jump, or null.
                #[func]
                fn probe_wall(&self, reach: GodotVector) -> Option<Gd<$collision>> {
                    self.look("probe_wall", |live| {
                        let met = live.character()?.probe_wall(exact(reach)?)?;
                        Ok(met.map(|met| $collision::new(Touch::of_move(live, &met))))
                    })
                }

                /// The floor within `depth` below it once it has gone `ahead`, or null at the edge of a drop.
                #[func]
                fn probe_floor(&self, ahead: GodotVector, depth: f64) -> Option<Gd<$collision>> {
                    self.look("probe_floor", |live| {
                        let met = live.character()?.probe_floor(exact(ahead)?, exact::<Fx>(depth)?)?;
                        Ok(met.map(|met| $collision::new(Touch::of_move(live, &met))))
                    })
                }

                /// The top of a wall within `reach`, if that is at most `height` above its feet and has room for it, or
                /// null. The result's travel takes it there.
                #[func]
                fn probe_ledge(&self, reach: GodotVector, height: f64) -> Option<Gd<$collision>> {
                    self.look("probe_ledge", |live| {
                        let met = live.character()?.probe_ledge(exact(reach)?, exact::<Fx>(height)?)?;
                        Ok(met.map(|met| $collision::new(Touch::of_move(live, &met))))
                    })
                }

                /// The gravity where it is, in units/s²: the session's, or that of the areas that it is in.
                #[func]
                fn get_gravity(&self) -> GodotVector {
                    self.look("get_gravity", |live| Ok(live.body()?.gravity().to_godot()))
                }

                /// Whether the last slide touched a floor.
                #[func]
                fn is_on_floor(&self) -> bool {
                    self.read(|live| Ok(live.character()?.is_on_floor()))
                }

                /// Whether the last slide touched a wall.
                #[func]
                fn is_on_wall(&self) -> bool {
                    self.read(|live| Ok(live.character()?.is_on_wall()))
                }

                /// Whether the last slide touched a ceiling.
                #[func]
                fn is_on_ceiling(&self) -> bool {
                    self.read(|live| Ok(live.character()?.is_on_ceiling()))
                }

                /// Whether it touched a floor, and no wall or ceiling.
                #[func]
                fn is_on_floor_only(&self) -> bool {
                    self.is_on_floor() && !self.is_on_wall() && !self.is_on_ceiling()
                }

                /// Whether it touched a wall, and no floor or ceiling.
                #[func]
                fn is_on_wall_only(&self) -> bool {
                    self.is_on_wall() && !self.is_on_floor() && !self.is_on_ceiling()
                }

                /// Whether it touched a ceiling, and no floor or wall.
                #[func]
                fn is_on_ceiling_only(&self) -> bool {
                    self.is_on_ceiling() && !self.is_on_floor() && !self.is_on_wall()
                }

                /// Whether it was inside other bodies, with no room to get out.
                #[func]
                fn is_crushed(&self) -> bool {
                    self.read(|live| Ok(live.character()?.is_crushed()))
                }

                /// The normal of the floor that it is on, or zero.
                #[func]
                fn get_floor_normal(&self) -> GodotVector {
                    self.read(|live| Ok(live.character()?.floor_normal().to_godot()))
                }

                /// The angle between that normal and a direction, in radians.
                #[func]
                fn get_floor_angle(&self, #[opt(default = GodotVector::UP)] up_direction: GodotVector) -> f64 {
                    let Some(up) = self.checked("get_floor_angle", exact(up_direction)) else { return 0.0 };
                    self.read(|live| Ok(angle_between::<D>(live.character()?.floor_normal(), up)))
                }

                /// The floor that it is on, or null.
                #[func]
                fn get_floor_collision(&self) -> Option<Gd<$collision>> {
                    self.read(|live| {
                        Ok(live.character()?.floor().map(|floor| $collision::new(Touch::of_slide(live, &floor))))
                    })
                }

                /// The normal of the wall that it is on, or zero.
                #[func]
                fn get_wall_normal(&self) -> GodotVector {
                    self.read(|live| Ok(live.character()?.wall_normal().to_godot()))
                }

                /// How far the last slide moved it, with its platform's share.
                #[func]
                fn get_position_delta(&self) -> GodotVector {
                    self.read(|live| Ok(live.character()?.position_delta().to_godot()))
                }

                /// The same as a velocity, in units/s.
                #[func]
                fn get_real_velocity(&self) -> GodotVector {
                    self.read(|live| Ok(live.character()?.real_velocity().to_godot()))
                }

                /// The velocity at which a platform carried it, in units/s.
                #[func]
                fn get_platform_velocity(&self) -> GodotVector {
                    self.read(|live| Ok(live.character()?.platform_velocity().to_godot()))
                }

                /// How many surfaces the last slide touched, up to 16.
                #[func]
                fn get_slide_collision_count(&self) -> i64 {
                    self.read(|live| Ok(live.character()?.slide_collisions().len() as i64))
                }

                /// One of those surfaces, numbered from 0.
                #[func]
                fn get_slide_collision(&self, slide_idx: i64) -> Option<Gd<$collision>> {
                    self.read(|live| {
                        let body = live.character()?;
                        let met = usize::try_from(slide_idx).ok().and_then(|index| body.slide_collisions().get(index));
                        let missing = || Mistake::new(format!("get_slide_collision: there is no collision {slide_idx}"));
                        Ok(Some($collision::new(Touch::of_slide(live, met.ok_or_else(missing)?))))
                    })
                }

                /// The last of those surfaces, or null.
                #[func]
                fn get_last_slide_collision(&self) -> Option<Gd<$collision>> {
                    let count = self.get_slide_collision_count();
                    (count > 0).then(|| self.get_slide_collision(count - 1))?
                }
            }
        }
    };
}

character_body!(2D, DetKinematicCollision2D);
character_body!(3D, DetKinematicCollision3D);
