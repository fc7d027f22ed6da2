//! Who overlaps whom, and the signals that tell of changes to that.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use detsim_snapshot::State;

use crate::base::{NodeId, RestingList, sorted};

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

    fn order_by_other(&self) -> (NodeId, Self) {
        (self.other, *self)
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
    /// As of the last step, less the removals that are settled; sorted.
    pub(crate) touches: RestingList<Touch>,
    /// The same, sorted by `other` first.
    #[state(rebuilt)]
    by_other: RestingList<Touch>,
    /// The nodes that have left since the signals were last settled, each with its number in the order of leaving.
    #[state(default)]
    leavers: Vec<(NodeId, u32)>,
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
    /// Fills in what files leave out.
    pub(crate) fn rebuild_derived(&mut self) {
        self.by_other.edit().clear();
        sorted::insert_all(self.by_other.edit(), self.touches.iter().copied(), Touch::order_by_other);
    }

    pub(crate) fn touches_heard_by(&self, kind: TouchKind, receiver: NodeId) -> &[Touch] {
        sorted::run_of(&self.touches, (kind, receiver), |touch| (touch.kind, touch.receiver))
    }

    /// The touches that a node has either part in.
    pub(crate) fn touches_of(&self, node: NodeId) -> impl Iterator<Item = &Touch> {
        let kinds = [TouchKind::Contact, TouchKind::BodyInArea, TouchKind::AreaInArea];
        let heard = kinds.into_iter().flat_map(move |kind| self.touches_heard_by(kind, node));
        heard.chain(sorted::run_of(&self.by_other, node, |touch| touch.other))
    }

    /// Drops what was not read before this step, but for the exits of removals since the last one.
    pub(crate) fn begin_step(&mut self) {
        self.events.clear();
        self.removals.drain(..self.removals.len().min(self.old_removals as usize));
        (self.old_removals, self.delivering) = (self.removals.len() as u32, true);
    }

    /// Removes and adds touches, and raises those changes. Both lists are sorted, and `ended` is reordered.
    pub(crate) fn change_touches(&mut self, ended: &mut [Touch], begun: &[Touch]) {
        if ended.is_empty() && begun.is_empty() {
            return;
        }
        let (touches, by_other) = (self.touches.edit(), self.by_other.edit());
        sorted::remove_all(touches, ended);
        sorted::insert_all(touches, begun.iter().copied(), |touch| *touch);
        ended.sort_unstable_by_key(Touch::order_by_other);
        sorted::remove_all(by_other, ended);
        sorted::insert_all(by_other, begun.iter().copied(), Touch::order_by_other);

        ended.sort_unstable_by_key(|touch| (touch.kind, touch.exit_order()));
        self.events.extend(ended.iter().copied().map(Event::Exit));
        self.events.extend(begun.iter().copied().map(Event::Enter));
    }

    pub(crate) fn raise_break(&mut self, joint: NodeId) {
        self.events.push_back(Event::Break(joint));
    }

    pub(crate) fn raise_sleep_change(&mut self, body: NodeId) {
        self.events.push_back(Event::Sleep(body));
    }

    /// A body, an area or a joint has left the simulation. Settle the signals before reading them, or before it is back.
    pub(crate) fn note_leaver(&mut self, node: NodeId) {
        self.leavers.push((node, self.leavers.len() as u32));
    }

    pub(super) fn settle_if_due(&mut self) {
        if sorted::is_pass_due(self.leavers.len(), self.touches.len() + self.removals.len() + self.events.len()) {
            self.settle();
        }
    }

    /// Follows the leaving of nodes, with one pass for all of them.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if !self.leavers.is_empty() {
            self.settle_leavers();
        }
    }

    fn settle_leavers(&mut self) {
        let mut leavers = core::mem::take(&mut self.leavers);
        leavers.sort_unstable();
        let number_of = |node: NodeId| leavers.binary_search_by_key(&node, |own| own.0).ok().map(|row| leavers[row].1);
        let has_left = |node: NodeId| number_of(node).is_some();

        self.forget_what_was_due_to(has_left);
        let start = self.removals.len();
        self.announce_exits(&leavers, has_left);
        let order = |touch: &Touch| (number_of(touch.other), touch.kind == TouchKind::Contact, touch.exit_order());
        self.removals.make_contiguous()[start..].sort_unstable_by_key(order);
        if leavers.iter().any(|&(node, _)| self.touches_of(node).next().is_some()) {
            for list in [&mut self.touches, &mut self.by_other] {
                list.edit().retain(|touch| !has_left(touch.receiver) && !has_left(touch.other));
            }
        }
        leavers.clear();
        self.leavers = leavers;
    }

    /// Drops all that receivers which have left would have heard.
    fn forget_what_was_due_to(&mut self, has_left: impl Fn(NodeId) -> bool) {
        let old = self.removals.iter().take(self.old_removals as usize);
        self.old_removals = old.filter(|touch| !has_left(touch.receiver)).count() as u32;
        self.removals.retain(|touch| !has_left(touch.receiver));
        self.events.retain(|event| match *event {
            Event::Enter(touch) | Event::Exit(touch) => !has_left(touch.receiver),
            Event::Break(node) | Event::Sleep(node) => !has_left(node),
        });
    }

    /// Gives an exit to each receiver that has heard one of the `leavers` enter and not exit.
    fn announce_exits(&mut self, leavers: &[(NodeId, u32)], has_left: impl Fn(NodeId) -> bool) {
        // A step raises its exits, then its enters in order, and then the rest.
        let events = &*self.events.make_contiguous();
        let enters = &events[events.partition_point(|event| matches!(event, Event::Exit(_)))..];
        let was_heard = |touch: &Touch| {
            let place = enters.partition_point(|event| matches!(event, Event::Enter(own) if own < touch));
            !has_left(touch.receiver) && enters.get(place) != Some(&Event::Enter(*touch))
        };
        let touches = leavers.iter().flat_map(|&(node, _)| sorted::run_of(&self.by_other, node, |touch| touch.other));
        self.removals.extend(touches.copied().filter(was_heard));
        self.events.retain(|event| match *event {
            Event::Exit(touch) if has_left(touch.other) => {
                self.removals.push_back(touch);
                false
            }
            Event::Enter(touch) => !has_left(touch.other),
            Event::Exit(_) | Event::Break(_) | Event::Sleep(_) => true,
        });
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
