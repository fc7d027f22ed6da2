//! How the games look. It reads their state, and never changes it.

mod arena3d;
mod camera;
mod fighter;
pub mod flat;
mod platformer;
pub mod solid;
mod sparks;
mod view;

pub use camera::{Camera, to_floats};
use detsim::Smoother;
use detsim::d2::{Fx, NodeId};
use detsim::fixmath::Transform;
use detsim::physics::{Dimension, World};
use macroquad::prelude::*;
pub use view::{ASPECT, Moment, View};

use super::palette::{INK, NIGHT, PLAYERS};
use super::ui::Ui;
use crate::net::Playable;

/// A game that can be shown.
pub trait Art: Playable {
    type Space: Dimension;

    const TITLE: &str;
    const BLURB: &str;
    /// What the directions and each button do; empty for nothing.
    const CONTROLS: [&str; 4];
    /// What else a player should know.
    const TIP: &str;

    fn world(&self) -> &World<Self::Space>;

    /// Where a player's camera wants to be.
    fn camera(&self, player: usize) -> Camera;

    fn draw_scenery(&self, pen: &Pen<Self::Space>);

    /// Draws what a misprediction can move. Its ghosts are drawn by this too.
    fn draw_actors(&self, pen: &Pen<Self::Space>);

    /// Draws over the view, in the interface's units. `is_knockout` is true once one is confirmed.
    fn draw_scores(&self, ui: &Ui, rect: Rect, _is_knockout: bool) {
        let (scores, unit) = (self.scores(), rect.w / 600.0);
        for (player, score) in scores.iter().enumerate() {
            let x = rect.center().x + (player as f32 - scores.len() as f32 / 2.0) * 70.0 * unit;
            let chip = Rect::new(x + 3.0 * unit, rect.y + 8.0 * unit, 64.0 * unit, 26.0 * unit);
            flat::rounded(chip, 13.0 * unit, NIGHT.with_alpha(0.75));
            flat::disc(chip.point() + 13.0 * unit, 7.0 * unit, PLAYERS[player]);
            ui.heading(&score.to_string(), chip.center() + vec2(9.0 * unit, 0.0), 17.0 * unit, INK);
        }
    }
}

/// How to draw one moment of a world.
pub struct Pen<'a, D: Dimension> {
    /// `None` for a ghost, which is drawn faintly and exactly where it is.
    smoother: Option<&'a Smoother<D>>,
    /// How far it is from the tick before to this one, from 0 to 1.
    alpha: Fx,
    /// The game's time, for idle motion.
    seconds: f32,
}

impl<D: Dimension> Pen<'_, D> {
    fn is_ghost(&self) -> bool {
        self.smoother.is_none()
    }

    fn place(&self, world: &World<D>, node: impl Into<NodeId>) -> Option<Transform<D::Rotation>> {
        match self.smoother {
            Some(smoother) => smoother.render_transform(world, node, self.alpha).ok(),
            None => Some(world.node(node).ok()?.render_transform(self.alpha)),
        }
    }

    fn position(&self, world: &World<D>, node: impl Into<NodeId>) -> Vec3 {
        self.place(world, node).map_or(Vec3::ZERO, |place| to_floats(place.position))
    }

    fn ink(&self, color: Color) -> Color {
        if self.is_ghost() { super::palette::mix(color, INK, 0.5).with_alpha(0.22 * color.a) } else { color }
    }
}

pub fn to_fixed(share: f32) -> Fx {
    Fx::from_f64(share.into()).unwrap_or(Fx::ONE)
}
