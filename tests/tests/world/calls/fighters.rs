//! Random hitboxes, pushboxes, owners and grabs.

use super::*;

impl Caller<'_> {
    fn hit_types(&mut self) -> HitTypes {
        HitTypes::from_bits_retain(self.whole(0, 64, [-1, i32::MIN]) as u32)
    }

    fn boxes(&mut self) -> Result<BoxSet, Error> {
        let hitboxes = [(); 2].map(|()| {
            let hitbox = CombatBox::hit(self.convex()).position(self.offset()).rotation(self.rotation());
            hitbox.tag(self.rng.int(0..2) as u32).types(self.hit_types())
        });
        let hurtbox = match self.rng.int(0..4) {
            0 => CombatBox::hurt(self.convex()).immune_to(self.hit_types()),
            1 => CombatBox::hurt(self.convex()).open_to(self.hit_types()),
            _ => CombatBox::hurt(self.convex()),
        };
        BoxSet::new(hitboxes.into_iter().take(self.rng.int(0..3) as usize).chain([hurtbox]))
    }

    fn pushbox(&mut self) -> Pushbox {
        let pushbox = Pushbox::new(Vect::from_fn(|_| self.size())).offset(self.offset()).immovable(self.one_in(5));
        let pushbox = pushbox.weight(self.number(1, 4, [fx!(0.001), fx!(1000)])).pass_through(self.one_in(8));
        if self.one_in(2) { pushbox.soft(self.length(0, 300, [Fx::EPSILON, limits::MAX_SPEED])) } else { pushbox }
    }

    /// Most often one that has boxes already, so that settings meet on one body.
    fn fighter(&mut self) -> NodeId {
        let id = self.pick(|world, id| world.body(id).is_ok_and(|body| !body.combat().boxes.boxes().is_empty()));
        if self.world.contains(id) && !self.one_in(3) { id } else { self.body() }
    }

    pub(super) fn add_fighter(&mut self, shape: ShapeSource, parent: Option<NodeId>) -> Outcome {
        let fighter = CharacterBody::new(shape).boxes(&self.boxes()?).swept_hitboxes(self.one_in(2));
        let fighter = if self.one_in(2) { fighter.pushbox(self.pushbox()) } else { fighter };
        let fighter = if self.one_in(4) { fighter.owner(self.any()) } else { fighter };
        self.place(fighter, parent)
    }

    pub(super) fn edit_fighter(&mut self) -> Outcome {
        let (id, other, offset, flag) = (self.fighter(), self.fighter(), self.offset(), self.one_in(2));
        let (boxes, pushbox, types) = (self.boxes()?, self.pushbox(), self.hit_types());
        let (scale, ticks) = (self.number(0, 3, [limits::MIN_TIME_SCALE, limits::MAX_TIME_SCALE]), self.rng.int(0..6));
        let spared_ticks = self.whole(0, 9, [0, -1]) as u32;
        let choice = self.rng.int(0..if self.game.builds_only { 13 } else { 14 });
        let mut body = self.world.body_mut(id)?;
        match choice {
            0 | 1 => body.configure_combat(|own| (own.boxes, own.swept) = (boxes, flag))?,
            2 | 3 => body.set_pushbox(Some(pushbox))?,
            4 => body.set_time_scale(scale)?,
            5 => body.set_hit_stop(ticks as u32),
            6 => body.set_facing(body.facing().flipped()),
            7 => body.set_boxes(&boxes),
            8 => body.set_swept_hitboxes(flag),
            9 => body.set_owner(flag.then_some(other))?,
            10 if flag => body.set_intangible(types),
            10 | 11 => body.set_intangible_for(types, spared_ticks),
            12 => body.rearm(),
            _ => body.push_back(offset, other)?,
        }
        Ok(())
    }

    pub(super) fn edit_grab(&mut self) -> Outcome {
        let (id, target, offset) = (self.body(), self.body(), self.offset());
        let held = self.pick(|world, id| world.body(id).is_ok_and(|body| body.held_by().is_some()));
        match (self.rng.int(0..5), self.world.body(held).ok().and_then(|body| body.held_by())) {
            (0, Some(holder)) => self.world.body_mut(holder)?.release(),
            (1, Some(_)) => self.world.body_mut(held)?.break_free(),
            (2, Some(_)) => self.world.body_mut(held)?.grab(target, offset)?,
            _ => self.world.body_mut(id)?.grab(target, offset)?,
        }
        Ok(())
    }
}
