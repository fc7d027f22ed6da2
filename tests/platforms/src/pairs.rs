//! Scenes in which every convex shape meets every shape: as a rigid body, as a character and in each query.

const FLAT_SHAPES: [&str; 6] = [
    r#""rectangle", "size": [90, 60]"#,
    r#""circle", "radius": 35"#,
    r#""capsule", "radius": 25, "height": 90"#,
    r#""convex_polygon", "points": [[-50, 30], [45, 25], [30, -30], [-20, -35]]"#,
    r#""segment", "a": [-80, 0], "b": [80, 5]"#,
    r#""concave_polygon", "segments": [[[-90, -20], [0, 10]], [[0, 10], [90, -20]]]"#,
];
const SOLID_SHAPES: [&str; 8] = [
    r#""box", "size": [0.9, 0.6, 0.8]"#,
    r#""sphere", "radius": 0.35"#,
    r#""capsule", "radius": 0.25, "height": 0.9"#,
    r#""cylinder", "radius": 0.4, "height": 0.6"#,
    r#""prism", "radius": 0.45, "height": 0.6, "sides": 7"#,
    r#""convex_polygon", "points": [[-0.5, -0.3, -0.4], [0.5, -0.3, -0.3], [0, -0.3, 0.5], [0.1, 0.4, 0], [0.3, 0.2, 0.3]]"#,
    r#""concave_polygon", "faces": [[[-1, 0.2, -1], [0, 0, 1], [0, 0, -1]], [[0, 0, -1], [0, 0, 1], [1, 0.2, -1]]]"#,
    r#""height_map", "map_width": 3, "map_depth": 3, "heights": [0.2, 0.1, 0.3, 0.1, 0, 0.1, 0.2, 0.1, 0.2]"#,
];

/// From centimeters, with Y upwards.
fn vector(dimension: usize, x: usize, y: i32) -> String {
    if dimension == 2 { format!("[{x}, {}]", -y) } else { format!("[{x}e-2, {y}e-2, 0.03]") }
}

/// Each shape with each convex one, and a place along X for the two. The last two shapes are the concave ones.
fn pairs<'a>(shapes: &[&'a str]) -> impl Iterator<Item = (usize, (&'a str, &'a str))> {
    let convex = &shapes[..shapes.len() - 2];
    (0..).step_by(400).zip(shapes.iter().flat_map(move |&below| convex.iter().map(move |&above| (below, above))))
}

/// A scene of 45 ticks, which ends in the middle of its collisions. Its last body needs the solver's scalar path.
fn pile(dimension: usize, shapes: &[&str]) -> String {
    let vector = |x, y| vector(dimension, x, y);
    let [tilt, tiny] = if dimension == 2 { ["0.3", "[0.02, 0.02]"] } else { ["[0.3, 0.5, 0.2]", "[0.02, 0.02, 0.02]"] };
    let mut nodes = Vec::new();
    let mut add = |kind: &str, shape: &str, position: String, more: String| {
        let name = nodes.len();
        nodes.push(format!(
            r#"{{"name": "{name}", "type": "{kind}", "position": {position}, "shape": {{"type": {shape}}}{more}}}"#
        ));
    };
    for (x, (below, above)) in pairs(shapes) {
        add("static_body", below, vector(x, 0), String::new());
        add("rigid_body", above, vector(x + 5, 110), format!(r#", "rotation": {tilt}, "bounce": 0.2"#));
        add("rigid_body", shapes[x / 400 % 3], vector(x, 230), String::new());
    }
    add(
        "rigid_body",
        shapes[1],
        vector(30, 32),
        format!(r#", "scale": {tiny}, "linear_velocity": {}"#, vector(10, -10)),
    );
    format!(r#"{{"format": 1, "dimension": {dimension}, "ticks": 45, "nodes": [{}]}}"#, nodes.join(",\n"))
}

/// A scene in which each convex shape is cast at each shape, tested against it, and slid over it inside an area.
fn probe(dimension: usize, shapes: &[&str]) -> String {
    let tilt = if dimension == 2 { "0.3" } else { "[0.3, 0.5, 0.2]" };
    let (mut nodes, mut script) = (Vec::new(), Vec::new());
    for (x, (below, above)) in pairs(shapes) {
        let (below, above) = (format!(r#""shape": {{"type": {below}}}"#), format!(r#""shape": {{"type": {above}}}"#));
        let [ground, near, high, far, low] =
            [(x, 0), (x + 9, 20), (x + 5, 100), (x + 20, 300), (x, -100)].map(|(x, y)| vector(dimension, x, y));
        let (down, walk) = (vector(dimension, 3, -400), vector(dimension, 100, -500));
        nodes.extend([
            format!(r#"{{"name": "solid {x}", "type": "static_body", "position": {ground}, {below}}}"#),
            format!(r#"{{"name": "area {x}", "type": "area", "position": {high}, {below}}}"#),
            format!(r#"{{"name": "walker {x}", "type": "character_body", "position": {high}, {above}}}"#),
        ]);
        let actions = [
            format!(r#""ray_cast", "from": {far}, "to": {low}"#),
            format!(r#""intersect_point", "point": {near}"#),
            format!(r#""intersect_shape", "position": {near}, "rotation": {tilt}, {above}"#),
            format!(r#""shape_cast", "position": {far}, "rotation": {tilt}, "motion": {down}, {above}"#),
        ];
        script.extend(
            (x..).zip(actions).map(|(id, action)| {
                format!(r#"{{"tick": 1, "id": "{id}", "exclude": ["walker {x}"], "do": {action}}}"#)
            }),
        );
        script.push(format!(
            r#"{{"tick": 1, "until": 16, "do": "move_and_slide", "node": "walker {x}", "velocity": {walk}}}"#
        ));
    }
    let [nodes, script] = [nodes, script].map(|items| items.join(",\n"));
    format!(r#"{{"format": 1, "dimension": {dimension}, "ticks": 16, "nodes": [{nodes}], "script": [{script}]}}"#)
}

/// The 2D and 3D scenes of rigid bodies, with their names.
pub fn piles() -> [(String, String); 2] {
    [("piles/2d".into(), pile(2, &FLAT_SHAPES)), ("piles/3d".into(), pile(3, &SOLID_SHAPES))]
}

pub(crate) fn probes() -> [(String, String); 2] {
    [("probes/2d".into(), probe(2, &FLAT_SHAPES)), ("probes/3d".into(), probe(3, &SOLID_SHAPES))]
}
