//! Mass properties, awkward hulls, and values at the limits.

use std::f64::consts::PI;

use detsim::d3::*;

use crate::reference::floats;
use crate::support::*;

/// Compares a body of 1 kg with its center of mass and its principal moments.
fn assert_mass(body: RigidBody, center: Vec3, moments: [f64; 3]) {
    let (mut world, turn) = (World::default(), Quat::from_euler(vec3(1, 2, 3)));
    let id = world.add(body.rotation(turn)).unwrap();
    let mut body = world.rigid_body_mut(id).unwrap();
    assert!(body.center_of_mass().distance_to(turn.rotate(center)) < fx!(0.0001), "{}", body.center_of_mass());
    body.apply_torque_impulse(turn.rotate(Vec3::from_fn(|axis| fixed(moments[axis]))));
    let spin = floats(turn.unrotate(body.angular_velocity()));
    assert!(spin.iter().all(|spin| (spin - 1.0).abs() < 1e-3), "{spin:?} for {moments:?}");
}

#[test]
fn inertia_follows_the_formulas_at_every_size() {
    for size in [0.02, 1.0, 30.0] {
        let (r, check) = (fixed(size), |body, center, moments: [f64; 3]| {
            assert_mass(body, center, moments.map(|moment| moment * size * size));
        });
        let centered = |shape: Shape, moments| check(RigidBody::new(shape), Vec3::ZERO, moments);
        centered(Shape::sphere(r), [0.4; 3]);
        centered(Shape::cuboid(r, r * 2, r * 3), [13.0 / 12.0, 10.0 / 12.0, 5.0 / 12.0]);
        centered(Shape::cylinder(r, r * 3), [1.0, 0.5, 1.0]);
        // The bar has 3/5 of the mass, and the caps the rest.
        let across = 0.6 * (0.25 + 4.0 / 12.0) + 0.4 * (0.4 + 1.0 + 0.75);
        centered(Shape::capsule(r, r * 4), [across, 0.6 * 0.5 + 0.4 * 0.4, across]);
        let along = (2.0 + (2.0 * PI / 5.0).cos()) / 6.0;
        centered(Shape::prism(r, r * 3, 5), [along / 2.0 + 0.75, along, along / 2.0 + 0.75]);
        let pyramid = [(1, 0, 1), (1, 0, -1), (-1, 0, 1), (-1, 0, -1), (0, 4, 0)].map(|point| Vec3::from(point) * r);
        check(RigidBody::new(Shape::convex_polygon(pyramid)), Vec3::UP * r, [0.8, 0.4, 0.8]);
        let ball = |x: i32| CollisionShape::new(Shape::sphere(r)).at(r * x, 0, 0);
        check(RigidBody::empty().child(ball(-1)).child(ball(3)), Vec3::RIGHT * r, [0.4, 4.4, 4.4]);
    }
}

#[test]
fn awkward_points_end_in_a_hull_or_a_diagnostic() {
    for seed in 0..600 {
        let rng = &mut Rng::new(seed);
        // Lattices of no to three dimensions, roughened by anything from one bit up.
        let (rank, noise, turn) = (seed as usize % 4, Fx::from_bits(1 << rng.int(0..26)), any_turn(rng));
        let size = *rng.pick(&[fx!(0.01), fx!(1), fx!(1000), fx!(1e7)]).unwrap();
        let mut coordinate = |axis: usize| size * rng.int(-2..3) * i32::from(axis < rank) + rng.fx(-noise..noise);
        let points: Vec<Vec3> = (0..40).map(|_| turn.rotate(Vec3::from_fn(&mut coordinate))).collect();
        let mut world = world_of(StaticBody::new(Shape::convex_polygon(points.clone())));
        world.step();
        if world.diagnostics().next().is_none() {
            let (probe, mut found) = (Shape::sphere(fx!(0.001) + size / 100_000), Vec::new());
            for point in points {
                world.intersect_shape(&probe, Pose::at(point), QueryFilter::default(), &mut found).unwrap();
                assert_eq!(found.len(), 1, "seed {seed} leaves out {point}");
            }
        } else {
            assert!(rank < 3, "seed {seed} has volume");
        }
    }
}

#[test]
fn values_at_the_limits_leave_every_body_in_range() {
    let sizes = [1e-8, 1e-4, 1.0, 1e4, limits::MAX_EXTENT.to_f64()];
    for seed in 0..400 {
        let (rng, mut world) = (&mut Rng::new(seed), World::default());
        let extreme = |rng: &mut Rng, limit: Fx| Vec3::from_fn(|_| limit * rng.int(-1..2)) * rng.int(0..2);
        let any_shape = |rng: &mut Rng| {
            let size = *rng.pick(&sizes).unwrap();
            rng.pick(&CONVEX).unwrap().shape(rng, size)
        };
        let (place, peak) = (extreme(rng, limits::MAX_POSITION), fixed(*rng.pick(&sizes).unwrap()));
        let [mesh, map] = terrains(3, |x, z| peak * ((x + z) % 3 - 1));
        for obstacle in [any_shape(rng), mesh, map] {
            let scale = Vec3::from_fn(|_| *rng.pick(&[fx!(1e-6), fx!(1), fx!(-1), limits::MAX_FACTOR]).unwrap());
            world.add(StaticBody::new(obstacle).position(place).rotation(any_turn(rng)).scale(scale)).unwrap();
        }
        let bodies = [limits::MIN_MASS, limits::MAX_MASS].map(|mass| {
            let body = RigidBody::new(any_shape(rng)).position(place).rotation(any_turn(rng)).mass(mass);
            let body = body.linear_velocity(extreme(rng, limits::MAX_SPEED));
            world.add(body.angular_velocity(extreme(rng, limits::MAX_SPIN))).unwrap()
        });
        (0..3).for_each(|_| world.step());
        let (from, filter) = (extreme(rng, limits::MAX_POSITION), QueryFilter::default());
        let cast = world.shape_cast(&any_shape(rng), Pose::at(from), -from, filter);
        for hit in [world.ray_cast(from, place, filter).unwrap(), cast.ok().flatten()].into_iter().flatten() {
            assert!((Fx::ZERO..=Fx::ONE).contains(&hit.fraction), "seed {seed}");
        }
        for body in bodies.map(|body| world.rigid_body(body).unwrap()) {
            assert!(body.position().max_norm() <= limits::MAX_POSITION, "seed {seed}");
            assert!(Quat::from_xyzw(body.rotation().to_xyzw()).is_some(), "seed {seed}");
        }
    }
}
