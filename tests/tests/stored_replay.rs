//! The first release's replay of a game with physics opens whole and plays, whatever the simulation version.
//!
//! The game's fields, its tick and the script of inputs are those of the recording, so none of them may change.

use detsim::d2::{Fx, Vector};
use detsim::physics::{Dimension, RigidBodyId, World};
use detsim::rollback::{Game, GameError, Playback, Replay, ReplayError, Tick};
use detsim::snapshot::{SIMULATION_VERSION, State};
use detsim::{d2, d3};

const FILE: &[u8] = include_bytes!("../fixtures/1/pits.replay");
const KEYFRAMES: [u32; 3] = [0, 600, 1200];
const LAST_FRAME: u32 = 1230;

/// A sideways push, and a jump.
type Input = (i8, bool);

fn scripted_input(frame: u32, player: u32) -> Input {
    let push = (frame / (7 + 4 * player) * 37 + 11 * player) % 201;
    ((push as i32 - 100) as i8, frame % (53 + 18 * player) == 20)
}

/// What a game can see of a body.
#[derive(Clone, Debug, PartialEq, State)]
struct Sighting<V, R, A> {
    position: V,
    rotation: R,
    linear_velocity: V,
    angular_velocity: A,
    is_sleeping: bool,
    touching: u32,
}

/// Bodies between walls. It keeps what the recording release saw of them, to compare a loaded world with.
#[derive(Clone, State)]
struct Pit<W, S> {
    world: W,
    bodies: Vec<RigidBodyId>,
    seen: Vec<S>,
}

type SightingIn<D> = Sighting<<D as Dimension>::Vector, <D as Dimension>::Rotation, <D as Dimension>::Angular>;

impl<D: Dimension> Pit<World<D>, SightingIn<D>> {
    fn look(&self) -> Result<Vec<SightingIn<D>>, GameError> {
        let look_at = |&id| {
            let body = self.world.rigid_body(id)?;
            Ok(Sighting {
                position: body.position(),
                rotation: body.global_transform().rotation,
                linear_velocity: body.linear_velocity(),
                angular_velocity: body.angular_velocity(),
                is_sleeping: body.is_sleeping(),
                touching: body.colliding_bodies().count() as u32,
            })
        };
        self.bodies.iter().map(look_at).collect()
    }

    /// Each player kicks one body.
    fn advance(&mut self, kicks: impl Iterator<Item = D::Vector>) -> Result<(), GameError> {
        for (&id, kick) in self.bodies.iter().zip(kicks) {
            let mut body = self.world.rigid_body_mut(id)?;
            body.set_linear_velocity(body.linear_velocity() + kick)?;
        }
        self.world.step();
        while self.world.next_signal().is_some() {}
        self.seen = self.look()?;
        Ok(())
    }

    fn assert_is_as_recorded(&self, frame: u32) {
        assert_eq!((self.world.tick(), self.bodies.len()), (frame.into(), 4));
        assert_eq!(self.look().unwrap(), self.seen, "at frame {frame}");
        let is_moving = self.seen.iter().any(|body| body.linear_velocity != D::Vector::ZERO);
        let is_touching = self.seen.iter().any(|body| body.touching > 0);
        assert_eq!(is_moving && is_touching, frame > 0, "at frame {frame}");
    }
}

#[derive(Clone, State)]
struct Pits {
    flat: Pit<d2::World, SightingIn<d2::D2>>,
    solid: Pit<d3::World, SightingIn<d3::D3>>,
}

impl Game for Pits {
    type Input = Input;
    /// Each player's input, since a replay gives its inputs only to the game.
    type Effect = Input;

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        let kicks = || tick.inputs().map(|(push, jumps)| (Fx::from(i32::from(push)), i32::from(jumps)));
        self.flat.advance(kicks().map(|(push, jump)| d2::vec2(push / 2, -300 * jump)))?;
        self.solid.advance(kicks().map(|(push, jump)| d3::vec3(push / 200, 3 * jump, 0)))?;
        tick.inputs().for_each(|input| tick.emit(input));
        Ok(())
    }
}

fn playback() -> Playback<Pits> {
    Playback::new(Replay::from_bytes(FILE).unwrap()).unwrap()
}

#[test]
fn it_opens_and_every_keyframe_loads_whole() {
    let replay = Replay::from_bytes(FILE).unwrap();
    assert_eq!((replay.format_version(), replay.simulation_version(), replay.game_version()), (1, 1, "pits 1"));
    assert_eq!((replay.players(), replay.tick_rate(), replay.frames()), (2, 60, 0..=LAST_FRAME));
    assert!(replay.is_finished());
    assert_eq!(replay.keyframes().map(|(frame, _)| frame).collect::<Vec<_>>(), KEYFRAMES);
    for (frame, state) in replay.keyframes() {
        let game = Pits::from_bytes(state).unwrap();
        game.flat.assert_is_as_recorded(frame);
        game.solid.assert_is_as_recorded(frame);
    }
}

#[test]
fn it_gives_every_input_and_diverges_only_where_the_game_differs_from_a_keyframe() {
    let mut playback = playback();
    let mut expected = playback.game().clone();
    for frame in 0..LAST_FRAME {
        let inputs = [0, 1].map(|player| scripted_input(frame, player));
        expected.advance(&mut Tick::new(frame, inputs.map(Some))).unwrap();
        let keyframe = playback.replay().keyframes().find(|&(start, _)| start == frame + 1);
        let stored = keyframe.map(|(_, state)| Pits::from_bytes(state).unwrap());
        match stored.filter(|stored| stored.state_hash() != expected.state_hash()) {
            Some(stored) => {
                assert!(matches!(playback.step(), Err(ReplayError::Diverged { frame: at }) if at == frame + 1));
                expected = stored;
            }
            None => assert!(playback.step().unwrap()),
        }
        assert_eq!((playback.frame(), playback.effects()), (frame + 1, &inputs[..]));
        assert_eq!(playback.game().state_hash(), expected.state_hash());
    }
    assert!(!playback.step().unwrap());
}

#[test]
fn it_seeks_to_any_frame_and_verifies_under_its_own_simulation_version() {
    let mut playback = playback();
    for frame in [LAST_FRAME, 30, 600, 615, 0] {
        playback.seek(frame).unwrap();
        assert_eq!((playback.frame(), playback.game().flat.world.tick()), (frame, frame.into()));
    }
    if playback.replay().simulation_version() == SIMULATION_VERSION {
        playback.verify().unwrap();
    }
}
