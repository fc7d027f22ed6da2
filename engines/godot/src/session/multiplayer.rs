//! Datagrams over whatever `MultiplayerPeer` a scene uses: ENet, WebRTC, Steam.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use detsim::rollback::{MAX_DATAGRAM_BYTES, Transport};
use godot::classes::SceneMultiplayer;
use godot::classes::multiplayer_peer::TransferMode;
use godot::prelude::*;

use super::connection::Connection;

/// More datagrams than this between two updates are lost.
const MAX_WAITING: usize = 4096;

/// A datagram, after the machine that sent it.
type Arrival = (usize, Vec<u8>);

/// It goes through `SceneMultiplayer`, and not the peer itself, so that the game's own RPCs go on beside it and a server
/// relays between its clients.
pub struct MultiplayerTransport {
    multiplayer: Gd<SceneMultiplayer>,
    /// Each machine's peer id.
    peer_ids: Rc<RefCell<Vec<i32>>>,
    arrived: Rc<RefCell<VecDeque<Arrival>>>,
    _packets: Connection,
}

impl MultiplayerTransport {
    pub fn new(multiplayer: Gd<SceneMultiplayer>, peer_ids: Rc<RefCell<Vec<i32>>>) -> Self {
        let arrived = Rc::new(RefCell::new(VecDeque::new()));
        let (senders, queue) = (peer_ids.clone(), arrived.clone());
        let packets = Connection::new(&multiplayer, "peer_packet", move |arguments| {
            let [id, packet] = arguments else { return };
            let machine = senders.borrow().iter().position(|&own| id.try_to().is_ok_and(|id: i32| id == own));
            let packet = packet.try_to::<PackedByteArray>().ok().filter(|packet| packet.len() <= MAX_DATAGRAM_BYTES);
            let mut queue = queue.borrow_mut();
            if let Some((machine, packet)) = machine.zip(packet).filter(|_| queue.len() < MAX_WAITING) {
                queue.push_back((machine, packet.to_vec()));
            }
        });
        Self { multiplayer, peer_ids, arrived, _packets: packets }
    }
}

impl Transport for MultiplayerTransport {
    fn send(&mut self, machine: usize, datagram: &[u8]) {
        let id = self.peer_ids.borrow().get(machine).copied();
        // Godot prints an error for each packet to a peer that has left.
        if let Some(id) = id.filter(|&id| self.multiplayer.get_peers().contains(id)) {
            self.multiplayer.send_bytes_ex(&datagram.into()).id(id).mode(TransferMode::UNRELIABLE).done();
        }
    }

    fn receive(&mut self) -> Option<Arrival> {
        self.arrived.borrow_mut().pop_front()
    }
}
