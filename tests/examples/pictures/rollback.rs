//! One rollback on a timeline, and the scene before and after it.

use detsim::d2::Vec2;

use crate::Outcome;
use crate::camera::Camera;
use crate::duel::{Duel, Record};
use crate::sheet::*;

const LEFT: f64 = 156.0;
const COLUMN: f64 = 60.0;
const COLUMNS: u32 = 11;
const ROW_HEIGHT: f64 = 30.0;

const CONFIRMED: Pen = Pen::Tinted(GREEN);
const PREDICTED: Pen = Pen::Dashed(YELLOW);

fn draw_scene(sheet: &mut Sheet, camera: Camera, game: &Duel) -> Outcome<()> {
    sheet.line(&camera.path(&game.ball_path), Pen::Faint(INK));
    camera.draw_loops(sheet, &game.world, |color| Pen::Tinted(color.rgb()));
    let ball = game.world.rigid_body(game.ball.ok_or("the ball should have been thrown")?)?;
    let rival = game.world.character(game.rival)?;
    for (position, velocity) in [(ball.position(), ball.linear_velocity()), (rival.position(), rival.velocity())] {
        if velocity != Vec2::ZERO {
            sheet.arrow(&camera.path(&[position, position + velocity / 26]), Pen::Bold(INK));
        }
    }
    Ok(())
}

pub fn draw(Record { rollback, .. }: &Record) -> Outcome<Sheet> {
    let mut sheet = Sheet::new(530.0);
    let (present, restored) = (rollback.predicted.jumps.len() as u32, rollback.restored);
    let shown = present + 1 - COLUMNS..present + 1;
    let left_of = |tick: u32| LEFT + f64::from(tick - shown.start) * COLUMN;
    let middle_of = |tick: u32| left_of(tick) + COLUMN / 2.0;

    sheet.text_from([16.0, 28.0], "Tick", MUTED);
    shown.clone().for_each(|tick| sheet.text([middle_of(tick), 28.0], &tick.to_string(), MUTED));
    let [theirs, before, after] = [40.0, 130.0, 220.0];
    let rows: [(f64, &str, &Duel, Option<u32>); 3] = [
        (theirs, "What the other\nplayer pressed", &rollback.theirs, None),
        (before, "Your machine,\nbefore", &rollback.predicted, Some(rollback.confirmed_before)),
        (after, "Your machine,\none frame later", &rollback.ours, Some(rollback.confirmed_after)),
    ];
    for (top, name, game, confirmed) in rows {
        sheet.text_from([16.0, top + 11.0], name, INK);
        for (tick, &jumps) in (0..).zip(&game.jumps).filter(|(tick, _)| shown.contains(tick)) {
            let pen = confirmed.map_or(Pen::Faint(MUTED), |count| if tick < count { CONFIRMED } else { PREDICTED });
            sheet.block([left_of(tick) + 3.0, top], [COLUMN - 6.0, ROW_HEIGHT], pen);
            let (input, color) = if jumps { ("jump", INK) } else { ("idle", MUTED) };
            sheet.text([middle_of(tick), top + 19.0], input, color);
        }
    }

    let (sent, arrived) = (middle_of(restored), middle_of(present));
    let level = before - 22.0;
    let late = [[sent, theirs + ROW_HEIGHT + 3.0], [sent, level], [arrived, level], [arrived, before + 14.0]];
    sheet.arrow(&late, Pen::Bold(PINK));
    let lateness = format!("1. The jump arrives {} ticks late", present - restored);
    sheet.text([(sent + arrived) / 2.0, level - 9.0], &lateness, PINK);

    let (snapshot, level) = (left_of(restored), after - 22.0);
    let back = [[arrived, before + 24.0], [arrived, level], [snapshot, level], [snapshot, after - 3.0]];
    sheet.arrow(&back, Pen::Bold(PINK));
    let restore = format!("2. Restore the snapshot from before tick {restored}");
    sheet.text([(snapshot + arrived) / 2.0, level - 9.0], &restore, PINK);

    let (end, level) = (left_of(present), after + ROW_HEIGHT + 13.0);
    sheet.arrow(&[[snapshot, level - 9.0], [snapshot, level], [end, level]], Pen::Bold(PINK));
    let again = format!("3. Resimulate {} ticks, and play on", present - restored);
    sheet.text([(snapshot + end) / 2.0, level + 20.0], &again, PINK);

    let scenes = [
        (215.0, &rollback.predicted, "as predicted", "the ball has bounced off them"),
        (625.0, &rollback.corrected, "corrected", "they have jumped over it"),
    ];
    for (x, game, name, remark) in scenes {
        draw_scene(&mut sheet, Camera::new([x, 422.0], 1.0), game)?;
        sheet.caption([x, 454.0], &format!("Tick {}, {name}", present - 1), remark);
    }
    sheet.legend(&[(CONFIRMED, "confirmed: their real input"), (PREDICTED, "predicted: their last input, repeated")]);
    Ok(sheet)
}
