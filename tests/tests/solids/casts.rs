//! Rays and shape casts, against solids and against surfaces.

use detsim::d3::*;

use crate::reference::*;
use crate::support::*;

fn ray(world: &World, from: Vec3, to: Vec3) -> Option<QueryHit> {
    world.ray_cast(from, to, QueryFilter::default()).unwrap()
}

/// Casts a shape, or else a ray, past a solid. It must stop on touching, and be clear all the way there.
fn check_cast(faults: &mut Faults, target: Kind, mover: Option<Kind>, seed: u64) {
    let rng = &mut Rng::new(seed);
    let size = 0.04 * 2500f64.powf(between(rng, 0.0, 1.0));
    let (target_shape, shape) = (target.shape(rng, size), mover.map(|kind| kind.shape(rng, size)));
    let start = Pose::new(within(rng, 1.0).normalized() * fixed(size * 3.0), any_turn(rng));
    let motion = (within(rng, size / 2.0) - start.position) * 2;
    let world = world_of(StaticBody::new(target_shape.clone()));
    let hit = match &shape {
        Some(shape) => world.shape_cast(shape, start, motion, QueryFilter::default()).unwrap(),
        None => ray(&world, start.position, start.position + motion),
    };
    let shape = shape.unwrap_or(Shape::sphere(fx!(0.000001)));
    let gap_at = |fraction: Fx| gap_between(&target_shape, &shape, &start.translated(motion * fraction));
    let (what, close) = (|what: &str| format!("{what} {mover:?} at {target:?}"), 1e-4 + size * 1e-4);
    let end = hit.map_or(Fx::ONE, |hit| hit.fraction);
    let deepest = (1..=12).map(|step| -gap_at(end * step / 12)).fold(f64::MIN, f64::max);
    faults.limit(&what("passes through"), deepest, close, seed);
    if let Some(hit) = hit {
        faults.limit(&what("stops short"), gap_at(end), close, seed);
        let off_plane = Model::of(&target_shape).gap_along(&Model::point(hit.position), hit.normal);
        faults.limit(&what("point off the surface's plane"), off_plane.abs(), close, seed);
    }
}

#[test]
fn casts_stop_at_the_first_touch() {
    let mut faults = Faults::default();
    for (number, target) in (0..).zip(CONVEX) {
        (0..60).for_each(|round| check_cast(&mut faults, target, None, number * 100 + round));
        for (mover, round) in CONVEX.into_iter().cycle().zip(0..90) {
            check_cast(&mut faults, target, Some(mover), number * 100 + round);
        }
    }
    faults.assert_none();
}

fn bumps(x: i32, z: i32) -> Fx {
    Fx::from_ratio((x * 7 + z * z * 3) % 5, 17)
}

/// A mesh and its height map, placed alike: plain, scaled, mirrored and turned.
fn placed_terrains() -> impl Iterator<Item = (Transform, [World; 2])> {
    let turn = Quat::from_euler(vec3(fx!(0.4), 2, fx!(-0.3)));
    let scales = [Vec3::ONE, vec3(3, Fx::HALF, fx!(0.7)), vec3(-2, 1, 1), vec3(1, -1, 1)];
    scales.into_iter().flat_map(move |scale| [(scale, Quat::IDENTITY), (scale, turn)]).map(|(scale, rotation)| {
        let place = Transform::new(Pose::new(vec3(5, -3, 11), rotation), scale);
        let body = |shape| StaticBody::new(shape).position(place.position).rotation(rotation).scale(scale);
        (place, terrains(9, bumps).map(|shape| world_of(body(shape))))
    })
}

#[test]
fn no_ray_slips_through_a_shared_edge_or_vertex() {
    let rng = &mut Rng::new(1);
    for (place, worlds) in placed_terrains() {
        for [a, b, c] in triangles(9, bumps) {
            let targets = [a, (a + b) / 2, b.lerp(c, fx!(0.3)), (c + a) / 2];
            for target in targets.into_iter().filter(|point| point.max_norm() < fx!(4)) {
                let offset = Vec3::UP * 5 + within(rng, 2.0) * rng.int(0..2);
                let [above, below] = [target + offset, target - offset].map(|point| place.to_global(point));
                for world in &worlds {
                    let hit = ray(world, above, below).unwrap_or_else(|| panic!("{target} in {place:?}"));
                    assert!((hit.fraction - Fx::HALF).abs() < fx!(0.00001), "{target} in {place:?}");
                    assert_eq!(ray(world, below, above), None, "triangles are one-sided");
                }
            }
        }
    }
}

#[test]
fn a_height_map_is_hit_like_its_triangles() {
    let (rng, mut hits) = (&mut Rng::new(2), 0);
    for (place, worlds) in placed_terrains() {
        for kind in CONVEX.into_iter().cycle().take(60) {
            let [from, to] = [2, -1].map(|y| place.to_global(within(rng, 6.0).slide(Vec3::UP) + Vec3::UP * y));
            let (shape, pose) = (kind.shape(rng, 0.6), Pose::new(from, any_turn(rng)));
            let [mesh, map] = worlds.each_ref().map(|world| {
                let cast = world.shape_cast(&shape, pose, to - from, QueryFilter::default()).unwrap();
                (ray(world, from, to), cast.map(|hit| hit.fraction))
            });
            assert_eq!(mesh, map, "{kind:?} in {place:?}");
            hits += usize::from(mesh.0.is_some());
        }
    }
    assert!(hits > 200, "{hits}");
}

#[test]
fn a_body_that_leaves_a_surface_by_its_front_is_not_gripped_by_its_edges() {
    let (mut rng, mut faults) = (Rng::new(7), Faults::default());
    for case in 0..120 {
        let kind = CONVEX[case % CONVEX.len()];
        let ground = terrains(9, |_, _| Fx::ZERO)[case / CONVEX.len() % 2].clone();
        let place = within(&mut rng, 0.5) - Vec3::UP * 2;
        let body = RigidBody::new(kind.shape(&mut rng, 1.0)).position(place).rotation(any_turn(&mut rng));
        let body = body.linear_velocity(Vec3::UP * 10);
        let [through, free] = [world_of(StaticBody::new(ground)), World::default()].map(|mut world| {
            let id = world.add(body.clone()).unwrap();
            (0..40).for_each(|_| world.step());
            world.rigid_body(id).unwrap().position()
        });
        faults.limit("distance from a free flight", through.distance_to(free).to_f64(), 0.01, (case, kind));
    }
    faults.assert_none();
}

#[test]
fn a_body_rises_through_the_back_of_a_surface_and_lands_on_its_front() {
    for (kind, ground) in CONVEX.into_iter().zip(terrains(9, |_, _| Fx::ZERO).into_iter().cycle()) {
        let mut world = world_of(StaticBody::new(ground));
        let body = RigidBody::new(kind.shape(&mut Rng::new(1), 1.0)).at(0, -1, 0).linear_velocity(Vec3::UP * 8);
        let body = world.add(body).unwrap();
        (0..150).for_each(|_| world.step());
        let height = world.rigid_body(body).unwrap().center_of_mass().y;
        assert!(height.is_positive() && height < fx!(0.6), "{kind:?} at {height}");
    }
}
