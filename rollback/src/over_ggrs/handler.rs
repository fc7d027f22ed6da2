//! Serves the requests of a GGRS session that the game runs itself.

use std::fmt;

use ggrs::{Config, GgrsRequest, InputStatus};

use crate::timeline::{EffectEvent, Game, SessionError, Timeline};

/// Saves, loads, hashes and advances a game for a GGRS session of your own, and follows its effects.
///
/// States stay in its own reused buffers, so the session's `Config::State` can be `()`.
pub struct RequestHandler<G: Game>(Timeline<G>);

impl<G: Game> RequestHandler<G> {
    /// A handler for a session with this `max_prediction`. Effects may move by `effect_slack` frames, as in
    /// [`SessionOptions`](crate::SessionOptions::effect_slack).
    pub fn new(game: G, max_prediction: u8, effect_slack: u8) -> Self {
        Self(Timeline::new(game, u32::from(max_prediction) + 2, effect_slack.into()))
    }

    /// Serves what one `advance_frame` returned, and gives the news of effects.
    ///
    /// `confirmed_frame` is the session's, read after that call: the last frame whose inputs are all known, or -1.
    ///
    /// # Errors
    ///
    /// [`SessionError::Game`] if a tick has failed on its real inputs, and [`SessionError::Protocol`] if GGRS goes back further than
    /// `max_prediction` allows.
    pub fn handle<C: Config<Input = G::Input>>(
        &mut self,
        requests: Vec<GgrsRequest<C>>,
        confirmed_frame: ggrs::Frame,
    ) -> Result<&[EffectEvent<G::Effect>], SessionError> {
        let timeline = &mut self.0;
        timeline.effects.news.clear();
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, None, Some(timeline.game.state_hash().to_u128()));
                }
                GgrsRequest::LoadGameState { frame, .. } => timeline.restore(frame as u32)?,
                GgrsRequest::AdvanceFrame { inputs } => {
                    let if_connected = |(input, status)| (status != InputStatus::Disconnected).then_some(input);
                    timeline.advance(inputs.into_iter().map(if_connected))?;
                }
            }
        }
        let confirmed = confirmed_frame.saturating_add(1).max(0) as u32;
        timeline.check_before(confirmed)?;
        timeline.effects.settle(timeline.frame, confirmed);
        Ok(&timeline.effects.news)
    }

    /// The game at the newest frame.
    pub fn game(&self) -> &G {
        &self.0.game
    }
}

impl<G: Game> fmt::Debug for RequestHandler<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("RequestHandler").field("frame", &self.0.frame).finish_non_exhaustive()
    }
}
