//! One tick.

use std::collections::BTreeSet;
use std::rc::Rc;

use detsim::d2::D2;
use detsim::d3::D3;
use detsim::physics::ProcessMode;
use detsim::rollback::{Game, GameError, Tick};
use godot::classes::node::ProcessMode as NodeMode;
use godot::prelude::*;

use super::view::View;
use super::{Phase, Stage};
use crate::mistake::{Mistake, Outcome, reported};
use crate::nodes;
use crate::space::Space;
use crate::state::{ActorId, Controls, Effect, MatchState, Origin};
use crate::timer::DetTimer;

/// What lasts for one tick.
#[derive(Default)]
pub struct Turn {
    pub frame: u32,
    pub controls: Vec<Controls>,
    pub connected: Vec<bool>,
    /// The node whose `_tick` is running.
    pub ticking: Option<InstanceId>,
    /// The first id that a node spawned in this tick gets.
    pub(super) first_newborn: ActorId,
    effects: Vec<Effect>,
    despawns: BTreeSet<ActorId>,
    has_moved: bool,
}

impl Game for MatchState {
    type Input = Controls;
    type Effect = Effect;

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        let stage = Stage::current().ok_or("no session is running")?;
        // Scripts reach the state through the stage, so it is lent for the tick.
        std::mem::swap(self, &mut stage.state.borrow_mut());
        let outcome = stage.play(tick);
        std::mem::swap(self, &mut stage.state.borrow_mut());
        outcome.map_err(|mistake| mistake.to_string().into())
    }
}

impl Stage {
    fn play(&self, tick: &mut Tick<MatchState>) -> Outcome {
        self.check()?;
        self.load_if_stale()?;
        self.shown.set(0);
        self.turn.replace(Turn {
            frame: tick.frame(),
            controls: tick.inputs().collect(),
            connected: (0..tick.inputs().len()).map(|player| tick.is_connected(player)).collect(),
            first_newborn: self.state.borrow().next_actor,
            ..Turn::default()
        });
        self.watch_undeclared();

        self.in_phase(Phase::Ticking, || {
            self.run_scripts();
            self.pull_all();
            self.step();
            self.settle();
        });
        self.check()?;
        self.capture_variables()?;
        self.in_phase(Phase::Loading, || self.record_births());
        self.note_undeclared();

        for view in self.cast.living().iter() {
            view.with_mirror(|mirror| mirror.end_tick());
        }
        let mut turn = self.turn.borrow_mut();
        self.state.borrow_mut().last_controls.clone_from(&turn.controls);
        turn.effects.drain(..).for_each(|effect| tick.emit(effect));
        self.stamp();
        Ok(())
    }

    /// Calls each `_tick` and counts each timer down. What they spawn has its first tick in the next one.
    fn run_scripts(&self) {
        let living = self.cast.living();
        let mut tickers: Vec<_> = living.iter().filter(|view| view.tick.is_some() || view.timer.is_some()).collect();
        tickers.sort_by_key(|view| view.place.priority);
        let delta = [(1.0 / f64::from(self.tick_rate)).to_variant()];

        for view in tickers.into_iter().filter(|view| view.is_enabled.get()) {
            self.turn.borrow_mut().ticking = Some(view.instance);
            if let Some((timer, _)) = view.timer.as_ref().zip(view.node()) {
                DetTimer::count_tick(timer.clone(), self.tick_rate);
            }
            if let Some((tick, mut node)) = view.tick.as_ref().zip(view.node()) {
                let result = reported(view.instance, node.try_call(tick, &delta).map_err(Mistake::from));
                let is_coroutine = |object: Gd<Object>| object.is_class("GDScriptFunctionState");
                if result.is_some_and(|result| !result.is_nil() && result.try_to().is_ok_and(is_coroutine)) {
                    let problem = "_tick must not await, which no rollback can undo. Count ticks, or use a DetTimer";
                    self.fail(Mistake::new(problem).at(view.instance));
                }
            }
            // A platform that has moved itself carries the characters that tick after it.
            self.pull(view);
        }
        self.turn.borrow_mut().ticking = None;
    }

    /// Takes in what scripts have changed on one node.
    pub(super) fn pull(&self, view: &View) {
        let is_newborn = view.place.id >= self.turn.borrow().first_newborn;
        let pulled = view.with_mirror(|mirror| {
            let mut state = self.state.borrow_mut();
            mirror.pull(&mut state, is_newborn).and(mirror.pull_part(&mut state))
        });
        reported(view.instance, pulled.transpose());
    }

    pub(super) fn pull_all(&self) {
        let views = self.cast.living();
        let mut have_modes_changed = false;
        // Children first: a body's boxes follow from the nodes below it.
        for (index, view) in views.iter().enumerate().rev() {
            self.pull(view);
            if let Some((node, actor)) = view.node().zip(self.state.borrow_mut().scripts.0.get_mut(index)) {
                let mode = node.get_process_mode().ord() as u8;
                have_modes_changed |= std::mem::replace(&mut actor.process_mode, mode) != mode;
            }
        }
        if have_modes_changed {
            self.resolve_process_modes(&views, true);
        }
        // Moving a node changes the local transform of a dynamic body below it.
        self.follow_all();
    }

    pub(super) fn follow_all(&self) {
        let state = self.state.borrow();
        for view in self.cast.living().iter() {
            view.with_mirror(|mirror| mirror.follow(&state));
        }
    }

    /// A tick's first slide carries every character that rides a platform, and not only its own.
    pub(super) fn follow_first_motion(&self) {
        if std::mem::replace(&mut self.turn.borrow_mut().has_moved, true) {
            return;
        }
        for view in self.cast.living().iter() {
            if view.with_mirror(|mirror| mirror.is_behind(&self.state.borrow())) == Some(true) {
                self.pull(view);
                view.with_mirror(|mirror| mirror.follow(&self.state.borrow()));
            }
        }
    }

    /// Works out which of these views tick, parents first. A disabled node also leaves the physics.
    pub(super) fn resolve_process_modes(&self, views: &[Rc<View>], changes_world: bool) {
        let mut state = self.state.borrow_mut();
        for view in views {
            let own =
                state.scripts.get(view.place.id).and_then(|actor| NodeMode::try_from_ord(actor.process_mode.into()));
            let parent = view.place.parent.and_then(|parent| self.cast.get(parent));
            let is_parent_enabled = parent.is_none_or(|parent| parent.is_enabled.get());
            let is_enabled = own != Some(NodeMode::DISABLED) && (is_parent_enabled || own != Some(NodeMode::INHERIT));
            view.is_enabled.set(is_enabled);
            if changes_world {
                let mode = match (is_enabled, is_parent_enabled) {
                    (false, _) => ProcessMode::Disabled,
                    (true, false) => ProcessMode::Always,
                    (true, true) => ProcessMode::Inherit,
                };
                view.with_mirror(|mirror| mirror.set_process_mode(&mut state, mode));
            }
        }
    }

    fn step(&self) {
        let mut state = self.state.borrow_mut();
        nodes::prepare_step::<D2>(&mut state, &self.cast);
        nodes::prepare_step::<D3>(&mut state, &self.cast);
        state.world_2d.step();
        state.world_3d.step();
        drop(state);
        self.follow_all();
    }

    /// Emits the step's signals and removes what was despawned. Each may bring more of the other.
    fn settle(&self) {
        let mut have_scripts_run = self.announce::<D2>() | self.announce::<D3>();
        while !self.turn.borrow().despawns.is_empty() && self.check().is_ok() {
            // Nodes hear of exits while those that leave can still be read. That may despawn or spawn more.
            let leaving = loop {
                let leaving = self.leaving();
                if self.disable_bodies::<D2>(&leaving) + self.disable_bodies::<D3>(&leaving) == 0 {
                    break leaving;
                }
                self.announce::<D2>();
                self.announce::<D3>();
            };
            self.free_bodies::<D2>(&leaving);
            self.free_bodies::<D3>(&leaving);
            self.turn.borrow_mut().despawns.clear();
            let is_leaving = |id| leaving.binary_search_by_key(&id, |view| view.place.id).is_ok();
            self.state.borrow_mut().scripts.0.retain(|actor| !is_leaving(actor.place.id));
            self.state.borrow_mut().tile_maps.retain(|&body, _| leaving.iter().all(|view| view.place.body != body));
            self.state.borrow_mut().births.retain(|&id, _| !is_leaving(id));
            self.park(&leaving);
            have_scripts_run = true;
        }
        if have_scripts_run {
            self.pull_all();
        }
    }

    /// Returns whether there was anything to tell.
    fn announce<D: Space>(&self) -> bool {
        let next_hit = || D::world_mut(&mut self.state.borrow_mut()).next_hit();
        let next_signal = || D::world_mut(&mut self.state.borrow_mut()).next_signal();
        let hits = std::iter::from_fn(next_hit).map(|hit| nodes::announce_hit::<D>(hit, &self.cast)).count();
        let signals = std::iter::from_fn(next_signal).map(|it| nodes::announce_signal::<D>(it, &self.cast)).count();
        hits + signals > 0
    }

    /// The views that are to be despawned, with all below them, in order of their ids.
    fn leaving(&self) -> Vec<Rc<View>> {
        let mut ids = self.turn.borrow().despawns.clone();
        let leaves = |view: &&Rc<View>| {
            if view.place.parent.is_some_and(|parent| ids.contains(&parent)) {
                ids.insert(view.place.id);
            }
            ids.contains(&view.place.id)
        };
        self.cast.living().iter().filter(leaves).cloned().collect()
    }

    /// Takes them out of the simulation, which raises their exits. Returns how many were still in it.
    fn disable_bodies<D: Space>(&self, views: &[Rc<View>]) -> usize {
        let mut state = self.state.borrow_mut();
        let mut count = 0;
        for id in views.iter().flat_map(|view| view.bodies()).filter_map(D::id_in) {
            if let Some(mut node) = D::world_mut(&mut state).node_mut(id).ok().filter(|node| node.can_process()) {
                node.set_process_mode(ProcessMode::Disabled);
                count += 1;
            }
        }
        count
    }

    fn free_bodies<D: Space>(&self, views: &[Rc<View>]) {
        let mut state = self.state.borrow_mut();
        for id in views.iter().flat_map(|view| view.bodies()).filter_map(D::id_in) {
            // It may have gone already: a child goes with its parent, and a joint with its body.
            let _ = D::world_mut(&mut state).free(id);
        }
    }

    fn actor_of(&self, node: &Gd<Node>) -> Outcome<Rc<View>> {
        self.cast.view_of(node.instance_id()).ok_or_else(|| {
            let problem = "it is not simulated: it needs physics or a _tick, and to be below the running DetSession";
            Mistake::new(problem).at(node.instance_id())
        })
    }

    /// Removes a node and all below it at the end of this tick.
    pub fn despawn(&self, node: &Gd<Node>) -> Outcome {
        let view = self.actor_of(node)?;
        self.turn.borrow_mut().despawns.insert(view.place.id);
        Ok(())
    }

    /// Whether a node has been despawned, or will be at the end of this tick.
    pub fn is_despawned(&self, node: &Gd<Node>) -> bool {
        let turn = self.turn.borrow();
        let mut lineage =
            std::iter::successors(self.cast.view_of(node.instance_id()), |it| self.cast.get(it.place.parent?));
        lineage.any(|view| !view.is_alive.get() || turn.despawns.contains(&view.place.id))
    }

    pub fn emit_effect(&self, source: &Gd<Node>, name: String, data: &Variant) -> Outcome {
        let place = self.actor_of(source)?.place.clone();
        let source_kind = match &place.origin {
            Origin::Placed | Origin::Container => place.path.clone(),
            Origin::Spawned(scene) => scene.clone(),
            Origin::Member => place.name().into(),
        };
        let data = self.store(data).map_err(|mistake| mistake.about("its data").at(source.instance_id()))?;
        self.turn.borrow_mut().effects.push(Effect { source: place.id, source_kind, name, data });
        Ok(())
    }
}
