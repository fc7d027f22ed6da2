//! A list whose snapshots share every part that has not changed.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::ops::{Index, IndexMut, Range};

use crate::hash::Digest;
use crate::shared::Hashed;
use crate::{Hasher, Layout, LoadError, LocalFields, State, Value, ValueReader, ValueWriter};

/// Items in a chunk: what one write copies and rehashes.
const CHUNK: usize = 8;
/// Chunks in a group, which a save or a hash passes over at once if none has changed.
const GROUP: usize = 32;
/// How many retired blocks a write looks at before it allocates.
const REUSE_ATTEMPTS: usize = 16;

/// A block that is copied on write.
struct Block<T> {
    hashed: Arc<Hashed<T>>,
    /// Whether this list made the block. Only the maker retires it, so no two pools keep each other's blocks busy.
    made_here: bool,
}

/// Blocks that this list made and has replaced. Each is free again once the last snapshot lets go of it.
struct Pool<T>(VecDeque<Arc<Hashed<T>>>);

impl<T: State + Default> Pool<T> {
    /// A block that nothing else refers to, holding stale content.
    #[inline(never)]
    fn take(&mut self) -> Block<T> {
        for _ in 0..self.0.len().min(REUSE_ATTEMPTS) {
            match self.0.pop_front() {
                Some(hashed) if Arc::strong_count(&hashed) == 1 => return Block { hashed, made_here: true },
                Some(busy) => self.0.push_back(busy),
                None => break,
            }
        }
        Block { hashed: Arc::default(), made_here: true }
    }

    fn retire(&mut self, block: Block<T>) {
        if block.made_here {
            self.0.push_back(block.hashed);
        }
    }
}

impl<T> Block<T> {
    fn share(&self) -> Self {
        Self { hashed: Arc::clone(&self.hashed), made_here: false }
    }

    fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.hashed, &other.hashed)
    }
}

impl<T: State + Default> Block<T> {
    #[inline]
    fn edit(&mut self, pool: &mut Pool<T>) -> &mut T {
        if Arc::strong_count(&self.hashed) > 1 {
            self.unshare(pool);
        }
        let hashed = Arc::get_mut(&mut self.hashed).expect("the block was unshared above");
        hashed.digest.forget();
        &mut hashed.content
    }

    /// Out of line, so that a write to a block of its own stays short.
    #[cold]
    fn unshare(&mut self, pool: &mut Pool<T>) {
        let shared = core::mem::replace(self, pool.take());
        let hashed = Arc::get_mut(&mut self.hashed).expect("nothing else refers to a block from the pool");
        hashed.content.copy_from(&shared.hashed.content);
        pool.retire(shared);
    }
}

/// The identity and digest of a group of chunks. It has no content: a write to any of them replaces it.
type Stamp = core::marker::PhantomData<()>;

impl Block<Stamp> {
    /// A stamp that is neither shared nor hashed is as good as new, and telling so needs no atomic write.
    #[inline]
    fn is_new(&self) -> bool {
        Arc::strong_count(&self.hashed) == 1 && !self.hashed.digest.is_known()
    }
}

/// A growable list for records that mostly rest, such as a level's tiles.
///
/// Saving, restoring and hashing cost what has changed, not what the list holds. A write copies a chunk of eight items
/// into a pooled buffer, so a game that rolls back steadily allocates nothing.
pub struct Chunked<T> {
    len: usize,
    chunks: Vec<Block<[T; CHUNK]>>,
    stamps: Vec<Block<Stamp>>,
    /// The stamp of the whole list, while it has an item.
    root: Option<Block<Stamp>>,
    chunk_pool: Pool<[T; CHUNK]>,
    stamp_pool: Pool<Stamp>,
    /// For each group, a bit for each chunk that `copy_from` has replaced since `take_replaced`.
    replaced: Vec<u32>,
}

impl<T> Default for Chunked<T> {
    fn default() -> Self {
        Self {
            len: 0,
            chunks: Vec::new(),
            stamps: Vec::new(),
            root: None,
            chunk_pool: Pool(VecDeque::new()),
            stamp_pool: Pool(VecDeque::new()),
            replaced: Vec::new(),
        }
    }
}

impl<T> Clone for Chunked<T> {
    fn clone(&self) -> Self {
        Self {
            len: self.len,
            chunks: self.chunks.iter().map(Block::share).collect(),
            stamps: self.stamps.iter().map(Block::share).collect(),
            root: self.root.as_ref().map(Block::share),
            replaced: self.replaced.clone(),
            ..Self::default()
        }
    }
}

impl<T> Chunked<T> {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// An item; `None` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        (index < self.len).then(|| &self.chunks[index / CHUNK].hashed.content[index % CHUNK])
    }

    /// The items, in order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.chunks.iter().flat_map(|chunk| &chunk.hashed.content).take(self.len)
    }

    /// Visits the items that restores may have changed since the last call, for a cache that follows the list.
    #[doc(hidden)]
    pub fn take_replaced(&mut self, mut visit: impl FnMut(usize, &T)) {
        for (group, bits) in self.replaced.iter_mut().enumerate() {
            while *bits != 0 {
                let chunk = group * GROUP + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                let items = self.chunks.get(chunk).into_iter().flat_map(|chunk| &chunk.hashed.content);
                (chunk * CHUNK..self.len).zip(items).for_each(|(index, item)| visit(index, item));
            }
        }
    }

    /// Visits each index at which two lists may differ. It passes over all that they share.
    #[doc(hidden)]
    pub fn for_each_unshared(&self, other: &Self, mut visit: impl FnMut(usize)) {
        fn are_shared<B>(own: Option<&Block<B>>, other: Option<&Block<B>>) -> bool {
            own.zip(other).is_some_and(|(own, other)| own.is(other))
        }
        if are_shared(self.root.as_ref(), other.root.as_ref()) {
            return;
        }
        let longer = if self.len >= other.len { self } else { other };
        let groups = (0..longer.stamps.len()).filter(|&at| !are_shared(self.stamps.get(at), other.stamps.get(at)));
        for chunk in groups.flat_map(|group| longer.chunks_of(group)) {
            if !are_shared(self.chunks.get(chunk), other.chunks.get(chunk)) {
                (chunk * CHUNK..longer.len).take(CHUNK).for_each(&mut visit);
            }
        }
    }

    fn chunks_of(&self, group: usize) -> Range<usize> {
        group * GROUP..self.chunks.len().min((group + 1) * GROUP)
    }
}

impl<T: State + Default> Chunked<T> {
    /// An item, to change; `None` past the end.
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if index >= self.len {
            return None;
        }
        let group = index / (CHUNK * GROUP);
        if !(self.root.as_ref().is_some_and(Block::is_new) && self.stamps[group].is_new()) {
            self.renew_stamps(group);
        }
        Some(&mut self.chunks[index / CHUNK].edit(&mut self.chunk_pool)[index % CHUNK])
    }

    #[cold]
    fn renew_stamps(&mut self, group: usize) {
        self.root.get_or_insert_with(|| self.stamp_pool.take()).edit(&mut self.stamp_pool);
        self.stamps[group].edit(&mut self.stamp_pool);
    }

    fn group_digest(&self, group: usize, hasher: &mut Hasher) -> Digest {
        let chunk_digest = |chunk: usize| {
            let Hashed { digest, content } = &*self.chunks[chunk].hashed;
            let start = chunk * CHUNK;
            digest.get_or(|| hasher.block_digest(start as u32, &content[..CHUNK.min(self.len - start)]))
        };
        let sum_of_chunks = || self.chunks_of(group).map(chunk_digest).fold(0, Digest::wrapping_add);
        self.stamps[group].hashed.digest.get_or(sum_of_chunks)
    }

    /// Adds an item at the end.
    pub fn push(&mut self, item: T) {
        *self.grow() = item;
    }

    /// Adds a place at the end, which holds any value until the caller has written it.
    #[doc(hidden)]
    pub fn grow(&mut self) -> &mut T {
        let index = self.len;
        if index.is_multiple_of(CHUNK * GROUP) {
            self.stamps.push(self.stamp_pool.take());
            self.replaced.push(0);
        }
        if index.is_multiple_of(CHUNK) {
            self.chunks.push(self.chunk_pool.take());
        }
        self.len += 1;
        &mut self[index]
    }

    /// Removes the last item, if there is one. The list then hashes as one that never had it.
    pub fn pop(&mut self) -> Option<T> {
        let item = core::mem::take(self.get_mut(self.len.checked_sub(1)?)?);
        self.len -= 1;
        truncate(&mut self.chunks, &mut self.chunk_pool, self.len.div_ceil(CHUNK));
        truncate(&mut self.stamps, &mut self.stamp_pool, self.len.div_ceil(CHUNK * GROUP));
        self.replaced.truncate(self.stamps.len());
        if let Some(root) = self.root.take_if(|_| self.len == 0) {
            self.stamp_pool.retire(root);
        }
        Some(item)
    }
}

impl<T> Index<usize> for Chunked<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("index within the list")
    }
}

impl<T: State + Default> IndexMut<usize> for Chunked<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.get_mut(index).expect("index within the list")
    }
}

impl<T: State + Default> FromIterator<T> for Chunked<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::default();
        items.into_iter().for_each(|item| list.push(item));
        list
    }
}

impl<T: fmt::Debug> fmt::Debug for Chunked<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

/// Makes `blocks[index]` the same block as `source`, appending it if need be. Returns whether that changed anything.
fn adopt<T: State + Default>(blocks: &mut Vec<Block<T>>, pool: &mut Pool<T>, index: usize, source: &Block<T>) -> bool {
    match blocks.get_mut(index) {
        Some(block) if block.is(source) => return false,
        Some(block) => pool.retire(core::mem::replace(block, source.share())),
        None => blocks.push(source.share()),
    }
    true
}

fn truncate<T: State + Default>(blocks: &mut Vec<Block<T>>, pool: &mut Pool<T>, len: usize) {
    if len < blocks.len() {
        blocks.drain(len..).for_each(|block| pool.retire(block));
    }
}

impl<T: State + Default> Chunked<T> {
    /// Takes the blocks of `source` in place of those that differ.
    #[inline(never)]
    fn share_with(&mut self, source: &Self) {
        let old_root = core::mem::replace(&mut self.root, source.root.as_ref().map(Block::share));
        old_root.into_iter().for_each(|root| self.stamp_pool.retire(root));
        self.len = source.len;
        truncate(&mut self.chunks, &mut self.chunk_pool, source.chunks.len());
        truncate(&mut self.stamps, &mut self.stamp_pool, source.stamps.len());
        self.replaced.resize(source.stamps.len(), 0);
        for (group, stamp) in source.stamps.iter().enumerate() {
            if adopt(&mut self.stamps, &mut self.stamp_pool, group, stamp) {
                for chunk in source.chunks_of(group) {
                    let replaced = adopt(&mut self.chunks, &mut self.chunk_pool, chunk, &source.chunks[chunk]);
                    self.replaced[group] |= u32::from(replaced) << (chunk % GROUP);
                }
            }
        }
    }
}

impl<T: State + Default> State for Chunked<T> {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        match (&self.root, &source.root) {
            (None, None) => {}
            (Some(own), Some(other)) if own.is(other) => {}
            _ => self.share_with(source),
        }
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hasher.write_len(self.len);
        if let Some(root) = &self.root {
            let groups = (0..self.stamps.len()).map(|group| self.group_digest(group, hasher));
            let digest = root.hashed.digest.get_or(|| groups.fold(0, Digest::wrapping_add));
            hasher.write(digest.to_le_bytes());
        }
    }

    fn to_value(&self) -> Value {
        Value::list(self.iter())
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        value.read_items().map(Self::from_iter)
    }

    fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
        let Some(base) = base else { return Some(Value::List(self.iter().map(|item| writer.whole(item)).collect())) };
        let mut patches = Vec::new();
        self.for_each_unshared(base, |index| {
            let patch = self.get(index).and_then(|item| item.write_value(base.get(index), writer));
            patches.extend(patch.map(|patch| (index, patch)));
        });
        ValueWriter::item_patches([self.len, base.len], patches)
    }

    fn read_value(value: &Value, base: Option<&Self>, reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
        let Some((base, patches)) = base.and_then(|base| Some((base, ValueReader::item_patches(value, base.len)?)))
        else {
            return reader.items(value, None::<core::slice::Iter<'_, T>>).map(Self::from_iter);
        };
        let ((len, patches), mut list) = (patches?, base.clone());
        while list.len > len {
            list.pop();
        }
        for (index, patch) in patches {
            let item = reader.item(index, patch, base.get(index))?;
            if index < list.len { list[index] = item } else { list.push(item) }
        }
        Ok(list)
    }

    fn set_local_fields(&mut self, source: LocalFields<'_, Self>) {
        if !Layout::of::<T>().has_local_fields() {
            return;
        }
        let mut indices = Vec::new();
        match source {
            LocalFields::From(source) | LocalFields::AllFrom(source) => {
                self.for_each_unshared(source, |index| indices.extend((index < self.len).then_some(index)));
            }
            LocalFields::Blank => indices.extend(0..self.len),
        }
        indices.into_iter().for_each(|index| source.pass_to(&mut self[index], |source| source.get(index)));
    }

    fn describe(layout: &mut Layout) {
        layout.field::<T>("chunks", false);
    }
}
