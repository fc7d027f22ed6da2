//! A transport on one UDP socket.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use super::header::claimed_sender;
use super::{MAX_DATAGRAM_BYTES, Transport};

/// So that a flood from strangers cannot hold up a frame.
const MAX_SKIPPED: usize = 1024;

/// A transport on one UDP socket, IPv4 or IPv6.
///
/// A machine whose address it was not given may call in, and is answered wherever it last called from. So of any
/// two machines only one needs the other's address. Without a [match key](crate::SessionOptions::match_key), anyone
/// who can reach the socket can take such a place.
#[derive(Debug)]
pub struct UdpTransport {
    socket: UdpSocket,
    given: BTreeMap<usize, SocketAddr>,
    learned: BTreeMap<usize, SocketAddr>,
    /// The sender of the last datagram, if its address was not given.
    caller: Option<(usize, SocketAddr)>,
}

impl UdpTransport {
    /// Opens a socket, such as `0.0.0.0:7000` or `[::1]:0`.
    ///
    /// # Errors
    ///
    /// If the address does not resolve, is in use, or is not this machine's.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::from_socket(UdpSocket::bind(address)?)
    }

    /// Takes over a socket, such as one that has already found its way through a NAT.
    ///
    /// # Errors
    ///
    /// If the socket cannot be made non-blocking.
    pub fn from_socket(socket: UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { socket, given: BTreeMap::new(), learned: BTreeMap::new(), caller: None })
    }

    /// The address that it listens on.
    ///
    /// # Errors
    ///
    /// If the operating system cannot give it.
    pub fn local_address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Says where a machine is.
    ///
    /// # Errors
    ///
    /// If this socket could never reach such an address, because one is IPv4 and the other IPv6.
    pub fn add_peer(&mut self, machine: usize, address: SocketAddr) -> io::Result<()> {
        let address = match (self.local_address()?, address) {
            (SocketAddr::V6(local), SocketAddr::V4(peer)) if local.ip().is_unspecified() => {
                (peer.ip().to_ipv6_mapped(), peer.port()).into()
            }
            (local, peer) if local.is_ipv4() == peer.is_ipv4() => peer,
            (local, peer) => {
                let problem = format!("a socket on {local} cannot reach {peer}: one is IPv4 and the other IPv6");
                return Err(io::Error::new(ErrorKind::InvalidInput, problem));
            }
        };
        self.given.insert(machine, address);
        Ok(())
    }
}

impl Transport for UdpTransport {
    fn send(&mut self, machine: usize, datagram: &[u8]) {
        if let Some(address) = self.given.get(&machine).or(self.learned.get(&machine)) {
            // A full buffer or a missing route is loss like any other.
            let _ = self.socket.send_to(datagram, address);
        }
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        for _ in 0..MAX_SKIPPED {
            let (datagram, source) = match self.socket.recv_from(&mut buffer) {
                Ok((length, source)) => (&buffer[..length], source),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Windows reports here that an earlier datagram found no listener, or that this one is too long.
                Err(_) => continue,
            };
            let Some(machine) = claimed_sender(datagram) else { continue };
            let known = self.given.get(&machine);
            if known.is_none_or(|known| (known.ip(), known.port()) == (source.ip(), source.port())) {
                self.caller = known.is_none().then_some((machine, source));
                return Some((machine, datagram.to_vec()));
            }
        }
        None
    }

    fn trust_last_sender(&mut self) {
        self.learned.extend(self.caller.take());
    }
}
