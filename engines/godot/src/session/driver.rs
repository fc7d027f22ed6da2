//! What decides which ticks to play: a network session, a sync test or a replay.

use std::time::Duration;

use detsim::d2::{Clock, Fx};
use detsim::rollback::{
    EffectEvent, LinkConditions, Mismatch, MismatchSubject, Playback, Session, SessionError, SessionOptions,
    SessionStatus, SimulatedLink, SyncTest, Transport,
};
use detsim::snapshot::State;

use super::stand_in::StandIn;
use crate::mistake::{Mistake, Outcome};
use crate::state::{Controls, Effect, MatchState};

/// How many ticks a sync test goes back after each one.
const SYNC_TEST_DEPTH: u8 = 8;

pub struct Network {
    pub session: Session<MatchState>,
    /// The simulated faults that its datagrams pass through, if any.
    link: Option<SimulatedLink>,
    stand_in: Option<Session<StandIn>>,
}

pub enum Driver {
    Network(Box<Network>),
    SyncTest { test: Box<SyncTest<MatchState>>, clock: Clock },
    Replay { playback: Box<Playback<MatchState>>, clock: Clock, has_ended: bool },
}

/// The effects of one update.
#[derive(Default)]
pub struct EffectNews {
    pub followed: Vec<EffectEvent<Effect>>,
    /// Those of a replay, each with its frame, which are certain at once.
    pub certain: Vec<(u32, Effect)>,
}

/// Why two machines refuse each other. Two hashes would tell a game's author nothing.
pub fn difference(mismatch: &Mismatch) -> String {
    match mismatch.subject {
        MismatchSubject::InitialState => {
            "its match starts differently. Both need the same scene, the same values in state \
            variables, and the same input_actions, input_values, random_seed and physics settings"
                .into()
        }
        _ => mismatch.to_string(),
    }
}

impl Driver {
    fn network(session: Session<MatchState>, link: Option<SimulatedLink>, stand_in: Option<Session<StandIn>>) -> Self {
        Self::Network(Box::new(Network { session, link, stand_in }))
    }

    pub fn offline(state: MatchState, options: SessionOptions) -> Outcome<Self> {
        Ok(Self::network(Session::offline(state, options)?, None, None))
    }

    pub fn online(
        state: MatchState,
        options: SessionOptions,
        transport: impl Transport,
        faults: Option<LinkConditions>,
    ) -> Outcome<Self> {
        let link = faults.map(|faults| SimulatedLink::new(faults, options.machine as u64));
        let session = match &link {
            Some(link) => Session::new(state, link.wrap(options.machine, transport), options)?,
            None => Session::new(state, transport, options)?,
        };
        Ok(Self::network(session, link, None))
    }

    /// Player 0 sits here, and the others at a stand-in on the far side of a simulated link.
    pub fn simulated(state: MatchState, mut options: SessionOptions, faults: LinkConditions) -> Outcome<Self> {
        if options.seats.len() < 2 {
            return Err(Mistake::new("a simulated link needs at least 2 players"));
        }
        options.seats = (0..options.seats.len()).map(|player| player.min(1)).collect();
        options.recovers_from_desyncs = false;
        let link = SimulatedLink::new(faults, 0);
        let mut far_options = options.clone();
        (options.machine, far_options.machine) = (0, 1);
        let stand_in = Session::new(StandIn(state.state_hash()), link.endpoint(1), far_options)?;
        Ok(Self::network(Session::new(state, link.endpoint(0), options)?, Some(link), Some(stand_in)))
    }

    pub fn sync_test(state: MatchState, tick_rate: u16) -> Self {
        Self::SyncTest { test: Box::new(SyncTest::new(state, SYNC_TEST_DEPTH)), clock: Clock::new(tick_rate) }
    }

    pub fn replay(playback: Playback<MatchState>) -> Self {
        Self::Replay {
            clock: Clock::new(playback.replay().tick_rate()),
            playback: Box::new(playback),
            has_ended: false,
        }
    }

    /// Plays the ticks that are due. `input` is asked for a local player's controls, once for each new tick.
    pub fn update(&mut self, elapsed: Duration, mut input: impl FnMut(usize) -> Controls) -> Outcome<EffectNews> {
        let mut news = EffectNews::default();
        match self {
            Self::Network(network) => {
                network.link.iter().for_each(|link| link.advance(elapsed));
                if let Some(stand_in) = &mut network.stand_in {
                    stand_in.update(elapsed, |player, _| input(player))?;
                }
                network.session.update(elapsed, |player, _| input(player)).map_err(|error| match error {
                    SessionError::Refused { machine, mismatch } => {
                        Mistake::new(format!("cannot play with machine {machine}: {}", difference(&mismatch)))
                    }
                    error => error.into(),
                })?;
                news.followed.extend_from_slice(network.session.effects());
            }
            Self::SyncTest { test, clock } => {
                clock.begin_frame(elapsed);
                while clock.next_tick() {
                    let controls: Vec<_> = (0..test.game().last_controls.len()).map(&mut input).collect();
                    news.followed.extend_from_slice(test.tick(&controls)?);
                }
            }
            Self::Replay { playback, clock, has_ended } => {
                clock.begin_frame(elapsed);
                while clock.next_tick() {
                    let frame = playback.frame();
                    *has_ended = !playback.step()?;
                    news.certain.extend(playback.effects().iter().map(|effect| (frame, effect.clone())));
                }
            }
        }
        Ok(news)
    }

    pub fn session(&self) -> Option<&Session<MatchState>> {
        if let Self::Network(network) = self { Some(&network.session) } else { None }
    }

    pub fn session_mut(&mut self) -> Outcome<&mut Session<MatchState>> {
        match self {
            Self::Network(network) => Ok(&mut network.session),
            _ => Err(Mistake::new("a sync test or a replay cannot do that")),
        }
    }

    /// A stand-in plays no game, so its hashes mean nothing.
    pub fn has_stand_in(&self) -> bool {
        matches!(self, Self::Network(network) if network.stand_in.is_some())
    }

    pub fn is_connecting(&self) -> bool {
        let is_waiting = |status| matches!(status, SessionStatus::Connecting | SessionStatus::Joining);
        self.session().is_some_and(|session| is_waiting(session.status()))
    }

    pub fn has_replay_ended(&self) -> bool {
        matches!(self, Self::Replay { has_ended: true, .. })
    }

    /// The newest state.
    pub fn state(&self) -> &MatchState {
        match self {
            Self::Network(network) => network.session.game(),
            Self::SyncTest { test, .. } => test.game(),
            Self::Replay { playback, .. } => playback.game(),
        }
    }

    pub fn frame(&self) -> u32 {
        self.state().world_2d.tick() as u32
    }

    /// The newest frame that no rollback goes behind.
    pub fn confirmed_frame(&self) -> u32 {
        match self {
            Self::Network(network) => network.session.confirmed_frame(),
            Self::SyncTest { .. } => self.frame().saturating_sub(SYNC_TEST_DEPTH.into()),
            Self::Replay { .. } => self.frame(),
        }
    }

    pub fn alpha(&self) -> Fx {
        match self {
            Self::Network(network) => network.session.alpha(),
            Self::Replay { has_ended: true, .. } => Fx::ONE,
            Self::SyncTest { clock, .. } | Self::Replay { clock, .. } => clock.alpha(),
        }
    }
}
