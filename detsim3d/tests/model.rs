//! Bodies that are made from meshes, in a world with the default settings.

#[allow(dead_code)]
#[path = "../../shapes/tests/solid/meshes.rs"]
mod meshes;

use detsim3d::*;
use meshes::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn pieces(faces: Faces) -> Fitted {
    Mesh::new(faces).fit(Fit::Pieces).unwrap()
}

fn world_with_floor() -> World {
    let mut world = World::default();
    world.add(StaticBody::new(Shape::cuboid(200, 1, 200)).at(0, fx!(-0.5), 0)).unwrap();
    world
}

fn run(world: &mut World, ticks: u32) {
    (0..ticks).for_each(|_| world.step());
    assert_eq!(world.diagnostics().count(), 0);
}

/// Where a character is after it has walked for some ticks.
fn walk(world: &mut World, shape: Shape, from: Vec3, velocity: Vec3, ticks: i32) -> Result<Vec3, Error> {
    let hero = world.add(CharacterBody::new(shape).position(from))?;
    for _ in 0..ticks {
        let mut body = world.character_mut(hero)?;
        body.set_velocity(velocity + Vec3::DOWN)?;
        body.move_and_slide();
        world.step();
    }
    Ok(world.character(hero)?.position())
}

#[test]
fn a_character_runs_through_a_doorway_but_not_its_wall() -> Outcome {
    for (shape, speed, yaw) in [(Shape::capsule(fx!(0.45), 2), 3, 0), (Shape::prism(fx!(0.45), 2, 16), 30, 1)] {
        let turn = Quat::from_euler(vec3(0, yaw, 0));
        for (x, end) in [(0, fx!(3)), (1, fx!(-0.61))] {
            let mut world = world_with_floor();
            world.add(pieces(turned(&doorway(), vec3(0, yaw, 0))).static_body())?;
            let (from, velocity) = (turn.rotate(vec3(x, fx!(1.01), -3)), turn.rotate(vec3(0, 0, speed)));
            let reached = turn.unrotate(walk(&mut world, shape.clone(), from, velocity, 360 / speed)?);
            assert!((reached - vec3(x, fx!(1.01), end)).max_norm() < fx!(0.02), "{reached}");
        }
    }
    Ok(())
}

#[test]
fn a_ball_drops_through_a_ring_and_a_tube_untouched() -> Outcome {
    for (faces, radius) in [(torus(fx!(1), fx!(0.3), 32, 12), fx!(0.65)), (tube(400, 500, 2000, 48), fx!(0.36))] {
        let fitted = pieces(faces);
        for (is_dynamic, speed) in [(false, 0), (false, 80), (true, 0), (true, 80)] {
            let mut world = World::default();
            let ring: NodeId = match is_dynamic {
                true => world.add(fitted.rigid_body().gravity_scale(0))?.into(),
                false => world.add(fitted.static_body())?.into(),
            };
            let ball =
                world.add(RigidBody::new(Shape::sphere(radius)).at(0, 4, 0).linear_velocity(vec3(0, -speed, 0)))?;
            run(&mut world, 80);
            let position = world.node(ball)?.position();
            assert!(position.y < fx!(-3) && position.x.abs() + position.z.abs() < fx!(0.001), "{position} at {speed}");
            assert!(world.node(ring)?.position().length() < fx!(0.001));
        }
    }
    Ok(())
}

#[test]
fn a_ball_stays_in_a_cup() -> Outcome {
    let fitted = pieces(cup(32));
    for (is_dynamic, velocity) in [(false, vec3(0, 0, 0)), (false, vec3(0, -60, 0)), (true, vec3(1, -30, 2))] {
        let mut world = world_with_floor();
        let cup: NodeId =
            if is_dynamic { world.add(fitted.rigid_body())?.into() } else { world.add(fitted.static_body())?.into() };
        let ball = RigidBody::new(Shape::sphere(fx!(0.1))).at(fx!(0.3), fx!(1.5), 0).linear_velocity(velocity);
        let ball = world.add(ball)?;
        run(&mut world, 240);
        let within = world.node(cup)?.transform().to_local(world.node(ball)?.position());
        assert!((within.y - fx!(0.2)).abs() < fx!(0.01) && within.slide(Vec3::UP).length() < fx!(0.3), "{within}");
    }
    Ok(())
}

#[test]
fn a_table_lands_on_its_legs_and_sleeps() -> Outcome {
    let sunken_legs = table_boxes(740).iter().flat_map(|&ends| blocks(&[ends])).collect();
    for (faces, speed, tilt) in [(table(), 0, fx!(0.1)), (sunken_legs, 20, Fx::ZERO)] {
        let mut world = world_with_floor();
        let body = pieces(faces).rigid_body().at(0, 1, 0).rotation(vec3(tilt, 1, tilt / 2));
        let table = world.add(body.linear_velocity(vec3(0, -speed, 0)))?;
        run(&mut world, 240);
        let table = world.rigid_body(table)?;
        assert!(table.is_sleeping() && table.position().y.abs() < fx!(0.005), "{}", table.position());
        assert!(table.rotation().rotate(Vec3::UP).y > fx!(0.9999));
        assert!((table.mass() - fx!(56.96)).abs() < fx!(0.1), "{}", table.mass());
    }
    Ok(())
}

#[test]
fn a_ball_rolls_and_a_box_slides_over_joins_with_no_bump() -> Outcome {
    // A comb on its side, and a flat ring: the top of each is one plane, of many pieces.
    let teeth =
        (0..10).map(|tooth| [tooth * 1000, -500, 0, tooth * 1000 + 1000, 0, 1000 + tooth % 2 * 4000 + tooth * 100]);
    let ribs = (0..10).map(|rib| [rib * 1000, -500 - rib * rib * 30, 0, rib * 1000 + 1000, 0, 1000]);
    let ring = mapped(&tube(1000, 7000, 500, 32), |point| point + vec3(5, fx!(-0.5), 3));
    for (faces, yaw) in [(blocks(&Vec::from_iter(teeth)), 0), (blocks(&Vec::from_iter(ribs)), 1), (ring, 2)] {
        let (fitted, turn) = (pieces(turned(&faces, vec3(0, yaw, 0))), Quat::from_euler(vec3(0, yaw, 0)));
        assert!(fitted.shapes().len() >= 6);
        for (is_dynamic, is_ball, speed) in (0..8).map(|case| (case & 1 > 0, case & 2 > 0, [3, 20][case / 4])) {
            let mut world = World::default();
            match is_dynamic {
                true => world.add(fitted.rigid_body().axis_locks(AxisLocks::all())).map(drop)?,
                false => world.add(fitted.static_body()).map(drop)?,
            }
            let size = fx!(0.4);
            let mover = match is_ball {
                true => RigidBody::new(Shape::sphere(size / 2)).angular_velocity(turn.rotate(vec3(0, 0, -5 * speed))),
                false => RigidBody::new(Shape::cuboid(size, size, size)).friction(0),
            };
            let mover = mover.position(turn.rotate(vec3(fx!(0.4), size / 2, fx!(0.5)))).damping(0, 0);
            let mover = world.add(mover.linear_velocity(turn.rotate(vec3(speed, 0, 0))))?;
            for _ in 0..540 / speed {
                world.step();
                let change = turn.unrotate(world.rigid_body(mover)?.linear_velocity()) - vec3(speed, 0, 0);
                let case = format!("mesh {yaw}, dynamic {is_dynamic}, ball {is_ball}, {speed} m/s");
                // The engine hides seams only in ground. On a dynamic body, a ball feels each join slightly.
                let most = if is_dynamic && is_ball { fx!(0.02) } else { fx!(0.0001) };
                assert!(change.length() < most * speed, "{case}: {change}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_ray_reports_the_original_face_and_its_material() -> Outcome {
    let faces = table();
    // 0 is a material like any other, though another covers more.
    let material = |face: &[Vec3; 3]| if face.iter().any(|corner| corner.y == Fx::ZERO) { 0 } else { 7 };
    let mesh = Mesh::new(faces.clone()).with_data(faces.iter().map(material))?;
    let mut world = World::default();
    let body = world.add(mesh.fit(Fit::Pieces)?.rigid_body().at(5, 6, 7).rotation(vec3(1, 2, 3)))?;
    let place = world.node(body)?.transform();
    for (index, face @ &[a, b, c]) in (0..).zip(&faces) {
        let (center, out) = ((a + b + c) / 3, (b - a).cross(c - a).normalized() / 100);
        let hit =
            world.ray_cast(place.to_global(center + out), place.to_global(center - out), QueryFilter::default())?;
        assert_eq!(hit.map(|hit| (hit.collider.index, hit.collider.data)), Some((index, material(face))));
    }
    // A box has no faces of its own, so it takes the material that covers the most.
    world.add(mesh.fit(Fit::Box)?.static_body())?;
    let hit = world.ray_cast(Vec3::DOWN, Vec3::UP, QueryFilter::default())?;
    assert_eq!(hit.map(|hit| hit.collider.data), Some(7));
    Ok(())
}

#[test]
fn a_fitted_shape_lies_where_its_mesh_does() -> Outcome {
    // A log, 4 m long and 0.4 m thick, lies askew and away from its origin. Its ends are open.
    let bark: Faces = tube(0, 200, 4000, 24).into_iter().filter(|[a, b, c]| a.y != b.y || b.y != c.y).collect();
    let log = Mesh::new(mapped(&turned(&bark, vec3(Fx::PI / 2, 1, 0)), |point| point + vec3(3, 1, -2)));
    assert!(matches!(log.fit(Fit::Pieces), Err(MeshError::Open { .. })));
    for (fit, height) in
        [(Fit::Box, fx!(0.2)), (Fit::Capsule, fx!(0.2)), (Fit::Hull, fx!(0.2)), (Fit::Sphere, fx!(2.01))]
    {
        let mut world = world_with_floor();
        let body = world.add(log.fit(fit)?.rigid_body().at(0, 2, 0))?;
        let middle = Quat::from_euler(vec3(Fx::PI / 2, 1, 0)).rotate(vec3(0, 2, 0)) + vec3(3, 1, -2);
        assert!(world.rigid_body(body)?.local_center_of_mass().distance_to(middle) < fx!(0.001));
        run(&mut world, 180);
        assert!((world.rigid_body(body)?.center_of_mass().y - height).abs() < fx!(0.01), "{fit:?}");
    }
    Ok(())
}

#[test]
fn mass_is_density_times_volume() -> Outcome {
    let mut world = World::default();
    let mut mass_of = |body: RigidBody| world.add(body).and_then(|body| Ok(world.rigid_body(body)?.mass()));
    let (table, cup) = (Mesh::new(table()), Mesh::new(cup(32)));
    let cases = [
        (table.fit(Fit::Box)?.rigid_body(), fx!(608)),
        (table.fit(Fit::Pieces)?.density(1000).rigid_body(), fx!(113.92)),
        (table.fit(Fit::Pieces)?.rigid_body().scale(Vec3::ONE * 2), fx!(455.68)),
        (table.fit(Fit::Hull)?.rigid_body().mass(9), fx!(9)),
        (cup.fit(Fit::Pieces)?.rigid_body(), cup.volume()? * 500),
        (cup.fit(Fit::PiecesWithin(fx!(0.1)))?.rigid_body(), cup.volume()? * 500),
    ];
    for (body, expected) in cases {
        assert!((mass_of(body.clone())? / expected - 1).abs() < fx!(0.001), "{expected}");
    }
    assert!(mass_of(cup.fit(Fit::Pieces)?.density(0).rigid_body()).is_err());
    Ok(())
}

#[test]
fn a_body_matches_its_mesh_until_either_is_changed() -> Outcome {
    let mesh = Mesh::new(turned(&chair(), vec3(1, 2, 3)));
    for fit in [Fit::Box, Fit::Sphere, Fit::Capsule, Fit::Hull, Fit::Pieces] {
        let (mut world, fitted) = (world_with_floor(), mesh.fit(fit)?);
        let body = world.add(fitted.rigid_body().at(0, 2, 0))?;
        let area = world.add(fitted.attach_to(Area::empty()).at(9, 0, 0))?;
        run(&mut world, 60);
        let saved = world.clone();
        assert!(fitted.matches(&mesh, &world, body) && fitted.matches(&mesh, &world, area));
        assert!(mesh.fit(fit)?.matches(&mesh, &World::from_bytes(&world.to_bytes())?, body));

        let (mut dented, mut painted) = (mesh.clone(), mesh.clone());
        dented.faces_mut()[30][0].x += Fx::EPSILON;
        painted.data_mut()[0] = 1;
        assert!(!fitted.matches(&dented, &world, body) && !fitted.matches(&painted, &world, body));

        let shape = world.body(body)?.shapes().last().unwrap();
        for change in 0..5 {
            match change {
                0 => world.collision_shape_mut(shape)?.set_shape(Shape::sphere(1))?,
                1 => world.collision_shape_mut(shape)?.translate(Vec3::UP)?,
                2 => world.collision_shape_mut(shape)?.set_disabled(true),
                3 => world.add_child(body, CollisionShape::new(Shape::sphere(1))).map(drop)?,
                _ => world.free(body)?,
            }
            assert!(!fitted.matches(&mesh, &world, body), "{change}");
            world.copy_from(&saved);
            assert!(fitted.matches(&mesh, &world, body));
        }
    }
    Ok(())
}

#[test]
fn indices_and_data_are_checked() {
    let corners = [Vec3::ZERO, Vec3::RIGHT, Vec3::UP];
    assert!(matches!(Mesh::indexed(&corners, [[0, 1, 2], [0, 1, 3]]), Err(MeshError::InvalidFace { face: 1, .. })));
    let mesh = Mesh::indexed(&corners, [[0, 1, 2]]).unwrap();
    assert_eq!(mesh.faces(), [corners]);
    assert!(mesh.clone().with_data([]).is_err() && mesh.with_data(0..).is_err());
}
