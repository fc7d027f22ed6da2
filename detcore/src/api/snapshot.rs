//! How a world is copied, hashed, written and read: its state is, and its index then catches up.

use detsim_fixmath::Vector;
use detsim_snapshot::{Hasher, LoadError, Reuse, State, Value};

use super::{Routines, World};
use crate::geometry::Dimension;
use crate::state::{Freshness, Index, WorldState};

impl<D: Dimension> World<D> {
    pub(super) fn copy_state(&mut self, source: &Self) {
        self.outcomes.ring.note_copy(self.state.tick);
        self.state.copy_from(&source.state);
        self.index.fall_behind();
    }

    /// All of it is one part, which gets the quicker hash.
    pub(super) fn hash_state(&self, hasher: &mut Hasher) {
        let digest = hasher.digest(&mut |hasher| self.state.hash_into(hasher));
        hasher.write(digest.to_le_bytes());
    }

    pub(super) fn write_state(&self) -> Value {
        let mut value = self.state.to_value();
        if let Value::Record(fields) = &mut value {
            fields.insert(0, ("dimension".into(), (D::Vector::AXES as u8).to_value()));
        }
        value
    }

    pub(super) fn read_state(value: &Value) -> Result<Self, LoadError> {
        let (found, wanted) = (value.read_field::<u8>("dimension")?, D::Vector::AXES);
        if usize::from(found) != wanted {
            return Err(LoadError::new(format_args!("the world is {found}D, not {wanted}D")));
        }
        let mut state = WorldState::from_value(value)?;
        state.check_consistency()?;
        state.signals.rebuild_derived();
        let mut world = Self::from_state(state, Index::empty(Freshness::Unbuilt));
        world.editor().rebuild_derived();
        world.rebuild_caches();
        Ok(world)
    }
}

impl<D: Dimension> State for World<D> {
    fn copy_from(&mut self, source: &Self) {
        (Routines::get().copy)(self, source);
    }

    fn rebuild_caches(&mut self) {
        self.index.refresh(&mut self.state);
        // A save leaves its copy's caches cold, so only a restore gets here.
        self.outcomes.ring.note_restore(self.state.tick);
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
        visit(&mut self.outcomes.status);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        (Routines::get().hash)(self, hasher);
    }

    fn to_value(&self) -> Value {
        (Routines::get().write)(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        (Routines::get().read)(value)
    }
}
