//! A node that gives its parent shapes, such as a `CollisionShape2D`.
//!
//! The world's shapes must be children of their body. So a node of several pieces is its first piece, whose
//! `user_data` counts the siblings that follow it with the rest.

use std::marker::PhantomData;

use detsim::physics::{Builder, NodeId, World, kind};
use godot::prelude::*;

use crate::mistake::{Mistake, Outcome};
use crate::space::Space;
use crate::stage::{Part, Placing};

/// What a tick may change, besides the transform.
#[derive(Clone, Copy, PartialEq)]
pub struct Switches {
    pub is_disabled: bool,
    pub is_one_way: bool,
}

/// One class of such nodes.
pub trait ShapeNode<D: Space>: Inherits<Node> {
    /// What its geometry is made from, as it was at some moment.
    type Source;

    fn source(node: &Gd<Self>) -> Self::Source;
    /// This runs in every tick.
    fn still_has(node: &Gd<Self>, source: &Self::Source) -> bool;
    fn pieces(node: &Gd<Self>) -> Outcome<Vec<D::Shape>>;
    fn switches(node: &Gd<Self>) -> Switches;
    fn set_switches(node: &mut Gd<Self>, switches: Switches);
}

pub struct Collider<D: Space, N: ShapeNode<D>> {
    node: Gd<N>,
    /// As it was when the node entered the match, or its last change was reported.
    source: Option<N::Source>,
    later_pieces: Vec<NodeId>,
    dimension: PhantomData<D>,
}

impl<D: Space, N: ShapeNode<D>> Collider<D, N> {
    pub fn new(node: Gd<N>) -> Self {
        Self { node, source: None, later_pieces: Vec::new(), dimension: PhantomData }
    }
}

fn switches_in<D: Space>(world: &World<D>, id: NodeId) -> Outcome<Switches> {
    let shape = world.collision_shape(id)?;
    Ok(Switches { is_disabled: shape.is_disabled(), is_one_way: shape.is_one_way() })
}

impl<D: Space, N: ShapeNode<D>> Part<D> for Collider<D, N> {
    fn add(&mut self, world: &mut World<D>, placing: &Placing<D>) -> Outcome<NodeId> {
        let Switches { is_disabled, is_one_way } = N::switches(&self.node);
        let builder = |piece: D::Shape| {
            Builder::<D, kind::Shape>::new(detsim::physics::ShapeSource::Own(piece))
                .disabled(is_disabled)
                .one_way(is_one_way)
        };
        let mut pieces = N::pieces(&self.node)?.into_iter();
        let first = pieces.next().ok_or_else(|| Mistake::new("its shape encloses nothing"))?;
        let id = placing.add(world, builder(first).user_data(pieces.len() as u64))?;
        for piece in pieces {
            placing.add(world, builder(piece))?;
        }
        Ok(id)
    }

    fn bind(&mut self, world: &World<D>, id: NodeId) -> Vec<NodeId> {
        self.source = Some(N::source(&self.node));
        if let Ok(first) = world.node(id)
            && let Some(Ok(body)) = first.parent().map(|parent| world.node(parent))
        {
            let from_first = body.children().skip_while(|&sibling| sibling != id);
            self.later_pieces = from_first.skip(1).take(first.user_data() as usize).collect();
        }
        self.later_pieces.clone()
    }

    fn pull(&mut self, world: &mut World<D>, id: NodeId) -> Outcome {
        // It has left the world if it is being despawned.
        let Ok(present) = switches_in(world, id) else { return Ok(()) };
        let wanted = N::switches(&self.node);
        if wanted != present {
            for &piece in std::iter::once(&id).chain(&self.later_pieces) {
                let mut shape = world.collision_shape_mut(piece)?;
                shape.set_disabled(wanted.is_disabled);
                shape.set_one_way(wanted.is_one_way);
            }
        }
        if let Some(&second) = self.later_pieces.first() {
            let transform = world.node(id)?.transform();
            if world.node(second)?.transform() != transform {
                self.later_pieces.iter().try_for_each(|&piece| world.node_mut(piece)?.set_transform(transform))?;
            }
        }
        if self.source.as_ref().is_some_and(|source| !N::still_has(&self.node, source)) {
            self.source = Some(N::source(&self.node));
            return Err(Mistake::new(
                "its shape was edited or replaced during a match, which no rollback can undo, so the physics keeps the \
                 old one. Use two shapes and switch them with `disabled`, or scale the node",
            ));
        }
        Ok(())
    }

    fn show(&mut self, world: &World<D>, id: NodeId) -> bool {
        let differing = switches_in(world, id).ok().filter(|&switches| switches != N::switches(&self.node));
        differing.map(|switches| N::set_switches(&mut self.node, switches)).is_some()
    }
}
