//! What only 3D scene files have.

use detsim::d3::*;
use detsim::scene::Scene;
use serde_json::{Value, json};

use crate::meters::*;
use crate::properties::assert_same;

fn world_of(node: Value) -> Result<World, String> {
    let text = json!({ "format": 1, "dimension": 3, "nodes": [node] }).to_string();
    Scene::parse(&text).map(Scene::into_world).map_err(|error| error.to_string())
}

#[test]
fn shapes_have_the_documented_defaults() {
    let defaults = [
        ("box", Shape::cuboid(1, 1, 1)),
        ("sphere", Shape::sphere(Fx::HALF)),
        ("capsule", Shape::capsule(Fx::HALF, 2)),
        ("cylinder", Shape::cylinder(Fx::HALF, 2)),
        ("prism", Shape::prism(Fx::HALF, 2, 16)),
        ("concave_polygon", Shape::concave_polygon([])),
        ("height_map", Shape::height_map(2, 2, [0; 0])),
    ];
    for (name, shape) in defaults {
        let loaded = world_of(json!({ "type": "static_body", "shape": { "type": name } })).unwrap();
        assert_same(&loaded, &holding(StaticBody::new(shape)));
    }
}

#[test]
fn rotations_are_euler_angles() {
    let loaded = world_of(json!({ "type": "static_body", "rotation": [1, 2, 3] })).unwrap();
    assert_same(&loaded, &holding(StaticBody::empty().rotation(Quat::from_euler(vec3(1, 2, 3)))));
}

#[test]
fn bad_values_are_errors_that_name_them() {
    let cases = [
        ("position", json!([1, 2]), "position"),
        ("rotation", json!(1), "rotation"),
        ("rotation_exact", json!([1, 1, 0, 0]), "unit length"),
        ("shape", json!({ "type": "circle" }), "circle"),
        ("shape", json!({ "type": "prism", "sides": 4_000_000_000_u32 }), "sides"),
        ("shape", json!({ "type": "prism", "radius": 2e9, "height": -2e9 }), "radius"),
        ("shape", json!({ "type": "convex_polygon", "points": [[2e9, 0, 0]] }), "points"),
        ("shape", json!({ "type": "concave_polygon", "faces": [[[0, 0, 0], [1, 0, 0]]] }), "faces"),
        ("shape", json!({ "type": "height_map", "map_width": 65_536, "map_depth": 65_536 }), "height map"),
        ("shape", json!({ "type": "height_map", "heights": [1, 2, 3, 4, 5] }), "heights"),
    ];
    for (key, value, word) in cases {
        let message = world_of(json!({ "type": "area", key: value })).unwrap_err();
        assert!(message.contains(word), "{message}");
    }
}
