//! What it takes to build a spawned node again, besides its scene file and its state.

use std::collections::BTreeMap;

use detsim::snapshot::State;

use super::Stored;

#[derive(Clone, Default, State)]
pub struct Birth {
    /// Its script's undeclared variables, at the end of the tick that spawned it.
    pub variables: BTreeMap<String, Stored>,
    pub wires: Vec<Wire>,
}

/// A connection from a signal of one node to a method of another.
#[derive(Clone, State)]
pub struct Wire {
    pub source: Stored,
    pub signal: String,
    pub target: Stored,
    pub method: String,
    /// Those that are bound to it.
    pub arguments: Stored,
}
