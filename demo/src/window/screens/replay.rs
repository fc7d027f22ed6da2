//! Plays a replay.

use detsim::rollback::{Playback, Replay, ReplayError};
use detsim::snapshot::SIMULATION_VERSION;
use detsim_games::Outcome;

use super::seek_bar::{self, SeekBar};
use super::{Next, Screen, page};
use crate::window::art::{ASPECT, Art, Moment, View};
use crate::window::controls::Pads;
use crate::window::ui::{Cut, Ui};

struct ReplayViewer<G: Art> {
    playback: Playback<G>,
    view: View<G>,
    bar: SeekBar,
}

pub fn open<G: Art>(replay: Replay) -> Outcome<Box<dyn Screen>> {
    let playback = Playback::<G>::new(replay)?;
    Ok(Box::new(ReplayViewer { view: View::new(playback.game(), 0), playback, bar: SeekBar::default() }))
}

impl<G: Art> ReplayViewer<G> {
    fn is_of_this_version(&self) -> bool {
        self.playback.replay().simulation_version() == SIMULATION_VERSION
    }

    fn step(&mut self) -> Result<bool, ReplayError> {
        match self.playback.step() {
            // The playback has gone on from the keyframe.
            Err(ReplayError::Diverged { .. }) if !self.is_of_this_version() => Ok(true),
            outcome => outcome,
        }
    }
}

impl<G: Art> Screen for ReplayViewer<G> {
    fn tick(&mut self, _pads: &Pads) -> Outcome {
        if !self.bar.is_paused && self.step()? {
            self.view.show(self.playback.effects());
        }
        self.view.tick(self.playback.game());
        Ok(())
    }

    fn draw(&mut self, ui: &Ui, alpha: f32) -> Outcome<Option<Next>> {
        let (game, frame) = (self.playback.game(), self.playback.frame());
        let subtitle = if self.is_of_this_version() {
            format!("Every frame is checked against the recording. Hash {:.24}", game.state_hash())
        } else {
            "Another simulation version recorded this, so it may play differently between keyframes.".into()
        };
        let (mut room, leaves) = page(ui, &format!("{} replay", G::TITLE), &subtitle);
        let bar = room.cut_bottom(seek_bar::HEIGHT + 8.0).inset(0.0, 4.0);
        let moment = Moment { shows_shapes: self.bar.shows_shapes, ..Moment::of(game, alpha) };
        self.view.draw(ui, room.inset(0.0, 4.0).fit(ASPECT), &moment);
        if let Some(wanted) = self.bar.draw(ui, bar, frame, self.playback.replay().frames()) {
            self.playback.seek(wanted)?;
            self.view = View::new(self.playback.game(), 0);
        }
        Ok(leaves.then_some(Next::Menu))
    }
}
