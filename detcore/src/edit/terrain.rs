//! Changes one cell, height or face of a large shape, at a cost that does not depend on the rest of it.

use alloc::sync::Arc;

use detsim_fixmath::{Aabb, Fx, Vector};
use detsim_snapshot::State;

use crate::cell_grid::cell_from_fn;
use crate::dimension::{Editable, Grid, Placement};
use crate::limits::{MAX_EXTENT, MAX_FACES, check_offset, require};
use crate::model::{Activity, BodyKind, Geometry, Group, NONE};
use crate::world::set_membership;
use crate::{Dimension, Error, ShapeSource, World};

#[derive(Clone, Copy)]
pub(crate) enum Edit<D: Dimension> {
    Cell(D::Cell, u16),
    Height([u32; 2], Fx),
    Face(u32, D::Face),
}

/// A collider's geometry after an edit. Its boxes are in the body's frame.
struct Patch<D: Dimension> {
    geometry: Arc<Geometry<D>>,
    changed: Option<Aabb<D::Vector>>,
    /// `None` for a grid of cells, which cannot grow.
    bounds: Option<Aabb<D::Vector>>,
}

impl<D: Dimension> Edit<D> {
    /// Returns whether it changed anything.
    fn apply_to_shape(self, shape: &mut D::Shape) -> Result<bool, Error> {
        match (self, D::editable(shape)) {
            (Self::Cell(cell, tile), Some(Editable::Cells(grid))) => {
                let old = grid.cell(cell);
                grid.set_cell(cell, tile).map(|()| old != tile)
            }
            (Self::Height([x, z], height), Some(Editable::Heights { size: [width, depth], heights })) => {
                require(x < width && z < depth, "a sample", "within its height map")?;
                check_offset("a height", height)?;
                let old = heights.get(z * width + x);
                heights.set(z * width + x, height);
                Ok(old != height)
            }
            (Self::Face(index, face), Some(Editable::Faces(faces))) => {
                require(index <= faces.len() && index < MAX_FACES, "a face's index", "one of the mesh's, or the next")?;
                face.as_ref().iter().try_for_each(|&corner| check_offset("a face's corners", corner))?;
                let is_new = index == faces.len() || faces.get(index) != face;
                faces.set(index, face);
                Ok(is_new)
            }
            (Self::Cell(..), _) => Err(Error::InvalidValue { name: "the shape", expected: "a tile or voxel grid" }),
            (Self::Height(..), _) => Err(Error::InvalidValue { name: "the shape", expected: "a height map" }),
            (Self::Face(..), _) => Err(Error::InvalidValue { name: "the shape", expected: "a concave polygon" }),
        }
    }

    /// Follows the edited `shape`. Returns the box that has changed, in the body's frame, if there is one.
    fn apply_to_geometry(
        self,
        geometry: &mut Geometry<D>,
        shape: &mut D::Shape,
        placement: impl FnOnce() -> Placement<D>,
    ) -> Option<Aabb<D::Vector>> {
        match (self, geometry, D::editable(shape)?) {
            (Self::Cell(cell, _), Geometry::Cells(field), Editable::Cells(grid)) => {
                field.grid.copy_from(grid);
                Some(field.bounds_of(cell, cell_from_fn::<D>(|_| 1)))
            }
            (Self::Height(sample, _), Geometry::Grid(field), Editable::Heights { heights, .. }) => {
                Some(field.follow_edit(heights, sample))
            }
            (Self::Face(index, face), Geometry::Surface(mesh), _) => mesh.set(index, D::bake_face(&face, &placement())),
            _ => None,
        }
    }
}

impl<D: Dimension> World<D> {
    /// Edits a collider's shape. If that is shared, the edit reaches every user.
    pub(crate) fn edit_terrain(&mut self, slot: u32, edit: Edit<D>) -> Result<(), Error> {
        let mut shape = self.resolve_shape(&self.colliders[slot].source).clone();
        if !edit.apply_to_shape(&mut shape)? {
            return Ok(());
        }
        let ShapeSource::Shared(id) = self.colliders[slot].source else {
            let patch = self.patch_for(slot, edit, &mut shape);
            self.apply_patch(slot, patch, Some(shape));
            return Ok(());
        };
        self.shared_shapes[id.0 as usize] = Some(shape.clone());
        for slot in 0..self.colliders.slot_count() {
            if self.colliders.get(slot).is_some_and(|collider| collider.source == ShapeSource::Shared(id)) {
                let patch = self.patch_for(slot, edit, &mut shape);
                self.apply_patch(slot, patch, None);
            }
        }
        Ok(())
    }

    /// `None` if the collider must be baked afresh, or has no use for geometry.
    fn patch_for(&self, slot: u32, edit: Edit<D>, shape: &mut D::Shape) -> Option<Patch<D>> {
        let collider = &self.colliders[slot];
        let mut geometry = collider.geometry.as_deref()?.clone();
        let placement = || Placement {
            local: self.nodes[collider.id.slot].transform,
            body_scale: self.bodies[collider.body].scale,
        };
        let changed = edit.apply_to_geometry(&mut geometry, shape, placement);
        let geometry = Arc::new(geometry);
        if matches!(edit, Edit::Cell(..)) {
            return Some(Patch { geometry, changed, bounds: None });
        }
        let bounds = geometry.bounds().map_or(collider.bounds, |bounds| bounds.union(&collider.bounds));
        let fits = bounds.min.max_norm().max(bounds.max.max_norm()) <= MAX_EXTENT;
        fits.then_some(Patch { geometry, changed, bounds: Some(bounds) })
    }

    /// `own_shape` is the edited shape, unless the collider shares it.
    fn apply_patch(&mut self, slot: u32, patch: Option<Patch<D>>, own_shape: Option<D::Shape>) {
        let collider = &mut self.colliders[slot];
        let body = collider.body;
        if let Some(shape) = own_shape {
            collider.source = ShapeSource::Own(shape);
        }
        let Some(Patch { geometry, changed, bounds }) = patch else {
            if body != NONE && !collider.disabled {
                self.edit_collider(body, slot, |_| {});
            }
            return;
        };
        (collider.geometry, collider.edited_bounds) = (Some(geometry), bounds);
        if let Some(bounds) = bounds.filter(|&bounds| bounds != collider.bounds) {
            collider.bounds = bounds;
            self.follow_growth(slot);
        }
        if let Some(changed) = changed {
            self.disturb_around(body, &changed);
        }
    }

    fn follow_growth(&mut self, slot: u32) {
        let collider = &self.colliders[slot];
        let body = &self.bodies[collider.body];
        if body.kind.group() == Group::Movable {
            let body = collider.body;
            self.measure(body);
            self.relist(body);
        } else if let Some((group, _)) = collider.resting {
            let place = Some((group, collider.bounds.placed(&body.motion.pose)));
            self.colliders[slot].resting = place;
            self.index.set(slot, place);
        }
    }

    /// Has the next step look afresh at whatever is near a changed box of a body's frame.
    fn disturb_around(&mut self, slot: u32, changed: &Aabb<D::Vector>) {
        let body = &self.bodies[slot];
        if body.activity == Activity::Disabled {
            return;
        }
        let (now, next) = (changed.placed(&self.motion_of(body).pose), changed.placed(&self.next_pose_of(body)));
        let reach = now.union(&next).grown(self.settings.speculative_distance());
        let is_area = body.kind == BodyKind::Area;
        let groups: &[Group] =
            if is_area { &[Group::Static, Group::Movable, Group::Area] } else { &[Group::Movable, Group::Area] };
        let mut found = core::mem::take(&mut self.scratch.nodes);
        found.clear();
        self.colliders_in(groups, &reach, |_, collider, _| {
            let other = &self.bodies[collider.body];
            found.extend((is_area || other.kind == BodyKind::Area || body.collides_with(other)).then_some(other.id));
        });
        found.sort_unstable();
        found.dedup();
        for &id in &found {
            if let Some(other) = self.body_of(id).filter(|_| !is_area) {
                self.wake(other);
            }
            match self.active_index(id) {
                Some(index) if !is_area => {
                    self.active[index].mark_stale();
                    self.active[index].resting_ticks = 0;
                }
                Some(_) => {}
                None => set_membership(&mut self.disturbed, id, true),
            }
        }
        self.scratch.nodes = found;
    }
}
