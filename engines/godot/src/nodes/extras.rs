//! The properties that a world has no place for, such as the speed of a motor that is off. They roll back beside it.

use std::collections::BTreeMap;

use detsim::physics::{Dimension, NodeId, QueryHit, World};
use detsim::snapshot::State;

use super::area::Gravity;
use super::boxes::BoxSettings;
use super::combat::PushboxSettings;
use super::joint::Motion;
use super::rigid::Loads;

/// A node that is not listed has the defaults.
#[derive(Clone, Default, State)]
pub struct Extras<D: Dimension> {
    pub loads: BTreeMap<NodeId, Loads<D>>,
    pub custom_centers: BTreeMap<NodeId, D::Vector>,
    pub gravities: BTreeMap<NodeId, Gravity<D>>,
    pub pushboxes: BTreeMap<NodeId, PushboxSettings<D>>,
    pub boxes: BTreeMap<NodeId, BoxSettings>,
    pub forced_hits: BTreeMap<NodeId, QueryHit<D::Vector>>,
    pub motions: BTreeMap<NodeId, Motion>,
}

impl<D: Dimension> Extras<D> {
    pub fn forget_freed(&mut self, world: &World<D>) {
        self.loads.retain(|&id, _| world.contains(id));
        self.custom_centers.retain(|&id, _| world.contains(id));
        self.gravities.retain(|&id, _| world.contains(id));
        self.pushboxes.retain(|&id, _| world.contains(id));
        self.forced_hits.retain(|&id, _| world.contains(id));
        self.motions.retain(|&id, _| world.contains(id));
        self.boxes.retain(|&id, _| world.contains(id));
    }
}
