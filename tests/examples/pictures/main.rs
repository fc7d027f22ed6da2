//! Draws the manual's pictures with the engine: `cargo run -p detsim-tests --example pictures docs/pictures`.
#![allow(clippy::float_arithmetic, clippy::disallowed_types, clippy::disallowed_methods, reason = "it only draws")]

mod boxes;
mod camera;
mod canvas;
mod duel;
mod effects;
mod flat;
mod joints;
mod queries;
mod ragdoll;
mod rollback;
mod shapes;
mod sheet;
mod slide;
mod solid;
mod tick;
mod tiled;
mod vehicle;
mod volumes;

use std::path::PathBuf;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Outcome<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder to write to")?);
    let pictures = [
        ("terrain", vec![solid::terrain()?, flat::terrain()?]),
        ("sprites", flat::sprites()?),
        ("fits", solid::fits()?),
        ("pieces", solid::pieces()?),
        ("model", vec![solid::model()?]),
    ];
    for (name, panels) in pictures {
        std::fs::write(folder.join(name).with_extension("svg"), canvas::svg(&panels)?)?;
    }
    let duel = duel::play()?;
    let diagrams = [
        ("rollback", rollback::draw(&duel)?),
        ("effects", effects::draw(&duel)?),
        ("tick", tick::draw()),
        ("slide", slide::draw()?),
        ("boxes", boxes::draw()?),
        ("joints", joints::draw()?),
        ("queries", queries::draw()?),
        ("ragdoll", ragdoll::draw()?),
        ("vehicle", vehicle::draw()?),
        ("volumes", volumes::draw()?),
        ("shapes", shapes::draw()?),
        ("tiled-orientations", tiled::draw()?),
    ];
    for (name, sheet) in diagrams {
        std::fs::write(folder.join(name).with_extension("svg"), sheet.svg())?;
    }
    Ok(())
}
