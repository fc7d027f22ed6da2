//! What is wrong with a scene, and where.

use std::fmt;

use detsim_formats::{Place, SyntaxError};

use super::json::Json;

/// A scene that cannot be read or played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneError {
    place: Place,
    path: String,
    problem: String,
}

/// A message quotes the file, and must stay one line that sends a terminal no commands.
fn printable(text: &str) -> String {
    text.chars().map(|own| if own.is_control() { own.escape_debug().to_string() } else { own.into() }).collect()
}

impl SceneError {
    pub(super) fn new(place: Place, problem: impl fmt::Display) -> Self {
        Self { place, path: String::new(), problem: printable(&problem.to_string()) }
    }

    pub(super) fn syntax(error: SyntaxError) -> Self {
        Self::new(error.place, error.problem)
    }

    /// For a word that is none of those allowed. It suggests the nearest.
    pub(super) fn unknown<'a>(
        place: Place,
        what: &str,
        word: &str,
        allowed: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const MOST_TO_LIST: usize = 12;
        let allowed: Vec<_> = allowed.into_iter().collect();
        let short: String = word.chars().take(80).collect();
        let lowercase = short.to_lowercase();
        let nearest = allowed.iter().map(|known| (strsim::damerau_levenshtein(&lowercase, known), known)).min();
        let hint = match nearest.filter(|(edits, known)| *edits <= known.len().div_ceil(3)) {
            Some((_, known)) => format!("; did you mean `{known}`?"),
            None if (1..=MOST_TO_LIST).contains(&allowed.len()) => format!("; expected one of: {}", allowed.join(", ")),
            None => String::new(),
        };
        Self::new(place, format_args!("unknown {what} `{short}`{hint}"))
    }

    pub(super) fn located_in(self, root: &Json) -> Self {
        let path = root.path_to(self.place).unwrap_or_default();
        Self { path: printable(path.trim_start_matches('.')), ..self }
    }

    /// The message without its place.
    #[cfg(feature = "levels")]
    pub(crate) fn problem(&self) -> &str {
        &self.problem
    }

    /// The line of the file, from 1.
    pub fn line(&self) -> u32 {
        self.place.line()
    }

    /// The keys and indices that lead to the fault, such as `nodes[2].shape`; empty if there are none.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            "" => write!(formatter, "line {}: {}", self.line(), self.problem),
            path => write!(formatter, "line {}, at {path}: {}", self.line(), self.problem),
        }
    }
}

impl std::error::Error for SceneError {}
