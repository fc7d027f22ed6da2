//! A polygon as straight sides and as half-planes, for measuring how much of one lies in another.

use detsim_fixmath::{Fx, Vec2, Vector, fx};

use crate::polygon::Polygon;

/// A quarter of a round end in steps of 15°, as (along the axis, across it). All but the first are 0.6% outside the
/// unit circle, which gives the polygon the circle's area.
const ARC: [(Fx, Fx); 7] = [
    (Fx::ZERO, Fx::ONE),
    (fx!(0.260440), fx!(0.971975)),
    (fx!(0.503131), fx!(0.871449)),
    (fx!(0.711535), fx!(0.711535)),
    (fx!(0.871449), fx!(0.503131)),
    (fx!(0.971975), fx!(0.260440)),
    (fx!(1.006263), Fx::ZERO),
];

/// Visits the sides of a polygon, or of one that has the area of a round part.
pub(crate) fn sides(polygon: &Polygon, up: Vec2, visit: &mut dyn FnMut([Vec2; 3])) {
    if polygon.radius == Fx::ZERO {
        return polygon.faces().for_each(|([from, to], _)| visit([from, to, to]));
    }
    let [from, to] = polygon.face(0);
    // A circle's corners follow `up` and not its own turn, or it would roll onto one of its sides.
    let axis = (to - from).try_normalized().unwrap_or(up) * polygon.radius;
    for across in [axis.perpendicular(), -axis.perpendicular()] {
        visit([from + across, to + across, to + across]);
        for (end, along) in [(from, -axis), (to, axis)] {
            let corners = ARC.map(|(ahead, aside)| end + along * ahead + across * aside);
            corners.windows(2).for_each(|side| visit([side[0], side[1], side[1]]));
        }
    }
}

/// Visits outward normals, each with how far `point` lies behind the line that touches the polygon there.
pub(crate) fn lines_near(polygon: &Polygon, point: Vec2, visit: &mut dyn FnMut(Vec2, Fx)) {
    let mut touching =
        |normal: Vec2| visit(normal, polygon.radius - (polygon.lowest(-normal) + point.dot_wide(normal)).narrow());
    if polygon.radius == Fx::ZERO {
        return polygon.normals.iter().copied().for_each(touching);
    }
    let [from, to] = polygon.face(0);
    let (axis, middle) = ((to - from).try_normalized(), (from + to) / 2);
    let half_length = from.distance_to(to) / 2;
    let nearest = axis.map_or(from, |axis| middle + axis * (point - middle).dot(axis).clamp(-half_length, half_length));
    // The tangent nearest to the point, and a box around the rest.
    let along = axis.unwrap_or(Vec2::UP);
    let sides = [along, -along, along.perpendicular(), -along.perpendicular()];
    (point - nearest).try_normalized().into_iter().chain(sides).for_each(&mut touching);
}
