//! The records that make up a world's state.

mod arena;
mod body;
mod cell_field;
mod collider;
mod contact;
mod geometry;
mod joint;
mod mesh;
mod node;

pub(crate) use arena::{Arena, NONE};
pub(crate) use body::{Active, Activity, Body, BodyKind, Character, Extent, Motion, Tie};
pub(crate) use collider::{Collider, Group};
pub(crate) use contact::{Contact, PairKey, RestingContact};
pub(crate) use geometry::Geometry;
pub(crate) use joint::{Impulses, Joint, reverses_turns};
pub(crate) use node::{Node, ROOT, RayNode, Role};
