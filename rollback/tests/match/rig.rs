//! A game small enough to check by eye, and a match of it that checks its own invariants on every tick.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use detsim_fixmath::{Fx, Rng, fx};
use detsim_rollback::*;
use detsim_snapshot::{State, StateHash};

pub const TICK: Duration = Duration::from_nanos(16_666_667);
/// The input that makes a tick fail.
pub const POISON: u8 = 250;

/// Every input of every frame leaves its mark on `mix`.
#[derive(Clone, Default, State)]
pub struct Mixer {
    pub frame: u32,
    pub mix: u64,
    pub absent_ticks: [u32; 4],
    /// Set anew by each tick, so a fault in it heals.
    pub scratch: u8,
    pub ballast: Vec<u64>,
    #[state(cosmetic)]
    pub corrupt_at: Option<u32>,
    #[state(cosmetic)]
    pub glitch_at: Option<u32>,
    /// State that escapes the snapshot.
    #[state(cosmetic)]
    pub leak: Option<Arc<AtomicU64>>,
}

impl Game for Mixer {
    type Input = u8;
    /// A player who pressed 3.
    type Effect = usize;

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        // So that it differs from the initial state, and has to be sent.
        self.ballast.iter_mut().filter(|_| tick.frame() == 0).for_each(|own| *own = !*own);
        self.frame += 1;
        for (player, input) in tick.inputs().enumerate() {
            match input {
                POISON => return Err("out of cheese".into()),
                3 => tick.emit(player),
                _ => {}
            }
            self.mix = Rng::new(self.mix ^ u64::from(input)).next_u64();
            self.absent_ticks[player % 4] += u32::from(!tick.is_connected(player));
        }
        self.mix ^= u64::from(self.corrupt_at == Some(self.frame));
        self.mix ^= self.leak.as_ref().map_or(0, |calls| calls.fetch_add(1, Ordering::Relaxed));
        self.scratch = u8::from(self.glitch_at == Some(self.frame));
        Ok(())
    }
}

pub fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn bad_link() -> LinkConditions {
    LinkConditions::default()
        .latency(millis(80))
        .jitter(millis(30))
        .loss(fx!(0.1))
        .duplication(fx!(0.1))
        .reordering(fx!(0.1))
}

/// What one machine has told its game.
#[derive(Default)]
pub struct Diary {
    /// Events, as they print, but for interruptions.
    pub events: Vec<String>,
    pub interruptions: Vec<String>,
    /// The confirmed inputs, replayed without rollback.
    reference: Option<Mixer>,
    open_effects: BTreeMap<EffectKey, usize>,
    last_key: Option<EffectKey>,
    pub cancelled_effects: u32,
    pub confirmed_effects: u32,
}

impl Diary {
    pub fn has(&self, event: &str) -> bool {
        self.events.iter().any(|own| own.starts_with(event))
    }

    fn check(&mut self, session: &Session<Mixer>) {
        for event in session.events() {
            let is_of_a_link = matches!(event, Event::Interrupted { .. } | Event::Resumed { .. });
            if is_of_a_link { &mut self.interruptions } else { &mut self.events }.push(format!("{event:?}"));
        }
        let has_loaded = session.events().iter().any(|event| matches!(event, Event::Loaded { .. }));
        if has_loaded {
            self.reference = Some(session.confirmed_game().clone());
        }
        let (reference, mut expected) = (self.reference.as_mut().unwrap(), Vec::new());
        for frame in session.newly_confirmed().filter(|_| !has_loaded) {
            let mut tick = Tick::new(frame, session.confirmed_inputs(frame).unwrap());
            reference.advance(&mut tick).unwrap();
            assert!(reference.leak.is_some() || session.confirmed_hash(frame + 1) == Some(reference.state_hash()));
            expected.extend(tick.into_effects().into_iter().map(|effect| (frame, effect)));
        }
        assert_eq!(reference.frame, session.confirmed_frame());

        let mut confirmed = Vec::new();
        for news in session.effects() {
            if news.status == EffectStatus::New {
                assert!(self.last_key.replace(news.key) < Some(news.key));
                self.open_effects.insert(news.key, news.effect);
                continue;
            }
            assert_eq!(self.open_effects.remove(&news.key), Some(news.effect));
            self.cancelled_effects += u32::from(news.status == EffectStatus::Cancelled);
            confirmed.extend((news.status == EffectStatus::Confirmed).then_some((news.frame, news.effect)));
        }
        assert!(has_loaded || confirmed == expected, "{confirmed:?}, not {expected:?}");
        assert!(self.open_effects.len() <= MAX_PLAYERS * (MAX_WINDOW as usize + 8), "effects are left open");
        self.confirmed_effects += confirmed.len() as u32;
    }
}

/// A file that can be read while it is written, on a disk of this size.
#[derive(Clone)]
pub struct Disk(pub Rc<RefCell<Vec<u8>>>, pub usize);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let fitting = bytes.len().min(self.1 - self.0.borrow().len());
        self.0.borrow_mut().write(&bytes[..fitting])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Each sender and receiver whose datagrams are lost.
pub type Cuts = Rc<RefCell<Vec<(usize, usize)>>>;

struct Cable<T>(usize, T, Cuts);

impl<T: Transport> Transport for Cable<T> {
    fn send(&mut self, machine: usize, datagram: &[u8]) {
        assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
        if !self.2.borrow().contains(&(self.0, machine)) {
            self.1.send(machine, datagram);
        }
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        self.1.receive()
    }
}

pub struct Match {
    pub link: SimulatedLink,
    pub cuts: Cuts,
    pub is_ggrs: bool,
    /// By machine; `None` while it is not running.
    pub sessions: Vec<Option<Session<Mixer>>>,
    pub diaries: BTreeMap<usize, Diary>,
    /// What machines start from.
    pub template: SessionOptions,
    pub initial: Mixer,
    /// Machines that are not updated, as if suspended.
    pub frozen: Vec<usize>,
    pub rng: Rng,
    held: [u8; MAX_PLAYERS],
}

impl Match {
    /// No machine is running yet.
    pub fn new(players: usize, conditions: LinkConditions, seed: u64) -> Self {
        let mut template = SessionOptions::new(0, players);
        template.stopwatch = || Duration::ZERO;
        let (sessions, diaries, initial, frozen, held) = Default::default();
        Self {
            link: SimulatedLink::new(conditions, seed),
            cuts: Cuts::default(),
            is_ggrs: false,
            sessions,
            diaries,
            template,
            initial,
            frozen,
            rng: Rng::new(seed),
            held,
        }
    }

    /// With its first `machines` running.
    pub fn started(mut self, machines: usize) -> Self {
        (0..machines).for_each(|machine| self.start(machine));
        self
    }

    pub fn options(&self, machine: usize) -> SessionOptions {
        let mut options = self.template.clone();
        options.machine = machine;
        options
    }

    pub fn start(&mut self, machine: usize) {
        let cable = Cable(machine, self.link.endpoint(machine), self.cuts.clone());
        self.start_with(self.initial.clone(), cable, self.options(machine));
    }

    /// Cuts every link between some machines and the rest.
    pub fn split_off(&self, group: &[usize]) {
        let others = || (0..MAX_MACHINES).filter(|other| !group.contains(other));
        let pairs = group.iter().flat_map(|&own| others().flat_map(move |other| [(own, other), (other, own)]));
        *self.cuts.borrow_mut() = pairs.collect();
    }

    pub fn heal(&self) {
        self.cuts.borrow_mut().clear();
    }

    /// Plays on, and checks that all running machines share one match, at full speed, with these players in it.
    #[track_caller]
    pub fn assert_settles(&mut self, ticks: u32, connected: &[bool]) {
        self.play(ticks);
        let frame = self.common_frame();
        self.play(120);
        self.assert_in_step(frame + 100);
        assert_eq!(self.connected(), connected, "{}", self.summary());
    }

    pub fn start_with(&mut self, game: Mixer, transport: impl Transport, options: SessionOptions) {
        let machine = options.machine;
        self.sessions.resize_with(self.sessions.len().max(machine + 1), || None);
        self.diaries.remove(&machine);
        let session = match self.is_ggrs {
            true => GgrsSession::new(game, transport, options).map(Session::from),
            false => Session::new(game, transport, options),
        };
        self.sessions[machine] = Some(session.unwrap());
    }

    /// Stops a machine without its goodbye getting out.
    pub fn kill(&mut self, machine: usize) {
        self.link.set_unplugged(machine, true);
        self.sessions[machine] = None;
        self.link.set_unplugged(machine, false);
    }

    pub fn session(&self, machine: usize) -> &Session<Mixer> {
        self.sessions[machine].as_ref().unwrap()
    }

    pub fn session_mut(&mut self, machine: usize) -> &mut Session<Mixer> {
        self.sessions[machine].as_mut().unwrap()
    }

    pub fn running(&self) -> impl Iterator<Item = &Session<Mixer>> {
        self.sessions.iter().flatten()
    }

    pub fn try_play(&mut self, ticks: u32) -> Result<(), SessionError> {
        for _ in 0..ticks {
            self.link.advance(TICK);
            for (machine, session) in
                self.sessions.iter_mut().enumerate().filter(|(machine, _)| !self.frozen.contains(machine))
            {
                let Some(session) = session else { continue };
                let diary = self.diaries.entry(machine).or_default();
                diary.reference.get_or_insert_with(|| session.game().clone());
                session.update(TICK, |player, _| {
                    if self.rng.chance(Fx::from_ratio(1, 4)) {
                        self.held[player] = self.rng.int(0..4) as u8;
                    }
                    self.held[player]
                })?;
                diary.check(session);
            }
        }
        Ok(())
    }

    pub fn play(&mut self, ticks: u32) {
        self.try_play(ticks).unwrap_or_else(|error| panic!("{error}: {}", self.summary()));
    }

    /// Each machine's status, frame and events, for a failed assertion.
    pub fn summary(&self) -> String {
        let describe = |session: &Session<Mixer>| {
            let machine = session.options().machine;
            let events = self.diaries.get(&machine).map(|diary| &diary.events);
            format!("\nmachine {machine}: {:?} at frame {}, {events:?}", session.status(), session.frame())
        };
        self.running().map(describe).collect()
    }

    /// The newest frame that every running machine has confirmed.
    pub fn common_frame(&self) -> u32 {
        self.running().map(Session::confirmed_frame).min().unwrap()
    }

    #[track_caller]
    pub fn assert_in_step(&self, least_frame: u32) -> StateHash {
        let frame = self.common_frame();
        assert!(frame >= least_frame, "only {frame} frames are confirmed, not {least_frame}: {}", self.summary());
        let hash = self.running().next().unwrap().confirmed_hash(frame).unwrap();
        for session in self.running() {
            assert_eq!((session.confirmed_hash(frame), session.desync()), (Some(hash), None), "{}", self.summary());
        }
        hash
    }

    /// Which players are connected, as of the frame that all have confirmed.
    pub fn connected(&self) -> Vec<bool> {
        let inputs = self.running().next().unwrap().confirmed_inputs(self.common_frame() - 1).unwrap();
        inputs.iter().map(Option::is_some).collect()
    }
}
