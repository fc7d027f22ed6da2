//! The nodes of a [`Paged`](crate::Paged) list: pages of items under branches, which a write copies along one path.

use alloc::sync::Arc;
use core::array::from_fn;

use crate::hash::{CachedDigest, Digest};
use crate::{Hasher, State};

/// A page holds 32 items.
pub(crate) const PAGE_BITS: u32 = 5;
pub(crate) const PAGE: usize = 1 << PAGE_BITS;
/// A branch holds 8 links.
pub(crate) const BRANCH_BITS: u32 = 3;
pub(crate) const BRANCH: usize = 1 << BRANCH_BITS;

/// `None` stands for default items only, and no node holds only those. So equal lists have equal trees.
pub(crate) type Link<T> = Option<Arc<Node<T>>>;

/// The digest comes first, to share a cache line with the reference count.
#[repr(C)]
pub(crate) struct Node<T> {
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

#[inline]
fn place_of(index: u32, bits: u32) -> usize {
    (index >> bits) as usize % BRANCH
}

fn content_of<T>(link: &Link<T>) -> Option<&Content<T>> {
    link.as_ref().map(|node| &node.content)
}

impl<T: Default + PartialEq> Content<T> {
    #[inline(always)]
    fn is_blank(&self) -> bool {
        match self {
            Self::Page(items) => items.iter().all(|item| *item == T::default()),
            Self::Branch(links, _) => links.iter().all(Option::is_none),
        }
    }

    #[inline(always)]
    fn linked(self) -> Link<T> {
        (!self.is_blank()).then(|| Arc::new(Node { digest: CachedDigest::default(), content: self }))
    }
}

#[inline(always)]
pub(crate) fn page<T: Default + PartialEq>(items: [T; PAGE]) -> Link<T> {
    Content::Page(items).linked()
}

pub(crate) fn branch<T: Default + PartialEq>(links: [Link<T>; BRANCH]) -> Link<T> {
    Content::Branch(links, None).linked()
}

/// An item under a link that covers `bits` bits of an index; `None` if its page is blank.
#[inline]
pub(crate) fn item<T>(mut link: &Link<T>, mut bits: u32, index: u32) -> Option<&T> {
    loop {
        match content_of(link)? {
            Content::Page(items) => return Some(&items[index as usize % PAGE]),
            Content::Branch(links, _) => {
                bits -= BRANCH_BITS;
                link = &links[place_of(index, bits)];
            }
        }
    }
}

/// A copy of the path to an item, with that item replaced.
fn with_item<T: Clone + Default + PartialEq>(link: &Link<T>, bits: u32, index: u32, item: T) -> Link<T> {
    if bits == PAGE_BITS {
        let mut items =
            if let Some(Content::Page(items)) = content_of(link) { items.clone() } else { from_fn(|_| T::default()) };
        items[index as usize % PAGE] = item;
        return page(items);
    }
    let (bits, blank) = (bits - BRANCH_BITS, [const { None }; BRANCH]);
    let links = if let Some(Content::Branch(links, _)) = content_of(link) { links } else { &blank };
    let place = place_of(index, bits);
    let known = |link: &Link<T>| link.as_ref().map_or(Some(0), |node| node.digest.get());
    let rest = known(link).zip(known(&links[place])).map(|(all, replaced)| all.wrapping_sub(replaced));
    let unchanged = rest.map(|digest| Unchanged { except: place as u8, digest: digest.to_le_bytes() });
    let mut changed = with_item(&links[place], bits, index, item);
    let copied = from_fn(|own| if own == place { changed.take() } else { links[own].clone() });
    Content::Branch(copied, unchanged).linked()
}

/// Replaces an item, in place as far as no other list shares its path.
pub(crate) fn write<T: Clone + Default + PartialEq>(link: &mut Link<T>, bits: u32, index: u32, item: T) {
    let Some(node) = link.as_mut().and_then(Arc::get_mut) else {
        *link = with_item(link, bits, index, item);
        return;
    };
    node.digest.forget();
    match &mut node.content {
        Content::Page(items) => items[index as usize % PAGE] = item,
        Content::Branch(links, unchanged) => {
            let bits = bits - BRANCH_BITS;
            write(&mut links[place_of(index, bits)], bits, index, item);
            *unchanged = None;
        }
    }
    if node.content.is_blank() {
        *link = None;
    }
}

pub(crate) fn visit_pages<T>(link: &Link<T>, bits: u32, start: u32, visit: &mut impl FnMut(u32, &[T; PAGE])) {
    match content_of(link) {
        None => {}
        Some(Content::Page(items)) => visit(start, items),
        Some(Content::Branch(links, _)) => {
            let bits = bits - BRANCH_BITS;
            (0..BRANCH).for_each(|place| visit_pages(&links[place], bits, start | (place as u32) << bits, visit));
        }
    }
}

/// Visits the start of each page in which two trees of one height may differ.
pub(crate) fn visit_unshared<T>([first, second]: [&Link<T>; 2], bits: u32, start: u32, visit: &mut impl FnMut(u32)) {
    if first.as_ref().map(Arc::as_ptr) == second.as_ref().map(Arc::as_ptr) {
        return;
    }
    if bits == PAGE_BITS {
        return visit(start);
    }
    let bits = bits - BRANCH_BITS;
    for place in 0..BRANCH {
        let below = [first, second].map(|link| match content_of(link) {
            Some(Content::Branch(links, _)) => &links[place],
            Some(Content::Page(_)) | None => &None,
        });
        visit_unshared(below, bits, start | (place as u32) << bits, visit);
    }
}

/// A tree of the same shape, in which each item that is not the default is converted.
pub(crate) fn map<T: Default + PartialEq, U: Default + PartialEq>(
    link: &Link<T>,
    convert: &impl Fn(&T) -> U,
) -> Link<U> {
    let item = |item: &T| if *item == T::default() { U::default() } else { convert(item) };
    match content_of(link)? {
        Content::Page(items) => page(from_fn(|index| item(&items[index]))),
        Content::Branch(links, _) => branch(links.each_ref().map(|link| map(link, convert))),
    }
}

pub(crate) fn are_equal<T: PartialEq>(first: &Link<T>, second: &Link<T>) -> bool {
    let (Some(first), Some(second)) = (first, second) else { return first.is_none() && second.is_none() };
    Arc::ptr_eq(first, second)
        || match (&first.content, &second.content) {
            (Content::Page(first), Content::Page(second)) => first == second,
            (Content::Branch(first, _), Content::Branch(second, _)) => {
                first.iter().zip(second).all(|(own, other)| are_equal(own, other))
            }
            (Content::Page(_), Content::Branch(..)) | (Content::Branch(..), Content::Page(_)) => false,
        }
}

/// A node never moves to another `start`, so its digest holds for as long as it does.
#[inline]
pub(crate) fn digest_of<T: State>(link: &Link<T>, bits: u32, start: u32, hasher: &mut Hasher) -> Digest {
    link.as_ref().map_or(0, |node| node.digest.get_or(|| fresh_digest(&node.content, bits, start, hasher)))
}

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
