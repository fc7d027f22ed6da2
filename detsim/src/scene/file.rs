//! From a scene file's bytes to its JSON, within the limits.

use detsim_formats::{Place, text};

use super::json::Json;
use super::limits::over_limit;
use super::{SceneError, survey};

/// The size of the largest scene file that is read.
pub const MAX_FILE_BYTES: usize = 64 << 20;

fn check_size(bytes: &[u8]) -> Result<(), SceneError> {
    if bytes.len() <= MAX_FILE_BYTES { Ok(()) } else { Err(over_limit(Place::START, "64 MiB")) }
}

/// The text of a file saved as UTF-8, or as UTF-16 with a byte-order mark. The text has no mark.
///
/// # Errors
///
/// If the file is over [`MAX_FILE_BYTES`], or has bytes that are malformed in its encoding. UTF-16 without a mark is
/// refused.
pub fn decode_text(bytes: &[u8]) -> Result<String, SceneError> {
    check_size(bytes)?;
    Ok(text::decode(bytes).map_err(SceneError::syntax)?.into_owned())
}

pub(super) fn parse(text: &str) -> Result<Json, SceneError> {
    // `include_str!` and `read_to_string` leave the mark in.
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    check_size(text.as_bytes())?;
    survey::check_limits(text)?;
    Json::parse(text).map_err(SceneError::syntax)
}
