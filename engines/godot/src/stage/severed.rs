//! Cuts a despawned node off, as if it had been freed: it hears no signals, and variables no longer refer to it.
//!
//! Each machine keeps such a node until its despawn is confirmed there, so no tick may be able to tell that it is kept.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use godot::prelude::*;

use super::link::Link;
use super::view::View;

enum Tie {
    /// A connection into the subtree, and the handlers that its signal called before it.
    Signal { link: Link, earlier: Vec<Callable> },
    /// An undeclared variable, such as an `@onready` one, that referred into it. Declared ones are the state's job.
    Variable { holder: InstanceId, name: StringName, target: InstanceId },
}

struct Cut {
    /// The top of the subtree that was despawned.
    subtree: InstanceId,
    tie: Tie,
}

/// In the order in which they were cut.
#[derive(Default)]
pub(super) struct Severed(RefCell<Vec<Cut>>);

fn node(id: InstanceId) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(id).ok()
}

fn with_descendants(top: &Gd<Node>) -> Vec<Gd<Node>> {
    let (mut nodes, mut next) = (vec![top.clone()], 0);
    while let Some(children) = nodes.get(next).map(|node| node.get_children()) {
        nodes.extend(children.iter_shared());
        next += 1;
    }
    nodes
}

impl Severed {
    /// Cuts the ties to some subtrees that have left the tree, from the nodes that are left.
    pub(super) fn cut(&self, subtrees: &[Gd<Node>], living: &[Rc<View>]) {
        let mut top_of = BTreeMap::new();
        for top in subtrees.iter().filter(|top| top.is_instance_valid()) {
            let nodes = with_descendants(top);
            self.cut_signals(top.instance_id(), &nodes);
            top_of.extend(nodes.iter().map(|node| (node.instance_id(), top.instance_id())));
        }
        for view in living {
            let into_subtree =
                |(name, target): &(StringName, InstanceId)| Some((name.clone(), *target, *top_of.get(target)?));
            let references: Vec<_> = view.references.borrow().iter().filter_map(into_subtree).collect();
            for (name, target, subtree) in references {
                if let Some(mut holder) = view.node().filter(|holder| holder.get(&name).object_id() == Some(target)) {
                    holder.set(&name, &Variant::nil());
                    self.0
                        .borrow_mut()
                        .push(Cut { subtree, tie: Tie::Variable { holder: view.instance, name, target } });
                }
            }
        }
    }

    fn cut_signals(&self, subtree: InstanceId, nodes: &[Gd<Node>]) {
        let inside: BTreeSet<_> = nodes.iter().map(Gd::instance_id).collect();
        let is_another_node = |source: Gd<Object>| source.is_class("Node") && !inside.contains(&source.instance_id());
        for link in
            nodes.iter().flat_map(Link::all_into).filter(|link| link.signal.object().is_some_and(is_another_node))
        {
            let handlers = Link::all_of(&link.signal).into_iter().map(|other| other.callable);
            let earlier = handlers.take_while(|other| *other != link.callable).collect();
            link.signal.disconnect(&link.callable);
            self.0.borrow_mut().push(Cut { subtree, tie: Tie::Signal { link, earlier } });
        }
    }

    pub(super) fn has_cleared(&self, node: InstanceId, variable: &StringName) -> bool {
        let is_it =
            |cut: &Cut| matches!(&cut.tie, Tie::Variable { holder, name, .. } if *holder == node && name == variable);
        self.0.borrow().iter().any(is_it)
    }

    /// Mends the ties to the subtrees that are back, the newest cut first, and forgets those that are freed.
    pub(super) fn mend(&self) {
        let is_over = |cut: &mut Cut| node(cut.subtree).is_none_or(|top| top.is_inside_tree());
        let over: Vec<_> = self.0.borrow_mut().extract_if(.., is_over).collect();
        for cut in over.iter().rev().filter(|cut| node(cut.subtree).is_some()) {
            match &cut.tie {
                Tie::Signal { link, earlier } if link.signal.object().is_some() && link.callable.is_valid() => {
                    // Handlers get their old order, which a machine that never despawned the node still has.
                    link.connect_last();
                    let is_later = |other: &Link| other.callable != link.callable && !earlier.contains(&other.callable);
                    Link::all_of(&link.signal).into_iter().filter(is_later).for_each(|later| later.connect_last());
                }
                Tie::Signal { .. } => {}
                Tie::Variable { holder, name, target } => {
                    node(*holder).into_iter().for_each(|mut holder| holder.set(name, &node(*target).to_variant()));
                }
            }
        }
    }
}
