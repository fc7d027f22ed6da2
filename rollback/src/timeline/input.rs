//! Inputs as bytes, so that the network and replays need not know a game's types.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::SessionError;

/// Integers take a varying length, and 32 bytes of them take at most this many.
const MAX_INPUT_BYTES: usize = 48;
/// In halves, since serde and `Default` stop at arrays of 32.
type Bytes = [[u8; MAX_INPUT_BYTES / 2]; 2];
/// The length that stands for a player who is not connected.
const ABSENT_MARK: u8 = u8::MAX;

fn encoding() -> impl bincode::config::Config {
    // The limit counts decoded sizes, and stops a forged length from allocating.
    bincode::config::standard().with_little_endian().with_limit::<1024>()
}

/// One player's input for one frame. The default unpacks to the game's default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PackedInput {
    length: u8,
    bytes: Bytes,
}

impl PackedInput {
    pub(crate) const ABSENT: Self = Self { length: ABSENT_MARK, bytes: [[0; MAX_INPUT_BYTES / 2]; 2] };

    pub(crate) fn new(input: &impl Serialize) -> Result<Self, SessionError> {
        let mut bytes = Bytes::default();
        let length = bincode::serde::encode_into_slice(input, bytes.as_flattened_mut(), encoding());
        Ok(Self { length: length.map_err(|_| SessionError::InputTooLarge)? as u8, bytes })
    }

    pub(crate) fn content(&self) -> &[u8] {
        self.bytes.as_flattened().get(..self.length.into()).unwrap_or_default()
    }

    /// Bytes that are no input give the default, on every machine alike.
    pub(crate) fn unpack<I: DeserializeOwned + Default>(&self) -> Option<I> {
        let decoded = || bincode::serde::decode_from_slice(self.content(), encoding());
        (self.length != ABSENT_MARK).then(|| decoded().map(|(input, _)| input).unwrap_or_default())
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.push(self.length);
        out.extend(self.content());
    }

    pub(crate) fn read(bytes: &mut &[u8]) -> Option<Self> {
        let mut packed = Self { length: *bytes.split_off_first()?, ..Self::default() };
        if packed.length != ABSENT_MARK {
            let content = bytes.split_off(..usize::from(packed.length))?;
            packed.bytes.as_flattened_mut().get_mut(..content.len())?.copy_from_slice(content);
        }
        Some(packed)
    }
}
