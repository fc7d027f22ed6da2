//! Scene files: their errors, their encodings, and the keys and actions that the conformance cases do not use.

use std::ops::ControlFlow;

use detsim::d2::*;
use detsim::scene::{self, PlayError, PlayEvent, PlayOptions, Scene};
use serde_json::{Value, json};

use crate::properties::assert_same;
use crate::support::*;

/// A scene whose `content` starts on line 2.
fn text_of(content: &str) -> String {
    format!("{{ \"format\": 1, \"dimension\": 2,\n{content} }}")
}

fn scene_of(mut content: Value) -> Scene<D2> {
    (content["format"], content["dimension"]) = (1.into(), 2.into());
    Scene::parse(&content.to_string()).unwrap()
}

/// The trace's lines, and the diagnostics.
fn play(scene: &Scene<D2>) -> Result<(Vec<Value>, Vec<String>), PlayError> {
    let (mut options, mut trace, mut diagnostics) = (PlayOptions::default(), Vec::new(), Vec::new());
    (options.trace, options.rollback, options.reload) = (true, 3, 2);
    scene.play(options, |event| {
        match event {
            PlayEvent::Trace(line) => trace.push(serde_json::from_str(&line).unwrap()),
            other => diagnostics.push(format!("{other:?}")),
        }
        ControlFlow::Continue(())
    })?;
    Ok((trace, diagnostics))
}

#[test]
fn an_unknown_key_is_named_with_its_place_and_a_suggestion() {
    let text = text_of("\"nodes\": [{ \"type\": \"node\" },\n{ \"type\": \"rigid_body\",\n\"linear_dmap\": 1 }]");
    let error = Scene::<D2>::parse(&text).unwrap_err();
    assert_eq!(error.line(), 4);
    let message = error.to_string();
    assert!(error.path().starts_with("nodes[1]"), "{message}");
    assert!(message.contains("unknown key `linear_dmap`; did you mean `linear_damp`?"), "{message}");
}

#[test]
fn bad_values_are_errors_that_say_what_and_where() {
    let nodes = [
        (r#"{ "type": "rigid" }"#, "rigid"),
        (r#"{ "position": [0, 0] }"#, "type"),
        (r#"{ "type": "static_body", "mass": 1 }"#, "mass"),
        (r#"{ "type": "rigid_body", "mass": 0 }"#, "mass"),
        (r#"{ "type": "rigid_body", "mass": "heavy" }"#, "mass"),
        (r#"{ "type": "rigid_body", "mass": 1, "mass": 2 }"#, "mass"),
        (r#"{ "type": "rigid_body", "ccd": 1 }"#, "ccd"),
        (r#"{ "type": "rigid_body", "axis_locks": ["linear_w"] }"#, "linear_w"),
        (r#"{ "type": "area", "collision_mask": 4294967296 }"#, "collision_mask"),
        (r#"{ "type": "area", "collision_mask": 1.5 }"#, "collision_mask"),
        (r#"{ "type": "area", "shape": "missing" }"#, "missing"),
        (r#"{ "type": "area", "shape": { "type": "circle", "radius": -1 } }"#, "radius"),
        (r#"{ "type": "node", "position": [1, 2, 3] }"#, "position"),
        (r#"{ "type": "node", "position": [1e30, 0] }"#, "position"),
        (r#"{ "type": "node", "position": [1 -2] }"#, "JSON"),
        (r#"{ "type": "node", "rotation": 1, "rotation_degrees": 1 }"#, "only one"),
        (r#"{ "type": "node", "rotation_exact": [1, 1] }"#, "cosine"),
        (r#"{ "type": "node", "name": "a" }, { "type": "node", "name": "a" }"#, "taken"),
        (r#"{ "type": "character_body", "up_direction": [0, 0] }"#, "up_direction"),
    ];
    let actions = [
        (r#"{ "tick": 0, "do": "free", "node": "a" }"#, "from 1"),
        (r#"{ "tick": 3, "until": 2, "do": "free", "node": "a" }"#, "until"),
        (r#"{ "tick": 1, "do": "fre", "node": "a" }"#, "did you mean `free`"),
        (r#"{ "tick": 1, "do": "free", "node": "nobody" }"#, "nobody"),
        (r#"{ "tick": 1, "do": "apply_torque", "node": "a", "value": 1 }"#, "not a rigid_body"),
        (r#"{ "tick": 1, "do": "set", "node": "a", "values": { "mass": 1 } }"#, "mass"),
    ];
    let nodes = nodes.map(|(node, word)| (format!(r#""nodes": [{node}]"#), word));
    let actions = actions
        .map(|(cue, word)| (format!(r#""nodes": [{{ "type": "node", "name": "a" }}], "script": [{cue}]"#), word));
    let settings = [(r#""settings": { "tick_rate": 0 }"#.into(), "tick_rate")];
    for (content, word) in nodes.into_iter().chain(actions).chain(settings) {
        let message = Scene::<D2>::parse(&text_of(&content)).expect_err(&content).to_string();
        assert!(message.starts_with("line 2") && message.contains(word), "{content}: {message}");
    }
}

#[test]
fn files_that_are_no_2d_scene_are_refused() {
    let deep = "[".repeat(100_000);
    for text in ["", "[]", "{}", r#"{ "format": 2, "dimension": 2 }"#, r#"{ "format": 1, "dimension": 3 }"#, &deep] {
        assert_eq!(Scene::<D2>::parse(text).unwrap_err().line(), 1);
    }
    assert_eq!(scene::decode_text(b"{\n\n\xc3\x28").unwrap_err().line(), 3);
}

#[test]
fn comments_and_every_common_encoding_are_read() {
    let text = text_of("// A note.\r\n\"nodes\": [ /* another */ { \"type\": \"node\", \"name\": \"é🙂\" }, ],");
    let marked = format!("\u{feff}{text}");
    let utf16 = |unit: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for bytes in [text.as_bytes(), marked.as_bytes(), &utf16(u16::to_le_bytes), &utf16(u16::to_be_bytes)] {
        let scene = Scene::<D2>::parse(&scene::decode_text(bytes).unwrap()).unwrap();
        assert!(scene.world().find("é🙂").is_some());
    }
}

#[test]
fn numbers_are_read_as_exact_decimals() {
    let text = text_of(r#""nodes": [{ "type": "node", "position": [900000000.0000000002, "-25e-1"] }]"#);
    let world = Scene::<D2>::parse(&text).unwrap().into_world();
    assert_eq!(world.place(world.nodes().next().unwrap()), vec2(fx!(9e8) + Fx::EPSILON, fx!(-2.5)));
}

#[test]
fn keys_build_the_same_world_as_the_api() -> Outcome {
    let scene = scene_of(json!({
        "settings": { "tight_rest": true, "pixels_per_meter": 32 },
        "shapes": { "tile": { "type": "rectangle" } },
        "materials": { "ice": { "friction": 0, "bounce": 1 } },
        "nodes": [
            { "type": "static_body", "name": "wall", "shape": "tile", "material": "ice", "user_data": u64::MAX },
            { "type": "area", "label": "wall", "area_signals": true, "shape_signals": true, "rotation_exact": [0, 1] },
            { "type": "character_body", "mass": 70, "push_force": 9, "collision_exceptions": ["wall"] },
            { "type": "ray_cast", "collide_with_areas": true, "exceptions": ["wall"] },
        ],
    }));
    let mut world = world_with(|own| (own.tight_rest, own.units_per_meter) = (true, fx!(32)));
    let (tile, ice) = (world.add_shared_shape(square())?, world.add_shared_material(Material::new(0, 1))?);
    let wall = world.add(StaticBody::new(tile).name("wall").shared_material(ice).user_data(u64::MAX))?;
    let area = Area::empty().name("wall").rotation(Fx::FRAC_PI_2);
    world.add(area.configure(|own| (own.area_signals, own.shape_signals) = (true, true)))?;
    let hero = world.add(CharacterBody::empty().configure(|own| (own.mass, own.push_force) = (fx!(70), fx!(9))))?;
    world.body_mut(hero)?.add_collision_exception_with(wall)?;
    let ray = RayCast::new(vec2(0, 50));
    world.add(ray.configure(|own| (own.collide_with_areas, own.exceptions) = (true, vec![wall.into()])))?;
    assert_same(scene.world(), &world);
    assert_same(Scene::<D2>::parse(&scene::save(&world)).unwrap().world(), &world);
    Ok(())
}

#[test]
fn a_body_that_has_turned_under_an_uneven_scale_is_saved_with_its_shape() -> Outcome {
    let mut world = weightless();
    let parent = world.add(Node::new().scale(vec2(3, 1)))?;
    let body = world.add_child(parent, cube(0, 0).angular_velocity(3))?;
    world.run(30);
    let loaded = Scene::<D2>::parse(&scene::save(&world)).unwrap().into_world();
    assert_eq!(loaded.node(body)?.global_transform(), world.node(body)?.global_transform());
    Ok(())
}

#[test]
fn actions_edit_the_tree_and_what_is_shared() {
    let (trace, _) = play(&scene_of(json!({
        "ticks": 4,
        "shapes": { "tile": { "type": "rectangle" } },
        "materials": { "rubber": {} },
        "nodes": [
            { "type": "static_body", "name": "wall", "shape": "tile", "material": "rubber" },
            { "type": "node", "name": "group", "position": [500, 0] },
            { "type": "area", "name": "zone", "shape": "tile", "position": [500, 0] },
            { "type": "ray_cast", "name": "eye", "position": [0, -50] },
            { "type": "rigid_body", "name": "ball", "shape": { "type": "circle" }, "position": [0, 30],
              "linear_velocity": [0, -240], "linear_damp": 0 },
        ],
        "script": [
            { "tick": 1, "do": "set_gravity", "value": [0, 0] },
            { "tick": 1, "do": "set_shared_shape", "shape": "tile", "value": { "type": "circle", "radius": 20 } },
            { "tick": 1, "do": "set_shared_material", "material": "rubber", "value": { "bounce": 1 } },
            { "tick": 1, "do": "force_raycast_update", "id": "look", "node": "eye" },
            { "tick": 1, "do": "intersect_point", "id": "areas", "point": [500, 0], "collide_with_areas": true },
            { "tick": 3, "do": "reparent", "node": "wall", "parent": "group", "keep_global_transform": false },
            { "tick": 4, "do": "queue_free", "node": "group" },
        ],
    })))
    .unwrap();
    assert_eq!(trace[1]["results"]["look"]["position"], json!([0, -20]));
    assert_eq!(trace[1]["results"]["areas"], json!(["zone"]));
    assert_eq!(trace[4]["nodes"]["ball"]["linear_velocity"][1].as_f64().unwrap().round() as i32, 240);
    assert_eq!(trace[3]["signals"], json!([{ "signal": "body_entered", "node": "zone", "other": "wall" }]));
    assert_eq!(trace[4]["signals"], json!([{ "signal": "body_exited", "node": "zone", "other": "wall" }]));
    assert!(trace[4]["nodes"].get("wall").is_none());
}

#[test]
fn actions_crouch_and_drop_through() {
    let (trace, _) = play(&scene_of(json!({
        "ticks": 30,
        "nodes": [
            { "type": "static_body", "children": [
                { "type": "collision_shape", "one_way": true, "shape": { "type": "rectangle" } },
                { "type": "collision_shape", "position": [0, -50], "shape": { "type": "rectangle" } },
            ] },
            { "type": "character_body", "name": "hero", "position": [0, -21], "shape": { "type": "rectangle" } },
        ],
        "script": [
            { "tick": 2, "do": "try_swap_shape", "id": "tall", "node": "hero", "offset": [0, -10],
              "shape": { "type": "rectangle", "size": [20, 40] } },
            { "tick": 2, "do": "try_swap_shape", "id": "round", "node": "hero", "shape": { "type": "circle" } },
            { "tick": 10, "do": "drop_through", "node": "hero" },
            { "tick": 1, "until": 30, "do": "move_and_slide", "node": "hero", "gravity": [0, 980] },
        ],
    })))
    .unwrap();
    assert_eq!(trace[2]["results"], json!({ "tall": false, "round": true }));
    assert_eq!(trace[9]["nodes"]["hero"]["position"], json!([0, -21]));
    assert!(trace[30]["nodes"]["hero"]["position"][1].as_f64() > Some(20.0));
}

#[test]
fn a_skipped_shape_is_reported_once_and_a_freed_node_is_an_error() {
    let mut content = json!({
        "ticks": 5,
        "nodes": [{ "type": "rigid_body", "name": "stick", "shape": { "type": "segment" } }],
    });
    let (_, diagnostics) = play(&scene_of(content.clone())).unwrap();
    assert!(diagnostics.len() == 1 && diagnostics[0].contains("stick"), "{diagnostics:?}");
    content["script"] = json!([{ "tick": 2, "until": 3, "do": "free", "node": "stick" }]);
    let message = play(&scene_of(content)).unwrap_err().to_string();
    assert!(message.contains("at tick 3") && message.contains("stick"), "{message}");
}
