//! detsim, in its own default units.

use detsim::fixmath::{Rotation, Vector};
use detsim::physics::{Builder, Error, NodeId, RigidBodyId, ShapeSource, World, kind};

use super::setup::{Kind, Player, Reading, Setup, Solid};
use crate::engines::ours::{Flavour, fixed, float};
use crate::scene::{Scene, Shape, V};

pub struct Detsim<D: Flavour> {
    world: World<D>,
    bodies: Vec<NodeId>,
}

impl<D: Flavour> Detsim<D> {
    const IS_FLAT: bool = D::Vector::AXES == 2;

    /// 2D has Y down, so it turns the other way.
    fn angular(spin: V) -> D::Angular {
        D::Angular::from_fn(|axis| fixed(if Self::IS_FLAT { -spin[2] } else { spin[axis] }))
    }

    fn spin(angular: D::Angular) -> V {
        let about = |axis| float(angular.axis(axis));
        if Self::IS_FLAT { [0.0, 0.0, -about(0)] } else { [0, 1, 2].map(about) }
    }

    fn build(setup: &Setup) -> Result<Self, Error> {
        let mut world = World::<D>::default();
        world.set_gravity(D::vector([0.0, -setup.gravity, 0.0]))?;
        let (friction, bounce) = (fixed(setup.friction), fixed(setup.bounce));
        let scenery = |shape| Builder::<D, kind::Static>::new(shape).friction(friction).bounce(bounce);
        if !setup.track.is_empty() {
            let (terrain, triangles) = if Self::IS_FLAT { (setup.track.clone(), Vec::new()) } else { setup.strip() };
            world.add(scenery(ShapeSource::Own(D::terrain(&Scene { terrain, triangles, ..Scene::default() }))))?;
        }
        let mut bodies = Vec::new();
        for body in &setup.bodies {
            let shape = ShapeSource::Own(D::shape(match body.solid {
                Solid::Box(half) => Shape::Box(half),
                Solid::Ball(radius) => Shape::Ball(radius),
            }));
            bodies.push(if body.kind == Kind::Static {
                world.add(scenery(shape).position(D::vector(body.at)))?.into()
            } else {
                let rigid = Builder::<D, kind::Rigid>::new(shape).position(D::vector(body.at)).mass(fixed(body.mass));
                let rigid = rigid.linear_velocity(D::vector(body.velocity)).angular_velocity(Self::angular(body.spin));
                let rigid = rigid.friction(friction).bounce(bounce).damping(0, 0);
                world.add(if body.kind == Kind::Kinematic { rigid.kinematic() } else { rigid })?.into()
            });
        }
        Ok(Self { world, bodies })
    }
}

impl<D: Flavour> Player for Detsim<D> {
    fn new(setup: &Setup) -> Self {
        Self::build(setup).expect("situations are within the limits")
    }

    fn step(&mut self) {
        self.world.step();
        while self.world.next_signal().is_some() {}
    }

    fn read(&self, body: usize) -> Reading {
        let node = self.world.node(self.bodies[body]).expect("nothing is freed");
        let rigid = self.world.rigid_body(RigidBodyId::from(self.bodies[body]));
        let (velocity, spin) = rigid.map(|own| (own.linear_velocity(), own.angular_velocity())).unwrap_or_default();
        let axis = |index| D::meters(node.global_rotation().rotate(D::Vector::unit(index)));
        let axes = (!Self::IS_FLAT).then(|| [0, 1, 2].map(axis));
        Reading { at: D::meters(node.global_position()), velocity: D::meters(velocity), spin: Self::spin(spin), axes }
    }
}
