//! How one player runs, jumps and reels.

use detsim::d3::*;

use super::level::{PLAYERS, SOLID, SPAWNS};
use crate::Pad;

// In meters and seconds.
const RUN_SPEED: Fx = fx!(5.5);
const ACCELERATION: Fx = fx!(30);
const JUMP_SPEED: Fx = fx!(7.5);
const GRAVITY: Fx = fx!(22);
const STUN_TICKS: u8 = 30;
/// The time between two throws.
pub const RELOAD_TICKS: u8 = 40;

/// One player.
#[derive(Clone, State)]
pub struct Thrower {
    /// A prism 1.6 m tall.
    pub body: CharacterId,
    /// How many of its balls have hit another player.
    pub hits: u32,
    /// The level unit vector that it faces.
    pub heading: Vec3,
    /// How long until it can throw again.
    pub reload_ticks: u8,
    /// How long until it recovers from a hit.
    pub stun_ticks: u8,
    /// What it means to move at. The body's own velocity loses whatever goes into a slope or a crate.
    run: Vec3,
}

impl Thrower {
    pub(super) fn spawn(world: &mut World, player: usize) -> Result<Self, Error> {
        let (x, z) = SPAWNS[player];
        let body = CharacterBody::new(Shape::prism(fx!(0.4), fx!(1.6), 8)).at(x, fx!(0.82), z);
        let body = body.name(format!("player {}", player + 1)).collision_layer(PLAYERS).collision_mask(SOLID | PLAYERS);
        let body = world.add(body.step_height(fx!(0.3)).floor_snap_length(fx!(0.3)).configure(|settings| {
            settings.mass = fx!(20);
            settings.push_force = fx!(160);
            settings.floor_constant_speed = true;
        }))?;
        Ok(Self { body, hits: 0, heading: vec3(0, 0, 1), reload_ticks: 0, stun_ticks: 0, run: Vec3::ZERO })
    }

    /// Moves, and returns whether it jumped.
    pub(super) fn advance(&mut self, world: &mut World, pad: Pad) -> Result<bool, Error> {
        self.reload_ticks = self.reload_ticks.saturating_sub(1);
        self.stun_ticks = self.stun_ticks.saturating_sub(1);
        let (pad, grip) = if self.stun_ticks > 0 { (Pad::default(), ACCELERATION / 4) } else { (pad, ACCELERATION) };
        let steering = vec3(pad.x(), 0, pad.y()).normalized();
        self.run = self.run.move_toward(steering * RUN_SPEED, grip / 60);
        if steering != Vec3::ZERO {
            // To turn right round, it first turns to the side.
            let side = vec3(self.heading.z, 0, -self.heading.x);
            let goal = if self.heading.dot(steering) < fx!(-0.9) { side } else { steering };
            self.heading = self.heading.move_toward(goal, fx!(0.35)).normalized();
        }
        let mut body = world.character_mut(self.body)?;
        let jumps = pad.b && body.is_on_floor();
        let rise = if jumps { JUMP_SPEED } else { body.velocity().y - GRAVITY / 60 };
        body.set_velocity(self.run + vec3(0, rise, 0))?;
        body.move_and_slide();
        Ok(jumps)
    }

    pub(super) fn knock(&mut self, world: &mut World, from: Vec3) -> Result<(), Error> {
        let mut body = world.character_mut(self.body)?;
        let away = (body.position() - from).scaled(vec3(1, 0, 1)).normalized();
        self.run = away * 5;
        self.stun_ticks = STUN_TICKS;
        body.set_velocity(vec3(0, 5, 0))
    }
}
