//! Writes a state into the nodes: after a rollback, a seek or a late join.

use std::rc::Rc;

use detsim::snapshot::Shared;
use godot::classes::node::ProcessMode;
use godot::prelude::*;

use super::adopt::{gather, has_made_up_name, mirror_of};
use super::variables::load_resource;
use super::view::View;
use super::{Phase, Stage};
use crate::mistake::{Mistake, Outcome};
use crate::state::{Origin, Place};

impl Stage {
    pub(super) fn load_if_stale(&self) -> Outcome {
        let stamp = self.state.borrow().stamp;
        if stamp != 0 && stamp == self.shown.get() {
            return Ok(());
        }
        self.shown.set(0);
        self.in_phase(Phase::Loading, || {
            self.load_tree()?;
            self.load_values(|_, _| ())
        })?;
        self.shown.set(stamp);
        Ok(())
    }

    /// Starts a frame. It takes the nodes from where they were drawn, and undoes what scripts changed between ticks.
    pub fn audit(&self) -> Outcome {
        self.check()?;
        self.in_phase(Phase::Loading, || {
            self.load_values(|view, subject| {
                let problem = format!(
                    "{subject} was changed outside a tick, where it would change this machine's game alone. The change \
                     is undone. Make it in _tick, or on a child that only draws"
                );
                Mistake::new(problem).at(view.instance).report();
            })
        })
    }

    /// `on_change` hears of each thing that had to be written.
    pub(super) fn load_values(&self, on_change: impl Fn(&View, &str)) -> Outcome {
        let views = self.cast.living();
        for (index, view) in views.iter().enumerate() {
            let Some(mut node) = view.node() else { continue };
            let mode = ProcessMode::try_from_ord(self.state.borrow().scripts.0[index].process_mode.into());
            if let Some(mode) = mode.filter(|&mode| mode != node.get_process_mode()) {
                on_change(view, "its process_mode");
                node.set_process_mode(mode);
            }
        }
        self.resolve_process_modes(&views, false);
        // A setter may move a node, so the transforms come last.
        self.load_variables(&views, &on_change)?;
        let state = self.state.borrow();
        for view in views.iter() {
            if view.with_mirror(|mirror| mirror.show(&state)) == Some(true) {
                on_change(view, "its transform or shape");
            }
        }
        self.check()
    }

    /// Gives each actor of the state a node in the tree, and takes the others out.
    fn load_tree(&self) -> Outcome {
        let (places, next_actor): (Vec<_>, _) = {
            let state = self.state.borrow();
            (state.scripts.0.iter().map(|actor| actor.place.clone()).collect(), state.next_actor)
        };
        // Only a jump to another time or timeline brings actors that have no view. All that was spawned is then built anew.
        let has_view = |place: &Shared<Place>| self.cast.get(place.id).is_some_and(|view| view.place == *place);
        let is_a_jump = !places.iter().all(has_view);
        let is_void = |view: &Rc<View>| view.place.id >= next_actor || is_a_jump && view.place.origin != Origin::Placed;
        self.discard(self.cast.all().into_iter().filter(is_void).collect());

        let is_gone = |view: &&Rc<View>| self.state.borrow().scripts.get(view.place.id).is_none();
        self.park(&self.cast.living().iter().filter(is_gone).cloned().collect::<Vec<_>>());
        let mut rebuilt = Vec::new();
        for place in &places {
            match self.cast.get(place.id) {
                Some(view) if view.place == *place => self.bring_back(&view),
                Some(_) => return Err(missing(place)),
                None => rebuilt.push(self.rebuild(place)?),
            }
        }
        self.free_strays();
        self.severed.mend();
        rebuilt.iter().for_each(|view| self.repeat_birth(view));
        self.check()
    }

    fn parent_of(&self, place: &Place) -> Option<Gd<Node>> {
        place.parent.map_or_else(|| Some(self.root.clone()), |parent| self.cast.node_of_actor(parent))
    }

    /// Takes whole subtrees out of the tree, and keeps them.
    pub(super) fn park(&self, views: &[Rc<View>]) {
        for view in views {
            self.cast.set_alive(view, false);
            view.gone_since.set(self.state.borrow().world_2d.tick() as u32);
        }
        let is_top =
            |view: &&Rc<View>| view.place.parent.and_then(|id| self.cast.get(id)).is_none_or(|it| it.is_alive.get());
        let mut subtrees = Vec::new();
        // The last goes first, so that each notes the index that it is to come back to.
        for view in views.iter().rev().filter(is_top) {
            if let Some((node, mut parent)) = view.node().zip(self.parent_of(&view.place)) {
                view.index.set(node.get_index());
                parent.remove_child(&node);
                subtrees.push(node);
            }
        }
        if !subtrees.is_empty() {
            self.severed.cut(&subtrees, &self.cast.living());
        }
    }

    fn bring_back(&self, view: &View) {
        if !view.is_alive.get() {
            self.cast.set_alive(view, true);
            self.attach(view);
        }
    }

    /// Scripts see the order of children, so actors stand in that of their ids. Within that, it goes where it was.
    fn attach(&self, view: &View) {
        let Some((node, mut parent)) = view.node().zip(self.parent_of(&view.place)) else { return };
        if node.get_parent().is_some() {
            return;
        }
        let count = parent.get_child_count();
        let actor_at = |index: i32| {
            let sibling = self.cast.view_of(parent.get_child(index)?.instance_id())?;
            (sibling.place.origin != Origin::Container).then(|| (index, sibling.place.id))
        };
        let was = view.index.get().min(count);
        let younger_before = (0..was).rev().filter_map(actor_at).take_while(|&(_, id)| id > view.place.id).last();
        let older_after = (was..count).filter_map(actor_at).take_while(|&(_, id)| id < view.place.id).last();
        let index = younger_before.map(|(index, _)| index).or(older_after.map(|(index, _)| index + 1)).unwrap_or(was);
        parent.add_child(&node);
        parent.move_child(&node, index);
    }

    /// Forgets views, in order of their ids, and frees the nodes that ticks made for them.
    fn discard(&self, views: Vec<Rc<View>>) {
        views.iter().for_each(|view| self.cast.set_alive(view, false));
        let mut doomed = Vec::new();
        for view in &views {
            let Some(node) = view.node() else { continue };
            match (&view.place.origin, node.get_parent()) {
                (Origin::Container, None) => self.attach(view),
                (Origin::Spawned(_), Some(mut parent)) => {
                    parent.remove_child(&node);
                    doomed.push(node);
                }
                (_, None) => doomed.push(node),
                (_, Some(_)) => {}
            }
        }
        views.iter().for_each(|view| self.cast.remove(view));
        doomed.into_iter().filter(Gd::is_instance_valid).for_each(Gd::free);
    }

    /// Frees what was spawned, and despawned before a frame that no rollback goes behind.
    pub fn release(&self, confirmed_frame: u32) {
        let is_past = |view: &Rc<View>| {
            matches!(view.place.origin, Origin::Spawned(_) | Origin::Member) && view.gone_since.get() <= confirmed_frame
        };
        self.in_phase(Phase::Loading, || self.discard(self.cast.despawned().into_iter().filter(is_past).collect()));
        // A container has gone with the spawned scene that it lay in.
        self.cast.despawned().iter().filter(|view| view.node().is_none()).for_each(|view| self.cast.remove(view));
        self.severed.mend();
    }

    /// Finds or makes the node of an actor that has none.
    fn rebuild(&self, place: &Shared<Place>) -> Outcome<Rc<View>> {
        let parent = self.parent_of(place).ok_or_else(|| missing(place))?;
        let is_free = |node: &Gd<Node>| {
            node.get_parent().as_ref() == Some(&parent) && self.cast.view_of(node.instance_id()).is_none()
        };
        // A scene's `_ready` may have spawned it again already.
        let node = match (parent.get_node_or_null(place.name()).filter(is_free), &place.origin) {
            (Some(node), _) => node,
            (None, Origin::Spawned(scene)) => {
                let is_it = |node: &Gd<Node>| {
                    is_free(node) && has_made_up_name(node) && node.get_scene_file_path() == scene.as_str()
                };
                let stray = self.strays.borrow().iter().filter_map(|&id| Gd::try_from_instance_id(id).ok()).find(is_it);
                let mut node = match stray {
                    Some(stray) => stray,
                    None => load_resource::<PackedScene>(scene)?.instantiate().ok_or_else(|| missing(place))?,
                };
                node.set_name(place.name());
                node
            }
            (None, _) => return Err(missing(place)),
        };
        let view = View::new(node.clone(), place.clone(), mirror_of(&node, place.body));
        let view = view.map_err(|mistake| mistake.about(&place.path)).inspect_err(|_| node.clone().queue_free())?;
        let view = self.cast.insert(view, &self.state.borrow());
        view.index.set(i32::MAX);
        // Its `_ready` should find it where it is, and with the variables that its spawner set.
        view.with_mirror(|mirror| mirror.show(&self.state.borrow()));
        if node.get_parent().is_none() {
            self.preload_variables(&view);
            self.repeat_birth_variables(&view);
            self.attach(&view);
        }
        Ok(view)
    }

    /// A rebuilt scene comes whole, with the nodes that the match has since despawned.
    fn free_strays(&self) {
        for stray in self.strays.take() {
            let Ok(node) = Gd::<Node>::try_from_instance_id(stray) else { continue };
            if self.cast.view_of(stray).is_none() && gather(node.clone(), &mut Vec::new()) {
                node.free();
            }
        }
    }
}

fn missing(place: &Place) -> Mistake {
    Mistake::new("the match has this node, and this machine's scenes do not. They must be the same").about(&place.path)
}
