//! Bakes each resource once, and notices when it is edited.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use crate::mistake::Outcome;

/// Tells whether a resource has been edited, without a call to Godot.
#[derive(Clone)]
pub struct Watch(Rc<Cell<bool>>);

/// Two are equal if they watch the same resource from the same edit on.
impl PartialEq for Watch {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Watch {
    pub fn new(mut resource: Gd<Resource>) -> Self {
        let flag = Rc::new(Cell::new(false));
        let raised = flag.clone();
        let raise = Callable::from_fn("detsim_resource_changed", move |_| raised.set(true));
        resource.connect_flags("changed", &raise, ConnectFlags::ONE_SHOT);
        Self(flag)
    }

    pub fn is_edited(&self) -> bool {
        self.0.get()
    }
}

/// What has been made of each resource. It keeps no resource alive.
pub struct Cache<T> {
    entries: RefCell<BTreeMap<InstanceId, (Watch, Option<T>)>>,
    /// At this many entries, those of freed resources are dropped. It doubles, so that this costs little.
    sweep_at: Cell<usize>,
}

impl<T: Clone> Cache<T> {
    pub const fn new() -> Self {
        Self { entries: RefCell::new(BTreeMap::new()), sweep_at: Cell::new(0) }
    }

    /// Watches the resource as it is now. All who ask share one connection to its signal.
    pub fn watch(&self, resource: &Gd<impl Inherits<Resource>>) -> Watch {
        let (mut entries, id) = (self.entries.borrow_mut(), resource.instance_id());
        if let Some((watch, _)) = entries.get(&id).filter(|(watch, _)| !watch.is_edited()) {
            return watch.clone();
        }
        if entries.len() >= self.sweep_at.get() {
            entries.retain(|id, _| id.lookup_validity());
            self.sweep_at.set(entries.len() * 2);
        }
        let watch = Watch::new(resource.clone().upcast());
        entries.insert(id, (watch.clone(), None));
        watch
    }

    pub fn get(&self, resource: &Gd<impl Inherits<Resource>>, bake: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let (watch, id) = (self.watch(resource), resource.instance_id());
        if let Some((_, Some(baked))) = self.entries.borrow().get(&id) {
            return Ok(baked.clone());
        }
        let baked = bake()?;
        self.entries.borrow_mut().insert(id, (watch, Some(baked.clone())));
        Ok(baked)
    }
}

/// Spaces out the checks of something that cannot tell of its edits, so that a large one costs little in a frame.
#[derive(Default)]
pub struct Patrol {
    frames: usize,
}

impl Patrol {
    const ITEMS_A_FRAME: usize = 200;
    const MAX_FRAMES: usize = 120;

    /// Counts a frame.
    pub fn is_due(&mut self, items: usize) -> bool {
        self.frames += 1;
        let is_due = self.frames >= (items / Self::ITEMS_A_FRAME).min(Self::MAX_FRAMES);
        if is_due {
            self.frames = 0;
        }
        is_due
    }
}
