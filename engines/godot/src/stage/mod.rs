//! The nodes below a session, as views of a [`MatchState`].
//!
//! Scripts call back into the stage, so no borrow of one of its cells is held while a script may run.

pub mod access;
mod adopt;
mod birth;
mod cast;
mod draw;
mod link;
mod load;
mod mirror;
mod part;
mod play;
mod severed;
mod undeclared;
mod variables;
mod view;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

pub use cast::Cast;
use detsim::snapshot::{Snapshot, State};
pub use draw::Smoothers;
use godot::prelude::*;
pub use part::{Part, Placing};
pub use play::Turn;
use variables::Prototypes;

use crate::mistake::{Mistake, Outcome};
use crate::state::MatchState;

thread_local! {
    /// The running stages. The last is the one that static classes speak to: that which is in a tick, or was last.
    static STAGES: RefCell<Vec<Weak<Stage>>> = const { RefCell::new(Vec::new()) };
}

/// What a script's calls may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Between ticks they may read. A change would happen on this machine alone, so it is a mistake.
    Idle,
    /// In a tick they may do anything.
    Ticking,
    /// While a state is written into the nodes, setters and `_ready` run. That state already holds whatever they did,
    /// so their changes are ignored.
    Loading,
}

pub struct Stage {
    /// The session's node.
    root: Gd<Node>,
    pub cast: Cast,
    pub tick_rate: u16,
    /// In a tick, the session's own state. Otherwise a copy of its newest, for scripts to read.
    pub state: RefCell<MatchState>,
    pub turn: RefCell<Turn>,
    phase: Cell<Phase>,
    /// The stamp of the state that the nodes show; 0 if they may show none.
    shown: Cell<u64>,
    last_stamp: Cell<u64>,
    /// A mistake after which the nodes no longer follow from the state, so that the match cannot go on.
    fatal: RefCell<Option<Mistake>>,
    /// The nodes that scripts added while a state was being loaded.
    strays: RefCell<Vec<InstanceId>>,
    severed: severed::Severed,
    members: birth::KnownMembers,
    prototypes: Prototypes,
    /// In a sync test, the variables that ticks have changed and no script declares.
    undeclared: Option<undeclared::Suspects>,
    alpha: Cell<detsim::d2::Fx>,
}

impl Stage {
    /// Takes the nodes below `root` into a state that has only its settings so far.
    pub fn new(root: Gd<Node>, state: MatchState, is_sync_test: bool) -> Outcome<Rc<Self>> {
        let stage = Rc::new_cyclic(|stage| Self {
            root,
            cast: Cast::new(stage.clone()),
            tick_rate: state.world_2d.settings().tick_rate,
            state: RefCell::new(state),
            turn: RefCell::default(),
            phase: Cell::new(Phase::Idle),
            shown: Cell::new(0),
            last_stamp: Cell::new(0),
            fatal: RefCell::new(None),
            strays: RefCell::default(),
            severed: Default::default(),
            members: Default::default(),
            prototypes: Prototypes::default(),
            undeclared: is_sync_test.then(Default::default),
            alpha: Cell::new(detsim::d2::Fx::ONE),
        });
        stage.become_current();
        stage.adopt_scene()?;
        stage.capture_variables()?;
        for view in stage.cast.living().iter() {
            Self::note_references(view, &stage.undeclared_variables(view));
        }
        Ok(stage)
    }

    pub fn current() -> Option<Rc<Self>> {
        STAGES.with_borrow(|stages| stages.iter().rev().find_map(Weak::upgrade))
    }

    pub fn become_current(self: &Rc<Self>) {
        STAGES.with_borrow_mut(|stages| {
            stages.retain(|other| other.strong_count() > 0 && other.as_ptr() != Rc::as_ptr(self));
            stages.push(Rc::downgrade(self));
        });
    }

    /// Lets go of the nodes. A signal's handler may start the next match while this one's frame is still ending.
    pub fn dismiss(self: &Rc<Self>) {
        STAGES.with_borrow_mut(|stages| stages.retain(|other| other.as_ptr() != Rc::as_ptr(self)));
        self.cast.clear();
        self.fail(Mistake::new("the match has stopped"));
    }

    pub fn phase(&self) -> Phase {
        self.phase.get()
    }

    /// Whether a call may change the state. It is an error outside a tick, and ignored while a state is loaded.
    pub fn may_change(&self, action: &str) -> Outcome<bool> {
        match self.phase() {
            Phase::Idle => Err(Mistake::new(format!(
                "{action} works only in a tick: in _tick, or in a signal that a tick emits. Elsewhere it would change \
                 this machine's game alone"
            ))),
            phase => Ok(phase == Phase::Ticking),
        }
    }

    /// Makes the nodes show a state, and keeps a copy of it for scripts to read until the next tick.
    pub fn show(&self, state: &MatchState) -> Outcome {
        if state.stamp == 0 || state.stamp != self.state.borrow().stamp {
            let mut copy = self.state.borrow_mut();
            copy.copy_from(state);
            copy.rebuild_caches();
        }
        self.load_if_stale()
    }

    /// Puts the nodes back as they were when the match began.
    pub fn rewind(&self, initial: &Snapshot<MatchState>) -> Outcome {
        self.check()?;
        self.shown.set(0);
        self.show(initial.state())
    }

    /// Fails if the match cannot go on.
    pub fn check(&self) -> Outcome {
        self.fatal.borrow().clone().map_or(Ok(()), Err)
    }

    fn fail(&self, mistake: Mistake) {
        self.fatal.borrow_mut().get_or_insert(mistake);
    }

    /// Notes that the nodes show the state as it is now.
    fn stamp(&self) {
        self.last_stamp.update(|stamp| stamp + 1);
        self.state.borrow_mut().stamp = self.last_stamp.get();
        self.shown.set(self.last_stamp.get());
    }

    fn in_phase<R>(&self, phase: Phase, work: impl FnOnce() -> R) -> R {
        let before = self.phase.replace(phase);
        let result = work();
        self.phase.set(before);
        result
    }

    /// A node has entered the scene tree, with its children to follow.
    pub fn on_node_added(&self, node: Gd<Node>) {
        if self.check().is_err() || self.cast.view_of(node.instance_id()).is_some() || !self.root.is_ancestor_of(&node)
        {
            return;
        }
        match self.phase() {
            Phase::Ticking => self.spawn(node).unwrap_or_else(|mistake| self.fail(mistake)),
            Phase::Loading => self.strays.borrow_mut().push(node.instance_id()),
            Phase::Idle if node.get_owner().is_none() && adopt::gather(node.clone(), &mut Vec::new()) => {
                let problem = "it was added to a running match outside a tick, so it is not simulated. Add it in _tick";
                Mistake::new(problem).at(node.instance_id()).report();
            }
            Phase::Idle => {}
        }
    }

    /// States name nodes by their paths, so those must stay.
    pub fn on_node_renamed(&self, mut node: Gd<Node>) {
        let is_renamed = |view: &Rc<view::View>| node.get_name() != view.place.name();
        if let Some(view) = self.cast.view_of(node.instance_id()).filter(is_renamed) {
            node.set_name(view.place.name());
            Mistake::new("a node of a match keeps its name. Set that before add_child").at(view.instance).report();
        }
    }

    /// A node has left the scene tree. If the whole scene is leaving, the session stops before anyone hears of this.
    pub fn on_node_removed(&self, node: InstanceId) {
        if let Some(view) = self.cast.view_of(node).filter(|view| view.is_alive.get()) {
            let problem =
                "it was freed or moved in the tree, which no rollback can undo. Call DetTick.despawn(node) in a tick";
            // Children leave first, so the last to leave is the one that was freed.
            self.fatal.replace(Some(Mistake::new(problem).about(&view.place.path)));
        }
    }
}
