//! Godot's four shape nodes.

use detsim::d2::{self, D2};
use detsim::d3::{self, D3, vec3};
use godot::classes::collision_polygon_2d::BuildMode;
use godot::classes::{CollisionPolygon2D, CollisionPolygon3D, CollisionShape2D, CollisionShape3D};
use godot::prelude::*;

use super::cache::Watch;
use super::collider::{ShapeNode, Switches};
use super::{flat, solid};
use crate::mistake::{Mistake, Outcome};
use crate::numbers::from_component;

/// A node's resource, if it has one.
type Watched = Option<(InstanceId, Watch)>;

fn is_unchanged<T: GodotClass>(resource: Option<Gd<T>>, watched: &Watched) -> bool {
    match (resource, watched) {
        (Some(resource), Some((id, watch))) => resource.instance_id_unchecked() == *id && !watch.is_edited(),
        (resource, watched) => resource.is_none() && watched.is_none(),
    }
}

/// Godot copies an array when it is written to, so two that share their memory are equal.
fn is_same(polygon: &PackedVector2Array, other: &PackedVector2Array) -> bool {
    std::ptr::eq(polygon.as_slice(), other.as_slice()) || polygon == other
}

fn no_shape() -> Mistake {
    Mistake::new("it has no shape. Give it one in the inspector, or before it joins the match")
}

impl ShapeNode<D2> for CollisionShape2D {
    type Source = Watched;

    fn source(node: &Gd<Self>) -> Watched {
        node.get_shape().map(|shape| (shape.instance_id(), flat::watch(&shape)))
    }

    fn still_has(node: &Gd<Self>, source: &Watched) -> bool {
        is_unchanged(node.get_shape(), source)
    }

    fn pieces(node: &Gd<Self>) -> Outcome<Vec<d2::Shape>> {
        flat::pieces_2d(&node.get_shape().ok_or_else(no_shape)?)
    }

    fn switches(node: &Gd<Self>) -> Switches {
        Switches { is_disabled: node.is_disabled(), is_one_way: node.is_one_way_collision_enabled() }
    }

    fn set_switches(node: &mut Gd<Self>, switches: Switches) {
        node.set_disabled(switches.is_disabled);
        node.set_one_way_collision(switches.is_one_way);
    }
}

impl ShapeNode<D2> for CollisionPolygon2D {
    type Source = (PackedVector2Array, BuildMode);

    fn source(node: &Gd<Self>) -> Self::Source {
        (node.get_polygon(), node.get_build_mode())
    }

    fn still_has(node: &Gd<Self>, (polygon, mode): &Self::Source) -> bool {
        is_same(&node.get_polygon(), polygon) && node.get_build_mode() == *mode
    }

    fn pieces(node: &Gd<Self>) -> Outcome<Vec<d2::Shape>> {
        let outline = flat::points(&node.get_polygon())?;
        Ok(match (node.get_build_mode(), &outline[..]) {
            (BuildMode::SOLIDS, _) => d2::Shape::convex_pieces(outline)?,
            (_, [] | [_]) => Vec::new(),
            (_, &[a, b]) => vec![d2::Shape::segment(a, b)],
            _ => vec![d2::Shape::closed_polylines(&[outline])],
        })
    }

    fn switches(node: &Gd<Self>) -> Switches {
        Switches { is_disabled: node.is_disabled(), is_one_way: node.is_one_way_collision_enabled() }
    }

    fn set_switches(node: &mut Gd<Self>, switches: Switches) {
        node.set_disabled(switches.is_disabled);
        node.set_one_way_collision(switches.is_one_way);
    }
}

impl ShapeNode<D3> for CollisionShape3D {
    type Source = Watched;

    fn source(node: &Gd<Self>) -> Watched {
        node.get_shape().map(|shape| (shape.instance_id(), solid::watch(&shape)))
    }

    fn still_has(node: &Gd<Self>, source: &Watched) -> bool {
        is_unchanged(node.get_shape(), source)
    }

    fn pieces(node: &Gd<Self>) -> Outcome<Vec<d3::Shape>> {
        Ok(vec![solid::bake_3d(&node.get_shape().ok_or_else(no_shape)?)?])
    }

    fn switches(node: &Gd<Self>) -> Switches {
        Switches { is_disabled: node.is_disabled(), is_one_way: false }
    }

    fn set_switches(node: &mut Gd<Self>, switches: Switches) {
        node.set_disabled(switches.is_disabled);
    }
}

impl ShapeNode<D3> for CollisionPolygon3D {
    type Source = (PackedVector2Array, f32);

    fn source(node: &Gd<Self>) -> Self::Source {
        (node.get_polygon(), node.get_depth())
    }

    fn still_has(node: &Gd<Self>, (polygon, depth): &Self::Source) -> bool {
        is_same(&node.get_polygon(), polygon) && node.get_depth() == *depth
    }

    fn pieces(node: &Gd<Self>) -> Outcome<Vec<d3::Shape>> {
        let half_depth = from_component(node.get_depth())? / 2;
        let extruded = |corners: Vec<d2::Vec2>| {
            let ends = corners.into_iter().flat_map(|at| [-half_depth, half_depth].map(|z| vec3(at.x, at.y, z)));
            d3::Shape::convex_polygon(ends)
        };
        Ok(flat::convex_outlines(flat::points(&node.get_polygon())?)?.into_iter().map(extruded).collect())
    }

    fn switches(node: &Gd<Self>) -> Switches {
        Switches { is_disabled: node.is_disabled(), is_one_way: false }
    }

    fn set_switches(node: &mut Gd<Self>, switches: Switches) {
        node.set_disabled(switches.is_disabled);
    }
}
