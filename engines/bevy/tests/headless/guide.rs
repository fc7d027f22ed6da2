//! The guide's program is the example, which is compiled.

#[test]
fn the_guide_lists_the_example() {
    let guide = include_str!("../../../../docs/bevy.md");
    for file in [include_str!("../../example/src/game.rs"), include_str!("../../example/src/main.rs")] {
        assert!(guide.contains(&format!("```rust\n{file}```")), "copy this into docs/bevy.md:\n{file}");
    }
}

#[test]
fn the_guide_lists_the_tested_lines_for_bevy_ggrs() {
    let (_imports, function) = include_str!("ggrs_guide.rs").split_once("pub fn").unwrap();
    assert!(include_str!("../../../../docs/bevy.md").contains(function));
}
