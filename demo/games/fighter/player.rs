//! One fighter: what the pad makes it do, and what a blow does to it.

use detsim::d2::*;

use super::FULL_HEALTH;
use super::moves::{Boxes, Guard, Move};
use crate::Pad;

// In pixels and seconds.
const WALK_SPEED: Fx = fx!(210);
const BACK_SPEED: Fx = fx!(160);
const DASH_SPEED: Fx = fx!(620);
const JUMP_SPEED: Fx = fx!(980);
const LEAP_SPEED: Fx = fx!(270);
const GRAVITY: Fx = fx!(2900);
/// What is left of knockback after each tick.
const SLIDE_KEPT: Fx = fx!(0.86);

const DASH_TICKS: u16 = 14;
/// The longest gap between the two taps of a dash.
const DOUBLE_TAP_TICKS: u8 = 12;
/// For how long a button that was pressed too early is remembered.
const BUFFER_TICKS: u8 = 6;

/// What a fighter is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub enum Action {
    /// Standing or walking.
    Stand,
    /// Crouching.
    Crouch,
    /// In the air, and free to attack.
    Jump,
    /// Dashing left (-1) or right (1).
    Dash(i32),
    /// Attacking.
    Attack(Move),
    /// Reeling from a hit, for this many ticks in all.
    Hurt(u16),
    /// Blocking, for this many ticks in all.
    Block(u16),
    /// Knocked out.
    Down,
}

/// One of the two.
#[derive(Clone, State)]
pub struct Fighter {
    /// Its origin is between the feet.
    pub body: CharacterId,
    /// What it is doing.
    pub action: Action,
    /// For how many ticks, hit-stop aside.
    pub action_ticks: u16,
    /// Up to [`FULL_HEALTH`].
    pub health: u16,
    /// The hits that it has taken without recovering.
    pub combo: u16,
    /// The damage of those hits.
    pub combo_damage: u16,
    /// What it holds.
    pub pad: Pad,
    pub(super) has_connected: bool,
    /// Knockback, in pixels a tick.
    slide: Fx,
    /// Who is pushed back instead when a wall stops the slide.
    pusher: Option<CharacterId>,
    buffered: Pad,
    buffer_ticks: u8,
    last_tap: i32,
    tap_ticks: u8,
}

impl Fighter {
    pub(super) fn new(body: CharacterId) -> Self {
        Self {
            body,
            action: Action::Stand,
            action_ticks: 0,
            health: FULL_HEALTH,
            combo: 0,
            combo_damage: 0,
            pad: Pad::default(),
            has_connected: false,
            slide: Fx::ZERO,
            pusher: None,
            buffered: Pad::default(),
            buffer_ticks: 0,
            last_tap: 0,
            tap_ticks: 0,
        }
    }

    /// Whether it has its crouching hurtbox.
    pub fn is_low(&self) -> bool {
        match self.action {
            Action::Attack(attack) => attack.is_low(),
            Action::Block(_) => self.pad.down,
            Action::Crouch => true,
            Action::Stand | Action::Jump | Action::Dash(_) | Action::Hurt(_) | Action::Down => false,
        }
    }

    /// Whether it could start anything.
    pub fn is_free(&self) -> bool {
        matches!(self.action, Action::Stand | Action::Crouch)
    }

    fn start(&mut self, action: Action) {
        if action != self.action || !self.is_free() {
            self.action = action;
            self.action_ticks = 0;
            self.has_connected = false;
        }
    }

    /// Reads the pad, also during hit-stop. Returns the direction of a double tap, or 0.
    fn listen(&mut self, pad: Pad, is_frozen: bool) -> i32 {
        let pressed = pad.pressed_since(std::mem::replace(&mut self.pad, pad));
        self.buffer_ticks = self.buffer_ticks.saturating_sub(u8::from(!is_frozen));
        if pressed.a || pressed.b || pressed.c {
            self.buffered = pressed;
            self.buffer_ticks = BUFFER_TICKS;
        }
        self.tap_ticks = self.tap_ticks.saturating_sub(1);
        if pressed.x() == 0 {
            return 0;
        }
        let is_double = self.tap_ticks > 0 && self.last_tap == pressed.x();
        self.last_tap = pressed.x();
        self.tap_ticks = DOUBLE_TAP_TICKS;
        if is_double { pressed.x() } else { 0 }
    }

    fn wanted_attack(&self, may_throw: bool) -> Option<Move> {
        let Pad { a, b, c, .. } = if self.buffer_ticks > 0 { self.buffered } else { Pad::default() };
        let attack = match (self.action, self.pad.down) {
            (Action::Jump, _) => return (a || b).then_some(Move::AirKick),
            _ if c && may_throw => Move::Fireball,
            (_, false) if b => Move::Kick,
            (_, true) if b => Move::Sweep,
            (_, false) if a => Move::Jab,
            (_, true) if a => Move::LowJab,
            _ => return None,
        };
        // A light attack that connects can be cancelled into a stronger one.
        let cancels = matches!(self.action, Action::Attack(old) if old.is_light() && !attack.is_light());
        (self.is_free() || cancels && self.has_connected).then_some(attack)
    }

    fn is_finished(&self, is_grounded: bool) -> bool {
        match self.action {
            Action::Stand | Action::Crouch => true,
            Action::Jump | Action::Attack(Move::AirKick) => is_grounded,
            Action::Dash(_) => self.action_ticks >= DASH_TICKS,
            Action::Attack(attack) => {
                let data = attack.data();
                self.action_ticks >= data.startup + data.active + data.recovery
            }
            Action::Hurt(stun) | Action::Block(stun) => self.action_ticks >= stun && is_grounded,
            Action::Down => false,
        }
    }

    /// Plays its part of a tick. Returns false if hit-stop held it still.
    pub(super) fn advance(
        &mut self,
        world: &mut World,
        pad: Pad,
        rival_x: Fx,
        may_throw: bool,
        boxes: &Boxes,
    ) -> Result<bool, Error> {
        let mut body = world.character_mut(self.body)?;
        let dash = self.listen(pad, body.is_frozen());
        if body.is_frozen() {
            return Ok(false);
        }
        let mut velocity = body.velocity() + body.per_tick(vec2(0, GRAVITY));
        self.action_ticks = self.action_ticks.saturating_add(1);
        if self.is_finished(body.is_on_floor()) {
            self.start(if pad.down { Action::Crouch } else { Action::Stand });
            self.combo = 0;
            self.combo_damage = 0;
            if rival_x != body.position().x {
                body.set_facing(if rival_x < body.position().x { Facing::Left } else { Facing::Right });
            }
        }
        if let Some(attack) = self.wanted_attack(may_throw) {
            self.start(Action::Attack(attack));
            self.buffer_ticks = 0;
        } else if self.is_free() && pad.up {
            self.start(Action::Jump);
            velocity = vec2(LEAP_SPEED * pad.x(), -JUMP_SPEED);
        } else if self.action == Action::Stand && dash != 0 {
            self.start(Action::Dash(dash));
        }

        velocity.x = match self.action {
            Action::Stand if pad.x() == body.facing().sign() => WALK_SPEED * pad.x(),
            Action::Stand => BACK_SPEED * pad.x(),
            Action::Dash(way) => DASH_SPEED * way * i32::from(DASH_TICKS + 6 - self.action_ticks) / 20,
            Action::Crouch | Action::Jump | Action::Attack(_) | Action::Hurt(_) | Action::Block(_) | Action::Down => {
                let is_airborne = velocity.y.is_negative() || !body.is_on_floor();
                if is_airborne { velocity.x } else { Fx::ZERO }
            }
        };
        match self.pusher {
            Some(pusher) => body.push_back(vec2(self.slide, 0), pusher)?,
            None => velocity.x += self.slide * 60 * i32::from(body.is_on_floor()),
        }
        self.slide = (self.slide * SLIDE_KEPT).move_toward(Fx::ZERO, fx!(0.05));
        body.set_velocity(velocity)?;
        body.move_and_slide();
        match self.active_attack() {
            _ if self.action == Action::Down => body.set_boxes(&BoxSet::default()),
            Some(attack) if attack != Move::Fireball => body.set_boxes(&boxes.attacks[attack as usize]),
            _ => body.set_boxes(if self.is_low() { &boxes.crouching } else { &boxes.standing }),
        }
        Ok(true)
    }

    /// The attack that is in its active ticks, if any.
    pub fn active_attack(&self) -> Option<Move> {
        let Action::Attack(attack) = self.action else { return None };
        let data = attack.data();
        (data.startup..data.startup + data.active).contains(&self.action_ticks).then_some(attack)
    }

    /// Takes a blow that pushes it `way`, and returns whether it blocked. Holding that way blocks.
    pub(super) fn take(
        &mut self,
        world: &mut World,
        attack: Move,
        way: Facing,
        pusher: Option<CharacterId>,
    ) -> Result<bool, Error> {
        let data = attack.data();
        let wrong_guard = if self.pad.down { Guard::Standing } else { Guard::Crouching };
        let can_block = self.is_free() || matches!(self.action, Action::Block(_));
        let blocks = can_block && self.pad.x() == way.sign() && data.guard != wrong_guard;
        self.slide = Fx::from(data.knockback * way.sign());
        self.pusher = pusher;
        if blocks {
            self.start(Action::Block(data.stun * 2 / 3));
            return Ok(true);
        }
        let damage = data.damage.min(self.health);
        self.health -= damage;
        self.combo += 1;
        self.combo_damage += damage;
        self.start(if self.health == 0 { Action::Down } else { Action::Hurt(data.stun) });
        let mut body = world.character_mut(self.body)?;
        if self.health == 0 || !body.is_on_floor() {
            body.set_velocity(way.apply(vec2(160, -520)))?;
        }
        Ok(false)
    }
}
