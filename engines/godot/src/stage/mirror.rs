//! Keeps the transform of a `Node2D` or `Node3D` and that of its node in the world in step.

use detsim::d2::{Fx, Vector};
use detsim::physics::{NodeId, NodeType, ProcessMode, World};
use godot::prelude::*;

use super::draw::Drawing;
use super::{Cast, Part};
use crate::mistake::{Mistake, Outcome};
use crate::nodes::LiveMut;
use crate::space::{Space, Transform};
use crate::state::{Body, MatchState};

/// A scripted move that is this many times as long as the one before is a jump, and is not interpolated.
const JUMP_FACTOR: i32 = 4;

/// A [`Mirror`] of either dimension.
pub trait AnyMirror {
    /// Returns the other nodes of the world that its part is made of.
    fn bind(&mut self, state: &MatchState) -> Vec<Body>;
    fn connect(&mut self, state: &mut MatchState, cast: &Cast) -> Outcome;
    /// Takes in the transform that a script has given the node. That of a newborn is where it starts, and no motion.
    fn pull(&mut self, state: &mut MatchState, is_newborn: bool) -> Outcome;
    /// Takes in its other changes.
    fn pull_part(&mut self, state: &mut MatchState) -> Outcome;
    /// Whether the world has moved it since the node was last written.
    fn is_behind(&self, state: &MatchState) -> bool;
    /// Gives the node the world's transform.
    fn follow(&mut self, state: &MatchState);
    /// Makes the node agree with the world in all things. Returns whether something else had changed it.
    fn show(&mut self, state: &MatchState) -> bool;
    fn set_process_mode(&self, state: &mut MatchState, mode: ProcessMode);
    fn end_tick(&mut self);
    /// Gives the node the very floats that it came with. Converting those that the world gave it would round again.
    fn release(&mut self);
    fn draw(&mut self, state: &MatchState, drawing: &mut Drawing);
    fn state_variables(&self) -> &'static [&'static str];
}

pub struct Mirror<D: Space> {
    node: Gd<D::Node>,
    id: NodeId,
    part: Option<Box<dyn Part<D>>>,
    others: Vec<NodeId>,
    /// The world's local transform, if the node was last given that and not a drawn one.
    shown: Option<Transform<D>>,
    /// What the node was last given. Any difference from this is a script's doing.
    written: D::Placement,
    /// What it had before it joined the match.
    original: D::Placement,
    /// Its local transform after each of the last three ticks, the newest first.
    history: [Option<Transform<D>>; 3],
}

impl<D: Space> Mirror<D> {
    pub fn new(node: Gd<D::Node>, id: NodeId, part: Option<Box<dyn Part<D>>>) -> Self {
        let original = D::placement(&node);
        Self { written: original, original, node, id, part, others: Vec::new(), shown: None, history: [None; 3] }
    }

    /// `None` for a joint, which has no transform of its own, and may have been freed with its bodies.
    fn transform(&self, state: &MatchState) -> Option<Transform<D>> {
        let node = D::world(state).node(self.id).ok()?;
        (node.node_type() != NodeType::Joint).then(|| node.transform())
    }

    fn save_cells(&self, state: &mut MatchState) {
        if let Some(cells) = self.part.as_ref().and_then(|part| part.cells()) {
            state.tile_maps.insert(D::body(self.id), cells.clone());
        }
    }

    fn write(&mut self, transform: &Transform<D>) {
        D::place(&mut self.node, D::to_placement(transform));
        // Godot changes some values, such as a scale of 0.
        self.written = D::placement(&self.node);
    }

    /// The world interpolates only what it moves itself. This does the same for what a script moves steadily.
    fn between_scripted_moves(&self, alpha: Fx) -> Option<Transform<D>> {
        let [Some(last), Some(previous), Some(earlier)] = self.history else { return None };
        let is_steady = last.position.distance_to(previous.position)
            <= previous.position.distance_to(earlier.position) * JUMP_FACTOR;
        let has_kept_moving = last != previous && previous != earlier;
        (has_kept_moving && is_steady)
            .then(|| Transform::<D>::new(previous.pose().lerp(&last.pose(), alpha), last.scale))
    }
}

/// Has every body of a subtree be where it is going at once, without sweeping or pushing anything on the way.
fn end_moves<D: Space>(world: &mut World<D>, top: NodeId) -> Outcome {
    let mut ids = vec![top];
    while let Some(id) = ids.pop() {
        ids.extend(world.node(id)?.children());
        if let Ok(mut body) = world.body_mut(id) {
            body.teleport_to_pose(body.global_transform().pose())?;
        }
    }
    Ok(())
}

impl<D: Space> AnyMirror for Mirror<D> {
    fn bind(&mut self, state: &MatchState) -> Vec<Body> {
        self.others = self.part.as_mut().map(|part| part.bind(D::world(state), self.id)).unwrap_or_default();
        self.others.iter().copied().map(D::body).collect()
    }

    fn connect(&mut self, state: &mut MatchState, cast: &Cast) -> Outcome {
        self.save_cells(state);
        let (world, extras) = D::physics_mut(state);
        let mut live = LiveMut { world, extras, id: self.id, cast: Some(cast) };
        self.part.as_mut().map_or(Ok(()), |part| part.connect(&mut live))
    }

    fn pull(&mut self, state: &mut MatchState, is_newborn: bool) -> Outcome {
        let placement = D::placement(&self.node);
        if D::is_same(&placement, &self.written) {
            return Ok(());
        }
        let Some(transform) = self.transform(state) else {
            D::place(&mut self.node, self.written);
            return Err(Mistake::new("a joint cannot be moved during a match"));
        };
        let outcome = D::edit(transform, self.written, placement)
            .and_then(|transform| Ok(D::world_mut(state).node_mut(self.id)?.set_transform(transform)?));
        let outcome = outcome.and_then(|()| if is_newborn { end_moves(D::world_mut(state), self.id) } else { Ok(()) });
        // The node is written again, so that a tick reads the same floats as it would after a rollback.
        self.shown = None;
        self.follow(state);
        outcome.map_err(|mistake| mistake.about("its transform"))
    }

    fn pull_part(&mut self, state: &mut MatchState) -> Outcome {
        let outcome = self.part.as_mut().map_or(Ok(()), |part| part.pull(D::world_mut(state), self.id));
        self.save_cells(state);
        outcome
    }

    fn is_behind(&self, state: &MatchState) -> bool {
        self.transform(state) != self.shown
    }

    fn follow(&mut self, state: &MatchState) {
        if let Some(transform) = self.transform(state).filter(|transform| self.shown != Some(*transform)) {
            self.write(&transform);
            self.shown = Some(transform);
        }
    }

    fn show(&mut self, state: &MatchState) -> bool {
        let was_moved = !D::is_same(&D::placement(&self.node), &self.written);
        if was_moved {
            D::place(&mut self.node, self.written);
        }
        self.follow(state);
        if self.history[0] != self.shown {
            self.history = [self.shown, None, None];
        }
        let cells = state.tile_maps.get(&D::body(self.id));
        self.part.as_mut().is_some_and(|part| part.show(D::world(state), self.id) | part.show_cells(cells)) || was_moved
    }

    fn set_process_mode(&self, state: &mut MatchState, mode: ProcessMode) {
        for &id in std::iter::once(&self.id).chain(&self.others) {
            if let Ok(mut node) = D::world_mut(state).node_mut(id) {
                node.set_process_mode(mode);
            }
        }
    }

    fn release(&mut self) {
        D::place(&mut self.node, self.original);
    }

    fn end_tick(&mut self) {
        self.history = [self.shown, self.history[0], self.history[1]];
    }

    fn draw(&mut self, state: &MatchState, drawing: &mut Drawing) {
        let (world, Some(local)) = (D::world(state), self.shown) else { return };
        let Ok(node) = world.node(self.id) else { return };
        let alpha = drawing.alpha;
        let (smoother, displaced) = drawing.of::<D>();
        let drawn_parent = node.parent().and_then(|parent| displaced.get(&parent).copied());
        let parent = || {
            let true_parent =
                || node.parent().and_then(|parent| world.node(parent).ok()).map(|it| it.global_transform());
            drawn_parent.or_else(true_parent).unwrap_or_default()
        };

        let drawn = if matches!(node.node_type(), NodeType::RigidBody | NodeType::CharacterBody) {
            let global = smoother.render_transform(world, self.id, alpha).ok();
            let global = global.filter(|global| drawn_parent.is_some() || *global != node.global_transform());
            global.map(|global| Transform::<D>::new(global.relative_to(&parent()).pose(), local.scale))
        } else {
            self.between_scripted_moves(alpha)
        };
        let has_children = node.children().next().is_some();
        if has_children && (drawn.is_some() || drawn_parent.is_some()) {
            displaced.insert(self.id, parent() * drawn.unwrap_or(local));
        }
        if let Some(drawn) = drawn {
            self.write(&drawn);
            self.shown = None;
        }
    }

    fn state_variables(&self) -> &'static [&'static str] {
        self.part.as_ref().map_or(&[], |part| part.state_variables())
    }
}
