//! Reads a scene's values from JSON, and blames a wrong one by its place.

use std::fmt::Display;

use detsim_fixmath::{Fx, Vector};
pub(super) use detsim_formats::json::{Json, Kind};

use super::SceneError;

/// A JSON value as a part of a scene.
pub(super) trait SceneValue {
    fn json(&self) -> &Json;

    fn error(&self, problem: impl Display) -> SceneError {
        SceneError::new(self.json().place, problem)
    }

    fn as_flag(&self) -> Result<bool, SceneError> {
        let Kind::Bool(flag) = self.json().kind else { return Err(self.error("expected true or false")) };
        Ok(flag)
    }

    fn as_text(&self) -> Result<&str, SceneError> {
        let Kind::Text(text) = &self.json().kind else { return Err(self.error("expected a string")) };
        Ok(text)
    }

    fn as_list(&self) -> Result<&[Json], SceneError> {
        let Kind::List(items) = &self.json().kind else { return Err(self.error("expected a list")) };
        Ok(items)
    }

    fn as_entries(&self) -> Result<&[(String, Json)], SceneError> {
        let Kind::Object(entries) = &self.json().kind else { return Err(self.error("expected an object")) };
        Ok(entries)
    }

    fn map_list<T>(&self, read: impl FnMut(&Json) -> Result<T, SceneError>) -> Result<Vec<T>, SceneError> {
        self.as_list()?.iter().map(read).collect()
    }

    /// A number, bare or in quotes.
    fn as_number(&self) -> Result<Fx, SceneError> {
        let parsed = match &self.json().kind {
            &Kind::Integer(whole) => match i32::try_from(whole) {
                Ok(whole) => Ok(Fx::from_int(whole)),
                // The parser words the refusal.
                Err(_) => whole.to_string().parse(),
            },
            Kind::Number(digits) | Kind::Text(digits) => digits.trim().parse(),
            Kind::Null | Kind::Bool(_) | Kind::List(_) | Kind::Object(_) => return Err(self.error("expected a number")),
        };
        parsed.map_err(|error| self.error(error))
    }

    /// A whole number, bare or in quotes.
    fn as_integer<T: TryFrom<i128>>(&self) -> Result<T, SceneError> {
        let number = match &self.json().kind {
            &Kind::Integer(whole) => whole.into(),
            Kind::Number(digits) | Kind::Text(digits) => {
                parse_whole(digits.trim()).ok_or_else(|| self.error("expected a whole number"))?
            }
            Kind::Null | Kind::Bool(_) | Kind::List(_) | Kind::Object(_) => return Err(self.error("expected a number")),
        };
        T::try_from(number).map_err(|_| self.error(format_args!("{number} is out of range")))
    }

    fn as_tuple(&self, len: usize) -> Result<&[Json], SceneError> {
        match self.as_list() {
            Ok(items) if items.len() == len => Ok(items),
            _ => Err(self.error(format_args!("expected a list of {len}"))),
        }
    }

    /// A list of components, or a bare number for one dimension.
    fn as_vector<V: Vector>(&self) -> Result<V, SceneError> {
        let items = if V::AXES == 1 { std::slice::from_ref(self.json()) } else { self.as_tuple(V::AXES)? };
        let components = items.iter().map(Json::as_number).collect::<Result<Vec<_>, _>>()?;
        Ok(V::from_fn(|axis| components[axis]))
    }

    /// The value that goes with this word.
    fn as_choice<T: Clone>(&self, what: &str, choices: &[(&'static str, T)]) -> Result<T, SceneError> {
        let word = self.as_text()?;
        match choices.iter().find(|(name, _)| *name == word) {
            Some((_, value)) => Ok(value.clone()),
            None => Err(SceneError::unknown(self.json().place, what, word, choices.iter().map(|(name, _)| *name))),
        }
    }
}

impl SceneValue for Json {
    fn json(&self) -> &Json {
        self
    }
}

/// Also takes the forms `4.0` and `1e3` that other tools write.
fn parse_whole(digits: &str) -> Option<i128> {
    let without_zeros = match digits.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => digits,
    };
    if let Ok(whole) = without_zeros.parse() {
        return Some(whole);
    }
    let number: Fx = digits.parse().ok()?;
    (number.trunc() == number).then(|| number.to_int().into())
}
