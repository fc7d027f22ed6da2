//! A game's inputs as GGRS carries them.

use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::timeline::{Game, MAX_INPUT_BYTES, PackedInput};

/// GGRS splits a frame's bytes evenly among players, so between our own sessions every input has one size. That is room
/// for a packed one, in halves, since serde stops at arrays of 32.
type Padded = [[u8; MAX_INPUT_BYTES / 2 + 1]; 2];

/// Compared by its bytes, whatever the game's `==` says. If `IS_PLAIN`, it is serialised as the game's own type.
pub(super) struct WireInput<G, const IS_PLAIN: bool>(pub(super) PackedInput, PhantomData<fn() -> G>);

impl<G, const IS_PLAIN: bool> From<PackedInput> for WireInput<G, IS_PLAIN> {
    fn from(input: PackedInput) -> Self {
        Self(input, PhantomData)
    }
}

impl<G, const IS_PLAIN: bool> Clone for WireInput<G, IS_PLAIN> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G, const IS_PLAIN: bool> Copy for WireInput<G, IS_PLAIN> {}

impl<G, const IS_PLAIN: bool> PartialEq for WireInput<G, IS_PLAIN> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<G: Game, const IS_PLAIN: bool> Default for WireInput<G, IS_PLAIN> {
    fn default() -> Self {
        PackedInput::idle::<G>().into()
    }
}

impl<G: Game, const IS_PLAIN: bool> Serialize for WireInput<G, IS_PLAIN> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if IS_PLAIN {
            return self.0.unpack::<G::Input>().unwrap_or_default().serialize(serializer);
        }
        let (mut padded, content) = (Padded::default(), self.0.content());
        padded[0][0] = content.len() as u8;
        padded.as_flattened_mut()[1..=content.len()].copy_from_slice(content);
        padded.serialize(serializer)
    }
}

impl<'de, G: Game, const IS_PLAIN: bool> Deserialize<'de> for WireInput<G, IS_PLAIN> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let packed = match IS_PLAIN {
            true => PackedInput::new(&G::Input::deserialize(deserializer)?).ok(),
            false => PackedInput::read(&mut Padded::deserialize(deserializer)?.as_flattened()),
        };
        // Only GGRS says who is absent.
        Ok(packed.filter(|packed| *packed != PackedInput::ABSENT).map_or_else(Self::default, Self::from))
    }
}

pub(super) struct Config<G, const IS_PLAIN: bool>(PhantomData<fn() -> G>);

impl<G: Game, const IS_PLAIN: bool> ggrs::Config for Config<G, IS_PLAIN> {
    type Input = WireInput<G, IS_PLAIN>;
    type InputPredictor = Self;
    type State = ();
    type Address = usize;
}

impl<G: Game, const IS_PLAIN: bool> ggrs::InputPredictor<WireInput<G, IS_PLAIN>> for Config<G, IS_PLAIN> {
    fn predict(previous: WireInput<G, IS_PLAIN>) -> WireInput<G, IS_PLAIN> {
        previous.0.prediction::<G>().into()
    }
}
