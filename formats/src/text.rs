//! Bytes as text: UTF-8, or UTF-16 if a byte-order mark says so.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use crate::{Place, SyntaxError};

/// A file's text, without its byte-order mark.
///
/// # Errors
///
/// If some bytes are malformed in the file's encoding, or it holds a NUL, which neither JSON nor XML allows.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, SyntaxError> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    let is_fault = |letter| letter == '\0' || is_malformed && letter == char::REPLACEMENT_CHARACTER;
    let Some(offset) = text.find(is_fault) else { return Ok(text) };
    let problem = "the file is not UTF-8 text, or UTF-16 with a byte-order mark".into();
    Err(SyntaxError { place: Place::at(text.as_bytes(), offset), problem })
}

/// The same with U+FFFD for malformed bytes, for a format that has no set encoding.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}
