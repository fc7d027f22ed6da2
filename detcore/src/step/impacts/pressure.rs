//! What the soft solver lets sink too far: a body that is crushed into static geometry, or a heavy one on a light one.

use detsim_fixmath::{Fx, Rotation, Vector};

use super::search::Queue;
use crate::edit::Editor;
use crate::geometry::{Dimension, height_over};
use crate::query::Space;
use crate::solver::{Constraint, Contact};
use crate::state::{BodyKind, WorldSettings};
use crate::step::broad_phase::Pair;
use crate::step::paths::{Path, Paths, relative_pace, slow_limit};
use crate::step::sweeps::{Depths, is_uneven};

/// Also notes how deep each body lies in immovable things.
pub(super) fn relieve_deep_contacts<D: Dimension>(
    editor: &mut Editor<'_, D>,
    paths: &mut Paths<D>,
    solved: &[Constraint],
    queue: &mut Queue,
) {
    let settings = editor.state.settings;
    for constraint in solved {
        let contact = &editor.state.contacts[constraint.contact as usize];
        let (first, index) = (paths.list.get(constraint.ends[0] as usize), constraint.ends[1] as usize);
        let second = &paths.list[index];
        if let Some(first) = first.filter(|first| first.is_movable()) {
            let ends = [first, second];
            if is_uneven(ends) && is_giving_way(contact, ends, &settings) {
                queue.push_at_start(Pair::of(contact), Depths::of(&settings, ends).hit);
            }
            continue;
        }

        let (path, depth) = (&mut paths.list[index], -contact.least_separation() * settings.units_per_meter);
        path.sunk = path.sunk.max(depth.min(path.size / 2));
        if depth > path.size / 4 && editor.state.bodies[contact.bodies[0]].kind == BodyKind::Static {
            let Some(excess) = excess_depth(editor.space(), contact, path) else { continue };
            let (body, normal) = (&editor.state.bodies[path.body], contact.normal);
            let travel = path.trajectory.travel + body.rigid.locks().free_linear(normal * excess);
            path.set_course(body, travel, path.trajectory.turn, slow_limit(&settings));
            path.needs_contacts = true;
            let velocity = &mut editor.state.active[index].motion.linear_velocity;
            *velocity -= body.rigid.locks().free_linear(normal * velocity.dot(normal).min(Fx::ZERO));
        }
    }
}

/// Whether a pair is past its dent and still sinking. One that has all but stopped is being held by the solver.
fn is_giving_way<D: Dimension>(contact: &Contact<D>, ends: [&Path<D>; 2], settings: &WorldSettings<D>) -> bool {
    let depths = Depths::of(settings, ends);
    contact.points.iter().any(|point| {
        let closing = || -relative_pace(ends, point.anchor * settings.units_per_meter).dot(contact.normal);
        let depth = -point.separation * settings.units_per_meter;
        depth > depths.dent && closing() > if depth > depths.dent * 2 { Fx::ZERO } else { depths.hit / 2 }
    })
}

/// How far a path goes too deep into a static part: past half the body's size, and past where it starts.
///
/// Holding a body there keeps its center on its own side of a wall, however thin the wall and however hard the push.
fn excess_depth<D: Dimension>(space: Space<'_, D>, contact: &Contact<D>, path: &Path<D>) -> Option<Fx> {
    let (first, second) =
        (space.state.colliders.get(contact.colliders[0])?, space.state.colliders.get(contact.colliders[1])?);
    let (frame, mut room) = (&space.state.bodies[contact.bodies[0]].motion.pose, None);
    let (part, solid) = (first.geometry.as_ref()?.part(contact.key.part, &mut room)?, second.solid()?);
    let normal = frame.rotation.unrotate(contact.normal);
    let gap_at = |time| height_over::<D>(part, normal, solid, &path.trajectory.pose_at(time).relative_to(frame));
    let least = gap_at(Fx::ZERO).min(-path.size / 2);
    Some(least - gap_at(Fx::ONE)).filter(|excess| excess.is_positive())
}
