//! The free-form `metadata` of a scene's nodes.

use std::fmt;

use detsim_core::NodeId;
use detsim_fixmath::{Fx, Vector};

use super::json::{Json, Kind, SceneValue};
use super::{Scene, SceneDimension};

/// A JSON value whose numbers are exact, or the absence of one. Lookups chain, and each `as_` method gives `None` for a
/// value of another kind.
///
/// It belongs to the scene and not to the world, so it is in no snapshot or hash.
#[derive(Clone, Copy, Debug, Default)]
pub struct Metadata<'a>(Option<&'a Json>);

impl<D: SceneDimension> Scene<D> {
    /// The `metadata` of one of the scene's `nodes`.
    pub fn metadata(&self, node: impl Into<NodeId>) -> Metadata<'_> {
        Metadata(self.metadata.get(&node.into()))
    }
}

impl<'a> Metadata<'a> {
    /// Whether there is a value other than `null`.
    pub fn exists(self) -> bool {
        self.0.is_some_and(|json| !json.is_null())
    }

    /// An object's value for a key.
    #[must_use]
    pub fn get(self, key: &str) -> Self {
        self.entries().find(|(own, _)| *own == key).map_or(Self(None), |(_, value)| value)
    }

    /// An object's keys and values, in the file's order.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.0.and_then(|json| json.as_entries().ok()).unwrap_or_default();
        entries.iter().map(|(key, value)| (key.as_str(), Self(Some(value))))
    }

    /// A list's items.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.0.and_then(|json| json.as_list().ok()).unwrap_or_default().iter().map(|item| Self(Some(item)))
    }

    /// `true` or `false`.
    pub fn as_bool(self) -> Option<bool> {
        self.0?.as_flag().ok()
    }

    /// A string.
    pub fn as_str(self) -> Option<&'a str> {
        self.0?.as_text().ok()
    }

    /// A number within ±2,147,483,648, bare or in quotes, to the nearest step.
    pub fn as_number(self) -> Option<Fx> {
        self.0?.as_number().ok()
    }

    /// A whole number that `T` can hold, bare or in quotes.
    pub fn as_integer<T: TryFrom<i128>>(self) -> Option<T> {
        self.0?.as_integer().ok()
    }

    /// A list of a number for each axis, or an object of `x`, `y` and in 3D `z`.
    pub fn as_vector<V: Vector>(self) -> Option<V> {
        if !matches!(self.0?.kind, Kind::Object(_)) {
            return self.0?.as_vector().ok();
        }
        let components: Vec<_> = ["x", "y", "z"].iter().map_while(|key| self.get(key).as_number()).collect();
        (components.len() >= V::AXES).then(|| V::from_fn(|axis| components[axis]))
    }
}

impl fmt::Display for Metadata<'_> {
    /// As JSON.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(json) => json.fmt(formatter),
            None => formatter.write_str("null"),
        }
    }
}
