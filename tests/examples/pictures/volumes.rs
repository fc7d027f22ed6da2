//! Bodies in areas that hold gravity, wind and water.

use detsim::d2::*;

use crate::Outcome;
use crate::camera::{Camera, Film, TRAIL};
use crate::sheet::*;

fn ball(x: i32, y: i32) -> RigidBody {
    RigidBody::new(Shape::circle(8)).at(x, y)
}

fn gravity(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = World::default();
    world.add(Area::new(Shape::circle(96)).point_gravity(980).child(StaticBody::new(Shape::circle(26))))?;
    let moon = world.add(ball(0, -66).linear_velocity(vec2(254, 0)))?;
    let film = Film::shoot(world, 78);
    [0, 26, 52].into_iter().for_each(|tick| camera.draw_faint(sheet, &film.0[tick]));
    camera.draw_loops(sheet, film.end(), |color| Pen::Tinted(color.rgb()));
    for point in [vec2(62, -62), vec2(62, 62), vec2(-62, 62), vec2(-62, -62)] {
        let pull = film.end().gravity_at(point);
        sheet.arrow(&camera.path(&[point, point + pull / 60]), Pen::Solid(CYAN));
    }
    film.trail(sheet, camera, moon, Vec2::ZERO)
}

fn wind(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let (mut world, wind) = (World::default(), vec2(640, 0));
    world.add(Area::new(Shape::rectangle(230, 100)).at(0, 10).wind(wind).drag(5, 0))?;
    let leaf = world.add(ball(-90, -90))?;
    let film = Film::shoot(world, 45);
    film.draw(sheet, camera, &[0, 18, 32]);
    for tail in [vec2(-100, 42), vec2(40, -22)] {
        sheet.arrow(&camera.path(&[tail, tail + wind / 12]), Pen::Solid(CYAN));
    }
    film.trail(sheet, camera, leaf, Vec2::ZERO)
}

fn water(sheet: &mut Sheet, camera: Camera) -> Outcome<()> {
    let mut world = World::default();
    world.add(Area::new(Shape::rectangle(240, 120)).at(0, 25).water(1000))?;
    world.add(StaticBody::new(Shape::rectangle(240, 8)).at(0, 89))?;
    let mut crates = Vec::new();
    for (x, density) in [(-78, 200), (4, 700), (70, 2000)] {
        crates.push((world.add(RigidBody::new(Shape::rectangle(60, 32)).at(x, -52).density(density))?, density));
    }
    (0..600).for_each(|_| world.step());
    // Sleepers are outlined in gray, which would need a legend of its own.
    for &(id, _) in &crates {
        world.rigid_body_mut(id)?.set_sleeping(false);
    }
    camera.draw(sheet, &world);
    for (id, density) in crates {
        sheet.text(camera.at(world.node(id)?.position() + vec2(0, -24)), &format!("density {density}"), INK);
    }
    Ok(())
}

pub fn draw() -> Outcome<Sheet> {
    let mut sheet = Sheet::new(310.0);
    let camera_at = |x| Camera::new([x, 114.0], 1.0);
    gravity(&mut sheet, camera_at(130.0))?;
    sheet.caption([130.0, 236.0], "Gravity", "a pull towards a point");
    wind(&mut sheet, camera_at(400.0))?;
    sheet.caption([400.0, 236.0], "Wind", "a falling ball is blown aside");
    water(&mut sheet, camera_at(690.0))?;
    sheet.caption([690.0, 236.0], "Water", "of density 1000");
    sheet.legend(&[
        (Pen::Tinted(CYAN), "area"),
        (Pen::Tinted(GREEN), "static body"),
        (Pen::Tinted(ORANGE), "dynamic body"),
        (TRAIL, "motion"),
    ]);
    Ok(sheet)
}
