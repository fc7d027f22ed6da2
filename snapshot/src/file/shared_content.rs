//! Files that leave out what their reader already has.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;

use super::read::{Piece, Source, Vocabulary};
use super::write::{Tables, Writer};
use super::{Digest, damaged, open, short, wrap_document};
use crate::{LoadError, State, Value};

/// A state that the writer and the reader of a snapshot both have, such as a level before its first tick.
///
/// A snapshot written through it names it by digest, and leaves out every large part that is also in it, wherever that
/// part has moved to.
///
/// ```
/// use detsim_snapshot::{SharedContent, State};
///
/// let level = (vec![7u16; 5000], 0u32);
/// let content = SharedContent::new(&level);
///
/// let later = (level.0.clone(), 99u32);
/// let file = content.write(&later);
/// assert!(file.len() < 200);
/// assert_eq!(content.read(&file), Ok(later));
/// ```
pub struct SharedContent {
    digest: Digest,
    /// Every file starts from these, so that equal subtrees have equal tokens.
    tables: Tables,
    /// Each distinct large subtree, children first.
    pieces: Vec<Piece>,
    /// By the digest of their tokens.
    numbers: BTreeMap<Digest, u32>,
}

impl SharedContent {
    /// Indexes a state. The same state gives the same digest only within one simulation version.
    pub fn new(state: &impl State) -> Self {
        let value = state.to_value();
        Self::index(&value, *value.to_bytes().last_chunk().expect("a file ends in its digest"))
    }

    /// Indexes a snapshot file that holds a whole state. Its digest is the same in every release, so use this for
    /// saves that must outlive an upgrade.
    ///
    /// # Errors
    ///
    /// Those of [`Value::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Ok(Self::index(&Value::from_bytes(bytes)?, *bytes.last_chunk().ok_or_else(damaged)?))
    }

    fn index(value: &Value, digest: Digest) -> Self {
        let mut writer = Writer::default();
        let mut pieces = Vec::new();
        let mut numbers = BTreeMap::new();
        writer.write(value, &mut |tokens, values| {
            Some(*numbers.entry(blake3::hash(tokens).into()).or_insert_with(|| {
                pieces.push(Piece { tokens: tokens.into(), values });
                pieces.len() as u32 - 1
            }))
        });
        Self { digest, tables: writer.tables, pieces, numbers }
    }

    /// The digest of the content's own snapshot file.
    pub fn digest(&self) -> [u8; 32] {
        self.digest
    }

    /// A state as a snapshot file that refers to this content. Equal states give equal bytes.
    pub fn write(&self, state: &impl State) -> Vec<u8> {
        let mut writer = Writer::with_tables(self.tables.clone());
        let mut find_piece = |tokens: &[u8], _| self.numbers.get(blake3::hash(tokens).as_bytes()).copied();
        writer.write(&state.to_value(), &mut find_piece);
        wrap_document(&writer.finish(Some(self.digest)))
    }

    /// Reads a snapshot file that refers to this content, or to none.
    ///
    /// # Errors
    ///
    /// Those of [`read_value`](Self::read_value) and of [`State::from_value`].
    pub fn read<T: State>(&self, bytes: &[u8]) -> Result<T, LoadError> {
        T::from_value(&self.read_value(bytes)?)
    }

    /// The same, without knowing the state's types.
    ///
    /// # Errors
    ///
    /// If [`FileInfo::read`](super::FileInfo::read) refuses the file, it refers to other content, or it is over a limit
    /// together with this content.
    pub fn read_value(&self, bytes: &[u8]) -> Result<Value, LoadError> {
        let (info, document) = open(bytes)?;
        if let Some(wanted) = info.shared_content.filter(|&wanted| wanted != self.digest) {
            return Err(LoadError::new(format_args!(
                "the snapshot refers to the shared content {}, not to {}",
                short(wanted),
                short(self.digest)
            )));
        }
        let tables = self.tables.to_bytes();
        let source = Source { vocabulary: Vocabulary::take(&mut &*tables)?, pieces: &self.pieces };
        document.count_values(Some(&source))?;
        document.build(Some(&source))
    }
}

impl fmt::Debug for SharedContent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "SharedContent({})", short(self.digest))
    }
}
