//! The cryptography of a link, which is all from the `snow` crate.
//!
//! The handshake is Noise's `NNpsk0`, with a pre-shared key that follows from the match key. Its two datagrams are equally
//! long, and end in 16 bytes of keyed BLAKE3, as in every version of the protocol. That tag turns away a stranger or a
//! damaged datagram before any costly work, and lets a machine believe that another has a different version.

use detsim_fixmath::Fx;
use snow::{Builder, HandshakeState, StatelessTransportState};

use crate::transport::header::{HEADER_BYTES, Header, Kind};

const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
const TAG_BYTES: usize = 16;
const NONCE_BYTES: usize = 8;
/// A public key, an identity, and Noise's own tag.
const HANDSHAKE_BYTES: usize = 32 + 8 + TAG_BYTES;
/// A datagram that is this many behind the newest is taken for a replay.
const WINDOW: u64 = u128::BITS as u64;

/// Random for each run of a machine, so that a restarted process does not pass for the old one.
pub(super) type Identity = [u8; 8];

pub(super) struct Secret {
    match_key: Option<[u8; 32]>,
    pre_shared_key: [u8; 32],
}

impl Secret {
    pub(super) fn new(match_key: Option<[u8; 32]>) -> Self {
        let pre_shared_key = blake3::derive_key("detsim link pre-shared key", &match_key.unwrap_or_default());
        Self { match_key, pre_shared_key }
    }

    pub(super) fn is_keyed(&self) -> bool {
        self.match_key.is_some()
    }

    fn tag(&self, content: &[u8]) -> [u8; TAG_BYTES] {
        let hash = blake3::keyed_hash(&self.match_key.unwrap_or_default(), content);
        std::array::from_fn(|index| hash.as_bytes()[index])
    }

    /// A datagram without its tag, if that is right.
    pub(super) fn untagged<'a>(&self, datagram: &'a [u8]) -> Option<&'a [u8]> {
        let (content, tag) = datagram.split_last_chunk()?;
        // As one number, so that the time taken does not tell how many bytes were right.
        (u128::from_le_bytes(*tag) ^ u128::from_le_bytes(self.tag(content)) == 0).then_some(content)
    }

    /// The header of the call is the prologue, so the keys hold for that sender and receiver alone.
    fn handshake(&self, call: Header, is_caller: bool) -> Option<HandshakeState> {
        let prologue = call.to_bytes();
        let builder =
            Builder::new(PATTERN.parse().ok()?).psk(0, &self.pre_shared_key).ok()?.prologue(&prologue).ok()?;
        if is_caller { builder.build_initiator() } else { builder.build_responder() }.ok()
    }

    fn write(&self, state: &mut HandshakeState, header: Header, identity: Identity) -> Option<Vec<u8>> {
        let mut message = [0; HANDSHAKE_BYTES];
        state.write_message(&identity, &mut message).ok()?;
        let mut datagram = [&header.to_bytes()[..], &message].concat();
        datagram.extend(self.tag(&datagram));
        Some(datagram)
    }

    /// Starts a handshake.
    pub(super) fn call(&self, header: Header, identity: Identity) -> Option<Call> {
        let mut state = self.handshake(header, true)?;
        let datagram = self.write(&mut state, header, identity)?;
        Some(Call { header, state, datagram })
    }

    /// Answers an untagged call. Gives the keys, and the datagram to send.
    pub(super) fn answer(&self, call: Header, content: &[u8], identity: Identity) -> Option<(Keys, Vec<u8>)> {
        let mut state = self.handshake(call, false)?;
        let caller = read_identity(&mut state, content)?;
        let header = Header { from: call.to, to: call.from, kind: Kind::Answer, ..call };
        let datagram = self.write(&mut state, header, identity)?;
        Some((Keys::new(state, header, caller)?, datagram))
    }
}

fn read_identity(state: &mut HandshakeState, content: &[u8]) -> Option<Identity> {
    let (message, mut identity) = (content.get(HEADER_BYTES..)?, Identity::default());
    (message.len() == HANDSHAKE_BYTES && state.read_message(message, &mut identity).is_ok()).then_some(identity)
}

/// A handshake that waits for its answer.
pub(super) struct Call {
    pub(super) header: Header,
    state: HandshakeState,
    pub(super) datagram: Vec<u8>,
}

impl Call {
    /// Reads an untagged answer. A wrong one leaves the call as it was.
    pub(super) fn read_answer(&mut self, content: &[u8]) -> Option<Identity> {
        read_identity(&mut self.state, content)
    }

    pub(super) fn into_keys(self, peer: Identity) -> Option<Keys> {
        Keys::new(self.state, self.header, peer)
    }
}

/// What a datagram turns out to be.
pub(super) enum Opened {
    /// Its content, and whether it is the latest that was sent.
    Fresh(Vec<u8>, bool),
    Repeated,
    Forged,
}

/// The keys of one handshake. A datagram is a header, a counter, and the content encrypted with that as its nonce.
pub(super) struct Keys {
    pub(super) peer: Identity,
    header: Header,
    cipher: StatelessTransportState,
    sent: u64,
    /// One past the highest nonce received. Bit n of `seen` is set if the nonce n + 1 below this has come.
    next_nonce: u64,
    seen: u128,
}

impl Keys {
    fn new(state: HandshakeState, own: Header, peer: Identity) -> Option<Self> {
        let (header, cipher) = (Header { kind: Kind::Data, ..own }, state.into_stateless_transport_mode().ok()?);
        Some(Self { peer, header, cipher, sent: 0, next_nonce: 0, seen: u128::MAX })
    }

    pub(super) fn id(&self) -> u32 {
        self.header.key_id
    }

    pub(super) fn seal(&mut self, content: &[u8]) -> Option<Vec<u8>> {
        let start = HEADER_BYTES + NONCE_BYTES;
        let mut datagram = vec![0; start + content.len() + TAG_BYTES];
        datagram[..HEADER_BYTES].copy_from_slice(&self.header.to_bytes());
        datagram[HEADER_BYTES..start].copy_from_slice(&self.sent.to_le_bytes());
        self.cipher.write_message(self.sent, content, &mut datagram[start..]).ok()?;
        self.sent += 1;
        Some(datagram)
    }

    pub(super) fn open(&mut self, datagram: &[u8]) -> Opened {
        let parts = datagram.get(HEADER_BYTES..).and_then(<[u8]>::split_first_chunk::<NONCE_BYTES>);
        let Some((nonce, sealed)) = parts.filter(|(_, sealed)| sealed.len() >= TAG_BYTES) else {
            return Opened::Forged;
        };
        let (nonce, mut content) = (u64::from_le_bytes(*nonce), vec![0; sealed.len()]);
        let Ok(length) = self.cipher.read_message(nonce, sealed, &mut content) else { return Opened::Forged };
        content.truncate(length);
        let is_latest = nonce >= self.next_nonce;
        if is_latest {
            let gain = nonce - self.next_nonce + 1;
            (self.seen, self.next_nonce) = (if gain < WINDOW { self.seen << gain } else { 0 }, nonce + 1);
        }
        let age = self.next_nonce - 1 - nonce;
        if age >= WINDOW || self.seen >> age & 1 == 1 {
            return Opened::Repeated;
        }
        self.seen |= 1 << age;
        Opened::Fresh(content, is_latest)
    }

    /// The share of the latest datagrams that have not come.
    pub(super) fn loss(&self) -> Fx {
        Fx::from_ratio(self.seen.count_zeros() as i32, self.next_nonce.clamp(1, WINDOW) as i32)
    }
}
