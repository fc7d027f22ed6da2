//! Reading and writing files, and `detsim inspect` and `detsim diff`.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use detsim::d2::D2;
use detsim::d3::D3;
use detsim::inspect::{self, WorldSummary};
use detsim::rollback::Replay;
use detsim::scene::{self, Scene};
pub use detsim::snapshot::write_atomically;
use detsim::snapshot::{self, FileInfo, SIMULATION_VERSION, SharedContent, Value};

use crate::{Failure, bad_input, warn};

/// A pipe has no length, so the limit also holds while reading.
fn read_up_to(limit: usize, path: &Path) -> Result<Vec<u8>, Failure> {
    let too_large = || bad_input(path)(format!("the file is over the limit of {} MiB", limit >> 20));
    let file = File::open(path).map_err(bad_input(path))?;
    let len = usize::try_from(file.metadata().map_or(0, |metadata| metadata.len()));
    let mut bytes = Vec::with_capacity(len.ok().filter(|&len| len <= limit).ok_or_else(too_large)?);
    file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(bad_input(path))?;
    if bytes.len() <= limit { Ok(bytes) } else { Err(too_large()) }
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    read_up_to(snapshot::MAX_FILE_BYTES, path)
}

pub fn read_scene(path: &Path) -> Result<String, Failure> {
    let bytes = read_up_to(scene::MAX_FILE_BYTES, path)?;
    if FileInfo::is_snapshot(&bytes) {
        return Err(bad_input(path)("this is a snapshot, not a scene"));
    }
    scene::decode_text(&bytes).map_err(bad_input(path))
}

/// A snapshot, or a scene's world before its first tick.
pub fn read_shared_content(path: &Path) -> Result<SharedContent, Failure> {
    let bytes = read(path)?;
    if FileInfo::is_snapshot(&bytes) {
        return SharedContent::from_bytes(&bytes).map_err(bad_input(path));
    }
    let index = |text: String| match scene::dimension_of(&text)? {
        2 => Ok(SharedContent::new(Scene::<D2>::parse(&text)?.world())),
        _ => Ok(SharedContent::new(Scene::<D3>::parse(&text)?.world())),
    };
    scene::decode_text(&bytes).and_then(index).map_err(bad_input(path))
}

/// Keeps the old file rather than write one that could not be read.
pub fn write_snapshot(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    FileInfo::read(bytes).map_err(bad_input(path))?;
    write_atomically(path, bytes).map_err(bad_input(path))
}

fn read_snapshot(path: &Path, shared: Option<&SharedContent>) -> Result<(FileInfo, Value), Failure> {
    parse_snapshot(path, &read(path)?, shared)
}

fn parse_snapshot(path: &Path, bytes: &[u8], shared: Option<&SharedContent>) -> Result<(FileInfo, Value), Failure> {
    let info = FileInfo::read(bytes).map_err(bad_input(path))?;
    let state = shared.map_or_else(|| Value::from_bytes_unresolved(bytes), |shared| shared.read_value(bytes));
    Ok((info, state.map_err(bad_input(path))?))
}

fn hex(digest: [u8; 32]) -> String {
    digest.map(|byte| format!("{byte:02x}")).concat()
}

pub fn inspect(path: &Path, shared: Option<&Path>, out: &mut impl Write) -> Result<(), Failure> {
    let bytes = read(path)?;
    if Replay::is_replay(&bytes) {
        return crate::replay::inspect(path, &bytes, out);
    }
    let shared = shared.map(read_shared_content).transpose()?;
    let (info, state) = parse_snapshot(path, &bytes, shared.as_ref())?;
    writeln!(out, "detsim snapshot, format {}, simulation version {}", info.format_version, info.simulation_version)?;
    if info.simulation_version != SIMULATION_VERSION {
        writeln!(out, "this release has simulation version {SIMULATION_VERSION}, and may play on from it differently")?;
    }
    writeln!(out, "digest {}", hex(info.digest))?;
    if let Some(digest) = info.shared_content {
        writeln!(out, "refers to the shared content {}", hex(digest))?;
    }
    for WorldSummary { path, dimension, tick, nodes, moving, asleep, .. } in inspect::worlds(&state) {
        let place = if path.is_empty() { path } else { format!("{path}: ") };
        write!(out, "{place}{dimension}D world at tick {tick}")?;
        match (info.shared_content, &shared) {
            (Some(_), None) => writeln!(out, "; --shared gives its counts")?,
            _ => writeln!(out, ": {nodes} nodes, {moving} moving, {asleep} asleep")?,
        }
    }
    Ok(())
}

pub fn diff(first: &Path, second: &Path, shared: Option<&Path>, out: &mut impl Write) -> Result<(), Failure> {
    let shared = shared.map(read_shared_content).transpose()?;
    let (left_info, left) = read_snapshot(first, shared.as_ref())?;
    let (right_info, right) = read_snapshot(second, shared.as_ref())?;
    let unresolved = [left_info, right_info].map(|info| info.shared_content.filter(|_| shared.is_none()));
    // Equal states would seem to differ.
    if unresolved[0] != unresolved[1] {
        let path = if unresolved[0].is_some() { first } else { second };
        return Err(bad_input(path)(
            "it refers to shared content that the other file does not; give that with --shared",
        ));
    }
    let differences = inspect::differences(&left, &right);
    let written = differences.iter().try_for_each(|difference| writeln!(out, "{difference}"));
    if unresolved[0].is_some() && !differences.is_empty() {
        warn("without --shared, names and fields that lie in the shared content count as absent");
    }
    match differences.len() {
        0 => Ok(written?),
        1 => Err(Failure::Differs("1 field differs".into())),
        count => Err(Failure::Differs(format!("{count} fields differ"))),
    }
}
