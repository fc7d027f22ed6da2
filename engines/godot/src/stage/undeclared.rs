//! In a sync test: finds the variables that ticks change and no script declares, which are the usual cause of a failure.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::Stage;
use super::variables::load_resource;
use super::view::View;
use crate::mistake::Mistake;
use crate::state::Origin;

/// A node's undeclared variables, each with the hash of its value when the tick began.
type Watched = Vec<(StringName, u32)>;

#[derive(Default)]
pub(super) struct Suspects {
    watched: RefCell<BTreeMap<InstanceId, Watched>>,
    found: RefCell<BTreeSet<String>>,
}

fn undeclared_of(view: &View, node: &Gd<Node>) -> Vec<StringName> {
    let is_a_scripts = |property: &VarDictionary| {
        let usage = property.get("usage").and_then(|usage| usage.try_to::<u32>().ok()).unwrap_or_default();
        u64::from(usage) & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0
    };
    let properties = node.get_property_list();
    let names = properties.iter_shared().filter(is_a_scripts).filter_map(|property| property.get("name"));
    let names = names.map(|name| StringName::from(&name.stringify()));
    names.filter(|name| view.variables.iter().all(|declared| declared.property != *name)).collect()
}

impl Suspects {
    fn watch(&self, view: &View) {
        let Some(node) = view.node().filter(|node| node.get_script().is_some()) else { return };
        let known = self.watched.borrow_mut().remove(&view.instance);
        let names =
            known.map_or_else(|| undeclared_of(view, &node), |known| known.into_iter().map(|(name, _)| name).collect());
        let hashes = names.into_iter().map(|name| (name.clone(), node.get(&name).hash_u32())).collect();
        self.watched.borrow_mut().insert(view.instance, hashes);
    }

    fn accuse(&self, view: &View, name: &StringName) {
        // Every instance of a scene has the same mistake.
        let owner = if let Origin::Spawned(scene) = &view.place.origin { scene } else { &view.place.path };
        let problem = format!("a tick changes \"{name}\", which _state_variables() does not list");
        let mistake = Mistake::new(problem).about(owner);
        mistake.warn();
        self.found.borrow_mut().insert(mistake.to_string());
    }
}

impl Stage {
    /// One line for each undeclared variable that a tick has changed.
    pub fn suspects(&self) -> Vec<String> {
        self.undeclared.iter().flat_map(|suspects| suspects.found.borrow().clone()).collect()
    }

    pub(super) fn watch_undeclared(&self) {
        let Some(suspects) = &self.undeclared else { return };
        suspects.watched.borrow_mut().retain(|node, _| self.cast.view_of(*node).is_some());
        self.cast.living().iter().for_each(|view| suspects.watch(view));
    }

    pub(super) fn note_undeclared(&self) {
        let Some(suspects) = &self.undeclared else { return };
        for view in self.cast.living().iter() {
            let watched = suspects.watched.borrow().get(&view.instance).cloned().unwrap_or_default();
            for (name, before) in watched {
                if view.node().is_some_and(|node| node.get(&name).hash_u32() != before) {
                    suspects.accuse(view, &name);
                }
            }
        }
    }

    /// What a spawner sets on a new node survives a rollback, but a replay that seeks, or a returning player, lacks it.
    pub(super) fn watch_spawned(&self, views: &[Rc<View>]) {
        let Some(suspects) = &self.undeclared else { return };
        for view in views {
            let (Origin::Spawned(scene), Some(mut node)) = (&view.place.origin, view.node()) else { continue };
            let Some(untouched) = load_resource::<PackedScene>(scene).ok().and_then(|scene| scene.instantiate()) else {
                continue;
            };
            for name in undeclared_of(view, &node) {
                // Each instance has objects of its own, which differ without anyone's setting them.
                let default = untouched.get(&name);
                let is_comparable = default.is_nil() || default.get_type() != VariantType::OBJECT;
                if is_comparable && default != node.get(&name) {
                    suspects.accuse(view, &name);
                }
            }
            untouched.free();

            // What its own `_ready` sets is set again when it is rebuilt.
            let instance = view.instance;
            let watch_from_here = Callable::from_fn("watch_undeclared", move |_| {
                if let Some((stage, view)) = super::cast::binding_of(instance) {
                    stage.undeclared.iter().for_each(|suspects| suspects.watch(&view));
                }
            });
            node.connect_flags("ready", &watch_from_here, ConnectFlags::ONE_SHOT);
        }
    }
}
