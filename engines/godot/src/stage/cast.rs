//! The views of a stage, and the ways from a node to its view and back.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use detsim::physics::NodeId;
use godot::prelude::*;

use super::Stage;
use super::view::View;
use crate::mistake::{Mistake, Outcome};
use crate::space::Space;
use crate::state::{ActorId, Body, MatchState, Origin};

type Binding = (Weak<Stage>, Weak<View>);

thread_local! {
    /// Each node that is in a match.
    static BINDINGS: RefCell<BTreeMap<InstanceId, Binding>> = const { RefCell::new(BTreeMap::new()) };
}

/// The stage and the view of a node that is in a match, or was despawned in one.
pub(super) fn binding_of(node: InstanceId) -> Option<(Rc<Stage>, Rc<View>)> {
    BINDINGS.with_borrow(|bindings| bindings.get(&node).and_then(|(stage, view)| stage.upgrade().zip(view.upgrade())))
}

pub struct Cast {
    stage: Weak<Stage>,
    /// The despawned too.
    views: RefCell<BTreeMap<ActorId, Rc<View>>>,
    by_body: RefCell<BTreeMap<Body, Rc<View>>>,
    /// Made when it is asked for, and dropped when any view comes or goes.
    living: RefCell<Option<Rc<[Rc<View>]>>>,
}

impl Cast {
    pub(super) fn new(stage: Weak<Stage>) -> Self {
        Self { stage, views: RefCell::default(), by_body: RefCell::default(), living: RefCell::default() }
    }

    /// The Godot node of one of the world's, unless it has been despawned. How long such a node is kept for rollbacks
    /// differs between machines, so no script may come by it.
    pub fn node_of<D: Space>(&self, id: impl Into<NodeId>) -> Option<Gd<Node>> {
        self.view_of_body(D::body(id.into())).filter(|view| view.is_alive.get())?.node()
    }

    /// The reverse, for a node that a script has named.
    pub fn id_of<D: Space>(&self, node: &Gd<Node>) -> Outcome<NodeId> {
        let id = self.view_of(node.instance_id()).and_then(|view| D::id_in(view.place.body));
        id.ok_or_else(|| Mistake::new(format!("{} is not in this match's physics", node.get_name())))
    }

    /// The actor that one of the world's nodes belongs to.
    pub fn actor_of<D: Space>(&self, id: NodeId) -> Option<ActorId> {
        Some(self.view_of_body(D::body(id))?.place.id)
    }

    pub(super) fn view_of_body(&self, body: Body) -> Option<Rc<View>> {
        self.by_body.borrow().get(&body).cloned()
    }

    pub(super) fn view_of(&self, node: InstanceId) -> Option<Rc<View>> {
        BINDINGS.with_borrow(|bindings| bindings.get(&node).filter(|(stage, _)| stage.ptr_eq(&self.stage))?.1.upgrade())
    }

    pub(super) fn get(&self, id: ActorId) -> Option<Rc<View>> {
        self.views.borrow().get(&id).cloned()
    }

    /// The node of an actor, also if it has been despawned.
    pub fn node_of_actor(&self, id: ActorId) -> Option<Gd<Node>> {
        self.get(id)?.node()
    }

    /// In order of their ids, the despawned too.
    pub(super) fn all(&self) -> Vec<Rc<View>> {
        self.views.borrow().values().cloned().collect()
    }

    pub(super) fn despawned(&self) -> Vec<Rc<View>> {
        self.views.borrow().values().filter(|view| !view.is_alive.get()).cloned().collect()
    }

    /// One for each actor of the state, in its order.
    pub(super) fn living(&self) -> Rc<[Rc<View>]> {
        let list = || self.views.borrow().values().filter(|view| view.is_alive.get()).cloned().collect();
        self.living.borrow_mut().get_or_insert_with(list).clone()
    }

    pub(super) fn insert(&self, mut view: View, state: &MatchState) -> Rc<View> {
        view.other_bodies = view.with_mirror(|mirror| mirror.bind(state)).unwrap_or_default();
        let view = Rc::new(view);
        BINDINGS.with_borrow_mut(|all| all.insert(view.instance, (self.stage.clone(), Rc::downgrade(&view))));
        self.views.borrow_mut().insert(view.place.id, view.clone());
        self.by_body.borrow_mut().extend(view.bodies().map(|body| (body, view.clone())));
        self.living.take();
        view
    }

    pub(super) fn set_alive(&self, view: &View, is_alive: bool) {
        view.is_alive.set(is_alive);
        self.living.take();
    }

    pub(super) fn remove(&self, view: &View) {
        if matches!(view.place.origin, Origin::Placed | Origin::Container) {
            view.with_mirror(|mirror| mirror.release());
        }
        BINDINGS.with_borrow_mut(|bindings| bindings.remove(&view.instance));
        self.views.borrow_mut().remove(&view.place.id);
        for body in view.bodies() {
            self.by_body.borrow_mut().remove(&body);
        }
        if view.is_alive.replace(false) {
            self.living.take();
        }
    }

    /// Unbinds every node.
    pub(super) fn clear(&self) {
        for view in self.all() {
            let was_despawned = !view.is_alive.get();
            self.remove(&view);
            // Nothing else owns a node that waits outside the tree.
            if let Some(node) = view.node().filter(|node| was_despawned && node.get_parent().is_none()) {
                node.free();
            }
        }
    }
}

impl Drop for Cast {
    fn drop(&mut self) {
        self.clear();
    }
}
