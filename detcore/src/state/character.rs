//! The record of a character.

use core::iter::successors;

use detsim_fixmath::{Fx, Pose};
use detsim_kcc::{CharacterSettings, SlideCollision, SlideReport, TOLERANCE};
use detsim_snapshot::State;

use super::body::{Body, BodyKind};
use super::collider::ColliderRef;
use super::world_state::WorldState;
use crate::base::{NodeId, checked_character_settings, clone_as_one_block, limits};
use crate::geometry::Dimension;

#[derive(Copy, Debug, State)]
#[state(hot)]
pub(crate) struct Character<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) settings: CharacterSettings<D::Vector>,
    pub(crate) velocity: D::Vector,
    pub(crate) report: SlideReport<D::Vector, ColliderRef>,
    /// The pose up to which it has followed the rigid body that it holds on to, or else its vehicle.
    pub(crate) platform_pose: Option<Pose<D::Rotation>>,
    /// Where it stood when it began to drop through a one-way floor: in the frame of `ride.drop_frame`, if it has one.
    pub(crate) dropping_from: Option<D::Vector>,
    /// Whether it has looked for the floor that it was made on.
    #[state(default)]
    pub(crate) has_started: bool,
    #[state(default, sparse)]
    pub(crate) ride: Ride<D::Vector>,
    #[state(default, sparse)]
    pub(crate) moves: Moves<D::Vector>,
}

/// How a character stands towards the bodies that move it, and that it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
pub(crate) struct Ride<V> {
    /// What it holds on to, if that is not its floor: a wall, a ceiling, or the ground under a loose stone.
    pub(crate) other_hold: Option<SlideCollision<V, ColliderRef>>,
    /// Whether it has been moved since its last slide, and so may have lost its hold.
    pub(crate) is_in_doubt: bool,
    /// Whether it has lost its hold since its last slide.
    pub(crate) has_let_go: bool,
    /// The character that it stood on when this tick began.
    pub(crate) stands_on: Option<NodeId>,
    /// The character that it has jumped off and is still over, and how far that one's velocity takes it in this tick.
    pub(crate) hovers_over: Option<(NodeId, V)>,
    /// The dynamic body whose passenger it is. To it, that body is kinematic; to that body, it is not there.
    pub(crate) vehicle: Option<NodeId>,
    pub(crate) drop_frame: Option<NodeId>,
    /// How far the last step carried it, with a platform that the game moves after its riders.
    pub(crate) late_carry: V,
    /// How far the last step carried it, with the own moves of the characters below it.
    pub(crate) late_stride: V,
    /// How far the nodes above it moved it in the last tick.
    pub(crate) last_by_parent: V,
    pub(crate) push: Option<Push<V>>,
    pub(crate) burden: Option<Burden<V>>,
}

/// What has moved a character in this tick, other than itself. Each step ends by clearing it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
pub(crate) struct Moves<V> {
    /// By a platform or a conveyor.
    pub(crate) carried: V,
    pub(crate) carried_before_step: V,
    /// The part of that carry which something blocked.
    pub(crate) shortfall: V,
    /// How much it has followed of what has carried the character below it.
    pub(crate) followed: V,
    /// By moving geometry.
    pub(crate) pushed: V,
    /// Out of overlaps, by its own slides.
    pub(crate) freed: V,
    pub(crate) by_parent: V,
    pub(crate) is_conveyed: bool,
    pub(crate) is_crushed: bool,
    pub(crate) has_slid: bool,
}

/// A character's push on a dynamic body. Speeds are along `direction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) struct Push<V> {
    pub(crate) body: NodeId,
    pub(crate) direction: V,
    pub(crate) force: Fx,
    /// The body's, before this push.
    pub(crate) speed: Fx,
    /// The character's, if nothing were in its way.
    pub(crate) pace: Fx,
}

/// A character's weight on a dynamic body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) struct Burden<V> {
    pub(crate) body: NodeId,
    /// In that body's frame.
    pub(crate) point: V,
    pub(crate) mass: Fx,
}

clone_as_one_block!(Character);

impl<D: Dimension> Character<D> {
    pub(crate) fn new(id: NodeId, settings: CharacterSettings<D::Vector>, velocity: D::Vector) -> Self {
        let (report, ride, moves) = Default::default();
        Self {
            id,
            settings,
            velocity,
            report,
            platform_pose: None,
            dropping_from: None,
            has_started: false,
            ride,
            moves,
        }
    }

    /// Forgets all that it has touched, and all that has moved it in this tick.
    pub(crate) fn start_afresh(&mut self) {
        *self = Self { has_started: self.has_started, ..Self::new(self.id, self.settings, self.velocity) };
    }

    /// How far it must sink to be through the top of a floor that it stood on.
    pub(crate) fn drop_depth(&self) -> Fx {
        self.settings.safe_margin * 2 + TOLERANCE * 8
    }

    /// The surface that carries it, if that moves.
    pub(crate) fn hold(&self) -> Option<&SlideCollision<D::Vector, ColliderRef>> {
        self.ride.other_hold.as_ref().or(self.report.floor.as_ref()).filter(|_| !self.ride.has_let_go)
    }

    /// The character that it stood on when this tick began, or else the body that it holds on to.
    pub(crate) fn support(&self) -> Option<NodeId> {
        self.ride.stands_on.or(self.hold().map(|hold| hold.collider.body))
    }

    /// The character that it stands on or hovers over.
    pub(crate) fn character_below(&self) -> Option<NodeId> {
        self.ride.stands_on.or(self.ride.hovers_over.map(|(id, _)| id))
    }

    /// Something other than a slide has moved it, perhaps off its platform.
    pub(crate) fn doubt_hold(&mut self) {
        self.ride.is_in_doubt = self.hold().is_some();
    }

    /// Takes the points that it stands on and holds along with a move that was not its own.
    pub(crate) fn shift_contacts(&mut self, shift: D::Vector) {
        self.report.floor.iter_mut().chain(&mut self.ride.other_hold).for_each(|own| own.position += shift);
    }

    /// Nothing carries it until its next slide.
    pub(crate) fn let_go(&mut self) {
        self.platform_pose = None;
        self.ride = Ride {
            has_let_go: self.hold().is_some() || self.ride.has_let_go,
            drop_frame: self.ride.drop_frame,
            last_by_parent: self.ride.last_by_parent,
            burden: self.ride.burden,
            vehicle: self.ride.vehicle,
            ..Ride::default()
        };
    }

    /// Whether a record from a file is in range.
    pub(super) fn is_sound(&self) -> bool {
        checked_character_settings(self.settings) == Ok(self.settings) && limits::check_speed("", self.velocity).is_ok()
    }
}

impl<D: Dimension> WorldState<D> {
    pub(crate) fn find_character(&self, id: NodeId) -> Option<&Character<D>> {
        self.characters.get(self.character_index(id)).filter(|character| character.id == id)
    }

    /// A character and those below it in its stack, from the top down.
    pub(crate) fn stack_from<'w>(&'w self, top: &'w Character<D>) -> impl Iterator<Item = &'w Character<D>> {
        successors(Some(top), |rider| self.find_character(rider.ride.stands_on?)).take(limits::MAX_STACK)
    }

    /// The same, with those that have jumped off each other and may come down again.
    pub(crate) fn column_from<'w>(&'w self, top: &'w Character<D>) -> impl Iterator<Item = &'w Character<D>> {
        successors(Some(top), |rider| self.find_character(rider.character_below()?)).take(limits::MAX_STACK)
    }

    /// Whether a body lies above another in the tree.
    #[inline]
    pub(crate) fn is_above(&self, ancestor: &Body<D>, body: &Body<D>) -> bool {
        ancestor.passengers > 0 && self.lineage(body.id.slot).skip(1).any(|slot| slot == ancestor.id.slot)
    }

    /// Whether a dynamic body takes a kinematic body or a character along, which is then no obstacle to it.
    #[inline]
    pub(crate) fn takes_along(&self, carrier: &Body<D>, body: &Body<D>) -> bool {
        let is_passenger = || self.find_character(body.id).is_some_and(|own| own.ride.vehicle == Some(carrier.id));
        body.kind.moves_kinematically()
            && (self.is_above(carrier, body) || body.kind == BodyKind::Character && is_passenger())
    }

    /// Whether a step lists the contacts of a body: those of a monitor, and the blows on a character with a mass.
    #[inline]
    pub(crate) fn feels_contacts(&self, body: &Body<D>) -> bool {
        let has_mass = || self.find_character(body.id).is_some_and(|own| own.settings.mass.is_positive());
        body.rigid.contact_monitor || body.kind == BodyKind::Character && has_mass()
    }
}
