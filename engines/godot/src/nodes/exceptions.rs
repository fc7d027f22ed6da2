//! The nodes that a body or a ray passes through. Scripts often name them in `_ready`, before the match has started.

use detsim::physics::NodeId;
use godot::prelude::*;

use super::LiveMut;
use super::property::{Own, Physical};
use super::value::node_in;
use crate::mistake::Outcome;
use crate::space::Space;
use crate::stage::access;

pub fn set<C: Physical>(node: &C, action: &str, other: &Variant, is_excepted: bool) {
    if access::is_bound(node.id()) {
        node.write(action, |live| write(live, live.read().id_of(other)?, is_excepted));
    } else if let Some(other) = node.checked(action, node_in(other)) {
        let mut exceptions = node.own().exceptions.borrow_mut();
        exceptions.retain(|&listed| listed != other.instance_id());
        exceptions.extend(is_excepted.then(|| other.instance_id()));
    }
}

/// Those that it was given outside a match, and that still exist.
pub fn own_nodes(own: &Own) -> Array<Gd<Node>> {
    own.exceptions.borrow().iter().filter_map(|&id| Gd::try_from_instance_id(id).ok()).collect()
}

pub fn write_own<D: Space>(own: &Own, live: &mut LiveMut<D>) -> Outcome {
    for other in own_nodes(own).iter_shared() {
        let id = live.read().id_of(&other.to_variant());
        id.and_then(|id| write(live, id, true)).map_err(|mistake| mistake.about("its exceptions"))?;
    }
    Ok(())
}

fn write<D: Space>(live: &mut LiveMut<D>, other: NodeId, is_excepted: bool) -> Outcome {
    if let Ok(mut ray) = live.world.ray_cast_node_mut(live.id) {
        return Ok(ray.configure(|settings| {
            settings.exceptions.retain(|&listed| listed != other);
            settings.exceptions.extend(is_excepted.then_some(other));
        })?);
    }
    let mut body = live.body()?;
    Ok(if is_excepted {
        body.add_collision_exception_with(other)
    } else {
        body.remove_collision_exception_with(other)
    }?)
}
