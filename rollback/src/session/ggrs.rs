//! A session on GGRS's own protocol.

use std::fmt;
use std::ops::{Deref, DerefMut};

use ggrs::NonBlockingSocket;

use super::{Kind, Session};
use crate::link::Links;
use crate::over_ggrs::SocketTransport;
use crate::timeline::{Game, SessionError, SessionOptions};
use crate::transport::Transport;

/// A [`Session`] in which GGRS's own `P2PSession` and spectator session carry the inputs, predict and roll back.
///
/// It is for two playing machines, 0 and 1, and [spectators](SessionOptions::ggrs_spectators) that machine 0 feeds from
/// the start. A machine that drops cannot come back. All of a session's methods work, and it converts into one for code
/// that takes either kind.
pub struct GgrsSession<G: Game>(Session<G>);

impl<G: Game> GgrsSession<G> {
    /// Starts a match with other `GgrsSession`s, encrypted and with desyncs traced to their fields.
    ///
    /// # Errors
    ///
    /// Those of [`Session::new`], also if the seats are not at exactly two machines, or this is neither one of those nor
    /// a spectator that the options count, or [`SessionError::CannotRejoin`].
    pub fn new(game: G, transport: impl Transport, options: SessionOptions) -> Result<Self, SessionError> {
        let connect = |options: &SessionOptions, terms| Links::new(Box::new(transport), options, Some(terms));
        Session::start(game, options, Kind::Ggrs, connect).map(Self)
    }

    /// Starts a match in GGRS's bare messages, which any GGRS 0.13 program with the same input type can play.
    ///
    /// Nothing is encrypted or authenticated, nothing is compared at the start, and there are no messages or kicks. A
    /// desync has only its frame: the other side is to send `state_hash().to_u128()` as its checksum, at any interval. A
    /// [`UdpTransport`](crate::UdpTransport) must be given every other machine's address.
    ///
    /// # Errors
    ///
    /// Those of [`GgrsSession::new`], also if there is a `match_key`, which would protect nothing.
    pub fn plain(game: G, transport: impl Transport, options: SessionOptions) -> Result<Self, SessionError> {
        if options.match_key.is_some() {
            return Err(SessionError::InvalidOptions("plain GGRS cannot use a match_key"));
        }
        Session::start(game, options, Kind::Ggrs, |options, _| Links::new(Box::new(transport), options, None)).map(Self)
    }

    /// The same over a socket of GGRS's, such as Matchbox's or Steam's, given each other machine's number and address.
    ///
    /// # Errors
    ///
    /// Those of [`GgrsSession::plain`].
    pub fn plain_on_socket<A: Clone + Eq + std::hash::Hash + Send + Sync + 'static>(
        game: G,
        socket: impl NonBlockingSocket<A> + 'static,
        peers: impl IntoIterator<Item = (usize, A)>,
        options: SessionOptions,
    ) -> Result<Self, SessionError> {
        Self::plain(game, SocketTransport::new(socket, peers.into_iter().collect()), options)
    }

    /// As [`Session::next_match`].
    ///
    /// # Errors
    ///
    /// Those of that.
    pub fn next_match<H: Game>(&mut self, game: H, options: SessionOptions) -> Result<GgrsSession<H>, SessionError> {
        self.0.next_match(game, options).map(GgrsSession)
    }
}

impl<G: Game> Deref for GgrsSession<G> {
    type Target = Session<G>;

    fn deref(&self) -> &Session<G> {
        &self.0
    }
}

impl<G: Game> DerefMut for GgrsSession<G> {
    fn deref_mut(&mut self) -> &mut Session<G> {
        &mut self.0
    }
}

impl<G: Game> From<GgrsSession<G>> for Session<G> {
    fn from(session: GgrsSession<G>) -> Self {
        session.0
    }
}

impl<G: Game> fmt::Debug for GgrsSession<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("GgrsSession").field(&self.0).finish()
    }
}
