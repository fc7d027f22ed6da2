//! Guesses the inputs that have not arrived, and rolls back when a guess was wrong.

use std::collections::VecDeque;

use crate::play::Play;
use crate::timeline::{Game, InputQueue, Ledger, MAX_PLAYERS, PackedInput, SessionError};

#[derive(Default)]
pub(super) struct Predictor {
    /// The first frame that may have been played on a guess.
    first: u32,
    /// What each frame from there was played with.
    played: VecDeque<[PackedInput; MAX_PLAYERS]>,
}

fn input_for<G: Game>(queue: &InputQueue, frame: u32) -> PackedInput {
    queue.get(frame).unwrap_or_else(|| queue.last().map_or_else(PackedInput::idle::<G>, PackedInput::prediction::<G>))
}

impl Predictor {
    pub(super) fn starting_at(first: u32) -> Self {
        Self { first, played: VecDeque::new() }
    }

    /// Plays the next frame with the best inputs that there are.
    pub(super) fn advance<G: Game>(&mut self, ledger: &Ledger, play: &mut Play<G>) -> Result<(), SessionError> {
        let mut inputs = [PackedInput::ABSENT; MAX_PLAYERS];
        inputs.iter_mut().zip(&ledger.queues).for_each(|(input, queue)| *input = input_for::<G>(queue, play.frame()));
        self.played.push_back(inputs);
        play.advance(&inputs[..ledger.queues.len()])
    }

    /// Plays again from the first frame whose real inputs are not what it was played with.
    pub(super) fn correct<G: Game>(&mut self, ledger: &Ledger, play: &mut Play<G>) -> Result<(), SessionError> {
        let was_wrong = |(frame, played): (u32, &[PackedInput; MAX_PLAYERS])| {
            ledger.queues.iter().zip(played).any(|(queue, guess)| queue.get(frame).is_some_and(|real| real != *guess))
        };
        let present = play.frame();
        if let Some(place) = (self.first..).zip(&self.played).position(was_wrong) {
            self.played.truncate(place);
            play.roll_back(self.first + place as u32)?;
            (play.frame()..present).try_for_each(|_| self.advance(ledger, play))?;
        }
        let certain = ledger.known().clamp(self.first, present);
        self.played.drain(..(certain - self.first) as usize);
        self.first = certain;
        Ok(())
    }
}
