//! The surfaces that a probe meets, without their seams.
//!
//! Where flush pieces meet, one of them shows an edge or a side that is really buried. Such a surface is *hidden*: its
//! whole piece lies behind the plane of another surface that the probe is outside, or at least as deep in.

use arrayvec::ArrayVec;
use detsim_fixmath::{Fx, Pose, Rotation, Vector};
use detsim_kcc::{Hit, MAX_SURFACES, Surface, Surfaces, Surroundings, TOLERANCE, same_direction};

use super::probe::{Pair, Probe};
use crate::geometry::{Convex, Dimension, Separation, height_over, sweep};
use crate::state::ColliderRef;

/// How many surfaces that face the same way are kept, where there is no room for all.
const ALIKE_IN_A_CROWD: usize = 1;

/// A surface, with what it takes to tell whether it is hidden.
#[derive(Clone, Copy)]
struct Candidate<D: Dimension> {
    surface: Surface<D::Vector, ColliderRef>,
    on_face: bool,
    frame: Pose<D::Rotation>,
    collider_slot: u32,
    part_number: u32,
    shape_number: u32,
}

type Candidates<D> = ArrayVec<Candidate<D>, MAX_SURFACES>;

impl<D: Dimension> Candidate<D> {
    fn key(&self) -> (ColliderRef, u32) {
        (self.surface.collider, self.shape_number)
    }
}

impl<D: Dimension> Pair<'_, D> {
    fn candidate(&self, separation: &Separation<D::Vector>, up: D::Vector) -> Option<Candidate<D>> {
        if self.solid_side.is_some_and(|side| separation.normal.dot(side) <= TOLERANCE) {
            return None;
        }
        let rotation = self.frame.rotation;
        let normal = rotation.rotate(separation.normal);
        let face = if separation.on_face { None } else { self.part.face_at(separation.point, rotation.unrotate(up)) };
        let surface = Surface {
            collider: self.collider,
            point: self.frame.to_global(separation.point),
            normal,
            face_normal: face.map_or(normal, |face| rotation.rotate(face)),
            gap: separation.distance,
            travel: self.travel,
        };
        let Self { frame, collider_slot, part_number, shape_number, .. } = *self;
        Some(Candidate { surface, on_face: separation.on_face, frame, collider_slot, part_number, shape_number })
    }
}

impl<D: Dimension> Probe<'_, D> {
    /// The nearest surfaces within `range`, hidden ones included.
    ///
    /// Where there are too many, as among small tiles, one that faces each way comes first: otherwise the pieces
    /// of a floor could crowd out a wall.
    fn gather(&self, at: D::Vector, range: Fx, candidates: &mut Candidates<D>) {
        if !self.gather_up_to(MAX_SURFACES, at, range, candidates) {
            let mut nearest = core::mem::take(candidates);
            self.gather_up_to(ALIKE_IN_A_CROWD, at, range, candidates);
            nearest.sort_unstable_by_key(|candidate| (candidate.surface.gap, candidate.key()));
            nearest.retain(|candidate| candidates.iter().all(|kept| kept.key() != candidate.key()));
            candidates.extend(nearest.into_iter().take(candidates.remaining_capacity()));
        }
    }

    /// Keeps the nearest surfaces, with at most `most_alike` that face the same way. Returns whether it kept all.
    fn gather_up_to(&self, most_alike: usize, at: D::Vector, range: Fx, candidates: &mut Candidates<D>) -> bool {
        let mut kept_all = true;
        self.each_pair(at, D::Vector::ZERO, range, |pair| {
            let separation = pair.part.separation_within(pair.shape, &pair.relative, range);
            let Some(new) = separation.and_then(|separation| pair.candidate(&separation, self.up)) else {
                return;
            };
            let rank = |candidate: &Candidate<D>| (candidate.surface.gap, candidate.key());
            let facing =
                |candidate: &Candidate<D>| (candidate.surface.normal, candidate.on_face, candidate.shape_number);
            let is_alike = |kept: &Candidate<D>| facing(kept) == facing(&new);
            let has_enough_alike =
                candidates.len() >= most_alike && candidates.iter().filter(|kept| is_alike(kept)).count() >= most_alike;
            if has_enough_alike || candidates.try_push(new).is_err() {
                kept_all = false;
                let rivals = candidates.iter_mut().filter(|kept| !has_enough_alike || is_alike(kept));
                let furthest = rivals.max_by_key(|kept| rank(kept)).filter(|kept| rank(kept) > rank(&new));
                furthest.into_iter().for_each(|kept| *kept = new);
            }
        });
        kept_all
    }

    fn lies_behind(&self, candidate: &Candidate<D>, front: &Candidate<D>) -> bool {
        let (plane, frame) = (&front.surface, &candidate.frame);
        let geometry = self.space.state.colliders[candidate.collider_slot].geometry.as_ref();
        let mut room = None;
        // Past a sharp corner a gap is less than the true distance, so a buried piece can seem the nearer one.
        (plane.gap <= candidate.surface.gap + TOLERANCE * 2 || candidate.surface.gap >= -TOLERANCE)
            && geometry.and_then(|geometry| geometry.part(candidate.part_number, &mut room)).is_some_and(|part| {
                part.support(frame.rotation.unrotate(plane.normal)) + (frame.position - plane.point).dot(plane.normal)
                    <= TOLERANCE * 2
            })
    }

    fn hides(&self, front: &Candidate<D>, candidate: &Candidate<D>) -> bool {
        if front.shape_number != candidate.shape_number || front.surface.collider == candidate.surface.collider {
            return false;
        }
        let rank = |candidate: &Candidate<D>| (!candidate.on_face, candidate.key());
        // Where each lies behind the other they share a corner, and the wider gap is the truer one.
        let lead = front.surface.gap - candidate.surface.gap;
        let is_truer = if lead.abs() > TOLERANCE * 2 { lead.is_positive() } else { rank(front) < rank(candidate) };
        // Just past a seam, a round shape sees the edge at a tilt that is slight, but enough to steer it into the floor.
        let differs = if front.on_face && !candidate.on_face {
            front.surface.normal != candidate.surface.normal
        } else {
            !same_direction(front.surface.normal, candidate.surface.normal)
        };
        differs && self.lies_behind(candidate, front) && (is_truer || !self.lies_behind(front, candidate))
    }

    /// The most upward face at a candidate's point. In a mesh it may be another triangle's, which rounds differently.
    fn best_face(&self, candidate: &Candidate<D>, all: &Candidates<D>) -> D::Vector {
        let own = &candidate.surface;
        let on_same_edge = all.iter().map(|other| &other.surface).filter(|other| {
            !candidate.on_face
                && (other.point - own.point).max_norm() <= TOLERANCE
                && same_direction(other.normal, own.normal)
        });
        on_same_edge.map(|other| other.face_normal).max_by_key(|face| face.dot(self.up)).unwrap_or(own.face_normal)
    }

    /// What really stops a probe that meets an edge at `at`, with `rest` of its motion to go.
    ///
    /// A hidden edge is out of reach while the probe keeps off the surface that hides it. Otherwise that surface
    /// takes its place: to skip the piece would let the probe into it.
    fn exposed(
        &self,
        mut hit: Candidate<D>,
        [at, rest]: [D::Vector; 2],
        margin: Fx,
        is_ignored: impl Fn(ColliderRef) -> bool,
    ) -> Option<Candidate<D>> {
        let mut neighbors = Candidates::new();
        self.gather(at, (margin + TOLERANCE) * 2, &mut neighbors);
        if let Some(own) = neighbors.iter().find(|own| own.key() == hit.key()) {
            let face = self.best_face(own, &neighbors);
            if face != own.surface.face_normal {
                hit.surface.face_normal = face;
            }
        }
        let edge =
            Candidate { surface: Surface { gap: hit.surface.gap.clamp(Fx::ZERO, margin), ..hit.surface }, ..hit };
        neighbors.retain(|front| front.surface.gap >= -TOLERANCE * 2 && self.hides(front, &edge));
        let keeps_off =
            |front: &Surface<_, _>| rest.dot(front.normal) >= (margin - front.gap).min(Fx::ZERO) - TOLERANCE;
        if neighbors.iter().any(|front| keeps_off(&front.surface)) {
            return None;
        }
        // Where corners meet, a neighbor's edge can show any normal. It is no truer for blocking harder.
        let is_truer =
            |front: &Candidate<D>| front.on_face || rest.dot(front.surface.normal) >= rest.dot(hit.surface.normal);
        let fronts = neighbors.iter().filter(|front| !is_ignored(front.surface.collider) && is_truer(front));
        fronts.min_by_key(|front| (!front.on_face, front.key())).copied().or(Some(hit))
    }

    /// Ties go to the oldest piece. But where a riser and a tread share an edge, a character needs the tread.
    fn tie_rank(&self, hit: &Candidate<D>) -> (Option<Fx>, (ColliderRef, u32)) {
        (self.one_way.map(|_| -hit.surface.face_normal.dot(self.up)), hit.key())
    }

    /// The oldest surface that the probe overlaps, or else the oldest that it is flush with.
    pub(super) fn first_touching(&self, at: D::Vector) -> Option<Surface<D::Vector, ColliderRef>> {
        let mut overlapped: Option<Candidate<D>> = None;
        self.each_pair(at, D::Vector::ZERO, TOLERANCE, |pair| {
            let separation = pair.part.separation(pair.shape, &pair.relative);
            if separation.distance < -TOLERANCE * 4
                && overlapped.is_none_or(|older| pair.collider < older.surface.collider)
            {
                overlapped = pair.candidate(&separation, self.up);
            }
        });
        overlapped.map(|candidate| candidate.surface).or_else(|| self.nearby(at, TOLERANCE).first().copied())
    }
}

impl<D: Dimension> Surroundings<D::Vector> for Probe<'_, D> {
    type Collider = ColliderRef;

    fn trace(
        &self,
        from: D::Vector,
        motion: D::Vector,
        margin: Fx,
        ignore: Option<ColliderRef>,
    ) -> Option<Hit<D::Vector, ColliderRef>> {
        let mut first: Option<(Hit<D::Vector, ColliderRef>, _)> = None;
        let is_ignored = |collider: ColliderRef| ignore.is_some_and(|ignored| ignored.body == collider.body);
        self.each_pair(from, motion, margin, |pair| {
            if is_ignored(pair.collider) {
                return;
            }
            let local_motion = pair.frame.rotation.unrotate(motion);
            let Some((fraction, separation)) = sweep::<D>(pair.part, pair.shape, &pair.relative, local_motion, margin)
            else {
                return;
            };
            if first.as_ref().is_some_and(|(earliest, _)| earliest.fraction.is_before(fraction)) {
                return;
            }
            let Some(own) = pair.candidate(&separation, self.up) else { return };
            let wins = |rank| {
                first.as_ref().is_none_or(|(earliest, tied)| fraction.is_before(earliest.fraction) || rank < *tied)
            };
            if !wins((false, self.tie_rank(&own))) {
                return;
            }
            let covered = fraction.of(motion);
            let shown = if own.on_face {
                Some(own)
            } else {
                self.exposed(own, [from + covered, motion - covered], margin, is_ignored)
            };
            let Some(shown) = shown else { return };
            // A stand-in for a hidden edge loses every tie with a direct hit.
            let rank = (shown.key() != own.key(), self.tie_rank(&own));
            if wins(rank) {
                first = Some((Hit { fraction, surface: shown.surface }, rank));
            }
        });
        first.map(|(hit, _)| hit)
    }

    fn list_nearby(&self, at: D::Vector, range: Fx, shown: &mut Surfaces<D::Vector, ColliderRef>) {
        let mut candidates = Candidates::new();
        self.gather(at, range, &mut candidates);
        candidates.sort_unstable_by_key(Candidate::key);
        shown.clear();
        for candidate in
            candidates.iter().filter(|candidate| !candidates.iter().any(|front| self.hides(front, candidate)))
        {
            shown.push(Surface { face_normal: self.best_face(candidate, &candidates), ..candidate.surface });
        }
    }

    fn exit_distance(&self, at: D::Vector, direction: D::Vector, collider: ColliderRef) -> Fx {
        let mut furthest = Fx::ZERO;
        self.each_pair(at, D::Vector::ZERO, Fx::ZERO, |pair| {
            if pair.collider == collider {
                // Come back from certainly outside.
                let direction = pair.frame.rotation.unrotate(direction);
                let outside = TOLERANCE * 4 - height_over::<D>(pair.part, direction, pair.shape, &pair.relative);
                let start = pair.relative.translated(direction * outside);
                let hit = sweep::<D>(pair.part, pair.shape, &start, direction * -outside, Fx::ZERO);
                furthest = furthest.max(hit.map_or(Fx::ZERO, |(fraction, _)| outside - fraction.of(outside)));
            }
        });
        furthest
    }

    fn reach(&self, direction: D::Vector) -> Fx {
        let mut furthest = None;
        self.each_shape(|_, shape| furthest = furthest.max(Some(shape.support(self.rotation.unrotate(direction)))));
        furthest.unwrap_or_default()
    }
}
