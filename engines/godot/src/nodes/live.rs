//! A node's share of a world, as its properties and methods reach it.

use detsim::physics::{NodeId, View, World, kind};
use godot::prelude::*;

use super::Extras;
use super::value::node_in;
use crate::mistake::{Mistake, Outcome};
use crate::space::Space;
use crate::stage::Cast;

/// To read.
pub struct Live<'a, D: Space> {
    pub world: &'a World<D>,
    pub extras: &'a Extras<D>,
    pub id: NodeId,
    /// `None` in the scratch world that gives defaults and checks values outside a match.
    pub cast: Option<&'a Cast>,
}

/// To change.
pub struct LiveMut<'a, D: Space> {
    pub world: &'a mut World<D>,
    pub extras: &'a mut Extras<D>,
    pub id: NodeId,
    pub cast: Option<&'a Cast>,
}

macro_rules! views {
    ($($name:ident: $kind:ident = $read:ident, $change:ident;)*) => {
        impl<'a, D: Space> Live<'a, D> {
            $(pub fn $name(&self) -> Outcome<View<&'a World<D>, kind::$kind>> {
                Ok(self.world.$read(self.id)?)
            })*
        }

        impl<D: Space> LiveMut<'_, D> {
            $(pub fn $name(&mut self) -> Outcome<View<&mut World<D>, kind::$kind>> {
                Ok(self.world.$change(self.id)?)
            })*
        }
    };
}

views! {
    body: Object = body, body_mut;
    static_body: Static = static_body, static_body_mut;
    rigid: Rigid = rigid_body, rigid_body_mut;
    character: Character = character, character_mut;
    area: Area = area, area_mut;
    ray: Ray = ray_cast_node, ray_cast_node_mut;
    joint: Joint = joint, joint_mut;
}

impl<D: Space> Live<'_, D> {
    pub fn node_of(&self, id: NodeId) -> Option<Gd<Node>> {
        self.cast?.node_of::<D>(id)
    }

    pub fn nodes_of(&self, ids: impl IntoIterator<Item = NodeId>) -> Array<Gd<Node>> {
        let mut nodes: Vec<_> = ids.into_iter().filter_map(|id| self.node_of(id)).collect();
        // A tile map may be several bodies.
        nodes.dedup();
        nodes.into_iter().collect()
    }

    /// The id of a node that a script has passed.
    pub fn id_of(&self, node: &Variant) -> Outcome<NodeId> {
        self.cast.ok_or_else(|| Mistake::new("it is not in a match"))?.id_of::<D>(&node_in(node)?)
    }
}

impl<D: Space> LiveMut<'_, D> {
    pub fn read(&self) -> Live<'_, D> {
        Live { world: self.world, extras: self.extras, id: self.id, cast: self.cast }
    }
}
