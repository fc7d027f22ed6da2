//! Writes the files that every later release must open.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use detsim::d2::D2;
use detsim::d3::D3;
use detsim::scene::{self, PlayOptions, Scene, SceneDimension};
use detsim::snapshot::{SharedContent, State};

use crate::Outcome;

fn write_beside_level<D: SceneDimension>(folder: &Path) -> Outcome<()> {
    let level = Scene::<D>::parse(&fs::read_to_string(folder.join("level.json"))?)?;
    let end = level.play(PlayOptions::default(), |_| ControlFlow::Continue(()))?;
    fs::write(folder.join("start.snap"), level.world().to_bytes())?;
    fs::write(folder.join("end.snap"), end.to_bytes())?;
    fs::write(folder.join("end-shared.snap"), SharedContent::new(level.world()).write(&end))?;
    Ok(fs::write(folder.join("end.json"), scene::save(&end))?)
}

/// Plays `2d/level.json` and `3d/level.json` in a folder, and writes a file of each kind beside them.
///
/// # Errors
///
/// If a level cannot be read or played, or a file cannot be written.
pub fn write(folder: &Path) -> Outcome<()> {
    write_beside_level::<D2>(&folder.join("2d"))?;
    write_beside_level::<D3>(&folder.join("3d"))
}
