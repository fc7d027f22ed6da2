//! Rigid bodies.

use godot::classes::PhysicsMaterial;

use super::prelude::*;

/// What acts on a body in every step.
#[derive(Clone, Copy, Default, State)]
pub struct Loads<D: Dimension> {
    force: D::Vector,
    torque: D::Angular,
}

impl<D: Space> Loads<D> {
    /// The world hears of them before each step.
    fn apply(&self, _: &mut LiveMut<D>) -> Outcome {
        Ok(())
    }
}

pub fn apply_loads<D: Space>(world: &mut World<D>, extras: &Extras<D>) {
    for (&id, loads) in &extras.loads {
        // A force wakes a body even if it is zero.
        let is_loaded = loads.force != D::Vector::ZERO || loads.torque != D::Angular::ZERO;
        if let Some(mut body) = is_loaded.then(|| world.rigid_body_mut(id).ok()).flatten() {
            body.apply_central_force(loads.force);
            body.apply_torque(loads.torque);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum CenterMode {
    Auto,
    Custom,
}
choice!(CenterMode { Auto = 0, Custom = 1 });

fn custom_center<D: Space>(live: &Live<D>) -> D::Vector {
    live.extras.custom_centers.get(&live.id).copied().unwrap_or_default()
}

fn set_center_mode<D: Space>(live: &mut LiveMut<D>, mode: CenterMode) -> Outcome {
    let center = custom_center(&live.read());
    match mode {
        CenterMode::Auto => live.rigid()?.clear_center_of_mass(),
        CenterMode::Custom => live.rigid()?.set_center_of_mass(center)?,
    }
    Ok(())
}

fn set_custom_center<D: Space>(live: &mut LiveMut<D>, center: D::Vector) -> Outcome {
    if live.rigid()?.custom_center_of_mass().is_some() {
        live.rigid()?.set_center_of_mass(center)?;
    }
    live.extras.custom_centers.insert(live.id, center);
    Ok(())
}

fn set_inertia<D: Space>(live: &mut LiveMut<D>, inertia: D::Angular) -> Outcome {
    let mut body = live.rigid()?;
    if inertia == D::Angular::ZERO {
        body.clear_inertia();
        return Ok(());
    }
    body.set_inertia(inertia).done()
}

fn set_freeze<D: Space>(live: &mut LiveMut<D>, is_frozen: bool) -> Outcome {
    let mut body = live.rigid()?;
    if is_frozen && body.settings().mode == BodyMode::Dynamic {
        body.set_mode(BodyMode::Kinematic)?;
        body.set_linear_velocity(D::Vector::ZERO)?;
        body.set_angular_velocity(D::Angular::ZERO)?;
    } else if !is_frozen {
        body.set_mode(BodyMode::Dynamic)?;
    }
    Ok(())
}

/// A property that says whether all of some axes are locked.
macro_rules! lock {
    ($axes:expr) => {
        Access {
            get: |live| Ok(live.rigid()?.settings().axis_locks.contains($axes)),
            set: |live, is_locked| live.rigid()?.configure(|settings| settings.axis_locks.set($axes, is_locked)).done(),
        }
    };
}

macro_rules! rigid_body {
    ($dim:tt, $($locks:tt)*) => {
        collision_object! {
            $dim,
            /// A body that gravity, forces and contacts move.
            ///
            /// Give it convex collision shapes as children. It never tunnels, at any speed. Setting its position in a
            /// tick teleports it.
            DetRigidBody = Builder::<D, kind::Rigid>::empty(), warnings = warnings::of_moving_body;
            fields {}
            properties {
                /// Its mass, in kg.
                #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
                mass: Fx = accessors!(rigid.mass, set_mass);
                /// Its friction and bounce. Without one they are 0.5 and 0. `rough` and `absorbent` are ignored.
                #[export]
                physics_material_override: Option<Gd<PhysicsMaterial>> = material_of!(rigid);
                /// How soon it stops rolling: the resisting torque is this times its radius and its load.
                #[export(range = (0.0, 1.0, 0.001, or_greater))]
                rolling_resistance: Fx = Access {
                    get: |live| Ok(live.rigid()?.material().rolling_resistance),
                    set: |live, resistance| live.rigid()?.set_rolling_resistance(resistance).done(),
                };
                /// Multiplies the gravity on it.
                #[export(range = (-8.0, 8.0, 0.001, or_less, or_greater))]
                gravity_scale: Fx = setting!(rigid.gravity_scale);

                /// Whether its center of mass follows from its shapes, or is `center_of_mass`.
                #[export_group(name = "Mass Distribution")]
                #[export(enum = (Auto, Custom))]
                center_of_mass_mode: CenterMode = Access {
                    get: |live| Ok(live.rigid()?.custom_center_of_mass().map_or(CenterMode::Auto, |_| CenterMode::Custom)),
                    set: set_center_mode,
                };
                /// Its center of mass in its own frame, if `center_of_mass_mode` is custom.
                #[export]
                center_of_mass: Linear = Access { get: |live| Ok(custom_center(live)), set: set_custom_center };
                /// Its moment of inertia, in kg × units². At zero it follows from its mass and its shapes.
                #[export]
                inertia: Angular =
                    Access { get: |live| Ok(live.rigid()?.custom_inertia().unwrap_or_default()), set: set_inertia };

                /// The velocity of its center of mass, in units/s.
                #[export_group(name = "Linear", prefix = "linear_")]
                #[export]
                linear_velocity: Linear = accessors!(rigid.linear_velocity, set_linear_velocity);
                /// Its velocity decays as exp(-damp × seconds). The project's default damping is not added.
                #[export(range = (0.0, 100.0, 0.001, or_greater))]
                linear_damp: Fx = setting!(rigid.linear_damp);

                /// Its spin, in rad/s.
                #[export_group(name = "Angular", prefix = "angular_")]
                #[export]
                angular_velocity: Angular = accessors!(rigid.angular_velocity, set_angular_velocity);
                /// Its spin decays as exp(-damp × seconds). The project's default damping is not added.
                #[export(range = (0.0, 100.0, 0.001, or_greater))]
                angular_damp: Fx = setting!(rigid.angular_damp);

                /// A force on its center of mass in every tick, in kg × units / s².
                #[export_group(name = "Constant Forces", prefix = "constant_")]
                #[export]
                constant_force: Linear = extra!(loads.force);
                /// A torque on it in every tick, in kg × units² / s².
                #[export]
                constant_torque: Angular = extra!(loads.torque);

                /// Whether it emits `body_entered` and `body_exited`, and lists the bodies that it touches.
                #[export_group(name = "Solver")]
                #[export]
                contact_monitor: bool = setting!(rigid.contact_monitor);

                $($locks)*
            }
            last {
                /// Whether it moves by its velocity alone, and only its pushbox is solid.
                #[export]
                pushbox_only: bool = setting!(rigid.pushbox_only);

                /// Stops it, and makes it an animatable body until this is turned off.
                #[export_group(name = "Deactivation")]
                #[export]
                freeze: bool =
                    Access { get: |live| Ok(live.rigid()?.settings().mode == BodyMode::Kinematic), set: set_freeze };
                /// Whether it falls asleep at rest.
                #[export]
                can_sleep: bool = setting!(rigid.can_sleep);
                /// Whether it is asleep. A force, a velocity or a blow wakes it.
                #[export]
                sleeping: bool = accessors!(rigid.is_sleeping, set_sleeping);
            }
            methods {
                /// Its center of mass follows from its shapes.
                #[constant]
                const CENTER_OF_MASS_MODE_AUTO: i64 = 0;
                /// Its center of mass is `center_of_mass`.
                #[constant]
                const CENTER_OF_MASS_MODE_CUSTOM: i64 = 1;

                /// It has begun to touch a body. This needs `contact_monitor`.
                #[signal]
                fn body_entered(body: Gd<Node>);
                /// It no longer touches a body. This needs `contact_monitor`.
                #[signal]
                fn body_exited(body: Gd<Node>);
                /// It has fallen asleep or woken.
                #[signal]
                fn sleeping_state_changed();

                /// Whether it is asleep.
                #[func]
                fn is_sleeping(&self) -> bool {
                    self.get_sleeping()
                }

                /// The gravity where it is, in units/s², before its `gravity_scale`.
                #[func]
                fn get_gravity(&self) -> GodotVector {
                    self.look("get_gravity", |live| Ok(live.body()?.gravity().to_godot()))
                }

                /// Pushes on its center of mass for this tick, in kg × units / s².
                #[func]
                fn apply_central_force(&self, force: GodotVector) {
                    self.write("apply_central_force", |live| live.rigid()?.apply_central_force(exact(force)?).done());
                }

                /// Pushes for this tick, at an offset from its origin in global axes.
                #[func]
                fn apply_force(&self, force: GodotVector, #[opt(default = GodotVector::ZERO)] position: GodotVector) {
                    self.write("apply_force", |live| live.rigid()?.apply_force(exact(force)?, exact(position)?).done());
                }

                /// Twists it for this tick, in kg × units² / s².
                #[func]
                fn apply_torque(&self, torque: GodotAngular) {
                    self.write("apply_torque", |live| live.rigid()?.apply_torque(exact::<Angular>(torque)?).done());
                }

                /// Changes its velocity at once, by the impulse over its mass.
                #[func]
                fn apply_central_impulse(&self, impulse: GodotVector) {
                    self.write("apply_central_impulse", |live| live.rigid()?.apply_central_impulse(exact(impulse)?).done());
                }

                /// Strikes it at an offset from its origin in global axes.
                #[func]
                fn apply_impulse(&self, impulse: GodotVector, #[opt(default = GodotVector::ZERO)] position: GodotVector) {
                    self.write("apply_impulse", |live| {
                        live.rigid()?.apply_impulse(exact(impulse)?, exact(position)?).done()
                    });
                }

                /// Changes its spin at once, by the impulse over its inertia.
                #[func]
                fn apply_torque_impulse(&self, impulse: GodotAngular) {
                    self.write("apply_torque_impulse", |live| {
                        live.rigid()?.apply_torque_impulse(exact::<Angular>(impulse)?).done()
                    });
                }

                /// The bodies that it touched in the last step. This needs `contact_monitor`.
                #[func]
                fn get_colliding_bodies(&self) -> Array<Gd<Node>> {
                    self.read(|live| Ok(live.nodes_of(live.rigid()?.colliding_bodies())))
                }

                /// How many points of contact it had in its last step awake. This needs `contact_monitor`.
                #[func]
                fn get_contact_count(&self) -> i64 {
                    self.read(|live| Ok(live.rigid()?.contacts().len() as i64))
                }

                /// Those points, each with its `collider`, global `position`, `normal` towards this body, `impulse` along
                /// that normal, and the `speed` at which the two were closing.
                #[func]
                fn get_contacts(&self) -> Array<VarDictionary> {
                    self.read(contacts)
                }
            }
        }
    };
}

fn contacts<D: Space>(live: &Live<D>) -> Outcome<Array<VarDictionary>> {
    let describe = |contact: &ContactDetail<D::Vector>| {
        dictionary([
            ("collider", live.node_of(contact.other.body).to_variant()),
            ("position", contact.position.to_godot().to_variant()),
            ("normal", contact.normal.to_godot().to_variant()),
            ("impulse", contact.normal_impulse.to_f64().to_variant()),
            ("speed", contact.approach_speed.to_f64().to_variant()),
        ])
    };
    Ok(live.rigid()?.contacts().iter().map(describe).collect())
}

rigid_body! {
    2D,
    /// Whether it never turns.
    #[export]
    lock_rotation: bool = lock!(AxisLocks::ANGULAR_Z);
}

const ALL_TURNS: AxisLocks = AxisLocks::ANGULAR_X.union(AxisLocks::ANGULAR_Y).union(AxisLocks::ANGULAR_Z);

rigid_body! {
    3D,
    /// Whether it keeps to its XY plane, as in a side view.
    #[export]
    plane_lock: bool = setting!(rigid.plane_lock);
    /// Whether it never turns. In a match it is the three angular locks together.
    #[export]
    lock_rotation: bool = lock!(ALL_TURNS);
    /// Whether it cannot move along the global X axis.
    #[export_group(name = "Axis Lock", prefix = "axis_lock_")]
    #[export]
    axis_lock_linear_x: bool = lock!(AxisLocks::LINEAR_X);
    /// Whether it cannot move along the global Y axis.
    #[export]
    axis_lock_linear_y: bool = lock!(AxisLocks::LINEAR_Y);
    /// Whether it cannot move along the global Z axis.
    #[export]
    axis_lock_linear_z: bool = lock!(AxisLocks::LINEAR_Z);
    /// Whether it cannot turn about the global X axis.
    #[export]
    axis_lock_angular_x: bool = lock!(AxisLocks::ANGULAR_X);
    /// Whether it cannot turn about the global Y axis.
    #[export]
    axis_lock_angular_y: bool = lock!(AxisLocks::ANGULAR_Y);
    /// Whether it cannot turn about the global Z axis.
    #[export]
    axis_lock_angular_z: bool = lock!(AxisLocks::ANGULAR_Z);
}
