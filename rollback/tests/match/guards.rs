//! What a third party cannot do. Real sockets stay on loopback.

use std::cell::RefCell;
use std::net::{SocketAddr, UdpSocket};
use std::rc::Rc;

use crate::*;

type Datagrams = Rc<RefCell<Vec<Vec<u8>>>>;

/// Keeps a copy of all that it sends.
struct Tapped<T>(T, Datagrams);

impl<T: Transport> Transport for Tapped<T> {
    fn send(&mut self, machine: usize, datagram: &[u8]) {
        self.1.borrow_mut().push(datagram.to_vec());
        self.0.send(machine, datagram);
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        self.0.receive()
    }

    fn trust_last_sender(&mut self) {
        self.0.trust_last_sender();
    }
}

fn socket_to(own: &str, host: SocketAddr) -> UdpTransport {
    let mut socket = UdpTransport::bind((own, 0)).unwrap();
    socket.add_peer(0, host).unwrap();
    socket
}

/// A match of two over UDP, its host's address, and all that its guest has sent.
fn hosted(key: Option<[u8; 32]>, is_ggrs: bool) -> (Match, SocketAddr, Datagrams) {
    let (mut game, host, sent) =
        (Match::new(2, bad_link(), 1), UdpTransport::bind("127.0.0.1:0").unwrap(), Datagrams::default());
    let address = host.local_address().unwrap();
    (game.is_ggrs, game.template.match_key, game.template.timeout) = (is_ggrs, key, millis(1500));
    game.template.game_version = "a telling version".into();
    game.start_with(Mixer::default(), host, game.options(0));
    game.start_with(Mixer::default(), Tapped(socket_to("127.0.0.1", address), sent.clone()), game.options(1));
    game.session_mut(1).send_message(0, b"a private word").unwrap();
    game.assert_settles(30, &[true; 2]);
    (game, address, sent)
}

/// Only some systems have more than one loopback address.
fn has_a_second_address() -> bool {
    UdpSocket::bind("127.0.0.2:0").is_ok()
}

#[test]
fn what_is_overheard_cannot_be_read_replayed_or_changed() {
    for (key, is_ggrs) in [(None, false), (None, true), (Some([3; 32]), false)] {
        let (mut game, host, sent) = hosted(key, is_ggrs);
        let heard = sent.take();
        assert!(heard.iter().all(|bytes| bytes.windows(7).all(|own| own != b"telling" && own != b"private")));

        let (stranger, mut rng) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Rng::new(1));
        stranger.set_nonblocking(true).unwrap();
        for datagram in &heard {
            let mut changed = datagram.clone();
            changed[rng.int(10..datagram.len() as i32) as usize] ^= 1;
            [datagram, &changed].into_iter().for_each(|bytes| drop(stranger.send_to(bytes, host)));
            game.play(1);
        }
        game.assert_settles(0, &[true; 2]);
        assert!(game.session(0).stats().rejected_datagrams >= heard.len() as u64);
        assert_eq!((game.diaries[&0].events.len(), game.diaries[&0].interruptions.len()), (1, 0), "the one message");
        // At most an old call is answered.
        assert!(std::iter::from_fn(|| stranger.recv(&mut [0; 2000]).ok()).all(|length| length == heard[0].len()));
    }
}

#[test]
fn with_a_match_key_nobody_can_stand_in_the_middle() {
    let (mut game, host, _) = hosted(Some([3; 32]), false);
    game.sessions[1] = None;
    // One in the middle has to shake hands with each side itself.
    for key in [None, Some([4; 32])] {
        let mut options = game.options(1);
        options.match_key = key;
        game.start_with(Mixer::default(), socket_to("127.0.0.1", host), options);
        game.play(200);
        assert_eq!((game.session(1).status(), game.session(1).peer_stats(0)), (SessionStatus::Connecting, None));
    }
}

#[test]
fn a_seat_goes_again_only_to_the_same_address_or_to_the_key() {
    for key in [None, Some([3; 32])].into_iter().filter(|_| has_a_second_address()) {
        let (mut game, host, _) = hosted(key, false);
        game.sessions[1] = None;
        game.start_with(Mixer::default(), socket_to("127.0.0.2", host), game.options(1));
        game.play(400);
        assert_eq!(game.session(1).status() == SessionStatus::Playing, key.is_some());
        game.sessions[1] = None;
        game.start_with(Mixer::default(), socket_to("127.0.0.1", host), game.options(1));
        game.assert_settles(400, &[true; 2]);
    }
}

#[test]
fn a_call_made_while_a_seat_was_free_is_no_way_into_it_later() {
    if !has_a_second_address() {
        return;
    }
    let (mut game, socket) = (Match::new(2, bad_link(), 1), UdpTransport::bind("127.0.0.1:0").unwrap());
    let host = socket.local_address().unwrap();
    game.start_with(Mixer::default(), socket, game.options(0));
    game.play(2);
    let mut early = Session::new(Mixer::default(), socket_to("127.0.0.2", host), game.options(1)).unwrap();
    early.update(TICK, |_, _| 0).unwrap();
    game.play(2);
    game.start_with(Mixer::default(), socket_to("127.0.0.1", host), game.options(1));
    game.assert_settles(30, &[true; 2]);
    game.sessions[1] = None;
    game.play(200);
    for _ in 0..200 {
        early.update(TICK, |_, _| 0).unwrap();
        game.play(1);
    }
    assert_eq!(early.status(), SessionStatus::Connecting);
}

#[test]
fn a_seat_is_not_taken_from_a_player_in_a_short_outage() {
    let (mut game, host, _) = hosted(None, false);
    let mut rival = Session::new(Mixer::default(), socket_to("127.0.0.1", host), game.options(1)).unwrap();
    for tick in 0..300 {
        game.frozen = if (100..180).contains(&tick) { vec![1] } else { Vec::new() };
        game.play(1);
        rival.update(TICK, |_, _| 0).unwrap();
    }
    game.assert_settles(0, &[true; 2]);
    assert!(rival.status() == SessionStatus::Connecting && !game.diaries[&0].has("Dropped"));
}

#[test]
fn without_a_key_a_spectator_must_be_named_or_admitted() {
    type Door = fn(&mut UdpTransport);
    let cases: [(_, Door, bool); 5] = [
        (None, |_| {}, false),
        (None, |host| host.add_peer(2, "127.0.0.9:0".parse().unwrap()).unwrap(), false),
        (None, |host| host.add_peer(2, "127.0.0.1:0".parse().unwrap()).unwrap(), true),
        (None, |host| host.admit_any_spectator(true), true),
        (Some([3; 32]), |_| {}, true),
    ];
    for (key, door, gets_in) in cases {
        let (mut game, host, _) = hosted(key, false);
        door(game.session_mut(0).transport_mut().unwrap());
        game.start_with(Mixer::default(), socket_to("127.0.0.1", host), game.options(2));
        game.play(100);
        assert_eq!(game.session(2).status(), if gets_in { SessionStatus::Watching } else { SessionStatus::Connecting });
    }
}

#[test]
fn a_player_whose_address_changes_plays_on() {
    for (is_ggrs, new_address) in
        [(false, "127.0.0.1"), (true, if has_a_second_address() { "127.0.0.2" } else { "127.0.0.1" })]
    {
        let (mut game, host, _) = hosted(None, is_ggrs);
        game.session_mut(1).transport_mut::<Tapped<UdpTransport>>().unwrap().0 = socket_to(new_address, host);
        game.assert_settles(200, &[true; 2]);
        assert!(game.diaries[&0].interruptions.is_empty());
    }
}

#[test]
fn a_flood_of_handshakes_takes_bounded_memory_and_draws_no_more_than_it_sends() {
    let (mut game, host, _) = hosted(None, false);
    game.session_mut(0).transport_mut::<UdpTransport>().unwrap().admit_any_spectator(true);
    let calls = Datagrams::default();
    for number in 0..1500 {
        let transport = Tapped(SimulatedLink::new(bad_link(), 0).endpoint(1), calls.clone());
        // Each calls machine 0 first.
        Session::new(Mixer::default(), transport, game.options(1 + number % 15))
            .unwrap()
            .update(TICK, |_, _| 0)
            .unwrap();
    }
    let calls: Vec<_> = calls.take().into_iter().filter(|call| call[4] == 0).collect();
    let (flooder, mut replies) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Vec::with_capacity(calls.len()));
    flooder.set_nonblocking(true).unwrap();
    let mut flood = |calls: &[Vec<u8>]| {
        for burst in calls.chunks(10) {
            burst.iter().for_each(|call| drop(flooder.send_to(call, host)));
            game.play(1);
            replies.extend(std::iter::from_fn(|| flooder.recv(&mut [0; 2000]).ok()));
        }
    };
    flood(&calls[..500]);
    // The match's own logs still grow a little.
    let growth = allocation_counter::measure(|| flood(&calls[500..])).bytes_current;
    assert!(growth < 100_000, "{growth} bytes");
    assert!((500..=calls.len()).contains(&replies.len()) && replies.iter().all(|&length| length <= calls[0].len()));
    game.assert_settles(0, &[true; 2]);
}
