//! Turns a document into a tree. A first pass allocates nothing, so a file over a limit costs no memory.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use super::tokens::{Token, malformed, put, take, take_text, text_weight};
use super::{Digest, MAX_FILE_VALUES, short};
use crate::{LoadError, Value};

/// Keeps the reader's recursion within any stack.
pub(crate) const MAX_DEPTH: u32 = 128;
/// Fields are found by a scan.
const MAX_FIELDS: u64 = 1024;
/// Of names, and of kinds of record.
const MAX_TABLE_LEN: u64 = 16_384;

pub(crate) fn over_limit(limit: &str) -> LoadError {
    LoadError::new(format_args!("the snapshot is over the limit of {limit}"))
}

fn descend(depth: u32) -> Result<u32, LoadError> {
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(over_limit("128 levels of nested fields")) }
}

fn item<T>(table: &[T], index: u32) -> Result<&T, LoadError> {
    table.get(index as usize).ok_or_else(malformed)
}

fn take_len(bytes: &mut &[u8], most: u64, limit: &str) -> Result<u64, LoadError> {
    let len = take(bytes)?;
    if len <= most { Ok(len) } else { Err(over_limit(limit)) }
}

/// The field names of a kind of record.
struct Layout {
    names: Vec<u16>,
    weight: u64,
}

/// What the numbers in tokens stand for.
pub(super) struct Vocabulary<'a> {
    names: Vec<&'a str>,
    layouts: Vec<Layout>,
}

impl<'a> Vocabulary<'a> {
    pub(super) fn take(bytes: &mut &'a [u8]) -> Result<Self, LoadError> {
        let names = (0..take_len(bytes, MAX_TABLE_LEN, "16,384 field names")?)
            .map(|_| take(bytes).and_then(|len| take_text(bytes, len)))
            .collect::<Result<Vec<_>, _>>()?;
        // Names reach terminals, in diffs and errors.
        if names.iter().any(|name| name.contains(char::is_control)) {
            return Err(malformed());
        }
        let mut layouts = Vec::new();
        for _ in 0..take_len(bytes, MAX_TABLE_LEN, "16,384 kinds of record")? {
            let mut layout = Layout { names: Vec::new(), weight: 0 };
            for _ in 0..take_len(bytes, MAX_FIELDS, "1,024 fields in a record")? {
                let name: u16 = take(bytes)?;
                layout.weight += text_weight(item(&names, name.into())?);
                layout.names.push(name);
            }
            layouts.push(layout);
        }
        Ok(Self { names, layouts })
    }

    /// Adds the names that a token stands for to a digest, which then does not depend on their numbers.
    pub(super) fn spell_out(&self, token: Token, digest: &mut blake3::Hasher) -> Result<(), LoadError> {
        let (kind, names) = match token {
            Token::Record { layout } => (Token::Record { layout: 0 }, &item(&self.layouts, layout)?.names[..]),
            Token::Variant { name } => (Token::Variant { name: 0 }, &[name as u16][..]),
            other => (other, &[][..]),
        };
        let mut bytes = Vec::new();
        put(&mut bytes, (kind, names.len() as u64));
        for &name in names {
            bytes.extend(item(&self.names, name.into())?.bytes().chain([0]));
        }
        digest.update(&bytes);
        Ok(())
    }

    fn name(&self, index: u32) -> Result<Cow<'static, str>, LoadError> {
        item(&self.names, index).map(|&name| Cow::Owned(name.into()))
    }
}

/// A subtree of shared content.
pub(super) struct Piece {
    /// They may refer to earlier pieces.
    pub(super) tokens: Vec<u8>,
    /// With those of the pieces that it refers to.
    pub(super) values: u64,
}

/// Shared content, ready to be read from.
pub(super) struct Source<'a> {
    pub(super) vocabulary: Vocabulary<'a>,
    pub(super) pieces: &'a [Piece],
}

pub(super) struct Document<'a> {
    pub(super) shared_content: Option<Digest>,
    /// Of the pieces that it uses, if it names them by key and not by number.
    pub(super) pieces: Option<Digest>,
    vocabulary: Vocabulary<'a>,
    pub(super) tokens: &'a [u8],
}

impl<'a> Document<'a> {
    pub(super) fn open(mut bytes: &'a [u8], format_version: u32) -> Result<Self, LoadError> {
        let shared_content: Option<Digest> = take(&mut bytes)?;
        let pieces = shared_content.filter(|_| format_version > 1).map(|_| take(&mut bytes)).transpose()?;
        Ok(Self { shared_content, pieces, vocabulary: Vocabulary::take(&mut bytes)?, tokens: bytes })
    }

    #[cfg(feature = "std")]
    pub(super) fn has_name_starting_with(&self, first: char) -> bool {
        self.vocabulary.names.iter().any(|name| name.starts_with(first))
    }

    /// Checks that the tokens form one tree within the limits, and counts its values.
    pub(super) fn count_values(&self, source: Option<&Source<'_>>) -> Result<u32, LoadError> {
        let (mut tokens, mut values) = (self.tokens, 1);
        self.count_below(&mut tokens, 0, &mut values, source)?;
        if tokens.is_empty() { Ok(values) } else { Err(malformed()) }
    }

    /// A value is counted when its parent announces it, so a long list is refused at its first token.
    fn count_below(
        &self,
        tokens: &mut &[u8],
        depth: u32,
        values: &mut u32,
        source: Option<&Source<'_>>,
    ) -> Result<(), LoadError> {
        let depth = descend(depth)?;
        let (children, weight) = match take(tokens)? {
            Token::Nothing | Token::Bool(_) | Token::Int(_) | Token::Fixed(_) => return Ok(()),
            Token::Text { len } => (0, text_weight(take_text(tokens, len)?)),
            Token::List { len } => (len, 0),
            Token::Record { layout } => {
                item(&self.vocabulary.layouts, layout).map(|layout| (layout.names.len() as u64, layout.weight))?
            }
            Token::Variant { name } => (1, text_weight(item(&self.vocabulary.names, name)?)),
            Token::Shared { .. } if self.shared_content.is_none() => return Err(malformed()),
            Token::Shared { piece } => match source {
                Some(source) => (0, item(source.pieces, piece)?.values - 1),
                // A stand-in is a name and an empty value.
                None => (0, 2),
            },
        };
        let total = u32::try_from(children.saturating_add(weight + u64::from(*values))).ok();
        *values = total.filter(|&total| total <= MAX_FILE_VALUES).ok_or_else(|| over_limit("16,777,216 values"))?;
        (0..children).try_for_each(|_| self.count_below(tokens, depth, values, source))
    }

    /// Call it only after `count_values` with the same source.
    pub(super) fn build(&self, source: Option<&Source<'_>>) -> Result<Value, LoadError> {
        let mut tokens = self.tokens;
        self.build_from(&mut tokens, &self.vocabulary, 0, source)
    }

    fn build_from(
        &self,
        tokens: &mut &[u8],
        vocabulary: &Vocabulary<'_>,
        depth: u32,
        source: Option<&Source<'_>>,
    ) -> Result<Value, LoadError> {
        let (token, below) = (take(tokens)?, descend(depth)?);
        let mut child = || self.build_from(tokens, vocabulary, below, source);
        Ok(match token {
            Token::Nothing => Value::Nothing,
            Token::Bool(flag) => Value::Bool(flag),
            Token::Int(number) => Value::Int(number),
            Token::Fixed(number) => Value::Fixed(number),
            Token::Text { len } => Value::Text(take_text(tokens, len)?.into()),
            Token::List { len } => {
                let mut items = Vec::with_capacity(len as usize);
                for _ in 0..len {
                    items.push(child()?);
                }
                Value::List(items)
            }
            Token::Record { layout } => {
                let names = &item(&vocabulary.layouts, layout)?.names;
                let mut fields = Vec::with_capacity(names.len());
                for &name in names {
                    fields.push((vocabulary.name(name.into())?, child()?));
                }
                Value::Record(fields)
            }
            Token::Variant { name } => Value::Variant(vocabulary.name(name)?, Box::new(child()?)),
            Token::Shared { piece } => match source {
                Some(shared) => {
                    let mut piece_tokens = item(shared.pieces, piece)?.tokens.as_slice();
                    self.build_from(&mut piece_tokens, &shared.vocabulary, depth, source)?
                }
                None => {
                    let name = format!("piece {piece} of {}", short(self.shared_content.ok_or_else(malformed)?));
                    Value::Variant(name.into(), Box::new(Value::Nothing))
                }
            },
        })
    }
}
