//! Carries the local players' controls from Bevy's frames to the session's ticks.

use bevy_ecs::resource::Resource;
use bevy_ecs::schedule::ScheduleLabel;
use detsim::rollback::{Game, MAX_PLAYERS, SessionOptions};

/// The schedule for systems that write [`LocalInputs`]. While there is a session, it runs once a frame, before the ticks.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReadInput;

/// The controls of the players at this machine. A frame may have no tick or several, and each tick reads them.
///
/// Those given for any other player are ignored.
#[derive(Resource)]
pub struct LocalInputs<G: Game<Input: Send + Sync>> {
    is_local: [bool; MAX_PLAYERS],
    held: [G::Input; MAX_PLAYERS],
    pressed: [Option<G::Input>; MAX_PLAYERS],
}

impl<G: Game<Input: Send + Sync>> Default for LocalInputs<G> {
    fn default() -> Self {
        Self { is_local: [false; MAX_PLAYERS], held: [G::Input::default(); MAX_PLAYERS], pressed: [None; MAX_PLAYERS] }
    }
}

impl<G: Game<Input: Send + Sync>> LocalInputs<G> {
    /// The players who sit at this machine: all of them offline, and none at a spectator's.
    pub fn players(&self) -> impl Iterator<Item = usize> + use<G> {
        let is_local = self.is_local;
        (0..MAX_PLAYERS).filter(move |&player| is_local[player])
    }

    /// Sets a player's input for every tick from now on.
    pub fn hold(&mut self, player: usize, input: G::Input) {
        if let Some(held) = self.held.get_mut(player) {
            *held = input;
        }
    }

    /// Changes a player's input for the next tick alone, however many frames away that tick is. Call it after `hold`.
    ///
    /// `change` is given a copy of the held input, with any earlier presses that wait for the same tick.
    ///
    /// Use it for `just_pressed`, which a frame with no tick would lose, and one with two would double.
    pub fn press(&mut self, player: usize, change: impl FnOnce(&mut G::Input)) {
        if let Some(pressed) = self.pressed.get_mut(player) {
            change(pressed.get_or_insert(self.held[player]));
        }
    }

    pub(super) fn seat(&mut self, options: &SessionOptions) {
        self.is_local = std::array::from_fn(|player| options.seats.get(player) == Some(&options.machine));
    }

    pub(super) fn take(&mut self, player: usize) -> G::Input {
        self.pressed[player].take().unwrap_or(self.held[player])
    }
}
