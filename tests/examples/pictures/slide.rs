//! One long `move_and_slide` against each kind of surface.

use detsim::d2::*;

use crate::Outcome;
use crate::camera::Camera;
use crate::sheet::*;

const WANTED: Pen = Pen::Dashed(PINK);
const TAKEN: Pen = Pen::Bold(INK);

/// A slide reports only where it ends, so its path is the ends of this many ever longer ones.
const SAMPLES: i32 = 120;

struct Case {
    name: &'static str,
    remark: &'static str,
    /// The corners of what stands on the floor.
    obstacle: &'static [(i32, i32)],
    start: (i32, i32),
    motion: (i32, i32),
}

const CASES: [Case; 4] = [
    Case { name: "Floor", remark: "lands, and slides along", obstacle: &[], start: (-68, -100), motion: (130, 135) },
    Case {
        name: "Wall",
        remark: "a jump slides up it",
        obstacle: &[(25, 0), (25, -145), (45, -145), (45, 0)],
        start: (-68, -27),
        motion: (148, -92),
    },
    Case {
        name: "Slope",
        remark: "up to floor_max_angle",
        obstacle: &[(-35, 0), (90, -72), (90, 0)],
        start: (-68, -27),
        motion: (148, 0),
    },
    Case {
        name: "Step",
        remark: "up to step_height",
        obstacle: &[(0, 0), (0, -20), (90, -20), (90, 0)],
        start: (-68, -27),
        motion: (125, 0),
    },
];

fn draw_case(sheet: &mut Sheet, camera: Camera, case: &Case) -> Outcome<()> {
    let (start, motion) = (Vec2::from(case.start), Vec2::from(case.motion));
    let mut before = World::default();
    before.add(StaticBody::new(Shape::rectangle(180, 8)).at(0, 4))?;
    if !case.obstacle.is_empty() {
        before.add(StaticBody::new(Shape::convex_polygon(case.obstacle.iter().copied())))?;
    }
    let hero = before.add(CharacterBody::new(Shape::capsule(13, 52)).at(start.x, start.y).step_height(22))?;

    let (mut after, mut path) = (before.clone(), vec![start]);
    for sample in 1..=SAMPLES {
        after = before.clone();
        let mut body = after.character_mut(hero)?;
        body.set_velocity(motion * 60 * sample / SAMPLES)?;
        body.move_and_slide();
        path.push(body.position());
    }
    after.step();

    camera.draw_faint(sheet, &before);
    camera.draw(sheet, &after);
    sheet.arrow(&camera.path(&[start, start + motion]), WANTED);
    sheet.arrow(&camera.path(&path), TAKEN);
    for collision in after.character(hero)?.slide_collisions() {
        camera.draw_normal(sheet, collision.position, collision.normal, YELLOW);
    }
    Ok(())
}

pub fn draw() -> Outcome<Sheet> {
    let mut sheet = Sheet::new(296.0);
    for (x, case) in [108.0, 316.0, 524.0, 732.0].into_iter().zip(&CASES) {
        draw_case(&mut sheet, Camera::new([x, 164.0], 1.0), case)?;
        sheet.caption([x, 222.0], case.name, case.remark);
    }
    sheet.legend(&[
        (Pen::Faint(BLUE), "before"),
        (Pen::Tinted(BLUE), "after"),
        (WANTED, "wanted motion"),
        (TAKEN, "path taken"),
        (Pen::Solid(YELLOW), "collision normal"),
    ]);
    Ok(sheet)
}
