//! How far one body rises.
//!
//! A part's *top* is how far the body must rise to lie on it. Every result is a greatest or a least top, so the order
//! in which trees give their parts does not matter.

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use super::rider::{Piece, Rider};
use super::{Change, Former};
use crate::geometry::{Dimension, Geometry};
use crate::state::{Body, Collider};

/// In meters. Terrain that moves further has been taken elsewhere, and a body under more than this stays buried.
const MAX_LIFT: i32 = 10;
/// The most layers of parts that a body climbs out of.
const MAX_CLIMBS: usize = 256;
/// The steepest rise over run that is followed when terrain moves sideways as well as up.
const MAX_SLOPE: i32 = 2;

/// A collider's geometry at one time.
struct Surface<'a, D: Dimension> {
    collider: &'a Collider<D>,
    geometry: &'a Geometry<D>,
    frame: &'a Pose<D::Rotation>,
    is_edited: bool,
}

impl<D: Dimension> Surface<'_, D> {
    fn piece<'a>(&'a self, index: u32, part: &'a D::Convex) -> Piece<'a, D> {
        let is_one_way =
            self.collider.one_way || matches!(self.geometry, Geometry::Cells(field) if field.is_one_way(index));
        Piece {
            part,
            frame: self.frame,
            solid_side: is_one_way.then_some(self.collider.up),
            may_be_steep: self.is_edited,
        }
    }

    fn pieces_in(&self, bounds: Aabb<D::Vector>, visit: &mut dyn FnMut(u32, &Piece<'_, D>)) {
        self.geometry.parts_in(|| bounds, |index, part| visit(index, &self.piece(index, part)));
    }

    /// Visits each piece whose top is within `reach` of a rider, with that top.
    fn tops(&self, rider: &Rider<'_, D>, reach: Fx, visit: &mut dyn FnMut(&Piece<'_, D>, Fx)) {
        self.pieces_in(rider.column(self.frame, -reach, reach), &mut |_, piece| {
            rider.top(piece).into_iter().filter(|top| top.abs() <= reach).for_each(|top| visit(piece, top));
        });
    }
}

/// A changed collider, as one rider sees it.
struct Ground<'a, D: Dimension> {
    old: Surface<'a, D>,
    new: Surface<'a, D>,
    change: Change<D>,
    /// How far a move has raised it at the rider's middle.
    rise: Fx,
    /// How far from the rider its surface can have been, or have gone.
    reach: Fx,
    /// Whether other parts than before may now be under the rider.
    is_reshuffled: bool,
}

impl<'a, D: Dimension> Ground<'a, D> {
    /// `None` if it cannot lift the rider.
    fn new(rider: &Rider<'a, D>, former: &'a Former<D>) -> Option<Self> {
        let (space, up) = (rider.space, rider.up);
        let collider = &space.state.colliders[former.collider];
        let body = Some(&space.state.bodies[collider.body]).filter(|body| rider.meets(body))?;
        let (rise, reach, is_reshuffled) = match former.change {
            Change::Edited(changed) => (Fx::ZERO, changed.size().length(), false),
            Change::Replaced => (Fx::ZERO, max_lift(rider), true),
            Change::Moved([from, to]) => {
                let limit = max_lift(rider) + TOLERANCE;
                let center = rider.body.center_at(&rider.pose);
                let shift = Some(to.to_global(from.to_local(center)) - center)
                    .filter(|shift| shift.max_norm() <= limit && shift.length() <= limit)?;
                // A tilt raises the ground under one end of the rider more than under its middle.
                let tilt = from.rotation.rotate(to.rotation.unrotate(up)).distance_to(up) * rider.body.extent.reach;
                let (rise, run) = (shift.dot(up), shift.slide(up).length());
                let highest = Some(rise + tilt).filter(|&highest| highest > TOLERANCE)?;
                (rise, highest + run * MAX_SLOPE, run > TOLERANCE)
            }
        };
        let is_edited = matches!(former.change, Change::Edited(_));
        let old = Surface { collider, geometry: &former.geometry, frame: &former.pose, is_edited };
        let new =
            Surface { collider, geometry: collider.geometry.as_ref()?, frame: &space.motion_of(body).pose, is_edited };
        Some(Self { old, new, change: former.change, rise, reach: reach + rider.sinking(), is_reshuffled })
    }

    /// Visits the pieces that have changed and that a rider may meet within `height`, each with what it was.
    fn changed_pieces(
        &self,
        rider: &Rider<'_, D>,
        height: Fx,
        mut visit: impl FnMut(Option<Piece<'_, D>>, &Piece<'_, D>),
    ) {
        let mut bounds = rider.column(self.new.frame, Fx::ZERO, height);
        if let Change::Edited(changed) = self.change {
            if !bounds.intersects(&changed) {
                return;
            }
            bounds = Aabb { min: bounds.min.zip(changed.min, Fx::max), max: bounds.max.zip(changed.max, Fx::min) };
        }
        self.new.pieces_in(bounds, &mut |index, new| {
            let mut room = None;
            let old = self.old.geometry.part(index, &mut room).map(|part| self.old.piece(index, part));
            let is_same =
                |old: &Piece<'_, D>| (old.frame, old.part, old.solid_side) == (new.frame, new.part, new.solid_side);
            if !old.as_ref().is_some_and(is_same) {
                visit(old, new);
            }
        });
    }

    /// The lift from parts that were under the rider, and have come up into it or past it.
    fn overtaking(&self, rider: &Rider<'_, D>) -> Fx {
        let mut height = Fx::ZERO;
        if !matches!(self.change, Change::Replaced) {
            self.changed_pieces(rider, self.reach, |old, new| {
                let before = old.and_then(|old| rider.top(&old).filter(|&top| rider.is_over(&old, top)));
                if let Some((before, after)) = before.and_then(|before| Some((before, rider.top(new)?))) {
                    height = height.max(rider.following(before, after));
                }
            });
        }
        height
    }

    /// Whether an edit has put a part into the rider.
    fn intrudes(&self, rider: &Rider<'_, D>) -> bool {
        let mut found = false;
        if self.new.is_edited {
            self.changed_pieces(rider, Fx::ZERO, |_, new| found = found || rider.is_engulfed(new, Fx::ZERO));
        }
        found
    }
}

fn max_lift<D: Dimension>(rider: &Rider<'_, D>) -> Fx {
    rider.space.state.settings.units_per_meter * MAX_LIFT
}

/// How far the changed colliders near a rider lift it.
pub(super) fn lift_of<'a, D: Dimension>(
    rider: &Rider<'a, D>,
    formers: impl Iterator<Item = &'a Former<D>> + Clone,
) -> Fx {
    let grounds = formers.filter_map(|former| Ground::new(rider, former));
    let overtaken = grounds.clone().map(|ground| ground.overtaking(rider)).max().filter(|&height| height > TOLERANCE);
    let start = overtaken
        .or_else(|| onto_new_floor(rider, grounds.clone().filter(|ground| ground.is_reshuffled)))
        .or_else(|| grounds.clone().any(|ground| ground.intrudes(rider)).then_some(Fx::ZERO));
    start.map_or(Fx::ZERO, |start| climb_out(rider, grounds, start).unwrap_or(start))
}

/// The lift onto the surface that takes the place of a rider's floor: the nearest to where that floor should be,
/// among those that were not already there as a roof or a cellar. `None` if it had no floor, or has none now.
fn onto_new_floor<'a, D: Dimension>(
    rider: &Rider<'_, D>,
    grounds: impl Iterator<Item = Ground<'a, D>> + Clone,
) -> Option<Fx> {
    let old_tops = |visit: &mut dyn FnMut(&Piece<'_, D>, Fx)| {
        grounds.clone().for_each(|ground| ground.old.tops(rider, ground.reach, visit));
    };
    let mut floor = None;
    old_tops(&mut |piece, top| floor = floor.max(rider.is_over(piece, top).then_some(top)));
    let floor = floor?;
    let is_other_level = |level: Fx| {
        let mut found = false;
        if (level - floor).abs() > rider.sinking() {
            old_tops(&mut |_, top| found |= (top - level).abs() <= TOLERANCE * 16);
        }
        found
    };
    let mut nearest = None;
    for ground in grounds.clone() {
        ground.new.tops(rider, ground.reach, &mut |_, top| {
            let found = ((top - ground.rise - floor).abs(), top);
            if nearest.is_none_or(|nearest| found < nearest) && !is_other_level(top - ground.rise) {
                nearest = Some(found);
            }
        });
    }
    nearest.map(|(_, top)| rider.following(floor, top).max(Fx::ZERO))
}

/// Goes on up from `start` while the rider is inside the ground, as in a column of cells. `None` if that is too far.
fn climb_out<'a, D: Dimension>(
    rider: &Rider<'_, D>,
    grounds: impl Iterator<Item = Ground<'a, D>> + Clone,
    start: Fx,
) -> Option<Fx> {
    let mut height = start;
    for _ in 0..MAX_CLIMBS {
        let mut next = height;
        for Ground { new, .. } in grounds.clone() {
            new.pieces_in(rider.column(new.frame, height, height), &mut |_, piece| {
                if rider.is_engulfed(piece, height) {
                    next = next.max(rider.top(piece).unwrap_or(height));
                }
            });
        }
        if next == height {
            return Some(height);
        }
        height = Some(next).filter(|&next| next - start <= max_lift(rider))?;
    }
    None
}

/// How far a rider is lifted by a body at `frame` that rises by `rise`.
pub(super) fn lift_on_body<D: Dimension>(
    rider: &Rider<'_, D>,
    lower: &Body<D>,
    frame: &Pose<D::Rotation>,
    rise: Fx,
) -> Fx {
    let lift_on = |(_, collider): (u32, &Collider<D>)| {
        let piece = Piece {
            part: collider.solid()?,
            frame,
            solid_side: collider.one_way.then_some(collider.up),
            may_be_steep: false,
        };
        rider.top(&piece).filter(|&top| rider.is_over(&piece, top)).map(|top| rider.following(top, top + rise))
    };
    let colliders = rider.space.state.colliders_of(lower).filter(|_| rider.meets(lower));
    colliders.filter_map(lift_on).max().unwrap_or_default()
}
