//! Snapshot files. `docs/files.md` describes their bytes.

#[cfg(feature = "std")]
mod atomic;
mod read;
mod shared_content;
mod tokens;
mod write;

use alloc::vec::Vec;

#[cfg(feature = "std")]
pub use atomic::write_atomically;
pub use shared_content::SharedContent;

use self::read::Document;
pub(crate) use self::read::{MAX_DEPTH, over_limit};
use self::write::Writer;
use crate::tree::expand;
use crate::{LoadError, Value};

/// The version of the snapshot format that this release writes. It reads this one and every earlier one.
pub const FORMAT_VERSION: u32 = 2;

/// Rises with every release that changes a result or a hash. Only peers with the same one can play together.
pub const SIMULATION_VERSION: u32 = 2;

/// The size of the largest snapshot file that is read.
pub const MAX_FILE_BYTES: usize = 128 << 20;

/// The most values in a snapshot file that is read, with the shared content that it refers to.
///
/// Each number, flag, list, record and variant counts as one, and so does every 32 bytes of a text or a field's name.
pub const MAX_FILE_VALUES: u32 = 1 << 24;

const MAGIC: &[u8; 8] = b"DETSNAP\n";

type Digest = [u8; blake3::OUT_LEN];

fn damaged() -> LoadError {
    LoadError::new("the snapshot is damaged or cut short")
}

/// What a snapshot file says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileInfo {
    /// The layout of its bytes.
    pub format_version: u32,
    /// That of the release that wrote it. Another one opens it too, but may play on differently.
    pub simulation_version: u32,
    /// The BLAKE3 digest of the rest of the file.
    pub digest: [u8; 32],
    /// The digest of the [`SharedContent`] that it refers to; `None` if it holds the whole state.
    pub shared_content: Option<[u8; 32]>,
    /// How much of [`MAX_FILE_VALUES`] it takes, without that content.
    pub values: u32,
}

impl FileInfo {
    /// Checks a file's header, digest, structure and limits, without building its values.
    ///
    /// # Errors
    ///
    /// If the file is not a snapshot, has a newer format, is damaged, or is over a limit.
    pub fn read(bytes: &[u8]) -> Result<Self, LoadError> {
        open(bytes).map(|(info, _)| info)
    }

    /// Whether a file starts as a snapshot does, damaged or not.
    pub fn is_snapshot(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }
}

fn open(bytes: &[u8]) -> Result<(FileInfo, Document<'_>), LoadError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(read::over_limit("128 MiB"));
    }
    let foreign = || if MAGIC.starts_with(bytes) { damaged() } else { LoadError::new("not a detsim snapshot") };
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(foreign)?;
    let (format, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let format_version = u32::from_le_bytes(*format);
    if !(1..=FORMAT_VERSION).contains(&format_version) {
        return Err(LoadError::new(format_args!(
            "the snapshot has format {format_version}, and this release of detsim reads 1 to {FORMAT_VERSION}"
        )));
    }
    let (simulation, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let (body, &digest) = rest.split_last_chunk().ok_or_else(damaged)?;
    if blake3::hash(&bytes[..bytes.len() - blake3::OUT_LEN]) != blake3::Hash::from_bytes(digest) {
        return Err(damaged());
    }
    let document = Document::open(body, format_version)?;
    let simulation_version = u32::from_le_bytes(*simulation);
    let shared_content = document.shared_content;
    let values = document.count_values(None)?;
    Ok((FileInfo { format_version, simulation_version, digest, shared_content, values }, document))
}

/// Checks all that can keep a snapshot from loading, as far as that is known without its types.
#[cfg(feature = "std")]
fn check_loadable(bytes: &[u8]) -> Result<(), LoadError> {
    fn limit_in(value: &Value) -> Option<&Value> {
        value.field(crate::OVER_LIMIT).or_else(|| value.children().find_map(limit_in))
    }
    let (_, document) = open(bytes)?;
    // Only trees with such names need to be built.
    if !document.has_name_starting_with('~') {
        return Ok(());
    }
    let tree = document.build(None)?;
    match limit_in(&tree) {
        Some(Value::Text(problem)) => Err(LoadError::new(problem)),
        _ => crate::tree::check_depth(&tree),
    }
}

/// Puts the header before a document, and the digest after it.
fn wrap_document(document: &[u8]) -> Vec<u8> {
    let mut bytes =
        [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes(), &SIMULATION_VERSION.to_le_bytes(), document].concat();
    bytes.extend(blake3::hash(&bytes).as_bytes());
    bytes
}

/// Enough of a digest to tell files apart in a message.
fn short(digest: Digest) -> impl core::fmt::Display {
    let mut hex = blake3::Hash::from_bytes(digest).to_hex();
    hex.truncate(16);
    hex
}

impl Value {
    /// The tree as a snapshot file. Equal trees give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.write(self, &mut |_, _| None);
        wrap_document(&writer.finish(None))
    }

    /// Reads a snapshot file of any game, without knowing its types.
    ///
    /// # Errors
    ///
    /// If [`FileInfo::read`] refuses the file, or it refers to shared content.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        expand(Self::parse(bytes)?)
    }

    /// The tree as the file has it, with each shared value once.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, LoadError> {
        match open(bytes)? {
            (FileInfo { shared_content: Some(digest), .. }, _) => Err(LoadError::new(format_args!(
                "the snapshot refers to the shared content {}, and cannot be read without it",
                short(digest)
            ))),
            (_, document) => document.build(None),
        }
    }

    /// Reads any snapshot file, for a tool to show. Each part that lies in shared content is a variant that names it.
    ///
    /// # Errors
    ///
    /// If [`FileInfo::read`] refuses the file.
    pub fn from_bytes_unresolved(bytes: &[u8]) -> Result<Self, LoadError> {
        expand(open(bytes)?.1.build(None)?)
    }
}
