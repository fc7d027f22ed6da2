//! `detsim inspect`, for a replay.

use std::io::Write;
use std::path::Path;

use detsim::inspect::{self, WorldSummary};
use detsim::rollback::Replay;
use detsim::snapshot::{SIMULATION_VERSION, Value};

use crate::{Failure, bad_input};

pub fn inspect(path: &Path, bytes: &[u8], out: &mut impl Write) -> Result<(), Failure> {
    let replay = Replay::from_bytes(bytes).map_err(bad_input(path))?;
    let last_keyframe =
        replay.keyframes().next_back().map(|(frame, state)| Value::from_bytes(state).map(|state| (frame, state)));
    let last_keyframe = last_keyframe.transpose().map_err(bad_input(path))?;

    writeln!(
        out,
        "detsim replay, format {}, simulation version {}",
        replay.format_version(),
        replay.simulation_version()
    )?;
    if replay.simulation_version() != SIMULATION_VERSION {
        writeln!(out, "this release has simulation version {SIMULATION_VERSION}, and may play it differently")?;
    }
    writeln!(out, "game version {:?}", replay.game_version())?;
    writeln!(out, "players {}", replay.players())?;
    let (first, last) = replay.frames().into_inner();
    let tick_rate = replay.tick_rate();
    let seconds = (last - first) / u32::from(tick_rate);
    let ending = if replay.is_finished() { "" } else { ", and then it was cut short" };
    writeln!(out, "frames {first} to {last}, {}:{:02} at {tick_rate} Hz{ending}", seconds / 60, seconds % 60)?;
    if let Some((frame, state)) = last_keyframe {
        writeln!(out, "keyframes {}, the last at frame {frame}", replay.keyframes().len())?;
        for WorldSummary { path, dimension, nodes, .. } in inspect::worlds(&state) {
            let place = if path.is_empty() { path } else { format!("{path}: ") };
            writeln!(out, "{place}{dimension}D world of {nodes} nodes")?;
        }
    }
    Ok(())
}
