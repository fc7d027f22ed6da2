//! Contact points: the side of one solid that faces the other, clipped to the other's face, and thinned to four.

use detsim_core::dimension::{ContactPoint, Manifold};
use detsim_fixmath::{Fx, Vec3, Vector, Wide, fx};
use detsim_kcc::TOLERANCE;
use tinyvec::ArrayVec;

use crate::D3;
use crate::cylinder::octagon;
use crate::placed::Placed;
use crate::polytope::{Polytope, inward};
use crate::segment::Rounded;
use crate::separation::Axis;
use crate::solid::{Form, Solid};

/// Room for the corners of two faces that are clipped together. The larger are slow to clear, so they are kept for
/// faces that need them; a face with over half as many corners is represented by some of them.
const FEWEST: usize = 8;
const FEW: usize = 32;
const MANY: usize = 128;
/// A face within this cosine of the axis, about 2.5°, gives a patch of points instead of one.
const FLUSH: Fx = fx!(0.999);
/// A cylinder shows its cap, not its flank, within this cosine of its axis.
const CAP_SIDE: Fx = fx!(0.7);
/// Flanks whose sine is under this lie along each other.
const ALONGSIDE: Fx = fx!(0.05);

type Outline<const N: usize> = ArrayVec<[Vec3; N]>;
type Points<const N: usize> = ArrayVec<[ContactPoint<Vec3>; N]>;

/// The part of a solid's surface that faces a direction: a point, a line, or a polygon counter-clockwise.
struct Side<const N: usize> {
    corners: Outline<N>,
    /// Of a polygon.
    normal: Option<Vec3>,
}

impl<const N: usize> Side<N> {
    fn new(placed: &Placed<'_>, direction: Vec3) -> Self {
        match placed.solid.form() {
            Form::Round(round) => {
                let ends = placed.rounded(round).ends().map(|end| end + direction * round.radius);
                Self {
                    corners: ends.into_iter().take(if round.half_length == Fx::ZERO { 1 } else { 2 }).collect(),
                    normal: None,
                }
            }
            Form::Cylinder(cylinder) => {
                let cylinder = placed.cylinder(cylinder);
                let normal = cylinder.cap_normal(direction);
                if normal.dot(direction) < CAP_SIDE {
                    return Self { corners: cylinder.flank(direction).into_iter().collect(), normal: None };
                }
                // An octagon, with a corner at the rim's nearest point unless it lies flat.
                let is_flat = direction.slide(normal).max_norm() * cylinder.radius < TOLERANCE * 8;
                let right = cylinder.outward(if is_flat { Vec3::ZERO } else { direction }) * cylinder.radius;
                let middle = cylinder.center + normal * cylinder.half_height;
                Self {
                    corners: octagon(right, normal).into_iter().map(|spoke| middle + spoke).collect(),
                    normal: Some(normal),
                }
            }
            Form::Flat(view) => {
                let local = placed.local_direction(direction);
                let face = foremost_face(placed.solid, &view, local);
                let corners = view.face(face);
                let nearest =
                    || (0..corners.len()).max_by_key(|&i| view.vertex(corners[i]).dot_wide(local)).unwrap_or(0);
                let (start, count) = if corners.len() > N / 2 { (nearest(), N / 2) } else { (0, corners.len()) };
                let chosen = (0..count).map(|i| corners[(start + i * corners.len() / count) % corners.len()]);
                Self {
                    corners: chosen.map(|corner| placed.point(view.vertex(corner))).collect(),
                    normal: Some(placed.direction(view.normals[face])),
                }
            }
        }
    }

    fn flushness(&self, direction: Vec3) -> Fx {
        self.normal.map_or(Fx::ZERO, |normal| normal.dot(direction))
    }

    /// What of an outline lies over this polygon. A polygon that only grazes its sides does not count, but a
    /// line does, or one that lay along a seam would be over neither face.
    fn clip(&self, normal: Vec3, mut outline: Outline<N>) -> Outline<N> {
        let inset = if outline.len() == 2 { -TOLERANCE / 2 } else { TOLERANCE / 2 };
        for (&from, &to) in self.corners.iter().zip(self.corners.iter().cycle().skip(1)) {
            let inward = inward(normal, to - from);
            let depth = |point: Vec3| (point - from).dot(inward) - inset;
            if outline.iter().all(|&point| !depth(point).is_negative()) {
                continue;
            }
            let (mut kept, is_line) = (Outline::new(), outline.len() == 2);
            for (index, (&point, &next)) in outline.iter().zip(outline.iter().cycle().skip(1)).enumerate() {
                let (here, there) = (depth(point), depth(next));
                if !here.is_negative() {
                    kept.try_push(point);
                }
                if here.is_negative() != there.is_negative() && !(is_line && index == 1) {
                    kept.try_push(point + (next - point).mul_ratio(here, here - there));
                }
            }
            outline = kept;
        }
        outline
    }
}

/// Of the faces that meet the furthest corner in a direction, the one that looks most along it.
#[inline]
fn foremost_face(solid: &Solid, view: &Polytope<'_>, direction: Vec3) -> usize {
    let face = view.facing(direction);
    match solid {
        Solid::Triangle(_) => return face,
        Solid::Block(_) if view.normals[face].dot(direction) > FLUSH => return face,
        Solid::Round(_) | Solid::Cylinder(_) | Solid::Block(_) | Solid::Hull { .. } => {}
    }
    let least = solid.support_wide(direction) - Wide::from(TOLERANCE / 4);
    if view.reaches(face, direction, least) {
        return face;
    }
    let meeting = (0..view.normals.len()).filter(|&face| view.reaches(face, direction, least));
    meeting.max_by_key(|&face| view.normals[face].dot_wide(direction)).unwrap_or(face)
}

fn segments(corners: &[Vec3]) -> impl Iterator<Item = [Vec3; 2]> {
    let count = if corners.len() == 2 { 1 } else { corners.len() };
    corners.iter().zip(corners.iter().cycle().skip(1)).take(count).map(|(&from, &to)| [from, to])
}

fn contact(on_first: Vec3, normal: Vec3, separation: Fx) -> ContactPoint<Vec3> {
    ContactPoint { anchor: on_first + normal * (separation / 2), separation, impulse: Fx::ZERO }
}

/// The normal and points where a face lies flush with the axis; `None` if none does.
fn patch<const N: usize>(pair: [&Placed<'_>; 2], sides: &[Side<N>; 2], axis: &Axis) -> Option<(Vec3, Points<N>)> {
    let (own_flushness, other_flushness) = (sides[0].flushness(axis.normal), sides[1].flushness(-axis.normal));
    let flipped = other_flushness > own_flushness + TOLERANCE / 256;
    let (reference, incident) = (&sides[usize::from(flipped)], usize::from(!flipped));
    let face = reference.normal.filter(|_| own_flushness.max(other_flushness) > FLUSH)?;
    // A round side touches the face where it is nearest to the face, which the axis may miss by a little.
    let is_askew = face != if flipped { -axis.normal } else { axis.normal } && !is_flat(pair[incident]);
    let outline = if is_askew { Side::new(pair[incident], -face).corners } else { sides[incident].corners };
    let points = reference.clip(face, outline).into_iter().map(|point| {
        let separation = (point - reference.corners[0]).dot(face);
        if flipped { contact(point, -face, separation) } else { contact(point - face * separation, face, separation) }
    });
    Some((if flipped { -face } else { face }, points.collect()))
}

/// The two ends of the stretch along which two flanks lie side by side.
fn alongside<const N: usize>([own, other]: &[Side<N>; 2], normal: Vec3) -> Option<Points<N>> {
    let (&[from, to], &[other_from, other_to]) = (own.corners.as_slice(), other.corners.as_slice()) else {
        return None;
    };
    let (first, second) = (Rounded::between([from, to]), Rounded::between([other_from, other_to]));
    let ends = [other_from, other_to].map(|end| first.nearest_to(end));
    let lies_along = first.axis.cross(second.axis).max_norm() < ALONGSIDE && first.axis.dot(normal).abs() < ALONGSIDE;
    let points = ends.into_iter().map(|end| contact(end, normal, (second.nearest_to(end) - end).dot(normal)));
    (lies_along && (ends[1] - ends[0]).max_norm() > TOLERANCE * 64).then(|| points.collect())
}

/// The deepest point, and the three that span the most area with it.
fn four_of(points: &[ContactPoint<Vec3>], normal: Vec3, slack: Fx) -> ArrayVec<[ContactPoint<Vec3>; 4]> {
    let least = points.iter().map(|point| point.separation).min().unwrap_or_default();
    let deepest = points.iter().find(|point| point.separation <= least + slack / 8).filter(|_| points.len() > 4);
    let Some(&first) = deepest else { return points.iter().take(4).copied().collect() };
    let most = |score: &dyn Fn(Vec3) -> Wide| {
        *points.iter().max_by_key(|point| score(point.anchor - first.anchor)).unwrap_or(&first)
    };
    let second = most(&Vec3::length_squared);
    let sideways = inward(normal, second.anchor - first.anchor);
    let mut chosen = ArrayVec::new();
    for point in [first, second, most(&|offset| offset.dot_wide(sideways)), most(&|offset| -offset.dot_wide(sideways))]
    {
        chosen.extend((!chosen.contains(&point)).then_some(point));
    }
    chosen
}

fn sides<const N: usize>(first: &Placed<'_>, second: &Placed<'_>, normal: Vec3) -> [Side<N>; 2] {
    [Side::new(first, normal), Side::new(second, -normal)]
}

fn is_flat(placed: &Placed<'_>) -> bool {
    !matches!(placed.solid, Solid::Round(_) | Solid::Cylinder(_))
}

fn needs_room(placed: &Placed<'_>) -> bool {
    let Solid::Hull { hull, .. } = placed.solid else { return false };
    hull.view().loop_starts.windows(2).any(|ends| usize::from(ends[1] - ends[0]) > FEW / 2)
}

/// The first solid's nearest point; where faces lie flush, the middle of what they share.
pub(crate) fn nearest_point(first: &Placed<'_>, second: &Placed<'_>, axis: &Axis) -> Vec3 {
    let has_cap = [first, second].iter().any(|placed| matches!(placed.solid, Solid::Cylinder(_)));
    match axis.point {
        Some(point) if axis.on_face || !has_cap => point,
        _ if needs_room(first) || needs_room(second) => nearest_of_sides::<MANY>(first, second, axis),
        _ => nearest_of_sides::<FEW>(first, second, axis),
    }
}

fn nearest_of_sides<const N: usize>(first: &Placed<'_>, second: &Placed<'_>, axis: &Axis) -> Vec3 {
    let sides = sides::<N>(first, second, axis.normal);
    let on_first = |point: &ContactPoint<Vec3>| point.anchor - axis.normal * (point.separation / 2);
    let points = patch([first, second], &sides, axis).map(|(_, points)| points).unwrap_or_default();
    let mut nearest = points.iter().filter(|point| point.separation <= axis.gap + TOLERANCE).map(on_first);
    if let Some(point) = nearest.next() {
        let (sum, count) = nearest.fold((Vec3::ZERO, 1), |(sum, count), other| (sum + (other - point), count + 1));
        return point + sum / count;
    }
    if let Some(point) = axis.point {
        return point;
    }
    // The sides pass each other by, so it is the point of the first one's foremost rim that is nearest to the second.
    let foremost = |side: &Side<N>, direction: Vec3| -> Outline<N> {
        let reach = side.corners.iter().map(|corner| corner.dot_wide(direction)).max().unwrap_or_default();
        side.corners
            .iter()
            .copied()
            .filter(|corner| corner.dot_wide(direction) >= reach - Wide::from(TOLERANCE))
            .collect()
    };
    let (rim, targets) = (foremost(&sides[0], axis.normal), foremost(&sides[1], -axis.normal));
    let pairs = segments(&targets)
        .map(Rounded::between)
        .flat_map(|target| segments(&rim).map(move |side| target.nearest_with(side)));
    pairs.min_by_key(|[point, target]| (*target - *point).length_squared()).map_or(Vec3::ZERO, |[point, _]| point)
}

pub(crate) fn along(first: &Placed<'_>, second: &Placed<'_>, axis: &Axis, range: Fx, slack: Fx) -> Manifold<D3> {
    let is_simple =
        |placed: &Placed<'_>| matches!(placed.solid, Solid::Round(_) | Solid::Block(_) | Solid::Triangle(_));
    if is_simple(first) && is_simple(second) {
        between_sides::<FEWEST>(first, second, axis, range, slack)
    } else if needs_room(first) || needs_room(second) {
        between_sides::<MANY>(first, second, axis, range, slack)
    } else {
        between_sides::<FEW>(first, second, axis, range, slack)
    }
}

fn between_sides<const N: usize>(
    first: &Placed<'_>,
    second: &Placed<'_>,
    axis: &Axis,
    range: Fx,
    slack: Fx,
) -> Manifold<D3> {
    let single = |point: Vec3| Manifold {
        normal: axis.normal,
        points: [contact(point, axis.normal, axis.gap)].into_iter().collect(),
        clearance: Fx::ZERO,
    };
    let is_ball =
        |placed: &Placed<'_>| matches!(placed.solid.form(), Form::Round(round) if round.half_length == Fx::ZERO);
    if let Some(point) = axis.point.filter(|_| is_ball(first) || is_ball(second)) {
        return single(point);
    }
    let sides = sides::<N>(first, second, axis.normal);
    let (normal, mut points) = patch([first, second], &sides, axis)
        .or_else(|| Some((axis.normal, alongside(&sides, axis.normal)?)))
        .unwrap_or_default();
    points.retain(|point| point.separation <= range);
    let holds_nearest = points.iter().any(|point| point.separation <= axis.gap + slack * 2);
    match axis.point {
        // A cap's octagon misses a sliver of its disc. The rest of the patch stays, or the body would rock.
        Some(point) if !holds_nearest => {
            points.try_push(contact(point, axis.normal, axis.gap));
            Manifold { normal: axis.normal, points: four_of(&points, axis.normal, slack), clearance: Fx::ZERO }
        }
        // Polytopes that only graze slide past each other.
        None if points.is_empty() && !(is_flat(first) && is_flat(second)) => single(nearest_point(first, second, axis)),
        _ => Manifold { normal, points: four_of(&points, normal, slack), clearance: Fx::ZERO },
    }
}
