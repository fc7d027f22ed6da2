//! What machines must have in common to play together.

use detsim_snapshot::{SIMULATION_VERSION, StateHash};
use serde::{Deserialize, Serialize};

use crate::timeline::{Mismatch, MismatchSubject, SessionOptions};

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Terms {
    is_ggrs: bool,
    simulation_version: u32,
    game_version: String,
    seats: Vec<u8>,
    tick_rate: u16,
    initial_state: [u8; 32],
}

impl Terms {
    pub(crate) fn new(options: &SessionOptions, is_ggrs: bool, initial_state: StateHash) -> Self {
        Self {
            is_ggrs,
            simulation_version: SIMULATION_VERSION,
            game_version: options.game_version.clone(),
            seats: options.seats.iter().map(|&machine| machine as u8).collect(),
            tick_rate: options.tick_rate,
            initial_state: initial_state.to_bytes(),
        }
    }

    /// Causes come before their consequences: another version often has another initial state too.
    fn described(&self) -> [(MismatchSubject, String); 6] {
        [
            (MismatchSubject::Netcode, if self.is_ggrs { "GGRS" } else { "the mesh" }.into()),
            (MismatchSubject::SimulationVersion, self.simulation_version.to_string()),
            (MismatchSubject::GameVersion, format!("{:?}", self.game_version)),
            (MismatchSubject::Seats, format!("{:?}", self.seats)),
            (MismatchSubject::TickRate, self.tick_rate.to_string()),
            (MismatchSubject::InitialState, blake3::Hash::from_bytes(self.initial_state).to_string()),
        ]
    }

    pub(super) fn mismatch(&self, theirs: &Self) -> Option<Mismatch> {
        if self == theirs {
            return None;
        }
        let mut pairs = self.described().into_iter().zip(theirs.described());
        pairs.find(|(here, there)| here != there).map(|((subject, here), (_, there))| Mismatch { subject, here, there })
    }
}
