//! The match behind the timelines: you throw a ball, and the other player's jump over it reaches you late.

use std::time::Duration;

use detsim::d2::*;
use detsim::rollback::*;

use crate::Outcome;

const LATENCY: Duration = Duration::from_millis(95);
/// By now the sessions have drawn level, so each predicts as far as the other.
const THROW_TICK: u32 = 300;
const JUMP_TICK: u32 = THROW_TICK + 8;
const UPDATES: u32 = THROW_TICK + 70;

#[derive(Clone, State)]
pub struct Duel {
    pub world: World,
    pub rival: CharacterId,
    pub ball: Option<RigidBodyId>,
    /// The other player's input in each tick, be it real or predicted.
    pub jumps: Vec<bool>,
    pub ball_path: Vec<Vec2>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Throw,
    Hit,
}

impl Duel {
    fn new() -> Outcome<Self> {
        let mut world = World::default();
        world.add(StaticBody::new(Shape::rectangle(340, 8)).at(0, 4))?;
        let rival = world.add(CharacterBody::new(Shape::capsule(12, 52)).at(70, -27))?;
        Ok(Self { world, rival, ball: None, jumps: Vec::new(), ball_path: Vec::new() })
    }
}

impl Game for Duel {
    /// Player 0 throws with it, and player 1 jumps.
    type Input = bool;
    type Effect = Effect;

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        if tick.input(0) && self.ball.is_none() {
            let ball = RigidBody::new(Shape::circle(8)).at(-160, -22).bounce(1).contact_monitor(true);
            self.ball = Some(self.world.add(ball.linear_velocity(vec2(1100, -110)))?);
            tick.emit(Effect::Throw);
        }
        let mut rival = self.world.character_mut(self.rival)?;
        let jumps = tick.input(1) && rival.is_on_floor();
        rival.set_velocity(if jumps { vec2(0, -640) } else { rival.velocity() + rival.per_tick(vec2(0, 980)) })?;
        rival.move_and_slide();
        self.world.step();

        if let Some(ball) = self.ball {
            let ball = self.world.rigid_body(ball)?;
            if ball.colliding_bodies().any(|other| other == self.rival) {
                tick.emit(Effect::Hit);
            }
            self.ball_path.push(ball.position());
        }
        self.jumps.push(tick.input(1));
        Ok(())
    }
}

/// Your session on either side of the update that rolled back. Each number counts the ticks that were played.
pub struct Rollback {
    pub predicted: Duel,
    pub corrected: Duel,
    pub restored: u32,
    pub confirmed_before: u32,
    pub confirmed_after: u32,
    /// Each machine's game at the end of that update.
    pub ours: Duel,
    pub theirs: Duel,
}

pub struct Record {
    pub rollback: Rollback,
    /// All news of effects, with the newest tick that you had played when it came.
    pub news: Vec<(u32, EffectEvent<Effect>)>,
}

pub fn play() -> Outcome<Record> {
    let elapsed = Duration::from_secs(1) / 60;
    let link = SimulatedLink::new(LinkConditions::default().latency(LATENCY), 1);
    let join = |machine| -> Outcome<_> {
        Ok(Session::new(Duel::new()?, link.endpoint(machine), SessionOptions::new(machine, 2))?)
    };
    let (mut ours, mut theirs) = (join(0)?, join(1)?);

    let (mut rollbacks, mut news) = (Vec::new(), Vec::new());
    for _ in 0..UPDATES {
        let (played_before, confirmed_before) = (ours.frame(), ours.confirmed_frame());
        link.advance(elapsed);
        theirs.update(elapsed, |_, game| game.jumps.len() >= JUMP_TICK as usize)?;
        ours.update(elapsed, |_, game| game.jumps.len() >= THROW_TICK as usize)?;

        news.extend(ours.effects().iter().map(|event| (ours.frame() - 1, event.clone())));
        if let Some((predicted, corrected)) = ours.correction() {
            rollbacks.push(Rollback {
                predicted: predicted.clone(),
                corrected: corrected.clone(),
                restored: played_before - ours.stats().last_rollback,
                confirmed_before,
                confirmed_after: ours.confirmed_frame(),
                ours: ours.game().clone(),
                theirs: theirs.game().clone(),
            });
        }
    }

    // The captions tell this story, so a match that goes otherwise must not be drawn.
    let story: Vec<_> = news.iter().map(|(_, event)| (event.effect, event.status)).collect();
    let expected = [
        (Effect::Throw, EffectStatus::New),
        (Effect::Throw, EffectStatus::Confirmed),
        (Effect::Hit, EffectStatus::New),
        (Effect::Hit, EffectStatus::Cancelled),
    ];
    match <[Rollback; 1]>::try_from(rollbacks) {
        Ok([rollback]) if story == expected => Ok(Record { rollback, news }),
        _ => Err(format!("the duel should have one rollback that cancels a hit, but its effects are {story:?}").into()),
    }
}
