//! The start of every datagram: `dS`, a protocol version, and the sender's number. A transport routes by it alone.

pub(crate) const MAGIC: [u8; 2] = *b"dS";

/// Who a datagram says that it is from, before any check.
pub(super) fn claimed_sender(datagram: &[u8]) -> Option<usize> {
    datagram.strip_prefix(&MAGIC)?.get(1).map(|&machine| machine.into())
}
