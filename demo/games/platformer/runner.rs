//! How one player runs and jumps.

use detsim::d2::*;

use crate::Pad;

// In pixels and seconds.
const RUN_SPEED: Fx = fx!(210);
const AIR_ACCELERATION: Fx = fx!(1800);
const JUMP_SPEED: Fx = fx!(590);
const GRAVITY: Fx = fx!(1500);
const FALL_SPEED_LIMIT: Fx = fx!(640);
const POUND_SPEED: Fx = fx!(900);
/// For how many ticks after leaving a ledge a jump still works.
const COYOTE_TICKS: u8 = 6;
/// For how many ticks a jump that was pressed in the air waits for the ground.
const BUFFER_TICKS: u8 = 6;

const SOLID: u32 = 1;
pub(super) const PLAYERS: u32 = 2;

/// One player.
#[derive(Clone, State)]
pub struct Runner {
    /// A capsule 34 pixels tall.
    pub body: CharacterId,
    /// How many it has collected.
    pub coins: u32,
    /// Whether it is diving to break what is below.
    pub is_pounding: bool,
    pad: Pad,
    coyote_ticks: u8,
    buffer_ticks: u8,
}

impl Runner {
    pub(super) fn spawn(world: &mut World, player: usize, position: Vec2) -> Result<Self, Error> {
        let body = CharacterBody::new(Shape::capsule(10, 34)).position(position).name(format!("player {}", player + 1));
        let body = body.collision_layer(PLAYERS).collision_mask(SOLID | PLAYERS).floor_snap_length(8).step_height(8);
        let body = world.add(body.corner_correction(5).configure(|settings| {
            settings.floor_max_angle = fx!(0.87);
            settings.floor_constant_speed = true;
            settings.mass = fx!(3);
            settings.push_force = fx!(3500);
            settings.platform_on_leave = PlatformOnLeave::AddUpwardVelocity;
        }))?;
        Ok(Self { body, coins: 0, is_pounding: false, pad: Pad::default(), coyote_ticks: 0, buffer_ticks: 0 })
    }

    /// Moves, and returns whether it jumped.
    pub(super) fn advance(&mut self, world: &mut World, pad: Pad) -> Result<bool, Error> {
        let pad = Pad { a: pad.a || pad.up, ..pad };
        let pressed = pad.pressed_since(std::mem::replace(&mut self.pad, pad));
        let mut body = world.character_mut(self.body)?;
        let is_grounded = body.is_on_floor();
        self.coyote_ticks = if is_grounded { COYOTE_TICKS } else { self.coyote_ticks.saturating_sub(1) };
        self.buffer_ticks = if pressed.a { BUFFER_TICKS } else { self.buffer_ticks.saturating_sub(1) };
        self.is_pounding = !is_grounded && (pressed.b || self.is_pounding && body.velocity().y > FALL_SPEED_LIMIT);
        if pad.x() != 0 {
            body.set_facing(if pad.left { Facing::Left } else { Facing::Right });
        }

        // On the ground it turns at once: speed that had to build up would be lost to every slope and crate.
        let (wanted, mut velocity) = (RUN_SPEED * pad.x(), body.velocity());
        velocity.x = if is_grounded { wanted } else { velocity.x.move_toward(wanted, AIR_ACCELERATION / 60) };
        // Letting go cuts a jump short.
        let gravity = if velocity.y.is_negative() && !pad.a { GRAVITY * 2 } else { GRAVITY };
        velocity.y = (velocity.y + gravity / 60).min(FALL_SPEED_LIMIT);
        let jumps = self.buffer_ticks > 0 && self.coyote_ticks > 0;
        if jumps {
            velocity.y = -JUMP_SPEED;
            self.buffer_ticks = 0;
            self.coyote_ticks = 0;
        } else if self.is_pounding {
            velocity = vec2(0, POUND_SPEED);
        } else if pad.down {
            body.drop_through();
        }
        body.set_velocity(velocity)?;
        body.move_and_slide();
        Ok(jumps)
    }
}
