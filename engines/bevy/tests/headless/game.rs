//! A game in either dimension, whose inputs spawn bodies, so that a wrong prediction spawns the wrong ones.

use std::cell::Cell;

use bevy_detsim::{BevyDimension, HasWorld};
use detsim::d2::{D2, Fx, NodeId, RigidBodyId, State, Vector, fx};
use detsim::d3::D3;
use detsim::physics::{Builder, World, kind};
use detsim::rollback::{Game, GameError, Tick};
use detsim::{d2, d3};

/// The script has no input from this frame on.
pub const LAST_INPUT: u32 = 100;
/// Besides the floor and the puck.
pub const MAX_BALLS: usize = 4;

pub trait Setting: BevyDimension {
    const METER: Fx;
    fn floor() -> Builder<Self, kind::Static>;
    fn ball(radius: Fx) -> Builder<Self, kind::Rigid>;
}

impl Setting for D2 {
    const METER: Fx = fx!(100);

    fn floor() -> d2::StaticBody {
        d2::StaticBody::new(d2::Shape::rectangle(4000, 100)).position(d2::vec2(0, 100))
    }

    fn ball(radius: Fx) -> d2::RigidBody {
        d2::RigidBody::new(d2::Shape::circle(radius))
    }
}

impl Setting for D3 {
    const METER: Fx = fx!(1);

    fn floor() -> d3::StaticBody {
        d3::StaticBody::new(d3::Shape::cuboid(40, 1, 40)).position(d3::vec3(0, -1, 0))
    }

    fn ball(radius: Fx) -> d3::RigidBody {
        d3::RigidBody::new(d3::Shape::sphere(radius))
    }
}

pub const IDLE: u8 = 0;
/// Drops a ball in each tick. So does the next, with a larger one.
pub const SMALL_BALL: u8 = 1;
pub const LARGE_BALL: u8 = 2;
/// Moves the puck along X, at 6 m/s.
pub const PUSH: u8 = 3;
/// Replaces the world, in which a large ball then has the id of the last world's first ball.
pub const NEW_ROUND: u8 = 4;
pub const FAIL: u8 = 5;
/// Leaves the world unstepped.
pub const FREEZE: u8 = 6;

/// A player's input. The two change at different frames, so each mispredicts the other.
pub fn script(player: usize, frame: u32) -> u8 {
    let moves = [SMALL_BALL, LARGE_BALL, IDLE, PUSH, IDLE, LARGE_BALL, SMALL_BALL, IDLE];
    if frame < LAST_INPUT { moves[(frame / [5, 7][player]) as usize % moves.len()] } else { IDLE }
}

thread_local! {
    /// How often this thread has cloned a game. Saving over a snapshot is no clone.
    pub static CLONES: Cell<u32> = const { Cell::new(0) };
}

#[derive(State)]
pub struct Range<D: Setting> {
    pub world: World<D>,
    /// Its `user_data` changes in every tick, and yet it must keep its entity.
    pub puck: RigidBodyId,
    /// Oldest first.
    pub balls: Vec<RigidBodyId>,
}

impl<D: Setting> Clone for Range<D> {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self { world: self.world.clone(), puck: self.puck, balls: self.balls.clone() }
    }
}

impl<D: Setting> Range<D> {
    pub fn new() -> Self {
        let mut world = World::default();
        world.add(D::floor()).unwrap();
        let puck = world.add(D::ball(D::METER / 10).kinematic().position(Self::along_x(5))).unwrap();
        Self { world, puck, balls: Vec::new() }
    }

    fn along_x(meters: i32) -> D::Vector {
        D::Vector::unit(0) * (D::METER * meters)
    }

    pub fn drop_ball(&mut self, player: usize, size: u8) -> NodeId {
        let place = Self::along_x(-1 - player as i32 * 3);
        let ball = D::ball(D::METER * i32::from(size) / 10).position(place).user_data(player as u64);
        let ball = self.world.add(ball).unwrap();
        self.balls.push(ball);
        if self.balls.len() > MAX_BALLS {
            self.world.free(self.balls.remove(0)).unwrap();
        }
        ball.into()
    }
}

impl<D: Setting> Game for Range<D> {
    type Input = u8;
    /// A ball was dropped.
    type Effect = NodeId;

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        for (player, input) in tick.inputs().enumerate() {
            match input {
                SMALL_BALL | LARGE_BALL => tick.emit(self.drop_ball(player, input)),
                PUSH => self.world.rigid_body_mut(self.puck)?.translate(Self::along_x(6) / Fx::from(60))?,
                NEW_ROUND => {
                    *self = Self::new();
                    self.drop_ball(player, LARGE_BALL);
                }
                FAIL => return Err("on purpose".into()),
                FREEZE => return Ok(()),
                _ => {}
            }
        }
        self.world.node_mut(self.puck)?.set_user_data(tick.frame().into());
        self.world.step();
        Ok(())
    }

    fn predict_input(last: u8) -> u8 {
        if last == NEW_ROUND { IDLE } else { last }
    }
}

impl<D: Setting> HasWorld for Range<D> {
    type Dimension = D;

    fn world(&self) -> &World<D> {
        &self.world
    }
}
