//! The tree of named fields that files hold and diffs compare.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use detsim_fixmath::Fx;

use crate::{LoadError, State};

/// A state's content without its types, so that a tool can read any game's snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// An empty `Option`.
    Nothing,
    /// A flag.
    Bool(bool),
    /// A whole number.
    Int(i128),
    /// A fixed-point number.
    Fixed(Fx),
    /// A string.
    Text(String),
    /// A sequence.
    List(Vec<Value>),
    /// A struct's fields, in order.
    Record(Vec<(Cow<'static, str>, Value)>),
    /// An enum's variant and its fields.
    Variant(Cow<'static, str>, Box<Value>),
}

impl Value {
    /// A record with these fields.
    pub fn record<const N: usize>(fields: [(&'static str, Value); N]) -> Self {
        Self::Record(fields.into_iter().map(|(name, value)| (Cow::Borrowed(name), value)).collect())
    }

    /// A variant with this content.
    pub fn variant(name: &'static str, content: Value) -> Self {
        Self::Variant(Cow::Borrowed(name), Box::new(content))
    }

    /// A list of these states.
    pub fn list<'a, T: State + 'a>(items: impl IntoIterator<Item = &'a T>) -> Self {
        Self::List(items.into_iter().map(T::to_value).collect())
    }

    /// A record's field; `None` if there is no such field or this is no record.
    pub fn field(&self, name: &str) -> Option<&Value> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(field, _)| field == name).map(|(_, value)| value)
    }

    /// A record's field, to change in a migration.
    pub fn field_mut(&mut self, name: &str) -> Option<&mut Value> {
        let Self::Record(fields) = self else { return None };
        fields.iter_mut().find(|(field, _)| field == name).map(|(_, value)| value)
    }

    /// Replaces a record's field or adds it, in a migration. What is no record stays as it is.
    pub fn set_field(&mut self, name: &'static str, state: &impl State) {
        if let Self::Record(fields) = self {
            fields.retain(|(field, _)| field != name);
            fields.push((Cow::Borrowed(name), state.to_value()));
        }
    }

    /// Reads a record's field.
    ///
    /// # Errors
    ///
    /// If this is no record, or the field is missing or is not a `T`.
    pub fn read_field<T: State>(&self, name: &str) -> Result<T, LoadError> {
        let value = self.field(name).ok_or_else(|| LoadError::new("the field is missing"));
        value.and_then(T::from_value).map_err(|error| error.in_field(name))
    }

    /// Reads a record's field, or gives the default if the record lacks it.
    ///
    /// # Errors
    ///
    /// If this is no record, or the field is not a `T`.
    pub fn read_field_or_default<T: State + Default>(&self, name: &str) -> Result<T, LoadError> {
        let absent = matches!(self, Self::Record(_)) && self.field(name).is_none();
        if absent { Ok(T::default()) } else { self.read_field(name) }
    }

    /// Reads every item of a list.
    ///
    /// # Errors
    ///
    /// If this is no list, or an item is not a `T`.
    pub fn read_items<T: State>(&self) -> Result<Vec<T>, LoadError> {
        let Self::List(items) = self else { return Err(self.unexpected("a list")) };
        let read = |(index, item)| T::from_value(item).map_err(|error| error.in_item(index));
        items.iter().enumerate().map(read).collect()
    }

    /// A variant's name and content.
    ///
    /// # Errors
    ///
    /// If this is no variant.
    pub fn as_variant(&self) -> Result<(&str, &Value), LoadError> {
        let Self::Variant(name, content) = self else { return Err(self.unexpected("an enum variant")) };
        Ok((name, content))
    }

    /// The content of a variant that has a certain name.
    pub(crate) fn as_variant_if(&self, name: &str) -> Option<&Value> {
        if let Self::Variant(own, content) = self { (own == name).then_some(content) } else { None }
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Value> {
        let (items, fields): (&[_], &[_]) = match self {
            Self::List(items) => (items, &[]),
            Self::Record(fields) => (&[], fields),
            Self::Variant(_, content) => (core::slice::from_ref(content), &[]),
            Self::Nothing | Self::Bool(_) | Self::Int(_) | Self::Fixed(_) | Self::Text(_) => (&[], &[]),
        };
        items.iter().chain(fields.iter().map(|(_, value)| value))
    }

    pub(crate) fn children_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (items, fields): (&mut [_], &mut [_]) = match self {
            Self::List(items) => (items, &mut []),
            Self::Record(fields) => (&mut [], fields),
            Self::Variant(_, content) => (core::slice::from_mut(content), &mut []),
            Self::Nothing | Self::Bool(_) | Self::Int(_) | Self::Fixed(_) | Self::Text(_) => (&mut [], &mut []),
        };
        items.iter_mut().chain(fields.iter_mut().map(|(_, value)| value))
    }

    pub(crate) fn unexpected(&self, expected: &str) -> LoadError {
        LoadError::new(format_args!("expected {expected}, found {self}"))
    }
}

impl fmt::Display for Value {
    /// One short line: a leaf's content, or a summary of a list or record.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_CHARACTERS: usize = 200;
        match self {
            Self::Nothing => formatter.write_str("nothing"),
            Self::Bool(flag) => flag.fmt(formatter),
            Self::Int(number) => number.fmt(formatter),
            Self::Fixed(number) => number.fmt(formatter),
            Self::Text(text) => match text.char_indices().nth(MOST_CHARACTERS) {
                Some((end, _)) => write!(formatter, "{:?}...", &text[..end]),
                None => write!(formatter, "{text:?}"),
            },
            Self::List(items) => write!(formatter, "a list of {}", items.len()),
            Self::Record(fields) => write!(formatter, "a record of {} fields", fields.len()),
            Self::Variant(name, _) => formatter.write_str(name),
        }
    }
}
