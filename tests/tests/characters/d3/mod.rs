//! What only 3D has, in meters with Y up.

#[path = "../shared/game.rs"]
mod game;
#[path = "../../../examples/walk/levels.rs"]
mod levels;
#[path = "../../../examples/walk/soak.rs"]
mod soak;

mod properties;
mod rules;
pub mod space;

#[test]
fn a_short_soak_finds_no_fault() {
    assert_eq!(soak::run(32, 2000, 0), 0);
}
