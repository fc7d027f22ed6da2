//! 3D's shapes: their measures, and what scale, mirroring and rotation do to them.

use detsim::d3::*;

use crate::frames::drawn;
use crate::meters::*;
use crate::nodes::problems;

/// How far what is in a world reaches along a unit vector, measured with a plate.
fn reach(world: &World, direction: Vec3) -> Fx {
    let plate = Shape::Box { size: Vec3::splat(fx!(100)) - direction.map(Fx::abs) * fx!(98) };
    let hit = world.shape_cast(&plate, Pose::at(direction * fx!(41)), direction * fx!(-80), all()).unwrap();
    fx!(40) - hit.unwrap().fraction * 80
}

/// The least and greatest corners of the box around what is in a world.
fn extent(world: &World) -> [Vec3; 2] {
    [-Fx::ONE, Fx::ONE].map(|side| Vec3::from_fn(|axis| reach(world, Vec3::unit(axis) * side) * side))
}

#[track_caller]
fn assert_spans(world: &World, center: Vec3, half: Vec3) {
    let [least, greatest] = extent(world);
    assert_near(least, center - half, fx!(0.001));
    assert_near(greatest, center + half, fx!(0.001));
}

fn height_at(world: &World, x: impl Into<Fx>, z: impl Into<Fx>) -> Option<Fx> {
    let top = vec3(x, 20, z);
    world.ray(top, top + vec3(0, -40, 0)).map(|hit| hit.position.y)
}

#[test]
fn n1_euler_angles_turn_about_z_then_x_then_y() -> Outcome {
    let quarter = Fx::FRAC_PI_2;
    // Each pair of axes, and where it takes (1, 2, 3).
    for (turns, expected) in [((1, 1, 0), (2, -3, -1)), ((1, 0, 1), (-2, -3, 1)), ((0, 1, 1), (3, 1, 2))] {
        let mut world = World::default();
        let parent = world.add(Node::new().at(10, 0, 0).rotation(Vec3::from(turns) * quarter).scale(vec3(1, 2, 3)))?;
        let child = world.add_child(parent, Node::new().at(1, 1, 1))?;
        assert_near(world.place(child), Vec3::from(expected) + vec3(10, 0, 0), TINY);
    }
    Ok(())
}

#[test]
fn h1_primitives_are_centered_with_full_extents_and_height_along_y() {
    let cases = [
        (Shape::cuboid(2, 4, 6), (1, 2, 3)),
        (Shape::sphere(2), (2, 2, 2)),
        (Shape::capsule(1, 6), (1, 3, 1)),
        (Shape::capsule(2, 1), (2, 2, 2)),
        (Shape::cylinder(3, 2), (3, 1, 3)),
        (Shape::prism(3, 2, 8), (3, 1, 3)),
    ];
    for (shape, half) in cases {
        assert_spans(&holding(StaticBody::new(shape)), Vec3::ZERO, half.into());
    }
}

#[test]
fn h1_a_cylinder_is_round_with_flat_ends() {
    let world = holding(StaticBody::new(Shape::cylinder(5, 2)));
    let side = world.ray(vec3(9, 0, 4), vec3(0, 0, 4)).unwrap();
    assert_near(side.position, vec3(3, 0, 4), TINY);
    assert_near(side.normal, vec3(fx!(0.6), 0, fx!(0.8)), TINY);
    assert_near(height_at(&world, 3, fx!(3.99)).unwrap(), 1, TINY);
    assert_eq!(height_at(&world, 3, fx!(4.01)), None);
}

#[test]
fn h2_a_prism_is_regular_with_a_corner_on_x_or_else_a_box() {
    for sides in [3, 5, 6, 16, 64] {
        let world = holding(StaticBody::new(Shape::prism(2, 2, sides as u32)));
        for step in 0..sides * 2 {
            let (sin, cos) = (Fx::PI * step / sides).sin_cos();
            let expected = if step % 2 == 0 { fx!(2) } else { (Fx::PI / sides).sin_cos().1 * 2 };
            let hit = world.ray(vec3(cos * 9, 0, sin * 9), Vec3::ZERO).unwrap();
            assert_near(hit.position.length(), expected, TINY);
        }
    }
    for sides in 0..3 {
        let world = holding(StaticBody::new(Shape::prism(2, 6, sides)));
        assert_spans(&world, Vec3::ZERO, vec3(2, 3, 2));
        assert!(height_at(&world, fx!(1.99), fx!(-1.99)).is_some());
    }
}

#[test]
fn n3_each_shape_takes_its_own_share_of_a_scale() {
    let cases = [
        (Shape::cuboid(2, 2, 2), (2, -3, 4), (2, 3, 4)),
        (Shape::sphere(1), (2, 3, -4), (4, 4, 4)),
        (Shape::sphere(1), (2, -5, 4), (5, 5, 5)),
        (Shape::capsule(1, 4), (2, 5, -3), (3, 10, 3)),
        (Shape::capsule(1, 4), (-6, 1, 3), (6, 6, 6)),
        (Shape::cylinder(1, 2), (2, -5, 3), (3, 5, 3)),
        (Shape::prism(1, 2, 8), (-3, 5, 2), (3, 5, 3)),
    ];
    for (shape, scale, half) in cases {
        let (scale, part) = (Vec3::from(scale), CollisionShape::new(shape));
        let on_body = StaticBody::empty().scale(scale).child(part.clone().at(1, 1, 1));
        assert_spans(&holding(on_body), scale, half.into());
        assert_spans(&holding(StaticBody::empty().child(part.scale(scale))), Vec3::ZERO, half.into());
    }
}

#[test]
fn n3_a_mirrored_shape_gives_mirrored_hits() {
    let ridge = |x: i32, z: i32| Fx::from_ratio(x * x + z, 4);
    let map = Shape::height_map(3, 3, (0..9).map(|index| ridge(index % 3, index / 3)));
    let shapes = solids(Fx::ONE).into_iter().chain([Shape::prism(1, 2, 3), shard(), triangles(3, 3, ridge), map]);
    for (kind, shape) in shapes.enumerate() {
        let part = CollisionShape::new(shape).at(fx!(0.1), fx!(0.2), fx!(0.3)).rotation(vec3(1, 2, 3) / fx!(4));
        let body = StaticBody::empty().child(part);
        let (plain, mut rng, mut hits) = (holding(body.clone()), Rng::new(kind as u64), 0);
        for signs in 1..8 {
            let mirror = Vec3::from_fn(|axis| (1 - (signs >> axis & 1) * 2).into());
            let mirrored = holding(body.clone().scale(mirror));
            for _ in 0..30 {
                let [from, to] = [fx!(5), Fx::ONE].map(|size| Vec3::from_fn(|_| rng.fx(-size..size)));
                let (hit, image) = (plain.ray(from, to), mirrored.ray(from.scaled(mirror), to.scaled(mirror)));
                assert_eq!(hit.is_some(), image.is_some(), "shape {kind} in {mirror}");
                if let Some((hit, image)) = hit.zip(image) {
                    assert_near(image.position, hit.position.scaled(mirror), TINY);
                    assert_near(image.normal, hit.normal.scaled(mirror), TINY);
                    hits += 1;
                }
            }
        }
        assert!(hits > 10, "shape {kind} was hit {hits} times");
    }
}

#[test]
fn n3_hulls_and_surfaces_stretch_along_every_axis() {
    let scale = vec3(2, 3, -4);
    assert_spans(&holding(StaticBody::new(shard()).scale(scale)), vec3(1, 3, -6), vec3(1, 3, 6));
    for ramp in [triangles(3, 3, |_, z| z.into()), Shape::height_map(3, 3, (0..9).map(|index| index / 3))] {
        let world = holding(StaticBody::new(ramp).scale(scale));
        assert_near(height_at(&world, fx!(1.9), -2).unwrap(), fx!(4.5), TINY);
        assert_eq!(height_at(&world, fx!(2.1), -2), None);
    }
}

#[test]
fn h3_triangles_are_solid_and_visible_only_from_the_front() -> Outcome {
    for surface in level_surfaces(9) {
        for is_kinematic in [false, true] {
            let mut world = World::default();
            match is_kinematic {
                true => _ = world.add(RigidBody::new(surface.clone()).kinematic())?,
                false => _ = world.add(StaticBody::new(surface.clone()))?,
            }
            assert_eq!(world.ray(Vec3::UP, Vec3::DOWN).unwrap().normal, Vec3::UP);
            assert_eq!(world.ray(Vec3::DOWN, Vec3::UP), None);
            for shape in solids(Fx::HALF) {
                assert_eq!(world.shape_cast(&shape, Pose::at(vec3(0, -2, 0)), vec3(0, 4, 0), all())?, None);
                let mut world = world.clone();
                let falling = world.add(undamped(shape.clone()).at(2, 1, 0))?;
                let rising = world.add(undamped(shape).at(-2, -1, 0).gravity_scale(-1))?;
                world.run(24);
                assert_near(world.velocity(rising), vec3(0, fx!(3.924), 0), TINY);
                assert!(world.place(rising).y > fx!(-0.25));
                world.run(36);
                assert_near(world.place(falling).y, Fx::HALF, fx!(0.01));
            }
        }
    }
    Ok(())
}

#[test]
fn h3_surfaces_serve_areas_and_are_ignored_on_dynamic_bodies() -> Outcome {
    for surface in level_surfaces(3) {
        let mut world = space();
        let area = world.add(Area::new(surface.clone()))?;
        let [crossing, _] = [0, 2].map(|y| world.add(StaticBody::new(Shape::sphere(1)).at(0, y, 0)).unwrap());
        let body = world.add(RigidBody::new(surface).at(9, 0, 0))?;
        assert_eq!(world.run(1), [enter(area, crossing)]);
        assert_eq!(problems(&world), [(world.first_shape(body).into(), ShapeProblem::ConcaveOnMovingBody)]);
        assert_eq!(height_at(&world, 9, 0), None);
    }
    Ok(())
}

#[test]
fn h4_a_height_map_is_centered_padded_with_zeros_and_split_along_one_diagonal() {
    let world = holding(StaticBody::new(Shape::height_map(3, 2, [4, 0, 2, 0])));
    // In quarters of a unit. The first cell's middle lies on its diagonal, away from the high corner.
    for (x, z, height) in [(-4, -2, 4), (-3, -1, 2), (-2, 0, 0), (-1, 1, 0), (4, -2, 2), (2, 0, 1), (4, 2, 0)] {
        assert_near(height_at(&world, Fx::from_ratio(x, 4), Fx::from_ratio(z, 4)).unwrap(), height, TINY);
    }
    assert_eq!([height_at(&world, fx!(1.01), 0), height_at(&world, 0, fx!(-0.51))], [None; 2]);
}

#[test]
fn x6_a_height_map_has_the_surface_and_hits_of_its_triangles() -> Outcome {
    let mut rng = Rng::new(6);
    let heights: Vec<_> = (0..9 * 7).map(|_| rng.fx(Fx::ZERO..Fx::ONE)).collect();
    let shapes = [triangles(9, 7, |x, z| heights[(z * 9 + x) as usize]), Shape::height_map(9, 7, heights)];
    let worlds = shapes.map(|shape| {
        let part = CollisionShape::new(shape).at(1, 0, 0).rotation(vec3(fx!(0.1), 1, 0));
        holding(StaticBody::empty().scale(vec3(2, 1, -1)).child(part))
    });
    let (probes, mut hits) = (solids(fx!(0.3)), 0);
    for probe in probes.iter().cycle().take(300) {
        let [from, to] = [3, -1].map(|y| vec3(rng.fx(fx!(-8)..fx!(8)), y, rng.fx(fx!(-4)..fx!(4))));
        let pose = Pose::new(from, Quat::from_euler(to));
        let [mesh, map] = worlds
            .each_ref()
            .map(|world| [world.ray(from, to), world.shape_cast(probe, pose, to - from, all()).unwrap()]);
        assert_eq!(mesh.map(|hit| hit.map(|hit| hit.collider.index)), map.map(|hit| hit.map(|hit| hit.collider.index)));
        for (mesh, map) in mesh.into_iter().flatten().zip(map.into_iter().flatten()) {
            assert_near(map.fraction, mesh.fraction, TINY);
            assert_near(map.normal, mesh.normal, fx!(0.001));
            hits += 1;
        }
    }
    assert!(hits > 300, "{hits} hits");
    Ok(())
}

#[test]
fn h5_any_shape_scaled_to_nothing_is_skipped() -> Outcome {
    for shape in solids(Fx::ONE).into_iter().chain(level_surfaces(2)) {
        for axis in 0..3 {
            let mut world = World::default();
            let body = world.add(StaticBody::new(shape.clone()).scale(Vec3::ONE - Vec3::unit(axis)))?;
            assert_eq!(problems(&world), [(world.first_shape(body).into(), ShapeProblem::Degenerate)]);
            assert_eq!(height_at(&world, 0, 0), None);
        }
    }
    Ok(())
}

#[test]
fn q4_q6_every_solid_contains_points_and_no_surface_does() {
    let solid = solids(Fx::ONE).map(|shape| (shape, true));
    for (shape, is_solid) in solid.into_iter().chain(level_surfaces(3).map(|shape| (shape, false))) {
        let world = holding(StaticBody::new(shape));
        assert_eq!([0, -1].map(|y| world.bodies_at(0, y).len()), [usize::from(is_solid); 2]);
        assert!(world.bodies_at(0, fx!(-1.001)).is_empty());
        if is_solid {
            let hit = world.ray(Vec3::ZERO, vec3(1, 2, 3)).unwrap();
            assert_eq!((hit.position, hit.normal, hit.fraction), (Vec3::ZERO, Vec3::ZERO, Fx::ZERO));
            assert_eq!(world.ray_cast(Vec3::ZERO, vec3(1, 2, 3), all().hit_from_inside(false)), Ok(None));
        }
    }
}

#[test]
fn q5_every_solid_can_be_cast_from_afar_from_flush_and_from_overlap() {
    for floor in level_surfaces(9).map(StaticBody::new).into_iter().chain([slab()]) {
        let world = holding(floor);
        for shape in solids(Fx::ONE) {
            let cast = |y: Fx, motion: (i32, i32, i32), ignores| {
                let pose = Pose::at(vec3(fx!(0.25), y, 0));
                world.shape_cast(&shape, pose, motion.into(), all().ignore_start(ignores)).unwrap()
            };
            for (y, fraction, normal) in [(3, Fx::HALF, Vec3::UP), (1, Fx::ZERO, Vec3::UP)] {
                let hit = cast(y.into(), (1, -4, 2), true).unwrap();
                assert_near(hit.fraction, fraction, TINY);
                assert_near(hit.normal, normal, TINY);
                assert_near(hit.position.y, 0, TINY);
            }
            assert_eq!(cast(Fx::HALF, (1, 0, 2), false).unwrap().normal, Vec3::ZERO);
            assert_eq!(cast(Fx::ONE, (1, 0, 2), true), None, "{shape:?}");
        }
    }
}

#[test]
fn q7_a_height_map_is_no_query_shape() {
    let (world, map) = (holding(slab()), Shape::height_map(2, 2, [0]));
    assert_eq!(world.shape_cast(&map, Pose::IDENTITY, Vec3::DOWN, all()), Err(Error::ConcaveQuery));
}

#[test]
fn d1_every_outline_spans_its_shape() {
    let bump = Shape::height_map(3, 5, [0, 0, 0, 0, 1]);
    for shape in solids(Fx::ONE).into_iter().chain([shard(), bump]) {
        let is_map = matches!(shape, Shape::HeightMap { .. });
        let world = holding(StaticBody::new(shape).at(1, 2, 3));
        let batch = drawn(&world, Fx::ONE);
        let ends = || batch.lines().iter().flat_map(|line| [line.from, line.to]);
        let expected = if is_map { [vec3(0, 2, 1), vec3(2, 3, 5)] } else { extent(&world) };
        for (pick, corner) in [Fx::min, Fx::max].into_iter().zip(expected) {
            assert_near(ends().reduce(|most, end| most.zip(end, pick)).unwrap(), corner, fx!(0.01));
        }
    }
}

#[test]
fn a_height_map_can_be_dug_and_raised_during_play() -> Result<(), Error> {
    let mut world = World::default();
    let ground = world.add(StaticBody::new(Shape::height_map(41, 41, [0; 0])))?;
    let shape = world.static_body(ground)?.shapes().next().unwrap();
    let [near, far] = [0, 9].map(|x| world.add(RigidBody::new(Shape::sphere(fx!(0.2))).position(vec3(x, fx!(0.2), 0))));
    let (near, far) = (near?, far?);
    (0..90).for_each(|_| world.step());
    let saved = Snapshot::new(&world);

    world.collision_shape_mut(shape)?.set_height(20, 20, fx!(-0.5))?;
    world.collision_shape_mut(shape)?.set_height(0, 0, 30)?;
    assert_eq!((world.rigid_body(near)?.is_sleeping(), world.rigid_body(far)?.is_sleeping()), (false, true));
    (0..90).for_each(|_| world.step());
    assert!((fx!(-0.3)..fx!(-0.2)).contains(&world.node(near)?.position().y));
    let peak = |world: &World| world.ray_cast(vec3(-20, 40, -20), vec3(-20, 10, -20), QueryFilter::default());
    assert_eq!(peak(&world)?.map(|hit| hit.position.y), Some(fx!(30)));
    assert_eq!(World::from_bytes(&world.to_bytes()).unwrap().state_hash(), world.state_hash());

    saved.restore(&mut world);
    assert_eq!((peak(&world)?, world.state_hash()), (None, saved.state_hash()));
    Ok(())
}
