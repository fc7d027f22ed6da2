//! One connection of a signal, as Godot lists it.

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

pub(super) struct Link {
    pub signal: Signal,
    pub callable: Callable,
    pub flags: ConnectFlags,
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
    pub fn all_of(signal: &Signal) -> Vec<Self> {
        signal.connections().iter_shared().filter_map(Self::read).collect()
    }

    /// All that call a node's methods.
    pub fn all_into(node: &Gd<Node>) -> Vec<Self> {
        node.get_incoming_connections().iter_shared().filter_map(Self::read).collect()
    }

    /// Makes it the last that its signal calls.
    pub fn connect_last(&self) {
        if self.signal.is_connected(&self.callable) {
            self.signal.disconnect(&self.callable);
        }
        self.signal.connect_flags(&self.callable, self.flags);
    }
}
