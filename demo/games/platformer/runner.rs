//! How one player runs, jumps, swims and swings.

use detsim::d2::*;

use super::level::{LOOSE, PLAYERS, SOLID};
use super::rope::Rope;
use crate::{EffectKind, Pad};

// In pixels and seconds.
const RUN_SPEED: Fx = fx!(210);
const AIR_ACCELERATION: Fx = fx!(1800);
const JUMP_SPEED: Fx = fx!(590);
const GRAVITY: Fx = fx!(1500);
const FALL_SPEED_LIMIT: Fx = fx!(640);
const POUND_SPEED: Fx = fx!(900);
const SWIM_SPEED: Fx = fx!(130);
const SWIM_ACCELERATION: Fx = fx!(1900);
/// Of a jump out of the water.
const LEAP_SPEED: Fx = fx!(540);
/// How hard left and right drive a swing, and up to what speed.
const PUMP_ACCELERATION: Fx = fx!(420);
const PUMP_SPEED_LIMIT: Fx = fx!(380);

// Shares of the body that are under water: up to which it walks, at which it floats, and up to which it can leap out.
const WADING_SHARE: Fx = fx!(0.35);
const FLOATING_SHARE: Fx = fx!(0.55);
const SURFACE_SHARE: Fx = fx!(0.75);

/// For how many ticks after letting go of a rope it cannot catch one.
const REGRIP_TICKS: u8 = 24;
/// For how many ticks after leaving a ledge a jump still works.
const COYOTE_TICKS: u8 = 6;
/// For how many ticks a jump that was pressed in the air waits for the ground.
const BUFFER_TICKS: u8 = 6;

/// One player.
#[derive(Clone, State)]
pub struct Runner {
    /// A capsule 34 pixels tall.
    pub body: CharacterId,
    /// How many it has collected.
    pub coins: u32,
    /// Whether it is diving to break what is below.
    pub is_pounding: bool,
    /// Whether it is in the water, and too deep to walk.
    #[state(default)]
    pub is_swimming: bool,
    /// The joint that it hangs by, while it is on a rope.
    #[state(default)]
    pub grip: Option<JointId>,
    #[state(default)]
    regrip_ticks: u8,
    pad: Pad,
    coyote_ticks: u8,
    buffer_ticks: u8,
}

impl Runner {
    pub(super) fn spawn(world: &mut World, player: usize, position: Vec2) -> Result<Self, Error> {
        let body = CharacterBody::new(Shape::capsule(10, 34)).position(position).name(format!("player {}", player + 1));
        let body =
            body.collision_layer(PLAYERS).collision_mask(SOLID | PLAYERS | LOOSE).floor_snap_length(8).step_height(8);
        let body = world.add(body.corner_correction(5).configure(|settings| {
            settings.floor_max_angle = fx!(0.87);
            settings.floor_constant_speed = true;
            settings.mass = fx!(3);
            settings.push_force = fx!(3500);
            settings.platform_on_leave = PlatformOnLeave::AddUpwardVelocity;
        }))?;
        Ok(Self {
            body,
            coins: 0,
            is_pounding: false,
            is_swimming: false,
            grip: None,
            regrip_ticks: 0,
            pad: Pad::default(),
            coyote_ticks: 0,
            buffer_ticks: 0,
        })
    }

    /// Moves, and returns what there is to show for it.
    pub(super) fn advance(&mut self, world: &mut World, pad: Pad, ropes: &[Rope]) -> Result<Option<EffectKind>, Error> {
        let pad = Pad { a: pad.a || pad.up, ..pad };
        let pressed = pad.pressed_since(std::mem::replace(&mut self.pad, pad));
        self.buffer_ticks = if pressed.a { BUFFER_TICKS } else { self.buffer_ticks.saturating_sub(1) };
        self.use_ropes(world, ropes, pressed.a)?;

        let body = world.character(self.body)?;
        let (is_grounded, old_velocity) = (body.is_on_floor(), body.velocity());
        // One who is leaping out of the water has stopped swimming.
        let water = body.immersion().filter(|wet| wet.share > WADING_SHARE && old_velocity.y > -LEAP_SPEED / 2);
        let splashes = water.is_some() && !self.is_swimming;
        self.is_swimming = water.is_some();
        let is_falling = !is_grounded && !self.is_swimming && self.grip.is_none();
        self.is_pounding = is_falling && (pressed.b || self.is_pounding && old_velocity.y > FALL_SPEED_LIMIT);
        self.coyote_ticks = if is_grounded { COYOTE_TICKS } else { self.coyote_ticks.saturating_sub(1) };
        let jumps = self.buffer_ticks > 0 && self.coyote_ticks > 0 && !self.is_swimming;

        let velocity = match water {
            _ if self.grip.is_some() => self.swing(old_velocity),
            Some(water) => self.swim(old_velocity, water.share),
            None => self.run(old_velocity, is_grounded, jumps),
        };
        let mut body = world.character_mut(self.body)?;
        // A swimmer must always get up for air. Left out of its mask, even a loaded raft is shoved aside.
        body.set_collision_mask(if self.is_swimming { SOLID | PLAYERS } else { SOLID | PLAYERS | LOOSE });
        if pad.x() != 0 {
            body.set_facing(if pad.left { Facing::Left } else { Facing::Right });
        }
        if pad.down && !jumps && !self.is_pounding {
            body.drop_through();
        }
        body.set_velocity(velocity)?;
        body.move_and_slide();
        Ok(splashes.then_some(EffectKind::Splash).or(jumps.then_some(EffectKind::Dust)))
    }

    /// Catches a rope in the air while C is held. It lets go with C, on landing, or with a jump.
    fn use_ropes(&mut self, world: &mut World, ropes: &[Rope], jumps: bool) -> Result<(), Error> {
        let holds_on = self.pad.c && !world.character(self.body)?.is_on_floor();
        self.regrip_ticks = self.regrip_ticks.saturating_sub(1);
        if let Some(joint) = self.grip.take_if(|_| jumps || !holds_on) {
            Rope::let_go(world, self.body, joint)?;
            self.regrip_ticks = REGRIP_TICKS;
            // The rope is as good as a floor to jump from.
            self.coyote_ticks = COYOTE_TICKS;
        }
        for rope in ropes {
            if holds_on && self.grip.is_none() && self.regrip_ticks == 0 {
                self.grip = rope.catch(world, self.body)?;
            }
        }
        Ok(())
    }

    /// Its next velocity on the ground or in the air.
    fn run(&mut self, mut velocity: Vec2, is_grounded: bool, jumps: bool) -> Vec2 {
        // On the ground it turns at once: speed that had to build up would be lost to every slope and crate.
        let wanted = RUN_SPEED * self.pad.x();
        // One who has just left a rope flies on with the swing.
        let steering = if self.regrip_ticks > 0 { PUMP_ACCELERATION } else { AIR_ACCELERATION };
        velocity.x = if is_grounded { wanted } else { velocity.x.move_toward(wanted, steering / 60) };
        // Letting go cuts a jump short.
        let gravity = if velocity.y.is_negative() && !self.pad.a { GRAVITY * 2 } else { GRAVITY };
        velocity.y = (velocity.y + gravity / 60).min(FALL_SPEED_LIMIT);
        if jumps {
            velocity.y = -JUMP_SPEED;
            self.buffer_ticks = 0;
            self.coyote_ticks = 0;
        } else if self.is_pounding {
            velocity = vec2(0, POUND_SPEED);
        }
        velocity
    }

    /// Its next velocity on a rope. It only adds, since the joint turns what it has into the swing.
    fn swing(&self, velocity: Vec2) -> Vec2 {
        let pump = if velocity.length() < PUMP_SPEED_LIMIT { PUMP_ACCELERATION * self.pad.x() } else { Fx::ZERO };
        velocity + vec2(pump, GRAVITY) / 60
    }

    /// Its next velocity with this share of it under water. Left alone, it floats with its head out.
    fn swim(&self, velocity: Vec2, share: Fx) -> Vec2 {
        if self.pad.a && share < SURFACE_SHARE {
            return vec2(velocity.x, -LEAP_SPEED);
        }
        let stroke = i32::from(self.pad.down) - i32::from(self.pad.a);
        let sink = if stroke == 0 { (FLOATING_SHARE - share) * SWIM_SPEED * 2 } else { SWIM_SPEED * stroke };
        velocity.move_toward(vec2(SWIM_SPEED * self.pad.x(), sink), SWIM_ACCELERATION / 60)
    }
}
