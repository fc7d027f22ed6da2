//! Keeps a despawned node from hearing signals.
//!
//! Each machine keeps such a node until its despawn is confirmed there, so a handler would run on some and not on others.

use std::cell::RefCell;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

/// One connection, as Godot lists it.
struct Link {
    signal: Signal,
    callable: Callable,
    flags: ConnectFlags,
}

impl Link {
    fn read(entry: VarDictionary) -> Option<Self> {
        let flags = ConnectFlags::try_from_ord(entry.get("flags")?.try_to::<u32>().ok()?.into())?;
        Some(Self {
            signal: entry.get("signal")?.try_to().ok()?,
            callable: entry.get("callable")?.try_to().ok()?,
            flags,
        })
    }

    /// All of a signal's, in the order in which it calls them.
    fn all_of(signal: &Signal) -> Vec<Self> {
        signal.connections().iter_shared().filter_map(Self::read).collect()
    }

    /// Makes it the last that its signal calls.
    fn connect_last(&self) {
        if self.signal.is_connected(&self.callable) {
            self.signal.disconnect(&self.callable);
        }
        self.signal.connect_flags(&self.callable, self.flags);
    }
}

struct Cut {
    /// The top of the subtree that was despawned.
    subtree: InstanceId,
    link: Link,
    /// The handlers that the signal called before this one.
    earlier: Vec<Callable>,
}

/// In the order in which they were cut.
#[derive(Default)]
pub(super) struct MutedLinks(RefCell<Vec<Cut>>);

impl MutedLinks {
    /// Cuts the connections from other nodes into a subtree that has left the tree.
    pub(super) fn mute(&self, subtree: &Gd<Node>) {
        let is_outside = |node: Gd<Node>| node != *subtree && !subtree.is_ancestor_of(&node);
        let comes_from_outside =
            |link: &Link| link.signal.object().is_some_and(|it| it.try_cast().is_ok_and(is_outside));
        let mut nodes = vec![subtree.clone()];
        while let Some(node) = nodes.pop() {
            nodes.extend(node.get_children().iter_shared());
            for link in node.get_incoming_connections().iter_shared().filter_map(Link::read).filter(comes_from_outside)
            {
                let handlers = Link::all_of(&link.signal).into_iter().map(|other| other.callable);
                let earlier = handlers.take_while(|other| *other != link.callable).collect();
                link.signal.disconnect(&link.callable);
                self.0.borrow_mut().push(Cut { subtree: subtree.instance_id(), link, earlier });
            }
        }
    }

    /// Connects the subtrees that are back, and forgets those that are freed. Handlers get their old order, which a machine
    /// that never despawned them still has.
    pub(super) fn unmute(&self) {
        let node_of = |cut: &Cut| Gd::<Node>::try_from_instance_id(cut.subtree).ok();
        let is_over = |cut: &mut Cut| node_of(cut).is_none_or(|node| node.is_inside_tree());
        let over: Vec<_> = self.0.borrow_mut().extract_if(.., is_over).collect();
        let is_back =
            |cut: &&Cut| node_of(cut).is_some() && cut.link.signal.object().is_some() && cut.link.callable.is_valid();
        for Cut { link, earlier, .. } in over.iter().rev().filter(is_back) {
            link.connect_last();
            let is_later = |other: &Link| other.callable != link.callable && !earlier.contains(&other.callable);
            Link::all_of(&link.signal).into_iter().filter(is_later).for_each(|later| later.connect_last());
        }
    }
}
