//! What acts on bodies besides the world's gravity: gravity volumes, and for one step, the areas that they are in.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use detsim_fixmath::Fx;
use detsim_snapshot::{Hasher, LoadError, State, Value};

use super::gravity::GravityNode;
use crate::base::{Islands, NodeId};
use crate::geometry::Dimension;

/// What areas do to one body in one step. Accelerations are in the body's own time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Influence<D: Dimension> {
    pub(crate) id: NodeId,
    /// What takes the place of the world's gravity, in units/s².
    pub(crate) gravity: D::Vector,
    /// How much of its weight and of the game's forces it follows: under 1 only for a light body in water.
    pub(crate) response: Fx,
    /// What buoyancy and drag add, in units/s² and rad/s².
    pub(crate) linear: D::Vector,
    pub(crate) angular: D::Angular,
    /// Whether a wind, a current or its buoyancy would keep it moving for ever.
    pub(crate) is_driven: bool,
}

/// The buffers that find how much each island weighs.
#[derive(Default)]
pub(crate) struct Burdens {
    pub(crate) islands: Islands,
    /// By island root, in kg.
    pub(crate) island_masses: Vec<Fx>,
    /// By active body: the force with which other dynamic bodies press or pull on it, in kg × m/s².
    pub(crate) forces: Vec<Fx>,
}

/// The list of gravity volumes, which is all of it that is state, and the buffers of the step that is under way.
#[derive(Default)]
pub(crate) struct Influences<D: Dimension> {
    nodes: Vec<GravityNode<D>>,
    /// In creation order. It is empty between steps.
    pub(crate) of_areas: Vec<Influence<D>>,
    pub(crate) burdens: Burdens,
}

impl<D: Dimension> Influences<D> {
    #[inline]
    pub(crate) fn on(&self, body: NodeId) -> Option<&Influence<D>> {
        self.of_areas.binary_search_by_key(&body, |own| own.id).ok().map(|index| &self.of_areas[index])
    }

    fn of_nodes(nodes: Vec<GravityNode<D>>) -> Self {
        Self { nodes, ..Self::default() }
    }
}

impl<D: Dimension> Deref for Influences<D> {
    type Target = Vec<GravityNode<D>>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.nodes
    }
}

impl<D: Dimension> DerefMut for Influences<D> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.nodes
    }
}

impl<D: Dimension> Clone for Influences<D> {
    fn clone(&self) -> Self {
        Self::of_nodes(self.nodes.clone())
    }
}

impl<D: Dimension> State for Influences<D> {
    fn copy_from(&mut self, source: &Self) {
        self.nodes.copy_from(&source.nodes);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        self.nodes.hash_into(hasher);
    }

    fn to_value(&self) -> Value {
        self.nodes.to_value()
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        Vec::from_value(value).map(Self::of_nodes)
    }
}
