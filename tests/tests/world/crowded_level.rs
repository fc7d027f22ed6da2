//! A seeded soak of characters among lifts, turning platforms, debris and each other. `DETSIM_SEEDS` runs more seeds.

use crate::dimension::*;
use crate::support::*;

const TICKS: u64 = 300;
const PLAYERS: usize = 6;
const WALK: i32 = 240;
const JUMP: i32 = 420;
/// No point of any platform is faster, in px/s.
const PLATFORM_SPEED: i32 = 180;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("DETSIM_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(6)
}

/// A player's shape, `inset` px smaller all round.
fn figure(player: usize, inset: Fx) -> Shape {
    let size = xy(20, 40) + Vect::unit(2) * fx!(20) - Vect::splat(inset * 2);
    solid_of_kind([0, 2, 0, by_dimension(0, 4)][player % 4], size)
}

/// A box that is 60 px deep in 3D.
fn slab(width: impl Into<Fx>, height: i32) -> Shape {
    solid_of_kind(0, xy(width, height) + Vect::unit(2) * fx!(60))
}

#[derive(Clone)]
struct Game {
    world: World,
    players: [CharacterId; PLAYERS],
    /// With the velocity that each has in the first half of its period, and whether the game moves it by hand.
    lifts: Vec<(RigidBodyId, Vect, bool)>,
    seed: u64,
}

#[derive(Clone, Copy)]
struct Input {
    speed: i32,
    jumps: bool,
    is_paused: bool,
    freezes: bool,
}

impl Game {
    fn new(seed: u64, has_debris: bool, creation: [usize; PLAYERS]) -> Outcome<Self> {
        let (mut world, mut rng) = (empty(), Rng::new(seed));
        let level = |body: StaticBody| body.collision_layer(3);
        for tile in -10..10 {
            let crack = *rng.pick(&[fx!(0), fx!(0.001), fx!(0.05), fx!(0.4)]).unwrap();
            world.add(level(StaticBody::new(slab(fx!(50) - crack, 40)).at(tile * 50 + 25, 20)))?;
        }
        for side in [-1, 1] {
            world.add(level(StaticBody::new(slab(40, 2000)).at(side * 520, -900)))?;
            let ledge = Shape::polygon([(0, 0), (side * 90, 0), (side * 90, rng.int(20..70)), (side * 2, 3)]);
            world.add(level(StaticBody::new(ledge).at(side * 410, -rng.int(30..110))))?;
        }
        let mut lifts = Vec::new();
        for (index, x) in [-280, -20, 260].into_iter().enumerate() {
            let velocity = xy(rng.int(-80..81), -rng.int(0..150));
            let deck = if index == 1 { one_way(slab(110, 8)) } else { CollisionShape::new(slab(110, 8)) };
            let lift = RigidBody::empty().child(deck).kinematic().at(x, -rng.int(4..30)).collision_layer(3);
            lifts.push((world.add(lift)?, velocity, rng.int(0..2) == 0));
        }
        for x in [-150, 130] {
            let spin = about_z(Fx::from_ratio(rng.int(-20..21), 10));
            let wheel = RigidBody::new(slab(120, 10)).kinematic().at(x, -rng.int(115..150)).angular_velocity(spin);
            world.add(wheel.collision_layer(3))?;
        }
        let places: Vec<_> = (0..PLAYERS as i32)
            .map(|player| xy([-280, -20, 260][player as usize / 2], -60 - 45 * (player % 2)))
            .collect();
        let mut players = [None; PLAYERS];
        for player in creation {
            let body = character(figure(player, Fx::ZERO)).position(places[player]).step_height(6).floor_snap_length(4);
            let mass = if player % 3 == 0 { fx!(60) } else { Fx::ZERO };
            players[player] = Some(world.add(body.configure(|own| (own.mass, own.push_force) = (mass, mass * 300)))?);
        }
        for _ in 0..if has_debris { 14 } else { 0 } {
            let size = xy(rng.int(5..30), rng.int(5..30)) + Vect::unit(2) * fx!(20);
            let piece = RigidBody::new(solid_of_kind(rng.int(0..3), size)).at(rng.int(-380..380), -rng.int(200..500));
            world.add(piece.mass(Fx::from_ratio(rng.int(1..100), 10)).plane_lock(true))?;
        }
        Ok(Self { world, players: players.map(Option::unwrap), lifts, seed })
    }

    /// Each input lasts a while. Those on top of the first stacks mostly stand still.
    fn input(&self, player: usize) -> Input {
        let tick = self.world.tick();
        let mut rng = Rng::new((self.seed << 32) | (((tick + player as u64 * 3) / 20) << 8) | player as u64);
        let speed = if tick < 40 || rng.int(0..3) < 1 + player as i32 % 2 { 0 } else { rng.int(-WALK..WALK + 1) };
        let (whim, moment) = (rng.int(0..8), rng.int(0..20) as u64 == tick % 20);
        Input { speed, jumps: whim < 3 && moment, is_paused: whim == 3, freezes: whim == 4 && moment }
    }

    fn tick(&mut self, order: [usize; PLAYERS]) -> Outcome {
        let sign = if self.world.tick() % 120 < 60 { 1 } else { -1 };
        for &(lift, velocity, is_by_hand) in &self.lifts {
            let mut lift = self.world.rigid_body_mut(lift)?;
            if is_by_hand { lift.translate(velocity * sign / 60)? } else { lift.set_linear_velocity(velocity * sign)? }
        }
        let inputs: Vec<_> = (0..PLAYERS).map(|player| self.input(player)).collect();
        for (id, input) in order.map(|player| (self.players[player], inputs[player])) {
            let mut body = self.world.character_mut(id)?;
            if input.freezes {
                body.set_hit_stop(12);
            }
            if input.jumps && body.is_on_floor() && !body.is_frozen() {
                body.set_velocity(xy(0, -JUMP))?;
            }
            if !input.is_paused {
                walk(&mut self.world, id, input.speed);
            }
        }
        self.world.step();
        Ok(())
    }

    fn places(&self) -> [Vect; PLAYERS] {
        self.players.map(|id| self.world.place(id))
    }

    fn stands_on(&self, upper: usize, lower: usize) -> bool {
        let floor = self.world.character(self.players[upper]).unwrap().floor();
        let is_on_top = self.places()[lower].y - self.places()[upper].y > fx!(35);
        is_on_top && floor.is_some_and(|floor| floor.collider.body == NodeId::from(self.players[lower]))
    }
}

const FORWARDS: [usize; PLAYERS] = [0, 1, 2, 3, 4, 5];
const BACKWARDS: [usize; PLAYERS] = [5, 4, 3, 2, 1, 0];

#[test]
fn no_character_is_inside_geometry_or_flung() -> Outcome {
    let (mut crushed, mut carried) = (0, 0);
    for seed in seeds() {
        let mut game = Game::new(seed, true, FORWARDS)?;
        let (mut found, mut was_crushed) = (Vec::new(), [false; PLAYERS]);
        for tick in 0..TICKS {
            let before = game.places();
            let falls = game.players.map(|id| game.world.character(id).unwrap().velocity().y.max(Fx::ZERO));
            game.tick(FORWARDS)?;
            for (player, &id) in game.players.iter().enumerate() {
                let (body, blame) = (game.world.character(id)?, format!("seed {seed}, tick {tick}, player {player}"));
                let pose = body.global_transform().pose();
                game.world.intersect_shape(&figure(player, fx!(0.1)), pose, all().collision_mask(2), &mut found)?;
                found.retain(|&other| other != NodeId::from(game.lifts[1].0));
                assert!(found.is_empty() || body.is_crushed(), "{blame} is in {found:?} at {:?}", pose.position);
                assert!(pose.position.y < fx!(-5) && pose.position.x.abs() < fx!(500), "{blame} left the level");

                // Its own jump and walk, those of one below it, a platform, and a step or a squeeze.
                let moved = (pose.position - before[player]).length() * 60;
                let most = falls[player] + 2 * (JUMP + WALK) + PLATFORM_SPEED;
                assert!(moved < most || was_crushed[player], "{blame} moved at {moved}");
                assert!(-body.velocity().y < fx!(2) * JUMP + PLATFORM_SPEED, "{blame} rises at {:?}", body.velocity());
                assert!(body.platform_velocity().x.abs() < fx!(2) * WALK + PLATFORM_SPEED, "{blame} is carried off");
                was_crushed[player] = body.is_crushed();
                crushed += u64::from(body.is_crushed());
                carried += u64::from(body.platform_velocity() != Vect::ZERO);
            }
        }
    }
    let samples = seeds().end * TICKS * PLAYERS as u64;
    assert!(crushed < samples / 20 && carried > samples / 5, "crushed {crushed}, carried {carried} of {samples}");
    Ok(())
}

#[test]
fn the_order_of_creation_changes_nothing() -> Outcome {
    for seed in seeds() {
        let [mut first, mut second] = [Game::new(seed, false, FORWARDS)?, Game::new(seed, false, BACKWARDS)?];
        for tick in 0..TICKS {
            first.tick(FORWARDS).and(second.tick(FORWARDS))?;
            for (player, (one, other)) in first.places().into_iter().zip(second.places()).enumerate() {
                assert!(
                    (one - other).max_norm() < TINY,
                    "seed {seed}, tick {tick}, player {player}: {one:?}, {other:?}"
                );
            }
        }
    }
    Ok(())
}

/// Of two who walk into each other, the first to move gets the room. All others must not depend on the order.
#[test]
fn the_order_of_moves_changes_nothing_for_loners_and_stacks() -> Outcome {
    let mut stacked = 0;
    for seed in seeds() {
        let mut game = Game::new(seed, false, FORWARDS)?;
        for tick in 0..TICKS {
            let (before, mut twin) = (game.clone(), game.clone());
            game.tick(FORWARDS).and(twin.tick(BACKWARDS))?;
            let is_near = |a: usize, b: usize| {
                let apart = before.places()[a] - before.places()[b];
                a != b && apart.x.abs() < fx!(40) && apart.y.abs() < fx!(75)
            };
            let is_stacked = |a: usize, b: usize| {
                let is_crushed = |own: usize| before.world.character(before.players[own]).unwrap().is_crushed();
                (before.stands_on(a, b) || before.stands_on(b, a)) && !is_crushed(a) && !is_crushed(b)
            };
            let is_at_peace = |own| (0..PLAYERS).all(|other| !is_near(own, other) || is_stacked(own, other));
            for player in (0..PLAYERS)
                .filter(|&own| (0..PLAYERS).all(|other| is_at_peace(other) || own != other && !is_near(own, other)))
            {
                let [one, other] = [&game, &twin]
                    .map(|own| (own.places()[player], own.world.character(own.players[player]).unwrap().velocity()));
                assert_eq!(one, other, "seed {seed}, tick {tick}, player {player}");
                stacked += u64::from((0..PLAYERS).any(|other| before.stands_on(player, other)));
            }
        }
    }
    assert!(stacked > seeds().end * 50, "only {stacked} samples were stacked");
    Ok(())
}
