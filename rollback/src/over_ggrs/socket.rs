//! Joins GGRS's sockets and our transports, each way round.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggrs::{Message, NonBlockingSocket};

use super::filter::{from_bytes, to_bytes};
use crate::transport::Transport;

#[derive(Default)]
pub(super) struct Mail {
    pub(super) incoming: Vec<(usize, Message)>,
    pub(super) outgoing: Vec<(usize, Vec<u8>)>,
}

/// The socket that GGRS is given. It holds what has passed the filter, and what is yet to be sent.
#[derive(Clone, Default)]
pub(super) struct Mailbox(Arc<Mutex<Mail>>);

impl Mailbox {
    pub(super) fn open(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl NonBlockingSocket<usize> for Mailbox {
    fn send_to(&mut self, message: &Message, machine: &usize) {
        self.open().outgoing.push((*machine, to_bytes(message)));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        std::mem::take(&mut self.open().incoming)
    }
}

/// A transport of GGRS's bare messages, on one of its own sockets.
pub(crate) struct SocketTransport<S, A> {
    socket: S,
    peers: Vec<(usize, A)>,
    arrived: VecDeque<(A, Message)>,
}

impl<S, A> SocketTransport<S, A> {
    pub(crate) fn new(socket: S, peers: Vec<(usize, A)>) -> Self {
        Self { socket, peers, arrived: VecDeque::new() }
    }
}

// GGRS asks `Send + Sync` of an address once any crate turns on its `sync-send` feature, as `bevy_ggrs` does.
impl<S: NonBlockingSocket<A> + 'static, A: Clone + Eq + Hash + Send + Sync + 'static> Transport
    for SocketTransport<S, A>
{
    fn send(&mut self, machine: usize, datagram: &[u8]) {
        if let Some(((_, address), message)) =
            self.peers.iter().find(|(own, _)| *own == machine).zip(from_bytes(datagram))
        {
            self.socket.send_to(&message, address);
        }
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        if self.arrived.is_empty() {
            self.arrived.extend(self.socket.receive_all_messages());
        }
        std::iter::from_fn(|| self.arrived.pop_front()).find_map(|(address, message)| {
            self.peers.iter().find(|(_, own)| *own == address).map(|(machine, _)| (*machine, to_bytes(&message)))
        })
    }
}
