//! The fighter's training mode: save states, frame stepping and frame data, with no network.

use std::collections::VecDeque;

use detsim::d2::{Snapshot, State};
use detsim_games::fighter::{Action, Bot, Bout, Fighter, Move, RELEASE_TICK};
use detsim_games::{Outcome, Pad, Rules};
use macroquad::prelude::*;

use super::{Next, Screen, draw_keys, page};
use crate::window::art::{ASPECT, Art, Moment, View, flat};
use crate::window::controls::Pads;
use crate::window::palette::*;
use crate::window::ui::{Cut, GAP, TEXT, Ui};

const METER_TICKS: usize = 80;
const METER_KEY: [(&str, Color); 6] = [
    ("startup", MINT),
    ("active", ALARM),
    ("recovery", PLAYERS[0]),
    ("stun", AMBER),
    ("movement", STEEL),
    ("shield", INK),
];

/// What the second fighter does while nobody holds its keys.
#[derive(Clone, Copy)]
enum Dummy {
    Stands,
    Blocks,
    Shields,
    Fights,
}

struct Training {
    bout: Bout,
    saved: Snapshot<Bout>,
    view: View<Bout>,
    dummy: Dummy,
    bot: Bot,
    /// Each fighter's color in the latest ticks in which either was busy.
    meter: VecDeque<[Color; 2]>,
    is_paused: bool,
    steps_due: u32,
    /// What has been pressed since the last step.
    pressed: Pads,
    shows_shapes: bool,
}

pub fn open() -> Outcome<Box<dyn Screen>> {
    let mut bout = Bout::new(2, 0)?;
    bout.is_training = true;
    Ok(Box::new(Training {
        saved: Snapshot::new(&bout),
        view: View::new(&bout, 0),
        bout,
        dummy: Dummy::Stands,
        bot: Bout::bot(1, 0),
        meter: VecDeque::new(),
        is_paused: false,
        steps_due: 0,
        pressed: Pads::default(),
        shows_shapes: true,
    }))
}

fn meter_color(fighter: &Fighter) -> Color {
    let entry = match fighter.action {
        Action::Stand | Action::Crouch => return CONTROL,
        Action::Attack(attack) if fighter.action_ticks < attack.data().startup => 0,
        Action::Attack(_) if fighter.active_attack().is_some() => 1,
        Action::Throw if fighter.action_ticks < RELEASE_TICK => 1,
        Action::Attack(_) | Action::Throw => 2,
        Action::Hurt(_) | Action::Block(_) | Action::Held | Action::Thrown | Action::Down => 3,
        Action::Jump | Action::Dash(_) => 4,
        Action::Shield(_) => 5,
    };
    METER_KEY[entry].1
}

impl Training {
    fn dummy_pad(&mut self) -> Outcome<Pad> {
        let [player, dummy] = &self.bout.fighters;
        let is_threatened = matches!(player.action, Action::Attack(_)) || self.bout.fireballs[0].is_some();
        let away = -self.bout.world.body(dummy.body)?.facing().sign();
        Ok(match self.dummy {
            Dummy::Blocks if is_threatened => Pad::towards(away, player.is_low().into()),
            Dummy::Stands | Dummy::Blocks => Pad::default(),
            Dummy::Shields => Pad { down: true, c: true, ..Pad::default() },
            Dummy::Fights => self.bout.bot_input(&mut self.bot),
        })
    }

    fn draw_meter(&self, ui: &Ui, rect: Rect) {
        let mut room = ui.panel(rect);
        let mut at = room.cut_bottom(20.0).point() + vec2(0.0, 12.0);
        for (name, color) in METER_KEY {
            flat::fill(Rect::new(at.x, at.y - 5.0, 10.0, 10.0), color);
            at = ui.text(name, at + vec2(GAP, 0.0), TEXT, FAINT) + vec2(GAP, 0.0);
        }
        for player in 0..2 {
            let mut row = room.cut_top(20.0).inset(0.0, 1.0);
            ui.label(&format!("P{}", player + 1), row.cut_left(28.0), 0.0, TEXT, PLAYERS[player]);
            for tick in 0..METER_TICKS {
                flat::fill(row.column(tick, METER_TICKS, 2.0), self.meter.get(tick).map_or(NIGHT, |pair| pair[player]));
            }
        }
    }

    fn draw_tools(&mut self, ui: &Ui, rect: Rect) {
        let mut room = ui.panel(rect);
        let mut button =
            |text, key, name, is_lit| ui.button(room.cut_top(36.0).inset(0.0, 3.0), text, (key, name), is_lit);
        self.is_paused ^= button("Pause", KeyCode::Space, "Space", self.is_paused);
        if button("Step one frame", KeyCode::N, "N", false) {
            self.is_paused = true;
            self.steps_due += 1;
        }
        if button("Save state", KeyCode::Z, "Z", false) {
            self.saved.save(&self.bout);
        }
        if button("Load state", KeyCode::X, "X", false) {
            self.saved.restore(&mut self.bout);
            self.view = View::new(&self.bout, 0);
            self.meter = VecDeque::new();
        }
        let (text, next) = match self.dummy {
            Dummy::Stands => ("Dummy: stands", Dummy::Blocks),
            Dummy::Blocks => ("Dummy: blocks", Dummy::Shields),
            Dummy::Shields => ("Dummy: shields", Dummy::Fights),
            Dummy::Fights => ("Dummy: fights", Dummy::Stands),
        };
        if button(text, KeyCode::M, "M", false) {
            self.dummy = next;
        }
        self.shows_shapes ^= button("Boxes", KeyCode::Tab, "Tab", self.shows_shapes);

        room.cut_top(10.0);
        let mut line = |text: String, color| ui.label(&text, room.cut_top(22.0), 0.0, TEXT, color);
        line("Move     start act rec dmg".into(), FAINT);
        for attack in Move::ALL {
            let (name, data) = (format!("{attack:?}"), attack.data());
            let color = if self.bout.fighters[0].action == Action::Attack(attack) { AMBER } else { INK };
            // An air kick lasts until it lands.
            let recovery = if attack == Move::AirKick { "-".into() } else { data.recovery.to_string() };
            line(format!("{name:9}{:5}{:4}{recovery:>4}{:4}", data.startup, data.active, data.damage), color);
        }
        line(String::new(), FAINT);
        line(format!("Frame {}, saved {}", self.bout.world.tick(), self.saved.state().world.tick()), FAINT);
        line(format!("Hash {:.20}", self.bout.state_hash()), FAINT);
    }
}

impl Screen for Training {
    fn tick(&mut self, pads: &Pads) -> Outcome {
        self.pressed = std::array::from_fn(|player| self.pressed[player].or(pads[player]));
        if !self.is_paused || self.steps_due > 0 {
            let pads = std::mem::take(&mut self.pressed);
            self.steps_due = self.steps_due.saturating_sub(1);
            let second = if pads[1] == Pad::default() { self.dummy_pad()? } else { pads[1] };
            let before = self.bout.fighters.each_ref().map(|fighter| (fighter.action, fighter.action_ticks));
            self.bout.tick(&[pads[0], second], &mut |effect| self.view.show(&[effect]))?;
            let fighters = self.bout.fighters.each_ref();
            let has_moved_on = fighters.map(|fighter| (fighter.action, fighter.action_ticks)) != before;
            if has_moved_on && fighters.iter().any(|fighter| !fighter.is_free()) {
                self.meter.push_back(fighters.map(meter_color));
                self.meter.drain(..self.meter.len().saturating_sub(METER_TICKS));
            }
        }
        self.view.tick(&self.bout);
        Ok(())
    }

    fn draw(&mut self, ui: &Ui, alpha: f32) -> Outcome<Option<Next>> {
        let (mut room, leaves) = page(ui, "Training", Bout::TIP);
        let keys = room.cut_bottom(36.0);
        for side in 0..2 {
            draw_keys::<Bout>(ui, keys.column(side, 2, GAP), side, side);
        }
        self.draw_tools(ui, room.cut_right(290.0));
        room.cut_right(GAP);
        self.draw_meter(ui, room.cut_bottom(82.0));
        room.cut_bottom(8.0);
        self.view.draw(
            ui,
            room.fit(ASPECT),
            &Moment { shows_shapes: self.shows_shapes, ..Moment::of(&self.bout, alpha) },
        );
        Ok(leaves.then_some(Next::Menu))
    }
}
