//! `detsim run`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use detsim::d2::{D2, Simd, State};
use detsim::d3::D3;
use detsim::scene::{self, PlayError, PlayEvent, PlayOptions, Scene, SceneDimension};

use crate::{Failure, bad_input, files, warn};

#[derive(Args)]
#[command(after_help = "DETSIM_SIMD=portable turns SIMD off. Like --rollback and --reload, it changes no result.")]
pub struct Run {
    /// The scene, as JSON
    scene: PathBuf,
    /// Print one JSON object for each tick instead of a summary
    #[arg(long)]
    trace: bool,
    /// After every tick, restore the state of N ticks earlier and play those again
    #[arg(long, value_name = "N")]
    rollback: Option<u32>,
    /// Pass the world through its serialized bytes every N ticks
    #[arg(long, value_name = "N")]
    reload: Option<u32>,
    /// Write the final world as a snapshot file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Leave out of the snapshot what is in this scene or snapshot, and refer to that by digest
    #[arg(long, value_name = "FILE", requires = "save")]
    shared: Option<PathBuf>,
}

impl Run {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let text = files::read_scene(&self.scene)?;
        let save = self.save.as_ref().and_then(|save| save.canonicalize().ok());
        let is_target = |input: &&PathBuf| save.is_some() && input.canonicalize().ok() == save;
        if let Some(input) = self.shared.iter().chain([&self.scene]).find(is_target) {
            return Err(bad_input(input)("--save would overwrite this file"));
        }
        match scene::dimension_of(&text).map_err(bad_input(&self.scene))? {
            2 => self.play::<D2>(&text, out),
            _ => self.play::<D3>(&text, out),
        }
    }

    #[warn(clippy::wildcard_enum_match_arm, reason = "a new event or error needs its output")]
    fn play<D: SceneDimension>(&self, text: &str, out: &mut impl Write) -> Result<(), Failure> {
        let scene = Scene::<D>::parse(text).map_err(bad_input(&self.scene))?;
        let shared = self.shared.as_deref().map(files::read_shared_content).transpose()?;
        let mut options = PlayOptions::default();
        options.trace = self.trace;
        options.simd = Simd::from_env();
        options.rollback = self.rollback.unwrap_or(0);
        options.reload = self.reload.unwrap_or(0);

        let mut written = Ok(());
        let played = scene.play(options, |event| {
            match event {
                PlayEvent::Trace(line) if written.is_ok() => written = writeln!(out, "{line}"),
                PlayEvent::Trace(_) => {}
                PlayEvent::Diagnostic(text) => warn(format_args!("{}: {text}", self.scene.display())),
                _ => {}
            }
            // A snapshot is of the last tick, whether or not anyone reads the trace to its end.
            if written.is_ok() || self.save.is_some() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let world = played.map_err(|error| match error {
            PlayError::Desync { .. } => Failure::Differs(format!("error: {}: {error}", self.scene.display())),
            PlayError::Script(error) => bad_input(&self.scene)(error),
            _ => bad_input(&self.scene)(error),
        })?;
        if let Some(path) = &self.save {
            files::write_snapshot(path, &shared.map_or_else(|| world.to_bytes(), |shared| shared.write(&world)))?;
        }
        if !self.trace {
            let asleep = world.nodes().filter(|&id| world.rigid_body(id).is_ok_and(|body| body.is_sleeping())).count();
            writeln!(out, "{} ticks, {} nodes, {asleep} bodies asleep", world.tick(), world.nodes().count())?;
            writeln!(out, "solver: {}\n{}", options.simd.backend(), world.state_hash())?;
        }
        Ok(written?)
    }
}
