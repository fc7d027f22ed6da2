//! The encrypted line to one other machine: its handshakes, and which keys are in use.
//!
//! Either side may call, and calls again while it hears nothing. The caller has its keys with the answer. The other side
//! only offers them until a datagram comes under them, so a replayed or spoofed call changes nothing and draws one answer.

use std::collections::VecDeque;
use std::time::Duration;

use detsim_fixmath::Fx;

use super::RECENT;
use super::cipher::{Call, Identity, Keys, Opened, Secret};
use crate::transport::header::Header;

const CALL_INTERVAL: Duration = Duration::from_millis(50);
/// A call is repeated as it is for this long, which is the longest round trip that connects.
const CALL_LIFE: Duration = Duration::from_secs(10);
/// After an outage both sides call at once, so two new pairs may be in use while the two before are still in flight.
const MAX_KEYS: usize = 4;
const MAX_OFFERS: usize = 8;

/// What a datagram did.
pub(super) enum Arrival {
    /// Its content, and whether it is the latest that was sent.
    Content(Vec<u8>, bool),
    Answer(Vec<u8>),
    Nothing,
    Rejected,
}

#[derive(Default)]
pub(super) struct Line {
    /// Of one identity. It sends with the last.
    keys: Vec<Keys>,
    /// Each with the answer that made it.
    offers: VecDeque<(Keys, Vec<u8>)>,
    /// With when it was made.
    call: Option<(Call, Duration)>,
    next_call: Duration,
    pub(super) last_heard: Option<Duration>,
    /// Set when another run of the machine has taken the line over.
    pub(super) has_new_peer: bool,
}

impl Line {
    pub(super) fn is_open(&self) -> bool {
        !self.keys.is_empty()
    }

    fn is_live(&self, now: Duration) -> bool {
        self.last_heard.is_some_and(|heard| now - heard <= RECENT)
    }

    pub(super) fn loss(&self) -> Fx {
        self.keys.last().map_or(Fx::ZERO, Keys::loss)
    }

    pub(super) fn seal(&mut self, content: &[u8]) -> Option<Vec<u8>> {
        self.keys.last_mut()?.seal(content)
    }

    /// The call to send, if one is due. `make` starts a new one.
    pub(super) fn call(&mut self, now: Duration, make: impl FnOnce() -> Option<Call>) -> Option<&[u8]> {
        if self.is_live(now) || now < self.next_call {
            return None;
        }
        // A machine that has fallen silent may have restarted, but is far more often just out of reach.
        self.next_call = now + if self.is_open() { 4 * CALL_INTERVAL } else { CALL_INTERVAL };
        if self.call.as_ref().is_none_or(|(_, made)| now - *made > CALL_LIFE) {
            self.call = make().map(|call| (call, now));
        }
        self.call.as_ref().map(|(call, _)| call.datagram.as_slice())
    }

    /// Whether a run of the machine may have the line. Another's is safe while that is heard, or `is_held` for it.
    fn is_free_for(&self, peer: Identity, is_held: bool, now: Duration) -> bool {
        self.keys.last().is_none_or(|keys| keys.peer == peer || !(is_held || self.is_live(now)))
    }

    /// Once a seat is taken, whoever called while it was free must call again, from an address that may have it.
    pub(super) fn withdraw_offers_to_others(&mut self) {
        let holder = self.keys.last().map(|keys| keys.peer);
        self.offers.retain(|(keys, _)| Some(keys.peer) == holder);
    }

    fn adopt(&mut self, keys: Keys) {
        if self.keys.last().is_some_and(|old| old.peer != keys.peer) {
            (self.has_new_peer, self.last_heard) = (true, None);
            self.keys.clear();
        }
        self.keys.drain(..(self.keys.len() + 1).saturating_sub(MAX_KEYS));
        self.keys.push(keys);
    }

    /// `budget` is how many more handshakes this update has time for.
    pub(super) fn on_call(
        &mut self,
        header: Header,
        content: &[u8],
        (secret, identity): (&Secret, Identity),
        budget: &mut usize,
    ) -> Arrival {
        if let Some((_, answer)) = self.offers.iter().find(|(keys, _)| keys.id() == header.key_id) {
            return Arrival::Answer(answer.clone());
        }
        if *budget == 0 || self.keys.iter().any(|keys| keys.id() == header.key_id) {
            return Arrival::Nothing;
        }
        *budget -= 1;
        let Some((keys, answer)) = secret.answer(header, content, identity) else { return Arrival::Rejected };
        self.offers.drain(..(self.offers.len() + 1).saturating_sub(MAX_OFFERS));
        self.offers.push_back((keys, answer.clone()));
        Arrival::Answer(answer)
    }

    pub(super) fn on_answer(&mut self, header: Header, content: &[u8], is_held: bool, now: Duration) -> Arrival {
        let Some((call, _)) = self.call.as_mut().filter(|(call, _)| call.header.key_id == header.key_id) else {
            return Arrival::Nothing;
        };
        let Some(peer) = call.read_answer(content) else { return Arrival::Rejected };
        if let Some(keys) = self.call.take().and_then(|(call, _)| call.into_keys(peer)) {
            // The other side needs a round trip to reply under them.
            self.next_call = now + RECENT;
            if self.is_free_for(peer, is_held, now) {
                self.adopt(keys);
            }
        }
        Arrival::Nothing
    }

    pub(super) fn on_data(&mut self, header: Header, datagram: &[u8], is_held: bool, now: Duration) -> Arrival {
        let place = self.keys.iter().position(|keys| keys.id() == header.key_id);
        let offer = self.offers.iter().position(|(keys, _)| keys.id() == header.key_id);
        let opened = match (place, offer) {
            (Some(place), _) => self.keys[place].open(datagram),
            (None, Some(offer)) if !self.is_free_for(self.offers[offer].0.peer, is_held, now) => Opened::Repeated,
            (None, Some(offer)) => self.offers[offer].0.open(datagram),
            (None, None) => Opened::Forged,
        };
        let (content, is_latest) = match opened {
            Opened::Fresh(content, is_latest) => (content, is_latest),
            Opened::Repeated => return Arrival::Nothing,
            Opened::Forged => return Arrival::Rejected,
        };
        match place {
            // The higher number follows the lower one's choice, so that both come to use the same keys.
            Some(place) if header.to > header.from && is_latest => self.keys[place..].rotate_left(1),
            Some(_) => {}
            None => {
                offer.and_then(|offer| self.offers.remove(offer)).into_iter().for_each(|(keys, _)| self.adopt(keys))
            }
        }
        self.last_heard = Some(now);
        Arrival::Content(content, is_latest)
    }
}
