//! A level of many small scenes side by side, and inputs that each disturb one of them.

use crate::dimension::*;
use crate::heaps::drum;
use crate::support::*;

const STATIONS: i32 = 7;
const SPACING: i32 = 420;

pub fn level(seed: u64) -> Outcome<World> {
    let (mut world, mut rng) = (grounded(), Rng::new(seed));
    world.add(GravityVolume::radial(0, 300).name("planet").at(0, -200))?;
    for station in 0..STATIONS {
        let x = (station - STATIONS / 2) * SPACING;
        match (seed as i32 + station * (1 + seed as i32 % 3)) % 11 {
            0 => add_drum(&mut world, x)?,
            1 => add_chain(&mut world, x)?,
            2 => add_lift(&mut world, x)?,
            3 => add_terrain(&mut world, x)?,
            4 => add_pool(&mut world, x)?,
            5 => add_range(&mut world, x)?,
            6 => add_car(&mut world, x)?,
            7 => add_hero(&mut world, x, &mut rng)?,
            8 => add_dominoes(&mut world, x)?,
            _ => add_pile(&mut world, x, &mut rng)?,
        }
    }
    Ok(world)
}

fn lively(x: i32, y: i32) -> RigidBody {
    ball(x, y).bounce(1).friction(0)
}

fn add_drum(world: &mut World, x: i32) -> Outcome {
    world.add(drum(Fx::ONE).at(x, -600))?;
    (0..4).try_for_each(|index| world.add(cube(x - 40 + 23 * index, -530).contact_monitor(index == 0)).map(drop))
}

fn add_chain(world: &mut World, x: i32) -> Outcome {
    let post = world.add(block(x + 150, -400))?;
    let mut last = NodeId::from(post);
    for link in 0..3 {
        let body = world.add(cube(x + 15 + 30 * link, -200))?;
        world.add(Joint::hinge(body).to(last).at(x + 30 * link, -200).break_force(60_000))?;
        last = body.into();
    }
    Ok(())
}

fn add_lift(world: &mut World, x: i32) -> Outcome {
    world.add(RigidBody::new(Shape::rectangle(100, 10)).kinematic().name("lift").at(x, -100))?;
    world.add(cube(x - 20, -115))?;
    world.add(cube(x + 20, -115).child(Area::new(Shape::circle(15)))).map(drop)
}

fn add_terrain(world: &mut World, x: i32) -> Outcome {
    let size = Cell::default().map(|_| 3);
    let grid =
        Grid::new(size, Vect::splat(fx!(30)), [Tile::full()])?.with_cells((0..by_dimension(9, 27)).map(|_| 1))?;
    let corner = xy(x - 45, -90) - Vect::unit(2) * fx!(45);
    world.add(StaticBody::empty().position(corner).child(CollisionShape::new(grid).name("terrain")))?;
    world.add(lively(x - 30, -130))?;
    world.add(cube(x + 25, -110)).map(drop)
}

fn add_pool(world: &mut World, x: i32) -> Outcome {
    world.add(
        Area::new(Shape::rectangle(200, 100)).at(x, -50).configure_volume(|own| own.water = Some(Water::default())),
    )?;
    world.add(cube(x - 40, -120))?;
    world.add(lively(x + 40, -150)).map(drop)
}

/// A bullet that flies to and fro through a thin area.
fn add_range(world: &mut World, x: i32) -> Outcome {
    for side in [-130, 130] {
        world.add(block(x + side, -300))?;
    }
    world.add(Area::new(Shape::rectangle(2, 40)).name("tripwire").at(x, -300))?;
    let bullet = lively(x - 50, -300).linear_velocity(xy(3000, 0)).gravity_scale(0);
    world.add(bullet.contact_monitor(true)).map(drop)
}

fn add_car(world: &mut World, x: i32) -> Outcome {
    let wheel = |x: i32| VehicleWheel::new().at(x, 10).scale(stretch(1, -Vect::UP.y)).radius(8);
    world.add(RigidBody::new(Shape::rectangle(60, 10)).at(x, -90).child(wheel(-25)).child(wheel(25)))?;
    world.add(cube(x + 25, -10))?;
    world.add(lively(x - 60, -40)).map(drop)
}

fn add_hero(world: &mut World, x: i32, rng: &mut Rng) -> Outcome {
    let mass = Fx::from_int(rng.int(0..2) * 70);
    world.add(hero(x, 0).name("hero").configure(|own| own.mass = mass))?;
    world.add(lively(x + 60, -60)).map(drop)
}

/// A row of sleepers, which wake each other, with a ball that bounces at each end.
fn add_dominoes(world: &mut World, x: i32) -> Outcome {
    for index in 0..5 {
        world.add(cube(x - 42 + 21 * index, -10).sleeping(true).contact_monitor(index == 2))?;
    }
    [-68, 68].into_iter().try_for_each(|side| world.add(lively(x + side, -25)).map(drop))
}

fn add_pile(world: &mut World, x: i32, rng: &mut Rng) -> Outcome {
    for index in 0..4 {
        let body = cube(x + 45 * (index % 2) + rng.int(-6..7), -15 - 25 * (index / 2));
        world.add(body.mass(rng.int(1..8)).contact_monitor(index == 3))?;
    }
    world.add(lively(x + 100, -50)).map(drop)
}

/// Plays a tick. Most inputs do nothing; what is refused, such as an edit of a node that is gone, does nothing either.
pub fn tick(world: &mut World, input: u64) -> Vec<Signal> {
    let mut rng = Rng::new(input);
    if rng.int(0..4) == 0 {
        _ = act(world, &mut rng);
    }
    let way = if (world.tick() / 40).is_multiple_of(2) { 1 } else { -1 };
    if let Some(lift) = world.find("lift") {
        _ = world.node_mut(lift).and_then(|mut own| own.translate(xy(way, -way)));
    }
    if let Some(hero) = world.find("hero") {
        walk(world, hero.into(), 120 * way);
    }
    world.run(1)
}

fn act(world: &mut World, rng: &mut Rng) -> Outcome {
    let mut pick = |suits: &dyn Fn(NodeId) -> bool| {
        let nodes: Vec<_> = world.nodes().filter(|&id| suits(id)).collect();
        rng.pick(&nodes).copied().unwrap_or_default()
    };
    let [body, other] = [(); 2].map(|()| pick(&|id| world.rigid_body(id).is_ok()));
    let (joint, area) = (pick(&|id| world.joint(id).is_ok()), pick(&|id| world.area(id).is_ok()));
    let (scenery, shape) = (pick(&|id| world.static_body(id).is_ok()), pick(&|id| world.collision_shape(id).is_ok()));
    let [planet, terrain, tripwire] =
        ["planet", "terrain", "tripwire"].map(|name| world.find(name).unwrap_or_default());
    let near = world.node(other)?.global_position() + xy(rng.int(-45..46), rng.int(-60..-20));
    let (kick, share, flag) =
        (xy(rng.int(-900..901), rng.int(-300..50)), rng.fx(Fx::ZERO..Fx::ONE), rng.int(0..2) == 0);
    match rng.int(0..27) {
        0 if world.find("ground") != Some(scenery) => {
            let own = world.body(scenery)?.shapes().next().unwrap_or_default();
            world.collision_shape_mut(own).map(|mut own| own.set_disabled(flag))
        }
        0..=3 => world.rigid_body_mut(body)?.set_linear_velocity(kick),
        4 => world.rigid_body_mut(body)?.apply_force(kick * fx!(40), xy(3, 0)),
        5 => world.body_mut(body)?.teleport(near),
        6 => world.free(body),
        7 | 8 => world.add(lively(0, 0).position(near).linear_velocity(kick)).map(drop),
        9 => world.add(block(0, 0).position(near)).map(drop),
        10 => world.node_mut(scenery)?.translate(xy(rng.int(-2..3), rng.int(-1..2))),
        11 => world.rigid_body_mut(body)?.configure(|own| own.linear_damp = share),
        12 => world.rigid_body_mut(body).map(|mut own| own.set_sleeping(flag)),
        13 => world.collision_shape_mut(shape)?.set_friction(share),
        14 => world.collision_shape_mut(terrain)?.set_cell(Cell::default().map(|_| rng.int(0..3)), flag.into()),
        15 => world.set_gravity(xy(0, share * 100 + 900)),
        16 => world.gravity_volume_mut(planet)?.configure(|own| own.strength = share * 200),
        17 => world.area_mut(area)?.configure_volume(|own| own.gravity = flag.then(AreaGravity::default)),
        18 => world.area_mut(tripwire).map(|mut own| own.set_swept_overlaps(flag)),
        19 => world.joint_mut(joint)?.configure(|own| own.friction = share * 90_000),
        20 => world
            .node_mut(joint)
            .map(|mut own| own.set_process_mode(if flag { ProcessMode::Inherit } else { ProcessMode::Disabled })),
        21 => world.add(Joint::rope(body).to(other)).map(drop),
        22 => world.add_child(body, VehicleWheel::new().radius(6)).map(drop),
        23 => world.body_mut(body)?.set_time_scale(if flag { Fx::ONE } else { share.round() / 2 }),
        25 => world.node_mut(shape)?.reparent(Some(body), false),
        24 => world.node_mut(area)?.translate(xy(0, rng.int(-9..10))),
        _ => world.rigid_body_mut(body)?.set_mass(share * 9 + 1),
    }
}
