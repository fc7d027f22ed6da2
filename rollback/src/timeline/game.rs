//! What a session needs of a game.

use std::fmt;

use detsim_snapshot::State;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most players in a match.
pub const MAX_PLAYERS: usize = 8;

/// Whatever a game's tick can fail with. `?` converts any error into it.
pub type GameError = Box<dyn std::error::Error + Send + Sync>;

/// A game that peers can play in step: all that its ticks depend on is in its [`State`] and its inputs.
pub trait Game: State {
    /// One player's controls for one tick, of up to 32 bytes of integers. The default is no input. A struct
    /// needs the derives of `serde`, with no attribute that skips a field; a tuple needs none.
    type Input: Copy + PartialEq + Default + Serialize + DeserializeOwned;

    /// Something to be seen or heard, such as a hit or a physics signal; `()` if there is nothing. Equal effects on
    /// about the same frame, before and after a rollback, count as one.
    type Effect: Clone + PartialEq;

    /// Plays one tick.
    ///
    /// It also runs on predicted inputs, and again after each rollback, so it must not play sounds or write files:
    /// [`Tick::emit`] is for those.
    ///
    /// # Errors
    ///
    /// Whatever the game chooses. An error ends the session once that tick's real inputs are known. Until then the tick
    /// counts as one that changed nothing, since a wrong prediction may be all that caused it.
    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError>;

    /// Guesses a player's inputs that have not arrived yet from the `last` that has. By default they repeat it.
    ///
    /// A game that sends presses, and not what is held, rolls back less if it clears them here.
    fn predict_input(last: Self::Input) -> Self::Input {
        last
    }
}

/// One tick's inputs, and the effects that come of it.
pub struct Tick<G: Game> {
    frame: u32,
    players: usize,
    inputs: [Option<G::Input>; MAX_PLAYERS],
    effects: Vec<G::Effect>,
}

impl<G: Game> Tick<G> {
    /// A tick from each player's input, for playing a game by hand. `None` is a player who has dropped. Inputs beyond
    /// the eighth are ignored.
    pub fn new(frame: u32, inputs: impl IntoIterator<Item = Option<G::Input>>) -> Self {
        let mut tick = Self { frame, players: 0, inputs: [None; MAX_PLAYERS], effects: Vec::new() };
        for (place, input) in tick.inputs.iter_mut().zip(inputs) {
            *place = input;
            tick.players += 1;
        }
        tick
    }

    /// How many ticks were played before this one.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// A player's input; the default for one who is not connected.
    pub fn input(&self, player: usize) -> G::Input {
        self.inputs.get(player).copied().flatten().unwrap_or_default()
    }

    /// Every player's input, in player order.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = G::Input> + use<G> {
        self.inputs.into_iter().take(self.players).map(Option::unwrap_or_default)
    }

    /// Whether a player is in the match. Every machine sees a player drop or return on the same frame.
    pub fn is_connected(&self, player: usize) -> bool {
        self.inputs.get(player).is_some_and(Option::is_some)
    }

    /// Reports something to be seen or heard. It comes out of [`Session::effects`](crate::Session::effects).
    pub fn emit(&mut self, effect: G::Effect) {
        self.effects.push(effect);
    }

    /// What was emitted, in order.
    pub fn into_effects(self) -> Vec<G::Effect> {
        self.effects
    }
}

impl<G: Game> fmt::Debug for Tick<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Tick").field("frame", &self.frame).field("players", &self.players).finish_non_exhaustive()
    }
}
