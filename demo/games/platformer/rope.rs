//! A rope to swing on.

use detsim::d2::*;

/// Where a runner holds a rope, from its middle.
pub const HANDS: Vec2 = Vec2::new(Fx::ZERO, fx!(-24));
/// How near to the knot its hands must be, in pixels.
const REACH: Fx = fx!(32);

/// It hangs from a point of the level, and ends in a knot that swings on by itself.
#[derive(Clone, State)]
pub struct Rope {
    /// Where it is tied.
    pub top: Vec2,
    /// In pixels.
    pub length: Fx,
    /// What a runner catches. It collides with nothing.
    pub knot: RigidBodyId,
}

impl Rope {
    pub(super) fn hang(world: &mut World, [top, end]: [Vec2; 2]) -> Result<Self, Error> {
        let knot = RigidBody::new(Shape::circle(4)).position(end).collision_layer(0).collision_mask(0);
        let knot = world.add(knot.damping(fx!(0.8), 0).name("knot"))?;
        world.add(Joint::rope(knot).other_anchor(top))?;
        Ok(Self { top, length: top.distance_to(end), knot })
    }

    /// Ties a runner to it, if the knot is free and within reach. Returns the joint that it then hangs by.
    pub(super) fn catch(&self, world: &mut World, runner: CharacterId) -> Result<Option<JointId>, Error> {
        let (knot, hands) = (world.rigid_body(self.knot)?, world.node(runner)?.position() + HANDS);
        if knot.held_by().is_some() || knot.position().distance_to(hands) > REACH {
            return Ok(None);
        }
        // A dynamic body does not hold a character up, so the runner gets a joint of its own, and carries the knot.
        world.character_mut(runner)?.grab(self.knot, HANDS)?;
        world.add(Joint::rope(runner).anchor(HANDS).other_anchor(self.top).length(self.length)).map(Some)
    }

    /// Frees the joint that [`catch`](Self::catch) gave. The runner and the knot each keep their velocity.
    pub(super) fn let_go(world: &mut World, runner: CharacterId, joint: JointId) -> Result<(), Error> {
        world.character_mut(runner)?.release();
        world.free(joint)
    }
}
