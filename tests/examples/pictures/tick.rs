//! The order of a tick. The stages of a step are those of `step` in `detcore/src/step/mod.rs`, in groups.

use crate::sheet::*;

const LEFT: f64 = 16.0;
const BOX_WIDTH: f64 = 144.0;
const PITCH: f64 = 166.0;

const SESSION: Pen = Pen::Tinted(MUTED);
const GAME: Pen = Pen::Tinted(ORANGE);
const STEP: Pen = Pen::Tinted(CYAN);

const TICK: [(Pen, &str, &str); 5] = [
    (SESSION, "Inputs", "one per player,\nreal or predicted"),
    (GAME, "Move", "velocities, forces,\nmove_and_slide()"),
    (STEP, "world.step()", "advances the\nphysics by one tick"),
    (GAME, "React", "read signals and\nhits, emit effects"),
    (SESSION, "Save", "a snapshot to\nroll back to"),
];

const STAGES: [(Pen, &str, &str); 5] = [
    (STEP, "1. Prepare", "cast ray nodes,\ncarry riders, move\npushboxes apart"),
    (STEP, "2. Collide", "find contacts,\nwake the bodies\nthat are touched"),
    (STEP, "3. Solve", "gravity, volumes,\nwheels, contacts\nand joints"),
    (STEP, "4. Integrate", "sweep fast bodies,\nmove bodies and\nwhat they carry"),
    (STEP, "5. Report", "find overlaps, hits\nand resting bodies,\nraise signals"),
];

fn left_of(column: usize) -> f64 {
    LEFT + PITCH * column as f64
}

fn flow(sheet: &mut Sheet, top: f64, height: f64, boxes: &[(Pen, &str, &str)]) {
    for (column, &(pen, name, remark)) in boxes.iter().enumerate() {
        let (left, middle) = (left_of(column), top + height / 2.0);
        sheet.block([left, top], [BOX_WIDTH, height], pen);
        sheet.caption([left + BOX_WIDTH / 2.0, top + 24.0], name, "");
        sheet.text([left + BOX_WIDTH / 2.0, top + 45.0], remark, INK);
        if column > 0 {
            sheet.arrow(&[[left - PITCH + BOX_WIDTH + 3.0, middle], [left - 4.0, middle]], Pen::Solid(INK));
        }
    }
}

pub fn draw() -> Sheet {
    let mut sheet = Sheet::new(332.0);
    let right_of = |column| left_of(column) + BOX_WIDTH;
    sheet.text([WIDTH / 2.0, 26.0], "Game::advance", ORANGE);
    let (left, right) = (left_of(1), right_of(3));
    sheet.line(&[[left, 44.0], [left, 36.0], [right, 36.0], [right, 44.0]], Pen::Solid(ORANGE));
    flow(&mut sheet, 52.0, 78.0, &TICK);

    sheet.line(&[[left_of(2), 134.0], [left_of(0), 176.0]], Pen::Dashed(CYAN));
    sheet.line(&[[right_of(2), 134.0], [right_of(4), 176.0]], Pen::Dashed(CYAN));
    sheet.text([WIDTH / 2.0, 164.0], "inside the step", CYAN);
    flow(&mut sheet, 180.0, 96.0, &STAGES);
    sheet.legend(&[(SESSION, "the session"), (GAME, "your code"), (STEP, "the physics")]);
    sheet
}
