//! The news of two effects on a timeline: one that stands, and one that a rollback undoes.

use detsim::rollback::EffectStatus;

use crate::Outcome;
use crate::duel::{Effect, Record};
use crate::sheet::*;

const LEFT: f64 = 170.0;
const RIGHT: f64 = 750.0;

fn describe(status: EffectStatus) -> (Color, &'static str) {
    match status {
        EffectStatus::New => (YELLOW, "start the sound"),
        EffectStatus::Confirmed => (GREEN, "it is final"),
        EffectStatus::Cancelled => (RED, "stop the sound"),
    }
}

pub fn draw(record: &Record) -> Outcome<Sheet> {
    let mut sheet = Sheet::new(282.0);
    let [(first, _), .., (last, _)] = record.news[..] else { return Err("the duel has no effects".into()) };
    let x_of = |tick: u32| LEFT + (RIGHT - LEFT) * f64::from(tick - first) / f64::from(last - first);

    sheet.text_from([16.0, 28.0], "Tick", MUTED);
    for tick in first..=last {
        sheet.text([x_of(tick), 28.0], &tick.to_string(), MUTED);
        sheet.line(&[[x_of(tick), 35.0], [x_of(tick), 41.0]], Pen::Faint(MUTED));
    }

    let lanes = [(Effect::Throw, 84.0, "You throw\na ball"), (Effect::Hit, 178.0, "It seems to hit\nthe other player")];
    for (effect, y, name) in lanes {
        sheet.text_from([16.0, y - 4.0], name, INK);
        sheet.line(&[[LEFT, y], [RIGHT, y]], Pen::Solid(RULE));
        let news: Vec<_> = record.news.iter().filter(|(_, event)| event.effect == effect).collect();
        sheet.line(&news.iter().map(|(tick, _)| [x_of(*tick), y]).collect::<Vec<_>>(), Pen::Dashed(YELLOW));
        for (tick, event) in news {
            let (color, advice) = describe(event.status);
            sheet.dot([x_of(*tick), y], 7.0, color);
            sheet.caption([x_of(*tick), y + 28.0], &format!("{:?}", event.status), advice);
            match event.status {
                EffectStatus::New => {}
                EffectStatus::Confirmed => sheet.text([x_of(*tick), y - 18.0], "their real input has come", color),
                EffectStatus::Cancelled => {
                    sheet.text([x_of(*tick), y - 36.0], "a rollback shows\nthat they jumped", color)
                }
            }
        }
    }
    sheet.legend(&[(Pen::Dashed(YELLOW), "it rests on predicted inputs")]);
    Ok(sheet)
}
