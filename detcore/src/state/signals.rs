//! Who overlaps whom, and the signals that tell of changes to that.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use detsim_snapshot::State;

use crate::base::NodeId;

/// Something that happened, from [`World::next_signal`](crate::World::next_signal).
///
/// `node` is the area or contact monitor that hears it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum Signal {
    /// A body began to overlap an area, or to touch a contact monitor.
    BodyEntered {
        /// The receiver.
        node: NodeId,
        /// The body.
        other: NodeId,
    },
    /// A body ceased to, or was removed.
    BodyExited {
        /// The receiver.
        node: NodeId,
        /// The body, which may no longer exist.
        other: NodeId,
    },
    /// Another area began to overlap an area that has `area_signals`.
    AreaEntered {
        /// The receiver.
        node: NodeId,
        /// The other area.
        other: NodeId,
    },
    /// Another area ceased to, or was removed.
    AreaExited {
        /// The receiver.
        node: NodeId,
        /// The other area, which may no longer exist.
        other: NodeId,
    },
    /// Two shapes met, for a receiver that has `shape_signals`. It follows the enter of their owners.
    ShapeEntered {
        /// The receiver.
        node: NodeId,
        /// The other body or area.
        other: NodeId,
        /// The receiver's collision shape.
        shape: NodeId,
        /// The other's collision shape.
        other_shape: NodeId,
    },
    /// Two shapes parted. It comes before the exit of their owners.
    ShapeExited {
        /// The receiver.
        node: NodeId,
        /// The other body or area.
        other: NodeId,
        /// The receiver's collision shape.
        shape: NodeId,
        /// The other's collision shape.
        other_shape: NodeId,
    },
    /// A joint passed its break force or torque, and let go for good.
    JointBroken {
        /// The joint.
        node: NodeId,
    },
    /// A dynamic body fell asleep or woke.
    SleepingStateChanged {
        /// The body.
        node: NodeId,
    },
}

/// In the order in which their signals come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, State)]
pub(crate) enum TouchKind {
    Contact,
    BodyInArea,
    AreaInArea,
}

/// Sorting touches puts them in the order of their enters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, State)]
pub(crate) struct Touch {
    pub(crate) kind: TouchKind,
    pub(crate) receiver: NodeId,
    pub(crate) other: NodeId,
    /// The receiver's shape and the other's; `None` stands for the pair as a whole.
    pub(crate) shapes: Option<(NodeId, NodeId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
enum Event {
    Enter(Touch),
    Exit(Touch),
    Break(NodeId),
    Sleep(NodeId),
}

impl Touch {
    /// Sorts a pair's shapes before the pair.
    fn exit_order(&self) -> impl Ord + use<> {
        (self.receiver, self.other, self.shapes.is_none(), self.shapes)
    }
}

impl From<Event> for Signal {
    fn from(event: Event) -> Self {
        let (Touch { kind, receiver: node, other, shapes }, enters) = match event {
            Event::Enter(touch) => (touch, true),
            Event::Exit(touch) => (touch, false),
            Event::Break(node) => return Self::JointBroken { node },
            Event::Sleep(node) => return Self::SleepingStateChanged { node },
        };
        match (shapes, kind, enters) {
            (Some((shape, other_shape)), _, true) => Self::ShapeEntered { node, other, shape, other_shape },
            (Some((shape, other_shape)), _, false) => Self::ShapeExited { node, other, shape, other_shape },
            (None, TouchKind::AreaInArea, true) => Self::AreaEntered { node, other },
            (None, TouchKind::AreaInArea, false) => Self::AreaExited { node, other },
            (None, _, true) => Self::BodyEntered { node, other },
            (None, _, false) => Self::BodyExited { node, other },
        }
    }
}

#[derive(Clone, Debug, Default, State)]
pub(crate) struct Signals {
    /// As of the last step, less removals; sorted.
    pub(crate) touches: Vec<Touch>,
    /// The exits of removed bodies, which go first.
    removals: VecDeque<Touch>,
    /// How many of those were already waiting at the last step.
    old_removals: u32,
    /// What the last step raised.
    events: VecDeque<Event>,
    pub(crate) queued_frees: Vec<NodeId>,
    /// Whether a step has happened since the signals were last read to their end.
    pub(crate) delivering: bool,
}

impl Signals {
    /// The others that a receiver touches, in creation order.
    pub(crate) fn touched_by(&self, kind: TouchKind, receiver: NodeId) -> impl Iterator<Item = NodeId> {
        let start = self.touches.partition_point(|touch| (touch.kind, touch.receiver) < (kind, receiver));
        let own =
            self.touches[start..].iter().take_while(move |touch| (touch.kind, touch.receiver) == (kind, receiver));
        own.filter(|touch| touch.shapes.is_none()).map(|touch| touch.other)
    }

    /// Drops what was not read before this step, but for the exits of removals since the last one.
    pub(crate) fn begin_step(&mut self) {
        self.events.clear();
        self.removals.drain(..self.removals.len().min(self.old_removals as usize));
        (self.old_removals, self.delivering) = (self.removals.len() as u32, true);
    }

    /// Replaces the touches with a sorted list, and raises the differences.
    pub(crate) fn replace_touches(&mut self, touches: &Vec<Touch>) {
        if self.touches == *touches {
            return;
        }
        let ended = self.touches.iter().filter(|touch| touches.binary_search(touch).is_err());
        self.events.extend(ended.copied().map(Event::Exit));
        let exit_order =
            |event: &Event| if let Event::Exit(touch) = event { Some((touch.kind, touch.exit_order())) } else { None };
        self.events.make_contiguous().sort_unstable_by_key(exit_order);
        let begun = touches.iter().filter(|touch| self.touches.binary_search(touch).is_err());
        self.events.extend(begun.copied().map(Event::Enter));
        self.touches.copy_from(touches);
    }

    pub(crate) fn raise_break(&mut self, joint: NodeId) {
        self.events.push_back(Event::Break(joint));
    }

    pub(crate) fn raise_sleep_change(&mut self, body: NodeId) {
        self.events.push_back(Event::Sleep(body));
    }

    /// Drops all that receivers which are leaving would have heard.
    pub(crate) fn forget(&mut self, is_leaving: impl Fn(NodeId) -> bool) {
        self.touches.retain(|touch| !is_leaving(touch.receiver));
        let old = self.removals.iter().take(self.old_removals as usize);
        self.old_removals = old.filter(|touch| !is_leaving(touch.receiver)).count() as u32;
        self.removals.retain(|touch| !is_leaving(touch.receiver));
        self.events.retain(|event| match *event {
            Event::Enter(touch) | Event::Exit(touch) => !is_leaving(touch.receiver),
            Event::Break(node) | Event::Sleep(node) => !is_leaving(node),
        });
    }

    /// Gives an exit to each receiver that has heard a leaving body enter and not exit.
    pub(crate) fn announce_exit_of(&mut self, body: NodeId) {
        let start = self.removals.len();
        let heard =
            self.touches.iter().filter(|touch| touch.other == body && !self.events.contains(&Event::Enter(**touch)));
        self.removals.extend(heard);
        self.touches.retain(|touch| touch.other != body);
        self.events.retain(|event| match *event {
            Event::Exit(touch) if touch.other == body => {
                self.removals.push_back(touch);
                false
            }
            Event::Enter(touch) => touch.other != body,
            Event::Exit(_) | Event::Break(_) | Event::Sleep(_) => true,
        });
        let announced = &mut self.removals.make_contiguous()[start..];
        announced.sort_unstable_by_key(|touch| (touch.kind == TouchKind::Contact, touch.exit_order()));
    }

    pub(crate) fn are_all_read(&self) -> bool {
        self.removals.is_empty() && self.events.is_empty()
    }

    pub(crate) fn pop(&mut self) -> Option<Signal> {
        self.old_removals = self.old_removals.saturating_sub(1);
        let event = self.removals.pop_front().map(Event::Exit).or_else(|| self.events.pop_front());
        self.delivering &= event.is_some();
        event.map(Signal::from)
    }
}
