//! The contacts of the awake bodies: a sorted list, parts of which may be packed into bundles that snapshots share.
//!
//! Only a world that reuses outcomes packs any. A bundle is then saved, hashed and taken over from an earlier timeline
//! without a look at its contacts. How the list is packed shows in no hash and no file.

use alloc::sync::Arc;
use alloc::vec::Vec;

use detsim_snapshot::{Hasher, LoadError, State, Value, copy_plain_list};

use super::slabs::{Label, Slab, SlabPool};
use crate::base::{growth, sorted};
use crate::geometry::Dimension;
use crate::solver::{Contact, PairKey};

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
}

#[derive(Default)]
pub(crate) struct ContactList<D: Dimension> {
    /// Those that are in no bundle, sorted. While a step collides and solves, these are all that it works on.
    pub(crate) loose: Vec<Contact<D>>,
    /// By leader.
    bundles: Vec<Bundle<D>>,
    /// How many contacts they hold.
    packed_count: usize,
    /// At least those that they lie in, each once. There are only a few.
    slabs: Vec<Arc<Slab<D>>>,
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
        let touching = |contacts| touching_between(contacts, first, second);
        touching(&self.loose).next().is_some()
            || self.slabs.iter().any(|slab| touching(&slab.contacts).any(|place| self.has(slab, slab.owners[place])))
    }

    /// Whether it has the bundle of one of a slab's owners.
    fn has(&self, slab: &Arc<Slab<D>>, owner: u32) -> bool {
        let led_alike = sorted::run_of(&self.bundles, slab.leaders[owner as usize], |bundle| bundle.label.leader);
        led_alike.iter().any(|bundle| Arc::ptr_eq(&bundle.slab, slab) && bundle.owner == owner)
    }

    /// Moves the contacts of some bundles to the loose list.
    pub(crate) fn unpack(&mut self, mut is_wanted: impl FnMut(&Bundle<D>) -> bool) {
        let Self { loose, bundles, packed_count, opened, places, .. } = self;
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
        self.slabs.clear();
        self.packed_count = 0;
    }

    /// Packs all the loose contacts. `owners` gives each one's index among the `labels`. Then call [`Self::adopt`].
    pub(crate) fn pack(&mut self, owners: &[u32], labels: &[Label], pool: &mut SlabPool<D>) {
        if self.loose.is_empty() {
            return;
        }
        let slab = pool.fill(&mut self.loose, owners, labels);
        let filled = (0..).zip(labels).filter(|&(owner, _)| !slab.places_of(owner).is_empty());
        self.bundles.extend(filled.map(|(owner, &label)| Bundle { label, owner, slab: Arc::clone(&slab) }));
        self.packed_count += owners.len();
        self.slabs.push(slab);
    }

    /// Adds bundles whose contacts it does not have, and puts all in order.
    pub(crate) fn adopt(&mut self, bundles: impl Iterator<Item = Bundle<D>>) {
        for bundle in bundles {
            if !self.slabs.iter().any(|slab| Arc::ptr_eq(slab, &bundle.slab)) {
                self.slabs.push(Arc::clone(&bundle.slab));
            }
            self.packed_count += bundle.len();
            self.bundles.push(bundle);
        }
        self.bundles.sort_unstable_by_key(|bundle| bundle.label.leader);
    }
}

/// The places in a sorted list of the contacts between two colliders that touch.
fn touching_between<D: Dimension>(contacts: &[Contact<D>], first: u32, second: u32) -> impl Iterator<Item = usize> {
    let start = contacts.partition_point(|own| own.key < PairKey { second, first, part: 0 });
    let between = contacts[start..].iter().take_while(move |own| (own.key.second, own.key.first) == (second, first));
    (start..).zip(between).filter(|(_, contact)| contact.is_touching()).map(|(place, _)| place)
}

impl<D: Dimension> Clone for ContactList<D> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.copy_from(self);
        copy
    }
}

impl<D: Dimension> State for ContactList<D> {
    fn copy_from(&mut self, source: &Self) {
        if !source.bundles.is_empty() {
            // Few are ever loose then, so it does not take all the room that the source has for them.
            growth::make_room(&mut self.loose, source.loose.len());
            growth::make_room(&mut self.bundles, source.bundles.capacity());
            growth::make_room(&mut self.slabs, source.slabs.capacity());
        }
        copy_plain_list(&mut self.loose, &source.loose);
        self.bundles.clone_from(&source.bundles);
        self.slabs.clone_from(&source.slabs);
        self.packed_count = source.packed_count;
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        // A sum does not depend on the order, and so not on the packing. The keys tell the order.
        let mut sum = hasher.sum_of_digests(self.loose.iter());
        for bundle in &self.bundles {
            let digest = &bundle.slab.digests[bundle.owner as usize];
            sum = sum.wrapping_add(digest.get_or(|| hasher.sum_of_digests(bundle.iter())));
        }
        hasher.write(sum.to_le_bytes());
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
