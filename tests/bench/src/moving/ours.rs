//! detsim, with its default settings and in its own default units.

use detsim::d2::{self, D2};
use detsim::d3::{self, D3};
use detsim::fixmath::{Fx, Rotation, Simd, Vector};
use detsim::physics::{Builder, Error, NodeId, RigidBodyId, ShapeSource, World, WorldSettings, kind};
use detsim::snapshot::{Snapshot, State};

use super::play::Engine;
use super::pose::{Pose, Turn, Z, length};
use super::setup::{Body, Car, Census, Joint, JointKind, Motion, Player, Reading, Setup, Solid, Tuning};
use crate::engines::ours::{Flavour, fixed, float};
use crate::rollback::Snapshots;
use crate::scene::{Dim, GRAVITY, Shape, V};

pub fn engine(dim: Dim) -> &'static Engine {
    match dim {
        Dim::D2 => &const { Engine::of::<Detsim<D2>>("detsim") },
        Dim::D3 => &const { Engine::of::<Detsim<D3>>("detsim") },
    }
}

/// What else differs between the dimensions, once bodies start turned.
trait Turning: Flavour {
    /// The sign of its angles. 2D has Y down, so it turns the other way.
    const SENSE: f32;

    fn rotation(turn: Turn) -> Self::Rotation;
    fn turn(rotation: Self::Rotation) -> Turn;
    /// What makes a wheel roll along +X.
    fn wheel_rotation() -> Self::Rotation;
    fn hull(corners: &[V]) -> Self::Shape;

    fn units(meters: f32) -> Fx {
        fixed(meters * Self::SCALE[0])
    }
}

impl Turning for D2 {
    const SENSE: f32 = -1.0;

    fn rotation(turn: Turn) -> d2::Rot2 {
        d2::Rot2::from_angle(fixed(-turn.twist(Z)))
    }

    fn wheel_rotation() -> d2::Rot2 {
        d2::Rot2::IDENTITY
    }

    fn hull(_: &[V]) -> d2::Shape {
        unreachable!("hulls are only in 3D")
    }

    fn turn(rotation: d2::Rot2) -> Turn {
        Turn::about(Z, -float(rotation.angle()))
    }
}

impl Turning for D3 {
    const SENSE: f32 = 1.0;

    fn rotation(turn: Turn) -> d3::Quat {
        d3::Quat::from_axis_angle(Self::vector(turn.vector), fixed(2.0 * length(turn.vector).atan2(turn.scalar)))
    }

    fn wheel_rotation() -> d3::Quat {
        d3::Quat::from_axis_angle(d3::Vec3::UP, -Fx::FRAC_PI_2)
    }

    fn hull(corners: &[V]) -> d3::Shape {
        d3::Shape::convex_polygon(corners.iter().copied().map(Self::vector))
    }

    fn turn(rotation: d3::Quat) -> Turn {
        let [x, y, z, scalar] = rotation.to_xyzw().map(float);
        Turn { vector: [x, y, z], scalar }
    }
}

struct Detsim<D: Turning> {
    world: World<D>,
    bodies: Vec<NodeId>,
    /// Each chassis, and the force of its engine.
    cars: Vec<(RigidBodyId, Fx)>,
    /// How many contacts it had solved before the last step.
    solved_before: u64,
}

impl<D: Turning> Detsim<D> {
    fn build(setup: &Setup) -> Result<Self, Error> {
        let mut settings = WorldSettings::<D>::default();
        (settings.gravity, settings.allow_sleep) = (D::vector([0.0, -GRAVITY, 0.0]), false);
        let mut this = Self { world: World::new(settings)?, bodies: Vec::new(), cars: Vec::new(), solved_before: 0 };
        this.world.set_simd(Simd::from_env());
        // Its rollback frames replay the same inputs, which would flatter it.
        this.world.set_reuse(false);
        if !setup.ground.terrain.is_empty() {
            let terrain = ShapeSource::Own(D::terrain(&setup.ground));
            this.world.add(Builder::<D, kind::Static>::new(terrain).friction(fixed(setup.friction)))?;
        }
        for body in &setup.bodies[setup.present(0)] {
            this.add_body(setup, body)?;
        }
        setup.joints.iter().try_for_each(|joint| this.add_joint(setup, joint))?;
        setup.cars.iter().try_for_each(|car| this.add_wheels(car))?;
        Ok(this)
    }

    fn add_body(&mut self, setup: &Setup, body: &Body) -> Result<NodeId, Error> {
        let shapes = body.solids.iter().map(|&(center, solid)| {
            let shape = match solid {
                Solid::Box(half) => D::shape(Shape::Box(half)),
                Solid::Ball(radius) => D::shape(Shape::Ball(radius)),
                Solid::Capsule { radius, height } => D::capsule(D::units(radius), D::units(height)),
                Solid::Hull(corners) => D::hull(&corners),
            };
            Builder::<D, kind::Shape>::new(ShapeSource::Own(shape)).position(D::vector(center))
        });
        let (at, rotation, friction) = (D::vector(body.pose.at), D::rotation(body.pose.turn), fixed(setup.friction));
        let rigid = Builder::<D, kind::Rigid>::empty().position(at).rotation(rotation).friction(friction).damping(0, 0);
        let id = match body.motion {
            Motion::Static => {
                let scenery = Builder::<D, kind::Static>::empty().position(at).rotation(rotation).friction(friction);
                self.world.add(shapes.fold(scenery, Builder::child))?.into()
            }
            Motion::Kinematic { spin } => self
                .world
                .add(shapes.fold(rigid.kinematic().angular_velocity(D::about_z(spin)), Builder::child))?
                .into(),
            Motion::Dynamic { mass, velocity } => {
                let rigid = rigid.mass(fixed(mass)).linear_velocity(D::vector(velocity));
                self.world.add(shapes.fold(rigid, Builder::child))?.into()
            }
        };
        self.bodies.push(id);
        Ok(id)
    }

    fn add_joint(&mut self, setup: &Setup, joint: &Joint) -> Result<(), Error> {
        let body = self.bodies[joint.body];
        let mut new = match joint.kind {
            JointKind::Hinge => Builder::<D, kind::Joint>::hinge(body),
            JointKind::Ball { cone: None } => Builder::<D, kind::Joint>::ball(body),
            JointKind::Ball { cone: Some(cone) } => Builder::<D, kind::Joint>::ball(body).cone_angle(fixed(cone)),
        };
        if let Some(other) = joint.other {
            new = new.to(self.bodies[other]);
        }
        if setup.dim == Dim::D3 {
            let [in_other, _] = setup.frames(joint, Z);
            new = new.axis(D::vector(in_other.turn.rotate(Z)));
        }
        if let Some(limits) = joint.limits {
            let [a, b] = limits.map(|angle| fixed(D::SENSE * angle));
            new = new.limits(a.min(b), a.max(b));
        }
        self.world.add(new.position(D::vector(joint.anchor))).map(drop)
    }

    fn add_wheels(&mut self, car: &Car) -> Result<(), Error> {
        // A joint's spring moves the reduced mass of a wheel and its load, and a cast wheel's moves the load.
        let softening = (Car::WHEEL_MASS / (Car::WHEEL_MASS + Car::LOAD)).sqrt();
        for &[x, y, z] in &car.hubs {
            let wheel = Builder::<D, kind::Wheel>::new()
                .position(D::vector([x, y + Car::TRAVEL, z]))
                .rotation(D::wheel_rotation());
            let wheel = wheel.radius(D::units(Car::WHEEL_RADIUS)).rest_length(D::units(Car::TRAVEL));
            let wheel = wheel
                .stiffness(fixed(Car::SPRING_HERTZ * softening))
                .damping_ratio(fixed(Car::DAMPING_RATIO * softening));
            self.world.add_child(self.bodies[car.chassis], wheel)?;
        }
        let most_force = Car::MAX_TORQUE / Car::WHEEL_RADIUS * car.hubs.len() as f32;
        self.cars.push((self.bodies[car.chassis].into(), D::units(most_force)));
        Ok(())
    }
}

impl<D: Turning> Snapshots for Detsim<D> {
    /// With the bodies that were present.
    type Snapshot = (Snapshot<World<D>>, Vec<NodeId>);

    fn save(&mut self, (saved, bodies): &mut Self::Snapshot) {
        bodies.clone_from(&self.bodies);
        saved.save(&self.world);
    }

    fn restore(&mut self, (saved, bodies): &Self::Snapshot) {
        self.bodies.clone_from(bodies);
        saved.restore(&mut self.world);
    }

    fn checksum(&mut self) -> [u8; 32] {
        self.world.state_hash().to_bytes()
    }
}

impl<D: Turning> Player for Detsim<D> {
    fn new(setup: &Setup, _: Tuning) -> Self {
        Self::build(setup).expect("scenes are within the limits")
    }

    fn add(&mut self, setup: &Setup, body: &Body) {
        self.add_body(setup, body).expect("scenes are within the limits");
    }

    fn free_oldest(&mut self) {
        self.world.free(self.bodies.remove(0)).expect("each is freed once");
    }

    fn step(&mut self) {
        for &(chassis, most_force) in &self.cars {
            let mut body = self.world.rigid_body_mut(chassis).expect("no car is freed");
            let speed = body.linear_velocity().dot(body.rotation().rotate(D::Vector::unit(0))) / D::units(1.0);
            body.set_engine_force(most_force * (fixed(Car::SPEED) - speed).clamp(-Fx::ONE, Fx::ONE));
        }
        self.solved_before = self.world.solved_contacts()[0];
        self.world.step();
        while self.world.next_signal().is_some() {}
    }

    fn census(&self) -> Census {
        let touching_pairs = (self.world.solved_contacts()[0] - self.solved_before) as usize;
        Census { awake_bodies: self.world.moving_bodies().count(), touching_pairs }
    }

    fn read(&self) -> Vec<Reading> {
        let read = |&id: &NodeId| {
            let node = self.world.node(id).expect("freed bodies leave the list");
            let velocity = self.world.rigid_body(RigidBodyId::from(id)).map(|body| body.linear_velocity());
            let pose = Pose { at: D::meters(node.global_position()), turn: D::turn(node.global_rotation()) };
            Reading { pose, velocity: D::meters(velocity.unwrap_or_default()) }
        };
        self.bodies.iter().map(read).collect()
    }
}
