//! Visits an object's keys, to read them or to write them, so that one list of keys serves both.

use std::fmt::Display;

use detsim_fixmath::{Fx, Vector};

use super::SceneError;
use super::json::{Json, SceneValue};

pub trait Fields: Sized {
    /// Reads `value` from the key if it is there, or writes the key from `value`.
    fn field<T>(
        &mut self,
        key: &'static str,
        value: &mut T,
        read: impl FnOnce(&Json) -> Result<T, SceneError>,
        write: impl FnOnce(&T) -> Json,
    ) -> Result<(), SceneError>;

    /// An error about the object as a whole.
    fn error(&self, problem: impl Display) -> SceneError;

    fn flag(&mut self, key: &'static str, value: &mut bool) -> Result<(), SceneError> {
        self.field(key, value, Json::as_flag, |&flag| Json::flag(flag))
    }

    fn integer<T: TryFrom<i128> + Display>(&mut self, key: &'static str, value: &mut T) -> Result<(), SceneError> {
        self.field(key, value, Json::as_integer, |number| Json::number(number))
    }

    /// A number or a vector.
    fn numbers<V: Vector>(&mut self, key: &'static str, value: &mut V) -> Result<(), SceneError> {
        self.field(key, value, Json::as_vector, |&vector| Json::vector(vector))
    }

    /// A value that `null` switches off.
    fn nullable<T>(
        &mut self,
        key: &'static str,
        value: &mut Option<T>,
        read: impl FnOnce(&Json) -> Result<T, SceneError>,
        write: impl FnOnce(&T) -> Json,
    ) -> Result<(), SceneError> {
        let read = |json: &Json| (!json.is_null()).then(|| read(json)).transpose();
        self.field(key, value, read, |value| value.as_ref().map_or_else(Json::null, write))
    }

    fn nullable_numbers<V: Vector>(&mut self, key: &'static str, value: &mut Option<V>) -> Result<(), SceneError> {
        self.nullable(key, value, Json::as_vector, |&vector| Json::vector(vector))
    }

    /// A least and a greatest value, or `null`.
    fn range(&mut self, key: &'static str, value: &mut Option<[Fx; 2]>) -> Result<(), SceneError> {
        self.nullable(key, value, read_range, |ends| Json::list(ends.map(Json::number)))
    }

    fn choice<T: Clone + PartialEq>(
        &mut self,
        key: &'static str,
        value: &mut T,
        choices: &[(&'static str, T)],
    ) -> Result<(), SceneError> {
        let name_of = |value: &T| {
            choices.iter().find(|(_, choice)| choice == value).map_or_else(Json::null, |(name, _)| Json::text(*name))
        };
        self.field(key, value, |json| json.as_choice(key, choices), name_of)
    }
}

pub(super) fn read_range(json: &Json) -> Result<[Fx; 2], SceneError> {
    json.as_tuple(2).and_then(|ends| Ok([ends[0].as_number()?, ends[1].as_number()?]))
}

/// Reads an object, and remembers which keys were asked for, so that it can refuse the rest.
pub(super) struct Reader<'a> {
    json: &'a Json,
    entries: &'a [(String, Json)],
    known: Vec<&'static str>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(json: &'a Json) -> Result<Self, SceneError> {
        Ok(Self { json, entries: json.as_entries()?, known: Vec::with_capacity(40) })
    }

    pub(super) fn get(&mut self, key: &'static str) -> Option<&'a Json> {
        self.known.push(key);
        self.entries.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub(super) fn require(&mut self, key: &'static str) -> Result<&'a Json, SceneError> {
        self.get(key).ok_or_else(|| {
            let is_typo = |name: &str| {
                !self.known.contains(&name) && name.len() < 40 && strsim::damerau_levenshtein(name, key) <= 1
            };
            match self.entries.iter().find(|(name, _)| is_typo(&name.to_lowercase())) {
                Some((name, value)) => SceneError::unknown(value.place, "key", name, [key]),
                None => self.json.error(format_args!("the key `{key}` is missing")),
            }
        })
    }

    pub(super) fn optional<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a Json) -> Result<T, SceneError>,
    ) -> Result<Option<T>, SceneError> {
        self.get(key).map(read).transpose()
    }

    /// Refuses keys that nothing asked for, and keys given twice.
    pub(super) fn finish(self) -> Result<(), SceneError> {
        for (index, (key, value)) in self.entries.iter().enumerate() {
            if !self.known.contains(&key.as_str()) {
                return Err(SceneError::unknown(value.place, "key", key, self.known));
            }
            if self.entries[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(value.error(format_args!("the key `{key}` is given twice")));
            }
        }
        Ok(())
    }
}

impl Fields for Reader<'_> {
    fn error(&self, problem: impl Display) -> SceneError {
        self.json.error(problem)
    }

    fn field<T>(
        &mut self,
        key: &'static str,
        value: &mut T,
        read: impl FnOnce(&Json) -> Result<T, SceneError>,
        _write: impl FnOnce(&T) -> Json,
    ) -> Result<(), SceneError> {
        if let Some(found) = self.optional(key, read)? {
            *value = found;
        }
        Ok(())
    }
}

/// Collects an object's keys.
#[derive(Default)]
pub(super) struct Writer(pub(super) Vec<(&'static str, Json)>);

impl Writer {
    pub(super) fn collect(visit: impl FnOnce(&mut Self) -> Result<(), SceneError>) -> Self {
        let mut writer = Self::default();
        // Only reading can fail.
        let _ = visit(&mut writer);
        writer
    }

    /// Leaves out the keys that have their default values.
    pub(super) fn without(mut self, defaults: &Self) -> Self {
        self.0.retain(|entry| !defaults.0.contains(entry));
        self
    }
}

impl Fields for Writer {
    fn error(&self, problem: impl Display) -> SceneError {
        Json::null().error(problem)
    }

    fn field<T>(
        &mut self,
        key: &'static str,
        value: &mut T,
        _read: impl FnOnce(&Json) -> Result<T, SceneError>,
        write: impl FnOnce(&T) -> Json,
    ) -> Result<(), SceneError> {
        self.0.push((key, write(value)));
        Ok(())
    }
}
