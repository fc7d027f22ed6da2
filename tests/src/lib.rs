//! Runs the manual's examples. The other tests are in `tests/`, and use only what a game can.

#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    mod readme {}
    #[doc = include_str!("../../docs/first-game.md")]
    mod first_game {}
    #[doc = include_str!("../../docs/first-3d-character.md")]
    mod first_3d_character {}
    #[doc = include_str!("../../docs/from-godot.md")]
    mod from_godot {}
    #[doc = include_str!("../../docs/numbers.md")]
    mod numbers {}
    #[doc = include_str!("../../docs/files.md")]
    mod files {}
    #[doc = include_str!("../../docs/scenes.md")]
    mod scenes {}
    #[doc = include_str!("../../docs/worlds.md")]
    mod worlds {}
    #[doc = include_str!("../../docs/characters.md")]
    mod characters {}
    #[doc = include_str!("../../docs/joints.md")]
    mod joints {}
    #[doc = include_str!("../../docs/ragdolls.md")]
    mod ragdolls {}
    #[doc = include_str!("../../docs/volumes.md")]
    mod volumes {}
    #[doc = include_str!("../../docs/fighting.md")]
    mod fighting {}
    #[doc = include_str!("../../docs/vehicles.md")]
    mod vehicles {}
    #[doc = include_str!("../../docs/tiles.md")]
    mod tiles {}
    #[doc = include_str!("../../docs/terrain.md")]
    mod terrain {}
    #[doc = include_str!("../../docs/props.md")]
    mod props {}
    #[doc = include_str!("../../docs/sprites.md")]
    mod sprites {}
    #[doc = include_str!("../../docs/models.md")]
    mod models {}
    #[doc = include_str!("../../docs/levels.md")]
    mod levels {}
    #[doc = include_str!("../../docs/queries.md")]
    mod queries {}
    #[doc = include_str!("../../docs/determinism.md")]
    mod determinism {}
    #[doc = include_str!("../../docs/rollback.md")]
    mod rollback {}
    #[doc = include_str!("../../docs/networking.md")]
    mod networking {}
    #[doc = include_str!("../../docs/desyncs.md")]
    mod desyncs {}
}

#[test]
fn the_manuals_scene_runs_along_its_floor() -> Result<(), Box<dyn std::error::Error>> {
    use detsim::d2::D2;
    use detsim::scene::{Playhead, Scene};

    let text = include_str!("../../docs/scenes.md").split("```").find_map(|block| block.strip_prefix("json"));
    let mut playhead = Playhead::new(Scene::<D2>::parse(text.ok_or("the page has no scene")?)?);
    (0..120).try_for_each(|_| playhead.step())?;
    let player = playhead.world().character(playhead.world().find("player").ok_or("it has no player")?)?;
    assert_eq!((player.position().x.round().to_int(), player.is_on_floor()), (400, true));
    Ok(())
}
