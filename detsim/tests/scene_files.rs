//! Scene files as editors save them, and at their limits.

#![cfg(all(feature = "2d", feature = "scene"))]

use detsim::d2::{D2, State, World};
use detsim::scene::{self, PlayOptions, Playhead, Scene, SceneError};

fn load(bytes: &[u8]) -> Result<World, SceneError> {
    Scene::<D2>::parse(&scene::decode_text(bytes)?).map(Scene::into_world)
}

fn utf16(text: &str) -> [Vec<u8>; 2] {
    [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| text.encode_utf16().flat_map(bytes).collect())
}

fn scene_of(keys: &str) -> String {
    format!("{{\"format\": 1, \"dimension\": 2,\n{keys}}}")
}

#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let error = load(text.as_bytes()).map(drop).unwrap_err().to_string();
    assert!(error.starts_with(message), "{error}");
}

#[test]
fn every_way_of_saving_a_scene_loads_alike() {
    let plain =
        scene_of("\"nodes\": [\n{\"name\": \"é 箱 🎈 \\\" [//\", \"type\": \"area\", \"position\": [1.5, -2]}]");
    let world = load(plain.as_bytes()).unwrap();
    assert!(world.find("é 箱 🎈 \" [//").is_some());
    let texts = [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', &format!(" // it's {0}\n/* \" {0} */", "[".repeat(300))),
        plain.replace("]}]", ",],},],"),
        plain.replace("1.5, -2", "\"1.5\", \" -2 \""),
        plain.replace('🎈', "\\ud83c\\udf88"),
    ];
    for text in texts {
        let marked = format!("\u{feff}{text}");
        assert_eq!(Scene::<D2>::parse(&marked).unwrap().world().state_hash(), world.state_hash());
        let [little_endian, big_endian] = utf16(&marked);
        for bytes in [text.as_bytes(), marked.as_bytes(), &little_endian, &big_endian] {
            assert_eq!(load(bytes).map(|found| found.state_hash()), Ok(world.state_hash()), "{text}");
        }
    }
}

#[test]
fn utf16_without_a_mark_is_refused() {
    // The first is also valid UTF-8.
    for text in [scene_of(""), scene_of("// é\n"), format!("// A note.\n{}", scene_of(""))] {
        for bytes in utf16(&text) {
            let error = load(&bytes).map(drop).unwrap_err().to_string();
            assert!(error.ends_with("the file is not UTF-8 text, or UTF-16 with a byte-order mark"), "{error}");
        }
    }
}

#[test]
fn an_error_quotes_control_characters_as_escapes() {
    assert_refused(&scene_of(r#""a\n\u001b": 1"#), r"line 2, at a\n\u{1b}: unknown key `a\n\u{1b}`");
}

#[test]
fn nesting_loads_up_to_its_limit() {
    let nested = |depth: usize| {
        scene_of(&format!("\"nodes\": [{}{}]", r#"{"type": "node", "children": ["#.repeat(depth), "]}".repeat(depth)))
    };
    assert_eq!(load(nested(124).as_bytes()).unwrap().nodes().count(), 124);
    assert_refused(&nested(125), "line 2: the scene is over the limit of 250 nested brackets");
}

#[test]
fn sizes_and_counts_are_refused_before_parsing() {
    // None of these is valid JSON, so the parser would have given another message.
    assert_refused(&" ".repeat(scene::MAX_FILE_BYTES + 1), "line 1: the scene is over the limit of 64 MiB");
    assert_refused(&format!("[{}", "0,".repeat(1 << 24)), "line 1: the scene is over the limit of 16,777,216 values");

    let nodes = |node: &str, count| scene_of(&format!("\"nodes\": [{}", node.repeat(count)));
    assert_refused(&nodes("{},", 1_000_001), "line 2: the scene is over the limit of 1,000,000 nodes");
    assert_refused(&nodes("{shape: {}},", 500_001), "line 2: the scene is over the limit of 1,000,000 nodes");
    assert_refused(&nodes("{shape: {}, type: 'collision_shape'}", 500_001), "line 2: not valid JSON");
}

#[test]
fn a_shared_mesh_counts_once_for_each_use() {
    let scene = |uses, segments| {
        let nodes = "{\"type\": \"static_body\", \"shape\": \"rail\"},\n".repeat(uses);
        let segments = "[[0, 0], [1, 0]],".repeat(segments);
        scene_of(&format!(
            r#""nodes": [{nodes}], "shapes": {{"rail": {{"type": "concave_polygon", "segments": [{segments}]}}}}"#
        ))
    };
    let large = scene(1025, 4096);
    for text in [&large, &large.replace("segments", "\\u0073egments")] {
        assert_refused(text, "line 1026: the scene is over the limit of 4,194,304 segments or triangles");
    }
    // A small mesh is counted only after parsing.
    assert_refused(&scene(66_577, 63), "line 2, at nodes: the scene is over the limit of 4,194,304 segments");
}

#[test]
fn a_playhead_reaches_the_same_world_as_playing_through() {
    let keys = r#""ticks": 20, "nodes": [{"name": "a", "type": "rigid_body", "shape": {"type": "circle", "radius": 8}}],
        "script": [{"tick": 15, "do": "free", "node": "a"}]"#;
    let scene = Scene::<D2>::parse(&scene_of(keys)).unwrap();
    let end = scene.play(PlayOptions::default(), |_| std::ops::ControlFlow::Continue(())).unwrap();
    let mut playhead = Playhead::new(scene);
    (0..10).for_each(|_| playhead.step().unwrap());
    for mut copy in [playhead.clone(), playhead] {
        assert!(copy.world().find("a").is_some());
        (0..10).for_each(|_| copy.step().unwrap());
        assert_eq!((copy.tick(), copy.world().state_hash(), copy.world().find("a")), (20, end.state_hash(), None));
    }
}
