//! What machines must have in common to play together.

use detsim_snapshot::{SIMULATION_VERSION, StateHash};
use serde::{Deserialize, Serialize};

use crate::mesh::SessionOptions;
use crate::timeline::{Mismatch, MismatchSubject};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Handshake {
    simulation_version: u32,
    game_version: String,
    seats: Vec<u8>,
    tick_rate: u16,
    initial_state: [u8; 32],
}

impl Handshake {
    pub(super) fn new(options: &SessionOptions, initial_state: StateHash) -> Self {
        Self {
            simulation_version: SIMULATION_VERSION,
            game_version: options.game_version.clone(),
            seats: options.seats.iter().map(|&machine| machine as u8).collect(),
            tick_rate: options.tick_rate,
            initial_state: initial_state.to_bytes(),
        }
    }

    /// Causes come before their consequences: another version often has another initial state too.
    fn described(&self) -> [(MismatchSubject, String); 5] {
        [
            (MismatchSubject::SimulationVersion, self.simulation_version.to_string()),
            (MismatchSubject::GameVersion, format!("{:?}", self.game_version)),
            (MismatchSubject::Seats, format!("{:?}", self.seats)),
            (MismatchSubject::TickRate, self.tick_rate.to_string()),
            (MismatchSubject::InitialState, blake3::Hash::from_bytes(self.initial_state).to_string()),
        ]
    }

    pub(super) fn mismatch(&self, theirs: &Self) -> Option<Mismatch> {
        let mut pairs = self.described().into_iter().zip(theirs.described());
        pairs.find(|(here, there)| here != there).map(|((subject, here), (_, there))| Mismatch { subject, here, there })
    }
}
