//! The states that GGRS may go back to, in buffers that are reused.

use std::collections::VecDeque;

use bevy_ecs::resource::Resource;
use detsim::snapshot::{Snapshot, State};

/// `bevy_ggrs`'s own store makes a new value for each save, which for a world means copying its caches too.
#[derive(Resource)]
pub(super) struct Saves<S: Send + Sync + 'static> {
    /// Oldest first. A frame in which the resource did not exist has no snapshot.
    frames: VecDeque<(i32, Option<Snapshot<S>>)>,
    spares: Vec<Snapshot<S>>,
}

impl<S: Send + Sync> Default for Saves<S> {
    fn default() -> Self {
        Self { frames: VecDeque::new(), spares: Vec::new() }
    }
}

impl<S: State + Send + Sync> Saves<S> {
    /// Saves a frame. It gives up those of an abandoned future, and those before `confirmed`, as `bevy_ggrs` does.
    pub(super) fn save(&mut self, frame: i32, confirmed: i32, state: Option<&S>) {
        while let Some((_, snapshot)) = self.frames.pop_back_if(|(saved, _)| *saved >= frame) {
            self.spares.extend(snapshot);
        }
        while let Some((_, snapshot)) = self.frames.pop_front_if(|(saved, _)| *saved < confirmed) {
            self.spares.extend(snapshot);
        }
        let snapshot = state.map(|state| self.copy(state));
        self.frames.push_back((frame, snapshot));
    }

    pub(super) fn get(&self, frame: i32) -> Option<&Snapshot<S>> {
        self.frames.iter().find(|(saved, _)| *saved == frame)?.1.as_ref()
    }

    /// A snapshot, in a spare buffer if there is one.
    pub(super) fn copy(&mut self, state: &S) -> Snapshot<S> {
        let Some(mut snapshot) = self.spares.pop() else { return Snapshot::new(state) };
        snapshot.save(state);
        snapshot
    }

    pub(super) fn recycle(&mut self, snapshot: Snapshot<S>) {
        self.spares.push(snapshot);
    }
}
