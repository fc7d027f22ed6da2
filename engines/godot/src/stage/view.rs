//! One actor's node.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use detsim::snapshot::Shared;
use godot::prelude::*;

use super::mirror::AnyMirror;
use crate::mistake::{Mistake, Outcome};
use crate::state::{Body, Place};
use crate::timer::DetTimer;

/// The function in which a script plays a tick.
pub const TICK: &str = "_tick";
/// The function in which a script names its state.
pub const STATE_VARIABLES: &str = "_state_variables";

/// A declared variable's name, for Godot and for the state.
pub struct Variable {
    pub property: StringName,
    pub name: Rc<str>,
}

pub struct View {
    pub place: Shared<Place>,
    /// The nodes of the world that it is made of, besides that of its place.
    pub other_bodies: Vec<Body>,
    pub instance: InstanceId,
    node: Gd<Node>,
    mirror: RefCell<Option<Box<dyn AnyMirror>>>,
    pub variables: Vec<Variable>,
    /// The name of `_tick`, if its script has that.
    pub tick: Option<StringName>,
    pub timer: Option<Gd<DetTimer>>,
    /// False once it has been despawned. Its node then waits outside the tree, in case a rollback brings it back.
    pub is_alive: Cell<bool>,
    /// Whether its process mode, and those above it, let it tick.
    pub is_enabled: Cell<bool>,
    /// The objects that its undeclared variables refer to.
    pub references: RefCell<Vec<(StringName, InstanceId)>>,
    /// Where it stood among its siblings when it was despawned.
    pub index: Cell<i32>,
    /// A frame that it is missing from, once it has been despawned.
    pub gone_since: Cell<u32>,
}

impl View {
    pub fn new(mut node: Gd<Node>, place: Shared<Place>, mirror: Option<Box<dyn AnyMirror>>) -> Outcome<Self> {
        let timer = node.clone().try_cast::<DetTimer>().ok();
        let mut names = declared_variables(&mut node)?;
        names.extend(mirror.iter().flat_map(|mirror| mirror.state_variables()).map(ToString::to_string));
        names.extend(timer.iter().flat_map(|_| DetTimer::STATE_VARIABLES).map(ToString::to_string));
        names.sort();
        names.dedup();

        let tick = node.has_method(TICK).then(|| StringName::from(TICK));
        if tick.is_some() && node.get_method_argument_count(TICK) != 1 {
            return Err(Mistake::new("it must be written as func _tick(delta: float) -> void"));
        }
        let variable = |name: String| Variable { property: StringName::from(&name), name: name.into() };
        Ok(Self {
            place,
            other_bodies: Vec::new(),
            instance: node.instance_id(),
            node,
            mirror: RefCell::new(mirror),
            variables: names.into_iter().map(variable).collect(),
            tick,
            timer,
            is_alive: Cell::new(true),
            is_enabled: Cell::new(true),
            references: RefCell::default(),
            index: Cell::new(0),
            gone_since: Cell::new(0),
        })
    }

    pub fn bodies(&self) -> impl Iterator<Item = Body> {
        std::iter::once(self.place.body).filter(|&body| body != Body::None).chain(self.other_bodies.iter().copied())
    }

    /// `None` if a script has freed it, which ends the match.
    pub fn node(&self) -> Option<Gd<Node>> {
        self.node.is_instance_valid().then(|| self.node.clone())
    }

    pub fn with_mirror<R>(&self, work: impl FnOnce(&mut dyn AnyMirror) -> R) -> Option<R> {
        let mut mirror = self.mirror.try_borrow_mut().ok()?;
        let mirror = mirror.as_deref_mut().filter(|_| self.node.is_instance_valid())?;
        Some(work(mirror))
    }
}

fn declared_variables(node: &mut Gd<Node>) -> Outcome<Vec<String>> {
    if !node.has_method(STATE_VARIABLES) {
        return Ok(Vec::new());
    }
    let wrong_form = || Mistake::new("_state_variables() must take nothing, and return an array of names");
    let list = node.try_call(STATE_VARIABLES, &[]).map_err(|_| wrong_form())?;
    let items: Vec<Variant> = match list.try_to::<PackedStringArray>() {
        Ok(names) => names.as_slice().iter().map(ToGodot::to_variant).collect(),
        Err(_) => list.try_to::<AnyArray>().map_err(|_| wrong_form())?.iter_shared().collect(),
    };
    let check = |name: Variant| {
        if ![VariantType::STRING, VariantType::STRING_NAME].contains(&name.get_type()) {
            return Err(wrong_form());
        }
        let exists = name.evaluate(&node.to_variant(), VariantOperator::IN).is_some_and(|found| found.booleanize());
        if !exists {
            return Err(Mistake::new(format!("_state_variables() lists \"{name}\", and there is no such variable")));
        }
        // These are state already, and between ticks they hold what is drawn.
        let is_mirrored = ["position", "rotation", "scale", "transform", "basis", "quaternion", "rotation_degrees"]
            .contains(&name.to_string().trim_start_matches("global_"))
            && (node.is_class("Node2D") || node.is_class("Node3D"));
        Ok((!is_mirrored).then(|| name.to_string()))
    };
    items.into_iter().map(check).filter_map(Result::transpose).collect()
}
