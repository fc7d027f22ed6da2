//! Play, pause, step and seek, for replays and scenes.

use std::ops::RangeInclusive;

use macroquad::prelude::*;

use crate::window::palette::INK;
use crate::window::ui::{Cut, GAP, TEXT, Ui};

pub const HEIGHT: f32 = 52.0;

#[derive(Default)]
pub struct SeekBar {
    pub is_paused: bool,
    pub shows_shapes: bool,
}

impl SeekBar {
    /// Returns the frame to go to, if another is wanted. A step may go one past the end.
    pub fn draw(&mut self, ui: &Ui, rect: Rect, frame: u32, frames: RangeInclusive<u32>) -> Option<u32> {
        let mut room = ui.panel(rect);
        let (first, last) = frames.into_inner();
        let mut button = |text, key, name, is_lit| {
            let rect = room.cut_left(ui.width_of(text, TEXT) + ui.width_of(name, 12.0) + 32.0);
            ui.button(Rect { w: rect.w - 4.0, ..rect }, text, (key, name), is_lit)
        };
        let rewinds = button("Rewind", KeyCode::Home, "Home", false);
        let goes_back = button("Back", KeyCode::Left, "←", false);
        self.is_paused ^= button("Pause", KeyCode::Space, "Space", self.is_paused);
        let steps = button("Step", KeyCode::Right, "→", false);
        self.shows_shapes ^= button("Shapes", KeyCode::Tab, "Tab", self.shows_shapes);
        self.is_paused |= goes_back || steps;

        ui.label(&format!("{frame} / {last}"), room.cut_right(128.0), 1.0, TEXT, INK);
        let length = f64::from((last - first).max(1));
        let dragged = ui.track(room.inset(GAP / 2.0, 0.0), (f64::from(frame - first) / length) as f32);
        let wanted = match dragged {
            Some(share) => first + (f64::from(share) * length).round() as u32,
            None if rewinds => first,
            None => frame.saturating_add(steps.into()).saturating_sub(goes_back.into()).max(first),
        };
        (wanted != frame).then_some(wanted)
    }
}
