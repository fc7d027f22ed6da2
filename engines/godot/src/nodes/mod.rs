//! The physics nodes. Each class is written once, as a table that `class.rs` turns into a 2D and a 3D class.

// Each of these has macros for those that follow.
#[macro_use]
mod class;
#[macro_use]
mod combat;
#[macro_use]
mod joint;
#[macro_use]
mod material;
#[macro_use]
mod object;

mod area;
mod boxes;
mod character;
mod collision;
mod debug_draw;
mod euler;
mod exceptions;
mod extras;
mod filter;
mod fixed;
mod hit;
mod joints;
mod live;
mod property;
mod queries;
mod ray;
mod rigid;
mod value;
mod warnings;

use detsim::d2::D2;
use detsim::d3::D3;
use detsim::physics::Signal;
pub use extras::Extras;
use godot::prelude::*;
pub use hit::{DetHit2D, DetHit3D, Report, announce_hit};
pub use live::{Live, LiveMut};
use property::part;

use crate::space::Space;
use crate::stage::{Cast, Part, access};
use crate::state::MatchState;
use crate::tick::DetTick;

/// What the tables of classes use.
mod prelude {
    pub use detsim::fixmath::{Fx, Rotation, Vector};
    pub use detsim::physics::*;
    pub use detsim::snapshot::State;
    pub use godot::obj::{NewGd, WithBaseField};
    pub use godot::prelude::{
        Array, Base, Callable, GString, Gd, GodotClass, InstanceId, Node, Node2D, Node3D, PackedStringArray,
        PhantomVar, ToGodot, VarDictionary, Variant, Vector3, godot_api,
    };

    pub use super::property::{Access, Done, Own, Physical, Property, Recipe};
    pub(super) use super::value::choice;
    pub use super::value::{Layers, Value, exact, hit_types, layer_bit, node_in, whole};
    pub use super::{DetHit2D, DetHit3D, Extras, Live, LiveMut};
    pub(super) use super::{dictionary, emit, euler, exceptions, existing, material, warnings};
    pub use crate::mistake::{Mistake, Outcome};
    pub use crate::numbers::Exact;
    pub use crate::space::Space;
    pub use crate::stage::access;
}

/// The part of a node, by the name of its class.
macro_rules! part_of {
    ($node:ident, $dim:tt, $($module:ident::$class:ident),* $(,)?) => {
        pastey::paste! {
            match $node.get_class().to_string().as_str() {
                $(stringify!([<$class $dim>]) => part::<$module::[<$class $dim>]>($node),)*
                _ => None,
            }
        }
    };
}

/// The classes of both dimensions, and then any others.
macro_rules! any_part {
    ($node:ident, $dim:tt, $($others:tt)*) => {
        part_of!(
            $node, $dim,
            fixed::DetStaticBody, fixed::DetAnimatableBody, rigid::DetRigidBody, character::DetCharacterBody,
            area::DetArea, boxes::DetHitbox, boxes::DetHurtbox, ray::DetRayCast,
            joints::DetPinJoint, joints::DetWeldJoint, joints::DetSliderJoint, joints::DetRopeJoint, joints::DetSpringJoint,
            $($others)*
        )
    };
}

pub fn part_2d(node: &Gd<Node>) -> Option<Box<dyn Part<D2>>> {
    any_part!(node, 2D, joints::DetGrooveJoint, joints::DetDampedSpringJoint)
}

pub fn part_3d(node: &Gd<Node>) -> Option<Box<dyn Part<D3>>> {
    any_part!(node, 3D, joints::DetHingeJoint, joints::DetConeTwistJoint)
}

/// Tells the world what the nodes keep beside it.
pub fn prepare_step<D: Space>(state: &mut MatchState, cast: &Cast) {
    let (world, extras) = D::physics_mut(state);
    rigid::apply_loads(world, extras);
    // A box that has been despawned is still listed here, so its body's set is renewed.
    boxes::update_sets(world, extras, cast);
    extras.forget_freed(world);
}

/// Emits a signal of the world on its Godot node. The state is not borrowed, so handlers may use it.
pub fn announce_signal<D: Space>(signal: Signal, cast: &Cast) {
    let (node, name, other) = match signal {
        Signal::BodyEntered { node, other } => (node, "body_entered", Some(other)),
        Signal::BodyExited { node, other } => (node, "body_exited", Some(other)),
        Signal::AreaEntered { node, other } => (node, "area_entered", Some(other)),
        Signal::AreaExited { node, other } => (node, "area_exited", Some(other)),
        Signal::JointBroken { node } => (node, "broken", None),
        Signal::SleepingStateChanged { node } => (node, "sleeping_state_changed", None),
        _ => return,
    };
    let other = other.map(|other| cast.node_of::<D>(other).to_variant());
    emit(cast.node_of::<D>(node), name, other.as_slice());
}

fn emit(node: Option<Gd<Node>>, signal: &str, arguments: &[Variant]) {
    if let Some(mut node) = node {
        node.emit_signal(signal, arguments);
    }
}

fn existing(node: Option<InstanceId>) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(node?).ok()
}

fn dictionary<const N: usize>(entries: [(&str, Variant); N]) -> VarDictionary {
    let mut dictionary = VarDictionary::new();
    for (key, value) in entries {
        dictionary.set(&key.to_variant(), &value);
    }
    dictionary
}

fn queue_free(mut node: Gd<Node>) {
    if access::is_bound(node.instance_id()) { DetTick::despawn(Some(node)) } else { node.queue_free() }
}
