//! How a physics node reaches the world of its match. Mistakes are reported here, and give `None`.

use std::iter::successors;
use std::rc::Rc;

use detsim::physics::{NodeId, World};
use godot::prelude::*;

use super::cast::binding_of;
use super::view::View;
use super::{Cast, Phase, Stage};
use crate::mistake::{Mistake, Outcome, reported};
use crate::space::Space;

fn busy() -> Mistake {
    Mistake::new("the physics cannot be used from a notification that it has caused")
}

/// Whether a node is in a match. If not, its properties are its own fields, which a match starts from.
pub fn is_bound(node: InstanceId) -> bool {
    binding_of(node).is_some()
}

/// Reads a node's part of the world, in or between ticks. It gives `None` in silence if the node has none now.
pub fn read<D: Space, R>(node: InstanceId, work: impl FnOnce(&World<D>, NodeId, &Cast) -> Outcome<R>) -> Option<R> {
    let (stage, view) = binding_of(node)?;
    let id = D::id_in(view.place.body)?;
    let state = reported(node, stage.state.try_borrow().map_err(|_| busy()))?;
    let world = D::world(&state);
    world.contains(id).then(|| reported(node, work(world, id, &stage.cast)))?
}

/// Changes a node's part of the world, in a tick. `action` names the method or property, for errors.
pub fn write<D: Space, R>(
    node: InstanceId,
    action: &str,
    work: impl FnOnce(&mut World<D>, NodeId, &Cast) -> Outcome<R>,
) -> Option<R> {
    change(node, action, false, work)
}

/// The same for a call that moves a node or looks around it, and so needs the transforms that scripts have set.
pub fn write_motion<D: Space, R>(
    node: InstanceId,
    action: &str,
    work: impl FnOnce(&mut World<D>, NodeId, &Cast) -> Outcome<R>,
) -> Option<R> {
    change(node, action, true, work)
}

fn change<D: Space, R>(
    node: InstanceId,
    action: &str,
    is_motion: bool,
    work: impl FnOnce(&mut World<D>, NodeId, &Cast) -> Outcome<R>,
) -> Option<R> {
    let Some((stage, view)) = binding_of(node) else {
        // A node that is being rebuilt runs its `_ready` again.
        if Stage::current().is_none_or(|stage| stage.phase() != Phase::Loading) {
            Mistake::new(format!("{action} needs the node to be below a DetSession that has started"))
                .at(node)
                .report();
        }
        return None;
    };
    let id = D::id_in(view.place.body)?;
    if !reported(node, stage.may_change(action))? || !view.is_alive.get() {
        return None;
    }
    reported(node, stage.state.try_borrow_mut().map(drop).map_err(|_| busy()))?;

    // An impulse at a point depends on where a script has just put the body.
    stage.pull(&view);
    if is_motion {
        relatives::<D>(&stage, &view, id).iter().for_each(|relative| stage.pull(relative));
    }
    let outcome = work(D::world_mut(&mut stage.state.borrow_mut()), id, &stage.cast);
    view.with_mirror(|mirror| mirror.follow(&stage.state.borrow()));
    if is_motion {
        stage.follow_first_motion();
    }
    reported(node, outcome.map_err(|mistake| mistake.about(action)))
}

/// Its ancestors, which place it, and its children, which give it its shape.
fn relatives<D: Space>(stage: &Stage, view: &View, id: NodeId) -> Vec<Rc<View>> {
    let parent = |view: &View| stage.cast.get(view.place.parent?);
    let mut found: Vec<_> = successors(parent(view), |view| parent(view)).collect();
    if let Ok(node) = D::world(&stage.state.borrow()).node(id) {
        found.extend(node.children().filter_map(|child| stage.cast.view_of_body(D::body(child))));
    }
    found
}

/// Reads the world of the match that is in a tick, or was last. `action` names the query, for errors.
pub fn query<D: Space, R>(action: &str, work: impl FnOnce(&World<D>, &Stage) -> Outcome<R>) -> Option<R> {
    let outcome = Stage::current().ok_or_else(|| Mistake::new("no DetSession has started")).and_then(|stage| {
        let state = stage.state.try_borrow().map_err(|_| busy())?;
        work(D::world(&state), &stage)
    });
    outcome.map_err(|mistake| mistake.about(action).report()).ok()
}
