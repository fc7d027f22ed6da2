//! A race for coins. Up or A jumps, down drops through a ledge or dives, B in the air pounds the ground, and C holds
//! on to a rope.

mod bot;
pub mod level;
mod rope;
mod runner;

pub use bot::Bot;
use detsim::d2::*;
use level::{BRICK, Layout};
pub use rope::{HANDS, Rope};
pub use runner::Runner;

use crate::{Effect, EffectKind, Outcome, Pad, Rules};

const COINS_AT_ONCE: usize = 6;
const BRICK_REGROWTH_TICKS: u64 = 8 * 60;

/// Where a brick was.
#[derive(Clone, State)]
struct Hole {
    grid: NodeId,
    cell: [i32; 2],
    center: Vec2,
    tile: u16,
    regrows_at: u64,
}

/// The whole state of the game.
#[derive(Clone, State)]
pub struct Platformer {
    /// The level and all that is in it.
    pub world: World,
    /// In player order.
    pub runners: Vec<Runner>,
    coins: Vec<AreaId>,
    holes: Vec<Hole>,
    layout: Layout,
    rng: Rng,
}

impl Platformer {
    /// Where the coins are.
    pub fn coin_positions(&self) -> impl Iterator<Item = Vec2> {
        self.coins.iter().filter_map(|&coin| Some(self.world.area(coin).ok()?.position()))
    }

    /// The ropes of the level.
    pub fn ropes(&self) -> &[Rope] {
        &self.layout.ropes
    }

    /// Adds coins at random free spots, away from the players, until there are enough.
    fn replace_coins(&mut self) -> Result<(), Error> {
        while self.coins.len() < COINS_AT_ONCE {
            let runners = self.runners.iter().filter_map(|runner| Some(self.world.node(runner.body).ok()?.position()));
            let taken: Vec<Vec2> = self.coin_positions().chain(runners).collect();
            let is_free = |spot: &&Vec2| taken.iter().all(|other| other.distance_to(**spot) > fx!(50));
            let free: Vec<&Vec2> = self.layout.coin_spots.iter().filter(is_free).collect();
            let Some(&&spot) = self.rng.pick(&free) else { break };
            self.coins.push(self.world.add(Area::new(Shape::circle(9)).position(spot).collision_mask(level::PLAYERS))?);
        }
        Ok(())
    }

    /// Breaks a brick that a player's head or pound has just met.
    fn break_brick(&mut self, player: usize, emit: &mut dyn FnMut(Effect)) -> Result<(), Error> {
        let runner = &self.runners[player];
        let breaks = |hit: &&SlideCollision| {
            hit.collider.data == BRICK && (hit.normal.y > fx!(0.5) || runner.is_pounding && hit.normal.y.is_negative())
        };
        let body = self.world.character(runner.body)?;
        let Some(struck) = body.slide_collisions().iter().find(breaks).map(|hit| hit.collider) else { return Ok(()) };
        let regrows_at = self.world.tick() + BRICK_REGROWTH_TICKS;
        let mut shape = self.world.collision_shape_mut(struck.shape)?;
        let Some(grid) = shape.grid() else { return Ok(()) };
        let cell = grid.cell_of_index(struck.index);
        let center = shape.global_position() + vec2(2 * cell[0] + 1, 2 * cell[1] + 1).scaled(grid.cell_size()) / 2;
        self.holes.push(Hole { grid: struck.shape, cell, center, tile: grid.cell(cell), regrows_at });
        emit(Effect::flat(EffectKind::Debris, player, center));
        shape.set_cell(cell, 0)
    }

    /// Puts back the oldest brick once it is due and nothing is in its way.
    fn regrow_brick(&mut self) -> Result<(), Error> {
        if self.holes.first().is_none_or(|hole| hole.regrows_at > self.world.tick()) {
            return Ok(());
        }
        let (hole, mut inside) = (self.holes.remove(0), Vec::new());
        self.world.intersect_shape(
            &Shape::rectangle(22, 22),
            Pose::at(hole.center),
            QueryFilter::default(),
            &mut inside,
        )?;
        if inside.is_empty() {
            return self.world.collision_shape_mut(hole.grid)?.set_cell(hole.cell, hole.tile);
        }
        self.holes.push(hole);
        Ok(())
    }

    fn collect_coins(&mut self, emit: &mut dyn FnMut(Effect)) -> Result<(), Error> {
        while let Some(signal) = self.world.next_signal() {
            if let Signal::BodyEntered { node, other } = signal
                && let Some(coin) = self.coins.iter().position(|&coin| coin == node)
                && let Some(player) = self.runners.iter().position(|runner| runner.body == other)
            {
                self.runners[player].coins += 1;
                emit(Effect::flat(EffectKind::Coin, player, self.world.node(node)?.position()));
                self.world.free(self.coins.remove(coin))?;
            }
        }
        self.replace_coins()
    }
}

impl Rules for Platformer {
    const NAME: &str = "platformer";
    const MAX_PLAYERS: usize = 4;
    type Bot = Bot;

    fn new(players: usize, seed: u64) -> Outcome<Self> {
        crate::check_players::<Self>(players)?;
        let (mut world, layout) = level::load()?;
        world.set_simd(Simd::from_env());
        let spawns = layout.spawns.iter().take(players).enumerate();
        let runners =
            spawns.map(|(player, &spot)| Runner::spawn(&mut world, player, spot)).collect::<Result<_, _>>()?;
        let mut game = Self { world, runners, coins: Vec::new(), holes: Vec::new(), layout, rng: Rng::new(seed) };
        game.replace_coins()?;
        Ok(game)
    }

    fn tick(&mut self, pads: &[Pad], emit: &mut dyn FnMut(Effect)) -> Outcome {
        // Platforms move first, so that their riders do not lag.
        self.layout.lifts.iter().try_for_each(|lift| lift.advance(&mut self.world))?;
        self.regrow_brick()?;
        for (player, &pad) in pads.iter().enumerate().take(self.runners.len()) {
            let feet = self.world.node(self.runners[player].body)?.position() + vec2(0, 17);
            if let Some(kind) = self.runners[player].advance(&mut self.world, pad, &self.layout.ropes)? {
                emit(Effect::flat(kind, player, feet));
            }
            self.break_brick(player, emit)?;
        }
        self.world.step();
        Ok(self.collect_coins(emit)?)
    }

    fn scores(&self) -> Vec<u32> {
        self.runners.iter().map(|runner| runner.coins).collect()
    }

    fn bot(player: usize, seed: u64) -> Bot {
        Bot::new(player, seed)
    }

    fn bot_input(&self, bot: &mut Bot) -> Pad {
        bot.pad(self)
    }
}
