//! What a node is given in the tick that spawns it, by its spawner and its own `_ready`, and keeps from then on.
//!
//! A rollback never needs this, since it keeps the node or spawns it again. A late join or a seek has only the scene file.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use detsim::snapshot::Shared;
use godot::classes::ClassDb;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::Stage;
use super::link::Link;
use super::view::View;
use crate::state::{Birth, Stored, Wire};

/// The names that one script on one class has.
struct Members {
    variables: Vec<StringName>,
    signals: Vec<StringName>,
}

/// A class, and the script on it.
type Kind = (String, Option<InstanceId>);

/// They are kept, since Godot is slow to list them.
#[derive(Default)]
pub(super) struct KnownMembers(RefCell<BTreeMap<Kind, Rc<Members>>>);

impl KnownMembers {
    fn of(&self, node: &Gd<Node>) -> Rc<Members> {
        let key = (node.get_class().to_string(), node.get_script().map(|script| script.instance_id()));
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let name = |entry: VarDictionary| Some(StringName::from(&entry.get("name")?.stringify()));
        let is_a_scripts = |property: &VarDictionary| {
            let usage = property.get("usage").and_then(|usage| usage.try_to::<u32>().ok()).unwrap_or_default();
            u64::from(usage) & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0
        };
        let members = Rc::new(Members {
            variables: node.get_property_list().iter_shared().filter(is_a_scripts).filter_map(name).collect(),
            signals: node.get_signal_list().iter_shared().filter_map(name).collect(),
        });
        self.0.borrow_mut().insert(key, members.clone());
        members
    }
}

impl Stage {
    /// The variables of a node's script that are not state, with their values.
    pub(super) fn undeclared_variables(&self, view: &View) -> Vec<(StringName, Variant)> {
        let Some(node) = view.node().filter(|node| node.get_script().is_some()) else { return Vec::new() };
        let is_undeclared = |name: &&StringName| view.variables.iter().all(|declared| declared.property != **name);
        self.members
            .of(&node)
            .variables
            .iter()
            .filter(is_undeclared)
            .map(|name| (name.clone(), node.get(name)))
            .collect()
    }

    /// Notes which objects they refer to, so that a despawn can find them.
    pub(super) fn note_references(view: &View, variables: &[(StringName, Variant)]) {
        let reference = |(name, value): &(StringName, Variant)| Some((name.clone(), value.object_id()?));
        view.references.replace(variables.iter().filter_map(reference).collect());
    }

    /// Ends a tick, for the nodes that it has spawned.
    pub(super) fn record_births(&self) {
        let (views, first_newborn) = (self.cast.living(), self.turn.borrow().first_newborn);
        for view in &views[views.partition_point(|view| view.place.id < first_newborn)..] {
            let variables = self.undeclared_variables(view);
            Self::note_references(view, &variables);
            // What cannot be stored, such as a material of its own, is for its `_ready` to make again.
            let stored =
                |(name, value): &(StringName, Variant)| Some((name.to_string(), self.store_if_portable(value)?));
            let birth = Birth { variables: variables.iter().filter_map(stored).collect(), wires: self.wires_of(view) };
            if !birth.variables.is_empty() || !birth.wires.is_empty() {
                self.state.borrow_mut().births.insert(view.place.id, Shared::new(birth));
            }
        }
    }

    /// A name that Godot has made up, which starts with `@`, is another on each machine.
    fn store_if_portable(&self, value: &Variant) -> Option<Stored> {
        self.store(value).ok().filter(|stored| !stored.names_a_node(&|path| path.contains('@')))
    }

    /// The connections that scripts have made between it and the methods of other nodes.
    fn wires_of(&self, view: &View) -> Vec<Wire> {
        let Some(node) = view.node() else { return Vec::new() };
        let members = self.members.of(&node);
        let connected = members.signals.iter().filter(|&signal| node.has_connections(signal));
        let outgoing = connected.flat_map(|signal| Link::all_of(&Signal::from_object_signal(&node, signal)));
        outgoing.chain(Link::all_into(&node)).filter_map(|link| self.wire_of(&link)).collect()
    }

    fn wire_of(&self, link: &Link) -> Option<Wire> {
        let (source, target) = (link.signal.object()?, link.callable.object()?);
        let method = link.callable.method_name().filter(|method| target.has_method(method))?;
        // The scene file has the persistent ones, and one of the others may have been used up since.
        if link.flags != ConnectFlags::from_ord(0) || source == target || !source.is_class("Node") {
            return None;
        }
        let arguments = link.callable.to_variant().call("get_bound_arguments", &[]);
        let is_unbound = link.callable.to_variant().call("get_unbound_arguments_count", &[]).booleanize();
        (!is_unbound).then_some(Wire {
            source: self.store_if_portable(&source.to_variant())?,
            signal: link.signal.name().to_string(),
            target: self.store_if_portable(&target.to_variant())?,
            method: method.to_string(),
            arguments: self.store_if_portable(&arguments)?,
        })
    }

    fn birth_of(&self, view: &View) -> Option<Shared<Birth>> {
        self.state.borrow().births.get(&view.place.id).cloned()
    }

    /// Gives a rebuilt node its undeclared variables. A state may come from a peer, so it sets nothing else.
    pub(super) fn repeat_birth_variables(&self, view: &View) {
        let Some(birth) = self.birth_of(view) else { return };
        for (name, present) in self.undeclared_variables(view) {
            let wanted = birth
                .variables
                .get(&name.to_string())
                .filter(|&wanted| self.store(&present).ok().as_ref() != Some(wanted));
            if let Some((value, mut node)) = wanted.and_then(|wanted| self.restore(wanted).ok()).zip(view.node()) {
                node.set(&name, &value);
            }
        }
    }

    /// The same for its connections, once all the nodes are there.
    pub(super) fn repeat_birth(&self, view: &View) {
        self.repeat_birth_variables(view);
        Self::note_references(view, &self.undeclared_variables(view));
        for link in self.birth_of(view).iter().flat_map(|birth| &birth.wires).filter_map(|wire| self.link_of(wire)) {
            if !link.signal.is_connected(&link.callable) {
                link.connect_last();
            }
        }
    }

    /// `None` if either end is gone. A peer must not be able to call the engine, so the method must be a script's own,
    /// or the one that despawns.
    fn link_of(&self, wire: &Wire) -> Option<Link> {
        let [source, target] =
            [&wire.source, &wire.target].map(|end| self.restore(end).ok()?.try_to::<Gd<Node>>().ok());
        let source = source.filter(|source| source.has_signal(&wire.signal))?;
        let target =
            target.filter(|target| wire.method == "queue_free" || is_a_scripts_method(target, &wire.method))?;
        let arguments = self.restore(&wire.arguments).ok()?.try_to::<AnyArray>().ok()?;
        Some(Link {
            signal: Signal::from_object_signal(&source, &wire.signal),
            callable: Callable::from_object_method(&target, &wire.method).bindv(&arguments),
            flags: ConnectFlags::from_ord(0),
        })
    }
}

fn is_a_scripts_method(node: &Gd<Node>, method: &str) -> bool {
    node.has_method(method) && !ClassDb::singleton().class_has_method(&StringName::from(&node.get_class()), method)
}
