//! One picture of a game: its camera, its sparks, and the smoothing of its rollbacks.

use std::time::Duration;

use detsim::Smoother;
use detsim::d2::Fx;
use detsim::rollback::{EffectEvent, EffectStatus};
use detsim_games::{Effect, EffectKind};
use macroquad::prelude::*;

use super::sparks::Sparks;
use super::{Art, Camera, Pen, flat, to_fixed};
use crate::window::TICK;
use crate::window::palette::{HORIZON, SKY};
use crate::window::ui::Ui;

/// Every game is framed for this shape.
pub const ASPECT: f32 = 16.0 / 11.0;
const SMOOTHING: Duration = Duration::from_millis(80);
/// The share of the way to its goal that the camera goes in a tick.
const CAMERA_PACE: f32 = 0.1;
const KNOCKOUT_TICKS: u32 = 80;

/// What to draw.
pub struct Moment<'a, G> {
    pub game: &'a G,
    /// How far the present is past the last tick, from 0 to 1.
    pub alpha: f32,
    /// The confirmed state, to draw faintly.
    pub ghost: Option<&'a G>,
    pub shows_shapes: bool,
}

impl<'a, G> Moment<'a, G> {
    pub fn of(game: &'a G, alpha: f32) -> Self {
        Self { game, alpha, ghost: None, shows_shapes: false }
    }
}

pub struct View<G: Art> {
    player: usize,
    /// At the tick before, and at this one.
    cameras: [Camera; 2],
    smoother: Smoother<G::Space>,
    sparks: Sparks,
    knockout_ticks: u32,
    last_tick: u64,
    /// Whether the game stood still in the last tick, as in a stall, so that there is nothing to blend.
    is_still: bool,
}

impl<G: Art> View<G> {
    pub fn new(game: &G, player: usize) -> Self {
        let cameras = [game.camera(player); 2];
        let smoother = Smoother::new(SMOOTHING);
        let sparks = Sparks::default();
        Self { player, cameras, smoother, sparks, knockout_ticks: 0, last_tick: game.world().tick(), is_still: true }
    }

    /// Lets a tick's time pass.
    pub fn tick(&mut self, game: &G) {
        self.cameras = [self.cameras[1], self.cameras[1].lerp(game.camera(self.player), CAMERA_PACE)];
        self.smoother.advance(TICK);
        self.sparks.tick();
        self.knockout_ticks = self.knockout_ticks.saturating_sub(1);
        self.is_still = std::mem::replace(&mut self.last_tick, game.world().tick()) == game.world().tick();
    }

    pub fn correct(&mut self, mispredicted: &G, corrected: &G) {
        self.smoother.correct(mispredicted.world(), corrected.world());
    }

    /// Sparks fly at once, but a knockout is announced only when no rollback can undo it.
    pub fn hear(&mut self, news: &EffectEvent<Effect>) {
        match news.status {
            EffectStatus::New => self.sparks.start(Some(news.key), news.effect),
            EffectStatus::Cancelled => self.sparks.cancel(news.key),
            EffectStatus::Confirmed => self.confirm(&news.effect),
        }
    }

    /// Shows effects that are certain from the start, as in a replay.
    pub fn show(&mut self, effects: &[Effect]) {
        for effect in effects {
            self.sparks.start(None, *effect);
            self.confirm(effect);
        }
    }

    fn confirm(&mut self, effect: &Effect) {
        if effect.kind == EffectKind::Knockout {
            self.knockout_ticks = KNOCKOUT_TICKS;
        }
    }

    pub fn draw(&self, ui: &Ui, rect: Rect, moment: &Moment<G>) {
        let game = moment.game;
        let camera = self.cameras[0].lerp(self.cameras[1], moment.alpha);
        let alpha = if self.is_still { 1.0 } else { moment.alpha };
        let seconds = ((game.world().tick() % 216_000) as f32 + alpha) / 60.0;
        let pen = Pen { smoother: Some(&self.smoother), alpha: to_fixed(alpha), seconds };
        let ghost = moment.ghost.map(|ghost| (ghost, Pen { smoother: None, alpha: Fx::ONE, seconds }));

        flat::gradient(rect, SKY, HORIZON);
        camera.look(ui, rect);
        game.draw_scenery(&pen);
        // Ghosts go behind in 2D. In 3D they go last, or they would hide what is behind them.
        let mut layers = [ghost.as_ref().map(|(ghost, pen)| (*ghost, pen)), Some((game, &pen))];
        layers.rotate_left(camera.orbit.is_some().into());
        layers.into_iter().flatten().for_each(|(game, pen)| game.draw_actors(pen));
        if moment.shows_shapes {
            camera.outline(game.world(), pen.alpha, rect);
        }
        ui.clip(rect);
        self.sparks.draw(&camera, rect);
        game.draw_scores(ui, rect, self.knockout_ticks > 0);
        ui.clip(ui.screen());
    }
}
