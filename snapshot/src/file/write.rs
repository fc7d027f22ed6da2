//! Turns a tree into a document.

use alloc::borrow::ToOwned;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::Digest;
use super::tokens::{Token, put, text_weight};
use crate::Value;

/// A smaller subtree is never a piece of shared content. This is part of the format.
const MIN_PIECE_VALUES: u64 = 32;

/// The names in a document, and the field names of each kind of record, numbered in order of first use.
#[derive(Clone, Default)]
pub(super) struct Tables {
    names: BTreeMap<String, u32>,
    layouts: BTreeMap<Vec<u32>, u32>,
}

fn number_of<K: Ord + ToOwned + ?Sized>(table: &mut BTreeMap<K::Owned, u32>, key: &K) -> u32
where
    K::Owned: Ord,
{
    table.get(key).copied().unwrap_or_else(|| {
        let number = table.len() as u32;
        table.insert(key.to_owned(), number);
        number
    })
}

/// The keys of a table, by number.
fn in_order<K>(table: &BTreeMap<K, u32>) -> Vec<&K> {
    let mut keys: Vec<_> = table.iter().collect();
    keys.sort_by_key(|(_, number)| **number);
    keys.into_iter().map(|(key, _)| key).collect()
}

impl Tables {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        put(&mut bytes, self.names.len() as u64);
        for name in in_order(&self.names) {
            put(&mut bytes, name.len() as u64);
            bytes.extend(name.as_bytes());
        }
        put(&mut bytes, self.layouts.len() as u64);
        for layout in in_order(&self.layouts) {
            put(&mut bytes, layout.len() as u64);
            layout.iter().for_each(|name| put(&mut bytes, name));
        }
        bytes
    }
}

#[derive(Default)]
pub(super) struct Writer {
    pub(super) tables: Tables,
    pub(super) tokens: Vec<u8>,
    values: u64,
    worlds: u64,
}

impl Writer {
    pub(super) fn with_tables(tables: Tables) -> Self {
        Self { tables, ..Self::default() }
    }

    fn name(&mut self, name: &str) -> u32 {
        self.values += text_weight(name);
        number_of(&mut self.tables.names, name)
    }

    /// Adds a tree. `share` sees the tokens of each large subtree, children first, and how many values those stand
    /// for. If it gives the number of a piece, that takes their place.
    pub(super) fn write(&mut self, value: &Value, share: &mut dyn FnMut(&[u8], u64) -> Option<u32>) {
        let start = self.tokens.len();
        let values_before = self.values;
        let worlds_before = self.worlds;
        let token = match value {
            Value::Nothing => Token::Nothing,
            Value::Bool(flag) => Token::Bool(*flag),
            Value::Int(number) => Token::Int(*number),
            Value::Fixed(number) => Token::Fixed(*number),
            Value::Text(text) => Token::Text { len: text.len() as u64 },
            Value::List(items) => Token::List { len: items.len() as u64 },
            Value::Record(fields) => {
                let names: Vec<_> = fields.iter().map(|(name, _)| self.name(name)).collect();
                self.worlds += u64::from(value.field("dimension").is_some());
                Token::Record { layout: number_of(&mut self.tables.layouts, &names[..]) }
            }
            Value::Variant(name, _) => Token::Variant { name: self.name(name) },
        };
        put(&mut self.tokens, token);
        self.values += 1;
        match value {
            Value::Text(text) => {
                self.values += text_weight(text);
                self.tokens.extend(text.as_bytes());
            }
            Value::List(items) => items.iter().for_each(|item| self.write(item, share)),
            Value::Record(fields) => fields.iter().for_each(|(_, field)| self.write(field, share)),
            Value::Variant(_, content) => self.write(content, share),
            Value::Nothing | Value::Bool(_) | Value::Int(_) | Value::Fixed(_) => {}
        }
        // A world's own record stays in the file, so that its dimension and tick can be read from the file alone.
        if self.values - values_before >= MIN_PIECE_VALUES
            && self.worlds == worlds_before
            && let Some(piece) = share(&self.tokens[start..], self.values - values_before)
        {
            self.tokens.truncate(start);
            put(&mut self.tokens, Token::Shared { piece });
        }
    }

    /// `shared_content` is that content's digest, and the digest of the pieces that are used.
    pub(super) fn finish(self, shared_content: Option<[Digest; 2]>) -> Vec<u8> {
        let mut document = Vec::new();
        put(&mut document, shared_content.map(|[content, _]| content));
        shared_content.into_iter().for_each(|[_, pieces]| put(&mut document, pieces));
        document.extend(self.tables.to_bytes());
        document.extend(self.tokens);
        document
    }
}
