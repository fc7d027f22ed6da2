//! Density, a center of mass and an inertia of a body's own, and the velocity at a point.

use crate::dimension::*;
use crate::materials::{assert_is_checked_in_files, assert_is_stored_whole, assert_refused, played, scene_of, spelled};
use crate::properties::assert_same;
use crate::support::*;

/// A meter along every axis.
fn unit_box() -> Shape {
    Shape::rectangle(100, 100)
}

/// Moments that are all different in 3D, with `about_z` last.
fn moments(about_z: i32) -> Angular {
    Angular::from_fn(|axis| Fx::from(about_z) + Fx::from(100) * (Angular::AXES - 1 - axis) as i32)
}

fn inertia_about_z(world: &World, body: RigidBodyId) -> Fx {
    world.rigid_body(body).unwrap().inertia().dot(about_z(1))
}

#[test]
fn mass_is_density_times_the_area_or_volume_in_meters() -> Outcome {
    let mut world = weightless();
    let cases = [
        (unit_box(), fx!(1000)),
        (Shape::rectangle(200, 10), by_dimension(fx!(200), fx!(400))),
        (Shape::rectangle(1, 1), by_dimension(fx!(0.1), fx!(0.001))),
        (Shape::circle(100), Fx::PI * by_dimension(fx!(1000), fx!(4000) / 3)),
        (Shape::polygon([(0, 0), (100, 0), (0, 100)]), by_dimension(fx!(500), fx!(100))),
    ];
    for (shape, mass) in cases {
        let id = world.add(RigidBody::new(shape).density(1000))?;
        let mut body = world.rigid_body_mut(id)?;
        assert_near(body.mass(), mass, mass / 100_000);
        assert_eq!((body.settings().mass, body.density()), (body.mass(), Some(fx!(1000))));
        body.apply_central_impulse(xy(mass * 3, 0));
        assert_near(body.linear_velocity(), (3, 0), TINY);
    }
    Ok(())
}

#[test]
fn a_mass_from_density_follows_the_shapes() -> Outcome {
    let mut world = weightless();
    let id = world.add(RigidBody::empty().density(10))?;
    let assert_mass = |world: &World, mass: i32| assert_near(world.rigid_body(id).unwrap().mass(), mass, TINY);
    assert_mass(&world, 1);
    world.rigid_body_mut(id)?.set_shape(unit_box())?;
    assert_mass(&world, 10);
    let second = world.add_child(id, CollisionShape::new(unit_box()).at(300, 0))?;
    assert_mass(&world, 20);
    world.rigid_body_mut(id)?.set_scale(stretch(-2, 3))?;
    assert_mass(&world, 120);
    world.collision_shape_mut(second)?.set_disabled(true);
    assert_mass(&world, 60);
    world.collision_shape_mut(second)?.set_disabled(false);
    world.rigid_body_mut(id)?.set_mode(BodyMode::Kinematic)?;
    assert_mass(&world, 120);
    world.free(second)?;
    assert_mass(&world, 60);
    Ok(())
}

#[test]
fn setting_a_mass_turns_the_density_off() -> Outcome {
    let mut world = weightless();
    let dense = || RigidBody::new(unit_box()).density(10);
    let built = [world.add(dense().mass(1))?, world.add(dense().configure(|own| own.mass = fx!(3)))?];
    let [same, configured, kept] = [world.add(dense())?, world.add(dense())?, world.add(dense().ccd(true))?];
    let mass = world.rigid_body(same)?.mass();
    world.rigid_body_mut(same)?.set_mass(mass)?;
    world.rigid_body_mut(configured)?.configure(|own| own.mass = fx!(4))?;
    world.rigid_body_mut(kept)?.configure(|own| own.can_sleep = false)?;
    for (id, mass) in [(built[0], 1), (built[1], 3), (same, 10), (configured, 4), (kept, 20)] {
        let mut body = world.rigid_body_mut(id)?;
        body.set_scale(stretch(2, 1))?;
        assert_near(body.mass(), mass, TINY);
        assert_eq!(body.density().is_some(), id == kept);
    }
    Ok(())
}

#[test]
fn the_computed_center_and_inertia_can_be_read() -> Outcome {
    let mut world = weightless();
    let plank = CollisionShape::new(Shape::rectangle(60, 20)).at(10, 0);
    let id = world.add(RigidBody::empty().at(100, 0).rotation(degrees(90)).mass(3).child(plank))?;
    let body = world.rigid_body(id)?;
    assert_near(body.local_center_of_mass(), (10, 0), TINY);
    assert_near(body.center_of_mass(), (100, 10), TINY);
    assert_eq!((body.custom_center_of_mass(), body.custom_inertia(), body.density()), (None, None, None));
    let expected = by_dimension([1000, 0, 0], [1000, 1800, 1000]);
    assert_near(body.inertia(), Angular::from_fn(|axis| expected[axis].into()), fx!(0.01));

    // Off its principal axes, these are still the moments about the body's own.
    let shape = world.first_shape(id);
    world.collision_shape_mut(shape)?.set_rotation(degrees(45))?;
    let expected = by_dimension([1000, 0, 0], [1400, 1400, 1000]);
    assert_near(world.rigid_body(id)?.inertia(), Angular::from_fn(|axis| expected[axis].into()), fx!(0.01));
    Ok(())
}

#[test]
fn a_body_turns_about_its_own_center_of_mass() -> Outcome {
    let mut world = weightless();
    let id = world.add(cube(0, 0).center_of_mass(xy(30, 0)).angular_velocity(about_z(Fx::PI)))?;
    settle(&mut world, 60);
    assert_near(world.rigid_body(id)?.center_of_mass(), (30, 0), TINY);
    assert_near(world.place(id), (60, 0), fx!(0.01));

    let mut body = world.rigid_body_mut(id)?;
    body.set_angular_velocity(about_z(0))?;
    body.apply_impulse(xy(0, 10), body.center_of_mass() - body.global_position())?;
    assert_near(world.spin(id), 0, TINY);
    Ok(())
}

#[test]
fn a_center_of_mass_past_a_bodys_base_tips_it_over() -> Outcome {
    let mut world = grounded();
    let id = world.add(cube(0, -10))?;
    world.run(REST + 30);
    assert!(world.sleeps(id));
    world.rigid_body_mut(id)?.set_center_of_mass(xy(20, 0))?;
    settle(&mut world, 15);
    assert!(world.rigid_body(id)?.global_rotation().angle() > fx!(0.3));
    Ok(())
}

#[test]
fn an_own_center_scales_with_the_body_and_gets_the_shapes_inertia_about_it() -> Outcome {
    let mut world = weightless();
    let id = world.add(cube(0, 0).mass(3).center_of_mass(xy(30, 40)))?;
    let expected = by_dimension([7700, 0, 0], [5000, 2900, 7700]);
    assert_near(world.rigid_body(id)?.inertia(), Angular::from_fn(|axis| expected[axis].into()), fx!(0.05));

    let mut body = world.rigid_body_mut(id)?;
    body.set_scale(stretch(-2, 1))?;
    assert_eq!((body.center_of_mass(), body.local_center_of_mass()), (xy(-60, 40), xy(30, 40)));
    body.clear_center_of_mass();
    assert_near(body.center_of_mass(), (0, 0), TINY);
    assert_near(inertia_about_z(&world, id), 500, fx!(0.01));
    Ok(())
}

#[test]
fn an_own_inertia_is_about_the_bodys_axes_and_outlasts_other_changes() -> Outcome {
    let mut world = weightless();
    let id = world.add(cube(0, 0).rotation(degrees(90)).inertia(moments(50)))?;
    type Change = fn(&mut View<&mut World, kind::Rigid>) -> Outcome;
    let changes: [Change; 5] = [
        |_| Ok(()),
        |body| body.set_mass(7),
        |body| body.set_density(300),
        |body| body.set_scale(stretch(2, 3)),
        |body| body.set_center_of_mass(xy(5, 5)),
    ];
    for change in changes {
        let mut body = world.rigid_body_mut(id)?;
        change(&mut body)?;
        body.set_angular_velocity(about_z(0))?;
        // A quarter turn has swapped its X and Y.
        let impulse = by_dimension([50, 0, 0], [150, 250, 50]);
        body.apply_torque_impulse(Angular::from_fn(|axis| impulse[axis].into()));
        assert_near(body.angular_velocity(), Angular::splat(Fx::ONE), TINY);
        assert_eq!((body.inertia(), body.custom_inertia()), (moments(50), Some(moments(50))));
    }
    let plain = world.add(cube(999, 0).mass(3).inertia(moments(50)))?;
    world.rigid_body_mut(plain)?.clear_inertia();
    assert_near(inertia_about_z(&world, plain), 200, fx!(0.01));
    Ok(())
}

#[test]
fn the_velocity_at_a_point_adds_the_spin_about_the_center_of_mass() -> Outcome {
    let mut world = weightless();
    let moving = || cube(100, 0).center_of_mass(xy(10, 0)).linear_velocity(xy(5, 0)).angular_velocity(about_z(2));
    let (dynamic, kinematic) = (world.add(moving())?, world.add(moving().kinematic())?);
    assert_eq!(world.rigid_body(dynamic)?.velocity_at(xy(110, 0)), xy(5, 0));
    assert_eq!(world.rigid_body(dynamic)?.velocity_at(xy(120, -10)), xy(25, 20));
    assert_eq!(world.rigid_body(kinematic)?.velocity_at(xy(120, -10)), xy(25, 40));
    assert_eq!(world.rigid_body(dynamic)?.velocity_at(xy(Fx::MAX, 0)).y, Fx::MAX);
    Ok(())
}

#[test]
fn bad_mass_properties_are_refused_and_change_nothing() -> Outcome {
    let mut world = weightless();
    let id = world.add(cube(0, 0).density(5))?;
    let (before, far) = (world.clone(), xy(limits::MAX_EXTENT + 1, 0));
    assert_refused(world.add(cube(0, 0).density(0)), "density");
    assert_refused(world.add(cube(0, 0).center_of_mass(far)), "center_of_mass");
    assert_refused(world.add(cube(0, 0).inertia(moments(0))), "inertia");
    let mut body = world.rigid_body_mut(id)?;
    assert_refused(body.set_density(limits::MAX_DENSITY + 1), "density");
    assert_refused(body.set_center_of_mass(far), "center_of_mass");
    assert_refused(body.set_inertia(moments(-1)), "inertia");
    assert_refused(body.set_mass(0), "mass");
    assert_same(&world, &before);
    Ok(())
}

#[test]
fn the_most_extreme_mass_properties_play_on_and_can_be_stored() -> Outcome {
    let lopsided = Angular::from_fn(|axis| if axis == 1 { Fx::MAX } else { Fx::EPSILON });
    for (density, scale) in [(limits::MIN_DENSITY, fx!(0.001)), (Fx::ONE, Fx::ONE), (limits::MAX_DENSITY, fx!(1e5))] {
        for center in [Vect::ZERO, Vect::splat(limits::MAX_EXTENT)] {
            for inertia in [None, Some(lopsided), Some(Angular::splat(Fx::MAX))] {
                let mut world = grounded();
                let body = cube(0, -10).density(density).scale(Vect::splat(scale)).center_of_mass(center);
                let id = world.add(inertia.into_iter().fold(body, RigidBody::inertia).linear_velocity(xy(99, 99)))?;
                world.run(10);
                assert!((limits::MIN_MASS..=limits::MAX_MASS).contains(&world.rigid_body(id)?.mass()));
                assert!(!inertia_about_z(&world, id).is_negative());
                assert_same(&World::from_bytes(&world.to_bytes()).unwrap(), &world);
            }
        }
    }
    Ok(())
}

#[test]
fn mass_properties_are_stored_whole_and_checked_when_they_are_read() -> Outcome {
    let mut world = empty();
    let id = world.add(cube(0, 0).mass(9).density(61).center_of_mass(xy(62, 0)).inertia(moments(63)))?;
    world.add(ball(99, 0).kinematic().density(5))?;
    world.add(RigidBody::empty().mass(9).density(5))?;
    assert_is_stored_whole(&world);
    for (good, bad) in [(61, Fx::ZERO), (62, Fx::MAX), (63, Fx::ZERO)] {
        assert_is_checked_in_files(&world, good.into(), bad);
    }
    let mut loaded = World::from_bytes(&world.to_bytes()).unwrap();
    for world in [&mut world, &mut loaded] {
        world.rigid_body_mut(id)?.apply_impulse(xy(0, 1), Vect::ZERO)?;
        world.run(5);
    }
    assert_same(&loaded, &world);
    Ok(())
}

#[test]
fn a_script_sets_and_clears_mass_properties() -> Outcome {
    let after = |values: &str| {
        let (kind, center) = (by_dimension("rectangle", "box"), spelled(3, 0));
        played(&format!(
            r#""ticks": 1,
            "nodes": [{{
                "name": "a", "type": "rigid_body", "shape": {{ "type": "{kind}" }}, "density": 50, "center_of_mass": {center}
            }}],
            "script": [{{ "tick": 1, "do": "set", "node": "a", "values": {{ {values} }} }}]"#
        ))
    };
    let (mass, wider) = (by_dimension(2, 50), by_dimension(r#""scale": [2, 1]"#, r#""scale": [2, 1, 1]"#));
    let cases = [(wider, mass * 2, true), (r#""mass": 7"#, 7, false), (r#""density": null"#, mass, false)];
    for (values, mass, has_density) in cases {
        let world = after(values);
        let body = world.rigid_body(world.find("a").unwrap())?;
        assert_near(body.mass(), mass, TINY);
        assert_eq!((body.density().is_some(), body.custom_center_of_mass()), (has_density, Some(xy(3, 0))));
    }
    let world = after(&format!(r#""center_of_mass": null, "inertia": {}"#, by_dimension("50", "[250, 150, 50]")));
    let body = world.rigid_body(world.find("a").unwrap())?;
    assert_eq!((body.custom_center_of_mass(), body.inertia()), (None, moments(50)));

    let both = r#""nodes": [{ "type": "rigid_body", "mass": 1, "density": 1 }]"#;
    assert!(scene_of(both).unwrap_err().to_string().contains("give either `mass` or `density`"));
    Ok(())
}
