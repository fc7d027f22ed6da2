//! A user's mistakes, as errors in Godot's console that name the node.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;

use godot::global::{push_error, push_warning};
use godot::prelude::*;

/// How many messages are remembered, so that a mistake in every tick is printed once.
const REMEMBERED: usize = 1000;

thread_local! {
    static PRINTED: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// What is wrong, in words for the author of a game. `?` makes one of any error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake(String);

pub type Outcome<T = ()> = Result<T, Mistake>;

impl Mistake {
    pub fn new(problem: impl Into<String>) -> Self {
        Self(problem.into())
    }

    /// Says what it is about, such as a property or a node's path.
    pub fn about(self, subject: impl fmt::Display) -> Self {
        let subject = subject.to_string();
        if self.0.starts_with(&format!("{subject} must")) { self } else { Self(format!("{subject}: {}", self.0)) }
    }

    /// Says which node it is about.
    pub fn at(self, node: InstanceId) -> Self {
        self.about(label(node))
    }

    /// Prints it as an error, unless it has been printed in this match.
    pub fn report(&self) {
        if self.is_news() {
            push_error(&[format!("detsim: {self}").to_variant()]);
        }
    }

    /// The same as a warning.
    pub fn warn(&self) {
        if self.is_news() {
            push_warning(&[format!("detsim: {self}").to_variant()]);
        }
    }

    fn is_news(&self) -> bool {
        PRINTED.with_borrow_mut(|printed| {
            if printed.len() >= REMEMBERED {
                printed.clear();
            }
            printed.insert(self.0.clone())
        })
    }
}

impl<E: std::error::Error> From<E> for Mistake {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// The value of an outcome. A mistake is reported instead, under the node's path.
pub fn reported<T>(node: InstanceId, outcome: Outcome<T>) -> Option<T> {
    outcome.map_err(|mistake| mistake.at(node).report()).ok()
}

/// Lets every mistake be printed again.
pub fn forget_printed() {
    PRINTED.with_borrow_mut(BTreeSet::clear);
}

fn label(node: InstanceId) -> String {
    match Gd::<Node>::try_from_instance_id(node) {
        // There the path from the root goes through the whole editor.
        Ok(node) if node.is_part_of_edited_scene() => node.get_name().to_string(),
        Ok(node) if node.is_inside_tree() => node.get_path().to_string(),
        Ok(node) if node.get_name().is_empty() => format!("a new {}", node.get_class()),
        Ok(node) => node.get_name().to_string(),
        Err(_) => "a freed node".into(),
    }
}
