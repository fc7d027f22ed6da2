//! Each kind of joint in motion. A panel's world spans about ±90 by ±65 pixels.

use detsim::d2::*;
use detsim::d3;

use crate::Outcome;
use crate::camera::{Camera, Film, TRAIL};
use crate::sheet::*;

type Scene = fn(&mut Sheet, Camera) -> Outcome<()>;

const KINDS: [(&str, &str, Scene); 12] = [
    ("hinge", "turns about a point", hinge),
    ("weld", "two bodies move as one", weld),
    ("slider", "travels along an axis", slider),
    ("wheel", "spins on a suspension", wheel),
    ("rope", "at most a length apart", rope),
    ("distance", "exactly a length apart", distance),
    ("spring", "stretches and recoils", spring),
    ("target", "is pulled to a point", target),
    ("ball (3D)", "swings and twists", ball),
    ("general", "any axes: here X and spin", general),
    ("gear", "two spins at a ratio", gear),
    ("pulley", "one falls, the other rises", pulley),
];

fn weightless() -> Outcome<World> {
    let mut world = World::default();
    world.set_gravity(Vec2::ZERO)?;
    Ok(world)
}

fn hinge(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = World::default();
    let bar = world.add(RigidBody::new(Shape::rectangle(90, 14)).at(36, -40))?;
    world.add(Joint::hinge(bar).at(0, -40))?;
    let film = Film::shoot(world, 36);
    film.draw(sheet, camera, &[0, 17, 26]);
    film.trail(sheet, camera, bar, vec2(56, 0))
}

fn weld(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = World::default();
    let handle = RigidBody::new(Shape::rectangle(10, 44)).at(-68, 38);
    let handle = world.add(handle.linear_velocity(vec2(40, -440)))?;
    let head = world.add(RigidBody::new(Shape::rectangle(34, 16)).at(-68, 8).linear_velocity(vec2(330, -280)))?;
    world.add(Joint::weld(head).to(handle).at(-68, 16))?;
    Film::shoot(world, 42).draw(sheet, camera, &[0, 12, 27]);
    Ok(())
}

fn slider(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let (mut world, slope) = (World::default(), fx!(0.5));
    let block = world.add(RigidBody::new(Shape::rectangle(36, 24)).at(-60, -36).rotation(slope))?;
    world.add(Joint::slider(block).axis(vec2(slope.cos(), slope.sin())))?;
    let film = Film::shoot(world, 46);
    film.draw(sheet, camera, &[0, 32]);
    film.trail(sheet, camera, block, vec2(0, 24))
}

fn wheel(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = World::default();
    world.add(StaticBody::new(Shape::polyline([(-90, 55), (-50, 55), (-10, 30), (10, 30), (50, 55), (90, 55)])))?;
    let chassis =
        world.add(RigidBody::new(Shape::rectangle(44, 16)).kinematic().at(-66, -36).linear_velocity(vec2(66, 0)))?;
    let tire = world.add(RigidBody::new(Shape::circle(18)).at(-66, 37).friction(1))?;
    world.add(Joint::wheel(tire).to(chassis).stiffness(1))?;
    Film::shoot(world, 120).draw(sheet, camera, &[0, 60]);
    Ok(())
}

/// A ball that is tied to a point of the world.
fn tethered(ball: RigidBody, anchor: Vec2, tie: impl FnOnce(RigidBodyId) -> Joint) -> Outcome<(World, RigidBodyId)> {
    let mut world = World::default();
    let ball = world.add(ball)?;
    world.add(tie(ball).other_anchor(anchor))?;
    Ok((world, ball))
}

fn bob(x: i32, y: i32) -> RigidBody {
    RigidBody::new(Shape::circle(9)).at(x, y)
}

fn rope(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let (world, ball) = tethered(bob(66, -48), vec2(0, -48), |ball| Joint::rope(ball).length(100))?;
    let film = Film::shoot(world, 56);
    film.draw(sheet, camera, &[0, 24]);
    film.trail(sheet, camera, ball, Vec2::ZERO)
}

fn distance(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let (world, ball) = tethered(bob(48, -56), vec2(0, -10), Joint::distance)?;
    let film = Film::shoot(world, 56);
    film.draw(sheet, camera, &[0, 26, 39]);
    film.trail(sheet, camera, ball, Vec2::ZERO)
}

fn spring(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let soft = |ball| Joint::spring(ball).length(80).stiffness(4).damping_ratio(0);
    let (world, ball) = tethered(bob(74, 4), vec2(0, -54), soft)?;
    let film = Film::shoot(world, 54);
    film.draw(sheet, camera, &[0]);
    film.trail(sheet, camera, ball, Vec2::ZERO)
}

fn target(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = weightless()?;
    let block = world.add(RigidBody::new(Shape::rectangle(26, 26)).at(-66, -10).linear_velocity(vec2(0, 900)))?;
    world.add(Joint::target(block, vec2(76, -46)).stiffness(1))?;
    let film = Film::shoot(world, 24);
    film.draw(sheet, camera, &[0]);
    film.trail(sheet, camera, block, Vec2::ZERO)
}

fn ball(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = d3::World::default();
    let lean = d3::Quat::from_axis_angle(d3::Vec3::BACK, fx!(0.6));
    let (middle, spin) = (lean.rotate(d3::vec3(0, fx!(-0.55), 0)), d3::vec3(0, fx!(4.2), 0));
    let arm = d3::RigidBody::new(d3::Shape::cuboid(fx!(0.14), fx!(0.8), fx!(0.14))).position(middle);
    let arm = world.add(arm.rotation(lean).damping(0, 0).linear_velocity(spin.cross(middle)).angular_velocity(spin))?;
    world.add(d3::Joint::ball(arm).position(d3::Vec3::ZERO))?;
    let (film, camera) = (Film::shoot(world, 84), Camera::new(camera.at(vec2(0, -56)), 108.0));
    film.draw(sheet, camera, &[22, 56]);
    film.trail(sheet, camera, arm, d3::vec3(0, fx!(-0.5), 0))
}

fn general(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = World::default();
    let bar =
        RigidBody::new(Shape::rectangle(14, 70)).at(-66, 0).linear_velocity(vec2(118, 0)).angular_velocity(fx!(1.1));
    let bar = world.add(bar)?;
    world.add(Joint::general(bar).linear_x(JointAxis::FREE).angular_z(JointAxis::FREE))?;
    let film = Film::shoot(world, 60);
    film.draw(sheet, camera, &[0, 18, 38]);
    film.trail(sheet, camera, bar, vec2(0, -44))
}

fn gear(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = World::default();
    let large = world.add(RigidBody::new(Shape::circle(46)).at(-28, 0))?;
    let small = world.add(RigidBody::new(Shape::circle(23)).at(41, 0))?;
    world.add(Joint::hinge(large).motor_speed(fx!(1.6)))?;
    world.add(Joint::hinge(small))?;
    world.add(Joint::gear(small).to(large).ratio(2))?;
    let film = Film::shoot(world, 60);
    film.draw(sheet, camera, &[]);
    film.trail(sheet, camera, large, vec2(-56, 0))?;
    film.trail(sheet, camera, small, vec2(0, 33))
}

fn pulley(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = World::default();
    let heavy = world.add(RigidBody::new(Shape::rectangle(36, 36)).at(-36, -22).mass(2))?;
    let light = world.add(RigidBody::new(Shape::rectangle(24, 24)).at(36, 44))?;
    world.add(Joint::pulley(heavy).to(light).pulleys(vec2(-36, -56), vec2(36, -56)))?;
    let film = Film::shoot(world, 37);
    film.draw(sheet, camera, &[0]);
    film.trail(sheet, camera, heavy, vec2(-30, 0))?;
    film.trail(sheet, camera, light, vec2(24, 0))
}

pub fn draw() -> Outcome<Sheet> {
    let mut sheet = Sheet::new(646.0);
    for (index, (name, remark, scene)) in (0..).zip(KINDS) {
        let [x, y] = [108.0 + 208.0 * f64::from(index % 4), 84.0 + 200.0 * f64::from(index / 4)];
        scene(&mut sheet, Camera::new([x, y], 1.0))?;
        sheet.caption([x, y + 88.0], name, remark);
    }
    sheet.legend(&[
        (Pen::Tinted(ORANGE), "body"),
        (Pen::Faint(ORANGE), "earlier pose"),
        (Pen::Solid(YELLOW), "joint, with + on each anchor"),
        (TRAIL, "motion"),
    ]);
    Ok(sheet)
}
