//! The rules. This file knows nothing of Bevy, and has no floats.

use bevy_detsim::HasWorld;
use detsim::d2::*;
use detsim::rollback::{Game, GameError, Tick};

/// Everything that a tick reads or writes. A body's `user_data` is the player that it belongs to.
#[derive(Clone, State)]
pub struct Hoops {
    world: World,
    players: [CharacterId; 2],
    /// Oldest first.
    balls: Vec<RigidBodyId>,
    pub score: [u32; 2],
}

impl Hoops {
    pub fn new() -> Result<Self, Error> {
        let mut world = World::default();
        world.add(StaticBody::new(Shape::polyline([(-300, -900), (-300, 180), (300, 180), (300, -900)])))?;
        world.add(StaticBody::new(Shape::polyline([(-45, -20), (-30, 40), (30, 40), (45, -20)])))?;
        world.add(Area::new(Shape::rectangle(50, 20)).at(0, 25).collision_mask(2))?;
        let player = |number, x| CharacterBody::new(Shape::capsule(14, 48)).at(x, 155).user_data(number);
        let players = [world.add(player(0, -200))?, world.add(player(1, 200))?];
        Ok(Self { world, players, balls: Vec::new(), score: [0; 2] })
    }

    /// Lobs a ball toward the middle.
    fn throw(&mut self, player: usize) -> Result<(), Error> {
        let hand = self.world.character(self.players[player])?.position() - vec2(0, 40);
        let velocity = vec2(-hand.x.signum() * 200, -620);
        let ball = RigidBody::new(Shape::circle(10)).position(hand).linear_velocity(velocity).bounce(fx!(0.5));
        self.balls.push(self.world.add(ball.collision_layer(2).collision_mask(3).user_data(player as u64))?);
        if self.balls.len() > 12 {
            self.world.free(self.balls.remove(0))?;
        }
        Ok(())
    }
}

impl Game for Hoops {
    /// Left (−1) or right (1), and throw.
    type Input = (i8, bool);
    /// Who has scored.
    type Effect = usize;

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        for (player, (way, throws)) in tick.inputs().enumerate() {
            let mut body = self.world.character_mut(self.players[player])?;
            body.set_velocity(vec2(i32::from(way.signum()) * 240, body.velocity().y + fx!(980) / 60))?;
            body.move_and_slide();
            if throws {
                self.throw(player)?;
            }
        }
        self.world.step();
        while let Some(signal) = self.world.next_signal() {
            if let Signal::BodyEntered { other: ball, .. } = signal {
                let scorer = self.world.node(ball)?.user_data() as usize;
                self.score[scorer] += 1;
                tick.emit(scorer);
                self.balls.retain(|&other| other != ball);
                self.world.queue_free(ball)?;
            }
        }
        Ok(())
    }

    /// The other player probably keeps running, but does not throw again at once.
    fn predict_input((way, _): Self::Input) -> Self::Input {
        (way, false)
    }
}

impl HasWorld for Hoops {
    type Dimension = D2;

    fn world(&self) -> &World {
        &self.world
    }
}
