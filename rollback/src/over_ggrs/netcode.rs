//! Runs GGRS's sessions, and serves their requests.

use std::collections::VecDeque;
use std::time::Duration;

use detsim_fixmath::Fx;
use ggrs::{
    DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, InputStatus, P2PSession, PlayerType, SessionBuilder,
    SessionState, SpectatorSession,
};

use super::config::{Config, WireInput};
use super::exchange::{Exchange, Room};
use super::filter::to_bytes;
use crate::link::{Gauge, Links};
use crate::play::{InputSource, Netcode, Pace, Play};
use crate::timeline::{Event, Finding, Game, Ledger, PackedInput, SessionError, SessionOptions, SessionStatus};

/// Turns off GGRS's own timeout, which runs on the wall clock.
const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
/// The session applies its own window, which can change, before it asks for a frame. GGRS can decode packets that start
/// up to twice this far back, which must cover the 128 frames that a sender keeps.
const GGRS_WINDOW: usize = 64;
/// GGRS's queues hold 128 frames of inputs, and it drops a peer that is 128 behind with its acknowledgements.
const QUEUE_FRAMES: u32 = 120;
/// A spectator's holds 60.
const SPECTATOR_FRAMES: u32 = 59;
/// In plain mode, one frame in this many has a checksum.
const CHECKSUM_INTERVAL: u32 = 10;

pub(crate) fn check(options: &SessionOptions) -> Result<(), SessionError> {
    let rules = [
        (options.playing_machines() == 2, "GGRS needs the seats at exactly two machines; Session takes more"),
        (options.machine < 2 + options.ggrs_spectators, "with GGRS, ggrs_spectators must count every spectator"),
        (!options.recovers_from_desyncs, "recovers_from_desyncs needs a Session"),
    ];
    rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, broken)| Err(SessionError::InvalidOptions(broken)))
}

pub(crate) fn start<G: Game>(ledger: Ledger, links: Links) -> Result<Box<dyn Netcode<G>>, SessionError> {
    Ok(match links.is_plain() {
        true => Box::new(GgrsNetcode::<G, true>::new(ledger, links).map_err(failure)?),
        false => Box::new(GgrsNetcode::<G, false>::new(ledger, links).map_err(failure)?),
    })
}

fn failure(error: GgrsError) -> SessionError {
    SessionError::Protocol(error.to_string())
}

enum Role<C: ggrs::Config> {
    Player(Box<P2PSession<C>>),
    Spectator(Box<SpectatorSession<C>>),
}

struct GgrsNetcode<G: Game, const IS_PLAIN: bool> {
    role: Role<Config<G, IS_PLAIN>>,
    exchange: Exchange,
    /// What each frame that is not confirmed was played with, oldest first.
    played: VecDeque<Vec<PackedInput>>,
    /// What GGRS has been told, and the frame from which that may change again.
    delay: u32,
    delay_settles: u32,
    has_reported_desync: bool,
}

fn packed<G, const IS_PLAIN: bool>((input, status): (WireInput<G, IS_PLAIN>, InputStatus)) -> PackedInput {
    if status == InputStatus::Disconnected { PackedInput::ABSENT } else { input.0 }
}

impl<G: Game, const IS_PLAIN: bool> GgrsNetcode<G, IS_PLAIN> {
    fn new(ledger: Ledger, links: Links) -> Result<Self, GgrsError> {
        let (options, us) = (ledger.options.clone(), ledger.options.machine);
        let spectators = 2..if us == 0 { 2 + options.ggrs_spectators } else { 2 };
        let exchange = Exchange::new(ledger, links, [usize::from(us == 0)].into_iter().chain(spectators.clone()));
        let detection =
            if IS_PLAIN { DesyncDetection::On { interval: CHECKSUM_INTERVAL } } else { DesyncDetection::Off };
        let mut builder = SessionBuilder::new()
            .with_num_players(options.seats.len())?
            .with_fps(options.tick_rate.into())?
            .with_max_prediction_window(GGRS_WINDOW)
            .with_input_delay(options.input_delay as usize)
            .with_desync_detection_mode(detection)
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER);
        let role = if exchange.is_spectator() {
            Role::Spectator(Box::new(builder.start_spectator_session(0, exchange.mailbox.clone())))
        } else {
            let players =
                options.seats.iter().map(|&seat| if seat == us { PlayerType::Local } else { PlayerType::Remote(seat) });
            for (handle, kind) in players.chain(spectators.map(PlayerType::Spectator)).enumerate() {
                builder = builder.add_player(kind, handle)?;
            }
            Role::Player(Box::new(builder.start_p2p_session(exchange.mailbox.clone())?))
        };
        let (played, delay) = (VecDeque::new(), options.input_delay);
        Ok(Self { role, exchange, played, delay, delay_settles: 0, has_reported_desync: false })
    }

    fn is_running(&self) -> bool {
        let state = match &self.role {
            Role::Player(session) => session.current_state(),
            Role::Spectator(session) => session.current_state(),
        };
        state == SessionState::Running
    }

    /// Has GGRS read its mail. A spectator's frames go straight on to the ledger, which has more room.
    fn poll(&mut self) -> Result<(), SessionError> {
        let ledger = &mut self.exchange.ledger;
        match &mut self.role {
            Role::Player(session) => {
                session.poll_remote_clients();
                let desyncs = session.events().filter_map(|event| match event {
                    GgrsEvent::DesyncDetected { frame, addr, .. } => Some((frame as u32, addr)),
                    _ => None,
                });
                if let Some((frame, machine)) = desyncs.min()
                    && !std::mem::replace(&mut self.has_reported_desync, true)
                {
                    ledger.findings.push(Finding { frame, machine, states: None });
                }
            }
            Role::Spectator(session) => {
                while ledger.known() < ledger.horizon() {
                    let requests = match session.advance_frame() {
                        Err(GgrsError::PredictionThreshold | GgrsError::NotSynchronized) => break,
                        requests => requests.map_err(failure)?,
                    };
                    for request in requests {
                        let GgrsRequest::AdvanceFrame { inputs } = request else { continue };
                        ledger
                            .queues
                            .iter_mut()
                            .zip(inputs)
                            .for_each(|(queue, own)| queue.fill(queue.end() + 1, packed(own)));
                    }
                }
                session.poll_remote_clients();
                session.events().for_each(drop);
            }
        }
        Ok(())
    }

    /// Finds the machines that have left, been kicked or fallen silent. A player is dropped later, in a step.
    fn watch_remotes(&mut self) -> Result<(), SessionError> {
        let (is_running, Exchange { ledger, links, remotes, has_begun, .. }) = (self.is_running(), &mut self.exchange);
        for remote in remotes.iter_mut().filter(|remote| !remote.is_dropped) {
            // Plain GGRS cannot tell a machine that is not there yet from one that has gone.
            if !*has_begun || IS_PLAIN && !is_running {
                remote.last_heard = links.now;
                continue;
            }
            let (machine, silence, timeout) = (remote.machine, links.now - remote.last_heard, ledger.options.timeout);
            let is_left_behind = machine >= 2 && ledger.known().saturating_sub(remote.delivered) > QUEUE_FRAMES;
            remote.is_gone |= silence > timeout || is_left_behind || links.kicked.contains(machine);
            match &mut self.role {
                _ if !remote.is_gone && machine < 2 => {
                    ledger.events.extend(remote.gauge.watch(machine, silence, timeout))
                }
                _ if !remote.is_gone => {}
                Role::Player(session) if machine >= 2 => {
                    session.disconnect_player(ledger.queues.len() + machine - 2).map_err(failure)?;
                    remote.is_dropped = true;
                }
                Role::Player(_) if is_running => {}
                // It first shows all that it has.
                Role::Spectator(_) if ledger.hashes.last() < ledger.known() => {}
                // The game has a timeout in which to follow.
                Role::Spectator(_) if remote.has_moved_on && silence <= timeout => {}
                Role::Player(_) | Role::Spectator(_) => return Err(SessionError::Disconnected),
            }
        }
        Ok(())
    }

    /// GGRS sends the frames that a longer delay skips at once, but queues them only with the next input. So the delay must
    /// not change while a shorter one is still taking effect, or while spectators could be owed those frames.
    fn change_delay(&mut self, delay: u32, frame: u32) -> Result<(), SessionError> {
        let Role::Player(session) = &mut self.role else { return Ok(()) };
        let (rival, has_spectators) = (&self.exchange.remotes[0], self.exchange.remotes.len() > 1);
        let could_overtake = has_spectators && (rival.received > frame + self.delay || rival.unanswered > 0);
        let is_alone = rival.is_gone;
        let has_no_room = frame + delay >= rival.delivered + QUEUE_FRAMES;
        if delay == self.delay
            || frame < self.delay_settles
            || delay > self.delay && (could_overtake || has_no_room)
            || is_alone
        {
            return Ok(());
        }
        for player in session.local_player_handles() {
            session.set_input_delay(player, delay as usize).map_err(failure)?;
        }
        (self.delay_settles, self.delay) = (frame + 1 + self.delay.saturating_sub(delay), delay);
        Ok(())
    }

    /// Whether a player may play the next frame.
    fn may_go_on(&self, window: u32, frame: u32) -> bool {
        let rival = &self.exchange.remotes[0];
        // GGRS sends an input only as it plays a frame, so one without delay must be played on a guess.
        let window = window.max(u32::from(frame == 0 || self.delay == 0));
        rival.is_gone || frame < rival.received + window && frame + self.delay < rival.delivered + QUEUE_FRAMES
    }

    fn add_local_inputs(&mut self, play: &Play<G>, input: InputSource<'_, G>) -> Result<(), SessionError> {
        let (Role::Player(session), options) = (&mut self.role, &self.exchange.ledger.options) else { return Ok(()) };
        let local = || (0..options.seats.len()).filter(|&player| options.seats[player] == options.machine);
        let shares_packets = local().count() > 1 || options.ggrs_spectators > 0;
        for player in local() {
            let own = WireInput::from(PackedInput::checked(&input(player, &play.timeline.game))?);
            if IS_PLAIN && shares_packets && to_bytes(&own).len() != to_bytes(&G::Input::default()).len() {
                let problem = "plain GGRS needs inputs of one size, with no Option or enum data, for spectators or shared machines";
                return Err(SessionError::Protocol(problem.into()));
            }
            session.add_local_input(player, own).map_err(failure)?;
        }
        Ok(())
    }

    fn play_frame(&mut self, play: &mut Play<G>) -> Result<(), SessionError> {
        let (Role::Player(session), ledger) = (&mut self.role, &mut self.exchange.ledger) else { return Ok(()) };
        for request in session.advance_frame().map_err(failure)? {
            match request {
                // The timeline has saved the frame already.
                GgrsRequest::SaveGameState { cell, frame } => {
                    let is_checked = IS_PLAIN && (frame as u32).is_multiple_of(CHECKSUM_INTERVAL);
                    cell.save(frame, None, is_checked.then(|| play.timeline.game.state_hash().to_u128()));
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    self.played.truncate((frame as u32).saturating_sub(ledger.known()) as usize);
                    play.roll_back(frame as u32)?;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let inputs: Vec<_> = inputs.into_iter().map(packed).collect();
                    play.advance(&inputs)?;
                    self.played.push_back(inputs);
                }
            }
        }
        let certain = (session.confirmed_frame().saturating_add(1) as u32).min(play.frame());
        for inputs in self.played.drain(..certain.saturating_sub(ledger.known()) as usize) {
            ledger.queues.iter_mut().zip(inputs).for_each(|(queue, input)| queue.fill(queue.end() + 1, input));
        }
        self.exchange.send_mail();
        Ok(())
    }

    /// GGRS panics if it drops a player whose inputs reach exactly to the present. That waits for another frame.
    fn drop_rival_if_gone(&mut self, frame: u32) -> Result<(), SessionError> {
        let (Role::Player(session), rival) = (&mut self.role, &mut self.exchange.remotes[0]) else { return Ok(()) };
        if rival.is_gone && !rival.is_dropped && rival.received != frame && rival.unanswered == 0 {
            let (machine, player) = (rival.machine, session.remote_player_handles().into_iter().min().unwrap_or(0));
            rival.is_dropped = true;
            // It fails only if GGRS has dropped the player by itself.
            _ = session.disconnect_player(player);
            self.exchange.ledger.events.push(Event::Dropped { machine });
            self.exchange.say_goodbye_to(machine);
        }
        Ok(())
    }
}

impl<G: Game, const IS_PLAIN: bool> Netcode<G> for GgrsNetcode<G, IS_PLAIN> {
    fn ledger(&self) -> &Ledger {
        &self.exchange.ledger
    }

    fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.exchange.ledger
    }

    fn links(&self) -> &Links {
        &self.exchange.links
    }

    fn links_mut(&mut self) -> &mut Links {
        &mut self.exchange.links
    }

    fn listen(&mut self, play: &mut Play<G>) -> Result<(), SessionError> {
        let frames = if self.exchange.is_spectator() { SPECTATOR_FRAMES } else { QUEUE_FRAMES };
        let limit = self.exchange.ledger.known() + frames;
        self.exchange.receive(Room { limit, frame: play.frame(), is_running: self.is_running() })?;
        self.poll()?;
        self.exchange.send_mail();
        self.watch_remotes()?;
        self.exchange.trace_desyncs(&|frame| play.changes_at(frame));
        let (rival, known) = (&self.exchange.remotes[0], self.exchange.ledger.known());
        self.exchange.ledger.agreed =
            if rival.is_dropped || self.exchange.is_spectator() { known } else { known.min(rival.delivered) };
        Ok(())
    }

    fn step(&mut self, pace: Pace, play: &mut Play<G>, input: InputSource<'_, G>) -> Result<bool, SessionError> {
        let frame = play.frame();
        if self.exchange.is_spectator() {
            let inputs: Option<Vec<_>> = self.exchange.ledger.queues.iter().map(|queue| queue.get(frame)).collect();
            inputs.map_or(Ok(()), |inputs| play.advance(&inputs))?;
        } else {
            if self.may_go_on(pace.window, frame) {
                self.change_delay(pace.delay, frame)?;
                self.add_local_inputs(play, input)?;
                self.play_frame(play)?;
                self.drop_rival_if_gone(play.frame())?;
            }
        }
        play.confirm(&mut self.exchange.ledger)?;
        Ok(play.frame() > frame)
    }

    fn speak(&mut self, frame: u32, has_ticked: bool) {
        self.exchange.send_mail();
        self.exchange.speak(frame, has_ticked);
    }

    fn say_goodbye(&mut self) {
        let there: Vec<_> = self.exchange.remotes.iter().filter(|own| !own.is_dropped).map(|own| own.machine).collect();
        there.into_iter().for_each(|machine| self.exchange.say_goodbye_to(machine));
    }

    fn status(&self) -> SessionStatus {
        match self.role {
            _ if !self.is_running() => SessionStatus::Connecting,
            Role::Player(_) => SessionStatus::Playing,
            Role::Spectator(_) => SessionStatus::Watching,
        }
    }

    fn is_under_way(&self) -> bool {
        self.is_running()
    }

    fn host(&self) -> usize {
        0
    }

    fn gauge(&self, machine: usize) -> Option<&Gauge> {
        self.exchange.remotes.iter().find(|own| own.machine == machine && !own.is_gone).map(|own| &own.gauge)
    }

    fn frames_ahead(&self) -> Fx {
        let rival = &self.exchange.remotes[0];
        match &self.role {
            Role::Player(session) if IS_PLAIN => Fx::from_int(session.frames_ahead()),
            Role::Player(_) if !rival.is_gone => rival.gauge.frames_ahead().unwrap_or_default(),
            Role::Player(_) | Role::Spectator(_) => Fx::ZERO,
        }
    }

    fn frame_reached(&self) -> u32 {
        let rival = &self.exchange.remotes[0];
        match self.role {
            Role::Player(_) if rival.is_gone => 0,
            Role::Player(_) => rival.gauge.frame(),
            Role::Spectator(_) => self.exchange.ledger.known(),
        }
    }

    fn has_fed(&self, frame: u32) -> bool {
        self.exchange.remotes[1..].iter().all(|spectator| spectator.is_gone || spectator.delivered >= frame)
    }
}
