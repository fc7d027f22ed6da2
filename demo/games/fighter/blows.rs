//! What a tick's hits do: damage, blocks, shields and hit-stop.

use detsim::d2::*;

use super::boxes::SHIELD;
use super::moves::Guard;
use super::{Action, Bout, Fighter, HALF_STAGE, Move, Phase};
use crate::{Effect, EffectKind};

impl Fighter {
    /// Whether it blocks a blow that pushes it `way`. Holding that way blocks.
    fn blocks(&self, attack: Move, way: Facing) -> bool {
        let is_right_height = match attack.data().guard {
            Guard::Either => true,
            Guard::Crouching => self.pad.down,
            Guard::Standing => !self.pad.down,
            Guard::Never => false,
        };
        let can_block = self.is_free() || matches!(self.action, Action::Block(_));
        can_block && self.pad.x() == way.sign() && is_right_height
    }

    /// Loses health, and then does `reaction` unless it is knocked out.
    pub(super) fn suffer(&mut self, attack: Move, reaction: Action) {
        let damage = attack.data().damage.min(self.health);
        self.health -= damage;
        self.combo += 1;
        self.combo_damage += damage;
        self.start(if self.health == 0 { Action::Down } else { reaction });
    }

    /// Takes a strike that pushes it `way`, and returns what to show.
    fn take(&mut self, world: &mut World, hit: &Hit, way: Facing) -> Result<EffectKind, Error> {
        let attack = Move::ALL[hit.attacker_tag as usize];
        let data = attack.data();
        self.slide = Fx::from(data.knockback * way.sign());
        if hit.target_tag == SHIELD {
            self.start(Action::Shield(data.stun * 2 / 3));
            return Ok(EffectKind::Shield);
        }
        if self.blocks(attack, way) {
            self.start(Action::Block(data.stun * 2 / 3));
            return Ok(EffectKind::Block);
        }
        self.suffer(attack, Action::Hurt(data.stun));
        let mut body = world.character_mut(self.body)?;
        if self.health == 0 || !body.is_on_floor() {
            body.set_velocity(way.apply(vec2(160, -520)))?;
        }
        Ok(match self.health {
            0 => EffectKind::Knockout,
            _ if hit.kind == HitKind::Trade => EffectKind::Trade,
            _ => EffectKind::Hit,
        })
    }
}

impl Bout {
    /// The step has found all of the tick's hits before any is applied, so neither player's comes first.
    pub(super) fn apply_hits(&mut self, emit: &mut dyn FnMut(Effect)) -> Result<(), Error> {
        let (mut spent, mut grabs) = ([false; 2], [None; 2]);
        while let Some(hit) = self.world.next_hit() {
            let player = self.world.body(hit.attacker)?.combat().team as usize - 1;
            let is_fireball = hit.attacker_tag == Move::Fireball as u32;
            if hit.types.contains(HitTypes::THROW) {
                grabs[player] = Some(hit.position);
            } else if hit.kind != HitKind::Clash {
                spent[player] |= is_fireball;
                self.strike(player, &hit, emit)?;
            } else if is_fireball && hit.target_tag == hit.attacker_tag {
                spent[player] = true;
                emit(Effect::flat(EffectKind::Block, player, hit.position));
            }
        }
        self.settle_grabs(grabs, emit)?;
        for (player, is_spent) in spent.into_iter().enumerate() {
            let Some(ball) = self.fireballs[player] else { continue };
            if is_spent || self.world.node(ball)?.position().x.abs() > (HALF_STAGE + 60).into() {
                self.put_out_fireball(player)?;
            }
        }
        Ok(())
    }

    /// Lands a player's limb or fireball on the other.
    fn strike(&mut self, player: usize, hit: &Hit, emit: &mut dyn FnMut(Effect)) -> Result<(), Error> {
        if self.phase != Phase::Fight {
            return Ok(());
        }
        let (attack, way) = (Move::ALL[hit.attacker_tag as usize], self.world.body(hit.attacker)?.facing());
        let attacker = &mut self.fighters[player];
        let striker = (attack != Move::Fireball).then_some(attacker.body);
        attacker.has_connected |= striker.is_some() && attacker.action == Action::Attack(attack);

        let target = &mut self.fighters[1 - player];
        target.pusher = striker;
        emit(Effect::flat(target.take(&mut self.world, hit, way)?, player, hit.position));
        striker.into_iter().chain([target.body]).try_for_each(|body| self.freeze(body, attack))
    }

    pub(super) fn freeze(&mut self, body: CharacterId, attack: Move) -> Result<(), Error> {
        let mut body = self.world.character_mut(body)?;
        body.set_hit_stop(body.hit_stop().max(attack.data().hit_stop));
        Ok(())
    }
}
