//! A transport on UDP.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use super::Transport;
use super::routes::Routes;

/// So that a flood from strangers cannot hold up a frame.
const MAX_SKIPPED: usize = 1024;
/// Plain GGRS may send this much, and reads no more itself.
const BUFFER_BYTES: usize = 4096;

/// A transport on UDP, over IPv4, IPv6 or both.
///
/// Of any two players only one needs the other's address: the other is answered where it calls from, and followed if
/// its address changes. With a [match key](crate::SessionOptions::match_key), any machine that has the key gets in.
/// Without one, the first caller takes a free seat, which then goes again only to the same IP address, and a spectator
/// must be [named](Self::add_peer) or [admitted](Self::admit_any_spectator).
#[derive(Debug)]
pub struct UdpTransport {
    /// At most one of each family, with its own address.
    sockets: Vec<(UdpSocket, SocketAddr)>,
    routes: Routes,
}

/// An address as a socket must be given it; `None` if that socket could never reach it.
fn as_seen_from(local: SocketAddr, address: SocketAddr) -> Option<SocketAddr> {
    match (local, address) {
        (SocketAddr::V6(local), SocketAddr::V4(peer)) if local.ip().is_unspecified() => {
            Some((peer.ip().to_ipv6_mapped(), peer.port()).into())
        }
        _ => (local.is_ipv4() == address.is_ipv4()).then_some(address),
    }
}

fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

impl UdpTransport {
    /// Opens a socket, such as `0.0.0.0:7000` or `[::1]:0`. A name that has addresses of both families gets two.
    ///
    /// # Errors
    ///
    /// If the name does not resolve, or none of its addresses is this machine's and free.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let (mut transport, mut failure) = (Self { sockets: Vec::new(), routes: Routes::default() }, None);
        for address in address.to_socket_addrs()? {
            if transport.sockets.iter().all(|(_, local)| local.is_ipv4() != address.is_ipv4()) {
                // Both families share a port if they can, so that the name and that port reach either.
                let mut same_port = address;
                transport
                    .sockets
                    .iter()
                    .filter(|_| address.port() == 0)
                    .for_each(|(_, own)| same_port.set_port(own.port()));
                let opened = UdpSocket::bind(&[same_port, address][..]).and_then(|socket| transport.adopt(socket));
                failure = failure.or(opened.err());
            }
        }
        let no_address = || io::Error::new(ErrorKind::InvalidInput, "the name has no address");
        if transport.sockets.is_empty() { Err(failure.unwrap_or_else(no_address)) } else { Ok(transport) }
    }

    /// Takes over a socket, such as one that has already found its way through a NAT.
    ///
    /// # Errors
    ///
    /// If the socket cannot be made non-blocking.
    pub fn from_socket(socket: UdpSocket) -> io::Result<Self> {
        let mut transport = Self { sockets: Vec::new(), routes: Routes::default() };
        transport.adopt(socket).map(|()| transport)
    }

    fn adopt(&mut self, socket: UdpSocket) -> io::Result<()> {
        socket.set_nonblocking(true)?;
        let local = socket.local_addr()?;
        self.sockets.push((socket, local));
        Ok(())
    }

    /// The address that it listens on, or the first of two.
    ///
    /// # Errors
    ///
    /// If the operating system cannot give it.
    pub fn local_address(&self) -> io::Result<SocketAddr> {
        self.sockets[0].0.local_addr()
    }

    /// Says where a machine is. With port 0, it may call from any port of that IP address, and is not called.
    ///
    /// # Errors
    ///
    /// If it was bound to one IPv4 address and this is IPv6, or the reverse, or the system lacks that family.
    pub fn add_peer(&mut self, machine: usize, address: SocketAddr) -> io::Result<()> {
        self.add_peer_by_name(machine, address)
    }

    /// The same for a name such as `example.org:7000`. All its addresses are called, and one that answers is kept.
    ///
    /// # Errors
    ///
    /// If the name does not resolve, or none of its addresses can be reached.
    pub fn add_peer_by_name(&mut self, machine: usize, name: impl ToSocketAddrs) -> io::Result<()> {
        let (mut reachable, mut failure) = (Vec::new(), None);
        for address in name.to_socket_addrs()?.map(canonical) {
            match self.open_way_to(address) {
                Ok(()) => reachable.push(address),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        if reachable.is_empty() {
            return Err(failure.unwrap_or_else(|| io::Error::new(ErrorKind::InvalidInput, "the name has no address")));
        }
        self.routes.give(machine, reachable);
        Ok(())
    }

    /// Makes sure of a socket of an address's family. One that listens everywhere gets a twin in the other family.
    fn open_way_to(&mut self, address: SocketAddr) -> io::Result<()> {
        let local = self.sockets[0].1;
        if self.sockets.iter().any(|(_, local)| local.is_ipv4() == address.is_ipv4()) {
            return Ok(());
        }
        if !local.ip().is_unspecified() {
            let problem = format!("a socket on {local} cannot reach {address}: one is IPv4 and the other IPv6");
            return Err(io::Error::new(ErrorKind::InvalidInput, problem));
        }
        let anywhere: IpAddr =
            if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        match UdpSocket::bind((anywhere, local.port())) {
            Ok(socket) => self.adopt(socket),
            // The first socket has the port in both families, and so reaches both.
            Err(_) if address.is_ipv4() => Ok(()),
            Err(_) => self.adopt(UdpSocket::bind((anywhere, 0))?),
        }
    }

    /// Opens a match that has no key to whoever wants to watch it, and can reach this machine.
    pub fn admit_any_spectator(&mut self, admits: bool) {
        self.routes.admits_any_spectator = admits;
    }
}

impl Transport for UdpTransport {
    fn send(&mut self, machine: usize, datagram: &[u8]) {
        self.routes.destinations(machine, datagram, |address| {
            let ways = self.sockets.iter().filter_map(|(socket, local)| Some((socket, as_seen_from(*local, address)?)));
            if let Some((socket, address)) = ways.max_by_key(|&(_, seen)| seen == address) {
                // A full buffer or a missing route is loss like any other.
                let _ = socket.send_to(datagram, address);
            }
        });
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        let mut buffer = [0; BUFFER_BYTES];
        for (socket, _) in &self.sockets {
            for _ in 0..MAX_SKIPPED {
                let (datagram, source) = match socket.recv_from(&mut buffer) {
                    Ok((length, source)) => (&buffer[..length], canonical(source)),
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    // Windows reports here that an earlier datagram found no listener, or that this one is too long.
                    Err(_) => continue,
                };
                if let Some(machine) = self.routes.sender_of(datagram, source) {
                    return Some((machine, datagram.to_vec()));
                }
            }
        }
        None
    }

    fn trust_last_sender(&mut self) {
        self.routes.trust_last_sender();
    }
}
