//! The bytes of a replay: magic, format and simulation versions, and then records.
//!
//! A record is its length, that length inverted, an [`Entry`] in bincode, and 8 bytes of BLAKE3 of the header and every entry so
//! far. The inverted length tells a file that was cut short, which is playable, from one that is damaged.

use serde::{Deserialize, Serialize};

use super::ReplayError;

/// The version of the replay format that this release writes. It reads this one and every earlier one.
pub const REPLAY_FORMAT_VERSION: u32 = 2;

pub(super) const MAGIC: &[u8; 8] = b"DETPLAY\n";
const DIGEST_BYTES: usize = 8;

/// Bytes are borrowed from the file, so that a forged length allocates nothing.
#[derive(Serialize, Deserialize)]
pub(super) enum Entry<'a> {
    /// It comes first.
    Match {
        game_version: &'a str,
        players: u8,
        tick_rate: u16,
    },
    /// Format 1's snapshot file, which the ticks after it go on from. A jump does not follow from the ticks before it.
    Keyframe {
        frame: u32,
        is_jump: bool,
        state: &'a [u8],
    },
    /// For each tick, every player's input and then the short hash of the result.
    Ticks(&'a [u8]),
    End,
    /// The first state: a snapshot file with the derived fields, its short hash, and the fingerprint of its type.
    Start {
        frame: u32,
        layout: u64,
        hash: u64,
        state: &'a [u8],
    },
    /// A keyframe, as its changes since the first state.
    Changes {
        frame: u32,
        is_jump: bool,
        changes: &'a [u8],
    },
}

/// The digest of a file so far, for writing it or for reading it.
pub(super) struct RunningDigest(blake3::Hasher);

impl RunningDigest {
    pub(super) fn new(header: &[u8]) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(header);
        Self(hasher)
    }

    fn digest(&mut self, content: &[u8]) -> [u8; DIGEST_BYTES] {
        let hash = self.0.update(content).finalize();
        std::array::from_fn(|index| hash.as_bytes()[index])
    }

    /// `None` if the entry is over 4 GiB.
    pub(super) fn write(&mut self, entry: &Entry<'_>) -> Option<Vec<u8>> {
        let content = bincode::serde::encode_to_vec(entry, bincode::config::standard()).ok()?;
        let length = u32::try_from(content.len()).ok()?;
        let digest = self.digest(&content);
        Some([&length.to_le_bytes(), &(!length).to_le_bytes(), content.as_slice(), &digest].concat())
    }

    /// `None` where the file ends, even within a record. A power cut can leave `zeros` at its end, in place of its bytes.
    pub(super) fn read<'a>(&mut self, bytes: &mut &'a [u8], zeros: usize) -> Result<Option<Entry<'a>>, ReplayError> {
        match self.read_record(bytes) {
            Err(_) if bytes.len() < zeros => Ok(None),
            outcome => outcome,
        }
    }

    fn read_record<'a>(&mut self, bytes: &mut &'a [u8]) -> Result<Option<Entry<'a>>, ReplayError> {
        let Some((length, inverted)) = read_u32(bytes).zip(read_u32(bytes)) else { return Ok(None) };
        if length != !inverted {
            return Err(ReplayError::Damaged);
        }
        let Some(content) = bytes.split_off(..length as usize) else { return Ok(None) };
        let Some(digest) = bytes.split_off(..DIGEST_BYTES) else { return Ok(None) };
        if digest != self.digest(content) {
            return Err(ReplayError::Damaged);
        }
        match bincode::serde::borrow_decode_from_slice(content, bincode::config::standard()) {
            Ok((entry, used)) if used == content.len() => Ok(Some(entry)),
            _ => Err(ReplayError::Damaged),
        }
    }
}

pub(super) fn read_u32(bytes: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?))
}
