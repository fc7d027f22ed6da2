//! Which active bodies each contact lies between, looked up once for all the stages that go through the contacts.

use alloc::vec::Vec;

use crate::base::growth;
use crate::geometry::Dimension;
use crate::query::Space;
use crate::solver::Contact;

#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub(super) contact: u32,
    /// Indices among the active bodies. Their count stands for every other body.
    pub(super) ends: [u32; 2],
}

/// Contacts that touch are listed apart from the others. A loop over either kind then has no branch to mispredict.
#[derive(Default)]
pub(super) struct Links {
    all: Vec<Link>,
    /// Those that touch in order from the front, and the others from the back.
    divided: Vec<Link>,
    touching_count: usize,
}

impl Links {
    pub(super) fn list<D: Dimension>(&mut self, space: Space<'_, D>) {
        let contacts = &space.state.contacts.loose;
        let index_of = |slot| space.mapped(slot).map_or(space.state.active.len() as u32, |(index, _)| index);
        self.all.clear();
        growth::make_room(&mut self.all, contacts.len());
        self.all.extend(contacts.iter().enumerate().map(|(index, contact)| Link {
            contact: index as u32,
            ends: [index_of(contact.bodies[0]), index_of(contact.bodies[1])],
        }));
        self.divide(contacts);
    }

    /// Follows contacts that have gained or lost their points.
    pub(super) fn divide<D: Dimension>(&mut self, contacts: &[Contact<D>]) {
        growth::make_room(&mut self.divided, self.all.len());
        self.divided.resize(self.all.len(), Link::default());
        let (mut front, mut back) = (0, self.all.len());
        for (link, contact) in self.all.iter().zip(contacts) {
            let is_touching = contact.is_touching();
            self.divided[core::hint::select_unpredictable(is_touching, front, back - 1)] = *link;
            (front, back) = (front + usize::from(is_touching), back - usize::from(!is_touching));
        }
        self.touching_count = front;
    }

    /// One for each contact, in their order.
    pub(super) fn all(&self) -> &[Link] {
        &self.all
    }

    /// In the order of the contacts.
    pub(super) fn touching(&self) -> &[Link] {
        &self.divided[..self.touching_count]
    }

    /// In no useful order.
    pub(super) fn apart(&self) -> &[Link] {
        &self.divided[self.touching_count..]
    }
}
