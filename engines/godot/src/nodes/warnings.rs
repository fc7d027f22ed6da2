//! The configuration warnings that the editor shows beside a node. They read only Godot's own properties.

use std::iter::successors;

use godot::builtin::math::ApproxEq;
use godot::prelude::*;

pub const BOX_WITHOUT_BODY: &str = "A hitbox or hurtbox must be below a detsim body or area.";
pub const JOINT_WITHOUT_BODIES: &str = "A joint needs a body as its node_a or node_b.";
pub const SCALED_BOX: &str =
    "A hitbox or hurtbox cannot be scaled or mirrored. Change the size of its shape, and the facing of its body.";

const SHAPE_NODES: [&str; 3] = ["CollisionShape", "CollisionPolygon", "DetMeshCollision"];
const BODIES: [&str; 4] = ["DetStaticBody", "DetAnimatableBody", "DetRigidBody", "DetCharacterBody"];
const CONCAVE_SHAPES: [&str; 5] =
    ["ConcavePolygonShape", "SegmentShape", "HeightMapShape", "WorldBoundaryShape", "SeparationRayShape"];

/// The `2D` or `3D` of one of our classes.
fn dimension(node: &Gd<Node>) -> &'static str {
    if node.is_class("Node2D") { "2D" } else { "3D" }
}

fn is_one_of(object: &Object, stems: &[&str], dimension: &str) -> bool {
    stems.iter().any(|stem| object.is_class(&format!("{stem}{dimension}")))
}

fn shape_nodes(node: &Gd<Node>) -> Vec<Gd<Node>> {
    node.get_children().iter_shared().filter(|child| is_one_of(child, &SHAPE_NODES, dimension(node))).collect()
}

fn missing_shape(node: &Gd<Node>) -> String {
    let dimension = dimension(node);
    format!(
        "It has no shape, so it touches nothing. Add a CollisionShape{dimension} or CollisionPolygon{dimension} child."
    )
}

fn concave_shapes(node: &Gd<Node>) -> Vec<String> {
    let is_concave = |child: &Gd<Node>| {
        let shape = child.get("shape").try_to::<Gd<Object>>();
        let has_segments = child.get("build_mode").try_to::<i64>().is_ok_and(|mode| mode == 1);
        has_segments || shape.is_ok_and(|shape| is_one_of(&shape, &CONCAVE_SHAPES, dimension(node)))
    };
    let warn =
        |child: Gd<Node>| format!("{} is concave or flat, so it is ignored here. Use convex shapes.", child.get_name());
    shape_nodes(node).into_iter().filter(is_concave).map(warn).collect()
}

/// A fighter or a projectile may do with boxes alone.
pub fn of_body(node: &Gd<Node>) -> Vec<String> {
    let has_boxes = ["DetHitbox", "DetHurtbox"].iter().any(|stem| {
        let class = format!("{stem}{}", dimension(node));
        !node.find_children_ex("*").type_(&class).owned(false).done().is_empty()
    });
    let has_pushbox = node.get("pushbox_size").booleanize();
    let is_bare = shape_nodes(node).is_empty() && !has_boxes && !has_pushbox;
    is_bare.then(|| missing_shape(node)).into_iter().collect()
}

pub fn of_moving_body(node: &Gd<Node>) -> Vec<String> {
    let is_frozen = node.get("freeze").booleanize();
    [of_body(node), if is_frozen { Vec::new() } else { concave_shapes(node) }].concat()
}

pub fn of_box(node: &Gd<Node>) -> Vec<String> {
    let is_object = |above: &Gd<Node>| is_body(above, node) || is_one_of(above, &["DetArea"], dimension(node));
    // The root of a scene gets its body where the scene is used.
    let is_stray =
        node.get_owner().is_some() && !successors(node.get_parent(), |it| it.get_parent()).any(|it| is_object(&it));
    let is_scaled = |part: &Gd<Node>| match part.clone().try_cast::<Node2D>() {
        Ok(flat) => !flat.get_scale().approx_eq(&Vector2::ONE),
        Err(part) => part.try_cast::<Node3D>().is_ok_and(|solid| !solid.get_scale().approx_eq(&Vector3::ONE)),
    };
    let shapes = shape_nodes(node);
    let mut warnings = concave_shapes(node);
    warnings.extend(is_stray.then(|| BOX_WITHOUT_BODY.into()));
    warnings.extend(shapes.is_empty().then(|| missing_shape(node)));
    warnings.extend(shapes.iter().chain([node]).any(is_scaled).then(|| SCALED_BOX.into()));
    warnings
}

/// Whether a node is a body of the same dimension as `beside`.
fn is_body(node: &Gd<Node>, beside: &Gd<Node>) -> bool {
    is_one_of(node, &BODIES, dimension(beside))
}

/// The body that a joint's `node_a` or `node_b` names; `None` if that is empty.
pub fn joined_body(joint: &Gd<Node>, property: &str) -> Result<Option<Gd<Node>>, String> {
    let path: NodePath = joint.get(property).try_to().unwrap_or_default();
    if path.is_empty() {
        return Ok(None);
    }
    let body = joint.get_node_or_null(&path).filter(|body| is_body(body, joint));
    body.map(Some)
        .ok_or_else(|| format!("{property} must be a detsim {} body, which \"{path}\" is not.", dimension(joint)))
}

pub fn of_joint(node: &Gd<Node>) -> Vec<String> {
    match [joined_body(node, "node_a"), joined_body(node, "node_b")] {
        [Ok(None), Ok(None)] => vec![JOINT_WITHOUT_BODIES.into()],
        [Ok(a), Ok(b)] if a == b => vec!["node_a and node_b must be different bodies.".into()],
        ends => ends.into_iter().filter_map(Result::err).collect(),
    }
}
