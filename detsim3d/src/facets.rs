//! A solid as triangles and as half-spaces, for measuring how much of one lies in another.

use detsim_core::dimension::Convex;
use detsim_fixmath::{Fx, Vec3, Vector, fx};

use crate::solid::{Form, Solid};

/// A quarter of a ring in steps of 30°. It is 2.3% outside the unit circle, which gives it the circle's area.
const RING: [(Fx, Fx); 4] = [
    (fx!(1.023327), Fx::ZERO),
    (fx!(0.886227), fx!(0.511663)),
    (fx!(0.511663), fx!(0.886227)),
    (Fx::ZERO, fx!(1.023327)),
];

/// Half of a unit ball as (height, radius). Each band between two has the volume of the ball between those heights.
const DOME: [(Fx, Fx); 4] =
    [(Fx::ZERO, Fx::ONE), (fx!(0.45), fx!(0.930909)), (fx!(0.8), fx!(0.605794)), (Fx::ONE, fx!(0.230736))];

/// Visits the triangles of a solid's outline, or of one that has the volume of a round solid.
pub(crate) fn triangles(solid: &Solid, up: Vec3, visit: &mut dyn FnMut([Vec3; 3])) {
    match solid.form() {
        Form::Flat(view) => {
            // A fan about the middle of each face is the same in a mirror, as one from a corner is not.
            for face in 0..view.normals.len() {
                let sum = view.sides(face).fold(Vec3::ZERO, |sum, [from, _]| sum + from);
                let middle = sum / view.face(face).len() as i32;
                view.sides(face).for_each(|[from, to]| visit([from, to, middle]));
            }
        }
        Form::Round(round) => {
            // A ball's facets follow `up` and not its own turn, or it would roll onto one of them.
            let axis = if round.half_length == Fx::ZERO { up } else { round.axis };
            let dome = DOME.map(|(height, radius)| (round.half_length + round.radius * height, round.radius * radius));
            let profile = [(Fx::ZERO, round.radius), dome[0], dome[1], dome[2], dome[3]];
            turned(round.center, axis, up, &profile[usize::from(round.half_length == Fx::ZERO)..], visit);
        }
        Form::Cylinder(own) => {
            turned(own.center, own.axis, up, &[(Fx::ZERO, own.radius), (own.half_height, own.radius)], visit);
        }
    }
}

/// A figure of revolution with flat ends, from half of its `profile` as (height, radius). A corner of each ring points
/// as far up as it can, so that nothing makes the figure roll about its axis.
fn turned(center: Vec3, axis: Vec3, up: Vec3, profile: &[(Fx, Fx)], visit: &mut dyn FnMut([Vec3; 3])) {
    let first = across(axis, up);
    let second = axis.cross(first);
    // Eight reflections of one part, so that the whole has no handedness.
    for octant in 0..8 {
        let flip = |bit: u32, vector: Vec3| if octant >> bit & 1 == 0 { vector } else { -vector };
        let (axis, spokes) = (flip(0, axis), RING.map(|(x, y)| flip(1, first) * x + flip(2, second) * y));
        let ring = |(height, radius): (Fx, Fx)| spokes.map(|spoke| center + axis * height + spoke * radius);
        let mut lower = ring(profile[0]);
        for upper in profile[1..].iter().copied().map(ring) {
            for side in 0..RING.len() - 1 {
                visit([lower[side], lower[side + 1], upper[side]]);
                visit([upper[side], upper[side + 1], lower[side + 1]]);
            }
            lower = upper;
        }
        let end = center + axis * profile[profile.len() - 1].0;
        lower.windows(2).for_each(|side| visit([side[0], side[1], end]));
    }
}

/// A unit vector across an axis: towards `wanted` if that is plainly off the axis, or else one that a mirror in X keeps.
fn across(axis: Vec3, wanted: Vec3) -> Vec3 {
    let mut choices = [wanted, Vec3::BACK, Vec3::UP].into_iter().map(|choice| choice.slide(axis));
    choices.find(|choice| choice.max_norm() > fx!(0.001)).unwrap_or(Vec3::RIGHT).normalized()
}

/// Visits outward normals, each with how far `point` lies behind the plane that touches the solid there.
pub(crate) fn planes_near(solid: &Solid, point: Vec3, visit: &mut dyn FnMut(Vec3, Fx)) {
    let (axis, outwards) = match solid.form() {
        Form::Flat(view) => {
            for (face, &normal) in view.normals.iter().enumerate() {
                visit(normal, (view.offset(face) - point.dot_wide(normal)).narrow());
            }
            return;
        }
        Form::Round(round) => (round.axis, point - round.nearest_to(point)),
        Form::Cylinder(own) => (own.axis, (point - own.center).slide(own.axis)),
    };
    // The tangent plane nearest to the point, and a box around the rest.
    let first = across(axis, Vec3::BACK);
    let sides = [axis, first, axis.cross(first)].into_iter().flat_map(|normal| [normal, -normal]);
    for normal in outwards.try_normalized().into_iter().chain(sides) {
        visit(normal, solid.support(normal) - point.dot(normal));
    }
}
