//! The start of every datagram, which is all that is not encrypted. A transport routes by it alone.
//!
//! It is `dS`, the protocol version, the sender's and the receiver's numbers, a kind, and the id of a pair of keys. The
//! first five bytes are the same in every version.

pub(crate) const PROTOCOL_VERSION: u8 = 2;
pub(crate) const HEADER_BYTES: usize = 10;
const MAGIC: [u8; 2] = *b"dS";
/// Added to the kind by a machine that has a match key.
const KEYED: u8 = 0x80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The first message of a handshake.
    Call = 1,
    Answer = 2,
    Data = 3,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Header {
    pub(crate) from: u8,
    pub(crate) to: u8,
    pub(crate) kind: Kind,
    pub(crate) is_keyed: bool,
    pub(crate) key_id: u32,
}

/// The protocol version, sender and receiver that a datagram claims, before any check.
pub(crate) fn claims(datagram: &[u8]) -> Option<[u8; 3]> {
    datagram.strip_prefix(&MAGIC)?.first_chunk().copied()
}

impl Header {
    pub(crate) fn to_bytes(self) -> [u8; HEADER_BYTES] {
        let (kind, [a, b, c, d]) = (self.kind as u8 | if self.is_keyed { KEYED } else { 0 }, self.key_id.to_le_bytes());
        [MAGIC[0], MAGIC[1], PROTOCOL_VERSION, self.from, self.to, kind, a, b, c, d]
    }

    /// `None` unless it is of this version.
    pub(crate) fn of(datagram: &[u8]) -> Option<Self> {
        let &[_, _, _, from, to, kind, a, b, c, d] = datagram.first_chunk()?;
        let (is_keyed, key_id) = (kind & KEYED != 0, u32::from_le_bytes([a, b, c, d]));
        let kind = [Kind::Call, Kind::Answer, Kind::Data].into_iter().find(|&own| own as u8 == kind & !KEYED)?;
        (claims(datagram)?[0] == PROTOCOL_VERSION).then_some(Self { from, to, kind, is_keyed, key_id })
    }
}
