//! How a physics node reaches the world of its match. Mistakes are reported here, and give `None`.

use std::iter::successors;
use std::rc::Rc;

use detsim::physics::{NodeId, World};
use godot::prelude::*;

use super::cast::binding_of;
use super::view::View;
use super::{Cast, Phase, Stage};
use crate::mistake::{Mistake, Outcome, reported};
use crate::nodes::{Live, LiveMut};
use crate::space::Space;

fn busy() -> Mistake {
    Mistake::new("the physics cannot be used from a notification that it has caused")
}

/// Whether a node is in a match. If not, its properties are its own fields, which a match starts from.
pub fn is_bound(node: InstanceId) -> bool {
    binding_of(node).is_some()
}

/// Reads a node's part of the world, in or between ticks. It gives `None` in silence if the node has none now.
pub fn read<D: Space, R>(node: InstanceId, work: impl FnOnce(&Live<D>) -> Outcome<R>) -> Option<R> {
    let (stage, view) = binding_of(node)?;
    let id = D::id_in(view.place.body)?;
    let state = reported(node, stage.state.try_borrow().map_err(|_| busy()))?;
    let live = Live { world: D::world(&state), extras: D::extras(&state), id, cast: Some(&stage.cast) };
    live.world.contains(id).then(|| reported(node, work(&live)))?
}

/// The same for a call that looks around a node, and so needs the transforms that scripts have set.
pub fn look<D: Space, R>(node: InstanceId, action: &str, work: impl FnOnce(&Live<D>) -> Outcome<R>) -> Option<R> {
    let (stage, view) = bound(node, action)?;
    if stage.can_pull() && view.is_alive.get() {
        stage.pull_around::<D>(&view);
    }
    read(node, |live| work(live).map_err(|mistake| mistake.about(action)))
}

/// Which nodes a change depends on, and may move.
#[derive(Clone, Copy)]
enum Reach {
    Itself,
    Relatives,
    All,
}

/// Changes a node's part of the world, in a tick. `action` names the method or property, for errors.
pub fn write<D: Space, R>(
    node: InstanceId,
    action: &str,
    work: impl FnOnce(&mut LiveMut<D>) -> Outcome<R>,
) -> Option<R> {
    change(node, action, Reach::Itself, work)
}

/// The same for a call that moves the node.
pub fn write_motion<D: Space, R>(
    node: InstanceId,
    action: &str,
    work: impl FnOnce(&mut LiveMut<D>) -> Outcome<R>,
) -> Option<R> {
    change(node, action, Reach::Relatives, work)
}

/// The same for a call that may move any other node. It costs a pass over them all.
pub fn write_with_others<D: Space>(node: InstanceId, action: &str, work: impl FnOnce(&mut LiveMut<D>) -> Outcome) {
    change(node, action, Reach::All, work);
}

fn bound(node: InstanceId, action: &str) -> Option<(Rc<Stage>, Rc<View>)> {
    let binding = binding_of(node);
    // A node that is being rebuilt runs its `_ready` again.
    if binding.is_none() && Stage::current().is_none_or(|stage| stage.phase() != Phase::Loading) {
        Mistake::new(format!("{action} needs the node to be below a DetSession that has started")).at(node).report();
    }
    binding
}

fn change<D: Space, R>(
    node: InstanceId,
    action: &str,
    reach: Reach,
    work: impl FnOnce(&mut LiveMut<D>) -> Outcome<R>,
) -> Option<R> {
    let (stage, view) = bound(node, action)?;
    let id = D::id_in(view.place.body)?;
    if !reported(node, stage.may_change(action))? || !view.is_alive.get() {
        return None;
    }
    reported(node, stage.state.try_borrow_mut().map(drop).map_err(|_| busy()))?;
    // A joint goes with its body.
    if !D::world(&stage.state.borrow()).contains(id) {
        return None;
    }

    // Even an impulse at a point depends on where a script has just put the body.
    match reach {
        Reach::Itself => stage.pull(&view),
        Reach::Relatives => stage.pull_around::<D>(&view),
        Reach::All => stage.pull_all(),
    }
    let mut state = stage.state.borrow_mut();
    let (world, extras) = D::physics_mut(&mut state);
    let outcome = work(&mut LiveMut { world, extras, id, cast: Some(&stage.cast) });
    drop(state);
    view.with_mirror(|mirror| mirror.follow(&stage.state.borrow()));
    match reach {
        Reach::Itself => {}
        Reach::Relatives => stage.follow_first_motion(),
        Reach::All => stage.follow_all(),
    }
    reported(node, outcome.map_err(|mistake| mistake.about(action)))
}

impl Stage {
    fn can_pull(&self) -> bool {
        self.phase() == Phase::Ticking && self.state.try_borrow_mut().is_ok()
    }

    fn pull_around<D: Space>(&self, view: &View) {
        self.pull(view);
        if let Some(id) = D::id_in(view.place.body) {
            relatives::<D>(self, view, id).iter().for_each(|relative| self.pull(relative));
        }
    }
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

/// Reads the world of the match that is in a tick, or was last. `method` is a class and a name, for errors.
pub fn query<D: Space, R>(method: [&str; 2], work: impl FnOnce(&World<D>, &Cast) -> Outcome<R>) -> Option<R> {
    with_current(method, |stage| {
        // The script that asks may have just moved its own node.
        if let Some(view) = ticking(stage).and_then(|node| stage.cast.view_of(node)).filter(|_| stage.can_pull()) {
            stage.pull_around::<D>(&view);
        }
        let state = stage.state.try_borrow().map_err(|_| busy())?;
        work(D::world(&state), &stage.cast)
    })
}

/// Changes that world's own settings, in a tick.
pub fn change_world<D: Space>(method: [&str; 2], work: impl FnOnce(&mut World<D>) -> Outcome) {
    with_current(method, |stage| {
        if !stage.may_change("it")? {
            return Ok(());
        }
        work(D::world_mut(&mut *stage.state.try_borrow_mut().map_err(|_| busy())?))
    });
}

fn ticking(stage: &Stage) -> Option<InstanceId> {
    stage.turn.borrow().ticking
}

/// Works on that match for a static class. A mistake names the node whose `_tick` is running, if one is.
pub fn with_current<R>(method: [&str; 2], work: impl FnOnce(&Stage) -> Outcome<R>) -> Option<R> {
    let stage = Stage::current();
    let outcome = stage.as_deref().ok_or_else(|| Mistake::new("no DetSession has started")).and_then(work);
    let outcome = outcome.map_err(|mistake| mistake.about(method.join(".")));
    match stage.as_deref().and_then(ticking) {
        Some(node) => reported(node, outcome),
        None => outcome.map_err(|mistake| mistake.report()).ok(),
    }
}
