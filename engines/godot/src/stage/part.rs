//! What a kind of node tells the stage about its share of the physics.

use detsim::physics::kind::Kind;
use detsim::physics::{Builder, NodeId, World};
use detsim::snapshot::Shared;

use super::Cast;
use crate::mistake::Outcome;
use crate::nodes::LiveMut;
use crate::shapes::Cells;
use crate::space::{Space, Transform};

/// The physics of one node. It holds the node, and making it must be cheap. The stage mirrors the transform.
///
/// The stage's state is borrowed during these calls, so they read a node's fields, and not through `access`.
pub trait Part<D: Space> {
    /// Adds it to the world. A machine that joins late gets the world whole, and never calls this or `connect`.
    fn add(&mut self, world: &mut World<D>, placing: &Placing<D>) -> Outcome<NodeId>;

    /// A joint is added after the other nodes of its scene, and its node's transform is read only then.
    fn is_joint(&self) -> bool {
        false
    }

    /// Runs on every machine, once it is in the world. Returns any other nodes of the world that it is made of. Hits on
    /// them name its node, and they are disabled and freed with it.
    fn bind(&mut self, _world: &World<D>, _id: NodeId) -> Vec<NodeId> {
        Vec::new()
    }

    /// Runs once all the nodes of its scene are in the world.
    fn connect(&mut self, _live: &mut LiveMut<D>) -> Outcome {
        Ok(())
    }

    /// In a tick: takes in what scripts have changed on a node that cannot tell the world itself. It runs often.
    fn pull(&mut self, _world: &mut World<D>, _id: NodeId) -> Outcome {
        Ok(())
    }

    /// The reverse: makes such a node agree with the world. Returns whether it had to change it.
    fn show(&mut self, _world: &World<D>, _id: NodeId) -> bool {
        false
    }

    /// The cells of a tile map that ticks may edit, as of its last `add` or `pull`. They are state.
    fn cells(&self) -> Option<&Shared<Cells>> {
        None
    }

    /// As `show`, for those.
    fn show_cells(&mut self, _cells: Option<&Shared<Cells>>) -> bool {
        false
    }

    /// The node's properties that are state, and that the world does not hold.
    fn state_variables(&self) -> &'static [&'static str] {
        &[]
    }
}

/// Where a new node goes.
pub struct Placing<'a, D: Space> {
    pub parent: Option<NodeId>,
    /// Relative to the parent.
    pub transform: Transform<D>,
    /// Its path from the session, which names it in desync reports.
    pub name: &'a str,
    pub cast: &'a Cast,
}

impl<D: Space> Placing<'_, D> {
    /// Adds a builder here.
    pub fn add<K: Kind>(&self, world: &mut World<D>, builder: Builder<D, K>) -> Outcome<NodeId> {
        let Transform::<D> { position, rotation, scale } = self.transform;
        let builder = builder.name(self.name).position(position).rotation(rotation).scale(scale);
        let id = match self.parent {
            Some(parent) => world.add_child(parent, builder)?,
            None => world.add(builder)?,
        };
        Ok(id.into())
    }
}
