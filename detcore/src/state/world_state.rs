//! The one value that holds a world's state.

use alloc::vec::Vec;

use detsim_snapshot::{Chunked, State, copy_plain_list};

use super::node::RayNode;
use super::ragdoll::RagdollNode;
use super::signals::Signals;
use super::vehicles::Vehicles;
use super::{
    Active, Areas, Body, Character, Collider, Combat, ContactDetail, ContactList, GravityNode, LastMove, Node,
    RestingContact, WorldSettings,
};
use crate::base::{Arena, Material, NodeId, RestingList};
use crate::geometry::Dimension;
use crate::solver::Joint;

/// All that a later tick depends on. A field added here is copied, hashed and stored with no more said; give it
/// `#[state(default)]` so that older files still open.
#[derive(Clone, State)]
pub(crate) struct WorldState<D: Dimension> {
    pub(crate) settings: WorldSettings<D>,
    pub(crate) tick: u64,
    /// The creation number of the newest node.
    pub(crate) last_order: u32,

    // Resting state, which snapshots share.
    pub(crate) nodes: Arena<Node<D>>,
    pub(crate) bodies: Arena<Body<D>>,
    pub(crate) colliders: Arena<Collider<D>>,
    pub(crate) resting_contacts: Arena<RestingContact<D>>,
    pub(crate) joints: Arena<Joint<D>>,
    pub(crate) shared_shapes: Chunked<Option<D::Shape>>,
    pub(crate) shared_materials: Chunked<Material>,
    pub(crate) sleeper_count: u32,
    /// The points of contact monitors that are asleep.
    #[state(default)]
    pub(crate) resting_details: RestingList<ContactDetail<D::Vector>>,

    // Moving state, which snapshots copy. Every list is in creation order.
    #[state(plain)]
    pub(crate) active: Vec<Active<D>>,
    #[state(plain)]
    pub(crate) characters: Vec<Character<D>>,
    /// Whether a slide has had all characters carried and pushed since the last step.
    #[state(default)]
    pub(crate) characters_have_caught_up: bool,
    #[state(default)]
    pub(crate) last_moves: Vec<LastMove<D>>,
    pub(crate) rays: Vec<RayNode<D>>,
    pub(crate) gravity_volumes: Vec<GravityNode<D>>,
    #[state(default)]
    pub(crate) areas: Areas<D>,
    pub(crate) combat: Combat<D>,
    #[state(default)]
    pub(crate) vehicles: Vehicles<D>,
    #[state(default)]
    pub(crate) ragdolls: Vec<RagdollNode<D>>,
    /// The bodies that are in hit-stop.
    pub(crate) stopped: Vec<NodeId>,
    /// The bodies that the last step held still, and those whose overlaps it left out, for the budget of pairs.
    #[state(default)]
    pub(crate) overcrowded: Vec<NodeId>,
    #[state(default)]
    pub(crate) unheard: Vec<NodeId>,
    pub(crate) contacts: ContactList<D>,
    /// The rigid bodies with `contact_monitor`.
    pub(crate) monitors: RestingList<NodeId>,
    pub(crate) contact_details: Vec<ContactDetail<D::Vector>>,
    /// Bodies and areas that are not active, but whose overlaps or sleep may have changed since the last step.
    pub(crate) disturbed: Vec<NodeId>,
    /// The slots of the bodies that have left, but whose records are still in `active` and `contacts`. In no order.
    #[state(default)]
    pub(crate) departed: Vec<u32>,
    pub(crate) signals: Signals,
}

impl<D: Dimension> Default for WorldState<D> {
    fn default() -> Self {
        let mut nodes = Arena::default();
        nodes.insert(Node::new(0));
        Self {
            settings: WorldSettings::default(),
            tick: 0,
            last_order: 0,
            nodes,
            bodies: Arena::default(),
            colliders: Arena::default(),
            resting_contacts: Arena::default(),
            joints: Arena::default(),
            shared_shapes: Chunked::default(),
            shared_materials: Chunked::default(),
            sleeper_count: 0,
            resting_details: RestingList::default(),
            active: Vec::new(),
            characters: Vec::new(),
            characters_have_caught_up: false,
            last_moves: Vec::new(),
            rays: Vec::new(),
            gravity_volumes: Vec::new(),
            areas: Areas::default(),
            combat: Combat::default(),
            vehicles: Vehicles::default(),
            ragdolls: Vec::new(),
            stopped: Vec::new(),
            overcrowded: Vec::new(),
            unheard: Vec::new(),
            contacts: ContactList::default(),
            monitors: RestingList::default(),
            contact_details: Vec::new(),
            disturbed: Vec::new(),
            departed: Vec::new(),
            signals: Signals::default(),
        }
    }
}

impl<D: Dimension> WorldState<D> {
    /// Copies what colliding, solving and sweeping can change, and what reuse compares. The rest stays as it is.
    pub(crate) fn copy_physics_from(&mut self, source: &Self) {
        // Each field is named, so that a new one must be put on one side or the other.
        let Self {
            settings,
            tick,
            last_order,
            nodes,
            bodies,
            colliders,
            resting_contacts,
            joints,
            sleeper_count,
            resting_details,
            active,
            gravity_volumes,
            areas,
            vehicles,
            overcrowded,
            contacts,
            monitors,
            contact_details,
            disturbed,
            departed,
            characters: _,
            characters_have_caught_up: _,
            last_moves: _,
            rays: _,
            combat: _,
            ragdolls: _,
            stopped: _,
            unheard: _,
            signals: _,
            shared_shapes: _,
            shared_materials: _,
        } = source;
        self.settings.copy_from(settings);
        self.tick.copy_from(tick);
        self.last_order.copy_from(last_order);
        self.nodes.copy_from(nodes);
        self.bodies.copy_from(bodies);
        self.colliders.copy_from(colliders);
        self.resting_contacts.copy_from(resting_contacts);
        self.joints.copy_from(joints);
        self.sleeper_count.copy_from(sleeper_count);
        self.resting_details.copy_from(resting_details);
        copy_plain_list(&mut self.active, active);
        self.gravity_volumes.copy_from(gravity_volumes);
        self.areas.copy_from(areas);
        self.vehicles.copy_from(vehicles);
        self.overcrowded.copy_from(overcrowded);
        self.contacts.copy_from(contacts);
        self.monitors.copy_from(monitors);
        self.contact_details.copy_from(contact_details);
        self.disturbed.copy_from(disturbed);
        self.departed.copy_from(departed);
    }
}
