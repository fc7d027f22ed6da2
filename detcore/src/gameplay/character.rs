//! Joins the character controller to the world: platforms, one-way floors, weight and crouching.

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Transform, Vector};
use detsim_kcc::{KinematicCollision, Mover, SlideReport, Surroundings, TOLERANCE};
use detsim_snapshot::State;

use super::gravity::{gravity_at, up_at};
use crate::base::limits::{MAX_SPEED, clamp_components};
use crate::base::{Error, limits};
use crate::edit::Editor;
use crate::geometry::{Baked, Convex, Dimension};
use crate::query::{OneWayRule, Probe, Shapes, Space};
use crate::state::{Activity, Body, BodyKind, Character, ColliderRef, Group, ShapeSource};

/// What a character looks for, and how far.
#[derive(Clone, Copy)]
pub(crate) enum Look<V> {
    Wall(V),
    Floor(V, Fx),
    Ledge(V, Fx),
}

impl<D: Dimension> Character<D> {
    /// How far it must sink to be through the top of a floor that it stood on.
    fn drop_depth(&self) -> Fx {
        self.settings.safe_margin * 2 + TOLERANCE * 8
    }
}

fn probe_for<'w, D: Dimension>(
    space: Space<'w, D>,
    character: &Character<D>,
    body: &'w Body<D>,
    shapes: Shapes<'w, D>,
    motion: D::Vector,
) -> Probe<'w, D> {
    let (pose, up) = (space.next_pose_of(body), character.settings.up_direction);
    let rise = if motion.dot(up) > TOLERANCE { motion } else { D::Vector::ZERO };
    let dropping = character.dropping_from.map(|from| (from, character.drop_depth()));
    let floor = character.report.floor.filter(|_| rise == D::Vector::ZERO);
    let solids = space.state.colliders_of(body).filter_map(|(_, collider)| collider.solid());
    let rotation = match shapes {
        _ if pose.rotation == D::Rotation::IDENTITY => pose.rotation,
        Shapes::One(shape) => shape.character_rotation(pose.rotation),
        // The shapes turn together, so they ignore a turn only if all of them would.
        Shapes::OfBody(_) => solids
            .map(|solid| solid.character_rotation(pose.rotation))
            .reduce(|all, one| if all == one { all } else { pose.rotation })
            .unwrap_or(pose.rotation),
    };
    Probe::for_body(space, body, shapes, rotation, up, OneWayRule { start: pose.position, floor, rise, dropping })
}

/// The pose of the body underfoot after this tick's moves so far, if it carries the character.
fn platform_pose<D: Dimension>(space: Space<'_, D>, character: &Character<D>) -> Option<Pose<D::Rotation>> {
    let platform = &space.state.bodies[space.state.body_of(character.report.floor?.collider.body)?];
    let carries =
        platform.kind.group() == Group::Movable && platform.layer & character.settings.platform_floor_layers != 0;
    carries.then(|| space.next_pose_of(platform))
}

/// How far the surface underfoot runs along itself in this tick, if it carries the character.
fn surface_motion<D: Dimension>(space: Space<'_, D>, slot: u32, character: &Character<D>) -> D::Vector {
    let motion = character
        .report
        .floor
        .and_then(|floor| conveyed_by(space, character, floor.collider, floor.position, floor.normal));
    if motion.is_some() && space.state.bodies[slot].current_time_scale() == Fx::ZERO {
        // A frozen character keeps its report, which would have the belt carry it on past its end.
        let floor = look_around(space, slot, Look::Floor(D::Vector::ZERO, character.drop_depth()));
        return floor
            .and_then(|floor| conveyed_by(space, character, floor.collider, floor.position, floor.normal))
            .unwrap_or_default();
    }
    motion.unwrap_or_default()
}

/// The same for a floor that the character touches at `point`; `None` if that is no conveyor to it.
fn conveyed_by<D: Dimension>(
    space: Space<'_, D>,
    character: &Character<D>,
    floor: ColliderRef,
    point: D::Vector,
    normal: D::Vector,
) -> Option<D::Vector> {
    let collider = &space.state.colliders[space.state.collider_of(space.state.slot_of(floor.shape).ok()?)?];
    let (belt, geometry) = (space.state.bodies.get(collider.body)?, collider.geometry.as_ref()?);
    let part = collider.part_of(floor);
    let velocity = collider.surface_velocity(belt, part);
    let is_on_its_layers = belt.layer & character.settings.platform_floor_layers != 0;
    if velocity == D::Vector::ZERO || belt.activity == Activity::Disabled || !is_on_its_layers {
        return None;
    }
    // A round foot on the belt's end goes on along its face, and is not led down around the edge.
    let (pose, up) = (space.next_pose_of(belt), character.settings.up_direction);
    let then = character.platform_pose.unwrap_or(pose);
    let (mut face, point) = (None, then.to_local(point));
    geometry.parts_in(
        || Aabb::point(point).grown(TOLERANCE * 4),
        |index, own| {
            if index == part {
                face = own.face_at(point, then.rotation.unrotate(up)).map(|face| then.rotation.rotate(face));
            }
        },
    );
    let normal = face.filter(|face| face.dot(up) > normal.dot(up)).unwrap_or(normal);
    Some(space.state.settings.per_tick(belt.to_world_time(pose.rotation.rotate(velocity).slide(normal))))
}

/// False once the game has put a rider far from its platform, whose turning would otherwise fling it.
fn is_within_reach_of_floor<D: Dimension>(
    space: Space<'_, D>,
    character: &Character<D>,
    body: &Body<D>,
    platform: &Pose<D::Rotation>,
) -> bool {
    let floor = character.report.floor.and_then(|floor| space.state.body_of(floor.collider.body));
    let reach = floor.map_or(Fx::ZERO, |floor| {
        space.state.bodies[floor].extent.reach + space.state.bodies[floor].extent.center_of_mass.length()
    });
    let reach = reach + (body.extent.reach + character.settings.safe_margin) * 2;
    (space.next_pose_of(body).position - platform.position).length_squared() <= reach.mul_wide(reach)
}

/// Calls `act` with a mover for a character whose own motion is `motion`. A `slide` tells its start and length.
fn with_mover<D: Dimension, T>(
    space: Space<'_, D>,
    slot: u32,
    motion: D::Vector,
    slide: Option<(D::Vector, Fx)>,
    act: impl FnOnce(Mover<'_, D::Vector, Probe<'_, D>>) -> T,
) -> T {
    let body = &space.state.bodies[slot];
    let character = &space.state.characters[space.state.character_index(body.id)];
    let mut probe = probe_for(space, character, body, Shapes::OfBody(body), motion);
    if let Some((from, distance)) = slide {
        let settings = &character.settings;
        probe.survey(from, distance + settings.floor_snap_length + settings.safe_margin * 6);
    }
    act(Mover::new(&probe, &character.settings, space.state.settings.rate(), space.state.settings.units_per_meter)
        .time_scale(body.current_time_scale()))
}

pub(crate) fn move_and_slide<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32) -> bool {
    let body = &editor.state.bodies[slot];
    if body.activity == Activity::Disabled {
        return false;
    }
    let (index, pose) = (editor.state.character_index(body.id), editor.space().node_pose(slot));
    if editor.state.characters[index].settings.up_from_gravity {
        editor.state.characters[index].settings.up_direction = up_at(editor.space(), pose.position);
    }
    let character = &editor.state.characters[index];
    let carry = match (character.platform_pose, platform_pose(editor.space(), character)) {
        (Some(then), Some(now)) if then.rotation == now.rotation => now.position - then.position,
        (Some(then), Some(now)) if is_within_reach_of_floor(editor.space(), character, body, &then) => {
            now.to_global(then.to_local(pose.position)) - pose.position
        }
        _ => D::Vector::ZERO,
    };
    let conveyed = surface_motion(editor.space(), slot, character);
    let (mut position, mut velocity) = (pose.position, character.velocity);
    let mut report = character.report;
    let own_motion = editor.state.settings.per_tick(body.to_world_time(velocity));
    let (rises, is_frozen) =
        (own_motion.dot(character.settings.up_direction) > TOLERANCE, body.current_time_scale() == Fx::ZERO);
    let slide = Some((position, own_motion.max_norm() + carry.max_norm() + conveyed.max_norm()));
    with_mover(editor.space(), slot, if rises { own_motion + carry } else { D::Vector::ZERO }, slide, |mover| {
        mover.surface_motion(conveyed).move_and_slide(&mut position, &mut velocity, &mut report, carry);
    });
    if !is_frozen {
        press_on_bodies(editor, index, &report);
    }
    let character = &mut editor.state.characters[index];
    character.velocity = clamp_components(velocity, MAX_SPEED);
    character.report.copy_from(&report);
    if report.floor.is_some() || rises {
        character.dropping_from = None;
    }
    editor.state.characters[index].platform_pose = platform_pose(editor.space(), &editor.state.characters[index]);
    finish_move(editor, slot, index, position);
    !report.collisions.is_empty()
}

fn finish_move<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32, index: usize, position: D::Vector) {
    let character = &mut editor.state.characters[index];
    let (up, depth, node) = (character.settings.up_direction, character.drop_depth(), character.id.slot);
    character.dropping_from.take_if(|from| (*from - position).dot(up) > depth * 2);
    let pose = editor.space().node_pose(slot);
    if position != pose.position {
        editor.pin_descendants(node);
        editor.place_globally(node, Pose { position, ..pose }, None);
    }
}

/// Applies a character's weight and push to the dynamic bodies that it met. Its velocity is still the intent.
fn press_on_bodies<D: Dimension>(
    editor: &mut Editor<'_, D>,
    index: usize,
    report: &SlideReport<D::Vector, ColliderRef>,
) {
    let Character { settings, velocity: intent, .. } = editor.state.characters[index];
    let dynamic = |editor: &Editor<'_, D>, id| {
        editor.state.body_of(id).filter(|&slot| editor.state.bodies[slot].kind == BodyKind::Dynamic)
    };
    if let Some(floor) = report.floor.filter(|_| settings.mass.is_positive())
        && let Some(slot) = dynamic(editor, floor.collider.body)
    {
        press(editor, slot, gravity_at(editor.space(), floor.position) * settings.mass, floor.position);
    }
    for (number, collision) in report.collisions.iter().enumerate().filter(|_| settings.push_force.is_positive()) {
        let other = collision.collider.body;
        let is_wall = report.wall_normal.is_some() && report.floor.is_none_or(|floor| floor.collider.body != other);
        let is_first = report.collisions[..number].iter().all(|earlier| earlier.collider.body != other);
        let grounded = settings.motion_mode == detsim_kcc::MotionMode::Grounded;
        let inwards = if grounded { -collision.normal.slide(settings.up_direction) } else { -collision.normal };
        if let Some(slot) = dynamic(editor, other).filter(|_| is_wall && is_first && intent.dot(inwards) > TOLERANCE) {
            press(editor, slot, inwards.normalized() * settings.push_force, collision.position);
        }
    }
}

fn press<D: Dimension>(editor: &mut Editor<'_, D>, slot: u32, force: D::Vector, point: D::Vector) {
    let offset = point - editor.space().node_pose(slot).position;
    editor.add_load(slot, force, editor.space().moment_at(slot, force, offset));
}

/// What a move would give, and where it would end.
pub(crate) fn test_move<D: Dimension>(
    space: Space<'_, D>,
    slot: u32,
    motion: D::Vector,
) -> (D::Vector, Option<KinematicCollision<D::Vector, ColliderRef>>) {
    let (body, mut position) = (&space.state.bodies[slot], space.node_pose(slot).position);
    if body.activity == Activity::Disabled {
        return (position, None);
    }
    let collision = with_mover(space, slot, motion, None, |mover| mover.move_and_collide(&mut position, motion));
    (position, collision)
}

/// Where a push ends that slides along floors and stops at walls.
pub(crate) fn shoved_position<D: Dimension>(space: Space<'_, D>, slot: u32, push: D::Vector) -> D::Vector {
    let (body, pose) = (&space.state.bodies[slot], space.node_pose(slot));
    if body.kind == BodyKind::Character {
        let floor = space.state.characters[space.state.character_index(body.id)].report.floor.map(|floor| floor.normal);
        return with_mover(space, slot, D::Vector::ZERO, None, |mover| mover.pushed_to(pose.position, push, floor));
    }
    let mut settings = D::DEFAULTS.character_settings();
    settings.safe_margin = Fx::ZERO;
    let rule = OneWayRule { start: pose.position, floor: None, rise: D::Vector::ZERO, dropping: None };
    let probe = Probe::for_body(space, body, Shapes::OfBody(body), pose.rotation, settings.up_direction, rule);
    Mover::new(&probe, &settings, space.state.settings.rate(), space.state.settings.units_per_meter).pushed_to(
        pose.position,
        push,
        None,
    )
}

/// Looks around a character, unless it is disabled.
pub(crate) fn look_around<D: Dimension>(
    space: Space<'_, D>,
    slot: u32,
    look: Look<D::Vector>,
) -> Option<KinematicCollision<D::Vector, ColliderRef>> {
    let from = (space.state.bodies[slot].activity != Activity::Disabled).then(|| space.node_pose(slot).position)?;
    with_mover(space, slot, D::Vector::ZERO, None, |mover| match look {
        Look::Wall(reach) => mover.probe_wall(from, reach),
        Look::Floor(ahead, depth) => mover.probe_floor(from, ahead, depth),
        Look::Ledge(reach, height) => mover.probe_ledge(from, reach, height),
    })
}

pub(crate) fn move_and_collide<D: Dimension>(
    editor: &mut Editor<'_, D>,
    slot: u32,
    motion: D::Vector,
) -> Option<KinematicCollision<D::Vector, ColliderRef>> {
    let (position, collision) = test_move(editor.space(), slot, motion);
    finish_move(editor, slot, editor.state.character_index(editor.state.bodies[slot].id), position);
    collision
}

/// Gives a character's collider a new shape and offset, if that would penetrate nothing.
pub(crate) fn try_swap_shape<D: Dimension>(
    editor: &mut Editor<'_, D>,
    collider: u32,
    source: ShapeSource<D>,
    offset: D::Vector,
) -> Result<bool, Error> {
    editor.state.check_source(&source)?;
    limits::check_offset("offset", offset)?;
    let (slot, node) = (editor.state.colliders[collider].body, editor.state.colliders[collider].id.slot);
    let (body, local) =
        (&editor.state.bodies[slot], Transform { position: offset, ..editor.state.nodes[node].transform });
    let Ok(Baked::Solid(convex)) = D::bake(editor.state.resolve_shape(&source), &local, body.scale) else {
        return Err(Error::InvalidValue { name: "a character's shape", expected: "convex and not flat" });
    };
    let character = &editor.state.characters[editor.state.character_index(body.id)];
    let (shapes, at) = (Shapes::One(&convex), editor.space().node_pose(slot).position);
    let surfaces = probe_for(editor.space(), character, body, shapes, D::Vector::ZERO).nearby(at, Fx::ZERO);
    if surfaces.iter().any(|surface| surface.gap < -TOLERANCE) {
        return Ok(false);
    }
    editor.state.colliders[collider].source = source;
    editor.pin_descendants(node);
    editor.place_locally(node, local);
    Ok(true)
}
