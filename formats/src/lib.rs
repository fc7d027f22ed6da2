//! The text decoding and exact JSON that detsim's scenes and level importers share.
//!
//! Games use it through `detsim::scene` and `detsim::levels`, which also set the limits on a file's size.

pub mod json;
pub mod text;

use std::fmt;

/// Where something stands in its file. The default is for a value that comes from no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    line: u32,
    /// It tells apart the values of one line.
    offset: u32,
}

impl Place {
    /// The start of a file.
    pub const START: Self = Self { line: 1, offset: 0 };

    /// The place of the byte at `offset`.
    pub fn at(text: &[u8], offset: usize) -> Self {
        Self::START.advanced_to(text, offset)
    }

    /// A later place, found without counting the earlier lines again.
    fn advanced_to(self, text: &[u8], offset: usize) -> Self {
        let passed = text.iter().take(offset).skip(self.offset as usize);
        let line_breaks = passed.filter(|&&byte| byte == b'\n').count();
        Self { line: self.line.saturating_add(line_breaks as u32), offset: offset as u32 }
    }

    /// Its line, from 1.
    pub fn line(self) -> u32 {
        self.line
    }
}

/// A file that is not text, or not JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Where reading stopped.
    pub place: Place,
    /// Why it did.
    pub problem: String,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}: {}", self.place.line, self.problem)
    }
}

impl std::error::Error for SyntaxError {}
