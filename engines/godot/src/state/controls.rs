//! One player's input for one tick.

use detsim::snapshot::State;
use serde::{Deserialize, Serialize};

use crate::mistake::{Mistake, Outcome};

/// With its length, this fits the 48 bytes that a session allows.
const CAPACITY: usize = 44;
const VALUE_BYTES: usize = size_of::<f32>();

/// What a match's controls hold: a byte for the strength of each action, and then a 32-bit float for each value.
#[derive(Clone, Default, PartialEq, State)]
pub struct InputNames {
    pub actions: Vec<String>,
    pub values: Vec<String>,
}

impl InputNames {
    pub fn check(&self) -> Outcome {
        if self.value_offset(self.values.len()) > CAPACITY {
            let limit =
                format!("input_actions and input_values have room for {CAPACITY} actions, a value counting as 4");
            return Err(Mistake::new(limit));
        }
        let names: Vec<_> = self.actions.iter().chain(&self.values).collect();
        match names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
            Some((_, name)) => Err(Mistake::new(format!("input_actions and input_values list \"{name}\" twice"))),
            None => Ok(()),
        }
    }

    fn value_offset(&self, value: usize) -> usize {
        self.actions.len() + value * VALUE_BYTES
    }
}

#[derive(Clone, Copy, PartialEq, State, Serialize, Deserialize)]
#[serde(into = "Vec<u8>", from = "Vec<u8>")]
pub struct Controls([u8; CAPACITY]);

impl Controls {
    /// From 0 to 1.
    pub fn strength(&self, action: usize) -> f64 {
        f64::from(self.0[action]) / 255.0
    }

    pub fn set_strength(&mut self, action: usize, strength: f64) {
        // Rounding up keeps the lightest press a press. The cast clamps.
        self.0[action] = (strength * 255.0).ceil() as u8;
    }

    /// A peer may send any bits, so what is no finite number reads as 0.
    pub fn value(&self, names: &InputNames, value: usize) -> f64 {
        let start = names.value_offset(value);
        let number = f32::from_le_bytes(std::array::from_fn(|byte| self.0[start + byte]));
        if number.is_finite() { number.into() } else { 0.0 }
    }

    pub fn set_value(&mut self, names: &InputNames, value: usize, number: f64) {
        self.0[names.value_offset(value)..][..VALUE_BYTES].copy_from_slice(&(number as f32).to_le_bytes());
    }
}

impl Default for Controls {
    fn default() -> Self {
        Self([0; CAPACITY])
    }
}

/// The zeros at its end are not sent.
impl From<Controls> for Vec<u8> {
    fn from(controls: Controls) -> Self {
        let length = controls.0.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        controls.0[..length].to_vec()
    }
}

impl From<Vec<u8>> for Controls {
    fn from(bytes: Vec<u8>) -> Self {
        Self(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or_default()))
    }
}
