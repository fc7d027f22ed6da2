//! The pieces of a document, each in bincode. A tree is its tokens in prefix order.

use alloc::vec::Vec;

use detsim_fixmath::Fx;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::LoadError;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Token {
    Nothing,
    Bool(bool),
    Int(i128),
    Fixed(Fx),
    /// This many bytes of UTF-8 follow.
    Text {
        len: u64,
    },
    List {
        len: u64,
    },
    Record {
        layout: u32,
    },
    Variant {
        name: u32,
    },
    /// A whole subtree, by its key in the shared content. In format 1, and within pieces, it is by number.
    Shared {
        piece: u32,
    },
}

/// What a text or a name adds to a file's count of values, which is there to bound the reader's memory.
pub(super) fn text_weight(text: &str) -> u64 {
    text.len() as u64 / 32
}

/// Little-endian variable-length integers: most values in a state are small.
fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_little_endian()
}

/// Appends a token, a number or a digest.
pub(super) fn put(bytes: &mut Vec<u8>, item: impl Serialize) {
    let mut buffer = [0; 40];
    let len = bincode::serde::encode_into_slice(item, &mut buffer, encoding()).expect("no item takes over 33 bytes");
    bytes.extend_from_slice(&buffer[..len]);
}

pub(super) fn malformed() -> LoadError {
    LoadError::new("the snapshot's fields are malformed")
}

/// Takes an item off the front.
#[inline]
pub(super) fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, LoadError> {
    let (item, len) = bincode::serde::borrow_decode_from_slice(bytes, encoding()).map_err(|_| malformed())?;
    *bytes = &bytes[len..];
    Ok(item)
}

/// The text is borrowed, so a forged length allocates nothing.
pub(super) fn take_text<'a>(bytes: &mut &'a [u8], len: u64) -> Result<&'a str, LoadError> {
    let text = usize::try_from(len).ok().and_then(|len| bytes.split_off(..len));
    text.and_then(|text| str::from_utf8(text).ok()).ok_or_else(malformed)
}

/// Visits each token, with its text if it has one.
pub(super) fn for_each_token(
    mut bytes: &[u8],
    mut visit: impl FnMut(Token, &str) -> Result<(), LoadError>,
) -> Result<(), LoadError> {
    while !bytes.is_empty() {
        let token = take(&mut bytes)?;
        visit(token, if let Token::Text { len } = token { take_text(&mut bytes, len)? } else { "" })?;
    }
    Ok(())
}
