//! Play over our own protocol, in which every machine talks to every other.

mod predictor;
pub(crate) mod protocol;

use detsim_fixmath::Fx;
use detsim_snapshot::{Changes, FileInfo, LoadError};

use self::predictor::Predictor;
use self::protocol::Mesh;
use crate::link::{Gauge, Links};
use crate::play::{InputSource, Netcode, Pace, Play};
use crate::timeline::{Game, LAST_FRAME, Ledger, PackedInput, SessionError, SessionStatus};

/// In a state from another machine, beside what it shares with the initial one. Reading each takes about 100 bytes.
const MAX_WELCOME_VALUES: u32 = 1 << 21;
/// A state that is out of date on arrival this many times running will always be.
const MAX_STALE_LOADS: u32 = 3;

pub(crate) struct MeshNetcode {
    mesh: Mesh,
    predictor: Predictor,
    loads_since_last_tick: u32,
}

impl MeshNetcode {
    pub(crate) fn new(ledger: Ledger, links: Links) -> Self {
        Self { mesh: Mesh::new(ledger, links), predictor: Predictor::default(), loads_since_last_tick: 0 }
    }

    fn read_welcome<G: Game>(&self, frame: u32, state: &[u8], play: &Play<G>) -> Result<G, LoadError> {
        match frame {
            LAST_FRAME.. => Err(LoadError::new("its frame is out of range")),
            _ if state.is_empty() => Err(LoadError::new("it is over 16 MiB")),
            _ if self.loads_since_last_tick == MAX_STALE_LOADS => Err(LoadError::new("it takes too long to arrive")),
            _ if FileInfo::read(state).is_ok_and(|info| info.values > MAX_WELCOME_VALUES) => {
                Err(LoadError::new("it holds over 2,097,152 values"))
            }
            _ => Changes::read(state, play.timeline.initial.state()),
        }
    }

    /// Goes on from another machine's state, as one that has joined.
    fn join<G: Game>(&mut self, frame: u32, game: G, play: &mut Play<G>) {
        play.timeline.effects.cancel_all();
        play.timeline.replace(frame, game);
        self.predictor = Predictor::starting_at(frame);
        self.mesh.resume(frame, play.timeline.game.state_hash());
        play.note_load(&mut self.mesh.ledger);
    }

    /// Plays on from the host's state of an earlier frame to the present, with the inputs that it has.
    fn recover<G: Game>(&mut self, frame: u32, game: G, play: &mut Play<G>) -> Result<(), SessionError> {
        let (confirmed, present) = (self.mesh.ledger.hashes.last(), play.frame());
        play.timeline.effects.cancel_unconfirmed();
        play.timeline.replace(frame, game);
        self.predictor = Predictor::starting_at(frame);
        while play.frame() < confirmed {
            self.predictor.advance(&self.mesh.ledger, play)?;
        }
        play.timeline.check_before(play.frame())?;
        self.mesh.note_recovery(play.frame(), play.timeline.game.state_hash());
        play.note_load(&mut self.mesh.ledger);
        (play.frame()..present).try_for_each(|_| self.predictor.advance(&self.mesh.ledger, play))
    }

    fn take_local_inputs<G: Game>(
        &mut self,
        delay: u32,
        play: &Play<G>,
        input: InputSource<'_, G>,
    ) -> Result<(), SessionError> {
        let end = play.frame() + delay + 1;
        for player in 0..self.mesh.ledger.queues.len() {
            if self.mesh.is_local(player) && self.mesh.ledger.queues[player].end() < end {
                let queue = &mut self.mesh.ledger.queues[player];
                // A delay that has just grown leaves a gap, in which a held button stays held.
                queue.fill(end - 1, queue.last().unwrap_or_else(PackedInput::idle::<G>));
                queue.fill(end, PackedInput::checked(&input(player, &play.timeline.game))?);
            }
        }
        Ok(())
    }
}

impl<G: Game> Netcode<G> for MeshNetcode {
    fn ledger(&self) -> &Ledger {
        &self.mesh.ledger
    }

    fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.mesh.ledger
    }

    fn links(&self) -> &Links {
        &self.mesh.links
    }

    fn links_mut(&mut self) -> &mut Links {
        &mut self.mesh.links
    }

    fn listen(&mut self, play: &mut Play<G>) -> Result<(), SessionError> {
        self.mesh.poll(&|frame| play.changes_at(frame))?;
        let Some((frame, state)) = self.mesh.welcome.take() else { return Ok(()) };
        let game = self.read_welcome(frame, &state, play).map_err(SessionError::BadState)?;
        self.loads_since_last_tick += 1;
        if self.mesh.is_under_way() {
            return self.recover(frame, game, play);
        }
        self.join(frame, game, play);
        Ok(())
    }

    fn step(&mut self, pace: Pace, play: &mut Play<G>, input: InputSource<'_, G>) -> Result<bool, SessionError> {
        let window = if self.mesh.status() == SessionStatus::Playing { pace.window } else { 0 };
        self.take_local_inputs(pace.delay, play, input)?;
        self.predictor.correct(&self.mesh.ledger, play)?;
        let may_go_on = play.frame() < self.mesh.ledger.known() + window;
        self.mesh.note_stall(play.frame().checked_sub(window).filter(|_| !may_go_on));
        if may_go_on {
            self.predictor.advance(&self.mesh.ledger, play)?;
            self.loads_since_last_tick = 0;
        }
        play.confirm(&mut self.mesh.ledger)?;
        Ok(may_go_on)
    }

    fn speak(&mut self, frame: u32, has_ticked: bool) {
        self.mesh.send(frame, has_ticked);
    }

    fn say_goodbye(&mut self) {
        self.mesh.send_goodbye();
    }

    fn status(&self) -> SessionStatus {
        self.mesh.status()
    }

    fn is_under_way(&self) -> bool {
        self.mesh.is_under_way()
    }

    fn host(&self) -> usize {
        self.mesh.host()
    }

    fn gauge(&self, machine: usize) -> Option<&Gauge> {
        self.mesh.gauge(machine)
    }

    fn frames_ahead(&self) -> Fx {
        self.mesh.frames_ahead()
    }

    fn frame_reached(&self) -> u32 {
        self.mesh.frame_reached()
    }

    fn has_fed(&self, frame: u32) -> bool {
        self.mesh.has_fed(frame)
    }
}
