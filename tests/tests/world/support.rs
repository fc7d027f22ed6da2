//! Common pieces of static geometry, all in the XY plane, and short ways to drive and read a world.

use std::collections::VecDeque;
use std::iter::from_fn;

use crate::dimension::*;

pub type Outcome<T = ()> = Result<T, Error>;

pub const fn by_dimension<T: Copy>(in_2d: T, in_3d: T) -> T {
    if Vect::AXES == 2 { in_2d } else { in_3d }
}

/// Ticks of rest before sleep.
pub const REST: u32 = by_dimension(30, 60);
pub const FACETS_PER_SEGMENT: u32 = by_dimension(1, 2);
/// What a quarter turn may cost. A quaternion cannot hold one exactly.
pub const ROUNDING: Fx = by_dimension(Fx::ZERO, fx!(1e-7));

pub fn xy(x: impl Into<Fx>, y: impl Into<Fx>) -> Vect {
    Vect::unit(0) * x.into() + Vect::unit(1) * y.into()
}

pub fn about_z(amount: impl Into<Fx>) -> Angular {
    Angular::unit(Angular::AXES - 1) * amount.into()
}

/// A floor whose top is at y = 0.
pub fn ground() -> StaticBody {
    StaticBody::new(Shape::rectangle(4000, 100)).at(0, 50)
}

pub fn square() -> Shape {
    Shape::rectangle(20, 20)
}

pub fn block(x: i32, y: i32) -> StaticBody {
    StaticBody::new(square()).at(x, y)
}

/// A dynamic 20 px box without damping.
pub fn cube(x: i32, y: i32) -> RigidBody {
    RigidBody::new(square()).at(x, y).damping(0, 0)
}

/// A dynamic ball of radius 10 without damping.
pub fn ball(x: i32, y: i32) -> RigidBody {
    RigidBody::new(Shape::circle(10)).at(x, y).damping(0, 0)
}

/// A 100 px square area.
pub fn zone(x: i32, y: i32) -> Area {
    Area::new(Shape::rectangle(100, 100)).at(x, y)
}

pub fn character(shape: Shape) -> CharacterBody {
    CharacterBody::new(shape).safe_margin(1).floor_snap_length(1).configure(|own| own.up_direction = xy(0, -1))
}

/// Solid from −Y, which is up here, whichever way the dimension's own up is.
pub fn one_way(shape: Shape) -> CollisionShape {
    CollisionShape::new(shape).one_way(true).scale(stretch(1, -Vect::UP.y))
}

pub fn stretch(x: impl Into<Fx>, y: impl Into<Fx>) -> Vect {
    xy(x, y) + Vect::unit(2)
}

pub fn degrees(angle: i32) -> Turn {
    about_z(Fx::from(angle).to_radians()).into()
}

/// A world in pixels with Y down, whatever the dimension.
pub fn world_with(change: impl FnOnce(&mut WorldSettings)) -> World {
    let mut settings = WorldSettings::default();
    (settings.gravity, settings.units_per_meter) = (xy(0, 980), fx!(100));
    change(&mut settings);
    World::new(settings).unwrap()
}

pub fn empty() -> World {
    world_with(|_| {})
}

pub fn weightless() -> World {
    world_with(|settings| settings.gravity = Vect::ZERO)
}

pub fn holding(body: StaticBody) -> World {
    let mut world = empty();
    world.add(body).unwrap();
    world
}

pub fn grounded() -> World {
    holding(ground().name("ground"))
}

pub fn all() -> QueryFilter<'static> {
    QueryFilter::default()
}

pub fn enter(node: impl Into<NodeId>, other: impl Into<NodeId>) -> Signal {
    Signal::BodyEntered { node: node.into(), other: other.into() }
}

pub fn exit(node: impl Into<NodeId>, other: impl Into<NodeId>) -> Signal {
    Signal::BodyExited { node: node.into(), other: other.into() }
}

pub fn sleep_change(node: impl Into<NodeId>) -> Signal {
    Signal::SleepingStateChanged { node: node.into() }
}

/// A short way to write a `V`. A pair is a point in the XY plane.
pub trait Spells<V> {
    fn value(self) -> V;
}

impl<V: Vector> Spells<V> for V {
    fn value(self) -> V {
        self
    }
}

impl Spells<Fx> for i32 {
    fn value(self) -> Fx {
        self.into()
    }
}

impl<X: Into<Fx>, Y: Into<Fx>> Spells<Vect> for (X, Y) {
    fn value(self) -> Vect {
        xy(self.0, self.1)
    }
}

#[track_caller]
pub fn assert_near<V: Vector>(found: V, expected: impl Spells<V>, tolerance: impl Into<Fx>) {
    let (expected, tolerance) = (expected.value(), tolerance.into());
    assert!((found - expected).max_norm() <= tolerance, "{found:?} is not within {tolerance} of {expected:?}");
}

/// Room for rounding only.
pub const TINY: Fx = fx!(0.0001);

pub trait Drive {
    fn signals(&mut self) -> Vec<Signal>;
    /// Steps, and returns every signal raised.
    fn run(&mut self, ticks: u32) -> Vec<Signal>;
    fn place(&self, node: impl Into<NodeId>) -> Vect;
    fn velocity(&self, body: RigidBodyId) -> Vect;
    /// About Z.
    fn spin(&self, body: RigidBodyId) -> Fx;
    fn sleeps(&self, body: RigidBodyId) -> bool;
    fn first_shape(&self, body: impl Into<NodeId>) -> CollisionShapeId;
    fn overlaps(&self, area: AreaId) -> Vec<NodeId>;
    fn bodies_at(&self, x: impl Into<Fx>, y: impl Into<Fx>) -> Vec<NodeId>;
    fn ray(&self, from: impl Spells<Vect>, to: impl Spells<Vect>) -> Option<QueryHit>;
}

impl Drive for World {
    fn signals(&mut self) -> Vec<Signal> {
        from_fn(|| self.next_signal()).collect()
    }

    fn run(&mut self, ticks: u32) -> Vec<Signal> {
        let mut signals = Vec::new();
        for _ in 0..ticks {
            self.step();
            signals.extend(self.signals());
        }
        signals
    }

    fn place(&self, node: impl Into<NodeId>) -> Vect {
        self.node(node).unwrap().global_position()
    }

    fn velocity(&self, body: RigidBodyId) -> Vect {
        self.rigid_body(body).unwrap().linear_velocity()
    }

    fn spin(&self, body: RigidBodyId) -> Fx {
        self.rigid_body(body).unwrap().angular_velocity().dot(about_z(1))
    }

    fn sleeps(&self, body: RigidBodyId) -> bool {
        self.rigid_body(body).unwrap().is_sleeping()
    }

    fn first_shape(&self, body: impl Into<NodeId>) -> CollisionShapeId {
        self.body(body).unwrap().shapes().next().unwrap()
    }

    fn overlaps(&self, area: AreaId) -> Vec<NodeId> {
        self.area(area).unwrap().overlapping_bodies().collect()
    }

    fn bodies_at(&self, x: impl Into<Fx>, y: impl Into<Fx>) -> Vec<NodeId> {
        let mut found = Vec::new();
        self.intersect_point(xy(x, y), all(), &mut found).unwrap();
        found
    }

    fn ray(&self, from: impl Spells<Vect>, to: impl Spells<Vect>) -> Option<QueryHit> {
        self.ray_cast(from.value(), to.value(), all()).unwrap()
    }
}

/// Plays ticks in which `act` comes before the step and `watch` after it, and returns the signals.
///
/// A second world rolls back seven ticks after every tick, and must hear the same and end each with the same hash.
pub fn play(world: &mut World, ticks: u32, act: impl Fn(&mut World), mut watch: impl FnMut(&World)) -> Vec<Signal> {
    let tick = |world: &mut World| {
        act(world);
        world.run(1)
    };
    let (mut twin, mut saves, mut signals) = (world.clone(), VecDeque::new(), Vec::new());
    for _ in 0..ticks {
        let heard = tick(world);
        watch(world);
        saves.push_back(Snapshot::new(&twin));
        saves.drain(..saves.len().saturating_sub(7));
        saves[0].restore(&mut twin);
        let replayed = (0..saves.len()).map(|_| tick(&mut twin)).last();
        assert_eq!((replayed.as_ref(), twin.state_hash()), (Some(&heard), world.state_hash()), "tick {}", world.tick());
        signals.extend(heard);
    }
    signals
}

/// [`play`] with nothing to do or to watch.
pub fn settle(world: &mut World, ticks: u32) -> Vec<Signal> {
    play(world, ticks, |_| {}, |_| {})
}

/// A 20 × 40 px character that stands, one margin up, on a floor at `floor`.
pub fn hero(x: i32, floor: i32) -> CharacterBody {
    let depth = Vect::unit(2) * fx!(20);
    character(solid_of_kind(0, xy(20, 40) + depth)).at(x, floor - 21)
}

/// A kinematic slab, 600 px wide and 10 px thick, whose top starts at y = 0.
pub fn platform(speed_x: i32, speed_y: i32) -> RigidBody {
    RigidBody::new(Shape::rectangle(600, 10)).kinematic().at(0, 5).linear_velocity(xy(speed_x, speed_y))
}

/// Adds gravity and slides.
pub fn coast(world: &mut World, id: CharacterId) {
    let mut body = world.character_mut(id).unwrap();
    body.set_velocity(body.velocity() + body.per_tick(xy(0, 980))).unwrap();
    body.move_and_slide();
}

/// The same at a sideways speed.
pub fn walk(world: &mut World, id: CharacterId, speed: i32) {
    let mut body = world.character_mut(id).unwrap();
    body.set_velocity(xy(speed, body.velocity().y)).unwrap();
    coast(world, id);
}

/// Whole ticks in which one character walks, with rollback.
pub fn walk_for(world: &mut World, id: CharacterId, speed: i32, ticks: u32) {
    play(world, ticks, |world| walk(world, id, speed), |_| {});
}

pub fn jump(world: &mut World, id: CharacterId, speed: i32) -> Vect {
    let mut body = world.character_mut(id).unwrap();
    body.set_velocity(xy(0, -speed)).unwrap();
    body.move_and_slide();
    body.velocity()
}
