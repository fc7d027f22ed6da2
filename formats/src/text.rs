//! Bytes as text: UTF-8, or UTF-16 if a byte-order mark says so.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::{Place, SyntaxError};

fn not_text(bytes: &[u8], offset: usize) -> SyntaxError {
    let problem = "the file is not UTF-8 text, or UTF-16 with a byte-order mark".into();
    SyntaxError { place: Place::at(bytes, offset), problem }
}

/// A file's text, without its byte-order mark.
///
/// # Errors
///
/// If some bytes are malformed in the file's encoding.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, SyntaxError> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    if is_malformed { Err(not_text(bytes, Encoding::utf8_valid_up_to(bytes))) } else { Ok(text) }
}

/// The same with U+FFFD for malformed bytes, for a format that has no set encoding.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// A better message for a text that a parser has refused, if it holds a NUL.
///
/// UTF-16 without a mark can be valid UTF-8, and its NULs do not show in an editor.
pub fn blame_nul(refused: &str) -> Option<SyntaxError> {
    refused.find('\0').map(|offset| not_text(refused.as_bytes(), offset))
}
