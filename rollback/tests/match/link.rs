//! The simulated link and UDP.

use std::net::UdpSocket;

use crate::*;

#[test]
fn the_link_delays_loses_duplicates_and_reorders_as_told() {
    let link = SimulatedLink::new(bad_link(), 1);
    let (mut sender, mut receiver, mut arrivals) = (link.endpoint(0), link.endpoint(1), Vec::new());
    for millisecond in 0..10_200u16 {
        if millisecond < 10_000 {
            sender.send(1, &millisecond.to_le_bytes());
        }
        while let Some((_, bytes)) = receiver.receive() {
            let sent = u16::from_le_bytes([bytes[0], bytes[1]]);
            assert!((50..=150).contains(&(millisecond - sent)));
            arrivals.push(sent);
        }
        link.advance(Duration::from_millis(1));
    }
    let copies = arrivals.len();
    assert!(!arrivals.is_sorted() && sender.receive().is_none());
    arrivals.sort();
    arrivals.dedup();
    assert!((8850..9150).contains(&arrivals.len()) && (800..1000).contains(&(copies - arrivals.len())));
}

fn socket(address: &str) -> UdpTransport {
    UdpTransport::bind(address).unwrap()
}

/// Loopback delivers at once, so real sockets need no real waiting either.
fn play_over(sockets: Vec<impl Transport>, players: usize, between: impl Fn()) -> Match {
    let mut game = Match::new(players, bad_link(), 1);
    let wrap = |(machine, socket)| {
        Some(Session::new(Mixer::default(), game.link.wrap(machine, socket), game.options(machine)).unwrap())
    };
    game.sessions = sockets.into_iter().enumerate().map(wrap).collect();
    for _ in 0..600 {
        between();
        game.play(1);
    }
    game.assert_in_step(450);
    game
}

#[test]
fn machines_that_call_in_play_over_a_worsened_socket_while_a_stranger_sends_junk() {
    let mut sockets = [(); 4].map(|()| socket("127.0.0.1:0"));
    let addresses = sockets.each_ref().map(|socket| socket.local_address().unwrap());
    for (machine, socket) in sockets.iter_mut().enumerate() {
        (0..machine).for_each(|earlier| socket.add_peer(earlier, addresses[earlier]).unwrap());
        socket.admit_any_spectator(true);
    }
    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    let junk = [&b""[..], b"dS\x02\x01\x00\x03 claims to be machine 1", b"dS\x01\x09\x00 and 9", &[7; 4000]];
    let game =
        play_over(Vec::from(sockets), 3, || junk.iter().for_each(|bytes| drop(stranger.send_to(bytes, addresses[0]))));
    assert!(game.session(0).stats().rejected_datagrams >= 600 && game.session(0).stats().rollbacks > 50);
    assert_eq!(game.session(3).status(), SessionStatus::Watching);
}

#[test]
fn ipv6_works_where_the_host_has_it_and_mixed_families_are_an_error() {
    let error = socket("127.0.0.1:0").add_peer(1, "[::1]:9".parse().unwrap()).unwrap_err();
    assert!(error.to_string().ends_with("cannot reach [::1]:9: one is IPv4 and the other IPv6"), "{error}");
    if UdpSocket::bind("[::1]:0").is_ok() {
        let (host, mut guest) = (socket("[::1]:0"), socket("[::1]:0"));
        guest.add_peer(0, host.local_address().unwrap()).unwrap();
        play_over(vec![host, guest], 2, || {});
    }
}

#[test]
fn a_boxed_transport_still_learns_who_calls_in() {
    let (host, mut guest) = (socket("127.0.0.1:0"), socket("127.0.0.1:0"));
    guest.add_peer(0, host.local_address().unwrap()).unwrap();
    play_over(vec![Box::new(host) as Box<dyn Transport>, Box::new(guest)], 2, || {});
}

#[test]
fn a_name_with_several_addresses_connects_by_the_one_that_answers() {
    let Ok(host) = UdpTransport::bind("[::1]:0") else { return eprintln!("this system has no IPv6 loopback") };
    let (unused, address) = (socket("127.0.0.1:0"), host.local_address().unwrap());
    let both: [std::net::SocketAddr; 2] = ["127.0.0.1:0", "[::1]:0"].map(|own| own.parse().unwrap());
    let mut guest = UdpTransport::bind(&both[..]).unwrap();
    guest.add_peer_by_name(0, &[unused.local_address().unwrap(), address][..]).unwrap();
    play_over(vec![host, guest], 2, || {});
}
