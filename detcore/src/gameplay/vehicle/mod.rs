//! Vehicles on cast wheels.
//!
//! A wheel is no body. In each step it is cast at the ground, and the forces of its spring and its tire are worked out
//! ahead of the solver, to act on the chassis all through the step as gravity does.

mod axles;
mod forces;
mod ground;
mod rows;
mod spin;
mod suspension;
mod tire;

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Vector};

use self::ground::Ground;
use self::rows::Patch;
use super::Influences;
use crate::base::NodeId;
use crate::base::limits::MAX_EXTENT;
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::query::{MissedFace, Space, Strut, WheelCast, WheelHit};
use crate::state::{Active, Activity, Body, BodyKind, VehicleWheelSettings, Wheel, WheelContact, WorldState};

/// One wheel in the step that is under way.
#[derive(Clone, Copy)]
struct Corner<D: Dimension> {
    chassis: NodeId,
    /// Its index among the world's wheels.
    wheel: usize,
    settings: VehicleWheelSettings,
    strut: Strut<D>,
    hit: Option<WheelHit<D>>,
    /// Where it looked for ground.
    searched: Aabb<D::Vector>,
    /// How far it is ahead of the middle of its vehicle's wheels, and to the left, in meters.
    place: [Fx; 2],
    /// The share of the chassis's mass that rests on it.
    share: Fx,
}

/// What the step knows of a chassis before its wheels act.
pub(crate) struct Unsupported<D: Dimension> {
    /// Its velocity and spin at the end of the step if it had no wheels, in its own time.
    pub(crate) velocity: D::Vector,
    pub(crate) spin: D::Angular,
    /// Its mass and local center of mass without the characters that stand on it. Its springs are made for these.
    pub(crate) own_mass: Fx,
    pub(crate) own_center: D::Vector,
}

/// The wheels of the step that is under way.
#[derive(Default)]
pub(crate) struct Wheels<D: Dimension> {
    /// By chassis, and then in creation order.
    corners: Vec<Corner<D>>,
    /// The slot of each dynamic body that a wheel is over, once for each wheel; sorted.
    laden: Vec<u32>,
    missed: Vec<MissedFace>,
    /// Of one vehicle at a time.
    patches: Vec<Patch<D>>,
    grounds: Vec<Ground<D>>,
}

impl<D: Dimension> Wheels<D> {
    /// Casts the wheels of the awake vehicles. Returns whether that woke any body, in which case it must be done again.
    pub(crate) fn cast(&mut self, editor: &mut Editor<'_, D>) -> bool {
        self.corners.clear();
        if editor.state.vehicles.wheels.is_empty() {
            return false;
        }
        self.list_corners(editor.space());

        // A vehicle and the dynamic body under it are awake together.
        let state = &*editor.state;
        self.laden.clear();
        for corner in &self.corners {
            let Some(slot) = corner.hit.map(|hit| state.colliders[hit.collider_slot].body) else { continue };
            let ground = &state.bodies[slot];
            if ground.kind == BodyKind::Dynamic && state.find_body(corner.chassis).is_some_and(|own| !own.is_asleep()) {
                self.laden.push(slot);
                editor.buffers.sleepers.extend(ground.is_asleep().then_some(ground.id));
            }
        }
        self.laden.sort_unstable();
        for [chassis, ground] in state.wheel_supports().map(|ends| ends.map(|slot| &state.bodies[slot])) {
            if chassis.is_asleep() && ground.kind == BodyKind::Dynamic && ground.activity == Activity::Active {
                editor.buffers.sleepers.push(chassis.id);
            }
        }
        editor.wake_found_sleepers()
    }

    /// The boxes in which this step's wheels have looked for ground.
    pub(crate) fn searched_boxes(&self) -> impl Iterator<Item = Aabb<D::Vector>> {
        self.corners.iter().map(|corner| corner.searched)
    }

    fn list_corners(&mut self, space: Space<'_, D>) {
        let (state, vehicles) = (space.state, &space.state.vehicles);
        for (index, (wheel, (_, settings))) in vehicles.wheels.iter().zip(vehicles.settings.iter()).enumerate() {
            let Some(chassis) = state.chassis_of(wheel.id.slot).map(|slot| &state.bodies[slot]) else { continue };
            // The wheels of a vehicle that starts asleep are cast once, to be drawn on the ground.
            let is_due = chassis.activity == Activity::Active || chassis.is_asleep() && wheel.compression.is_none();
            if is_due && state.nodes[wheel.id.slot].enabled && chassis.current_time_scale().is_positive() {
                let strut = space.strut_of(wheel.id.slot, settings, chassis);
                let (hit, searched) = cast_wheel(space, chassis, wheel, &strut, &mut self.missed);
                let (place, share) = Default::default();
                self.corners.push(Corner {
                    chassis: chassis.id,
                    wheel: index,
                    settings: *settings,
                    strut,
                    hit,
                    searched,
                    place,
                    share,
                });
            }
        }
        self.corners.sort_unstable_by_key(|corner| (corner.chassis, corner.wheel));
    }

    /// Adds the forces of the wheels that were cast to the `influences` on their chassis, and on what they stand on.
    pub(crate) fn drive(
        &mut self,
        editor: &mut Editor<'_, D>,
        influences: &mut Influences<D>,
        unsupported: impl Fn(&WorldState<D>, &Active<D>, &Influences<D>) -> Unsupported<D>,
    ) {
        let Self { corners, laden, patches, grounds, .. } = self;
        for corners in corners.chunk_by_mut(|a, b| a.chassis == b.chassis) {
            let controls = editor.state.vehicles.controls_of(corners[0].chassis);
            axles::measure(corners, editor.state.settings.units_per_meter);
            axles::steer(corners, controls.steering, &mut editor.state.vehicles.wheels);
            patches.clear();
            let space = editor.space();
            let index = space.active_index(corners[0].chassis);
            if let Some(index) =
                index.filter(|&index| space.state.bodies[space.state.active[index].body].is_simulated())
            {
                let free = unsupported(space.state, &space.state.active[index], influences);
                let mut vehicle = forces::Vehicle::new(space, index, &free, controls);
                vehicle.lay_patches(space, corners, &free, laden, patches, grounds);
                vehicle.solve(corners, patches, grounds);
                vehicle.apply(editor, influences, patches, grounds);
            }
            record(editor.state, corners, patches);
        }
    }
}

/// Returns the hit, and the box that was searched.
fn cast_wheel<D: Dimension>(
    space: Space<'_, D>,
    chassis: &Body<D>,
    wheel: &Wheel<D>,
    strut: &Strut<D>,
    missed: &mut Vec<MissedFace>,
) -> (Option<WheelHit<D>>, Aabb<D::Vector>) {
    let (settings, motion) = (&space.state.settings, space.motion_of(chassis));
    let pace = settings.per_tick(chassis.velocity_at(motion, strut.top));
    // It looks a step ahead, so that the bump stop can catch a fall of any speed.
    let fall = (-pace.dot(strut.up)).clamp(Fx::ZERO, MAX_EXTENT);
    let reach = strut.travel + fall + settings.speculative_distance();
    // On the ground it may roll onto a one-way shape that is a low step up.
    let step_up = match wheel.contact {
        Some(_) if wheel.compression >= Some(strut.travel) => strut.radius,
        Some(_) => strut.radius / 2,
        None => settings.speculative_distance(),
    };
    let one_way_drop = wheel.compression.map_or(Fx::ZERO, |risen| strut.travel - risen) - step_up;
    let cast = WheelCast { space, chassis, strut, reach, pace, one_way_drop };
    let can_hit = chassis.kind == BodyKind::Dynamic && strut.radius.is_positive();
    (can_hit.then(|| cast.first_hit(missed)).flatten(), cast.bounds())
}

/// Writes what one vehicle's wheels did into their records, and keeps it awake if its engine runs.
fn record<D: Dimension>(state: &mut WorldState<D>, corners: &[Corner<D>], patches: &[Patch<D>]) {
    let Some(chassis) = state.find_body(corners[0].chassis) else { return };
    let (settings, controls) = (state.settings, state.vehicles.controls_of(chassis.id));
    let seconds = chassis.current_time_scale() / settings.rate();
    let mut is_driven = false;
    for (index, corner) in corners.iter().enumerate() {
        let (wheel, travel) = (&mut state.vehicles.wheels[corner.wheel], corner.strut.travel);
        let patch = patches.iter().find(|patch| patch.corner == index);
        let is_loaded = patch.is_some_and(|patch| patch.suspension.load().is_positive());
        let hit = corner.hit.filter(|hit| is_loaded || hit.drop <= travel + settings.touch_distance());
        wheel.previous_compression = wheel.compression;
        wheel.compression = Some(hit.map_or(Fx::ZERO, |hit| (travel - hit.drop).clamp(Fx::ZERO, travel)));
        wheel.lift_off();
        wheel.contact = hit.map(|hit| WheelContact { collider: hit.collider, position: hit.point, normal: hit.normal });

        let own = corner.settings.controls;
        let engine = own.engine_force + if corner.settings.use_as_traction { controls.engine_force } else { Fx::ZERO };
        let radius = corner.strut.radius / settings.units_per_meter;
        match patch.filter(|_| is_loaded) {
            Some(patch) => {
                patch.store(wheel);
                spin::roll(wheel, &patch.tire, radius, settings.units_per_meter);
            }
            None => spin::freewheel(wheel, engine, controls.brake + own.brake, radius, seconds),
        }
        wheel.spin_angle = (wheel.spin_angle + wheel.spin * seconds).wrap_angle();
        is_driven |= hit.is_some() && (engine != Fx::ZERO || patch.is_some_and(|patch| patch.is_carried));
    }
    if is_driven && let Ok(index) = state.active.binary_search_by_key(&corners[0].chassis, |active| active.id) {
        state.active[index].resting_ticks = 0;
    }
}
