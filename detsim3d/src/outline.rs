//! The debug lines of one solid.

use detsim_fixmath::{Fx, Rot2, Rotation, Vec2, Vec3};

use crate::solid::{Form, Solid};

const STEPS_IN_HALF_TURN: i32 = 12;

/// Half a circle, from `center + start` round through `center + towards`.
fn arc(center: Vec3, start: Vec3, towards: Vec3, line: &mut dyn FnMut(Vec3, Vec3)) {
    let step = Rot2::IDENTITY.turned(Fx::PI / STEPS_IN_HALF_TURN);
    let at = |spoke: Vec2| center + start * spoke.x + towards * spoke.y;
    (0..STEPS_IN_HALF_TURN).fold(Vec2::RIGHT, |spoke, _| {
        line(at(spoke), at(step.rotate(spoke)));
        step.rotate(spoke)
    });
}

/// Two rings joined by four lines, with domes if `is_round`.
fn barrel(center: Vec3, axis: Vec3, half_length: Fx, radius: Fx, is_round: bool, line: &mut dyn FnMut(Vec3, Vec3)) {
    let (right, half) = (axis.any_perpendicular() * radius, axis * half_length);
    let ahead = axis.cross(right);
    for (end, outward) in [(center + half, axis), (center - half, -axis)] {
        if half_length != Fx::ZERO || outward == axis {
            [ahead, -ahead].into_iter().for_each(|towards| arc(end, right, towards, line));
        }
        [right, ahead].into_iter().filter(|_| is_round).for_each(|start| arc(end, start, outward * radius, line));
    }
    for spoke in [right, ahead, -right, -ahead].into_iter().filter(|_| half_length != Fx::ZERO) {
        line(center - half + spoke, center + half + spoke);
    }
}

pub(crate) fn draw(solid: &Solid, line: &mut dyn FnMut(Vec3, Vec3)) {
    match solid.form() {
        Form::Round(round) => barrel(round.center, round.axis, round.half_length, round.radius, true, line),
        Form::Cylinder(own) => barrel(own.center, own.axis, own.half_height, own.radius, false, line),
        Form::Flat(view) => {
            view.edges.iter().for_each(|edge| line(view.vertex(edge.ends[0]), view.vertex(edge.ends[1])))
        }
    }
}
