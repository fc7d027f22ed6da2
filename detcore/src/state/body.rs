//! The records of bodies and areas: a resting one for each, and a moving one while it is awake.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};
use detsim_snapshot::{Shared, State};

use super::collider::Group;
use super::mass::MassOverrides;
use super::settings::WorldSettings;
use crate::base::limits::{MAX_POSITION, clamp_components};
use crate::base::{AreaSettings, Material, NodeId, RigidBodySettings, SharedMaterialId, clone_as_one_block};
use crate::geometry::{Dimension, length_bound};

#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) enum BodyKind {
    Static,
    Dynamic,
    Kinematic,
    Character,
    Area,
}

impl BodyKind {
    /// Whether a user move takes effect during the next step, not at once.
    pub(crate) fn moves_kinematically(self) -> bool {
        matches!(self, Self::Kinematic | Self::Character)
    }

    /// Whether it is a `RigidBody`, in either mode.
    pub(crate) fn is_rigid(self) -> bool {
        matches!(self, Self::Dynamic | Self::Kinematic)
    }

    pub(crate) fn group(self) -> Group {
        match self {
            Self::Static => Group::Static,
            Self::Dynamic | Self::Kinematic | Self::Character => Group::Movable,
            Self::Area => Group::Area,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) enum Activity {
    Disabled,
    /// A static body or an area.
    Fixed,
    /// `next` leads round the ring of its island's bodies. One of them heads the chain of the island's contacts.
    Asleep {
        next: u32,
        first_contact: u32,
    },
    /// Its motion is in the world's `active` list.
    Active,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
pub(crate) struct Motion<D: Dimension> {
    /// Of the node's origin.
    pub(crate) pose: Pose<D::Rotation>,
    /// Of the center of mass.
    pub(crate) linear_velocity: D::Vector,
    pub(crate) angular_velocity: D::Angular,
}

impl<D: Dimension> Motion<D> {
    /// The velocity of the point at an `offset` from the center of mass, in the body's own frame.
    pub(crate) fn velocity_at_offset(&self, offset: D::Vector) -> D::Vector {
        self.linear_velocity + D::Rotation::orbit(self.angular_velocity, self.pose.rotation.rotate(offset))
    }
}

/// What follows from the shapes of a body that can move, in its own frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Extent<D: Dimension> {
    pub(crate) bounds: Aabb<D::Vector>,
    /// The origin, unless the body is dynamic.
    pub(crate) center_of_mass: D::Vector,
    pub(crate) inertia: D::Inertia,
    /// From the center of mass to the furthest point.
    pub(crate) reach: Fx,
    /// The same without rounding radii: how far a turn of one radian can shift the outline.
    pub(crate) turning_reach: Fx,
    /// The smallest half-extent of any shape.
    pub(crate) inner_radius: Fx,
    pub(crate) has_concave: bool,
    /// Whether it has a concave shape, or several shapes.
    pub(crate) has_many_parts: bool,
}

/// A joint, as one of its bodies lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) struct JointEdge {
    pub(crate) joint: NodeId,
    /// The body at the other end, if the joint lets the two pass through each other.
    pub(crate) passes: Option<NodeId>,
}

/// What every step reads comes first, so that it shares cache lines.
#[derive(Clone, Debug, PartialEq, State)]
#[repr(C)]
pub(crate) struct Body<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) kind: BodyKind,
    /// Whether its local pose is derived from its global one, so that moving it writes no resting record.
    pub(crate) owns_pose: bool,
    #[state(rebuilt)]
    pub(crate) has_pushbox: bool,
    /// Whether another body has grabbed it.
    #[state(rebuilt)]
    pub(crate) is_held: bool,
    /// Whether it is held still, because the world is over its budget of pairs.
    #[state(default)]
    pub(crate) is_overcrowded: bool,
    /// Whether it was asleep at the end of the last step.
    pub(crate) was_sleeping: bool,
    pub(crate) activity: Activity,
    pub(crate) layer: u32,
    pub(crate) mask: u32,
    /// How many more steps it is frozen for.
    pub(crate) hit_stop: u32,
    /// How many bodies and areas there are among its descendants.
    pub(crate) passengers: u32,
    /// Heads the chain of its collision shape children, disabled ones included.
    pub(crate) first_collider: u32,
    pub(crate) time_scale: Fx,
    /// What damping leaves of the linear and angular velocity after one tick.
    #[state(rebuilt)]
    pub(crate) decay: [Fx; 2],
    pub(crate) rigid: RigidBodySettings,
    #[state(rebuilt)]
    pub(crate) extent: Extent<D>,
    pub(crate) material: Material,
    /// The bodies that it passes through, in creation order. Both sides of a pair list each other.
    pub(crate) exceptions: Vec<NodeId>,
    /// Its joints, in creation order. The list is shared, so that copying the record allocates nothing.
    #[state(rename = "ties")]
    pub(crate) joint_edges: Option<Shared<Vec<JointEdge>>>,
    pub(crate) shared_material: Option<SharedMaterialId>,
    /// In units/s along its own axes, before any mirroring.
    #[state(default, sparse)]
    pub(crate) surface_velocity: D::Vector,
    /// `None` while they are all unset.
    #[state(default)]
    pub(crate) mass_overrides: Option<Shared<MassOverrides<D>>>,
    pub(crate) area: AreaSettings,
    /// The global scale, which is baked into the shapes.
    pub(crate) scale: D::Vector,
    /// The default while the body is active.
    pub(crate) motion: Motion<D>,
    /// Tells when and where it was last created or placed at once.
    #[state(cosmetic)]
    pub(crate) last_jump: u32,
}

impl<D: Dimension> Body<D> {
    pub(crate) fn is_asleep(&self) -> bool {
        matches!(self.activity, Activity::Asleep { .. })
    }

    /// Whether it is kinematic and has many parts. Those share one loose box, so each is also paired in its own frame.
    #[inline]
    pub(crate) fn pairs_part_by_part(&self) -> bool {
        self.kind.moves_kinematically() && self.extent.has_many_parts
    }

    pub(crate) fn mass_overrides(&self) -> MassOverrides<D> {
        self.mass_overrides.as_deref().copied().unwrap_or_default()
    }

    /// How fast its time passes.
    #[inline]
    pub(crate) fn current_time_scale(&self) -> Fx {
        if self.hit_stop > 0 || self.is_overcrowded { Fx::ZERO } else { self.time_scale }
    }

    /// A velocity in its own time, as the world sees it.
    #[inline]
    pub(crate) fn to_world_time<V: Vector>(&self, rate: V) -> V {
        if self.current_time_scale() == Fx::ONE { rate } else { rate * self.current_time_scale() }
    }

    /// The reverse, unless it is frozen.
    #[inline]
    pub(crate) fn to_own_time<V: Vector>(&self, rate: V) -> V {
        if self.current_time_scale() == Fx::ONE { rate } else { rate / self.current_time_scale() }
    }

    /// What [`Body::to_own_time`] gives once any hit-stop is over. A time scale of 0 leaves the rate as it is.
    pub(crate) fn to_thawed_time<V: Vector>(&self, rate: V) -> V {
        if self.time_scale.is_positive() { rate / self.time_scale } else { rate }
    }

    /// Whether it is solid to nothing. Areas and queries still see it.
    #[inline]
    pub(crate) fn is_ghost(&self) -> bool {
        self.rigid.pushbox_only || self.is_held
    }

    /// Whether gravity, forces, contacts and joints move it in this step.
    #[inline]
    pub(crate) fn is_simulated(&self) -> bool {
        self.kind == BodyKind::Dynamic && !self.is_ghost() && self.current_time_scale() != Fx::ZERO
    }

    /// Whether a character's traces pass through another body, whatever their layers.
    #[inline]
    pub(crate) fn traces_through(&self, other: &Self) -> bool {
        // A grapple must not let it fall through the level or the platform that it hangs from.
        let is_ground = matches!(other.kind, BodyKind::Static | BodyKind::Kinematic);
        other.is_ghost() || self.has_pushbox && other.has_pushbox || !is_ground && self.is_joined_through(other)
    }

    pub(crate) fn excepts(&self, other: NodeId) -> bool {
        self.exceptions.binary_search(&other).is_ok()
    }

    #[inline]
    pub(crate) fn joint_edges(&self) -> &[JointEdge] {
        self.joint_edges.as_ref().map_or(&[], |edges| edges)
    }

    /// Whether a joint lets the two bodies pass through each other.
    #[inline]
    fn is_joined_through(&self, other: &Self) -> bool {
        let (few, many) =
            if self.joint_edges().len() <= other.joint_edges().len() { (self, other) } else { (other, self) };
        few.joint_edges().iter().any(|edge| edge.passes == Some(many.id))
    }

    /// Whether the solver keeps the two bodies apart.
    pub(crate) fn collides_with(&self, other: &Self) -> bool {
        let needs_pairs = |body: &Self| body.kind == BodyKind::Dynamic && !body.is_overcrowded;
        (needs_pairs(self) || needs_pairs(other))
            && (self.mask & other.layer != 0 || other.mask & self.layer != 0)
            && self.id != other.id
            && !(self.is_ghost() || other.is_ghost())
            && !self.excepts(other.id)
            && !self.is_joined_through(other)
    }

    #[inline]
    pub(crate) fn center_at(&self, pose: &Pose<D::Rotation>) -> D::Vector {
        let center = self.extent.center_of_mass;
        if center == D::Vector::ZERO { pose.position } else { pose.to_global(center) }
    }

    /// Its velocity at a point of the world, in the world's time.
    #[inline]
    pub(crate) fn velocity_at(&self, motion: &Motion<D>, point: D::Vector) -> D::Vector {
        let orbit = D::Rotation::orbit(motion.angular_velocity, point - self.center_at(&motion.pose));
        self.to_world_time(motion.linear_velocity + orbit)
    }

    /// A pose after one step at its present velocities. It may be of a dynamic body, whose step is yet to be solved.
    pub(crate) fn coasted(&self, active: &Active<D>, settings: &WorldSettings<D>) -> Pose<D::Rotation> {
        if self.kind.moves_kinematically() {
            return active.kinematic_pose(self, settings);
        }
        let (travel, turn) = active.pace(self, settings);
        self.advanced(&active.motion.pose, travel, turn)
    }

    /// A box around the body all the way from `pose` to where [`Body::advanced`] takes it.
    #[inline]
    pub(crate) fn swept_bounds(
        &self,
        pose: &Pose<D::Rotation>,
        travel: D::Vector,
        turn: D::Angular,
    ) -> Aabb<D::Vector> {
        let swinging = self.extent.bounds.placed(pose).grown(length_bound(turn) * self.extent.turning_reach);
        let any_way_up = Aabb::point(self.center_at(pose)).grown(self.extent.reach);
        let (min, max) = (swinging.min.zip(any_way_up.min, Fx::max), swinging.max.zip(any_way_up.max, Fx::min));
        // The boxes of a body with no shapes need not meet.
        Aabb { min, max: max.zip(min, Fx::max) }.swept(travel)
    }

    /// `pose` after the center of mass has moved by `travel` and the body has turned about it.
    #[inline]
    pub(crate) fn advanced(&self, pose: &Pose<D::Rotation>, travel: D::Vector, turn: D::Angular) -> Pose<D::Rotation> {
        let (rotation, center) = (pose.rotation.turned(turn), self.extent.center_of_mass);
        let swing = if center == D::Vector::ZERO {
            center
        } else {
            self.rigid.locks().free_swing(pose.rotation.rotate(center) - rotation.rotate(center))
        };
        Pose::new(clamp_components(pose.position + travel + swing, MAX_POSITION), rotation)
    }
}

/// The moving state of an awake dynamic body, a kinematic body or a character.
#[derive(Copy, Debug, State)]
#[state(hot)]
pub(crate) struct Active<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) body: u32,
    pub(crate) motion: Motion<D>,
    /// The pose before the last step; `None` restarts interpolation.
    #[state(cosmetic)]
    pub(crate) previous_pose: Option<Pose<D::Rotation>>,
    /// Where a user move takes a kinematic body during the next step.
    pub(crate) target: Option<Pose<D::Rotation>>,
    /// The force and torque of the next step.
    pub(crate) load: Option<(D::Vector, D::Angular)>,
    /// A loose box around the body and its next step. Its pairs are those of this box, so the box is state.
    pub(crate) bounds: Aabb<D::Vector>,
    /// Where it was when its contacts last followed it.
    pub(crate) collided_pose: Pose<D::Rotation>,
    /// How long it has been slow enough to sleep.
    pub(crate) resting_ticks: u32,
    pub(crate) needs_pairs: bool,
    pub(crate) needs_contacts: bool,
    /// Whether its contacts must follow it, because it has gone far enough from `collided_pose` or has a new velocity.
    #[state(default)]
    pub(crate) has_drifted: bool,
}

/// How well a body's contacts still fit it, from best to worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ContactAge {
    #[default]
    Current,
    /// It has only moved as the solver knew it would.
    Drifted,
    Stale,
}

clone_as_one_block!(Active);

impl<D: Dimension> Active<D> {
    pub(crate) fn new(id: NodeId, body: u32, motion: Motion<D>) -> Self {
        Self {
            id,
            body,
            motion,
            previous_pose: None,
            target: None,
            load: None,
            bounds: Aabb::point(motion.pose.position),
            collided_pose: motion.pose,
            resting_ticks: 0,
            needs_pairs: true,
            needs_contacts: true,
            has_drifted: true,
        }
    }

    /// Whether a step would make the same of both. It overwrites the previous pose without reading it.
    #[inline]
    pub(crate) fn starts_like(&self, other: &Self) -> bool {
        let Self {
            id,
            body,
            motion,
            previous_pose: _,
            target,
            load,
            bounds,
            collided_pose,
            resting_ticks,
            needs_pairs,
            needs_contacts,
            has_drifted,
        } = self;
        // Most are alike, so there is nothing to gain by stopping at the first difference.
        let is_placed_alike =
            (*motion == other.motion) & (*bounds == other.bounds) & (*collided_pose == other.collided_pose);
        let flags = (*needs_pairs == other.needs_pairs)
            & (*needs_contacts == other.needs_contacts)
            & (*has_drifted == other.has_drifted);
        is_placed_alike & flags & (*id == other.id) & (*body == other.body) & (*resting_ticks == other.resting_ticks)
            && *target == other.target
            && *load == other.load
    }

    #[inline]
    pub(crate) fn contact_age(&self) -> ContactAge {
        match (self.needs_contacts, self.has_drifted) {
            (true, _) => ContactAge::Stale,
            (false, true) => ContactAge::Drifted,
            (false, false) => ContactAge::Current,
        }
    }

    /// Where a kinematic body will be after the next step.
    pub(crate) fn kinematic_pose(&self, body: &Body<D>, settings: &WorldSettings<D>) -> Pose<D::Rotation> {
        let Motion { pose, linear_velocity, angular_velocity } = self.motion;
        self.target.unwrap_or_else(|| {
            let position =
                clamp_components(pose.position + settings.per_tick(body.to_world_time(linear_velocity)), MAX_POSITION);
            Pose::new(position, pose.rotation.turned(settings.per_tick(body.to_world_time(angular_velocity))))
        })
    }

    /// How far it travels and turns in the next step, if nothing acts on it.
    #[inline]
    pub(crate) fn pace(&self, body: &Body<D>, settings: &WorldSettings<D>) -> (D::Vector, D::Angular) {
        let Motion { pose, linear_velocity, angular_velocity } = &self.motion;
        match &self.target {
            Some(target) => (target.position - pose.position, pose.rotation.angle_to(target.rotation)),
            None => (
                settings.per_tick(body.to_world_time(*linear_velocity)),
                settings.per_tick(body.to_world_time(*angular_velocity)),
            ),
        }
    }

    pub(crate) fn mark_stale(&mut self) {
        (self.needs_pairs, self.needs_contacts) = (true, true);
    }
}

/// The move that the last step made of a kinematic body, where a game or a body above it took it.
#[derive(Clone, Copy, Debug, State)]
pub(crate) struct LastMove<D: Dimension> {
    pub(crate) id: NodeId,
    pub(crate) travel: D::Vector,
    pub(crate) turn: D::Angular,
}
