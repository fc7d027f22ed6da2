//! Tells apart two bodies that have had the same id.

use detsim::physics::{Dimension, NodeId, World};
use detsim::snapshot::{State, StateHash};

/// A hash of what a game may choose a body's sprite or mesh by: its name, its `user_data` and its shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Likeness(StateHash);

impl Likeness {
    pub(super) fn of<D: Dimension>(world: &World<D>, id: NodeId) -> Option<Self> {
        let body = world.body(id).ok()?;
        let shape_nodes = body.shapes().filter_map(|shape| world.collision_shape(shape).ok());
        let shapes: Vec<_> = shape_nodes.map(|node| (node.shape().clone(), node.transform())).collect();
        Some(Self((body.name().map(String::from), body.user_data(), shapes).state_hash()))
    }
}
