//! What holds over random levels and random calls. Set `DETSIM_SEEDS` to try more of them.

use std::collections::BTreeSet;
use std::panic::catch_unwind;

use crate::dimension::*;
use detsim::scene::{self, Scene};
use detsim::snapshot::{Changes, diff};

use crate::calls::Game;
use crate::support::{Drive, REST, by_dimension, xy};

const TICKS: u32 = REST * 2 + 70;

pub fn seeds(usual: u64) -> u64 {
    std::env::var("DETSIM_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn for_each_game(check: fn(Game)) {
    for seed in 0..seeds(by_dimension(24, 5)) {
        assert!(catch_unwind(|| check(Game { seed, ..Game::default() })).is_ok(), "seed {seed} fails");
    }
}

#[track_caller]
pub fn assert_same(left: &World, right: &World) {
    if left.state_hash() != right.state_hash() {
        let fields: Vec<_> =
            diff(&left.to_value(), &right.to_value()).iter().take(6).map(ToString::to_string).collect();
        panic!("the worlds differ at tick {}: {fields:#?}", left.tick());
    }
}

/// Plays a game twice, and lets `meddle` at the second world before each tick.
fn assert_changes_nothing(game: Game, mut meddle: impl FnMut(&mut World)) {
    let (mut plain, mut meddled) = (game.level(), game.level());
    for _ in 0..TICKS {
        meddle(&mut meddled);
        assert_eq!(game.tick(&mut plain), game.tick(&mut meddled), "at tick {}", plain.tick());
        assert_same(&plain, &meddled);
    }
}

#[test]
fn restoring_after_a_misprediction_equals_never_having_rolled_back() {
    for_each_game(|game| {
        let (wrong, mut saved) = (Game { seed: !game.seed, ..game }, Snapshot::new(&World::default()));
        assert_changes_nothing(game, |world| {
            saved.save(world);
            (0..world.tick() % 3).for_each(|_| _ = wrong.tick(world));
            wrong.make_calls(world, 2);
            saved.restore(world);
        });
    });
}

fn reload_now_and_then(world: &mut World) {
    if world.tick() % 10 == 3 {
        *world = World::from_bytes(&world.to_bytes()).unwrap();
    }
}

#[test]
fn bytes_always_load_and_continue_identically() {
    for_each_game(|game| assert_changes_nothing(game, reload_now_and_then));
}

#[test]
fn a_joiner_that_is_sent_the_changes_to_its_level_continues_identically() {
    for_each_game(|game| {
        let (senders_level, joiners_level) = (game.level(), game.level());
        assert_changes_nothing(game, |world| {
            if world.tick() % 10 == 3 {
                *world = Changes::read(&Changes::write(world, Some(&senders_level)), &joiners_level).unwrap();
            }
        });
    });
}

#[test]
fn a7_the_spatial_index_changes_no_result() {
    for_each_game(|game| assert_changes_nothing(game, |world| world.set_spatial_index(false)));
}

#[test]
fn the_portable_back_end_equals_the_fastest() {
    for_each_game(|game| assert_changes_nothing(game, |world| world.set_simd(Simd::Portable)));
}

#[test]
fn extreme_values_neither_panic_nor_desync() {
    for_each_game(|game| {
        assert_changes_nothing(Game { extreme: true, ..game }, |world| {
            reload_now_and_then(world);
            world.set_simd(Simd::Portable);
            world.set_spatial_index(world.tick() % 2 == 0);
        });
    });
}

#[test]
fn a8_a_shifted_scene_gives_shifted_results() {
    for_each_game(|game| {
        let shift = xy(7_000_001, fx!(-3000000.25)) + Vect::unit(2) * fx!(5000000.5);
        let games = [Vect::ZERO, shift].map(|origin| Game { origin: Some(origin), ..game });
        let [mut here, mut there] = games.map(Game::level);
        for tick in 1..=TICKS {
            assert_eq!(games[0].tick(&mut here), games[1].tick(&mut there), "at tick {tick}");
            // A body can be flung to the end of the world, which does not shift with the scene.
            if here.nodes().any(|id| here.place(id).max_norm() > limits::MAX_POSITION / 1000) {
                return;
            }
            for id in here.nodes().filter(|&id| here.joint(id).is_err()) {
                let pose = |world: &World| world.node(id).unwrap().global_transform().pose();
                assert_eq!(pose(&here).translated(shift), pose(&there), "{id} at tick {tick}");
            }
        }
    });
}

#[test]
fn s8_enters_and_exits_alternate_and_agree_with_the_lists() {
    for_each_game(|game| {
        let (mut world, mut inside) = (game.level(), BTreeSet::new());
        // A receiver that is disabled hears no exits, so the game forgets what it had heard.
        let game = Game { never_disables: true, ..game };
        for tick in 1..=TICKS {
            for signal in game.tick(&mut world).signals {
                let alternates = match signal {
                    Signal::BodyEntered { node, other } | Signal::AreaEntered { node, other } => {
                        inside.insert((node, other, None))
                    }
                    Signal::BodyExited { node, other } | Signal::AreaExited { node, other } => {
                        inside.remove(&(node, other, None))
                    }
                    Signal::ShapeEntered { node, other, shape, other_shape } => {
                        inside.contains(&(node, other, None))
                            && inside.insert((node, other, Some([shape, other_shape])))
                    }
                    Signal::ShapeExited { node, other, shape, other_shape } => {
                        inside.contains(&(node, other, None))
                            && inside.remove(&(node, other, Some([shape, other_shape])))
                    }
                    _ => true,
                };
                assert!(alternates, "{signal:?} at tick {tick}");
            }
            for id in world.nodes() {
                let heard = inside.iter().filter(|(node, _, shapes)| *node == id && shapes.is_none());
                let mut listed = BTreeSet::new();
                if let Ok(area) = world.area(id) {
                    listed.extend(area.overlapping_bodies().chain(area.overlapping_areas()));
                } else if let Ok(body) = world.rigid_body(id) {
                    listed.extend(body.colliding_bodies());
                }
                assert_eq!(heard.map(|(_, other, _)| *other).collect::<BTreeSet<_>>(), listed, "{id} at tick {tick}");
            }
        }
    });
}

#[test]
fn s3_areas_list_what_a_fresh_search_finds() {
    for_each_game(|game| {
        let mut world = game.level();
        for tick in 1..=TICKS {
            game.tick(&mut world);
            let mut afresh = world.clone();
            let areas: Vec<AreaId> = world.nodes().filter(|&id| world.area(id).is_ok()).map(Into::into).collect();
            for &area in &areas {
                // An edit makes the next step search again, where it would have kept the pairs that did not move.
                (0..2).for_each(|_| afresh.area_mut(area).unwrap().configure(|own| own.monitoring ^= true).unwrap());
            }
            world.step();
            afresh.step();
            areas.iter().filter(|&&area| world.contains(area)).for_each(|&area| {
                assert_eq!(world.overlaps(area), afresh.overlaps(area), "{area:?} in round {tick}");
            });
        }
    });
}

#[test]
fn adding_a_body_whose_owner_has_been_freed_is_refused_and_changes_nothing() {
    for_each_game(|game| {
        let mut world = game.level();
        let gone = world.nodes().last().unwrap();
        world.free(gone).unwrap();
        // It may take the freed slot, and is no owner for that.
        world.add(Node::new()).unwrap();
        let before = world.clone();
        assert_eq!(world.add(Node::new().child(Area::empty().owner(gone))).err(), Some(Error::StaleNode(gone)));
        assert_same(&before, &world);
    });
}

fn through_a_scene(world: &World) -> World {
    let text = scene::save(world);
    let loaded = Scene::<Dim>::parse(&text).unwrap().into_world();
    let again = scene::save(&loaded);
    assert_eq!(text.lines().zip(again.lines()).find(|(first, second)| first != second), None);
    assert_eq!(text, again);
    loaded
}

#[test]
fn a_scene_saved_at_any_tick_saves_again_to_the_same_text() {
    for_each_game(|game| {
        for game in [game, Game { extreme: true, ..game }] {
            let mut world = game.level();
            for _ in 0..4 {
                (0..15).for_each(|_| _ = game.tick(&mut world));
                game.make_calls(&mut world, 10);
                through_a_scene(&world);
            }
        }
    });
}

#[test]
fn a_world_that_was_only_built_keeps_its_hash_through_a_scene() {
    for_each_game(|game| {
        let game = Game { builds_only: true, ..game };
        let mut world = game.level();
        assert_same(&world, &through_a_scene(&world));
        game.make_calls(&mut world, 80);
        assert_same(&world, &through_a_scene(&world));
    });
}
