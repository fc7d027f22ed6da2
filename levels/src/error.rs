//! What is wrong with a level, and where.

use std::fmt;

use detsim_formats::SyntaxError;

pub(crate) type Result<T> = std::result::Result<T, ImportError>;

/// A level that cannot be imported. Its message leads to the fault through files, layers and objects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportError(String);

impl ImportError {
    #[doc(hidden)]
    pub fn new(problem: impl fmt::Display) -> Self {
        Self(problem.to_string())
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A parser's message may repeat a file's bytes, which a terminal would obey.
        self.0.chars().try_for_each(|letter| {
            if letter.is_control() {
                write!(formatter, "{}", letter.escape_default())
            } else {
                write!(formatter, "{letter}")
            }
        })
    }
}

impl std::error::Error for ImportError {}

#[doc(hidden)]
impl From<SyntaxError> for ImportError {
    fn from(error: SyntaxError) -> Self {
        Self::new(error)
    }
}

macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::ImportError::new(format_args!($($message)*)))
    };
}
pub(crate) use fail;

pub(crate) trait Context<T> {
    /// Says where an error happened.
    fn within<P: fmt::Display>(self, place: impl FnOnce() -> P) -> Result<T>;
}

impl<T, E: fmt::Display> Context<T> for std::result::Result<T, E> {
    fn within<P: fmt::Display>(self, place: impl FnOnce() -> P) -> Result<T> {
        self.map_err(|error| ImportError(format!("{}: {error}", place())))
    }
}

/// A piece of a file in quotes, short enough for a message.
pub(crate) fn quote(text: &str) -> String {
    const MOST_CHARACTERS: usize = 200;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The choices that a message offers.
pub(crate) fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_NAMES: usize = 30;
    let mut names = names.into_iter();
    let listed: Vec<_> = names.by_ref().take(MOST_NAMES).map(quote).collect();
    match names.count() {
        _ if listed.is_empty() => "none".into(),
        0 => listed.join(", "),
        rest => format!("{} and {rest} more", listed.join(", ")),
    }
}
