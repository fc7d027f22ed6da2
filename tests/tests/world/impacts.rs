//! Bodies that meet at speed: what is hit, when, with what result, and what a game hears of it.

use crate::dimension::*;
use crate::support::*;

fn thin_wall() -> Shape {
    Shape::rectangle(2, 4000)
}

#[test]
fn b9_an_impact_loses_no_time() -> Outcome {
    // The ball meets the wall after 89 px of the step's 200.
    for (bounce, end, rebound) in [(0, 89, 0), (1, -22, -12_000)] {
        let mut world = weightless();
        world.add(StaticBody::new(thin_wall()).at(100, 0))?;
        let body = world.add(ball(0, 0).friction(0).bounce(bounce).linear_velocity(xy(12_000, 600)))?;
        settle(&mut world, 1);
        assert_near(world.place(body), (end, 10), fx!(0.2));
        assert_near(world.velocity(body), (rebound, 600), fx!(0.01));
    }
    Ok(())
}

#[test]
fn b9_a_body_takes_64_impacts_in_a_step_and_then_waits_at_static_geometry() -> Outcome {
    for (bounces, keeps_time) in [(60, true), (200, false)] {
        let mut world = weightless();
        for x in [-61, 61] {
            world.add(StaticBody::new(thin_wall()).at(x, 0))?;
        }
        let velocity = xy(bounces * 100 * 60, 600);
        let body = world.add(ball(0, 0).friction(0).bounce(1).linear_velocity(velocity))?;
        world.step();
        assert!(world.place(body).x.abs() < fx!(55));
        assert_near(world.velocity(body).map(Fx::abs), velocity, 1);
        assert_eq!((world.place(body).y - 10).abs() < fx!(0.01), keeps_time);
    }
    Ok(())
}

#[test]
fn b9_rotation_is_swept() -> Outcome {
    for spin in [45, 200] {
        let mut world = weightless();
        world.add(StaticBody::new(Shape::circle(2)).at(80, 40))?;
        let blade = RigidBody::new(Shape::rectangle(200, 4)).axis_locks(AxisLocks::LINEAR_X | AxisLocks::LINEAR_Y);
        let blade = world.add(blade.angular_velocity(about_z(spin)))?;
        world.run(5);
        assert_near(world.node(blade)?.rotation().angle(), fx!(0.42), fx!(0.01));
    }
    Ok(())
}

#[test]
fn b9_without_the_setting_only_ccd_sweeps() -> Outcome {
    for (continuous, ccd, kind) in (0..12).map(|case| (case & 1 != 0, case & 2 != 0, case / 4)) {
        let mut world =
            world_with(|settings| (settings.gravity, settings.enable_continuous) = (Vect::ZERO, continuous));
        match kind {
            0 => _ = world.add(StaticBody::new(thin_wall()).at(100, 0))?,
            1 => _ = world.add(RigidBody::new(thin_wall()).at(100, 0).kinematic())?,
            _ => _ = world.add(RigidBody::new(thin_wall()).at(100, 0).mass(10_000))?,
        }
        let body = world.add(ball(0, 0).ccd(ccd).linear_velocity(xy(12_000, 0)))?;
        world.run(3);
        assert_eq!(world.place(body).x < fx!(100), ccd || continuous, "{continuous} {ccd} {kind}");
    }
    Ok(())
}

#[test]
fn b9_without_the_setting_a_ball_still_bounces() -> Outcome {
    for height in (100..110).step_by(3) {
        let mut world = world_with(|settings| settings.enable_continuous = false);
        world.add(ground())?;
        let body = world.add(ball(0, -height).bounce(1))?;
        world.run(52);
        assert_near(world.place(body).y, -height, 10);
    }
    Ok(())
}

#[test]
fn b9_a_thin_fast_bat_hits_a_ball_awake_or_asleep() -> Outcome {
    for (spin, wait, x) in [(21, 0, 60), (200, 0, 90), (200, REST + 2, 40), (60, REST + 2, 100)] {
        let mut world = weightless();
        let blade = CollisionShape::new(Shape::rectangle(120, 2)).at(60, 0);
        let bat = world.add(RigidBody::empty().kinematic().rotation(degrees(-60)).child(blade))?;
        let body = world.add(ball(x, 0).friction(0))?;
        world.run(wait);
        assert_eq!(world.sleeps(body), wait > 0);
        world.rigid_body_mut(bat)?.set_angular_velocity(about_z(spin))?;
        settle(&mut world, 4);
        assert!(world.velocity(body).length() > Fx::from(spin * x) * fx!(0.95), "{spin} {x}");
    }
    Ok(())
}

#[test]
fn b9_a_blow_passes_down_a_row_within_one_step() -> Outcome {
    for (spacing, wait) in [(20, 0), (30, 0), (30, REST + 2)] {
        let mut world = weightless();
        let lively = |x| ball(x, 0).bounce(1).friction(0);
        let row = [0, 1, 2].map(|index| world.add(lively(index * spacing)).unwrap());
        world.run(wait);
        let cue = world.add(lively(-50).linear_velocity(xy(6000, 0)))?;
        settle(&mut world, 1);
        for (body, speed) in [(cue, 0), (row[0], 0), (row[1], 0), (row[2], 6000)] {
            assert_near(world.velocity(body), (speed, 0), 1);
        }
        assert_near(world.place(row[2]), (110, 0), Fx::HALF);
    }
    Ok(())
}

#[test]
fn b9_cargo_with_ccd_rides_in_a_fast_wagon() -> Outcome {
    let mut world = empty();
    let rear = CollisionShape::new(Shape::rectangle(10, 100)).at(-105, -50);
    let wagon = RigidBody::new(Shape::rectangle(220, 10)).kinematic().child(rear);
    let wagon = world.add(wagon.linear_velocity(xy(1500, 0)))?;
    let cargo = world.add(cube(-85, -15).ccd(true).linear_velocity(xy(1500, 0)))?;
    world.run(120);
    assert_near(world.place(cargo) - world.place(wagon), (-85, -15), fx!(0.1));
    Ok(())
}

#[test]
fn b9_joints_stay_together_through_an_impact() -> Outcome {
    for (speed, bounce, widest, continuous) in
        [(600, 0, 1, true), (3000, 0, 2, true), (3000, 1, 2, true), (3000, 0, 2, false)]
    {
        let (mut world, mut hinges) = (world_with(|settings| settings.enable_continuous = continuous), Vec::new());
        world.add(ground())?;
        let limb =
            |index: i32| RigidBody::new(Shape::capsule(6, 44)).at(0, -103 - 40 * index).bounce(Fx::HALF * bounce);
        let limbs = [0, 1, 2, 3].map(|index| world.add(limb(index).linear_velocity(xy(speed / 4, speed))).unwrap());
        for (index, pair) in (0..).zip(limbs.windows(2)) {
            hinges.push(world.add(Joint::hinge(pair[1]).to(pair[0]).at(0, -123 - 40 * index))?);
        }
        for _ in 0..60 {
            world.step();
            for &hinge in &hinges {
                let [own, other] = world.joint(hinge)?.global_anchors();
                assert_near(own, other, widest);
            }
        }
        assert!(limbs.iter().all(|&limb| world.place(limb).y.is_negative()));
    }
    Ok(())
}

#[test]
fn b9_an_impact_can_break_a_joint() -> Outcome {
    // Stopping 1 kg from 6,000 px/s in a tick takes 360,000 kg px/s².
    for (strength, breaks) in [(300_000, true), (400_000, false)] {
        let mut world = weightless();
        let target = world.add(cube(0, 0))?;
        let joint = world.add(Joint::weld(target).break_force(strength))?;
        world.run(REST + 2);
        world.add(ball(-70, 0).linear_velocity(xy(6000, 0)))?;
        assert_eq!(world.run(1).contains(&Signal::JointBroken { node: joint.into() }), breaks);
    }
    Ok(())
}

#[test]
fn b10_a_bounce_of_one_keeps_a_balls_height() -> Outcome {
    for height in [50, 170, 300] {
        let mut world = grounded();
        let body = world.add(ball(0, -10 - height).bounce(1))?;
        world.run(600);
        let mut highest = Fx::ZERO;
        for _ in 0..100 {
            world.step();
            highest = highest.max(-world.place(body).y - 10);
        }
        assert_near(highest, height, Fx::HALF);
    }
    Ok(())
}

#[test]
fn b10_an_orbit_closes() -> Outcome {
    let mut world = weightless();
    world.add(GravityVolume::radial(1200, 5000))?;
    let moon = world.add(ball(300, 0).linear_velocity(xy(0, 600)))?;
    for _ in 0..1800 {
        world.step();
        assert_near(world.place(moon).length(), 300, 3);
    }
    Ok(())
}

#[test]
fn b10_a_flat_landing_neither_rebounds_nor_drifts_nor_turns() -> Outcome {
    for (height, is_on_a_crate) in (50..450).step_by(37).zip([false, true].into_iter().cycle()) {
        let mut world = grounded();
        let top = if is_on_a_crate { -40 } else { 0 };
        if is_on_a_crate {
            world.add(RigidBody::new(Shape::rectangle(40, 40)).at(0, -20))?;
        }
        let body = world.add(cube(0, top - height).mass(2).contact_monitor(true))?;
        let mut signals = world.run(150);
        signals.retain(|signal| !matches!(signal, Signal::SleepingStateChanged { .. }));
        assert!(matches!(signals[..], [Signal::BodyEntered { .. }]), "{signals:?}");
        assert_near(world.place(body), (0, top - 10), fx!(0.15));
        assert_near(world.node(body)?.rotation().angle_to(Turn::default()), Angular::ZERO, fx!(0.005));
    }
    Ok(())
}

#[test]
fn s2_an_impact_can_be_read_when_its_enter_arrives() -> Outcome {
    for (height, bounce) in (60..400).step_by(7).zip([0, 1].into_iter().cycle()) {
        let mut world = empty();
        let floor = world.add(ground())?;
        let body = world.add(ball(40, -10 - height).mass(2).bounce(bounce).contact_monitor(true))?;
        assert_eq!((0..100).map(|_| world.run(1)).find(|signals| !signals.is_empty()), Some(vec![enter(body, floor)]));

        let speed = Fx::from(2 * 980 * height).sqrt();
        let [contact] = *world.rigid_body(body)?.contacts() else { panic!("a ball has one point") };
        assert_near(contact.position, (40, 0), fx!(0.1));
        assert_near(contact.normal, (0, -1), TINY);
        assert_near(contact.approach_speed, speed, 17);
        assert_near(contact.normal_impulse, speed * 2 * (1 + bounce), 40);
    }
    Ok(())
}

#[test]
fn s2_bodies_that_part_within_the_step_enter_and_then_exit() -> Outcome {
    let mut world = weightless();
    let wall = world.add(StaticBody::new(thin_wall()).at(100, 0))?;
    let body = world.add(ball(0, 0).bounce(1).contact_monitor(true).linear_velocity(xy(12_000, 0)))?;
    assert_eq!([world.run(1), world.run(1)], [[enter(body, wall)], [exit(body, wall)]]);
    assert!(world.rigid_body(body)?.contacts().is_empty());
    Ok(())
}

#[test]
fn b11_heavy_does_not_sink_through_light() -> Outcome {
    for (mass, fall, pile) in [(5, 200, 1), (20, 207, 1), (1000, 0, 1), (1000, 300, 1), (100, 200, 4), (100, 200, 10)] {
        let mut world = grounded();
        let crate_at = |level: i32| RigidBody::new(Shape::rectangle(50, 50)).at(0, -25 - level * 50);
        for level in 0..pile {
            world.add(crate_at(level))?;
        }
        let rest = -25 - pile * 50;
        let heavy = world.add(crate_at(0).at(0, rest - fall).mass(mass))?;
        for _ in 0..120 {
            world.step();
            assert!(world.place(heavy).y < Fx::from(rest + pile), "{mass} kg on {pile} is at {:?}", world.place(heavy));
        }
        assert_near(world.place(heavy).y, rest, pile);
    }
    Ok(())
}

#[test]
fn b11_static_geometry_wins_a_squeeze() -> Outcome {
    for (ticks, shape) in [3, 15, 60, 200].into_iter().flat_map(|ticks| [(ticks, Shape::circle(10)), (ticks, square())])
    {
        let mut world = grounded();
        world.add(StaticBody::new(Shape::segment((0, 0), (0, -400))))?;
        let place = |index: i32| RigidBody::new(shape.clone()).at(-10 - 20 * (index % 3), -10 - 20 * (index / 3));
        let bodies = [0, 1, 2, 3, 4, 5].map(|index| {
            let flat = AxisLocks::LINEAR_Z | AxisLocks::ANGULAR_X | AxisLocks::ANGULAR_Y;
            world.add(place(index).axis_locks(by_dimension(AxisLocks::empty(), flat))).unwrap()
        });
        let press = RigidBody::new(Shape::rectangle(100, 600)).at(-120, -200).kinematic();
        let press = world.add(press.linear_velocity(xy(Fx::from(68 * 60) / ticks, 0)))?;
        world.run(ticks as u32);
        world.rigid_body_mut(press)?.set_linear_velocity(Vect::ZERO)?;
        world.run(30);
        for body in bodies {
            assert!(world.place(body).x.is_negative() && world.place(body).y.is_negative(), "{ticks} {shape:?}");
        }
    }
    Ok(())
}

#[test]
fn b6_small_boxes_stack() -> Outcome {
    for side in [5, 10, 20] {
        let mut world = world_with(|settings| settings.allow_sleep = false);
        world.add(ground())?;
        let height = |level: i32| -Fx::from(side) * (Fx::HALF + level);
        let small = |level| world.add(RigidBody::new(Shape::rectangle(side, side)).at(0, height(level))).unwrap();
        let top = (0..10).map(small).fold(None, |_, body| Some(body)).unwrap();
        world.run(600);
        assert_near(world.place(top), (0, height(9)), 1);
    }
    Ok(())
}

fn stack(world: &mut World, count: i32, bottom: i32) -> Vec<RigidBodyId> {
    let level = |level: i32| RigidBody::new(Shape::rectangle(60, 20)).at(0, bottom - 10 - 20 * level).damping(0, 0);
    (0..count).map(|index| world.add(level(index)).unwrap()).collect()
}

#[test]
fn b10_a_stack_that_is_dropped_lands_dead() {
    for count in [2, 7, 12] {
        let mut world = grounded();
        let top = stack(&mut world, count, -200)[count as usize - 1];
        for _ in 0..90 {
            world.step();
            assert!(world.velocity(top).y > fx!(-30), "{count}: {:?}", world.velocity(top));
        }
        let mut placed = grounded();
        let resting = stack(&mut placed, count, 0)[count as usize - 1];
        placed.run(90);
        assert_near(world.place(top), placed.place(resting), Fx::HALF);
    }
}

#[test]
fn b10_a_lift_that_starts_does_not_throw_its_stack() -> Outcome {
    for count in [2, 6] {
        let mut world = empty();
        let lift = world.add(RigidBody::new(Shape::rectangle(200, 20)).at(0, 10).kinematic())?;
        let top = stack(&mut world, count, 0)[count as usize - 1];
        world.run(25);
        let offset = world.place(top) - world.place(lift);
        world.rigid_body_mut(lift)?.set_linear_velocity(xy(0, -500))?;
        for _ in 0..30 {
            world.step();
            assert_near(world.place(top) - world.place(lift), offset, Fx::HALF);
        }
    }
    Ok(())
}

#[test]
fn b11_a_stack_stands_under_a_heavy_weight() -> Outcome {
    for (count, mass) in [(10, 100), (3, 1000)] {
        let mut world = grounded();
        let crates = stack(&mut world, count + 1, 0);
        world.rigid_body_mut(crates[count as usize])?.set_mass(Fx::from(mass))?;
        world.run(300);
        for (level, body) in (0..).zip(crates) {
            assert_near(world.place(body), (0, -10 - 20 * level), fx!(1.25) * (level + 1));
        }
    }
    Ok(())
}

#[test]
fn b5_slow_motion_keeps_a_bounce() -> Outcome {
    for slowness in [1, 5, 50] {
        let mut world = grounded();
        let body = world.add(ball(0, -110).bounce(fx!(0.8)).time_scale(Fx::ONE / slowness))?;
        world.run(49 * slowness as u32);
        assert_near(world.place(body).y, -74, 1);
    }
    Ok(())
}

#[test]
fn b5_two_surfaces_that_are_struck_at_once_each_have_their_own_bounce() -> Outcome {
    let mut world = weightless();
    world.add(ground())?;
    world.add(StaticBody::new(thin_wall()).at(13, 0).bounce(fx!(0.9)))?;
    let body = world.add(ball(0, -30).friction(0).linear_velocity(xy(150, 1500)))?;
    world.run(2);
    assert_near(world.velocity(body), (-135, 0), 1);
    Ok(())
}
