//! Terrain that is edited, replaced or moved up lifts what lay on it.

use detsim::physics::Dimension;
use detsim::physics::dimension::Editable;

use crate::dimension::*;
use crate::support::*;

/// A thin surface at `y` from x = −200 to 200, with a join at every 50.
fn sheet(y: i32) -> Shape {
    Shape::polyline((-4..=4).map(|x| (x * 50, y)))
}

/// Terrains whose tops are at y = 0.
fn terrains() -> [StaticBody; 5] {
    let plate = || Shape::rectangle(400, 2);
    let shapes = [
        CollisionShape::new(sheet(0)),
        CollisionShape::new(plate()).at(0, 1),
        CollisionShape::new(Shape::rectangle(400, 100)).at(0, 50),
        one_way(plate()).at(0, 1),
        CollisionShape::new(grid(1)).position(corner(0)),
    ];
    shapes.map(|shape| StaticBody::empty().child(shape))
}

/// Where a [`grid`] starts, so that it is centered and its top is at `y`.
fn corner(y: i32) -> Vect {
    xy(-64, y) - Vect::unit(2) * fx!(64)
}

/// Full cells of 16 px, eight to a side and `rows` high. Tile 2 is one-way.
fn grid(rows: i32) -> Grid {
    let size: Cell = std::array::from_fn(|axis| if axis == 1 { rows } else { 8 });
    let count = size.iter().product::<i32>() as usize;
    let grid = Grid::new(size, Vect::splat(fx!(16)), [Tile::full(), Tile::full().one_way(true)]).unwrap();
    grid.with_cells(vec![1; count]).unwrap()
}

/// A grid whose floor is at y = 0, under seven empty rows.
fn pit() -> (World, CollisionShapeId) {
    let mut world = empty();
    let body = world.add(StaticBody::empty().child(CollisionShape::new(grid(8)).position(corner(-112)))).unwrap();
    let shape = world.first_shape(body);
    (0..7).for_each(|row| fill(&mut world, shape, 0..8, row, 0));
    (world, shape)
}

/// Sets cells of the `row`th row above a pit's floor, through the whole depth.
fn fill(world: &mut World, shape: CollisionShapeId, columns: std::ops::Range<i32>, row: i32, tile: u16) {
    for (x, z) in columns.flat_map(|x| (0..by_dimension(1, 8)).map(move |z| (x, z))) {
        let cell = std::array::from_fn(|axis| [x, 6 - row, z][axis]);
        world.collision_shape_mut(shape).unwrap().set_cell(cell, tile).unwrap();
    }
}

/// Gives a mesh the faces of another, one at a time.
fn set_faces(world: &mut World, shape: CollisionShapeId, from: &Shape, count: u32) {
    let mut from = from.clone();
    let Some(Editable::Faces(faces)) = Dim::editable(&mut from) else { panic!("it is no mesh") };
    for index in 0..count * FACETS_PER_SEGMENT {
        world.collision_shape_mut(shape).unwrap().set_face(index, faces.get(index)).unwrap();
    }
}

fn with(terrain: StaticBody) -> (World, StaticBodyId) {
    let mut world = empty();
    let terrain = world.add(terrain).unwrap();
    (world, terrain)
}

fn stack(world: &mut World, x: i32) -> [RigidBodyId; 3] {
    // The top one is the oldest, so that creation order is not the order of the lifts.
    [-50, -10, -30].map(|y| world.add(cube(x, y)).unwrap())
}

/// Checks that a change raises bodies by `rise` at once and with no velocity, and that they then stay there.
#[track_caller]
fn assert_lifts(world: &mut World, bodies: &[RigidBodyId], rise: i32, change: impl FnOnce(&mut World)) {
    let before: Vec<_> = bodies.iter().map(|&body| (body, world.place(body), world.velocity(body))).collect();
    change(world);
    for &(body, place, velocity) in &before {
        assert_near(world.place(body), place - xy(0, rise), fx!(0.2));
        assert_eq!(world.velocity(body), velocity);
    }
    for _ in 0..20 {
        world.step();
        for &(body, place, _) in &before {
            assert_near(world.place(body), place - xy(0, rise), 1);
        }
    }
}

fn move_to(world: &mut World, node: impl Into<NodeId>, x: i32, y: i32) {
    world.node_mut(node).unwrap().set_position(xy(x, y)).unwrap();
}

#[test]
fn a_static_body_that_moves_up_lifts_a_stack_awake_or_asleep() {
    for (rise, ticks) in [(1, 10), (7, REST + 30), (35, 10), (300, REST + 30), (1000, 10)] {
        for terrain in terrains() {
            let (mut world, terrain) = with(terrain);
            let bodies = stack(&mut world, 3);
            world.run(ticks);
            assert_eq!(world.sleeps(bodies[0]), ticks > REST);
            assert_lifts(&mut world, &bodies, rise, |world| move_to(world, terrain, 0, -rise));
        }
    }
}

#[test]
fn a_diagonal_move_lifts_straight_up() {
    for terrain in terrains() {
        let (mut world, terrain) = with(terrain);
        let bodies = stack(&mut world, 15);
        world.run(10);
        assert_lifts(&mut world, &bodies, 80, |world| move_to(world, terrain, 45, -80));
    }
}

#[test]
fn a_tilt_lifts_what_is_on_the_rising_end() -> Outcome {
    let (mut world, terrain) = with(StaticBody::new(sheet(0)));
    let [low, high] = [-150, 150].map(|x| world.add(ball(x, -10)).unwrap());
    world.node_mut(terrain)?.set_rotation(degrees(-20))?;
    assert_eq!(world.place(low), xy(-150, -10));
    // 150·tan 20° + 10 / cos 20°.
    assert_near(world.place(high), (150, fx!(-65.24)), fx!(0.1));
    Ok(())
}

#[test]
fn terrain_that_leaves_drags_nothing() -> Outcome {
    for (x, y) in [(30, 0), (0, 40), (0, -1001), (900, -50), (5000, -5)] {
        for terrain in terrains() {
            let (mut world, terrain) = with(terrain);
            let body = world.add(cube(0, -10))?;
            move_to(&mut world, terrain, x, y);
            assert_eq!(world.place(body), xy(0, -10), "after a move by {x}, {y}");
        }
    }
    let (mut world, terrain) = with(StaticBody::new(sheet(0)));
    let body = world.add(cube(0, -10))?;
    world.body_mut(terrain)?.teleport(xy(0, -50))?;
    assert_eq!(world.place(body), xy(0, -10));
    Ok(())
}

#[test]
fn a_parent_lifts_once_and_not_onto_a_shelf() -> Outcome {
    let mut world = empty();
    let level = world.add(Node::new())?;
    for (x, y) in [(-100, 1), (100, 1), (0, -69)] {
        world.add_child(level, StaticBody::new(Shape::rectangle(200, 2)).at(x, y))?;
    }
    let (child, bodies) = (world.add_child(level, cube(50, -10))?, stack(&mut world, 0));
    let beside = world.add(cube(-50, -10))?;
    world.run(10);
    assert_lifts(&mut world, &[&bodies[..], &[child, beside]].concat(), 150, |world| move_to(world, level, 0, -150));
    Ok(())
}

#[test]
fn a_static_child_of_a_moving_body_lifts_in_every_step_and_rolls_back() -> Outcome {
    let mut world = empty();
    let hoist = RigidBody::empty().kinematic().linear_velocity(xy(0, -900));
    world.add(hoist.child(StaticBody::new(sheet(0))))?;
    let bodies = stack(&mut world, 3);
    settle(&mut world, 20);
    assert_near(world.place(bodies[0]), (3, -350), 1);
    assert_near(world.velocity(bodies[0]), (0, 0), 20);
    Ok(())
}

#[test]
fn a_shape_that_moves_up_in_its_body_lifts() {
    let (mut world, terrain) = with(StaticBody::new(sheet(0)));
    let (shape, bodies) = (world.first_shape(terrain), stack(&mut world, 3));
    world.run(10);
    assert_lifts(&mut world, &bodies, 90, |world| move_to(world, shape, 0, -90));
}

#[test]
fn faces_that_rise_one_at_a_time_lift_a_stack() {
    for (rise, ticks) in [(3, 10), (45, REST + 30), (3000, 10)] {
        let (mut world, terrain) = with(StaticBody::new(sheet(0)));
        let (shape, bodies) = (world.first_shape(terrain), stack(&mut world, 3));
        world.run(ticks);
        assert_lifts(&mut world, &bodies, rise, |world| set_faces(world, shape, &sheet(-rise), 8));
    }
}

#[test]
fn a_lift_spares_what_is_beside_or_beneath() -> Outcome {
    let (mut world, terrain) = with(StaticBody::new(sheet(0)));
    world.add(ground().at(0, 150))?;
    let (shape, lifted, beside) = (world.first_shape(terrain), stack(&mut world, -10), stack(&mut world, 10));
    let (beneath, far) = (world.add(cube(-60, 90))?, world.add(cube(170, -10))?);
    world.run(REST + 30);
    let spared = [beside[0], beside[1], beside[2], beneath];
    let places = spared.map(|body| world.place(body));
    set_faces(&mut world, shape, &sheet(-100), 4);
    assert_near(world.place(lifted[0]), (-10, -150), 1);
    assert_eq!(spared.map(|body| world.place(body)), places);
    assert!(world.sleeps(far));
    Ok(())
}

#[test]
fn a_falling_body_is_lifted_only_as_far_as_it_must_be() -> Outcome {
    let (mut world, terrain) = with(StaticBody::new(sheet(0)));
    let [caught, clear] = [(0, -40), (60, -90)].map(|(x, y)| world.add(ball(x, y).linear_velocity(xy(5, 70))).unwrap());
    move_to(&mut world, terrain, 0, -70);
    assert_near(world.place(caught), (0, -80), fx!(0.01));
    assert_eq!((world.velocity(caught), world.place(clear)), (xy(5, 70), xy(60, -90)));
    Ok(())
}

#[test]
fn a_lift_respects_layers_exceptions_locks_and_weight() -> Outcome {
    let (mut world, terrain) = with(StaticBody::new(sheet(0)));
    let spared = [
        cube(-90, -10).collision_layer(2).collision_mask(2),
        cube(-60, -10),
        cube(-30, -10).axis_locks(AxisLocks::LINEAR_Y),
        cube(0, -10).gravity_scale(0),
        cube(30, -10).kinematic(),
    ];
    let spared = spared.map(|body| world.add(body).unwrap());
    world.body_mut(terrain)?.add_collision_exception_with(spared[1])?;
    move_to(&mut world, terrain, 0, -50);
    assert_eq!(spared.map(|body| world.place(body).y), [fx!(-10); 5]);
    Ok(())
}

#[test]
fn a_one_way_shape_lifts_only_what_was_on_its_solid_side() -> Outcome {
    let plate = || one_way(Shape::rectangle(400, 2));
    let upside_down = plate().at(0, 1).rotation(degrees(180));
    for (shape, y) in [(plate().at(0, 1), -7), (upside_down, -10)] {
        let (mut world, terrain) = with(StaticBody::empty().child(shape));
        let body = world.add(cube(0, y))?;
        move_to(&mut world, terrain, 0, -50);
        assert_eq!(world.place(body), xy(0, y));
    }
    Ok(())
}

#[test]
fn cells_that_are_filled_in_any_order_bring_a_stack_up() {
    for rows in [[0, 1, 2], [2, 1, 0], [1, 0, 2]] {
        let (mut world, shape) = pit();
        let bodies = if rows[0] == 0 { stack(&mut world, 3).to_vec() } else { vec![world.add(cube(3, -10)).unwrap()] };
        world.run(REST + 30);
        assert_lifts(&mut world, &bodies, 48, |world| {
            rows.into_iter().for_each(|row| fill(world, shape, 0..8, row, 1))
        });
    }
}

#[test]
fn cells_that_clip_a_body_or_are_one_way_do_not_lift_it() -> Outcome {
    for (columns, row, tile) in [(0..3, 0, 1), (0..8, 1, 1), (0..8, 0, 2)] {
        let (mut world, shape) = pit();
        let body = world.add(cube(-9, -10))?;
        fill(&mut world, shape, columns, row, tile);
        assert_eq!(world.place(body), xy(-9, -10));
    }
    Ok(())
}

#[test]
fn a_new_shape_lifts_onto_its_floor_and_not_onto_a_roof() -> Outcome {
    let roofed = |floor: i32| Shape::polyline([(-200, floor), (200, floor), (200, -300), (-200, -300), (200, -301)]);
    for (old, new, rise) in [(sheet(0), sheet(-70), 70), (sheet(0), roofed(0), 0), (roofed(0), roofed(-200), 200)] {
        let (mut world, terrain) = with(StaticBody::new(old));
        let (shape, bodies) = (world.first_shape(terrain), stack(&mut world, 3));
        world.run(10);
        assert_lifts(&mut world, &bodies, rise, |world| {
            world.collision_shape_mut(shape).unwrap().set_shape(new).unwrap()
        });
    }
    let mut world = empty();
    let shared = world.add_shared_shape(sheet(0))?;
    world.add(StaticBody::new(shared))?;
    let bodies = stack(&mut world, 3);
    world.run(10);
    assert_lifts(&mut world, &bodies, 70, |world| world.set_shared_shape(shared, sheet(-70)).unwrap());
    Ok(())
}

#[test]
fn joined_bodies_rise_together() -> Outcome {
    let (mut world, terrain) = with(StaticBody::new(sheet(0)));
    let foot = world.add(RigidBody::new(Shape::rectangle(80, 20)).at(0, -10).mass(10))?;
    let head = world.add(cube(0, -60))?;
    world.add(Joint::weld(head).to(foot))?;
    world.run(10);
    assert_lifts(&mut world, &[foot, head], 100, |world| move_to(world, terrain, 0, -100));
    Ok(())
}

#[test]
fn a_character_rises_with_its_floor_or_with_the_crate_under_it() -> Outcome {
    for terrain in terrains() {
        let (mut world, terrain) = with(terrain);
        world.add(cube(30, -10))?;
        let heroes =
            [(-30, -17), (30, -37)].map(|(x, y)| world.add(character(Shape::capsule(8, 32)).at(x, y)).unwrap());
        let stand = |world: &mut World| {
            for hero in heroes {
                let mut hero = world.character_mut(hero).unwrap();
                hero.set_velocity(xy(0, 50)).unwrap();
                hero.move_and_slide();
            }
        };
        play(&mut world, 10, stand, |_| {});
        let places = heroes.map(|hero| world.place(hero));
        move_to(&mut world, terrain, 0, -120);
        play(&mut world, 3, stand, |world| {
            for (hero, place) in heroes.into_iter().zip(places) {
                assert_near(world.place(hero), place - xy(0, 120), fx!(0.2));
                assert!(world.character(hero).unwrap().is_on_floor());
            }
        });
    }
    Ok(())
}

#[test]
fn lifts_in_every_tick_roll_back() {
    let (mut world, terrain) = with(StaticBody::new(sheet(0)));
    let (shape, bodies) = (world.first_shape(terrain), stack(&mut world, 3));
    play(&mut world, 15, |world| set_faces(world, shape, &sheet(-12 * (world.tick() as i32 + 1)), 8), |_| {});
    assert_near(world.place(bodies[0]), (3, -230), 1);
}
