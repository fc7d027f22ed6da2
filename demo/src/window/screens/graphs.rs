//! The last few seconds of one peer's rollbacks.

use std::collections::VecDeque;

use detsim::rollback::SessionStats;
use macroquad::prelude::*;

use crate::window::art::flat;
use crate::window::palette::{ALARM, AMBER, FAINT, INK, MINT, NIGHT};
use crate::window::ui::{Cut, TEXT, Ui};

const TICKS_SHOWN: usize = 180;

struct Sample {
    depth: f32,
    milliseconds: f32,
    is_stall: bool,
}

#[derive(Default)]
pub struct Graphs {
    samples: VecDeque<Sample>,
    stalls: u64,
}

impl Graphs {
    pub fn record(&mut self, stats: &SessionStats) {
        if self.samples.len() == TICKS_SHOWN {
            self.samples.pop_front();
        }
        let depth = stats.last_rollback as f32;
        let milliseconds = stats.resimulation_time.as_secs_f32() * 1000.0;
        let is_stall = std::mem::replace(&mut self.stalls, stats.stalls) < stats.stalls;
        self.samples.push_back(Sample { depth, milliseconds, is_stall });
    }

    fn most(&self, value: fn(&Sample) -> f32) -> f32 {
        self.samples.iter().map(value).fold(0.0, f32::max)
    }

    /// Bars of a value, which fill the height at `top`. Stalls are marked along the bottom.
    fn plot(&self, ui: &Ui, mut rect: Rect, captions: [&str; 2], top: f32, color: Color, value: fn(&Sample) -> f32) {
        let caption = rect.cut_top(20.0);
        ui.label(captions[0], caption, 0.0, TEXT, FAINT);
        ui.label(captions[1], caption, 1.0, TEXT, INK);
        flat::fill(rect, NIGHT);
        let width = rect.w / TICKS_SHOWN as f32;
        for (age, sample) in self.samples.iter().rev().enumerate() {
            let (height, color) = if sample.is_stall { (3.0, ALARM) } else { (rect.h * value(sample) / top, color) };
            flat::fill(
                Rect::new(rect.right() - width * (age + 1) as f32, rect.bottom() - height, width, height),
                color,
            );
        }
    }

    pub fn draw(&self, ui: &Ui, mut rect: Rect) {
        let depth = |sample: &Sample| sample.depth;
        let time = |sample: &Sample| sample.milliseconds;
        let (deepest, longest) = (self.most(depth), self.most(time));
        let upper = rect.cut_top(rect.h / 2.0 - 2.0);
        rect.cut_top(4.0);
        self.plot(ui, upper, ["Rollback depth", &format!("≤ {deepest} frames")], deepest.max(10.0), AMBER, depth);
        self.plot(ui, rect, ["Resimulation", &format!("≤ {longest:.2} ms")], longest.max(1.0), MINT, time);
    }
}
