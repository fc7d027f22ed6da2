//! The world's large routines, as a table that each dimension's crate fills in.
//!
//! Generic code is compiled where it is used. Calling through this table compiles the engine once, and with the
//! optimisation that a game gives its dependencies, instead of in each of the game's own crates.

use alloc::vec::Vec;

use detsim_snapshot::{Hasher, LoadError, Value, ValueReader, ValueWriter};

use super::World;
use crate::base::{Error, NodeId};
use crate::edit::Editor;
use crate::gameplay::move_and_slide;
use crate::geometry::Dimension;
use crate::query::QueryFilter;
use crate::solver::ContactSolver;
use crate::state::{FlatSpec, QueryHit};
use crate::step::step;

type AddTrees<D> = fn(&mut World<D>, Option<NodeId>, Vec<FlatSpec<D>>) -> Result<Vec<NodeId>, Error>;
type Write<D> = fn(&World<D>, Option<&World<D>>, &mut ValueWriter) -> Option<Value>;
type Read<D> = fn(&Value, Option<&World<D>>, &mut ValueReader<'_>) -> Result<World<D>, LoadError>;
type CastRay<D, V> = fn(&World<D>, V, V, &QueryFilter<'_>) -> Option<QueryHit<V>>;

/// Keep one in a `static`.
pub struct Routines<D: Dimension> {
    pub(super) step: fn(&mut World<D>),
    pub(super) solved_contacts: fn(&World<D>) -> [u64; 2],
    pub(super) move_and_slide: fn(&mut World<D>, u32) -> bool,
    pub(super) nearest_on_ray: CastRay<D, D::Vector>,
    pub(super) add_trees: AddTrees<D>,
    pub(super) copy: fn(&mut World<D>, &World<D>),
    pub(super) hash: fn(&World<D>, &mut Hasher),
    pub(super) write: Write<D>,
    pub(super) read: Read<D>,
}

impl<D: Dimension<Solver: ContactSolver<D>>> Routines<D> {
    /// The table.
    pub const TABLE: Self = Self {
        step: |World { state, index, buffers, scratch, outcomes, simd, .. }| {
            step(&mut Editor { state, index, buffers }, scratch, outcomes, *simd);
        },
        solved_contacts: |world| world.scratch.solver().counts(),
        move_and_slide: |world, body| move_and_slide(&mut world.editor(), body),
        nearest_on_ray: |world, from, to, filter| world.space().nearest_on_ray(from, to, filter),
        add_trees: |world, parent, nodes| world.editor().create_trees(parent, nodes),
        copy: World::copy_state,
        hash: World::hash_state,
        write: World::write_state,
        read: World::read_state,
    };
}

impl<D: Dimension> Routines<D> {
    #[inline]
    pub(super) fn get() -> &'static Self {
        D::routines().downcast_ref().expect("a dimension gives its own table")
    }
}
