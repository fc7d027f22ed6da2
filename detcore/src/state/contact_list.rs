//! The contacts of the awake bodies: a sorted list, parts of which may be packed into bundles that snapshots share.
//!
//! Only a world that reuses outcomes packs any. A bundle is then saved, hashed and taken over from an earlier timeline
//! without a look at its contacts. How the list is packed shows in no hash and no file.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;

use detsim_snapshot::{CachedDigest, Digest, Hasher, LoadError, State, Value, copy_plain_list};

use crate::base::{NodeId, growth, sorted};
use crate::geometry::Dimension;
use crate::solver::{Contact, PairKey};

/// How many slabs are looked at for a free one, before another is allocated.
const REUSE_ATTEMPTS: usize = 64;

/// The contacts that were packed in one step, in their order, and which *owner* each belongs to.
#[derive(Default)]
struct Slab<D: Dimension> {
    contacts: Vec<Contact<D>>,
    /// Indices of `contacts`, by owner.
    places: Vec<u32>,
    /// By owner, where its places start, and then where the last one's end.
    starts: Vec<u32>,
    /// By owner.
    digests: Vec<CachedDigest>,
}

impl<D: Dimension> Slab<D> {
    /// A counting sort, which keeps each owner's contacts in order.
    fn sort_places(&mut self, owners: &[u32], owner_count: usize, most_owners: usize) {
        let Self { contacts, places, starts, digests } = self;
        growth::make_room(places, contacts.capacity());
        growth::make_room(starts, most_owners + 1);
        growth::make_room(digests, most_owners);
        growth::refill(starts, owner_count + 1, || 0);
        growth::refill(places, owners.len(), || 0);
        growth::refill(digests, owner_count, CachedDigest::default);
        owners.iter().for_each(|&owner| starts[owner as usize] += 1);
        (1..starts.len()).for_each(|owner| starts[owner] += starts[owner - 1]);
        // Filling each run from its end leaves its start behind.
        for (index, &owner) in owners.iter().enumerate().rev() {
            starts[owner as usize] -= 1;
            places[starts[owner as usize] as usize] = index as u32;
        }
    }

    #[inline]
    fn places_of(&self, owner: u32) -> &[u32] {
        &self.places[self.starts[owner as usize] as usize..self.starts[owner as usize + 1] as usize]
    }
}

/// Every slab that a world has made, oldest first. Each is free again once the last bundle lets go of it.
#[derive(Default)]
pub(crate) struct SlabPool<D: Dimension>(VecDeque<Arc<Slab<D>>>);

impl<D: Dimension> SlabPool<D> {
    fn take(&mut self) -> Arc<Slab<D>> {
        for _ in 0..self.0.len().min(REUSE_ATTEMPTS) {
            if let Some(free) = self.0.pop_front_if(|slab| Arc::strong_count(slab) == 1) {
                return free;
            }
            self.0.rotate_left(1);
        }
        Arc::default()
    }
}

/// What a bundle says about its contacts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Label {
    /// The first of the awake bodies that they link.
    pub(crate) leader: NodeId,
    /// Whether any is with a sleeping body.
    pub(crate) has_sleepers: bool,
    /// False if none of its bodies can be ready for sleep at the end of the step that packed it.
    pub(crate) may_rest: bool,
}

/// The contacts of one owner in a slab.
#[derive(Clone)]
pub(crate) struct Bundle<D: Dimension> {
    pub(crate) label: Label,
    pub(crate) owner: u32,
    slab: Arc<Slab<D>>,
}

impl<D: Dimension> Bundle<D> {
    /// In order.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Contact<D>> {
        let slab = &*self.slab;
        slab.places_of(self.owner).iter().map(|&place| &slab.contacts[place as usize])
    }

    pub(crate) fn len(&self) -> usize {
        self.slab.places_of(self.owner).len()
    }

    #[inline]
    fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.slab, &other.slab) && self.owner == other.owner
    }

    pub(crate) fn has_same_contacts(&self, other: &Self) -> bool {
        self.is(other) || self.iter().eq(other.iter())
    }

    fn iter_from(&self, key: PairKey) -> impl Iterator<Item = &Contact<D>> {
        let is_before = |&place: &u32| self.slab.contacts[place as usize].key < key;
        let places = self.slab.places_of(self.owner);
        places[places.partition_point(is_before)..].iter().map(|&place| &self.slab.contacts[place as usize])
    }
}

#[derive(Default)]
pub(crate) struct ContactList<D: Dimension> {
    /// Those that are in no bundle, sorted. While a step collides and solves, these are all that it works on.
    pub(crate) loose: Vec<Contact<D>>,
    /// By leader.
    bundles: Vec<Bundle<D>>,
    /// How many contacts they hold.
    packed_count: usize,
    // Buffers, which are empty between calls.
    opened: Vec<Bundle<D>>,
    places: Vec<u32>,
}

impl<D: Dimension> ContactList<D> {
    pub(crate) fn len(&self) -> usize {
        self.loose.len() + self.packed_count
    }

    /// In no useful order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Contact<D>> {
        self.loose.iter().chain(self.bundles.iter().flat_map(Bundle::iter))
    }

    pub(crate) fn bundles(&self) -> &[Bundle<D>] {
        &self.bundles
    }

    /// Whether any contact between two colliders touches. They are given by their creation numbers.
    pub(crate) fn any_touches(&self, first: u32, second: u32) -> bool {
        let start = PairKey { second, first, part: 0 };
        let is_between = |own: &&Contact<D>| (own.key.second, own.key.first) == (second, first);
        let loose = &self.loose[self.loose.partition_point(|own| own.key < start)..];
        loose.iter().take_while(is_between).any(Contact::is_touching)
            || self.bundles.iter().any(|own| own.iter_from(start).take_while(is_between).any(Contact::is_touching))
    }

    /// Moves the contacts of some bundles to the loose list.
    pub(crate) fn unpack(&mut self, mut is_wanted: impl FnMut(&Bundle<D>) -> bool) {
        let Self { loose, bundles, packed_count, opened, places } = self;
        opened.extend(bundles.extract_if(.., |bundle| is_wanted(bundle)));
        // A slab's contacts are in order, so each slab is merged in at once. Which goes first changes nothing.
        while let Some(Bundle { slab, .. }) = opened.last().cloned() {
            for bundle in opened.extract_if(.., |own| Arc::ptr_eq(&own.slab, &slab)) {
                places.extend(slab.places_of(bundle.owner));
            }
            let known = loose.len();
            growth::make_room(loose, known + places.len());
            if places.len() == slab.contacts.len() {
                loose.extend(&slab.contacts);
            } else {
                places.sort_unstable();
                for run in places.chunk_by(|a, b| a + 1 == *b) {
                    loose.extend(&slab.contacts[run[0] as usize..][..run.len()]);
                }
            }
            *packed_count -= places.len();
            places.clear();
            sorted::merge_tail(loose, known, |contact| contact.key.rank());
        }
    }

    /// Makes the contacts that are wanted loose, so that they can be changed. Others may come loose with them.
    pub(crate) fn loosen(&mut self, is_wanted: impl Fn(&Contact<D>) -> bool) {
        self.unpack(|bundle| bundle.iter().any(&is_wanted));
    }

    /// Drops the bundles that are left.
    pub(crate) fn drop_bundles(&mut self) {
        self.bundles.clear();
        self.packed_count = 0;
    }

    /// Packs all the loose contacts, without copying them. `owners` gives each one's index among the `labels`.
    pub(crate) fn pack(&mut self, owners: &[u32], labels: &Vec<Label>, pool: &mut SlabPool<D>) {
        if self.loose.is_empty() {
            return;
        }
        let mut shared = pool.take();
        let slab = Arc::get_mut(&mut shared).expect("nothing else refers to a slab from the pool");
        slab.contacts.clear();
        // Buffers go round, so they must all come to have the same room.
        slab.contacts.reserve_exact(self.loose.capacity());
        core::mem::swap(&mut slab.contacts, &mut self.loose);
        slab.sort_places(owners, labels.len(), labels.capacity());
        let filled = (0..).zip(labels).filter(|&(owner, _)| !shared.places_of(owner).is_empty());
        self.bundles.extend(filled.map(|(owner, &label)| Bundle { label, owner, slab: Arc::clone(&shared) }));
        self.packed_count += owners.len();
        pool.0.push_back(shared);
    }

    /// Adds bundles whose contacts it does not have, and puts all in order.
    pub(crate) fn adopt(&mut self, bundles: impl Iterator<Item = Bundle<D>>) {
        self.bundles.extend(bundles.inspect(|bundle| self.packed_count += bundle.len()));
        self.bundles.sort_unstable_by_key(|bundle| bundle.label.leader);
    }
}

/// A sum does not depend on the order, and so not on the packing. The keys tell the order.
fn sum_of_digests<'a, D: Dimension>(contacts: impl Iterator<Item = &'a Contact<D>>, hasher: &mut Hasher) -> Digest {
    contacts.map(|contact| hasher.digest(&mut |hasher| contact.hash_into(hasher))).fold(0, Digest::wrapping_add)
}

impl<D: Dimension> Clone for ContactList<D> {
    fn clone(&self) -> Self {
        let mut copy = Self { bundles: self.bundles.clone(), packed_count: self.packed_count, ..Self::default() };
        copy_plain_list(&mut copy.loose, &self.loose);
        copy
    }
}

impl<D: Dimension> State for ContactList<D> {
    fn copy_from(&mut self, source: &Self) {
        copy_plain_list(&mut self.loose, &source.loose);
        if !source.bundles.is_empty() {
            // Contacts come loose only now and then, and each snapshot in a ring would otherwise grow at its first time.
            growth::make_room(&mut self.loose, source.loose.capacity());
            growth::make_room(&mut self.bundles, source.bundles.capacity());
        }
        self.bundles.clone_from(&source.bundles);
        self.packed_count = source.packed_count;
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        // As a part of its own it is sure of room in the buffer for each contact's digest.
        let digest = hasher.digest(&mut |hasher| {
            let mut sum = sum_of_digests(self.loose.iter(), hasher);
            for bundle in &self.bundles {
                let digest = &bundle.slab.digests[bundle.owner as usize];
                sum = sum.wrapping_add(digest.get_or(|| sum_of_digests(bundle.iter(), hasher)));
            }
            hasher.write(sum.to_le_bytes());
        });
        hasher.write(digest.to_le_bytes());
    }

    fn to_value(&self) -> Value {
        let mut contacts: Vec<_> = self.iter().collect();
        contacts.sort_by_key(|contact| contact.key);
        Value::list(contacts)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        Ok(Self { loose: Vec::from_value(value)?, ..Self::default() })
    }
}
