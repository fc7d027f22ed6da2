//! What only 2D has.

use detsim::d2::*;

use crate::frames::drawn;
use crate::support::*;

#[test]
fn worlds_have_the_documented_defaults() {
    assert_eq!(World::default().state_hash(), empty().state_hash());
}

#[test]
fn b9_fast_spinning_shapes_stay_in_a_thin_walled_room() -> Outcome {
    let walls = Shape::polyline([(-200, -150), (200, -150), (200, 150), (-200, 150), (-200, -150)]);
    let wedge = Shape::convex_polygon([(-12, 6), (12, 6), (0, -6)]);
    let shapes = [Shape::circle(3), Shape::rectangle(40, 4), Shape::capsule(3, 30), square(), wedge];
    for seed in 0..200 {
        let (mut world, mut rng) = (World::default(), Rng::new(seed));
        world.add(StaticBody::new(walls.clone()))?;
        let body = RigidBody::new(rng.pick(&shapes).unwrap().clone()).bounce(rng.fx(Fx::ZERO..Fx::ONE));
        let body = world.add(body.angular_velocity(rng.int(-60..60)))?;
        for _ in 0..10 {
            let velocity = vec2(rng.int(-9000..9000), rng.int(-9000..9000));
            world.rigid_body_mut(body)?.set_linear_velocity(velocity)?;
            world.run(20);
            let place = world.rigid_body(body)?.center_of_mass();
            assert!(place.x.abs() < fx!(200) && place.y.abs() < fx!(150), "seed {seed} ends at {place}");
        }
    }
    Ok(())
}

#[test]
fn h3_concave_shapes_are_two_sided_surfaces_for_static_bodies_and_areas() -> Outcome {
    let line = || Shape::segment((-100, 0), (100, 0));
    let mut world = World::default();
    world.add(StaticBody::new(line()))?;
    world.add(RigidBody::new(Shape::polyline([(-50, 0), (0, 0), (50, 0)])).kinematic().at(300, 0))?;
    let bodies = [cube(0, -30), cube(0, 30).gravity_scale(-1), cube(300, -30)].map(|body| world.add(body).unwrap());
    let (area, crossing) = (world.add(Area::new(line()).at(0, 500))?, world.add(block(0, 505))?);
    world.run(60);
    for (body, y) in bodies.into_iter().zip([-10, 10, -10]) {
        assert_near(world.place(body).y, y, 1);
    }
    assert_eq!(world.overlaps(area), [crossing]);
    assert_eq!(world.diagnostics().count(), 0);
    Ok(())
}

#[test]
fn d1_round_and_concave_outlines_span_their_shapes() -> Outcome {
    let zigzag = Shape::polyline([(-30, 0), (0, 9), (30, -9)]);
    for (shape, reach) in [(Shape::circle(10), (10, 10)), (Shape::capsule(10, 50), (10, 25)), (zigzag, (30, 9))] {
        let mut world = World::default();
        world.add(StaticBody::new(shape))?;
        let batch = drawn(&world, Fx::ONE);
        for side in [Fx::ONE, -Fx::ONE] {
            let ends = batch.lines().iter().flat_map(|line| [line.from * side, line.to * side]);
            assert_near(ends.fold(Vec2::ZERO, |most, end| most.zip(end, Fx::max)), reach, fx!(0.01));
        }
    }
    Ok(())
}

#[test]
fn a_character_runs_over_sloped_tiles_without_leaving_the_floor() -> Outcome {
    let (up, down) = (Tile::polygon([(0, 16), (16, 0), (16, 16)]), Tile::polygon([(0, 0), (16, 16), (0, 16)]));
    let rows = ["   /##\\   ", "  /####\\  ", "##########"];
    let cells = rows.iter().flat_map(|row| row.chars()).map(|symbol| " #/\\".find(symbol).unwrap() as u16);
    let grid = TileGrid::new([10, 3], (16, 16), [Tile::full(), up, down])?.with_cells(cells)?;
    for (shape, margin) in [(Shape::rectangle(10, 20), 0), (Shape::rectangle(10, 20), 1), (Shape::capsule(5, 20), 1)] {
        let mut world = holding(StaticBody::new(grid.clone()));
        let hero = world.add(character(shape).safe_margin(margin).floor_snap_length(4).at(8, 22 - margin))?;
        let mut highest = Fx::MAX;
        for way in [1, -1] {
            while (world.place(hero).x - 80) * way < fx!(70) {
                let (before, mut body) = (world.place(hero), world.character_mut(hero)?);
                body.set_velocity(xy(120 * way, 16))?;
                body.move_and_slide();
                assert!(body.is_on_floor() && !body.is_on_wall(), "at {before}");
                assert!((body.position().x - before.x) * way > fx!(0.8), "at {before}");
                highest = highest.min(body.position().y);
                world.step();
            }
        }
        assert_eq!(highest, Fx::from(-10 - margin));
    }
    Ok(())
}

#[test]
fn a_scene_that_is_built_as_its_mirror_image_plays_as_its_mirror_image() {
    let [plain, mirrored] = [1, -1].map(|side| {
        let (mut world, mut rng) = (grounded(), Rng::new(6));
        let bodies = [0, 1, 2, 3, 4, 5].map(|index| {
            let body = RigidBody::new(Shape::rectangle(50, 30)).at(rng.int(-30..30) * side, -40 - 70 * index);
            let body = body.linear_velocity(xy(rng.int(-50..50) * side, 0)).angular_velocity(rng.int(-2..3) * side);
            world.add(body).unwrap()
        });
        world.run(200);
        bodies.map(|body| world.place(body).scaled(xy(side, 1)))
    });
    assert_eq!(plain, mirrored);
}
