//! A match from its start to its stop, and the work of each frame.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use detsim::rollback::Event;
use detsim::snapshot::Snapshot;
use godot::prelude::*;

use super::DetSession;
use super::connection::Connection;
use super::driver::{Driver, EffectNews, difference};
use super::effects::{Announcement, OpenEffects};
use super::input::LocalInput;
use crate::mistake::{Mistake, Outcome, reported};
use crate::stage::{Smoothers, Stage};
use crate::state::MatchState;

/// One of the session's signals, with its arguments.
type Emission = (&'static str, Vec<Variant>);

pub struct Running {
    pub stage: Rc<Stage>,
    pub local_players: Vec<usize>,
    /// Over a `MultiplayerPeer`, each machine's peer id.
    pub peer_ids: Rc<RefCell<Vec<i32>>>,
    initial: Snapshot<MatchState>,
    /// `None` once the match has failed. It is borrowed while ticks are played.
    driver: RefCell<Option<Driver>>,
    /// Whether other machines wait for this one, so that it must go on while the tree is paused.
    is_online: bool,
    has_begun: Cell<bool>,
    input: RefCell<LocalInput>,
    smoothers: RefCell<Smoothers>,
    effects: RefCell<OpenEffects>,
    _connections: Vec<Connection>,
}

/// What a start gives a match, besides its stage.
pub struct Start {
    pub driver: Driver,
    pub local_players: Vec<usize>,
    pub is_online: bool,
    pub peer_ids: Rc<RefCell<Vec<i32>>>,
}

impl Running {
    pub fn new(
        session: &Gd<DetSession>,
        stage: Rc<Stage>,
        initial: &MatchState,
        start: Start,
        smoothing: Duration,
    ) -> Self {
        let input = LocalInput::new(initial.input_names.clone(), &start.local_players);
        if !session.bind().input_source.is_valid() {
            for action in input.unmapped() {
                Mistake::new(format!("the input action \"{action}\" is not in the Input Map"))
                    .at(session.instance_id())
                    .warn();
            }
        }
        Self {
            _connections: connect(session, &stage),
            stage,
            local_players: start.local_players,
            peer_ids: start.peer_ids,
            initial: Snapshot::new(initial),
            driver: RefCell::new(Some(start.driver)),
            is_online: start.is_online,
            has_begun: Cell::new(false),
            input: RefCell::new(input),
            smoothers: RefCell::new(Smoothers::new(smoothing)),
            effects: RefCell::default(),
        }
    }

    pub fn is_online(&self) -> bool {
        self.is_online
    }

    /// Fails in a tick, where the answer would differ between machines, and after a failure.
    pub fn with_driver<R>(&self, work: impl FnOnce(&mut Driver) -> Outcome<R>) -> Outcome<R> {
        let mut driver = self.driver.try_borrow_mut().map_err(|_| busy())?;
        work(driver.as_mut().ok_or_else(|| Mistake::new("the match has failed"))?)
    }

    pub fn has_failed(&self) -> bool {
        self.driver.try_borrow().is_ok_and(|driver| driver.is_none())
    }

    /// All of one drawn frame's work.
    pub fn advance(&self, session: &Gd<DetSession>, elapsed: Duration) -> Outcome {
        let input_source = session.bind().input_source.clone();
        self.input.try_borrow_mut().map_err(|_| busy())?.notice_taps();
        let read_input = |player: usize| {
            let mut controls = self.input.borrow_mut().read(player);
            if input_source.is_valid() {
                let given = input_source.call(&[(player as i64).to_variant()]);
                let outcome = self.input.borrow().override_with(&mut controls, &given);
                reported(session.instance_id_unchecked(), outcome.map_err(|mistake| mistake.about("input_source")));
            }
            controls
        };
        self.smoothers.borrow_mut().advance(elapsed);
        self.drive(session, |driver| driver.update(elapsed, read_input))
    }

    /// Goes to a frame of a replay.
    pub fn seek(&self, session: &Gd<DetSession>, frame: u32) -> Outcome {
        self.with_driver(|driver| match driver {
            Driver::Replay { .. } => Ok(()),
            _ => Err(Mistake::new("only a replay can seek")),
        })?;
        self.smoothers.borrow_mut().clear();
        self.drive(session, |driver| {
            if let Driver::Replay { playback, has_ended, .. } = driver {
                *has_ended = false;
                playback.seek(frame)?;
            }
            Ok(EffectNews::default())
        })
    }

    /// Lets the driver play, shows the result, and tells scripts what happened. If that fails, so does the match.
    fn drive(&self, session: &Gd<DetSession>, play: impl FnOnce(&mut Driver) -> Outcome<EffectNews>) -> Outcome {
        let mut slot = self.driver.try_borrow_mut().map_err(|_| busy())?;
        let Some(driver) = slot.as_mut() else { return Ok(()) };
        self.stage.become_current();
        let had_replay_ended = driver.has_replay_ended();
        let played = self.stage.audit().and_then(|()| play(driver)).and_then(|news| {
            self.stage.show(driver.state())?;
            Ok(news)
        });

        let (announcements, emissions) = match played {
            Ok(news) => {
                let mut emissions = self.digest(session.instance_id_unchecked(), driver);
                emissions.extend((driver.has_replay_ended() && !had_replay_ended).then(|| ("replay_finished", vec![])));
                self.stage.draw(&self.smoothers.borrow(), driver.alpha());
                (self.effects.borrow_mut().follow(news, &self.stage), emissions)
            }
            Err(mistake) => {
                // The scripts that are left should read the last state that there was, if it can be shown.
                let _ = self.stage.show(driver.state());
                *slot = None;
                let mistake = self.explained(mistake).at(session.instance_id_unchecked());
                mistake.report();
                (self.effects.borrow_mut().cancel_all(), vec![("failed", vec![mistake.to_string().to_variant()])])
            }
        };
        let confirmed_frame = slot.as_ref().map(Driver::confirmed_frame);
        drop(slot);

        for announcement in announcements {
            // If a handler has stopped the match, an effect that started now would never be settled.
            if self.stage.check().is_ok() || !matches!(announcement, Announcement::Started(_)) {
                announcement.make(session);
            }
        }
        // Effects have now been told who emitted them.
        confirmed_frame.into_iter().for_each(|frame| self.stage.release(frame));
        for (signal, arguments) in emissions {
            if session.is_instance_valid() {
                session.clone().upcast::<Node>().emit_signal(signal, &arguments);
            }
        }
        Ok(())
    }

    /// The stage's own reason says more than the session's account of it, and a sync test adds the likely causes.
    fn explained(&self, mistake: Mistake) -> Mistake {
        let mistake = self.stage.check().err().unwrap_or(mistake);
        let lines: Vec<_> = [mistake.to_string()].into_iter().chain(self.stage.suspects()).collect();
        Mistake::new(lines.join("\n"))
    }

    /// Takes in the session's correction and events, and gives the signals that follow.
    fn digest(&self, node: InstanceId, driver: &Driver) -> Vec<Emission> {
        let mut emissions = Vec::new();
        if !driver.is_connecting() && !self.has_begun.replace(true) {
            emissions.push(("started", vec![]));
        }
        let Some(session) = driver.session() else { return emissions };
        if let Some((mispredicted, corrected)) = session.correction() {
            self.smoothers.borrow_mut().correct(mispredicted, corrected);
        }
        let about = |signal, machine: &usize| (signal, vec![(*machine as i64).to_variant()]);
        let warn = |problem: String| Mistake::new(problem).at(node).warn();
        for event in session.events() {
            match event {
                Event::Dropped { machine } => emissions.push(about("machine_dropped", machine)),
                Event::Rejoined { machine } => emissions.push(about("machine_rejoined", machine)),
                Event::Interrupted { machine, .. } => emissions.push(about("machine_interrupted", machine)),
                Event::Resumed { machine } => emissions.push(about("machine_resumed", machine)),
                Event::Message { machine, bytes } => {
                    let (signal, mut arguments) = about("message_received", machine);
                    arguments.push(PackedByteArray::from(&bytes[..]).to_variant());
                    emissions.push((signal, arguments));
                }
                Event::Loaded { .. } => {
                    self.smoothers.borrow_mut().clear();
                    emissions.push(("state_loaded", vec![]));
                }
                Event::Desync(report) if !driver.has_stand_in() => {
                    Mistake::new(format!("the machines' games differ.\n{report}")).at(node).report();
                    emissions.push(("desync_detected", vec![report.to_string().to_variant()]));
                }
                Event::Refused { machine, mismatch } => {
                    warn(format!("machine {machine} was turned away: {}", difference(mismatch)))
                }
                Event::RecordingFailed(error) => {
                    warn(format!("the replay ends here, as it cannot be written: {error}"))
                }
                _ => {}
            }
        }
        emissions
    }

    /// Leaves the match. With `rewinds`, the nodes go back to how they were at its start.
    pub fn stop(&self, rewinds: bool) -> Outcome<Vec<Announcement>> {
        self.driver.try_borrow_mut().map_err(|_| busy())?.take();
        // After a fatal mistake some nodes are gone for good, and that has been reported.
        if rewinds && self.stage.check().is_ok() {
            self.stage.become_current();
            self.stage.rewind(&self.initial).unwrap_or_else(|mistake| mistake.report());
        }
        Ok(self.effects.borrow_mut().cancel_all())
    }
}

fn busy() -> Mistake {
    Mistake::new(
        "it cannot be called in a tick or in input_source. A tick must be the same on every machine, so it uses DetTick, \
         and emits an effect for the rest",
    )
}

fn connect(session: &Gd<DetSession>, stage: &Rc<Stage>) -> Vec<Connection> {
    let tree = session.get_tree();
    let on_node = |signal, handle: fn(&Stage, Gd<Node>)| {
        let stage = Rc::downgrade(stage);
        Connection::new(&tree, signal, move |arguments| {
            if let Some((stage, node)) = stage.upgrade().zip(arguments.first().and_then(|node| node.try_to().ok())) {
                handle(&stage, node);
            }
        })
    };
    let id = session.instance_id();
    let with_session =
        move |handle: fn(Gd<DetSession>)| move |_: &[&Variant]| Gd::try_from_instance_id(id).map_or((), handle);
    vec![
        on_node("node_added", Stage::on_node_added),
        on_node("node_renamed", Stage::on_node_renamed),
        on_node("node_removed", |stage, node| stage.on_node_removed(node.instance_id())),
        // This comes before every `_process`, so cameras and animations see the frame's poses.
        Connection::new(&tree, "process_frame", with_session(DetSession::on_process_frame)),
        Connection::new(session, "tree_exiting", with_session(DetSession::on_tree_exiting)),
    ]
}
