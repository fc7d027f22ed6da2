//! What a lobby needs of a session: messages, kicks, and the next match.

use super::{Kind, Session};
use crate::timeline::{Event, Game, LobbyError, MAX_MACHINES, Machines, SessionError, SessionOptions};

impl<G: Game> Session<G> {
    /// Sends a machine a message of up to 1,000 bytes, such as a line of chat. It gets it as an [`Event::Message`].
    ///
    /// Messages come once and in order, also before the match starts and across [`next_match`](Self::next_match). One
    /// for a machine that has not connected waits for it. They arrive on no particular frame, so no tick may read them.
    ///
    /// # Errors
    ///
    /// If there is no such machine, the message is too long, 256 are waiting already, or this is plain GGRS.
    pub fn send_message(&mut self, machine: usize, message: &[u8]) -> Result<(), LobbyError> {
        self.netcode.links_mut().post(machine, message)
    }

    /// Sends a message to each machine that is connected to this one, or has a seat.
    ///
    /// # Errors
    ///
    /// The first that [`send_message`](Self::send_message) gives. The other machines still get it.
    pub fn broadcast(&mut self, message: &[u8]) -> Result<(), LobbyError> {
        let (options, links) = (self.options(), self.netcode.links());
        let seated = (0..options.playing_machines()).filter(|&machine| machine != options.machine);
        let machines = Machines::from_iter(seated.chain(links.reachable().iter())).without(links.kicked);
        machines.iter().map(|machine| self.send_message(machine, message)).fold(Ok(()), Result::and)
    }

    /// The machine that may kick: machine 0, until it drops and another takes over.
    pub fn host(&self) -> usize {
        self.netcode.host()
    }

    /// Removes a machine, whose session ends with [`SessionError::Kicked`]. Its number stays closed until it is
    /// [readmitted](Self::readmit), or has a seat in the next match.
    ///
    /// # Errors
    ///
    /// If this machine is not the host, there is no such machine, or this is plain GGRS.
    pub fn kick(&mut self, machine: usize) -> Result<(), LobbyError> {
        let kicked = self.kicked_by_us(machine)?;
        if !std::mem::replace(kicked, kicked.with(machine)).contains(machine) {
            self.next_events.push(Event::Kicked { machine });
        }
        Ok(())
    }

    /// Opens a kicked machine's number again.
    ///
    /// # Errors
    ///
    /// Those of [`kick`](Self::kick).
    pub fn readmit(&mut self, machine: usize) -> Result<(), LobbyError> {
        self.kicked_by_us(machine).map(|kicked| *kicked = kicked.without(Machines::default().with(machine)))
    }

    fn kicked_by_us(&mut self, machine: usize) -> Result<&mut Machines, LobbyError> {
        let us = self.options().machine;
        if machine == us || machine >= MAX_MACHINES {
            return Err(LobbyError::NoSuchMachine);
        }
        if self.netcode.links().is_plain() {
            return Err(LobbyError::Unsupported);
        }
        if us == self.host() { Ok(&mut self.netcode.links_mut().kicked) } else { Err(LobbyError::NotTheHost) }
    }

    /// Starts another match, level or game on the same connections. Every machine calls it, each in its own time.
    ///
    /// This session ends, though it can still be read. No machine of the new match can ever be drawn back into the old.
    /// Call it once [`has_delivered`](Self::has_delivered) holds of the last frame.
    ///
    /// # Errors
    ///
    /// Those of [`Session::new`], also if `machine` or `match_key` differs from this session's, or this is plain GGRS.
    /// This session then goes on.
    pub fn next_match<H: Game>(&mut self, game: H, options: SessionOptions) -> Result<Session<H>, SessionError> {
        if self.netcode.links().is_plain() {
            return Err(SessionError::InvalidOptions("this session has no connections to hand on"));
        }
        if self.kind != Kind::Offline
            && (options.machine, options.match_key) != (self.options().machine, self.options().match_key)
        {
            return Err(SessionError::InvalidOptions("the next match must have the same machine and match_key"));
        }
        Session::start(game, options, self.kind, |options, terms| {
            self.has_ended = true;
            Ok(self.netcode.links_mut().take_for_next_match(options, terms))
        })
    }

    /// Has everything that it sends edited before that is encrypted, as a peer that lies would.
    #[cfg(any(test, feature = "fuzzing"))]
    #[doc(hidden)]
    pub fn tamper(&mut self, edit: impl FnMut(usize, &mut Vec<u8>) + 'static) {
        self.netcode.links_mut().tamper = Some(Box::new(edit));
    }
}
