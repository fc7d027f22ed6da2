//! The game of `docs/first-game.md`: two players over UDP.

use std::time::{Duration, Instant};

use detsim::d2::*;
use detsim::rollback::{EffectStatus, Game, GameError, Session, SessionOptions, Tick, UdpTransport};

/// The game's state: everything that a tick reads or writes.
#[derive(Clone, State)]
struct Football {
    world: World,
    players: [CharacterId; 2],
    ball: RigidBodyId,
    score: [u32; 2],
}

impl Football {
    /// Builds the walls and floor, two goals, the ball and the players. Units are pixels, and Y points down.
    fn new() -> Result<Self, Error> {
        let mut world = World::default();
        world.add(StaticBody::new(Shape::polyline([(-300, -900), (-300, 0), (300, 0), (300, -900)])))?;
        for (scorer, x) in [(0, 270), (1, -270)] {
            world.add(Area::new(Shape::rectangle(60, 120)).at(x, -60).collision_mask(2).user_data(scorer))?;
        }
        let ball = world.add(RigidBody::new(Shape::circle(12)).at(0, -12).bounce(fx!(0.6)).collision_layer(2))?;
        let player = |x| CharacterBody::new(Shape::capsule(14, 48)).at(x, -25);
        let players = [world.add(player(-100))?, world.add(player(200))?];
        Ok(Self { world, players, ball, score: [0; 2] })
    }
}

impl Game for Football {
    /// One player's controls: left (−1), still (0) or right (1), and whether to jump.
    type Input = (i8, bool);
    /// The number of the player who has scored.
    type Effect = usize;

    /// Plays one tick, which is 1/60 of a second.
    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        for (player, (direction, jumps)) in self.players.into_iter().zip(tick.inputs()) {
            let mut body = self.world.character_mut(player)?;
            let fall = if jumps && body.is_on_floor() { fx!(-450) } else { body.velocity().y + fx!(980) / 60 };
            body.set_velocity(vec2(i32::from(direction.signum()) * 240, fall))?;
            body.move_and_slide();
        }
        self.world.step();
        while let Some(signal) = self.world.next_signal() {
            // Only the goals report what enters them, and they notice only the ball.
            if let Signal::BodyEntered { node: goal, .. } = signal {
                let scorer = self.world.node(goal)?.user_data() as usize;
                self.score[scorer] += 1;
                tick.emit(scorer);
                let mut ball = self.world.rigid_body_mut(self.ball)?;
                ball.teleport(vec2(0, -200))?;
                ball.set_linear_velocity(Vec2::ZERO)?;
            }
        }
        Ok(())
    }
}

/// A bot that stands in for the keyboard. Both players run at the ball, and player 1 keeps jumping.
fn chase_the_ball(player: usize, game: &Football) -> (i8, bool) {
    let x = |id: NodeId| game.world.node(id).map_or(Fx::ZERO, |node| node.position().x);
    let to_ball = x(game.ball.into()) - x(game.players[player].into());
    (to_ball.signum().to_int() as i8, player == 1)
}

fn main() -> Result<(), GameError> {
    const LAST_FRAME: u32 = 300;
    let arguments: Vec<String> = std::env::args().collect();

    // Connect to the other player.
    let [_, player, listen, peer] = &arguments[..] else { return Err("usage: PLAYER LISTEN PEER".into()) };
    let player = usize::from(player == "1");
    let mut transport = UdpTransport::bind(listen)?;
    transport.add_peer(1 - player, peer.parse()?)?;
    let mut session = Session::new(Football::new()?, transport, SessionOptions::new(player, 2))?;

    // Play until both players have all the inputs up to the last frame.
    let mut last_update = Instant::now();
    while !session.has_delivered(LAST_FRAME) {
        std::thread::sleep(Duration::from_millis(8));
        let now = Instant::now();
        session.update(now - last_update, chase_the_ball)?;
        last_update = now;
        for goal in session.effects().iter().filter(|event| event.status == EffectStatus::Confirmed) {
            println!("player {} scores", goal.effect);
        }
        // A game would draw `session.game()` here.
    }
    println!("frame {LAST_FRAME}: {}", session.confirmed_hash(LAST_FRAME).ok_or("the frame is not confirmed")?);
    Ok(())
}
