//! The parts of a vehicle as it climbs a curb in 2D, and one that steers in 3D.

use detsim::{d2, d3};

use crate::Outcome;
use crate::camera::{Camera, Film, TRAIL};
use crate::sheet::*;

/// Names a point from below or above, with a line to it.
fn point_out(sheet: &mut Sheet, point: Point, label_y: f64, label: &str) {
    let edge = if label_y < point[1] { label_y + 6.0 } else { label_y - 14.0 };
    sheet.line(&[point, [point[0], edge]], Pen::Faint(INK));
    sheet.dot(point, 3.0, INK);
    sheet.text([point[0], label_y], label, INK);
}

fn curb(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    use d2::*;
    let mut world = World::default();
    world.add(StaticBody::new(Shape::polyline([(-190, 0), (30, 0), (30, -22), (190, -22)])))?;
    let wheel = |x| VehicleWheel::new().at(x, 10).radius(24).rest_length(60).stiffness(fx!(1.8));
    let chassis = RigidBody::new(Shape::rectangle(250, 36)).at(0, -100).mass(800).child(wheel(-95)).child(wheel(95));
    let car = world.add(chassis)?;
    world.rigid_body_mut(car)?.set_brake(2_000_000)?;
    (0..40).for_each(|_| world.step());
    camera.draw(sheet, &world);

    let chassis = world.rigid_body(car)?;
    let wheels = chassis.wheels().map(|id| world.vehicle_wheel(id)).collect::<Result<Vec<_>, _>>()?;
    point_out(sheet, camera.at(chassis.position()), 30.0, "chassis");
    point_out(sheet, camera.at(wheels[0].render_transform(Fx::ONE).position), 30.0, "wheel node");
    for wheel in &wheels {
        let contact = wheel.contact().ok_or("the car should stand on its wheels")?;
        point_out(sheet, camera.at(contact.position), 212.0, "contact");
    }
    let front = &wheels[1];
    let strut = front.render_transform(Fx::ONE).position.lerp(front.wheel_transform(Fx::ONE).position, fx!(0.32));
    point_out(sheet, camera.at(strut), 30.0, "suspension");
    Ok(())
}

fn turn(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    use d3::*;
    let mut world = World::default();
    let ground = world.add(StaticBody::new(Shape::cuboid(100, 1, 100)).at(0, fx!(-0.5), 0))?;
    let mut chassis = RigidBody::new(Shape::cuboid(fx!(1.6), fx!(0.5), 3)).at(0, fx!(0.85), 0).mass(1200);
    for (x, z) in [(-1, -1), (1, -1), (-1, 1), (1, 1)] {
        chassis = chassis.child(VehicleWheel::new().radius(fx!(0.38)).at(fx!(0.8) * x, fx!(-0.25), fx!(1.1) * z));
    }
    let car = world.add(chassis.rotation(Quat::from_axis_angle(Vec3::UP, Fx::PI + fx!(0.3))))?;
    let mut body = world.rigid_body_mut(car)?;
    body.set_engine_force(4000);
    body.set_steering(fx!(0.45))?;

    let mut film = Film::shoot(world, 138);
    // The ground's edges are far outside the picture.
    film.0.iter_mut().try_for_each(|world| world.free(ground))?;
    film.trail(sheet, camera, car, Vec3::ZERO)?;
    film.draw(sheet, camera, &[0]);
    Ok(())
}

pub fn draw() -> Outcome<Sheet> {
    let mut sheet = Sheet::new(320.0);
    curb(&mut sheet, Camera::new([215.0, 178.0], 1.0))?;
    sheet.caption([215.0, 246.0], "2D: on a curb", "each wheel is cast at the ground");
    turn(&mut sheet, Camera::new([510.0, 100.0], 40.0))?;
    sheet.caption([630.0, 246.0], "3D: steering left", "the tires push the chassis");
    sheet.legend(&[(Pen::Tinted(ORANGE), "RigidBody"), (Pen::Solid(YELLOW), "VehicleWheel"), (TRAIL, "motion")]);
    Ok(sheet)
}
