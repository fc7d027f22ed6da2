//! The fields that are in no hash and no save: cosmetic ones, and derived ones.

use core::marker::PhantomData;

use crate::tree::{Fields, ValueReader, ValueWriter};
use crate::{State, Value};

/// Where a state that has just been read gets the fields that it was read without.
pub enum LocalFields<'a, T> {
    /// From the state that it replaces. It came with the derived fields that are themselves states.
    From(&'a T),
    /// The same, where it came with no derived field.
    AllFrom(&'a T),
    /// Cosmetic fields are reset, and derived ones stay.
    Blank,
}

impl<T> Clone for LocalFields<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for LocalFields<'_, T> {}

impl<'a, T> LocalFields<'a, T> {
    /// The same for a part of the state; `None` if the source has no such part.
    pub fn part<U>(self, part: impl FnOnce(&'a T) -> Option<&'a U>) -> Option<LocalFields<'a, U>> {
        Some(match self {
            Self::From(source) => LocalFields::From(part(source)?),
            Self::AllFrom(source) => LocalFields::AllFrom(part(source)?),
            Self::Blank => LocalFields::Blank,
        })
    }

    /// Sets a cosmetic field.
    pub fn set_cosmetic(self, field: &mut T)
    where
        T: Clone + Default,
    {
        *field = match self {
            Self::From(source) | Self::AllFrom(source) => source.clone(),
            Self::Blank => T::default(),
        };
    }

    /// Passes on to a part that is a state, if the source has it too.
    pub fn pass_to<U: State>(self, target: &mut U, part: impl FnOnce(&'a T) -> Option<&'a U>) {
        if let Some(source) = self.part(part) {
            target.set_local_fields(source);
        }
    }
}

/// Tells whether the type of a derived field is a state. A method call on a reference to it finds [`SentField`] if so,
/// and otherwise [`KeptField`], which takes one more reference.
#[derive(Default)]
pub struct Derived<T>(PhantomData<T>);

/// A derived field that travels with the changes of a state.
pub trait SentField<T: State + Default> {
    /// Its value or patch, if the writer wants that.
    fn write(&self, field: &T, base: Option<&T>, writer: &mut ValueWriter) -> Option<Value> {
        // A base that a reader got from a save has the default here, so no patch is made of it.
        let is_wanted = writer.has_derived_fields() && base.is_none_or(|base| writer.differ(field, base));
        is_wanted.then(|| writer.whole(field))
    }

    /// What was sent, if that is still of this type.
    fn read(&self, fields: Fields<'_>, name: &str, base: Option<&T>, reader: &mut ValueReader<'_>) -> T {
        let sent = fields.get(name).and_then(|value| T::read_value(value, None, reader).ok());
        sent.or_else(|| base.cloned()).unwrap_or_default()
    }

    /// Takes the source's, unless it was sent.
    fn keep(&self, field: &mut T, source: LocalFields<'_, T>) {
        if let LocalFields::AllFrom(source) = source {
            field.clone_from(source);
        }
    }
}

impl<T: State + Default> SentField<T> for Derived<T> {}

/// A derived field that cannot be written, so that each machine keeps its own.
pub trait KeptField<T: Clone + Default> {
    /// Nothing.
    fn write(&self, _field: &T, _base: Option<&T>, _writer: &mut ValueWriter) -> Option<Value> {
        None
    }

    /// The base's.
    fn read(&self, _fields: Fields<'_>, _name: &str, base: Option<&T>, _reader: &mut ValueReader<'_>) -> T {
        base.cloned().unwrap_or_default()
    }

    /// Takes the source's.
    fn keep(&self, field: &mut T, source: LocalFields<'_, T>) {
        if let LocalFields::From(source) | LocalFields::AllFrom(source) = source {
            field.clone_from(source);
        }
    }
}

impl<T: Clone + Default> KeptField<T> for &Derived<T> {}
