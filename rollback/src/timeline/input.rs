//! Inputs as bytes, so that the network and replays need not know a game's types.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Game, SessionError};

/// Integers take a varying length, and 32 bytes of them take at most this many.
pub(crate) const MAX_INPUT_BYTES: usize = 48;
/// The length that stands for a player who is not connected.
const ABSENT_MARK: u8 = u8::MAX;

fn encoding() -> impl bincode::config::Config {
    // The limit counts decoded sizes, and stops a forged length from allocating.
    bincode::config::standard().with_little_endian().with_limit::<1024>()
}

/// One player's input for one frame. The default unpacks to the game's default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackedInput {
    length: u8,
    bytes: [u8; MAX_INPUT_BYTES],
}

impl Default for PackedInput {
    fn default() -> Self {
        Self { length: 0, bytes: [0; MAX_INPUT_BYTES] }
    }
}

impl PackedInput {
    pub(crate) const ABSENT: Self = Self { length: ABSENT_MARK, bytes: [0; MAX_INPUT_BYTES] };

    pub(crate) fn new(input: &impl Serialize) -> Result<Self, SessionError> {
        let mut bytes = [0; MAX_INPUT_BYTES];
        match bincode::serde::encode_into_slice(input, &mut bytes, encoding()) {
            Ok(length) => Ok(Self { length: length as u8, bytes }),
            Err(bincode::error::EncodeError::UnexpectedEnd) => Err(SessionError::InputTooLarge),
            Err(_) => Err(SessionError::InputNotPreserved),
        }
    }

    /// Packs a local input, which must come out again as it went in.
    pub(crate) fn checked<I: Serialize + DeserializeOwned + PartialEq>(input: &I) -> Result<Self, SessionError> {
        let packed = Self::new(input)?;
        match bincode::serde::decode_from_slice::<I, _>(packed.content(), encoding()) {
            Ok((copy, used)) if copy == *input && used == packed.content().len() => Ok(packed),
            _ => Err(SessionError::InputNotPreserved),
        }
    }

    /// What a game has for no input.
    pub(crate) fn idle<G: Game>() -> Self {
        Self::new(&G::Input::default()).unwrap_or_default()
    }

    /// What a game expects to follow it.
    pub(crate) fn prediction<G: Game>(self) -> Self {
        self.unpack().map_or(self, |last| Self::new(&G::predict_input(last)).unwrap_or(self))
    }

    pub(crate) fn content(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or_default()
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
            packed.bytes.get_mut(..content.len())?.copy_from_slice(content);
        }
        Some(packed)
    }
}
