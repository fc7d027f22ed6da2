//! Rapier with `enhanced-determinism`. It snapshots by cloning, which is quicker than its serialisation.

/// The part of the adapter that rapier2d and rapier3d share; they have no common traits to be generic over.
macro_rules! adapter {
    ($rapier:ident) => {
        use $rapier::control::KinematicCharacterController;
        use $rapier::prelude::*;

        use crate::game::Engine;
        use crate::rollback::Snapshots;
        use crate::scene::{Dim, Shape, *};

        const CHARACTERS: Group = Group::GROUP_2;

        pub struct Rapier {
            world: PhysicsWorld,
            bodies: Vec<RigidBodyHandle>,
            characters: Vec<RigidBodyHandle>,
            drums: Vec<RigidBodyHandle>,
            shape: SharedShape,
            buffer: Vec<u8>,
        }

        /// `PhysicsWorld` is not `Clone`; these are its fields that hold state.
        #[derive(Clone)]
        struct Fields(
            (IslandManager, BroadPhaseBvh, NarrowPhase, CCDSolver),
            (RigidBodySet, ColliderSet, SoftBodySet),
            (ImpulseJointSet, MultibodyJointSet),
        );

        #[derive(Default)]
        pub struct Cloned(Option<Fields>);

        impl Cloned {
            pub fn save(&mut self, w: &PhysicsWorld) {
                // Freed first, so that the allocator hands the same memory back.
                self.0 = None;
                self.0 = Some(Fields(
                    (w.islands.clone(), w.broad_phase.clone(), w.narrow_phase.clone(), w.ccd_solver.clone()),
                    (w.bodies.clone(), w.colliders.clone(), w.soft_bodies.clone()),
                    (w.impulse_joints.clone(), w.multibody_joints.clone()),
                ));
            }

            pub fn restore(&self, w: &mut PhysicsWorld) {
                let Fields(phases, sets, joints) = self.0.clone().expect("saved before");
                (w.islands, w.broad_phase, w.narrow_phase, w.ccd_solver) = phases;
                (w.bodies, w.colliders, w.soft_bodies) = sets;
                (w.impulse_joints, w.multibody_joints) = joints;
            }
        }

        pub fn hash_poses(buffer: &mut Vec<u8>, world: &PhysicsWorld) -> [u8; 32] {
            crate::engines::hash_floats(buffer, world.bodies.iter().flat_map(|(_, body)| pose(body)))
        }

        impl Snapshots for Rapier {
            type Snapshot = Cloned;

            fn save(&mut self, into: &mut Cloned) {
                into.save(&self.world);
            }

            fn restore(&mut self, from: &Cloned) {
                from.restore(&mut self.world);
            }

            fn checksum(&mut self) -> [u8; 32] {
                hash_poses(&mut self.buffer, &self.world)
            }
        }

        impl Engine for Rapier {
            const NAME: &'static str = stringify!($rapier);

            fn new(scene: &Scene) -> Self {
                let mut world = PhysicsWorld::new();
                world.gravity = Vector::Y * -GRAVITY;
                for &(at, shape) in &scene.statics {
                    world.insert_collider(collider(shape).friction(FRICTION).translation(vector(at)), None);
                }
                if !scene.terrain.is_empty() {
                    world.insert_collider(terrain(scene).friction(FRICTION), None);
                }
                let seen = ActiveCollisionTypes::default() | ActiveCollisionTypes::KINEMATIC_FIXED;
                for &(at, shape) in &scene.sensors {
                    let sensor = collider(shape).sensor(true).active_collision_types(seen);
                    world.insert_collider(sensor.translation(vector(at)), None);
                }
                let dynamic = |&(at, shape): &(V, Shape)| {
                    let body = RigidBodyBuilder::dynamic().translation(vector(at)).can_sleep(scene.is_game);
                    world.insert(body, collider(shape).friction(FRICTION)).0
                };
                let bodies = scene.bodies.iter().map(dynamic).collect();
                let drum = |&at: &V| {
                    let body = RigidBodyBuilder::kinematic_velocity_based().translation(vector(at));
                    let drum = world.insert_body(body.angvel(about_z(DRUM_SPIN)));
                    for (center, half) in drum_walls(DIM) {
                        let wall = collider(Shape::Box(half)).friction(FRICTION).translation(vector(center));
                        world.insert_collider(wall, Some(drum));
                    }
                    drum
                };
                let drums = scene.drums.iter().map(drum).collect();
                let shape = if scene.has_prisms {
                    let corner = |n: u32| {
                        let (sin, cos) = (std::f32::consts::TAU * (n / 2) as f32 / PRISM_SIDES as f32).sin_cos();
                        let y = if n.is_multiple_of(2) { CHARACTER_HALF_HEIGHT } else { -CHARACTER_HALF_HEIGHT };
                        vector([cos * CHARACTER_RADIUS, y, sin * CHARACTER_RADIUS])
                    };
                    let corners: Vec<_> = (0..2 * PRISM_SIDES).map(corner).collect();
                    SharedShape::convex_hull(&corners).expect("a prism is not flat")
                } else {
                    SharedShape::capsule_y(CHARACTER_HALF_HEIGHT - CHARACTER_RADIUS, CHARACTER_RADIUS)
                };
                let groups = InteractionGroups::all().with_memberships(CHARACTERS);
                let hull = ColliderBuilder::new(shape.clone()).friction(FRICTION).collision_groups(groups);
                let kinematic = |at| RigidBodyBuilder::kinematic_position_based().translation(vector(at));
                let characters = scene.characters.iter().map(|&at| world.insert(kinematic(at), hull.clone()).0);
                Self { characters: characters.collect(), world, bodies, drums, shape, buffer: Vec::new() }
            }

            fn step(&mut self) {
                self.world.step();
            }

            fn position(&self, body: usize) -> V {
                array(self.world.bodies[self.bodies[body]].translation())
            }

            fn move_character(&mut self, index: usize, from: V, delta: V) -> (V, bool) {
                let groups = InteractionGroups::all().with_filter(!CHARACTERS);
                let filter = QueryFilter::default().exclude_sensors().groups(groups);
                let queries = self.world.query_pipeline_with_filter(filter);
                let (start, controller) =
                    (Pose::from_translation(vector(from)), KinematicCharacterController::default());
                let moved = controller.move_shape(DT, &queries, &*self.shape, &start, vector(delta), |_| ());
                let to = vector(from) + moved.translation;
                self.world.bodies[self.characters[index]].set_next_kinematic_translation(to);
                (array(to), moved.grounded)
            }

            fn set_velocity(&mut self, body: usize, velocity: V) {
                self.world.bodies[self.bodies[body]].set_linvel(vector(velocity), true);
            }

            fn set_drum_spins(&mut self, spin: f32) {
                self.drums.iter().for_each(|&drum| self.world.bodies[drum].set_angvel(about_z(spin), true));
            }

            fn cast_rays(&self, rays: &[[V; 2]]) -> Vec<f32> {
                let queries = self.world.query_pipeline_with_filter(QueryFilter::default());
                let cast = |&[origin, span]: &[V; 2]| {
                    queries.cast_ray_and_get_normal(&Ray::new(vector(origin), vector(span)), 1.0, true)
                };
                rays.iter().filter_map(cast).map(|(_, hit)| std::hint::black_box(hit).time_of_impact).collect()
            }

            fn awake_bodies(&self) -> usize {
                self.bodies.iter().filter(|&&body| !self.world.bodies[body].is_sleeping()).count()
            }
        }
    };
}

pub mod flat {
    adapter!(rapier2d);

    const DIM: Dim = Dim::D2;

    fn about_z(spin: f32) -> f32 {
        spin
    }

    fn vector(v: V) -> Vector {
        Vector::new(v[0], v[1])
    }

    fn array(v: Vector) -> V {
        [v.x, v.y, 0.0]
    }

    fn collider(shape: Shape) -> ColliderBuilder {
        match shape {
            Shape::Box(half) => ColliderBuilder::cuboid(half[0], half[1]),
            Shape::Ramp(half) => ColliderBuilder::cuboid(half[0], half[1]).rotation(RAMP_SINE.asin()),
            Shape::Ball(radius) => ColliderBuilder::ball(radius),
        }
    }

    fn terrain(scene: &Scene) -> ColliderBuilder {
        ColliderBuilder::polyline(scene.terrain.iter().copied().map(vector).collect(), None)
    }

    fn pose(body: &RigidBody) -> [f32; 7] {
        let (p, q, v) = (body.translation(), body.rotation(), body.linvel());
        [p.x, p.y, q.re, q.im, v.x, v.y, body.angvel()]
    }
}

pub mod solid {
    adapter!(rapier3d);

    const DIM: Dim = Dim::D3;

    fn about_z(spin: f32) -> Vector {
        Vector::Z * spin
    }

    fn vector(v: V) -> Vector {
        v.into()
    }

    fn array(v: Vector) -> V {
        v.into()
    }

    fn collider(shape: Shape) -> ColliderBuilder {
        match shape {
            Shape::Box([x, y, z]) => ColliderBuilder::cuboid(x, y, z),
            Shape::Ramp([x, y, z]) => ColliderBuilder::cuboid(x, y, z).rotation(Vector::Z * RAMP_SINE.asin()),
            Shape::Ball(radius) => ColliderBuilder::ball(radius),
        }
    }

    fn terrain(scene: &Scene) -> ColliderBuilder {
        let vertices = scene.terrain.iter().copied().map(vector).collect();
        ColliderBuilder::trimesh(vertices, scene.triangles.clone()).expect("the terrain has triangles")
    }

    fn pose(body: &RigidBody) -> [f32; 13] {
        let (p, q, v, w) = (body.translation(), body.rotation(), body.linvel(), body.angvel());
        [p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z]
    }
}
