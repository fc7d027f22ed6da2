//! A long list whose clones share every page that has not been written.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::array::from_fn;
use core::fmt;

use crate::hash::{CachedDigest, Digest};
use crate::{Hasher, LoadError, State, Value};

/// A page holds 32 items.
const PAGE_BITS: u32 = 5;
const PAGE: usize = 1 << PAGE_BITS;
/// A branch holds 8 links.
const BRANCH_BITS: u32 = 3;
const BRANCH: usize = 1 << BRANCH_BITS;

/// `None` stands for default items only, and no node holds only those. So equal lists have equal trees.
type Link<T> = Option<Arc<Node<T>>>;

/// The digest comes first, beside the reference count, since a write touches both in every sibling on its path.
#[repr(C)]
struct Node<T> {
    digest: CachedDigest,
    content: Content<T>,
}

enum Content<T> {
    Page([T; PAGE]),
    Branch([Link<T>; BRANCH], Option<Unchanged>),
}

/// What a branch knows from the one that it was copied from, which spares its first hash the other links.
#[derive(Clone, Copy)]
struct Unchanged {
    /// The link that the copy replaced.
    except: u8,
    /// The sum of the digests of all the others, as bytes, which pack more tightly.
    digest: [u8; 16],
}

impl<T> Node<T> {
    fn unchanged_except(&self, place: usize, old: &Link<T>) -> Option<Unchanged> {
        let replaced = old.as_ref().map_or(Some(0), |old| old.digest.get())?;
        Some(Unchanged { except: place as u8, digest: self.digest.get()?.wrapping_sub(replaced).to_le_bytes() })
    }
}

/// A list for large content that changes a little at a time, such as a level's cells.
///
/// Cloning, saving and restoring copy a pointer. A write, and the next hash, cost one page of 32 items and the few
/// branches above it. Pages of default items take no memory.
#[derive(Clone, Default)]
pub struct Paged<T> {
    len: u32,
    root: Link<T>,
}

/// How many bits of an index the root of a list this long covers.
#[inline]
fn span_bits(len: u32) -> u32 {
    let needed = u32::BITS - len.saturating_sub(1).leading_zeros();
    PAGE_BITS + needed.saturating_sub(PAGE_BITS).next_multiple_of(BRANCH_BITS)
}

impl<T: Clone + Default + PartialEq> Content<T> {
    fn is_blank(&self) -> bool {
        match self {
            Self::Page(items) => items.iter().all(|item| *item == T::default()),
            Self::Branch(links, _) => links.iter().all(Option::is_none),
        }
    }

    fn linked(self) -> Link<T> {
        (!self.is_blank()).then(|| Arc::new(Node { digest: CachedDigest::default(), content: self }))
    }
}

/// A copy of the path to an item, with that item replaced.
fn with_item<T: Clone + Default + PartialEq>(link: &Link<T>, bits: u32, index: u32, item: T) -> Link<T> {
    let old = link.as_ref().map(|node| &node.content);
    if bits == PAGE_BITS {
        let mut items = if let Some(Content::Page(items)) = old { items.clone() } else { from_fn(|_| T::default()) };
        items[index as usize % PAGE] = item;
        return Content::Page(items).linked();
    }
    let (bits, blank) = (bits - BRANCH_BITS, [const { None }; BRANCH]);
    let (links, place) =
        (if let Some(Content::Branch(links, _)) = old { links } else { &blank }, (index >> bits) as usize % BRANCH);
    let mut changed = with_item(&links[place], bits, index, item);
    let unchanged = link.as_ref().and_then(|node| node.unchanged_except(place, &links[place]));
    Content::Branch(from_fn(|own| if own == place { changed.take() } else { links[own].clone() }), unchanged).linked()
}

/// Changes in place what no other list shares.
fn write<T: Clone + Default + PartialEq>(link: &mut Link<T>, bits: u32, index: u32, item: T) {
    let Some(node) = link.as_mut().and_then(Arc::get_mut) else {
        *link = with_item(link, bits, index, item);
        return;
    };
    node.digest.forget();
    match &mut node.content {
        Content::Page(items) => items[index as usize % PAGE] = item,
        Content::Branch(links, unchanged) => {
            *unchanged = None;
            let bits = bits - BRANCH_BITS;
            write(&mut links[(index >> bits) as usize % BRANCH], bits, index, item);
        }
    }
    if node.content.is_blank() {
        *link = None;
    }
}

fn visit_pages<T>(link: &Link<T>, bits: u32, start: u32, visit: &mut impl FnMut(u32, &[T; PAGE])) {
    match link.as_ref().map(|node| &node.content) {
        None => {}
        Some(Content::Page(items)) => visit(start, items),
        Some(Content::Branch(links, _)) => {
            let bits = bits - BRANCH_BITS;
            for (number, link) in (0..).zip(links).filter(|(_, link)| link.is_some()) {
                visit_pages(link, bits, start + (number << bits), visit);
            }
        }
    }
}

fn are_equal<T: PartialEq>(first: &Link<T>, second: &Link<T>) -> bool {
    let (Some(first), Some(second)) = (first, second) else { return first.is_none() && second.is_none() };
    Arc::ptr_eq(first, second)
        || match (&first.content, &second.content) {
            (Content::Page(first), Content::Page(second)) => first == second,
            (Content::Branch(first, _), Content::Branch(second, _)) => {
                first.iter().zip(second).all(|(a, b)| are_equal(a, b))
            }
            _ => false,
        }
}

#[inline]
fn digest_of<T: State>(link: &Link<T>, bits: u32, start: u32, hasher: &mut Hasher) -> Digest {
    link.as_ref().map_or(0, |node| node.digest.get_or(|| fresh_digest(&node.content, bits, start, hasher)))
}

/// A node never moves to another `start`, so its digest holds for as long as it does.
#[inline(never)]
fn fresh_digest<T: State>(content: &Content<T>, bits: u32, start: u32, hasher: &mut Hasher) -> Digest {
    match content {
        Content::Page(items) => hasher.block_digest(start, items),
        Content::Branch(links, unchanged) => {
            let bits = bits - BRANCH_BITS;
            let mut of =
                |place: u8| digest_of(&links[usize::from(place)], bits, start | u32::from(place) << bits, hasher);
            match *unchanged {
                Some(Unchanged { except, digest }) => Digest::from_le_bytes(digest).wrapping_add(of(except)),
                None => (0..BRANCH as u8).map(of).fold(0, Digest::wrapping_add),
            }
        }
    }
}

impl<T: Clone + Default + PartialEq> Paged<T> {
    /// A list of default items.
    pub fn blank(len: u32) -> Self {
        Self { len, root: None }
    }

    /// The number of items.
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// An item, or the default past the end.
    #[inline]
    pub fn get(&self, index: u32) -> T {
        let (mut link, mut bits) = (self.root.as_ref().filter(|_| index < self.len), span_bits(self.len));
        while let Some(node) = link {
            match &node.content {
                Content::Page(items) => return items[index as usize % PAGE].clone(),
                Content::Branch(links, _) => {
                    bits -= BRANCH_BITS;
                    link = links[(index >> bits) as usize % BRANCH].as_ref();
                }
            }
        }
        T::default()
    }

    /// Replaces an item, first adding default ones if the list is too short. The last index is `u32::MAX - 1`.
    pub fn set(&mut self, index: u32, item: T) {
        if index >= self.len {
            self.grow_to(index.saturating_add(1));
        }
        if index < self.len {
            write(&mut self.root, span_bits(self.len), index, item);
        }
    }

    /// Adds default items until there are at least `len`.
    pub fn grow_to(&mut self, len: u32) {
        for _ in (span_bits(self.len)..span_bits(len)).step_by(BRANCH_BITS as usize) {
            self.root = Content::Branch(from_fn(|_| self.root.take()), None).linked();
        }
        self.len = self.len.max(len);
    }

    /// Every item, in order.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.len).map(|index| self.get(index))
    }

    /// Visits the items that are not the default, with their indices, in order. Blank pages cost nothing.
    pub fn for_each_set(&self, mut visit: impl FnMut(u32, &T)) {
        visit_pages(&self.root, span_bits(self.len), 0, &mut |start, items| {
            let set = (0..).zip(items).filter(|(_, item)| **item != T::default());
            set.for_each(|(offset, item)| visit(start + offset, item));
        });
    }

    /// Whether every item that is not the default passes a test.
    pub fn all_set(&self, mut test: impl FnMut(&T) -> bool) -> bool {
        let mut all = true;
        self.for_each_set(|_, item| all = all && test(item));
        all
    }

    /// A list as long, in which each item that is not the default is converted.
    pub fn map_set<U: Clone + Default + PartialEq>(&self, convert: impl Fn(&T) -> U) -> Paged<U> {
        fn map<T: Default + PartialEq, U: Clone + Default + PartialEq>(
            link: &Link<T>,
            convert: &impl Fn(&T) -> U,
        ) -> Link<U> {
            let item = |item: &T| if *item == T::default() { U::default() } else { convert(item) };
            match &link.as_ref()?.content {
                Content::Page(items) => Content::Page(items.each_ref().map(item)).linked(),
                Content::Branch(links, _) => {
                    Content::Branch(links.each_ref().map(|link| map(link, convert)), None).linked()
                }
            }
        }
        Paged { len: self.len, root: map(&self.root, &convert) }
    }
}

impl<T: Clone + Default + PartialEq> FromIterator<T> for Paged<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let (mut items, mut len) = (items.into_iter().take(u32::MAX as usize).peekable(), 0);
        let mut level = Vec::new();
        while items.peek().is_some() {
            level.push(Content::Page(from_fn(|_| items.next().inspect(|_| len += 1).unwrap_or_default())).linked());
        }
        while level.len() > 1 {
            let join =
                |links: &mut [Link<T>]| Content::Branch(from_fn(|index| links.get_mut(index)?.take()), None).linked();
            level = level.chunks_mut(BRANCH).map(join).collect();
        }
        Self { len, root: level.pop().flatten() }
    }
}

impl<T: PartialEq> PartialEq for Paged<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && are_equal(&self.root, &other.root)
    }
}

impl<T: Eq> Eq for Paged<T> {}

impl<T> fmt::Debug for Paged<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Paged").field("len", &self.len).finish_non_exhaustive()
    }
}

impl<T: State + Default + PartialEq> State for Paged<T> {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        if self.root.as_ref().map(Arc::as_ptr) != source.root.as_ref().map(Arc::as_ptr) {
            self.root.clone_from(&source.root);
        }
        self.len = source.len;
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        self.len.hash_into(hasher);
        let digest = digest_of(&self.root, span_bits(self.len), 0, hasher);
        hasher.write(digest.to_le_bytes());
    }

    /// Blank pages are left out, so a file's size bounds the work of reading it.
    fn to_value(&self) -> Value {
        let mut pages = Vec::new();
        visit_pages(&self.root, span_bits(self.len), 0, &mut |start, items| {
            let items = Value::list(items.iter().take((self.len - start) as usize));
            pages.push(Value::record([("start", start.to_value()), ("items", items)]));
        });
        Value::record([("len", self.len.to_value()), ("pages", Value::List(pages))])
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        let mut list = Self::blank(value.read_field("len")?);
        let Some(Value::List(pages)) = value.field("pages") else { return Err(value.unexpected("a list of pages")) };
        for (number, page) in pages.iter().enumerate() {
            let locate = |error: LoadError| error.in_item(number).in_field("pages");
            let start: u32 = page.read_field("start").map_err(locate)?;
            let items: Vec<T> = page.read_field("items").map_err(locate)?;
            let expected = list.len.saturating_sub(start).min(PAGE as u32);
            if items.len() != expected as usize {
                return Err(locate(LoadError::new(format_args!("expected {expected} items, found {}", items.len()))));
            }
            let set = (0..).zip(items).filter(|(_, item)| *item != T::default());
            set.for_each(|(offset, item)| list.set(start + offset, item));
        }
        Ok(list)
    }
}
