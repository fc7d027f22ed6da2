//! Where each machine is, and which addresses may speak for it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;

use super::header::{Header, Kind, claims};

/// How many handshakes can be answered before the first is forgotten.
const MAX_CALLERS: usize = 256;

/// A machine, the id of a pair of keys, and where that was heard from.
#[derive(Clone, Copy, Debug)]
struct Sighting {
    machine: usize,
    key_id: Option<u32>,
    address: SocketAddr,
}

/// Its IPv4 addresses are never in their IPv6 form.
#[derive(Debug, Default)]
pub(super) struct Routes {
    pub(super) admits_any_spectator: bool,
    /// By the game.
    given: BTreeMap<usize, Vec<SocketAddr>>,
    /// Where the session has last trusted each machine.
    learned: BTreeMap<usize, Sighting>,
    /// The machines that the session has called, and so has seats for.
    wanted: BTreeSet<usize>,
    /// Handshakes that are not trusted yet, newest last.
    callers: VecDeque<Sighting>,
    last: Option<Sighting>,
}

/// Port 0 stands for any.
fn covers(given: &SocketAddr, source: SocketAddr) -> bool {
    given.ip() == source.ip() && [0, source.port()].contains(&given.port())
}

impl Routes {
    pub(super) fn give(&mut self, machine: usize, addresses: Vec<SocketAddr>) {
        self.learned.remove(&machine);
        self.given.insert(machine, addresses);
    }

    /// Where a datagram goes.
    pub(super) fn destinations(&mut self, machine: usize, datagram: &[u8], mut send: impl FnMut(SocketAddr)) {
        let (header, learned) = (Header::of(datagram), self.learned.get(&machine));
        let given = self.given.get(&machine).into_iter().flatten().filter(|address| address.port() != 0).copied();
        if header.is_some_and(|header| header.kind == Kind::Call) {
            self.wanted.insert(machine);
            let elsewhere = learned.map(|own| own.address).filter(|&own| given.clone().all(|other| other != own));
            return given.chain(elsewhere).for_each(send);
        }
        let key_id = header.map(|header| header.key_id);
        let is_same = |own: &&Sighting| (own.machine, own.key_id) == (machine, key_id);
        match learned.filter(is_same).or_else(|| self.callers.iter().rfind(is_same)).or(learned) {
            Some(known) => send(known.address),
            None => given.for_each(send),
        }
    }

    /// Whether a handshake that proves nothing may come from an address.
    fn admits_without_key(&self, machine: usize, source: SocketAddr) -> bool {
        let given = self.given.get(&machine);
        match self.learned.get(&machine) {
            _ if given.is_some_and(|given| given.iter().any(|own| covers(own, source))) => true,
            Some(taken) => taken.address.ip() == source.ip(),
            None => given.is_none() && (self.admits_any_spectator || self.wanted.contains(&machine)),
        }
    }

    /// The machine that a datagram is taken to be from; `None` if it is turned away.
    pub(super) fn sender_of(&mut self, datagram: &[u8], source: SocketAddr) -> Option<usize> {
        let is_at = |machine: &usize| self.given.get(machine).is_some_and(|given| given.contains(&source));
        let claimed = claims(datagram).map(|[_, from, _]| usize::from(from));
        // A plain GGRS datagram has no header, and is known by its address alone.
        let machine = claimed.filter(is_at).or_else(|| self.given.keys().copied().find(is_at)).or(claimed)?;
        let header = Header::of(datagram);
        let is_proof = header.is_some_and(|header| header.is_keyed || header.kind == Kind::Data);
        if !is_proof && !self.admits_without_key(machine, source) {
            return None;
        }
        let sighting = Sighting { machine, key_id: header.map(|header| header.key_id), address: source };
        if header.is_some_and(|header| header.kind != Kind::Data) {
            self.callers.drain(..(self.callers.len() + 1).saturating_sub(MAX_CALLERS));
            self.callers.push_back(sighting);
        }
        self.last = Some(sighting);
        Some(machine)
    }

    pub(super) fn trust_last_sender(&mut self) {
        self.learned.extend(self.last.take().map(|last| (last.machine, last)));
    }
}
