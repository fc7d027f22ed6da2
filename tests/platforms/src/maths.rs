//! Sweeps of the fixed-point functions over values of every magnitude.

use detsim::fixmath::{Aabb, Fx, Pose, Quat, Rng, Rot2, Rotation, Transform, Vec2, Vec3, Vector};
use detsim::snapshot::{State, StateHash};

const SAMPLES: usize = 500;

fn number(rng: &mut Rng) -> Fx {
    let edges = [Fx::ZERO, Fx::EPSILON, Fx::ONE, Fx::PI, Fx::MAX, Fx::MIN];
    let edge = edges.get(rng.int(0..60) as usize).copied();
    edge.unwrap_or(Fx::from_bits(rng.next_u64() as i64 >> rng.int(0..56)))
}

fn vector<V: Vector>(rng: &mut Rng) -> V {
    V::from_fn(|_| number(rng))
}

fn sweep<T: State>(mut sample: impl FnMut(&mut Rng) -> T) -> StateHash {
    let mut rng = Rng::new(1);
    (0..SAMPLES).map(|_| sample(&mut rng)).collect::<Vec<_>>().state_hash()
}

fn scalars<T: State>(function: impl Fn(Fx, Fx, Fx) -> T) -> StateHash {
    sweep(|rng| function(number(rng), number(rng), number(rng)))
}

fn vectors<V: Vector + State>() -> StateHash {
    sweep(|rng| {
        let (a, b, c) = (vector::<V>(rng), vector::<V>(rng), number(rng));
        let unit = b.normalized();
        let vectors = [
            a * c,
            a / c,
            unit,
            a.limit_length(c),
            a.lerp(b, c),
            a.move_toward(b, c),
            a.project(b),
            a.slide(unit),
            a.bounce(unit),
        ];
        (vectors, [a.dot(b), a.length(), a.distance_to(b), a.dot_wide(b).ratio(b.length_squared())])
    })
}

fn rotations<R: Rotation<Vector: State, Angular: State> + State + From<R::Angular>>() -> StateHash {
    sweep(|rng| {
        let [a, b] = [0, 1].map(|_| R::from(vector(rng)));
        let [parent, child] = [a, b].map(|rotation| Transform::new(Pose::new(vector(rng), rotation), vector(rng)));
        let turns = [a * b, a.turned(vector(rng)), a.slerp(b, rng.fx(Fx::ZERO..Fx::ONE)), a.mirrored(child.scale)];
        (turns, a.angle_to(b), [parent * child, child.relative_to(&parent)], R::moment(parent.position, child.position))
    })
}

fn frames<R: Rotation<Vector: State, Angular: State> + State + From<R::Angular>>() -> StateHash {
    sweep(|rng| {
        let [a, b] = [0, 1].map(|_| Pose::new(vector(rng), R::from(vector(rng))));
        let (point, other, weight) = (vector::<R::Vector>(rng), vector::<R::Vector>(rng), number(rng));
        let (scaled, bounds) = (Transform::new(a, other), Aabb::point(point).union(&Aabb::point(other)));
        let points = [
            a.to_global(point),
            a.to_local(point),
            scaled.to_global(point),
            scaled.to_local(point),
            R::orbit(vector(rng), point),
            point.direction_to(other),
            point.mul_ratio(weight, number(rng)),
            bounds.center(),
            bounds.size(),
        ];
        let poses = [a * b, a.relative_to(&b), a.translated(point), a.lerp(&b, rng.fx(Fx::ZERO..Fx::ONE))];
        let boxes = [bounds.placed(&a), bounds.grown(weight), bounds.swept(other), Aabb::centered(point, other)];
        let tests = boxes.map(|other| [bounds.intersects(&other), bounds.encloses(&other)]);
        (points, poses, (boxes, tests), a.rotation.chord_to(b.rotation))
    })
}

fn flat_only() -> StateHash {
    sweep(|rng| {
        let (a, b, angle) = (vector::<Vec2>(rng), vector::<Vec2>(rng), number(rng));
        let vectors = [Vec2::from_angle(angle), a.perpendicular(), a.rotated(angle)];
        (vectors, [a.cross(b), a.angle(), a.angle_to(b)], Rot2::from_degrees(angle), Rot2::from_cos_sin(a.x, a.y))
    })
}

fn solid_only() -> StateHash {
    sweep(|rng| {
        let (a, b) = (vector::<Vec3>(rng), vector::<Vec3>(rng));
        let turn = Quat::from_axis_angle(a, number(rng));
        let turns = [Some(turn.without_twist(b.normalized())), Quat::from_xyzw([a.x, a.y, a.z, b.x])];
        ([a.cross(b), a.any_perpendicular()], a.angle_to(b), turn.axes(), turns)
    })
}

pub(crate) fn sweeps() -> impl Iterator<Item = (&'static str, StateHash)> {
    [
        (
            "arithmetic",
            scalars(|a, b, c| {
                [a + b, a - b, a * b, a / b, a / b.to_int(), a % b, a.mul_div(b, c), a.mul_trunc(b), a.sqrt()]
            }),
        ),
        ("rounding", scalars(|a, b, _| [a.floor(), a.ceil(), a.round(), a.trunc(), a.snapped(b), a.rem_euclid(b)])),
        ("blending", scalars(|a, b, c| [a.lerp(b, c), a.inverse_lerp(b, c), a.move_toward(b, c), a.clamp(b, c)])),
        (
            "trigonometry",
            scalars(|a, b, _| [a.sin(), a.cos(), a.tan(), a.atan2(b), a.atan(), a.asin(), a.acos(), a.exp()]),
        ),
        ("angles", scalars(|a, _, _| [a.to_radians(), a.to_degrees(), a.wrap_angle(), Rot2::from_angle(a).angle()])),
        ("decimals", scalars(|a, _, _| (a.to_string(), format!("{a:.3}e-2").parse::<Fx>().ok()))),
        ("random", sweep(|rng| (rng.int(-5..1000), rng.chance(Fx::HALF), rng.pick(&[1u8, 2, 3]).copied()))),
        ("vec2", vectors::<Vec2>()),
        ("vec3", vectors::<Vec3>()),
        ("rot2", rotations::<Rot2>()),
        ("quat", rotations::<Quat>()),
        ("frames2", frames::<Rot2>()),
        ("frames3", frames::<Quat>()),
        ("flat", flat_only()),
        ("solid", solid_only()),
        ("signs", scalars(|a, b, _| [-a, a.abs(), a.signum(), Fx::from_ratio(a.floor_to_int(), b.to_int())])),
        (
            "wide",
            scalars(|a, b, c| {
                let sum = a.mul_wide(b) + b.mul_wide(c) - c.mul_wide(a);
                [sum.narrow(), sum.abs().sqrt(), (-sum).over(c)]
            }),
        ),
        (
            "shuffle",
            sweep(|rng| {
                let mut items = [1u8, 2, 3, 4, 5, 6, 7];
                rng.shuffle(&mut items);
                items
            }),
        ),
    ]
    .into_iter()
}
