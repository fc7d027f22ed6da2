//! Replays that the demo recorded with simulation version 1 open, and play to their end under today's rules.

use detsim::rollback::{Game, Playback, Replay, ReplayError};
use detsim_games::fighter::{Action, Bout};
use detsim_games::platformer::Platformer;
use detsim_games::{Pad, Rules};

const KEYFRAME: u32 = 600;

/// Returns the game as it is at the end.
fn play<G: Game>(file: &[u8]) -> G {
    let mut playback = Playback::<G>::new(Replay::from_bytes(file).unwrap()).unwrap();
    loop {
        match playback.step() {
            Ok(true) | Err(ReplayError::Diverged { frame: KEYFRAME }) => {}
            Ok(false) => break,
            Err(error) => panic!("{error}"),
        }
    }
    assert!(playback.frame() > KEYFRAME && playback.frame() == *playback.replay().frames().end());
    playback.game().clone()
}

#[test]
fn a_stored_bout_plays_and_its_fighters_can_grab() {
    let mut bout = play::<Bout>(include_bytes!("fixtures/1/fighter.replay"));
    let is_anyone_held = (0..600).any(|tick| {
        let way = bout.world.body(bout.fighters[0].body).unwrap().facing().sign();
        let grabs = tick % 60 == 59;
        bout.tick(&[Pad { a: grabs, b: grabs, ..Pad::towards(way, 0) }, Pad::default()], &mut |_| {}).unwrap();
        bout.fighters[1].action == Action::Held
    });
    assert!(is_anyone_held);
}

#[test]
fn a_stored_race_plays_in_its_own_level() {
    let game = play::<Platformer>(include_bytes!("fixtures/1/platformer.replay"));
    assert!(game.ropes().is_empty() && game.scores().iter().any(|&coins| coins > 0));
}
