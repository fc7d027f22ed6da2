//! Has GGRS predict inputs and decide when to roll back.
//!
//! GGRS trusts its packets, and one bad one makes it panic. So none comes from the network: each player, local or not,
//! is a remote whose messages are made here from inputs that are already checked and in order.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ggrs::{GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder, SessionState};
use serde::{Deserialize, Serialize};

use super::MAX_WINDOW;
use super::input_queue::InputQueue;
use crate::timeline::{PackedInput, SessionError};

/// Turns off GGRS's own timeout, which runs on the wall clock.
const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
/// GGRS wants five round trips with each remote.
const MAX_SYNC_ROUNDS: u32 = 16;

pub(crate) struct Config;

impl ggrs::Config for Config {
    type Input = PackedInput;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = usize;
}

/// The start of GGRS's own message type, whose fields are private.
#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input { connections: Vec<(bool, i32)>, wants_to_disconnect: bool, start_frame: i32, ack_frame: i32, bytes: Vec<u8> },
}

fn failure(error: impl ToString) -> SessionError {
    SessionError::Protocol(error.to_string())
}

/// The encoding in which GGRS reads inputs.
fn encode(value: &impl Serialize) -> Result<Vec<u8>, SessionError> {
    bincode::serde::encode_to_vec(value, bincode::config::legacy()).map_err(failure)
}

fn convert<T: serde::de::DeserializeOwned>(value: &impl Serialize) -> Result<T, SessionError> {
    Ok(bincode::serde::decode_from_slice(&encode(value)?, bincode::config::legacy()).map_err(failure)?.0)
}

#[derive(Default)]
struct Mail {
    incoming: Vec<(usize, Message)>,
    outgoing: Vec<(usize, Message)>,
}

#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Mail>>);

impl Mailbox {
    fn open(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn deliver(&self, player: usize, body: Body) -> Result<(), SessionError> {
        let magic = 1u16;
        self.open().incoming.push((player, convert(&(magic, body))?));
        Ok(())
    }
}

impl NonBlockingSocket<usize> for Mailbox {
    fn send_to(&mut self, message: &Message, player: &usize) {
        self.open().outgoing.push((*player, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        std::mem::take(&mut self.open().incoming)
    }
}

pub(crate) struct Predictor {
    ggrs: P2PSession<Config>,
    mailbox: Mailbox,
    /// The frame that GGRS calls 0.
    pub(crate) origin: u32,
    /// For each player, the first frame that GGRS has not been given, and the bytes of the one before.
    given: Vec<(u32, Vec<u8>)>,
}

impl Predictor {
    pub(crate) fn new(origin: u32, players: usize) -> Result<Self, SessionError> {
        // The session applies its own window, which can change during play, before it asks for a frame.
        let mut builder = (SessionBuilder::<Config>::new().with_num_players(players).map_err(failure)?)
            .with_max_prediction_window(MAX_WINDOW as usize + 2)
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER);
        for player in 0..players {
            builder = builder.add_player(PlayerType::Remote(player), player).map_err(failure)?;
        }
        let mailbox = Mailbox::default();
        let mut ggrs = builder.start_p2p_session(mailbox.clone()).map_err(failure)?;
        for _ in 0..MAX_SYNC_ROUNDS {
            ggrs.poll_remote_clients();
            if ggrs.current_state() == SessionState::Running {
                let given = vec![(origin, encode(&PackedInput::default())?); players];
                return Ok(Self { ggrs, mailbox, origin, given });
            }
            let sent = std::mem::take(&mut mailbox.open().outgoing);
            for (player, message) in sent {
                if let Ok((_, Body::SyncRequest(challenge))) = convert::<(u16, Body)>(&message) {
                    mailbox.deliver(player, Body::SyncReply(challenge))?;
                }
            }
        }
        Err(failure("GGRS did not start"))
    }

    /// What to do to get from `frame` to the next, given the inputs known by now.
    pub(crate) fn advance(
        &mut self,
        frame: u32,
        queues: &[InputQueue],
    ) -> Result<Vec<GgrsRequest<Config>>, SessionError> {
        for (player, (queue, (next, previous))) in queues.iter().zip(&mut self.given).enumerate() {
            let (start_frame, mut changes) = ((*next - self.origin) as i32, Vec::new());
            while let Some(input) = queue.get(*next).filter(|_| *next <= frame) {
                let bytes = encode(&input)?;
                changes.extend((bytes.len() as u16).to_le_bytes());
                changes.extend(bytes.iter().zip(&*previous).map(|(now, before)| now ^ before));
                *next += 1;
                *previous = bytes;
            }
            if !changes.is_empty() {
                let connections = vec![(false, ggrs::NULL_FRAME); queues.len()];
                let bytes = bitfield_rle::encode(changes);
                let ack_frame = ggrs::NULL_FRAME;
                let body = Body::Input { connections, wants_to_disconnect: false, start_frame, ack_frame, bytes };
                self.mailbox.deliver(player, body)?;
            }
        }
        let requests = self.ggrs.advance_frame().map_err(failure);
        self.mailbox.open().outgoing.clear();
        self.ggrs.events().for_each(drop);
        requests
    }
}
