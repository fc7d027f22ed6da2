//! How a world is copied, hashed, written and read: its state is, and its index then catches up.

use alloc::string::ToString;

use detsim_fixmath::Vector;
use detsim_snapshot::{
    Fields, Hasher, Layout, LoadError, LocalFields, OVER_LIMIT, Reuse, State, Value, ValueReader, ValueWriter,
};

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

    pub(super) fn write_state(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
        let mut value = self.state.write_value(base.map(|base| &base.state), writer)?;
        if let Value::Record(fields) = &mut value {
            fields.insert(0, ("dimension".into(), (D::Vector::AXES as u8).to_value()));
            if writer.is_for_a_file()
                && let Err(problem) = self.state.check_file_limits()
            {
                fields.push((OVER_LIMIT.into(), Value::Text(problem.to_string())));
            }
        }
        Some(value)
    }

    /// With a `base`, it bakes only what has changed, and leaves its index cold: it is to be restored into a live world.
    pub(super) fn read_state(
        value: &Value,
        base: Option<&Self>,
        reader: &mut ValueReader<'_>,
    ) -> Result<Self, LoadError> {
        let base = base.filter(|_| Fields::of(value).is_patch).map(|base| &base.state);
        let wanted = D::Vector::AXES as u8;
        let found = if base.is_some() { wanted } else { value.read_field("dimension")? };
        if found != wanted {
            return Err(LoadError::new(format_args!("the world is {found}D, not {wanted}D")));
        }
        let mut state = WorldState::read_value(value, base, reader)?;
        state.check_consistency()?;
        state.signals.rebuild_derived();
        let mut world = Self::from_state(state, Index::empty(Freshness::Unbuilt));
        world.editor().rebuild_derived(base);
        if base.is_none() {
            world.rebuild_caches();
        }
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

    fn drop_caches(&mut self) {
        self.index =
            Index::empty(if self.index.freshness == Freshness::Off { Freshness::Off } else { Freshness::Unbuilt });
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut Reuse)) {
        visit(&mut self.outcomes.status);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        (Routines::get().hash)(self, hasher);
    }

    fn to_value(&self) -> Value {
        ValueWriter::default().whole(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        Self::read_value(value, None, &mut ValueReader::default())
    }

    fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
        if writer.is_auditing() { None } else { (Routines::get().write)(self, base, writer) }
    }

    fn read_value(value: &Value, base: Option<&Self>, reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
        (Routines::get().read)(value, base, reader)
    }

    /// A world that has been read has nothing to interpolate from, and this makes another one like that.
    fn set_local_fields(&mut self, source: LocalFields<'_, Self>) {
        if let LocalFields::Blank = source {
            self.state.active.iter_mut().for_each(|active| active.previous_pose = None);
        }
    }

    fn describe(layout: &mut Layout) {
        layout.name("world");
        layout.local_field();
    }
}
