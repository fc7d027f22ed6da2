//! Rays, shape casts, overlap queries and the ray node.

use crate::dimension::*;
use crate::support::*;

fn cast(world: &World, from: (i32, i32), motion: (i32, i32), filter: QueryFilter<'_>) -> Option<QueryHit> {
    world.shape_cast(&square(), Pose::at(from.value()), motion.value(), filter).unwrap()
}

fn touched(world: &World, shape: &Shape, pose: Pose) -> Vec<NodeId> {
    let mut found = vec![NodeId::default()];
    world.intersect_shape(shape, pose, all(), &mut found).unwrap();
    found
}

/// The first body that each of the four queries finds at the origin.
fn found_by_each(world: &World, filter: QueryFilter<'_>) -> [Option<NodeId>; 4] {
    let (mut by_shape, mut by_point) = (Vec::new(), Vec::new());
    world.intersect_shape(&square(), Pose::IDENTITY, filter, &mut by_shape).unwrap();
    world.intersect_point(Vect::ZERO, filter, &mut by_point).unwrap();
    let ray = world.ray_cast(xy(-100, 0), Vect::ZERO, filter).unwrap();
    let [ray, cast] = [ray, cast(world, (-100, 0), (100, 0), filter)].map(|hit| Some(hit?.collider.body));
    [ray, cast, by_shape.first().copied(), by_point.first().copied()]
}

#[test]
fn q1_queries_see_edits_at_once_and_kinematic_moves_after_the_step() -> Outcome {
    let mut world = weightless();
    let bodies: [(NodeId, bool); 4] = [
        (world.add(block(0, 500))?.into(), true),
        (world.add(cube(100, 500))?.into(), true),
        (world.add(cube(200, 500).kinematic())?.into(), false),
        (world.add(character(square()).at(300, 500))?.into(), false),
    ];
    world.add(zone(0, 0))?;
    world.step();
    for (body, is_immediate) in bodies {
        world.node_mut(body)?.set_position(Vect::ZERO)?;
        let hash = world.state_hash();
        assert_eq!(found_by_each(&world, all()), [is_immediate.then_some(body); 4]);
        assert_eq!(world.state_hash(), hash);
        world.step();
        assert_eq!(found_by_each(&world, all()), [Some(body); 4]);
        world.body_mut(body)?.teleport(xy(0, 100))?;
        assert_eq!(found_by_each(&world, all()), [None; 4]);
        world.body_mut(body)?.set_shape(Shape::rectangle(20, 300))?;
        assert_eq!(found_by_each(&world, all()), [Some(body); 4]);
        world.free(body)?;
        assert_eq!(found_by_each(&world, all()), [None; 4]);
    }
    Ok(())
}

#[test]
fn q2_each_query_takes_a_mask_and_an_exclusion() -> Outcome {
    let mut world = empty();
    let (high, low) = (world.add(block(0, 0).collision_layer(1 << 31))?, world.add(block(0, 0))?);
    assert_eq!(found_by_each(&world, all()), [Some(high.into()); 4]);
    assert_eq!(found_by_each(&world, all().collision_mask(1)), [Some(low.into()); 4]);
    assert_eq!(found_by_each(&world, all().exclude(high)), [Some(low.into()); 4]);
    assert_eq!(found_by_each(&world, all().collision_mask(1).exclude(low)), [None; 4]);
    Ok(())
}

#[test]
fn q3_a_cast_returns_the_nearest_hit_in_full() -> Outcome {
    let mut world = empty();
    world.add(block(150, 0))?;
    let body = world.add(block(0, 500))?;
    let wall = Shape::polyline([(100, -400), (100, -450), (100, -550), (100, -600)]);
    let shape = world.add_child(body, CollisionShape::new(wall))?;
    let hits = [(world.ray((0, 0), (200, 0)), fx!(0.5)), (cast(&world, (0, 0), (200, 0), all()), fx!(0.45))];
    for (hit, fraction) in hits.map(|(hit, fraction)| (hit.unwrap(), fraction)) {
        assert_eq!((hit.collider.body, hit.collider.shape), (body.into(), shape.into()));
        assert_eq!(hit.collider.index / FACETS_PER_SEGMENT, 1);
        assert_eq!(hit.normal, Vect::LEFT);
        assert_near(hit.position.x, 100, TINY);
        assert_near(hit.position.y, 0, 10);
        assert_near(hit.fraction, fraction, TINY);
    }
    assert_eq!(world.ray((0, 0), (100, 0)).unwrap().fraction, Fx::ONE);
    assert_eq!(cast(&world, (0, 0), (90, 0), all()).unwrap().fraction, Fx::ONE);
    Ok(())
}

#[test]
fn q3_ties_go_by_creation_then_shape_order_and_zero_length_finds_nothing() -> Outcome {
    let mut world = empty();
    let older = world.add(RigidBody::empty().at(100, 0))?;
    world.add(block(100, 0))?;
    let [first, _] = [0, 1].map(|_| world.add_child(older, CollisionShape::new(square())).unwrap());
    for hit in
        [world.ray((0, 0), (200, 0)), cast(&world, (0, 0), (200, 0), all()), cast(&world, (95, 0), (9, 0), all())]
    {
        assert_eq!(hit.unwrap().collider.shape, first);
    }
    assert_eq!((world.ray((100, 0), (100, 0)), cast(&world, (100, 0), (0, 0), all())), (None, None));
    Ok(())
}

#[test]
fn q3_a_tie_on_the_longest_ray_goes_to_the_older_body_whatever_the_index() -> Outcome {
    // One step of this ray's fraction is 0.23 units, which is many cells of the index in a world of meters.
    let mut world = world_with(|settings| settings.units_per_meter = Fx::ONE);
    let wall = |x: Fx| StaticBody::new(Shape::rectangle(2, 2)).at(x + Fx::ONE, 0);
    let older = world.add(wall(fx!(10.1)))?;
    for _ in 0..40 {
        world.add(wall(fx!(9.92)))?;
        world.step();
        assert_eq!(world.ray((0, 0), (1_000_000_000, 0)).unwrap().collider.body, older);
    }
    Ok(())
}

#[test]
fn q4_a_ray_from_inside_hits_at_its_origin_or_skips_the_shape() -> Outcome {
    for shape in [square(), Shape::circle(10), Shape::capsule(5, 30)] {
        let mut world = empty();
        let (around, beyond) = (world.add(StaticBody::new(shape))?, world.add(block(50, 0))?);
        let hit = world.ray((1, 2), (100, 2)).unwrap();
        assert_eq!((hit.collider.body, hit.position), (around.into(), xy(1, 2)));
        assert_eq!((hit.normal, hit.fraction), (Vect::ZERO, Fx::ZERO));
        let skipping = world.ray_cast(xy(1, 2), xy(100, 2), all().hit_from_inside(false))?;
        assert_eq!(skipping.unwrap().collider.body, beyond);
    }
    Ok(())
}

#[test]
fn q5_a_shape_cast_that_starts_in_or_against_a_surface() {
    let world = grounded();
    let result = |y, motion, ignores| {
        cast(&world, (0, y), motion, all().ignore_start(ignores)).map(|hit| (hit.fraction, hit.normal))
    };
    assert_eq!(result(-20, (0, 20), false), Some((Fx::HALF, xy(0, -1))));
    for motion in [(0, 20), (20, 0), (0, -20)] {
        assert_eq!(result(-5, motion, false), Some((Fx::ZERO, Vect::ZERO)));
        assert_eq!(result(-10, motion, false), Some((Fx::ZERO, xy(0, -1))));
        for y in [-5, -10] {
            assert_eq!(result(y, motion, true).map(|(fraction, _)| fraction), (motion.1 > 0).then_some(Fx::ZERO));
        }
    }
}

#[test]
fn q6_overlap_queries_list_bodies_once_and_count_boundaries() -> Outcome {
    let mut world = empty();
    let double = world.add(cube(10, 0).shape(square()))?;
    let round = world.add(StaticBody::new(Shape::circle(10)).at(-10, 0))?;
    let outline = world.add(StaticBody::new(Shape::polyline([(0, -50), (0, 50), (90, 0), (0, -50)])))?;
    assert_eq!(world.bodies_at(0, 0), [NodeId::from(double), round.into()]);
    assert!(world.bodies_at(fx!(20.001), 0).is_empty());
    assert_eq!(touched(&world, &square(), Pose::IDENTITY), [NodeId::from(double), round.into(), outline.into()]);
    assert_eq!(touched(&world, &square(), Pose::at(xy(30, 0))), [double]);
    assert!(touched(&world, &square(), Pose::at(xy(fx!(30.001), 0))).is_empty());
    assert_eq!(touched(&world, &square(), Pose::new(xy(34, 0), degrees(45))), [double]);
    Ok(())
}

#[test]
fn q7_a_concave_query_shape_is_an_error() {
    let world = grounded();
    for shape in [Shape::segment((0, 0), (9, 9)), Shape::polyline([(0, 0), (9, 9), (0, 9)])] {
        assert_eq!(world.shape_cast(&shape, Pose::IDENTITY, Vect::DOWN, all()), Err(Error::ConcaveQuery));
        assert_eq!(world.intersect_shape(&shape, Pose::IDENTITY, all(), &mut Vec::new()), Err(Error::ConcaveQuery));
    }
}

#[test]
fn q8_a_ray_node_casts_each_tick_or_when_forced_and_keeps_its_result() -> Outcome {
    let mut world = empty();
    let wall = world.add(block(-90, 0))?;
    let ray = world.add(RayCast::new(xy(0, 50)).rotation(about_z(Fx::FRAC_PI_2)).scale(stretch(2, 2)))?;
    let reach = |world: &World| world.ray_cast_node(ray).unwrap().hit().map(|hit| hit.position.x.round().to_int());
    assert_eq!(reach(&world), None);
    world.step();
    world.node_mut(wall)?.translate(xy(30, 0))?;
    assert_eq!(reach(&world), Some(-80));
    world.ray_cast_node_mut(ray)?.force_raycast_update();
    assert_eq!(reach(&world), Some(-50));

    let mut paused = world.clone();
    paused.node_mut(ray)?.set_process_mode(ProcessMode::Disabled);
    world.ray_cast_node_mut(ray)?.configure(|own| own.enabled = false)?;
    for mut world in [world, paused] {
        assert_eq!(reach(&world), None);
        world.step();
        assert_eq!(reach(&world), None);
    }
    Ok(())
}

#[test]
fn q9_a_ray_nodes_defaults() -> Outcome {
    let defaults = RayCastSettings::default();
    assert_eq!((defaults.target_position, defaults.collision_mask), (by_dimension(xy(0, 50), xy(0, -1)), 1));
    let mut world = empty();
    let grandparent = world.add(block(0, 40))?;
    let parent = world.add_child(grandparent, block(0, -20))?;
    let ray = world.add_child(parent, RayCast::new(xy(0, 50)).at(0, -20))?;
    let around = world.add(block(0, 0))?;
    let mut hit_with = |change: fn(&mut RayCastSettings)| {
        let mut node = world.ray_cast_node_mut(ray).unwrap();
        node.configure(change).unwrap();
        node.force_raycast_update().map(|hit| hit.collider.body)
    };
    assert_eq!(hit_with(|_| {}), Some(grandparent.into()));
    assert_eq!(hit_with(|own| own.exclude_parent = false), Some(parent.into()));
    assert_eq!(hit_with(|own| own.hit_from_inside = true), Some(around.into()));
    assert_eq!(hit_with(|own| own.collide_with_bodies = false), None);
    Ok(())
}

#[test]
fn x2_queries_and_ray_nodes_report_areas_on_request() -> Outcome {
    let mut world = empty();
    let (area, body) = (world.add(zone(0, 0))?, world.add(block(0, 0))?);
    assert_eq!(found_by_each(&world, all()), [Some(body.into()); 4]);
    assert_eq!(found_by_each(&world, all().collide_with_areas(true)), [Some(area.into()); 4]);
    assert_eq!(found_by_each(&world, all().collide_with_bodies(false)), [None; 4]);
    let ray = world.add(RayCast::new(xy(100, 0)).at(-100, 0).configure(|own| own.collide_with_areas = true))?;
    world.step();
    assert_eq!(world.ray_cast_node(ray)?.hit().unwrap().collider.body, area);
    Ok(())
}

/// Floors from x = −100 to 500 whose tops are y = 0: separate bodies, one body's shapes, a grid, and segments or triangles.
fn floors_with_seams() -> [Node; 4] {
    let middles = || (0..30).map(|tile| tile * 20 - 90);
    let shapes = middles().fold(StaticBody::empty(), |body, x| body.child(CollisionShape::new(square()).at(x, 10)));
    [
        middles().fold(Node::new(), |floor, x| floor.child(block(x, 10))),
        Node::new().child(shapes),
        Node::new().child(StaticBody::empty().child(crate::volumes::cells(30, 2)).at(-100, 0)),
        Node::new().child(StaticBody::new(Shape::polyline((0..=30).map(|x| (x * 20 - 100, 0))))),
    ]
}

#[test]
fn q5_a_cast_from_a_resting_body_crosses_seams_and_stops_at_walls() -> Outcome {
    for (number, floor) in floors_with_seams().into_iter().enumerate() {
        for kind in 0..SOLID_KINDS {
            for slope in [0, -15] {
                let (mut world, turn) = (empty(), degrees(slope));
                let wall = StaticBody::new(Shape::rectangle(20, 200)).at(310, -100);
                world.add(floor.clone().child(wall).rotation(turn))?;
                let shape = solid_of_kind(kind, Vect::splat(fx!(30)));
                let body = RigidBody::new(shape.clone()).position(turn.rotate(xy(3, -17))).rotation(turn).friction(2);
                let body = world.add(body.axis_locks(AxisLocks::ANGULAR_X | AxisLocks::ANGULAR_Y))?;
                world.run(25);
                let (pose, along) = (world.node(body)?.global_transform().pose(), turn.rotate(xy(400, 0)));
                let filter = all().exclude(body).ignore_start(true);
                let hit = world.shape_cast(&shape, pose, along, filter)?.unwrap();
                let case = format!("floor {number}, kind {kind}, slope {slope}: {hit:?}");
                assert!((turn.unrotate(hit.position).x - 300).abs() < fx!(0.01), "{case}");
                assert_near(turn.unrotate(hit.normal), (-1, 0), fx!(0.01));
            }
        }
    }
    Ok(())
}

#[test]
fn q5_a_sunk_and_tilted_cast_stops_at_a_low_step_and_when_it_moves_further_in() -> Outcome {
    for (number, floor) in floors_with_seams().into_iter().enumerate() {
        for (sunk, tilt) in [(fx!(0.01), 0), (fx!(1), 0), (fx!(0.1), 2), (fx!(0.1), -2)] {
            // Flush with a seam, just over one, and between two.
            for x in [fx!(10), fx!(10.005), fx!(17)] {
                let mut world = empty();
                world.add(floor.clone())?;
                let step = world.add(block(310, 9))?;
                let pose = Pose::new(xy(x, sunk - 10), degrees(tilt));
                let cast = |motion| world.shape_cast(&square(), pose, motion, all().ignore_start(true)).unwrap();
                let (hit, case) = (cast(xy(400, 0)).unwrap(), format!("floor {number}, {sunk} px, {tilt}°, at {x}"));
                assert_eq!(hit.collider.body, step, "{case}");
                assert_near(hit.fraction * 400, fx!(290) - x, fx!(0.5));
                assert_eq!([cast(xy(-80, 0)), cast(xy(100, -1))], [None; 2], "{case}");
                assert!(cast(xy(100, 5)).is_some_and(|hit| hit.fraction < fx!(0.01)), "{case}");
            }
        }
    }
    Ok(())
}
