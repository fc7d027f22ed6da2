//! Rapier with `enhanced-determinism`.

/// The part of the adapter that rapier2d and rapier3d share; they have no common traits to be generic over.
macro_rules! adapter {
    ($rapier:ident) => {
        use $rapier::prelude::*;

        use crate::quality::setup::{Body, Kind, Player, Reading, Setup, Solid};
        use crate::scene::V;

        pub struct Rapier {
            world: PhysicsWorld,
            bodies: Vec<RigidBodyHandle>,
        }

        impl Player for Rapier {
            fn new(setup: &Setup) -> Self {
                let mut world = PhysicsWorld::new();
                world.gravity = Vector::Y * -setup.gravity;
                let surfaced = |collider: ColliderBuilder| collider.friction(setup.friction).restitution(setup.bounce);
                if !setup.track.is_empty() {
                    world.insert_collider(surfaced(track(setup)), None);
                }
                let add = |body: &Body| {
                    let builder = match body.kind {
                        Kind::Static => RigidBodyBuilder::fixed(),
                        Kind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
                        Kind::Dynamic => RigidBodyBuilder::dynamic(),
                    };
                    let builder = builder.translation(vector(body.at)).linvel(vector(body.velocity));
                    let collider = match body.solid {
                        Solid::Box(half) => cuboid(half),
                        Solid::Ball(radius) => ColliderBuilder::ball(radius),
                    };
                    world.insert(builder.angvel(angular(body.spin)), surfaced(collider).mass(body.mass)).0
                };
                Self { bodies: setup.bodies.iter().map(add).collect(), world }
            }

            fn step(&mut self) {
                self.world.step();
            }

            fn read(&self, body: usize) -> Reading {
                reading(&self.world.bodies[self.bodies[body]])
            }
        }
    };
}

pub mod flat {
    adapter!(rapier2d);

    fn vector([x, y, _]: V) -> Vector {
        Vector::new(x, y)
    }

    fn angular(spin: V) -> f32 {
        spin[2]
    }

    fn cuboid([x, y, _]: V) -> ColliderBuilder {
        ColliderBuilder::cuboid(x, y)
    }

    fn track(setup: &Setup) -> ColliderBuilder {
        ColliderBuilder::polyline(setup.track.iter().copied().map(vector).collect(), None)
    }

    fn reading(body: &RigidBody) -> Reading {
        let (p, v) = (body.translation(), body.linvel());
        Reading { at: [p.x, p.y, 0.0], velocity: [v.x, v.y, 0.0], spin: [0.0, 0.0, body.angvel()], axes: None }
    }
}

pub mod solid {
    adapter!(rapier3d);

    fn vector(v: V) -> Vector {
        v.into()
    }

    fn angular(spin: V) -> Vector {
        spin.into()
    }

    fn cuboid([x, y, z]: V) -> ColliderBuilder {
        ColliderBuilder::cuboid(x, y, z)
    }

    fn track(setup: &Setup) -> ColliderBuilder {
        let (vertices, triangles) = setup.strip();
        ColliderBuilder::trimesh(vertices.into_iter().map(vector).collect(), triangles).expect("a track has triangles")
    }

    fn reading(body: &RigidBody) -> Reading {
        let axes = Some([Vector::X, Vector::Y, Vector::Z].map(|axis| (*body.rotation() * axis).into()));
        Reading { at: body.translation().into(), velocity: body.linvel().into(), spin: body.angvel().into(), axes }
    }
}
