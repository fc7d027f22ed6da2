//! Files that leave out what their reader already has.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::fmt;

use super::read::{Piece, Source, Vocabulary};
use super::tokens::{Token, for_each_token, put};
use super::write::{Tables, Writer};
use super::{Digest, damaged, open, short, wrap_document};
use crate::tree::{expand, has_shared_values};
use crate::{LoadError, State, Value, ValueReader, ValueWriter};

/// A state that the writer and the reader of a snapshot both have, such as a level before its first tick.
///
/// A snapshot written through it leaves out every large part that is also in it, wherever that part has moved to. It
/// names those parts by their content, so it opens with any other state that has them too.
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
    /// By piece, the digest of its names and values, which is the same in any content.
    digests: Vec<Digest>,
    /// The first piece that has each key.
    by_key: BTreeMap<u32, u32>,
}

/// What a file calls a piece.
fn key_of(digest: &Digest) -> u32 {
    u32::from_le_bytes(core::array::from_fn(|index| digest[index]))
}

fn digests_of(pieces: &[Piece], tables: &Tables) -> Result<Vec<Digest>, LoadError> {
    let (tables, mut digests) = (tables.to_bytes(), Vec::<Digest>::new());
    let vocabulary = Vocabulary::take(&mut &*tables)?;
    for piece in pieces {
        let mut digest = blake3::Hasher::new();
        for_each_token(&piece.tokens, |token, text| {
            if let Token::Shared { piece } = token {
                digest.update(&[u8::MAX]).update(&digests[piece as usize]);
                return Ok(());
            }
            vocabulary.spell_out(token, &mut digest).inspect(|()| _ = digest.update(text.as_bytes()))
        })?;
        digests.push(digest.finalize().into());
    }
    Ok(digests)
}

impl SharedContent {
    /// Indexes a state. Its parts stay the same only within one simulation version.
    pub fn new(state: &impl State) -> Self {
        let tree = ValueWriter::file_tree(state);
        let plain = has_shared_values(&tree).then(|| state.to_value());
        Self::index(plain.iter().chain([&tree]), *tree.to_bytes().last_chunk().expect("a file ends in its digest"))
    }

    /// Indexes a snapshot file that holds a whole state. Its parts are the same in every release, so use this for
    /// saves that must outlive an upgrade.
    ///
    /// # Errors
    ///
    /// Those of [`Value::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let tree = Value::parse(bytes)?;
        let plain = has_shared_values(&tree).then(|| expand(tree.clone())).transpose()?;
        Ok(Self::index(plain.iter().chain([&tree]), *bytes.last_chunk().ok_or_else(damaged)?))
    }

    /// A holder of a shared value looks different once it is the only one, so a state can have two `forms`.
    fn index<'a>(forms: impl Iterator<Item = &'a Value>, digest: Digest) -> Self {
        let mut writer = Writer::default();
        let mut pieces = Vec::new();
        let mut numbers = BTreeMap::new();
        let mut add = |tokens: &[u8], values| {
            Some(*numbers.entry(blake3::hash(tokens).into()).or_insert_with(|| {
                pieces.push(Piece { tokens: tokens.into(), values });
                pieces.len() as u32 - 1
            }))
        };
        forms.for_each(|tree| writer.write(tree, &mut add));
        // A state with more names than a file can have gets no pieces.
        let digests = digests_of(&pieces, &writer.tables).unwrap_or_default();
        let by_key: BTreeMap<_, _> =
            digests.iter().enumerate().rev().map(|(number, own)| (key_of(own), number as u32)).collect();
        numbers.retain(|_, number| digests.get(*number as usize).is_some_and(|own| by_key[&key_of(own)] == *number));
        Self { digest, tables: writer.tables, pieces, numbers, digests, by_key }
    }

    /// Turns the references of some tokens from numbers to keys, or back. Also gives the digest of the pieces used.
    fn translate(&self, tokens: &[u8], to_keys: bool) -> Result<(Vec<u8>, Digest), LoadError> {
        let (mut translated, mut used) = (Vec::new(), BTreeSet::new());
        for_each_token(tokens, |mut token, text| {
            if let Token::Shared { piece } = &mut token {
                let number = if to_keys { *piece } else { *self.by_key.get(piece).ok_or_else(damaged)? };
                let digest = &self.digests[number as usize];
                used.insert(*digest);
                *piece = if to_keys { key_of(digest) } else { number };
            }
            put(&mut translated, token);
            translated.extend(text.as_bytes());
            Ok(())
        })?;
        Ok((translated, blake3::hash(Vec::from_iter(used).as_flattened()).into()))
    }

    /// The digest of the content's own snapshot file.
    pub fn digest(&self) -> [u8; 32] {
        self.digest
    }

    /// A state as a snapshot file that refers to this content. Equal states give equal bytes.
    pub fn write(&self, state: &impl State) -> Vec<u8> {
        let mut writer = Writer::with_tables(self.tables.clone());
        let mut find_piece = |tokens: &[u8], _| self.numbers.get(blake3::hash(tokens).as_bytes()).copied();
        writer.write(&ValueWriter::file_tree(state), &mut find_piece);
        let (tokens, pieces) = self.translate(&writer.tokens, true).expect("the tokens have just been written");
        writer.tokens = tokens;
        wrap_document(&writer.finish(Some([self.digest, pieces])))
    }

    /// Reads a snapshot file that refers to this content, or to none.
    ///
    /// # Errors
    ///
    /// Those of [`read_value`](Self::read_value) and of [`State::from_value`].
    pub fn read<T: State>(&self, bytes: &[u8]) -> Result<T, LoadError> {
        ValueReader::read_file_tree(&self.parse(bytes)?)
    }

    /// The same, without knowing the state's types.
    ///
    /// # Errors
    ///
    /// If [`FileInfo::read`](super::FileInfo::read) refuses the file, it needs a part that this content lacks, or it is over a limit
    /// together with this content.
    pub fn read_value(&self, bytes: &[u8]) -> Result<Value, LoadError> {
        expand(self.parse(bytes)?)
    }

    fn parse(&self, bytes: &[u8]) -> Result<Value, LoadError> {
        let by_number;
        let (info, mut document) = open(bytes)?;
        let wanted = info.shared_content.unwrap_or(self.digest);
        let other_content = || {
            let (wanted, own) = (short(wanted), short(self.digest));
            LoadError::new(format_args!("the snapshot refers to the shared content {wanted}, not to {own}"))
        };
        if let Some(pieces) = document.pieces {
            let translated = self.translate(document.tokens, false).ok().filter(|(_, used)| *used == pieces);
            by_number = translated.ok_or_else(other_content)?.0;
            document.tokens = &by_number;
        } else if wanted != self.digest {
            return Err(other_content());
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
