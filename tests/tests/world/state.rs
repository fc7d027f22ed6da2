//! What may and may not affect a result: distant islands, the solver's back ends, and every field of the state.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::dimension::*;
use detsim::snapshot::Value;

use crate::calls::Game;
use crate::forgery::value_at;
use crate::support::*;

fn add_pile(world: &mut World, x: i32) -> Vec<RigidBodyId> {
    world.add(ground().at(x, 50)).unwrap();
    let body = |index: i32| [cube, ball][index as usize % 2](x + index % 4 * 19 + index, -12 - index / 4 * 23);
    (0..20).map(|index| world.add(body(index)).unwrap()).collect()
}

/// A 2 cm ball that grazes the ground at 8 m/s, whose spin no 32-bit lane holds.
fn add_grazer(world: &mut World, x: i32) -> RigidBodyId {
    world.add(StaticBody::new(Shape::rectangle(8000, 100)).at(x, 50).friction(1)).unwrap();
    let grazer = RigidBody::new(Shape::circle(1)).at(x - 3000, -1).damping(0, 0).friction(1);
    world.add(grazer.linear_velocity(xy(800, 0))).unwrap()
}

fn motions(world: &World, bodies: &[RigidBodyId]) -> Vec<(Transform, Vect, Fx, bool)> {
    let motion = |&id| (world.node(id).unwrap().transform(), world.velocity(id), world.spin(id), world.sleeps(id));
    bodies.iter().map(motion).collect()
}

#[test]
fn a_distant_island_changes_no_bit_of_another() {
    let distant: [fn(&mut World); 2] = [|world| _ = add_pile(world, 20_000), |world| _ = add_grazer(world, 20_000)];
    for (add_distant, comes_first) in distant.into_iter().flat_map(|add| [(add, false), (add, true)]) {
        let (mut alone, mut shared) = (empty(), empty());
        comes_first.then(|| add_distant(&mut shared));
        let (own, twin) = (add_pile(&mut alone, 0), add_pile(&mut shared, 0));
        (!comes_first).then(|| add_distant(&mut shared));
        for tick in 1..=240 {
            alone.step();
            shared.step();
            assert_eq!(motions(&alone, &own), motions(&shared, &twin), "at tick {tick}");
        }
    }
}

/// The solver takes a world this large in several blocks.
#[test]
fn piles_among_a_thousand_bodies_move_as_they_do_alone() {
    let add = |world: &mut World, number: i32| match number {
        30 => vec![add_grazer(world, number * 20_000)],
        _ => add_pile(world, number * 20_000),
    };
    let mut crowded = empty();
    let piles: Vec<_> = (0..56).map(|number| add(&mut crowded, number - 20)).collect();
    crowded.run(40);
    for number in [0, 25, 26, 50, 55] {
        let mut alone = empty();
        let own = add(&mut alone, number - 20);
        alone.run(40);
        assert_eq!(motions(&alone, &own), motions(&crowded, &piles[number as usize]), "pile {number}");
    }
}

#[test]
fn both_back_ends_agree_on_piles_and_on_scalar_islands() {
    let mut fastest = empty();
    add_pile(&mut fastest, 0);
    add_grazer(&mut fastest, 20_000);
    let mut portable = fastest.clone();
    portable.set_simd(Simd::Portable);
    for _ in 0..240 {
        assert_eq!(fastest.run(1), portable.run(1));
        assert_eq!(fastest.state_hash(), portable.state_hash());
    }
}

#[test]
fn a_tiny_fast_ball_ends_rolling_at_the_speed_that_its_inertia_gives() {
    let speed = by_dimension(800 * 2 / 3, 800 * 5 / 7);
    let mut world = empty();
    let grazer = add_grazer(&mut world, 0);
    world.run(90);
    assert_near(world.velocity(grazer), (speed, 0), 5);
    assert_near(world.spin(grazer), speed, 5);
    assert_near(world.place(grazer).y, -1, fx!(0.25));
}

#[test]
fn an_impact_at_a_kilometer_a_second_keeps_its_momentum() -> Outcome {
    let mut world = weightless();
    let bullet = world.add(ball(-20, 0).linear_velocity(xy(100_000, 0)).bounce(1))?;
    let target = world.add(ball(0, 0).mass(3))?;
    world.run(3);
    assert_near(world.velocity(bullet), (-50_000, 0), 500);
    assert_near(world.velocity(bullet) + world.velocity(target) * fx!(3), (100_000, 0), 10);
    Ok(())
}

/// A world in the middle of a tick's signals, with something in every list of its state.
fn world_with_everything() -> Outcome<World> {
    let mut world = grounded();
    let shape = world.add_shared_shape(square())?;
    let material = world.add_shared_material(Material::new(1, 0))?;
    let monitor = |body: RigidBody| body.configure(|own| (own.contact_monitor, own.shape_signals) = (true, true));
    world.add(monitor(RigidBody::new(shape).at(0, -10).shared_material(material)))?;
    world.add(cube(0, -30))?;
    let awake = world.add(monitor(ball(100, -10).can_sleep(false)))?;
    let rail = Shape::polyline((0..7).map(|index| (190 + index * 5, -40)));
    world.add(StaticBody::empty().child(CollisionShape::new(rail).one_way(true)))?;
    world.add(RigidBody::new(Shape::polygon([(-9, 9), (9, 9), (0, -9)])).at(205, -49).can_sleep(false))?;
    let lift = world.add(cube(300, -50).kinematic().child(zone(0, 0).configure(|own| own.area_signals = true)))?;
    let hero = world.add(character(Shape::capsule(5, 20)).at(300, -71).child(RayCast::new(xy(0, 50))))?;
    world.add(Node::new().process_mode(ProcessMode::Disabled).child(cube(0, 0)))?;
    world.add(zone(50, 0))?;
    let (doomed, queued) = (world.add(block(50, -30))?, world.add(Node::new())?);
    world.body_mut(awake)?.add_collision_exception_with(lift)?;
    other_shapes().into_iter().try_for_each(|shape| world.add(StaticBody::new(shape).at(-90, 0)).map(drop))?;
    world.run(REST + 30);
    world.add(zone(300, -50))?;
    world.step();
    world.character_mut(hero)?.set_velocity(xy(10, 60))?;
    world.character_mut(hero)?.move_and_slide();
    world.rigid_body_mut(awake)?.apply_torque(about_z(5));
    world.free(doomed)?;
    world.queue_free(queued).map(|()| world)
}

/// Calls `visit` with the path of each leaf, and the indices that lead to it.
fn each_leaf(value: &Value, path: &str, route: &[usize], visit: &mut impl FnMut(&str, &[usize])) {
    let children: Vec<(&str, &Value)> = match value {
        Value::List(items) => items.iter().map(|item| ("#", item)).collect(),
        Value::Record(fields) => fields.iter().map(|(name, field)| (&**name, field)).collect(),
        Value::Variant(name, content) => vec![(name, content)],
        _ => return visit(path, route),
    };
    for (index, (name, child)) in children.into_iter().enumerate() {
        each_leaf(child, &format!("{path}.{name}"), &[route, &[index]].concat(), visit);
    }
}

fn changes_of(leaf: &Value) -> Vec<Value> {
    let mut changes = match leaf {
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Int(number) => [number + 1, number - 1, 0, u32::MAX.into()].map(Value::Int).into(),
        Value::Fixed(number) => [*number + Fx::EPSILON, Fx::ZERO, Fx::MIN, Fx::MAX].map(Value::Fixed).into(),
        Value::Text(text) => vec![Value::Text(format!("{text}x"))],
        _ => vec![],
    };
    changes.retain(|change| change != leaf);
    changes
}

#[test]
fn changing_any_field_fails_to_load_or_changes_the_hash_and_never_panics() -> Outcome {
    let world = world_with_everything()?;
    let (original, hash) = (world.to_value(), world.state_hash());
    let (mut value, mut faults, mut loaded, mut round) = (original.clone(), BTreeSet::new(), 0, 0);
    each_leaf(&original, "", &[], &mut |path, route| {
        let kept = value_at(&mut value, route).unwrap().clone();
        for change in changes_of(&kept) {
            *value_at(&mut value, route).unwrap() = change;
            round += 1;
            let attempt = catch_unwind(AssertUnwindSafe(|| {
                let Ok(mut changed) = World::from_value(&value) else { return true };
                loaded += 1;
                // Interpolation is the one part of the state that no tick reads.
                let is_noticed = (changed.state_hash() != hash) != path.contains("previous_pose");
                changed.run(1);
                Game { seed: round, ..Game::default() }.tick(&mut changed);
                changed.nodes().collect::<Vec<_>>().into_iter().for_each(|id| _ = changed.free(id));
                is_noticed
            }));
            match attempt {
                Ok(true) => {}
                Ok(false) => _ = faults.insert(format!("{path} is not hashed")),
                Err(_) => _ = faults.insert(format!("{path} panics")),
            }
        }
        *value_at(&mut value, route).unwrap() = kept;
    });
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(loaded > 1000, "only {loaded} changes loaded");
    Ok(())
}
