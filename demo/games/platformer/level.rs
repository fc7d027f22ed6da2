//! Loads the Tiled map, and brings its objects to life by their classes.

use detsim::d2::*;
use detsim::levels::{Item, Level, Options};
use detsim::snapshot::Shared;

use super::rope::Rope;
use crate::Outcome;

/// The map's size in pixels.
pub const SIZE: (i32, i32) = (912, 624);
/// A tile's `data` is its id in the map.
pub const BRICK: u32 = 5;
const PLANKS: i32 = 11;

// Collision layers. Crates and the raft are loose.
pub(super) const SOLID: u32 = 1;
pub(super) const PLAYERS: u32 = 2;
pub(super) const LOOSE: u32 = 4;

/// What a body is. It is kept as the node's user data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prop {
    /// To push.
    Crate = 1,
    /// A moving platform.
    Lift,
    /// The see-saw, or part of the bridge.
    Plank,
    /// What the see-saw stands on.
    Fulcrum,
    /// A belt that carries what is on it.
    Conveyor,
    /// The pool.
    Water,
    /// It floats, and bears a runner.
    Raft,
}

/// A platform that goes to and fro.
#[derive(Clone, State)]
pub(super) struct Lift {
    body: RigidBodyId,
    start: Vec2,
    travel: Vec2,
    /// Each way.
    ticks: u32,
}

impl Lift {
    pub fn advance(&self, world: &mut World) -> Result<(), Error> {
        let ticks = u64::from(self.ticks);
        let gone = ticks - (world.tick() % (2 * ticks)).abs_diff(ticks);
        let share = Fx::from_ratio(gone as i32, ticks as i32);
        let eased = share * share * (fx!(3) - share * 2);
        world.rigid_body_mut(self.body)?.set_position(self.start + self.travel * eased)
    }
}

/// What the rules need to know of the map.
#[derive(Clone, State)]
pub(super) struct Layout {
    pub spawns: Shared<Vec<Vec2>>,
    pub coin_spots: Shared<Vec<Vec2>>,
    pub lifts: Vec<Lift>,
    #[state(default)]
    pub ropes: Vec<Rope>,
}

fn number(object: &Item<D2>, name: &str) -> Outcome<Fx> {
    Ok(object.property(name).as_number().ok_or(format!("a {} has no {name}", object.class()))?)
}

fn ends(object: &Item<D2>) -> Outcome<[Vec2; 2]> {
    let points: Vec<Vec2> = object.points().collect();
    Ok(points.try_into().map_err(|_| format!("a {} needs two ends", object.class()))?)
}

fn make_loose(world: &mut World, body: NodeId) -> Outcome {
    let mut body = world.body_mut(body)?;
    body.set_collision_layer(LOOSE);
    body.set_collision_mask(SOLID | PLAYERS | LOOSE);
    Ok(())
}

/// Fills an area. Its mask has the players too, or they would read no `immersion`.
fn fill_with_water(world: &mut World, object: &Item<D2>) -> Outcome {
    let mut water = Water::default();
    water.density = number(object, "density")?;
    water.drag = fx!(4);
    let mut area = world.area_mut(object.node())?;
    area.set_collision_mask(SOLID | PLAYERS | LOOSE);
    Ok(area.configure_volume(|volume| volume.water = Some(water))?)
}

fn add_lift(world: &mut World, object: &Item<D2>) -> Outcome<Lift> {
    for shape in world.body(object.node())?.shapes().collect::<Vec<_>>() {
        world.collision_shape_mut(shape)?.set_one_way(true);
    }
    let travel = vec2(number(object, "travel_x")?, number(object, "travel_y")?);
    let ticks = number(object, "ticks")?.to_int().max(1) as u32;
    Ok(Lift { body: object.node().into(), start: object.position(), travel, ticks })
}

/// Hangs a chain of planks between the ends of a line, with a little slack.
fn add_bridge(world: &mut World, object: &Item<D2>) -> Outcome {
    let [from, to] = ends(object)?;
    let pin = |index: i32| from + (to - from) * index / PLANKS + vec2(0, Fx::from(index * (PLANKS - index)) / 3);
    let mut previous = None;
    for index in 0..PLANKS {
        let span = pin(index + 1) - pin(index);
        let shape = CollisionShape::new(Shape::rectangle(span.length(), 8)).one_way(true);
        let plank = RigidBody::empty().child(shape).position(pin(index) + span / 2).user_data(Prop::Plank as u64);
        let plank = world.add(plank.rotation(Rot2::from_angle(span.angle())).mass(1).damping(1, 4))?;
        let hinge = Joint::hinge(plank).position(pin(index));
        world.add(if let Some(previous) = previous { hinge.to(previous) } else { hinge })?;
        previous = Some(plank);
    }
    previous.map(|last| world.add(Joint::hinge(last).position(to))).transpose()?;
    Ok(())
}

pub(super) fn load() -> Outcome<(World, Layout)> {
    let level = Level::<D2>::from_memory(&[("quarry.tmx", include_str!("quarry.tmx"))], &Options::default())?;
    let (mut world, mut lifts, mut ropes) = (level.world().clone(), Vec::new(), Vec::new());
    for object in level.objects() {
        let prop = match object.class() {
            "crate" => {
                make_loose(&mut world, object.node())?;
                Prop::Crate
            }
            "fulcrum" => Prop::Fulcrum,
            "lift" => {
                lifts.push(add_lift(&mut world, &object)?);
                Prop::Lift
            }
            "see_saw" => {
                world.add(Joint::hinge(object.node()).position(object.center()).limits(fx!(-0.28), fx!(0.28)))?;
                Prop::Plank
            }
            "conveyor" => {
                world.static_body_mut(object.node())?.set_surface_velocity(vec2(number(&object, "speed")?, 0))?;
                Prop::Conveyor
            }
            "water" => {
                fill_with_water(&mut world, &object)?;
                Prop::Water
            }
            "raft" => {
                make_loose(&mut world, object.node())?;
                Prop::Raft
            }
            "rope" => {
                ropes.push(Rope::hang(&mut world, ends(&object)?)?);
                continue;
            }
            "bridge" => {
                add_bridge(&mut world, &object)?;
                continue;
            }
            _ => continue,
        };
        world.node_mut(object.node())?.set_user_data(prop as u64);
    }
    let points = |class| {
        Shared::new(level.objects().filter(|object| object.class() == class).map(|object| object.center()).collect())
    };
    Ok((world, Layout { spawns: points("spawn"), coin_spots: points("coin_spawn"), lifts, ropes }))
}
