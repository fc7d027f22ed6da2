//! JSON whose numbers stay exact, and whose values know where they stand.

mod read;
mod write;

use std::collections::BTreeMap;
use std::fmt::Display;

use detsim_fixmath::{Fx, Vec2, Vec3, Vector};
pub use read::{Event, Visitor, scan};

use crate::Place;

/// A value in a file, or one to be written. It displays as one line, or with `{:#}`, as a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json {
    /// What it is.
    pub kind: Kind,
    /// Where it starts.
    pub place: Place,
}

/// The content of a [`Json`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A plain whole number. Grids have millions, so it takes no allocation.
    Integer(i64),
    /// Any number, as it is written.
    Number(String),
    /// A string.
    Text(String),
    /// An array.
    List(Vec<Json>),
    /// Keys and values in order. A key may be repeated.
    Object(Vec<(String, Json)>),
}

impl Json {
    /// `null`.
    pub fn null() -> Self {
        Kind::Null.into()
    }

    /// `true` or `false`.
    pub fn flag(flag: bool) -> Self {
        Kind::Bool(flag).into()
    }

    /// A number, as it displays.
    pub fn number(number: impl Display) -> Self {
        Kind::Number(number.to_string()).into()
    }

    /// A string.
    pub fn text(text: impl Into<String>) -> Self {
        Kind::Text(text.into()).into()
    }

    /// An array.
    pub fn list(items: impl IntoIterator<Item = Json>) -> Self {
        Kind::List(items.into_iter().collect()).into()
    }

    /// An object with its keys in the given order.
    pub fn object(entries: impl IntoIterator<Item = (impl Into<String>, Json)>) -> Self {
        Kind::Object(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()).into()
    }

    /// A list of components, or a bare number for one dimension.
    pub fn vector<V: Vector>(vector: V) -> Self {
        let component = |axis| Self::number(vector.axis(axis));
        if V::AXES == 1 { component(0) } else { Self::list((0..V::AXES).map(component)) }
    }

    /// A list of vectors.
    pub fn vectors<V: Vector>(vectors: &[V]) -> Self {
        Self::list(vectors.iter().copied().map(Self::vector))
    }

    /// Whether it is `null`.
    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    /// Whether it is a number without quotes.
    pub fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Integer(_) | Kind::Number(_))
    }

    /// The keys and indices that lead to the value at a place, such as `.nodes[2].shape`.
    pub fn path_to(&self, place: Place) -> Option<String> {
        match &self.kind {
            _ if self.place == place => Some(String::new()),
            Kind::List(items) => {
                items.iter().enumerate().find_map(|(index, item)| Some(format!("[{index}]{}", item.path_to(place)?)))
            }
            Kind::Object(entries) => {
                entries.iter().find_map(|(key, value)| Some(format!(".{key}{}", value.path_to(place)?)))
            }
            Kind::Null | Kind::Bool(_) | Kind::Integer(_) | Kind::Number(_) | Kind::Text(_) => None,
        }
    }
}

impl From<Kind> for Json {
    fn from(kind: Kind) -> Self {
        Self { kind, place: Place::default() }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<u32> for Json {
    fn from(number: u32) -> Self {
        Kind::Integer(number.into()).into()
    }
}

impl From<Fx> for Json {
    fn from(number: Fx) -> Self {
        Self::number(number)
    }
}

impl From<Vec2> for Json {
    fn from(vector: Vec2) -> Self {
        Self::vector(vector)
    }
}

impl From<Vec3> for Json {
    fn from(vector: Vec3) -> Self {
        Self::vector(vector)
    }
}

impl From<BTreeMap<String, Json>> for Json {
    fn from(entries: BTreeMap<String, Json>) -> Self {
        Self::object(entries)
    }
}
