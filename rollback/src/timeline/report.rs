//! What is known of a desync.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use detsim_snapshot::{Difference, Value, by_node};

/// How many fields a printed report lists.
const FIELDS_SHOWN: usize = 8;

/// The first frame on which two games differed, and the fields in which they did. It prints as one line for each field.
#[derive(Clone, PartialEq, Eq)]
pub struct DesyncReport {
    frame: u32,
    other: Other,
    differences: Vec<Difference>,
    snapshots: Option<(Vec<u8>, Vec<u8>)>,
}

/// What the game was compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Other {
    Machine(usize),
    Replay,
    WithoutCosmeticFields,
}

impl DesyncReport {
    pub(crate) fn new(frame: u32, other: Other, snapshots: Option<(Vec<u8>, Vec<u8>)>) -> Self {
        let trees = snapshots
            .as_ref()
            .and_then(|(here, there)| Value::from_bytes(here).ok().zip(Value::from_bytes(there).ok()));
        let differences = trees.as_ref().map(|(here, there)| by_node::differences(here, there)).unwrap_or_default();
        Self { frame, other, differences, snapshots: snapshots.filter(|_| trees.is_some()) }
    }

    /// The first frame that differs: the state after this many ticks.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// The machine that disagrees with this one; `None` in a sync test.
    pub fn machine(&self) -> Option<usize> {
        if let Other::Machine(machine) = self.other { Some(machine) } else { None }
    }

    /// Every field that differs, with this machine's value, or the first pass's, on the left.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// Both states as snapshot files, this machine's first; `None` if either could not be had.
    pub fn snapshots(&self) -> Option<(&[u8], &[u8])> {
        self.snapshots.as_ref().map(|(here, there)| (here.as_slice(), there.as_slice()))
    }

    /// Writes both states into a folder for `detsim diff`, and returns their paths. It overwrites nothing.
    ///
    /// # Errors
    ///
    /// If the report holds no states, or the folder or a file cannot be written.
    pub fn save(&self, folder: impl AsRef<Path>) -> io::Result<[PathBuf; 2]> {
        let (here, there) = self.snapshots().ok_or_else(|| io::Error::other("the report holds no states"))?;
        fs::create_dir_all(&folder)?;
        let mut attempt = 1;
        loop {
            let suffix = if attempt == 1 { String::new() } else { format!("-{attempt}") };
            let paths = ["here", "there"]
                .map(|side| folder.as_ref().join(format!("desync-{}{suffix}-{side}.snap", self.frame)));
            let write = |path, bytes| io::Write::write_all(&mut fs::File::create_new(path)?, bytes);
            match write(&paths[0], here).and_then(|()| write(&paths[1], there)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
                outcome => return outcome.map(|()| paths),
            }
        }
    }
}

impl fmt::Display for DesyncReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frame = self.frame;
        let (first, second) = match self.other {
            Other::Machine(_) => ("here", "there"),
            Other::Replay => ("at first", "when played again"),
            Other::WithoutCosmeticFields => ("at first", "with the cosmetic fields reset, so the tick reads one"),
        };
        let shown = |value: &Option<Value>| value.as_ref().map_or("absent".into(), Value::to_string);
        let describe = |Difference { path, left, right, .. }: &Difference| {
            format!("frame {frame}: {path} is {} {first} and {} {second}", shown(left), shown(right))
        };
        let mut lines: Vec<String> = self.differences.iter().take(FIELDS_SHOWN).map(describe).collect();
        match (self.differences.len(), &self.snapshots) {
            (0, None) => {
                lines.push(format!("frame {frame}: the hashes differ, but the two states could not both be had"))
            }
            (0, Some(_)) => lines.push(format!("frame {frame}: the hashes differ, but no stored field does")),
            (count, _) if count > FIELDS_SHOWN => lines.push(format!("and {} more", count - FIELDS_SHOWN)),
            _ => {}
        }
        out.write_str(&lines.join("\n"))
    }
}

impl fmt::Debug for DesyncReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
