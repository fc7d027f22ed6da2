//! What the soft solver lets sink too far: a body that is crushed into static geometry, or a heavy one on a light one.

use detsim_fixmath::{Fx, Rotation, Vector};

use super::search::Queue;
use crate::edit::Editor;
use crate::geometry::{Convex, Dimension, height_over};
use crate::query::Space;
use crate::solver::{Constraint, Contact};
use crate::state::{BodyKind, WorldSettings};
use crate::step::broad_phase::Pair;
use crate::step::paths::{Path, Paths, relative_pace, slow_limit};
use crate::step::sweeps::{Depths, much_lighter_of};

/// Also notes how deep each body lies in immovable things.
pub(super) fn relieve_deep_contacts<D: Dimension>(
    editor: &mut Editor<'_, D>,
    paths: &mut Paths<D>,
    solved: &[Constraint],
    queue: &mut Queue,
) {
    let settings = editor.state.settings;
    for constraint in solved {
        let contact = &editor.state.contacts.loose[constraint.contact as usize];
        let [other, index] = constraint.ends.map(|end| end as usize);
        if paths.list.get(other).is_some_and(Path::is_movable) {
            let ends = [&paths.list[other], &paths.list[index]];
            if much_lighter_of(ends).is_some_and(|lighter| is_giving_way(contact, ends, lighter, &settings)) {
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
            (path.is_on_course, editor.state.active[index].needs_contacts) = (false, true);
            let velocity = &mut editor.state.active[index].motion.linear_velocity;
            *velocity -= body.rigid.locks().free_linear(normal * velocity.dot(normal).min(Fx::ZERO));
        }
    }
}

/// Whether a pair is past its dent and still sinking. One that has all but stopped is being held by the solver.
fn is_giving_way<D: Dimension>(
    contact: &Contact<D>,
    ends: [&Path<D>; 2],
    lighter: &Path<D>,
    settings: &WorldSettings<D>,
) -> bool {
    let depths = Depths::of(settings, ends);
    // A jointed body has stiffer contacts under a load, so this need only keep the load from passing through it.
    let dent = if lighter.is_jointed { (depths.dent * 3).min(depths.size / 2) } else { depths.dent };
    contact.points.iter().any(|point| {
        let closing = || -relative_pace(ends, point.anchor * settings.units_per_meter).dot(contact.normal);
        let depth = -point.separation * settings.units_per_meter;
        depth > dent && closing() > if depth > dent * 2 { Fx::ZERO } else { depths.hit / 2 }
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
    let excess = least - gap_at(Fx::ONE);
    // A limb that slides off an edge sinks below its plane, and would be torn from its joints if it were held there.
    let is_deep_at = |time| {
        let pose = path.trajectory.pose_at(time).relative_to(frame);
        part.separation_within(solid, &pose, Fx::ZERO).is_some_and(|own| own.distance < -path.size / 2)
    };
    (excess.is_positive() && (!path.is_jointed || is_deep_at(Fx::ONE) || is_deep_at(Fx::HALF))).then_some(excess)
}
