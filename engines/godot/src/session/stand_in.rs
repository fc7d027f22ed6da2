//! The far side of a simulated link.

use detsim::rollback::{Game, GameError, Tick};
use detsim::snapshot::{Hasher, LoadError, State, StateHash, Value};

use crate::state::Controls;

/// A machine that only sends its players' inputs. A second copy of the scene would be in the same groups and share the
/// same autoloads, so it plays no game, and holds only the hash that the real one starts from, for the handshake.
#[derive(Clone)]
pub struct StandIn(pub StateHash);

impl Game for StandIn {
    type Input = Controls;
    type Effect = ();

    fn advance(&mut self, _: &mut Tick<Self>) -> Result<(), GameError> {
        Ok(())
    }
}

impl State for StandIn {
    fn copy_from(&mut self, source: &Self) {
        self.0 = source.0;
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hasher.write(self.0.to_bytes());
    }

    fn state_hash(&self) -> StateHash {
        self.0
    }

    fn to_value(&self) -> Value {
        Value::Nothing
    }

    fn from_value(_: &Value) -> Result<Self, LoadError> {
        Err(LoadError::new("a simulated link cannot be rejoined: lower its faults, or raise the timeout"))
    }
}
