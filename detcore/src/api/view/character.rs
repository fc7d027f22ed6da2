//! Characters: sliding, and what the last slide met.

use core::ops::{Deref, DerefMut};

use detsim_fixmath::{Fx, Pose, Rotation, Vector};
use detsim_kcc::{CharacterSettings, KinematicCollision, SlideCollision};

use super::View;
use crate::api::Routines;
use crate::api::World;
use crate::base::limits::{check_length, check_offset, check_speed};
use crate::base::{Error, checked_character_settings, kind};
use crate::gameplay::{Look, drop_through, look_around, move_and_collide, renew_hold, test_move, try_swap_shape};
use crate::geometry::Dimension;
use crate::state::{Character, ColliderRef, ShapeSource};

type Probed<V> = Result<Option<KinematicCollision<V, ColliderRef>>, Error>;

/// The results of [`View::move_and_slide`] last until its next call.
impl<D: Dimension, W: Deref<Target = World<D>>> View<W, kind::Character> {
    fn character(&self) -> &Character<D> {
        &self.world.state.characters[self.world.state.character_index(self.id)]
    }

    /// How it moves.
    pub fn settings(&self) -> &CharacterSettings<D::Vector> {
        &self.character().settings
    }

    /// The velocity that the next slide starts from, in units/s.
    pub fn velocity(&self) -> D::Vector {
        self.character().velocity
    }

    /// How far the last slide moved it, with platforms and recovery.
    pub fn position_delta(&self) -> D::Vector {
        self.character().report.position_delta
    }

    /// [`View::position_delta`] over the length of a tick, in units/s.
    pub fn real_velocity(&self) -> D::Vector {
        self.position_delta() * Fx::from_int(self.world.state.settings.rate())
    }

    /// The velocity at which a platform carried it, in units/s.
    pub fn platform_velocity(&self) -> D::Vector {
        self.character().report.platform_velocity
    }

    /// Whether it touched a floor, or was snapped to one.
    pub fn is_on_floor(&self) -> bool {
        self.floor().is_some()
    }

    /// Whether it touched a wall.
    pub fn is_on_wall(&self) -> bool {
        self.character().report.wall_normal.is_some()
    }

    /// Whether it touched a ceiling.
    pub fn is_on_ceiling(&self) -> bool {
        self.character().report.on_ceiling
    }

    /// Whether it was inside geometry with no room to get out.
    pub fn is_crushed(&self) -> bool {
        self.character().report.crushed
    }

    /// The last floor that it touched: whose it is, and where.
    pub fn floor(&self) -> Option<SlideCollision<D::Vector, ColliderRef>> {
        self.character().report.floor
    }

    /// The normal of the last floor that it touched, or zero.
    pub fn floor_normal(&self) -> D::Vector {
        self.floor().map_or(D::Vector::ZERO, |floor| floor.normal)
    }

    /// The normal of the last wall that it touched, or zero.
    pub fn wall_normal(&self) -> D::Vector {
        self.character().report.wall_normal.unwrap_or_default()
    }

    /// The first 16 surfaces that it touched, initial contacts first.
    pub fn slide_collisions(&self) -> &[SlideCollision<D::Vector, ColliderRef>] {
        &self.character().report.collisions
    }

    /// The wall that it would meet within `reach`, for a wall jump. Nothing moves.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn probe_wall(&self, reach: D::Vector) -> Probed<D::Vector> {
        check_offset("reach", reach).map(|()| look_around(self.world.space(), self.record, Look::Wall(reach)))
    }

    /// The floor within `depth` below it once it has gone `ahead`; `None` at the edge of a drop. Nothing moves.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn probe_floor(&self, ahead: D::Vector, depth: impl Into<Fx>) -> Probed<D::Vector> {
        let depth = depth.into();
        check_offset("ahead", ahead).and(check_length("depth", depth))?;
        Ok(look_around(self.world.space(), self.record, Look::Floor(ahead, depth)))
    }

    /// The top of a wall within `reach`, if that is a floor at most `height` above its feet, with room to climb onto it.
    /// The result's `travel` takes it there. Nothing moves.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn probe_ledge(&self, reach: D::Vector, height: impl Into<Fx>) -> Probed<D::Vector> {
        let height = height.into();
        check_offset("reach", reach).and(check_length("height", height))?;
        Ok(look_around(self.world.space(), self.record, Look::Ledge(reach, height)))
    }

    /// What [`View::move_and_collide`] would return, without moving.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn test_move(&self, motion: D::Vector) -> Probed<D::Vector> {
        check_offset("motion", motion).map(|()| test_move(self.world.space(), self.record, motion).1)
    }
}

impl<D: Dimension, W: DerefMut<Target = World<D>>> View<W, kind::Character> {
    fn character_mut(&mut self) -> &mut Character<D> {
        let index = self.world.state.character_index(self.id);
        &mut self.world.state.characters[index]
    }

    /// Changes any of its settings.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn configure(&mut self, change: impl FnOnce(&mut CharacterSettings<D::Vector>)) -> Result<(), Error> {
        let mut settings = *self.settings();
        change(&mut settings);
        let clinging = |own: &CharacterSettings<_>| (own.platform_wall_layers, own.platform_ceiling_layers);
        let old = core::mem::replace(&mut self.character_mut().settings, checked_character_settings(settings)?);
        if clinging(&old) != clinging(&settings) {
            renew_hold(&mut self.world.editor(), self.record);
        }
        Ok(())
    }

    /// Sets the velocity that the next slide starts from, in units/s.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn set_velocity(&mut self, velocity: D::Vector) -> Result<(), Error> {
        check_speed("velocity", velocity).map(|()| self.character_mut().velocity = velocity)
    }

    /// Moves by its velocity for one tick, sliding along what it meets. Returns whether it touched anything.
    ///
    /// It adds no gravity. Its platform carries it first, and its ropes hold it.
    pub fn move_and_slide(&mut self) -> bool {
        (Routines::get().move_and_slide)(&mut self.world, self.record)
    }

    /// Moves by `motion` until it meets a surface. Its velocity and the last slide's results are untouched.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn move_and_collide(&mut self, motion: D::Vector) -> Probed<D::Vector> {
        check_offset("motion", motion).map(|()| move_and_collide(&mut self.world.editor(), self.record, motion))
    }

    /// Turns its node by the shortest way, so that its own up is against the gravity where it is.
    ///
    /// # Errors
    ///
    /// None at present: every value is in range.
    pub fn turn_upright(&mut self) -> Result<(), Error> {
        let pose = self.global_transform().pose();
        let (own, up) = (pose.rotation.rotate(D::DEFAULTS.up), self.up());
        let moment = D::Rotation::moment(own, up);
        // Upside down, every way round is as short.
        let axis = moment.try_normalized().unwrap_or_else(|| D::Rotation::moment(own, D::tangents(own, || own)[0]));
        let rotation = pose.rotation.turned(axis * moment.length().atan2(own.dot(up)));
        self.set_global_pose(Pose { rotation, ..pose })
    }

    /// Lets it fall through the one-way floor that it stands on. Lower floors still catch it.
    pub fn drop_through(&mut self) {
        drop_through(&mut self.world.editor(), self.record);
    }

    /// Gives its first collision shape a new shape and offset, to crouch or stand up.
    ///
    /// Returns false, and changes nothing, if the new shape would penetrate something that it traces against.
    ///
    /// # Errors
    ///
    /// [`Error::WrongKind`] if it has no shape, or [`Error::InvalidValue`] if the new one is concave, flat or out of
    /// range.
    pub fn try_swap_shape(&mut self, shape: impl Into<ShapeSource<D>>, offset: D::Vector) -> Result<bool, Error> {
        let first =
            self.shapes().next().ok_or(Error::WrongKind { node: self.id, expected: "a character with a shape" })?;
        let collider = self.world.collision_shape(first)?.record;
        try_swap_shape(&mut self.world.editor(), collider, shape.into(), offset)
    }
}
