//! The materials of bodies, collision shapes and tiles.

use std::ops::ControlFlow;

use detsim::scene::{self, PlayOptions, Scene};
use detsim::snapshot::Value;

use crate::dimension::*;
use crate::properties::assert_same;
use crate::support::*;

/// A grid of 100 px cells, whose `rows` of tile numbers run down from the origin.
pub fn tiled(tiles: impl IntoIterator<Item = Tile>, rows: &[&[u16]]) -> CollisionShape {
    let size = std::array::from_fn(|axis| [rows[0].len() as i32, rows.len() as i32, 1][axis]);
    let grid = Grid::new(size, Vect::splat(fx!(100)), tiles).unwrap().with_cells(rows.concat()).unwrap();
    CollisionShape::new(grid).position(Vect::unit(2) * -50)
}

/// A vector in the XY plane, as a scene spells it.
pub fn spelled(x: i32, y: i32) -> String {
    format!("[{x}, {y}{}]", by_dimension("", ", 0"))
}

pub fn scene_of(content: &str) -> Result<Scene<Dim>, scene::SceneError> {
    Scene::parse(&format!(r#"{{ "format": 1, "dimension": {}, {content} }}"#, Vect::AXES))
}

pub fn played(content: &str) -> World {
    let mut options = PlayOptions::default();
    (options.rollback, options.reload) = (2, 1);
    scene_of(content).unwrap().play(options, |_| ControlFlow::Continue(())).unwrap()
}

/// Checks that a world that has only been built comes back from a scene and from a snapshot.
#[track_caller]
pub fn assert_is_stored_whole(world: &World) {
    let text = scene::save(world);
    let loaded = Scene::<Dim>::parse(&text).unwrap().into_world();
    assert_eq!(scene::save(&loaded), text);
    assert_same(&loaded, world);
    assert_same(&World::from_bytes(&world.to_bytes()).unwrap(), world);
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: Outcome<T>, property: &str) {
    assert!(matches!(outcome, Err(Error::InvalidValue { name, .. }) if name == property), "{outcome:?}");
}

/// Checks that a snapshot is refused once `good`, which the world holds, is replaced with `bad`.
#[track_caller]
pub fn assert_is_checked_in_files(world: &World, good: Fx, bad: Fx) {
    fn replace(value: &mut Value, good: Fx, bad: Fx) {
        match value {
            Value::Fixed(number) if *number == good => *number = bad,
            Value::List(items) => items.iter_mut().for_each(|item| replace(item, good, bad)),
            Value::Record(fields) => fields.iter_mut().for_each(|(_, field)| replace(field, good, bad)),
            Value::Variant(_, content) => replace(content, good, bad),
            _ => {}
        }
    }
    let mut value = world.to_value();
    assert!(World::from_value(&value).is_ok());
    replace(&mut value, good, bad);
    assert!(World::from_value(&value).is_err(), "{bad} is taken in place of {good}");
}

fn slab() -> CollisionShape {
    CollisionShape::new(Shape::rectangle(400, 100)).at(0, 50)
}

/// What a sixth of a second of sliding from `x` takes off the speed of a box whose friction is 1.
fn speed_lost(world: &World, x: i32) -> Fx {
    let mut world = world.clone();
    let puck = cube(x, -10).friction(1).axis_locks(AxisLocks::ANGULAR_Z).linear_velocity(xy(200, 0));
    let puck = world.add(puck).unwrap();
    settle(&mut world, 10);
    fx!(200) - world.velocity(puck).x
}

/// The same by Coulomb's law, for a floor of some friction.
fn loss_on(friction: Fx) -> Fx {
    friction.sqrt() * 980 / 6
}

#[test]
fn each_shape_rubs_with_its_own_friction_or_else_its_bodys() {
    let floor = StaticBody::empty().friction(fx!(0.25)).child(slab());
    let world = holding(floor.child(slab().at(500, 50).friction(0)).child(slab().at(1000, 50).bounce(1)));
    for (x, friction) in [(0, fx!(0.25)), (500, Fx::ZERO), (1000, fx!(0.25))] {
        assert_near(speed_lost(&world, x), loss_on(friction), 5);
    }
}

#[test]
fn the_shape_of_a_dynamic_body_bounces_by_its_own_material() -> Outcome {
    let mut world = grounded();
    let rubber = CollisionShape::new(Shape::circle(10)).material(Material::new(0, fx!(0.8)));
    let lively = world.add(RigidBody::empty().at(0, -30).child(rubber).linear_velocity(xy(0, 400)))?;
    let dead = world.add(ball(100, -30).linear_velocity(xy(0, 400)))?;
    settle(&mut world, 8);
    assert!(world.velocity(lively).y < fx!(-200));
    assert_near(world.velocity(dead).y, 0, 10);
    Ok(())
}

#[test]
fn each_tile_rubs_with_its_own_friction_or_else_its_shapes() -> Outcome {
    let tiles = [Tile::full(), Tile::full().friction(0), Tile::full().material(Material::new(fx!(0.64), 0))];
    let mut world = empty();
    let floor = world.add(StaticBody::empty().friction(1).child(tiled(tiles, &[&[1, 2, 3]]).friction(fx!(0.25))))?;
    for (x, friction) in [(30, fx!(0.25)), (130, Fx::ZERO), (230, fx!(0.64))] {
        assert_near(speed_lost(&world, x), loss_on(friction), 5);
    }
    let shape = world.first_shape(floor);
    world.collision_shape_mut(shape)?.set_cell(Cell::default(), 2)?;
    assert_near(speed_lost(&world, 30), 0, 1);
    Ok(())
}

#[test]
fn a_shape_inherits_each_value_until_it_is_set_and_again_once_it_is_cleared() -> Outcome {
    let mut world = empty();
    let body = world.add(ground().friction(1).bounce(fx!(0.5)).rolling_resistance(fx!(0.1)))?;
    let (shape, plain) = (world.first_shape(body), world.state_hash());
    let inherited = Material::new(1, fx!(0.5)).with_rolling_resistance(fx!(0.1));
    assert_eq!(world.collision_shape(shape)?.material(), inherited);

    let mut own = world.collision_shape_mut(shape)?;
    own.set_material(Material::default())?;
    assert_eq!(own.material(), Material::default());
    assert_ne!(world.state_hash(), plain);
    world.collision_shape_mut(shape)?.clear_material();
    assert_eq!(world.state_hash(), plain);

    world.collision_shape_mut(shape)?.set_friction(0)?;
    world.static_body_mut(body)?.set_bounce(1)?;
    world.static_body_mut(body)?.set_rolling_resistance(2)?;
    assert_eq!(world.collision_shape(shape)?.material(), Material::new(0, 1).with_rolling_resistance(2));
    assert_eq!(world.collision_shape(shape)?.surface_overrides().bounce, None);
    Ok(())
}

#[test]
fn changing_a_shapes_material_reaches_what_rests_on_it_asleep_or_awake() -> Outcome {
    for can_sleep in [true, false] {
        let mut world = world_with(|settings| settings.gravity = xy(200, 980));
        let floor = world.add(ground())?;
        let resting = world.add(cube(0, -10).can_sleep(can_sleep))?;
        world.run(REST + 30);
        assert_eq!(world.sleeps(resting), can_sleep);
        let shape = world.first_shape(floor);
        world.collision_shape_mut(shape)?.clear_material();
        assert_eq!(world.sleeps(resting), can_sleep, "nothing has changed");

        world.collision_shape_mut(shape)?.set_friction(0)?;
        settle(&mut world, 30);
        assert_near(world.velocity(resting).x, 100, 5);
        world.collision_shape_mut(shape)?.clear_material();
        settle(&mut world, 40);
        assert_near(world.velocity(resting).x, 0, 1);
    }
    Ok(())
}

#[test]
fn bad_materials_are_refused_and_change_nothing() -> Outcome {
    let mut world = empty();
    let body = world.add(ground())?;
    let (shape, before) = (world.first_shape(body), world.clone());
    assert_refused(world.add(cube(0, 0).rolling_resistance(-1)), "rolling_resistance");
    assert_refused(world.add(cube(0, 0).child(slab().friction(-1))), "friction");
    assert_refused(world.add_shared_material(Material::default().with_rolling_resistance(-1)), "rolling_resistance");
    assert_refused(world.static_body_mut(body)?.set_friction(-1), "friction");
    assert_refused(world.collision_shape_mut(shape)?.set_material(Material::new(1, -1)), "bounce");
    assert_refused(world.collision_shape_mut(shape)?.set_rolling_resistance(2_000_000), "rolling_resistance");
    assert_refused(Grid::new([1; Vect::AXES], Vect::splat(Fx::ONE), [Tile::full().bounce(-1)]), "bounce");
    assert_same(&world, &before);
    Ok(())
}

#[test]
fn materials_are_stored_whole_and_checked_when_they_are_read() -> Outcome {
    let mut world = empty();
    let shared = world.add_shared_material(Material::default().with_rolling_resistance(fx!(0.11)))?;
    let tiles = [Tile::full().friction(0).rolling_resistance(fx!(0.12)), Tile::full().bounce(0)];
    world.add(StaticBody::empty().shared_material(shared).child(tiled(tiles, &[&[1, 2]])))?;
    // Its friction is the default, and must still be saved as its own.
    let wheel = CollisionShape::new(square()).friction(Fx::HALF).rolling_resistance(fx!(0.13));
    world.add(RigidBody::empty().at(0, -99).rolling_resistance(fx!(0.14)).child(wheel))?;
    assert_is_stored_whole(&world);
    for good in [fx!(0.11), fx!(0.12), fx!(0.13), fx!(0.14)] {
        assert_is_checked_in_files(&world, good, -good);
    }
    Ok(())
}

#[test]
fn a_script_sets_and_clears_a_shapes_material() -> Outcome {
    let world = played(
        r#""ticks": 2,
        "nodes": [{ "name": "body", "type": "static_body", "friction": 2, "children": [
            { "name": "shape", "type": "collision_shape", "shape": { "type": "capsule" }, "friction": 0, "bounce": 1 }
        ] }],
        "script": [
            { "tick": 1, "do": "set", "node": "shape", "values": { "friction": null } },
            { "tick": 2, "do": "set", "node": "body", "values": { "rolling_resistance": 3 } }
        ]"#,
    );
    let found = world.collision_shape(world.find("shape").unwrap())?.material();
    assert_eq!(found, Material::new(2, 1).with_rolling_resistance(3));

    let both = r#""materials": { "ice": {} },
        "nodes": [{ "type": "static_body", "material": "ice", "rolling_resistance": 1 }]"#;
    assert!(scene_of(both).unwrap_err().to_string().contains("give either"));
    Ok(())
}
