//! Which of a world's fields are state, and how they are copied, hashed, written and read.

use detsim_fixmath::Vector;
use detsim_snapshot::{Hasher, LoadError, State, Value, copy_plain_list};

use crate::index::{Freshness, Index};
use crate::{Dimension, World};

macro_rules! first_of {
    ($first:expr $(, $other:expr)?) => {
        $first
    };
}

macro_rules! state_fields {
    ($($field:ident $(by $copy:ident)?),+) => {
        pub(crate) fn copy_state(&mut self, source: &Self) {
            $(first_of!($($copy,)? State::copy_from)(&mut self.$field, &source.$field);)+
            if self.index.freshness == Freshness::Current {
                self.index.freshness = Freshness::Behind;
            }
        }

        pub(crate) fn hash_state(&self, hasher: &mut Hasher) {
            $(self.$field.hash_into(hasher);)+
        }

        pub(crate) fn write_state(&self) -> Value {
            let dimension = (D::Vector::AXES as u8).to_value();
            Value::record([("dimension", dimension), $((stringify!($field), self.$field.to_value())),+])
        }

        fn read_fields(value: &Value) -> Result<Self, LoadError> {
            let index = Index::empty(Freshness::Unbuilt);
            Ok(Self { $($field: value.read_field(stringify!($field))?,)+ index, ..Self::default() })
        }
    };
}

impl<D: Dimension> World<D> {
    state_fields!(
        settings,
        tick,
        last_order,
        nodes,
        bodies,
        colliders,
        resting_contacts,
        joints,
        shared_shapes,
        shared_materials,
        sleeper_count,
        active by copy_plain_list,
        characters by copy_plain_list,
        rays,
        gravity_volumes,
        combat,
        stopped,
        contacts by copy_plain_list,
        monitors,
        contact_details,
        disturbed,
        signals
    );

    pub(crate) fn read_state(value: &Value) -> Result<Self, LoadError> {
        let (found, wanted) = (value.read_field::<u8>("dimension")?, D::Vector::AXES);
        if usize::from(found) != wanted {
            return Err(LoadError::new(format_args!("the world is {found}D, not {wanted}D")));
        }
        let mut world = Self::read_fields(value)?;
        world.check_consistency()?;
        world.rebuild_derived();
        world.refresh_index();
        Ok(world)
    }
}

impl<D: Dimension> State for World<D> {
    fn copy_from(&mut self, source: &Self) {
        (D::routines().copy)(self, source);
    }

    fn rebuild_caches(&mut self) {
        self.refresh_index();
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        (D::routines().hash)(self, hasher);
    }

    fn to_value(&self) -> Value {
        (D::routines().write)(self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        (D::routines().read)(value)
    }
}
