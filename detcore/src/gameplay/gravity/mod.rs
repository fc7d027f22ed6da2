//! The gravity at a point, what volumes do to bodies, and waking what a changed one reaches.

mod buoyancy;
mod cargo;
mod influence;

use detsim_fixmath::Vector;

pub(crate) use self::influence::{Influence, Influences};
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::query::Space;
use crate::state::{Body, Field, GravityNode, GravitySettings, total_gravity};

impl<D: Dimension> Space<'_, D> {
    /// The gravity at a point in units/s², with only the areas that act on `subject`, or with all if there is none.
    pub(crate) fn gravity_on(&self, subject: Option<&Body<D>>, point: D::Vector) -> D::Vector {
        total_gravity(self.area_gravity(point, subject), gravity_fields(*self), point)
    }

    /// The unit vector against that gravity, or the dimension's own up where there is none.
    pub(crate) fn up_for(&self, subject: Option<&Body<D>>, point: D::Vector) -> D::Vector {
        (-self.gravity_on(subject, point)).try_normalized().unwrap_or(D::DEFAULTS.up)
    }
}

pub(crate) fn gravity_fields<D: Dimension>(space: Space<'_, D>) -> impl Iterator<Item = Field<D>> {
    space.state.gravity_volumes.iter().filter_map(move |volume| field_of(space, volume))
}

fn field_of<D: Dimension>(space: Space<'_, D>, volume: &GravityNode<D>) -> Option<Field<D>> {
    let transform = space.state.nodes[volume.id.slot].enabled.then(|| space.global_transform(volume.id.slot))?;
    let radius = volume.settings.radius * transform.scale.max_norm();
    Some(Field { origin: transform.position, settings: GravitySettings { radius, ..volume.settings } })
}

/// Brings gravity volumes and areas up to date for a step, and wakes the sleepers that a change reaches.
pub(crate) fn update_gravity<D: Dimension>(editor: &mut Editor<'_, D>) {
    for index in 0..editor.state.gravity_volumes.len() {
        let new = field_of(editor.space(), &editor.state.gravity_volumes[index]);
        let old = core::mem::replace(&mut editor.state.gravity_volumes[index].field, new);
        // Bodies that a level starts asleep are taken to rest in the gravity that it starts with.
        if old != new && editor.state.tick > 1 {
            editor.wake_between(old, new);
        }
    }
    editor.follow_changed_volumes();
}
