//! Seeded properties of rule B9: random shapes are thrown at random scenes.
//!
//! `DETSIM_THROWS=5000 cargo test --release -p detsim-tests throws::` plays that many of each.

use crate::dimension::*;
use crate::support::*;

/// Plays a case for each seed, and lists those that fail.
fn for_seeds(usual: u64, case: impl Fn(&mut Rng) -> Outcome<Option<String>>) {
    let count = std::env::var("DETSIM_THROWS").map_or(usual, |count| count.parse().unwrap());
    let faults = (0..count).filter_map(|seed| Some(format!("seed {seed}: {}", case(&mut Rng::new(seed)).unwrap()?)));
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{} of {count} failed:\n{}", faults.len(), faults[..faults.len().min(12)].join("\n"));
}

fn between(rng: &mut Rng, low: i32, high: i32) -> Fx {
    rng.fx(low.into()..high.into())
}

fn scattered<V: Vector>(rng: &mut Rng, reach: impl Into<Fx>) -> V {
    let reach = reach.into();
    V::from_fn(|_| rng.fx(-reach..reach))
}

fn any_turn(rng: &mut Rng) -> Turn {
    Turn::default().turned(scattered(rng, 3))
}

fn one_of(rng: &mut Rng, choices: &[i32]) -> Fx {
    (*rng.pick(choices).unwrap()).into()
}

/// Any kind of solid, from 2 to 40 px along each axis. `kinds` is how many kinds to choose from.
fn any_solid(rng: &mut Rng, kinds: i32) -> Shape {
    let size = Vect::from_fn(|_| if rng.chance(fx!(0.25)) { between(rng, 2, 4) } else { between(rng, 8, 40) });
    solid_of_kind(rng.int(0..kinds), size)
}

/// Half the width of a [`room`].
const ROOM: i32 = 200;

/// Walls of one of four kinds around the origin: thin boxes, segments or triangles, cells, and thick boxes.
fn room(world: &mut World, kind: i32, friction: Fx) -> Outcome {
    let mut add = |body: StaticBody| world.add(body.friction(friction)).map(drop);
    match kind {
        0 => add(StaticBody::new(hollow_box(ROOM))),
        1 => {
            let mut grid = Grid::new(Cell::default().map(|_| 10), Vect::splat(Fx::from(ROOM / 4)), [Tile::full()])?;
            for number in 0..10_i32.pow(Vect::AXES as u32) {
                let cell: Cell = std::array::from_fn(|axis| number / 10_i32.pow(axis as u32) % 10);
                grid.set_cell(cell, u16::from(cell.contains(&0) || cell.contains(&9)))?;
            }
            add(StaticBody::new(grid).position(Vect::splat(Fx::from(-ROOM * 5 / 4))))
        }
        _ => (0..Vect::AXES * 2).try_for_each(|side| {
            let (outwards, thickness) = (Vect::unit(side / 2), Fx::from(if kind == 2 { 1 } else { 200 }));
            let size = Vect::splat(Fx::from(ROOM * 3)).slide(outwards) + outwards * thickness;
            let place = outwards * (thickness / 2 + ROOM) * Fx::from(side as i32 % 2 * 2 - 1);
            add(StaticBody::new(solid_of_kind(0, size)).position(place))
        }),
    }
}

/// One of nine places in a [`room`] that are clear of each other.
fn start(index: i32) -> Vect {
    xy(index % 3 * 110 - 110, index / 3 * 110 - 110)
}

#[test]
fn b9_nothing_leaves_a_room() {
    for_seeds(by_dimension(60, 16), |rng| {
        let (mut world, walls) = (empty(), rng.int(0..4));
        room(&mut world, walls, rng.fx(Fx::ZERO..Fx::ONE))?;
        let (speed, spin) = (one_of(rng, &[500, 3000, 30_000, 300_000]), one_of(rng, &[1, 20, 200]));
        let has_paddle = rng.chance(fx!(0.3));
        if has_paddle {
            let paddle = RigidBody::new(Shape::rectangle(ROOM * 2, 4)).kinematic().at(0, 55);
            world.add(paddle.angular_velocity(about_z(one_of(rng, &[2, 20, 200]))))?;
        }
        let mut bodies = Vec::new();
        for index in 0..rng.int(1..10) {
            let body = RigidBody::new(any_solid(rng, SOLID_KINDS)).position(start(index)).rotation(any_turn(rng));
            let body = body.mass(one_of(rng, &[1, 1, 3, 100])).bounce(one_of(rng, &[0, 0, 1, 2]) / 2);
            let body = world
                .add(body.linear_velocity(scattered(rng, speed)).angular_velocity(scattered::<Angular>(rng, spin)))?;
            if index % 3 > 0 && rng.chance(fx!(0.2)) {
                world.add(Joint::weld(body).to(bodies[bodies.len() - 1]))?;
            }
            bodies.push(body);
        }
        for tick in 0..40 {
            world.step();
            for (index, &body) in bodies.iter().enumerate() {
                if world.rigid_body(body)?.center_of_mass().max_norm() > ROOM.into() {
                    let scene = format!("walls {walls}, speed {speed}, spin {spin}, paddle {has_paddle}");
                    return Ok(Some(format!("body {index} of {} left on tick {tick}; {scene}", bodies.len())));
                }
            }
        }
        Ok(None)
    });
}

#[test]
fn b9_nothing_passes_through_a_thin_moving_plate() {
    for_seeds(by_dimension(200, 80), |rng| {
        let (mut world, kind) = (weightless(), rng.int(0..4));
        let plate = RigidBody::new(Shape::rectangle(between(rng, 1, 4), 20_000)).damping(0, 0);
        let plate = match kind {
            0 => plate.kinematic(),
            _ => plate.mass(one_of(rng, &[1, 10, 1000])),
        };
        // The last kind of plate is asleep when it is struck.
        let plate_speed = if kind == 3 { Fx::ZERO } else { between(rng, -15_000, 0) };
        let plate = world.add(plate.linear_velocity(xy(plate_speed, 0)))?;
        if kind == 3 {
            world.run(REST + 2);
        }
        let shot = RigidBody::new(any_solid(rng, SOLID_KINDS)).at(between(rng, -600, -100), 0).rotation(any_turn(rng));
        let shot = shot.linear_velocity(xy(between(rng, 3000, 30_000), 0) + scattered(rng, 2000));
        let spin = one_of(rng, &[1, 20, 115]);
        let shot = shot.angular_velocity(scattered::<Angular>(rng, spin)).bounce(one_of(rng, &[0, 1, 2]) / 2);
        let shot = world.add(shot.ccd(rng.chance(Fx::HALF)))?;
        for tick in 0..30 {
            world.step();
            let side = world.node(plate)?.global_transform().to_local(world.rigid_body(shot)?.center_of_mass());
            if side.x.is_positive() && side.max_norm() < fx!(9000) {
                return Ok(Some(format!("through a plate of kind {kind} on tick {tick}, at spin {spin}")));
            }
        }
        Ok(None)
    });
}

/// In joules, above the bottom of a [`room`].
fn energy(world: &World, body: RigidBodyId) -> Outcome<Fx> {
    let body = world.rigid_body(body)?;
    let (velocity, height) = (body.linear_velocity() / fx!(100), (Fx::from(ROOM) - body.center_of_mass().y) / 100);
    let spin = in_own_axes(body.global_rotation(), body.angular_velocity());
    let turning = (body.inertia() / fx!(10_000)).dot(spin.scaled(spin)) / 2;
    Ok(body.mass() * (velocity.dot(velocity) / 2 + height * world.settings().gravity.y / 100) + turning)
}

#[test]
fn b10_energy_never_rises() {
    for_seeds(by_dimension(40, 12), |rng| {
        let mut world = if rng.chance(Fx::HALF) { empty() } else { weightless() };
        let (walls, friction) = (rng.int(0..4), one_of(rng, &[0, 1, 2]) / 2);
        room(&mut world, walls, friction)?;
        let (speed, spin, bounce) =
            (one_of(rng, &[200, 1500, 8000]), one_of(rng, &[1, 20, 60]), one_of(rng, &[0, 1, 2, 2]) / 2);
        let mut bodies = Vec::new();
        for index in 0..rng.int(1..7) {
            // Hulls are left out, because their own axes are not their principal ones.
            let body = RigidBody::new(any_solid(rng, SOLID_KINDS - 1)).position(start(index)).rotation(any_turn(rng));
            let body = body.mass(one_of(rng, &[1, 1, 3, 50])).bounce(bounce).friction(friction).damping(0, 0);
            bodies.push(
                world.add(
                    body.linear_velocity(scattered(rng, speed)).angular_velocity(scattered::<Angular>(rng, spin)),
                )?,
            );
        }
        let total = |world: &World| bodies.iter().map(|&body| energy(world, body)).sum::<Outcome<Fx>>();
        let first = total(&world)?;
        for tick in 0..120 {
            world.step();
            // Steps sample a fall half a substep early, which is worth up to 1% here.
            if total(&world)? > first * fx!(1.01) {
                let scene = format!("walls {walls}, speed {speed}, spin {spin}, bounce {bounce}, friction {friction}");
                return Ok(Some(format!("{first} J became {} on tick {tick}; {scene}", total(&world)?)));
            }
        }
        Ok(None)
    });
}

#[test]
fn b9_a_miss_has_no_effect() {
    for_seeds(by_dimension(200, 80), |rng| {
        let (mut world, kind) = (weightless(), rng.int(0..3));
        let (obstacle, tilt) = (any_solid(rng, SOLID_KINDS), any_turn(rng));
        match kind {
            0 => _ = world.add(StaticBody::new(obstacle).rotation(tilt))?,
            1 => _ = world.add(RigidBody::new(obstacle).rotation(tilt).kinematic())?,
            _ => _ = world.add(RigidBody::new(obstacle).rotation(tilt))?,
        }

        // Find the nearest lane that a cast gets along, and fly a millimeter further out.
        let (shape, turn) = (any_solid(rng, SOLID_KINDS), any_turn(rng));
        let (mut blocked, mut clear) = (Fx::ZERO, fx!(100));
        for _ in 0..16 {
            let lane = (blocked + clear) / 2;
            match world.shape_cast(&shape, Pose::new(xy(-200, lane), turn), xy(400, 0), all())? {
                Some(_) => blocked = lane,
                None => clear = lane,
            }
        }
        let velocity = xy(one_of(rng, &[60, 200, 600, 3000, 30_000]), 0);
        let flyer = RigidBody::new(shape).at(between(rng, -120, -80), clear + fx!(0.1)).rotation(turn).damping(0, 0);
        let flyer = world.add(flyer.linear_velocity(velocity).bounce(one_of(rng, &[0, 1])))?;
        world.run((fx!(12_000) / velocity.x).to_int() as u32 + 2);
        let body = world.rigid_body(flyer)?;
        let is_untouched = body.linear_velocity().distance_to(velocity) + body.angular_velocity().length() < TINY;
        Ok((!is_untouched).then(|| format!("{velocity:?} became {:?} by kind {kind}", body.linear_velocity())))
    });
}
