//! A ray cast, a shape cast and an overlap test in one scene.

use detsim::d2::*;

use crate::Outcome;
use crate::camera::Camera;
use crate::sheet::*;

const QUERY: Pen = Pen::Solid(PINK);
const FOUND: Pen = Pen::Tinted(YELLOW);
const OTHER: Pen = Pen::Tinted(MUTED);

fn bodies() -> [StaticBody; 4] {
    [
        StaticBody::new(Shape::rectangle(44, 28)).at(-30, -52),
        StaticBody::new(Shape::convex_polygon([(14, 34), (62, -44), (86, -30), (78, 40)])),
        StaticBody::new(Shape::circle(17)).at(-34, 40),
        StaticBody::new(Shape::capsule(9, 40)).at(102, -58),
    ]
}

/// Draws a body that is not in the scene, or one that is in another color.
fn outline(sheet: &mut Sheet, camera: Camera, body: StaticBody, pen: Pen) -> Outcome<()> {
    let mut world = World::default();
    world.add(body)?;
    camera.draw_loops(sheet, &world, |_| pen);
    Ok(())
}

pub fn draw() -> Outcome<Sheet> {
    let mut sheet = Sheet::new(262.0);
    let cameras @ [ray, cast, overlap] = [142.0, 420.0, 698.0].map(|x| Camera::new([x, 96.0], 1.0));
    let mut world = World::default();
    let ids = bodies().into_iter().map(|body| world.add(body)).collect::<Result<Vec<_>, _>>()?;

    let (from, to) = (vec2(-104, -4), vec2(116, -4));
    let ray_hit = world.ray_cast(from, to, QueryFilter::default())?.ok_or("the ray should hit")?;
    let (ball, start) = (Shape::circle(17), Pose::new(from, Rot2::IDENTITY));
    let cast_hit = world.shape_cast(&ball, start, to - from, QueryFilter::default())?.ok_or("the ball should hit")?;
    let (blast, center, mut caught) = (Shape::circle(58), vec2(-48, -4), Vec::new());
    world.intersect_shape(&blast, Pose::new(center, Rot2::IDENTITY), QueryFilter::default(), &mut caught)?;

    let found = [vec![ray_hit.collider.body], vec![cast_hit.collider.body], caught];
    for (camera, found) in cameras.into_iter().zip(found) {
        for (&id, body) in ids.iter().zip(bodies()) {
            outline(&mut sheet, camera, body, if found.contains(&id.into()) { FOUND } else { OTHER })?;
        }
    }

    let stop = from.lerp(to, cast_hit.fraction);
    for (camera, end, hit) in [(ray, ray_hit.position, ray_hit), (cast, stop, cast_hit)] {
        sheet.dot(camera.at(from), 3.0, PINK);
        sheet.line(&camera.path(&[from, end]), Pen::Bold(PINK));
        sheet.arrow(&camera.path(&[end, to]), Pen::Dashed(PINK));
        camera.draw_normal(&mut sheet, hit.position, hit.normal, INK);
    }
    outline(&mut sheet, cast, StaticBody::new(ball.clone()).at(from.x, from.y), Pen::Faint(PINK))?;
    outline(&mut sheet, cast, StaticBody::new(ball).at(stop.x, stop.y), QUERY)?;
    outline(&mut sheet, overlap, StaticBody::new(blast).at(center.x, center.y), QUERY)?;

    sheet.caption([ray.origin[0], 188.0], "ray_cast", "the first body along a line");
    sheet.caption([cast.origin[0], 188.0], "shape_cast", "the first body that a moving shape hits");
    sheet.caption([overlap.origin[0], 188.0], "intersect_shape", "every body that a shape touches");
    sheet.legend(&[
        (QUERY, "query"),
        (FOUND, "found"),
        (OTHER, "not found"),
        (Pen::Solid(INK), "hit point and normal"),
    ]);
    Ok(sheet)
}
