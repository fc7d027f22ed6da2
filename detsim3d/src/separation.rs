//! The direction that best separates two solids.
//!
//! Between polytopes it is the separating axis test, over their faces and those pairs of edges that make a face of
//! their Minkowski difference (Gregorius, "The Separating Axis Test between Convex Polyhedra"). Round solids use the
//! true distance. Every gap is measured between supporting planes, so none can be too large.

use detsim_fixmath::{Fx, Vec3, Vector, Wide};
use detsim_kcc::TOLERANCE;

use crate::cylinder_axes::{cylinder_round, cylinders, flat_cylinder};
use crate::placed::Placed;
use crate::polytope::{Block, Edge, Polytope, roughly_unit};
use crate::segment::Rounded;
use crate::solid::{Form, Solid};

/// Edges whose rough cross product is smaller than this are parallel, and give no axis.
const PARALLEL: Fx = Fx::from_bits(1 << 18);

#[derive(Clone, Copy)]
pub(crate) struct Axis {
    /// From the first solid towards the second.
    pub(crate) normal: Vec3,
    pub(crate) gap: Fx,
    /// The first solid's nearest point, where that is not a matter of overlapping faces.
    pub(crate) point: Option<Vec3>,
    /// Whether the second lies squarely over a face of the first.
    pub(crate) on_face: bool,
}

impl Axis {
    pub(crate) const NONE: Self = Self { normal: Vec3::RIGHT, gap: Fx::MIN, point: None, on_face: false };

    #[inline]
    pub(crate) fn across(normal: Vec3, gap: Fx) -> Self {
        Self { normal, gap, ..Self::NONE }
    }

    fn flipped(self) -> Self {
        Self {
            normal: -self.normal,
            point: self.point.map(|point| point + self.normal * self.gap),
            on_face: false,
            ..self
        }
    }

    /// Leaves X out, so that a mirror in X breaks no tie differently.
    #[inline]
    fn tie_rank(&self) -> (Fx, Fx, Fx) {
        (-self.normal.y.abs(), self.normal.y, self.normal.z)
    }

    /// Whether it is better by `slack`. In an exact tie the more level one wins, as in 2D.
    #[inline]
    pub(crate) fn beats(&self, other: &Self, slack: Fx) -> bool {
        self.gap > other.gap + slack || self.gap == other.gap && self.tie_rank() > other.tie_rank()
    }

    /// Takes another axis if that beats it.
    #[inline]
    pub(crate) fn offer(&mut self, other: Self, slack: Fx) {
        if other.beats(self, slack) {
            *self = other;
        }
    }
}

/// The best axis, or any whose gap is over `range`. A face keeps its place unless something is better by `slack`.
pub(crate) fn best_axis(first: &Placed<'_>, second: &Placed<'_>, range: Fx, slack: Fx) -> Axis {
    match (first.solid.form(), second.solid.form()) {
        (Form::Round(own), Form::Round(other)) => round_round(&first.rounded(own), &second.rounded(other)),
        (Form::Cylinder(own), Form::Round(other)) => {
            cylinder_round(first, second, &first.cylinder(own), &second.rounded(other))
        }
        (Form::Cylinder(own), Form::Cylinder(other)) => {
            cylinders(first, second, [first.cylinder(own), second.cylinder(other)], range, slack)
        }
        (Form::Flat(own), Form::Round(other)) => flat_round(first, second, &own, &second.rounded(other), range),
        (Form::Flat(own), Form::Cylinder(other)) => {
            flat_cylinder(first, second, &own, &second.cylinder(other), range, slack)
        }
        (Form::Flat(own), Form::Flat(other)) => flats(first, second, [&own, &other], range, slack),
        (Form::Round(_), _) | (Form::Cylinder(_), Form::Flat(_)) => best_axis(second, first, range, slack).flipped(),
    }
}

/// The best of a polytope's faces, and which it is.
#[inline]
pub(crate) fn best_face(owner: &Placed<'_>, view: &Polytope<'_>, other: &Placed<'_>, range: Fx) -> (Axis, usize) {
    let mut best = (Axis::NONE, 0);
    let mut is_out_of_range = |face: usize, normal: Vec3, gap: Fx| {
        let axis = Axis::across(normal, gap);
        if axis.beats(&best.0, Fx::ZERO) {
            best = (axis, face);
        }
        gap > range
    };
    // The faces of boxes and triangles come in opposite pairs.
    let is_paired = !matches!(owner.solid, Solid::Hull { .. });
    for face in (0..view.normals.len()).step_by(1 + usize::from(is_paired)) {
        let normal = owner.direction(view.normals[face]);
        let is_settled = if is_paired {
            let [behind, ahead] = owner.gaps_to(other, normal, view.normals[face]);
            is_out_of_range(face, normal, ahead) || is_out_of_range(face + 1, -normal, behind)
        } else {
            let plane = owner.point(Vec3::ZERO).dot_wide(normal) + view.offset(face);
            is_out_of_range(face, normal, (-other.support(-normal) - plane).narrow())
        };
        if is_settled {
            break;
        }
    }
    best
}

/// The axis of a face, with the middle of those of the other's nearest points that lie over it, if any do.
pub(crate) fn over_face(
    owner: &Placed<'_>,
    view: &Polytope<'_>,
    (axis, face): (Axis, usize),
    nearest: impl Iterator<Item = Vec3>,
    inset: Fx,
) -> Option<Axis> {
    let mut inside = nearest.filter(|&point| view.covers(face, owner.local_point(point), inset));
    let first = inside.next()?;
    let (sum, count) = inside.fold((Vec3::ZERO, 1), |(sum, count), point| (sum + (point - first), count + 1));
    Some(Axis { point: Some(first + sum / count - axis.normal * axis.gap), on_face: true, ..axis })
}

/// The sign that makes `edge × other` point out of the polytope at this edge; `None` if neither does.
#[inline]
fn outward_sign(view: &Polytope<'_>, edge: &Edge, other: Vec3) -> Option<bool> {
    let height = |side: usize| view.normals[usize::from(edge.faces[side])].dot_wide(other);
    let (left, right) = (height(0), height(1));
    (left.min(right) < Wide::ZERO && left.max(right) > Wide::ZERO).then_some(left > Wide::ZERO)
}

#[inline]
pub(crate) fn edge_ends(owner: &Placed<'_>, view: &Polytope<'_>, edge: &Edge) -> [Vec3; 2] {
    [owner.point(view.vertex(edge.ends[0])), owner.point(view.vertex(edge.ends[1]))]
}

#[inline]
fn edge_span(view: &Polytope<'_>, edge: &Edge) -> Vec3 {
    roughly_unit(view.vertex(edge.ends[1]) - view.vertex(edge.ends[0]))
}

/// Whether a gap along an `axis` of any length may be as wide as `needed`. Most are not, and this tells so without a
/// square root: the length is between the largest component and twice that.
#[inline]
fn may_reach(needed: Fx, rough_gap: Fx, axis: Vec3) -> bool {
    let size = axis.max_norm();
    size >= PARALLEL && rough_gap + TOLERANCE >= (needed * size).min(needed * size * 2)
}

/// Offers the axis across an edge of the first solid and a segment of the second.
#[inline]
fn offer_crossing(
    best: &mut Axis,
    [first, second]: [&Placed<'_>; 2],
    outward: Vec3,
    [own, other]: [[Vec3; 2]; 2],
    radius: Fx,
) {
    if !may_reach(best.gap + radius, (other[0] - own[0]).dot(outward), outward) {
        return;
    }
    let normal = outward.normalized();
    let gap = first.gap_to(second, normal);
    if gap >= best.gap {
        let core = Rounded::between(other);
        best.offer(Axis { normal, gap, point: Some(core.nearest_with(own)[0]), on_face: false }, Fx::ZERO);
    }
}

/// Offers the axes across those pairs of edges that make a face of the Minkowski difference.
fn cross_edges(best: &mut Axis, [first, second]: [&Placed<'_>; 2], [own, other]: [&Polytope<'_>; 2]) {
    const CACHED_FACES: usize = 64;
    for edge in own.edges {
        let (along, ends) = (edge_span(own, edge), edge_ends(first, own, edge));
        let seen = second.local_direction(first.direction(along));
        // Each face has several edges, so its side of this one is found once.
        let side_of = |normal: &Vec3| normal.dot_wide(seen).cmp(&Wide::ZERO) as i8;
        let mut sides = [0; CACHED_FACES];
        sides.iter_mut().zip(other.normals).for_each(|(side, normal)| *side = side_of(normal));
        let side = |face: u16| {
            sides.get(usize::from(face)).copied().unwrap_or_else(|| side_of(&other.normals[usize::from(face)]))
        };
        for other_edge in other.edges.iter().filter(|edge| side(edge.faces[0]) * side(edge.faces[1]) < 0) {
            let sign = side(other_edge.faces[0]) > 0;
            let across = first.local_direction(second.direction(edge_span(other, other_edge)));
            if outward_sign(own, edge, across) == Some(sign) {
                let outward = first.direction(if sign { along.cross(across) } else { across.cross(along) });
                if may_reach(best.gap, (second.point(other.vertex(other_edge.ends[0])) - ends[0]).dot(outward), outward)
                {
                    offer_crossing(
                        best,
                        [first, second],
                        outward,
                        [ends, edge_ends(second, other, other_edge)],
                        Fx::ZERO,
                    );
                }
            }
        }
    }
}

/// The same for boxes, whose 144 pairs of edges have only nine directions.
fn cross_boxes(best: &mut Axis, pair: [&Placed<'_>; 2], boxes: [&Block; 2]) {
    let centers = [0, 1].map(|end| pair[end].point(boxes[end].center));
    let halves = [0, 1].map(|end| boxes[end].halves.map(|half| pair[end].direction(half)));
    let spans = halves.map(|halves| halves.map(roughly_unit));
    for along in (0..9).map(|number| [number / 3, number % 3]) {
        let axis = spans[0][along[0]].cross(spans[1][along[1]]);
        let side = |end: usize, turn: usize| halves[end][(along[end] + turn) % 3];
        let reach = |end: usize| [side(end, 1).dot_wide(axis), side(end, 2).dot_wide(axis)];
        let (reaches, apart) = ([reach(0), reach(1)], (centers[1] - centers[0]).dot_wide(axis));
        let gap = reaches.as_flattened().iter().fold(apart.abs(), |gap, reach| gap - reach.abs());
        // An axis at right angles to a side is that of a face.
        if !may_reach(best.gap, gap.narrow(), axis) || reaches.as_flattened().contains(&Wide::ZERO) {
            continue;
        }
        for is_forwards in [true, false].into_iter().filter(|&own| apart == Wide::ZERO || own == (apart > Wide::ZERO)) {
            let edges = [0, 1].map(|end| {
                let towards = |turn: usize| {
                    let is_ahead = (reaches[end][turn - 1] > Wide::ZERO) == (is_forwards == (end == 0));
                    if is_ahead { side(end, turn) } else { -side(end, turn) }
                };
                let middle = centers[end] + towards(1) + towards(2);
                [middle - side(end, 0), middle + side(end, 0)]
            });
            offer_crossing(best, pair, if is_forwards { axis } else { -axis }, edges, Fx::ZERO);
        }
    }
}

fn flats(first: &Placed<'_>, second: &Placed<'_>, [own, other]: [&Polytope<'_>; 2], range: Fx, slack: Fx) -> Axis {
    let face = best_face(first, own, second, range);
    let mut best = face.0;
    if best.gap > range {
        return best;
    }
    let downwards = second.local_direction(-best.normal);
    let column = if let Solid::Hull { hull, .. } = second.solid { hull.column.as_ref() } else { None };
    let squarely = if let Some(corner) = column.and_then(|column| column.only_furthest(downwards)) {
        over_face(first, own, face, [second.point(corner)].into_iter(), TOLERANCE)
    } else {
        let lowest = second.solid.support_wide(downwards) - Wide::from(TOLERANCE);
        let nearest = other.vertices.iter().filter(|vertex| vertex.dot_wide(downwards) >= lowest);
        over_face(first, own, face, nearest.map(|&vertex| second.point(vertex)), TOLERANCE)
    };
    if let Some(squarely) = squarely {
        // This gap is then the true distance, which no other axis can beat.
        if squarely.gap >= -slack {
            return squarely;
        }
        best = squarely;
    }
    match (first.solid, column.zip(second.shift_from(first))) {
        (Solid::Triangle(_), Some((column, at))) => return column.best_axis::<3>(at, own, best, range, slack),
        (Solid::Block(_), Some((column, at))) => return column.best_axis::<8>(at, own, best, range, slack),
        _ => best.offer(best_face(second, other, first, range).0.flipped(), slack),
    }
    if best.gap > range {
        return best;
    }
    // Edges compete among themselves without slack, so that their order, which a mirror changes, does not matter.
    let mut crossing = Axis { gap: best.gap + slack - TOLERANCE, ..Axis::NONE };
    match (first.solid, second.solid) {
        (Solid::Block(own), Solid::Block(other)) => cross_boxes(&mut crossing, [first, second], [own, other]),
        _ => cross_edges(&mut crossing, [first, second], [own, other]),
    }
    if crossing.point.is_some() {
        best.offer(crossing, slack);
    }
    best
}

fn flat_round(first: &Placed<'_>, second: &Placed<'_>, view: &Polytope<'_>, round: &Rounded, range: Fx) -> Axis {
    let face = best_face(first, view, second, range);
    let (mut best, ends) = (face.0, round.ends());
    if best.gap > range {
        return best;
    }
    let rise = (ends[1] - ends[0]).dot(best.normal);
    let lowest = [(ends[0], rise >= -TOLERANCE), (ends[1], rise <= TOLERANCE && round.half_length != Fx::ZERO)];
    let nearest =
        lowest.into_iter().filter(|&(_, is_lowest)| is_lowest).map(|(end, _)| end - best.normal * round.radius);
    let cores_overlap = |axis: &Axis| axis.gap + round.radius < -TOLERANCE;
    if let Some(squarely) = over_face(first, view, face, nearest, Fx::ZERO) {
        if !cores_overlap(&squarely) {
            return squarely;
        }
        best = squarely;
    }
    if cores_overlap(&best) && round.half_length != Fx::ZERO {
        let across = first.local_direction(round.axis);
        for edge in view.edges {
            let Some(sign) = outward_sign(view, edge, across) else { continue };
            let outward = first.direction(edge_span(view, edge).cross(if sign { across } else { -across }));
            offer_crossing(&mut best, [first, second], outward, [edge_ends(first, view, edge), ends], round.radius);
        }
    }
    if cores_overlap(&best) {
        return best;
    }
    // The nearest point is on an edge, of a face that looks towards the core.
    let local_ends = [first.local_point(ends[0]), first.local_point(ends[1])];
    let sees =
        |face: usize, corner: Vec3| local_ends.iter().any(|&end| (end - corner).dot(view.normals[face]) >= -TOLERANCE);
    // A box's faces are flat, so each is tested once for all its edges.
    let box_faces = matches!(first.solid, Solid::Block(_))
        .then(|| core::array::from_fn::<_, 6, _>(|face| sees(face, view.vertex(view.face(face)[0]))));
    let is_seen = |edge: &&Edge| {
        let is_face_seen =
            |face: usize| box_faces.map_or_else(|| sees(face, view.vertex(edge.ends[0])), |seen| seen[face]);
        edge.faces.iter().any(|&face| is_face_seen(face.into()))
    };
    let pairs = view.edges.iter().filter(is_seen).map(|edge| round.nearest_with(edge_ends(first, view, edge)));
    let Some([point, on_core]) = pairs.min_by_key(|[point, on_core]| (*on_core - *point).length_squared()) else {
        return best;
    };
    match (on_core - point).try_normalized().filter(|_| (on_core - point).max_norm() > TOLERANCE) {
        // A hull's merged faces are not quite flat, so the core can be over one while another's plane is nearer.
        Some(normal)
            if matches!(first.solid, Solid::Hull { .. }) && first.gap_to(second, normal) < best.gap - TOLERANCE =>
        {
            let lowest = ends[usize::from(rise.is_negative())];
            Axis { point: Some(lowest - best.normal * (round.radius + best.gap)), on_face: true, ..best }
        }
        Some(normal) => {
            Axis { normal, gap: (on_core - point).dot(normal) - round.radius, point: Some(point), on_face: false }
        }
        None => Axis { point: Some(point), ..best },
    }
}

fn round_round(first: &Rounded, second: &Rounded) -> Axis {
    let [own, other] = second.nearest_with(first.ends());
    let across = || first.axis.cross(second.axis).try_normalized().unwrap_or_else(|| first.axis.any_perpendicular());
    let normal = (other - own).try_normalized().unwrap_or_else(across);
    let gap = (other - own).dot(normal) - first.radius - second.radius;
    Axis { normal, gap, point: Some(own + normal * first.radius), on_face: false }
}
