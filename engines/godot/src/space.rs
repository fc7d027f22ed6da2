//! What differs between 2D and 3D, so that the rest is written once.

use detsim::d2::{D2, Rot2, Vec2, Vector};
use detsim::d3::{D3, Vec3};
use detsim::physics::{Dimension, NodeId, World};
use godot::prelude::*;

use crate::mistake::Outcome;
use crate::nodes::{DetHit2D, DetHit3D, Extras, Report};
use crate::numbers::{Exact, from_basis, from_component, to_basis};
use crate::stage::Part;
use crate::state::{Body, MatchState};
use crate::{nodes, shapes};

/// A position, a rotation and a scale in fixed point.
pub type Transform<D> = detsim::fixmath::Transform<<D as Dimension>::Rotation>;

pub trait Space: Dimension<Vector: Exact, Angular: Exact> {
    /// `Node2D` or `Node3D`.
    type Node: Inherits<Node>;
    /// A node's local transform, in the form in which Godot keeps it without rounding.
    type Placement: Copy;
    const UNMOVED: Self::Placement;

    fn world(state: &MatchState) -> &World<Self>;
    fn world_mut(state: &mut MatchState) -> &mut World<Self>;
    fn extras(state: &MatchState) -> &Extras<Self>;
    fn physics_mut(state: &mut MatchState) -> (&mut World<Self>, &mut Extras<Self>);
    /// A `DetHit2D` or a `DetHit3D`.
    fn new_hit(report: Report<Self>) -> Variant;
    fn body(id: NodeId) -> Body;
    fn id_in(body: Body) -> Option<NodeId>;

    /// What a node is to the physics; `None` if it only groups others.
    fn part(node: &Gd<Node>) -> Option<Box<dyn Part<Self>>>;
    fn is_top_level(node: &Gd<Self::Node>) -> bool;

    fn placement(node: &Gd<Self::Node>) -> Self::Placement;
    /// Bit for bit. `==` takes −0 for 0, and a script that copies one into its state would hash differently.
    fn is_same(first: &Self::Placement, second: &Self::Placement) -> bool;
    fn place(node: &mut Gd<Self::Node>, placement: Self::Placement);
    fn to_placement(transform: &Transform<Self>) -> Self::Placement;

    /// Applies to a transform only what differs between two placements. The rest keeps its finer fixed-point value.
    fn edit(transform: Transform<Self>, from: Self::Placement, to: Self::Placement) -> Outcome<Transform<Self>>;
}

fn have_same_bits<const N: usize>(first: [f32; N], second: [f32; N]) -> bool {
    first.map(f32::to_bits) == second.map(f32::to_bits)
}

fn edit_components<V: Vector, const N: usize>(vector: V, from: [f32; N], to: [f32; N]) -> Outcome<V> {
    let mut components: [_; N] = std::array::from_fn(|axis| vector.axis(axis));
    for axis in (0..N).filter(|&axis| from[axis] != to[axis]) {
        components[axis] = from_component(to[axis])?;
    }
    Ok(V::from_fn(|axis| components[axis]))
}

/// A `Node2D` works its matrix out with the system's sine, so only these three are the same on every machine.
#[derive(Clone, Copy)]
pub struct FlatPlacement {
    position: Vector2,
    rotation: f32,
    scale: Vector2,
}

impl Space for D2 {
    type Node = Node2D;
    type Placement = FlatPlacement;
    const UNMOVED: FlatPlacement = FlatPlacement { position: Vector2::ZERO, rotation: 0.0, scale: Vector2::ONE };

    fn world(state: &MatchState) -> &World<Self> {
        &state.world_2d
    }

    fn world_mut(state: &mut MatchState) -> &mut World<Self> {
        &mut state.world_2d
    }

    fn extras(state: &MatchState) -> &Extras<Self> {
        &state.extras_2d
    }

    fn physics_mut(state: &mut MatchState) -> (&mut World<Self>, &mut Extras<Self>) {
        (&mut state.world_2d, &mut state.extras_2d)
    }

    fn new_hit(report: Report<Self>) -> Variant {
        DetHit2D::new(report).to_variant()
    }

    fn body(id: NodeId) -> Body {
        Body::Flat(id)
    }

    fn id_in(body: Body) -> Option<NodeId> {
        if let Body::Flat(id) = body { Some(id) } else { None }
    }

    fn part(node: &Gd<Node>) -> Option<Box<dyn Part<Self>>> {
        nodes::part_2d(node).or_else(|| shapes::part_2d(node))
    }

    fn is_top_level(node: &Gd<Node2D>) -> bool {
        node.is_set_as_top_level()
    }

    fn placement(node: &Gd<Node2D>) -> FlatPlacement {
        FlatPlacement { position: node.get_position(), rotation: node.get_rotation(), scale: node.get_scale() }
    }

    fn is_same(first: &FlatPlacement, second: &FlatPlacement) -> bool {
        let numbers = |it: &FlatPlacement| [it.position.x, it.position.y, it.rotation, it.scale.x, it.scale.y];
        have_same_bits(numbers(first), numbers(second))
    }

    fn place(node: &mut Gd<Node2D>, placement: FlatPlacement) {
        // Each setter rebuilds the matrix, which costs far more than a look.
        let present = Self::placement(node);
        if !have_same_bits(present.position.to_array(), placement.position.to_array()) {
            node.set_position(placement.position);
        }
        if !have_same_bits([present.rotation], [placement.rotation]) {
            node.set_rotation(placement.rotation);
        }
        if present.scale != placement.scale {
            node.set_scale(placement.scale);
        }
    }

    fn to_placement(transform: &Transform<Self>) -> FlatPlacement {
        let (position, scale) = (transform.position.to_godot(), transform.scale.to_godot());
        FlatPlacement { position, rotation: transform.rotation.angle().to_f32(), scale }
    }

    fn edit(mut transform: Transform<Self>, from: FlatPlacement, to: FlatPlacement) -> Outcome<Transform<Self>> {
        transform.position = edit_components(transform.position, from.position.to_array(), to.position.to_array())?;
        transform.scale = edit_components::<Vec2, 2>(transform.scale, from.scale.to_array(), to.scale.to_array())?;
        if from.rotation != to.rotation {
            transform.rotation = Rot2::from_angle(from_component(to.rotation)?);
        }
        Ok(transform)
    }
}

impl Space for D3 {
    type Node = Node3D;
    type Placement = Transform3D;
    const UNMOVED: Transform3D = Transform3D::IDENTITY;

    fn world(state: &MatchState) -> &World<Self> {
        &state.world_3d
    }

    fn world_mut(state: &mut MatchState) -> &mut World<Self> {
        &mut state.world_3d
    }

    fn extras(state: &MatchState) -> &Extras<Self> {
        &state.extras_3d
    }

    fn physics_mut(state: &mut MatchState) -> (&mut World<Self>, &mut Extras<Self>) {
        (&mut state.world_3d, &mut state.extras_3d)
    }

    fn new_hit(report: Report<Self>) -> Variant {
        DetHit3D::new(report).to_variant()
    }

    fn body(id: NodeId) -> Body {
        Body::Solid(id)
    }

    fn id_in(body: Body) -> Option<NodeId> {
        if let Body::Solid(id) = body { Some(id) } else { None }
    }

    fn part(node: &Gd<Node>) -> Option<Box<dyn Part<Self>>> {
        nodes::part_3d(node).or_else(|| shapes::part_3d(node))
    }

    fn is_top_level(node: &Gd<Node3D>) -> bool {
        node.is_set_as_top_level()
    }

    fn placement(node: &Gd<Node3D>) -> Transform3D {
        node.get_transform()
    }

    fn is_same(first: &Transform3D, second: &Transform3D) -> bool {
        let vectors = |it: &Transform3D| it.basis.rows.into_iter().chain([it.origin]).map(|vector| vector.to_array());
        vectors(first).zip(vectors(second)).all(|(first, second)| have_same_bits(first, second))
    }

    fn place(node: &mut Gd<Node3D>, placement: Transform3D) {
        node.set_transform(placement);
    }

    fn to_placement(transform: &Transform<Self>) -> Transform3D {
        Transform3D::new(to_basis(transform.rotation, transform.scale), transform.position.to_godot())
    }

    fn edit(mut transform: Transform<Self>, from: Transform3D, to: Transform3D) -> Outcome<Transform<Self>> {
        transform.position =
            edit_components::<Vec3, 3>(transform.position, from.origin.to_array(), to.origin.to_array())?;
        if from.basis != to.basis {
            (transform.rotation, transform.scale) = from_basis(to.basis, transform.scale)?;
        }
        Ok(transform)
    }
}
