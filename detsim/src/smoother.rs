//! Eases rollback corrections out of drawn poses.

use alloc::collections::{BTreeMap, BTreeSet};
use core::iter::successors;
use core::time::Duration;

use detsim_core::{Dimension, Error, NodeId, World};
use detsim_fixmath::{Fx, Pose, Rotation, Transform};

/// How far from its true pose a body is drawn.
#[derive(Clone, Copy, Debug)]
struct Offset<D: Dimension> {
    shift: D::Vector,
    turn: D::Rotation,
    time_left: Duration,
    last_jump: Option<u32>,
}

/// Draws a body that a rollback has moved where it was, and slides it to where it is. A teleport is never eased.
///
/// It only reads worlds, so it cannot affect a tick. Keep it outside the game's state.
///
/// ```
/// # #[cfg(feature = "2d")] {
/// # use core::time::Duration;
/// # use detsim::{Smoother, d2::*};
/// let mut mispredicted = World::default();
/// let hero = mispredicted.add(CharacterBody::new(Shape::circle(10)))?;
/// let mut corrected = mispredicted.clone();
/// corrected.character_mut(hero)?.move_and_collide(vec2(8, 0))?;
/// corrected.step();
/// mispredicted.step();
///
/// let mut smoother = Smoother::new(Duration::from_millis(100));
/// smoother.correct(&mispredicted, &corrected);
/// smoother.advance(Duration::from_millis(50));
/// assert_eq!(smoother.render_transform(&corrected, hero, Fx::ONE)?.position, vec2(4, 0));
/// # }
/// # Ok::<(), detsim::physics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Smoother<D: Dimension> {
    duration: Duration,
    offsets: BTreeMap<NodeId, Offset<D>>,
}

impl<D: Dimension> Smoother<D> {
    /// A smoother that eases each correction out over `duration`, of at most a minute. 100 ms suits most games.
    pub fn new(duration: Duration) -> Self {
        Self { duration: duration.min(Duration::from_secs(60)), offsets: BTreeMap::new() }
    }

    /// Lets time pass. Call it once for each drawn frame.
    pub fn advance(&mut self, elapsed: Duration) {
        self.offsets.retain(|_, offset| {
            let time_left = offset.time_left.saturating_sub(elapsed);
            let share = Fx::from_ratio(time_left.as_micros() as i32, offset.time_left.as_micros().max(1) as i32);
            let turn = D::Rotation::default().slerp(offset.turn, share);
            *offset = Offset { shift: offset.shift * share, turn, time_left, ..*offset };
            !time_left.is_zero()
        });
    }

    /// Takes in a correction: one frame's world as it was mispredicted, and as it is after the rollback.
    pub fn correct(&mut self, mispredicted: &World<D>, corrected: &World<D>) {
        let moving: BTreeSet<_> = corrected.moving_bodies().chain(mispredicted.moving_bodies()).collect();
        for body in moving {
            let (Ok(before), Ok(after)) = (mispredicted.node(body), corrected.node(body)) else { continue };
            let before = before.global_transform().pose();
            let after = after.global_transform().pose();
            // The mark also differs if the id now belongs to a body that was created elsewhere.
            let last_jump = corrected.last_jump(body);
            if before != after && last_jump == mispredicted.last_jump(body) && !self.duration.is_zero() {
                let shown = self.shown(mispredicted, body, before);
                let shift = shown.position - after.position;
                let turn = shown.rotation * after.rotation.inverse();
                self.offsets.insert(body, Offset { shift, turn, time_left: self.duration, last_jump });
            }
        }
    }

    /// Forgets every correction, as after a seek or a rejoin.
    pub fn clear(&mut self) {
        self.offsets.clear();
    }

    fn offset(&self, world: &World<D>, body: NodeId) -> Option<&Offset<D>> {
        self.offsets.get(&body).filter(|offset| offset.last_jump == world.last_jump(body))
    }

    fn shown(&self, world: &World<D>, body: NodeId, pose: Pose<D::Rotation>) -> Pose<D::Rotation> {
        self.offset(world, body)
            .map_or(pose, |offset| Pose::new(pose.position + offset.shift, offset.turn * pose.rotation))
    }

    /// Where to draw a node: its `render_transform`, with what is left of the correction of the body that carries it.
    ///
    /// # Errors
    ///
    /// If the node has been freed, or is not in `world`.
    pub fn render_transform(
        &self,
        world: &World<D>,
        node: impl Into<NodeId>,
        alpha: Fx,
    ) -> Result<Transform<D::Rotation>, Error> {
        let node = node.into();
        let plain = world.node(node)?.render_transform(alpha);
        let mut lineage = successors(Some(node), |&id| world.node(id).ok()?.parent());
        let Some(body) = lineage.find(|&id| self.offset(world, id).is_some()) else { return Ok(plain) };
        let carrier = world.node(body)?.render_transform(alpha).pose();
        Ok(Transform::new(self.shown(world, body, carrier) * plain.pose().relative_to(&carrier), plain.scale))
    }
}
