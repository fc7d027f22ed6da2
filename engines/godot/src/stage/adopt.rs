//! Makes actors of nodes: the scene at the start of a match, and what ticks add to it.

use std::iter::successors;
use std::rc::Rc;

use detsim::d2::D2;
use detsim::d3::D3;
use detsim::physics::{Builder, kind};
use detsim::snapshot::Shared;
use godot::prelude::*;

use super::mirror::{AnyMirror, Mirror};
use super::view::{STATE_VARIABLES, TICK, View};
use super::{Placing, Stage};
use crate::mistake::{Mistake, Outcome};
use crate::session::DetSession;
use crate::space::Space;
use crate::state::{Actor, ActorId, Body, Origin, Place};
use crate::timer::DetTimer;

/// Whether a node is simulated in its own right. Its ancestors are actors too, since they place it.
fn takes_part(node: &Gd<Node>) -> bool {
    node.has_method(TICK)
        || node.has_method(STATE_VARIABLES)
        || node.is_dynamic_class_of::<DetTimer>()
        || D2::part(node).is_some()
        || D3::part(node).is_some()
}

/// Lists the actors of a subtree in tree order. Returns whether there are any.
pub(super) fn gather(node: Gd<Node>, found: &mut Vec<Gd<Node>>) -> bool {
    if node.is_dynamic_class_of::<DetSession>() || node.is_queued_for_deletion() {
        return false;
    }
    let start = found.len();
    found.push(node.clone());
    let with_actors = node.get_children().iter_shared().filter(|child| gather(child.clone(), found)).count();
    if with_actors == 0 && !takes_part(&node) {
        found.truncate(start);
    }
    found.len() > start
}

/// Godot names a node whose name is taken by a counter of its own, which differs between machines.
pub(super) fn has_made_up_name(node: &Gd<Node>) -> bool {
    node.get_name().to_string().starts_with('@')
}

fn is_joint(node: &Gd<Node>) -> bool {
    D2::part(node).is_some_and(|part| part.is_joint()) || D3::part(node).is_some_and(|part| part.is_joint())
}

/// The mirror of a node whose body is in the world already.
pub(super) fn mirror_of(node: &Gd<Node>, body: Body) -> Option<Box<dyn AnyMirror>> {
    fn of<D: Space>(node: &Gd<Node>, body: Body) -> Option<Box<dyn AnyMirror>> {
        Some(Box::new(Mirror::<D>::new(node.clone().try_cast().ok()?, D::id_in(body)?, D::part(node))))
    }
    of::<D2>(node, body).or_else(|| of::<D3>(node, body))
}

/// A node that is to become an actor.
struct Recruit {
    id: ActorId,
    node: Gd<Node>,
    origin: Origin,
}

impl Stage {
    pub(super) fn adopt_scene(&self) -> Outcome {
        let mut nodes = Vec::new();
        for child in self.root.get_children().iter_shared() {
            gather(child, &mut nodes);
        }
        let recruits = nodes.into_iter().map(|node| self.recruit(node, Origin::Placed));
        self.adopt(recruits.collect())
    }

    /// Takes in a subtree that a tick has added, before its `_ready` runs.
    pub(super) fn spawn(&self, added: Gd<Node>) -> Outcome {
        let is_outsider = |node: &Gd<Node>| *node != self.root && self.cast.view_of(node.instance_id()).is_none();
        let outsiders_above =
            |node: &Gd<Node>| successors(node.get_parent(), |it| it.get_parent()).take_while(is_outsider);
        // What a new scene adds in its `_enter_tree` is announced before the scene itself.
        let root = outsiders_above(&added).take_while(|node| !node.is_node_ready()).last().unwrap_or(added.clone());
        let mut nodes = Vec::new();
        if !gather(root.clone(), &mut nodes) {
            self.warn_of_decoration(&added);
            return Ok(());
        }
        let containers: Vec<_> = outsiders_above(&root).collect();
        let mut recruits: Vec<_> =
            containers.into_iter().rev().map(|node| self.recruit(node, Origin::Container)).collect();
        for node in nodes {
            let origin = origin_of(&node, node == root).map_err(|mistake| mistake.at(node.instance_id()))?;
            recruits.push(self.recruit(node, origin));
        }
        self.adopt(recruits)
    }

    /// A sprite or a sound that a tick adds would be added again by each rollback.
    fn warn_of_decoration(&self, node: &Gd<Node>) {
        let is_part_of_a_scene = node.get_owner().is_some();
        let first_newborn = self.turn.borrow().first_newborn;
        let is_in_a_new_actor = successors(node.get_parent(), |node| node.get_parent())
            .filter_map(|ancestor| self.cast.view_of(ancestor.instance_id()))
            .any(|view| view.place.id >= first_newborn);
        if !is_part_of_a_scene && !is_in_a_new_actor {
            let problem = format!(
                "a tick added a {} here that has no _tick or physics, and each rollback will add another. Use \
                 DetTick.emit_effect for what is only seen or heard",
                node.get_class()
            );
            Mistake::new(problem).at(node.get_parent().unwrap_or(node.clone()).instance_id()).report();
        }
    }

    fn recruit(&self, mut node: Gd<Node>, origin: Origin) -> Recruit {
        let id = self.state.borrow().next_actor;
        self.state.borrow_mut().next_actor = id.saturating_add(1);
        if has_made_up_name(&node) {
            let scene = node.get_scene_file_path().get_file().get_basename().to_pascal_case();
            let stem = if scene.is_empty() { node.get_class() } else { scene };
            node.set_name(&format!("{stem}{id}"));
        }
        Recruit { id, node, origin }
    }

    fn adopt(&self, recruits: Vec<Recruit>) -> Outcome {
        // A joint needs its bodies, wherever they are in the tree.
        let (joints, others): (Vec<_>, Vec<_>) = recruits.into_iter().partition(|recruit| is_joint(&recruit.node));
        let mut views = Vec::new();
        for recruit in others.into_iter().chain(joints) {
            let instance = recruit.node.instance_id();
            views.push(self.add_view(recruit).map_err(|mistake| mistake.at(instance))?);
        }
        views.sort_by_key(|view| view.place.id);

        for view in &views {
            let Some(node) = view.node() else { continue };
            let process_mode = node.get_process_mode().ord() as u8;
            let mut state = self.state.borrow_mut();
            state.scripts.0.push(Actor { place: view.place.clone(), process_mode, variables: Shared::default() });
            let connected = view.with_mirror(|mirror| {
                mirror.follow(&state);
                mirror.connect(&mut state, &self.cast)
            });
            connected.transpose().map_err(|mistake| mistake.at(view.instance))?;
            if let Some(timer) = &view.timer {
                timer.clone().bind_mut().enter_match();
            }
        }
        self.resolve_process_modes(&views, true);
        self.report_skipped_shapes::<D2>(&views);
        self.report_skipped_shapes::<D3>(&views);
        Ok(())
    }

    fn add_view(&self, Recruit { id, node, origin }: Recruit) -> Outcome<Rc<View>> {
        let parent = match node.get_parent().filter(|parent| *parent != self.root) {
            Some(parent) => Some(self.cast.view_of(parent.instance_id()).ok_or_else(below_a_joint)?),
            None => None,
        };
        let path = match &parent {
            Some(parent) => format!("{}/{}", parent.place.path, node.get_name()),
            None => node.get_name().to_string(),
        };
        let parent_body = parent.as_ref().map_or(Body::None, |parent| parent.place.body);
        let (body, mirror) = match self.add_body::<D2>(&node, parent_body, &path)? {
            Some(added) => Some(added),
            None => self.add_body::<D3>(&node, parent_body, &path)?,
        }
        .unzip();

        let (parent, priority) = (parent.map(|parent| parent.place.id), node.get_physics_process_priority());
        let place = Place { id, parent, path, origin, body: body.unwrap_or(Body::None), priority };
        Ok(self.cast.insert(View::new(node, Shared::new(place), mirror)?, &self.state.borrow()))
    }

    /// `None` if the node is not of this dimension.
    fn add_body<D: Space>(
        &self,
        node: &Gd<Node>,
        parent: Body,
        name: &str,
    ) -> Outcome<Option<(Body, Box<dyn AnyMirror>)>> {
        let Ok(spatial) = node.clone().try_cast::<D::Node>() else { return Ok(None) };
        let transform = D::edit(Default::default(), D::UNMOVED, D::placement(&spatial))?;
        let parent = D::id_in(parent).filter(|_| !D::is_top_level(&spatial));
        let placing = Placing { parent, transform, name, cast: &self.cast };

        let (mut part, mut state) = (D::part(node), self.state.borrow_mut());
        let world = D::world_mut(&mut state);
        let id = match &mut part {
            Some(part) => part.add(world, &placing)?,
            None => placing.add(world, Builder::<D, kind::Any>::new())?,
        };
        Ok(Some((D::body(id), Box::new(Mirror::new(spatial, id, part)))))
    }

    fn report_skipped_shapes<D: Space>(&self, views: &[Rc<View>]) {
        let Some(first) = views.iter().filter_map(|view| D::id_in(view.place.body)).min() else { return };
        let state = self.state.borrow();
        let world = D::world(&state);
        for diagnostic in world.diagnostics().filter(|diagnostic| diagnostic.node >= first) {
            // One Godot node may be many shapes.
            let mut lineage = successors(Some(diagnostic.node), |&id| world.node(id).ok()?.parent());
            if let Some(view) = lineage.find_map(|id| self.cast.view_of_body(D::body(id))) {
                Mistake::new(format!("this shape collides with nothing: {}", diagnostic.problem))
                    .at(view.instance)
                    .report();
            }
        }
    }
}

fn below_a_joint() -> Mistake {
    Mistake::new("a node below a joint cannot have physics or a _tick")
}

fn origin_of(node: &Gd<Node>, is_root: bool) -> Outcome<Origin> {
    if !is_root && node.get_owner().is_some() {
        return Ok(Origin::Member);
    }
    let scene = node.get_scene_file_path().to_string();
    if !scene.starts_with("res://") || scene.contains("::") {
        return Err(Mistake::new(
            "what a tick adds must be an instance of a scene file in res://, so that a replay or a returning player can \
             build it again",
        ));
    }
    Ok(Origin::Spawned(scene))
}
