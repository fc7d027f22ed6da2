//! A peer that has the match key, and lies in well-formed datagrams. It may spoil the match, but nothing may panic.

use std::time::Duration;

use detsim_fixmath::{Rng, fx};
use detsim_snapshot::{Changes, State};

use super::Session;
use crate::link::{Channel, MAX_STATE_BYTES, Message, decode, encode, payload_start};
use crate::mesh::protocol::datagram::{Body, Datagram, Inputs, Stage, Status};
use crate::mesh::protocol::roster::Member;
use crate::timeline::{Event, Game, GameError, SessionError, SessionOptions, Tick};
use crate::transport::header::PROTOCOL_VERSION;
use crate::transport::{LinkConditions, SimulatedLink, Transport};

const TICK: Duration = Duration::from_nanos(16_666_667);

#[derive(Clone, Default, State)]
struct Sum(u32);

impl Game for Sum {
    type Input = Option<u16>;
    type Effect = u16;

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        for input in tick.inputs().flatten() {
            self.0 = self.0.wrapping_add(input.into());
            tick.emit(input);
        }
        Ok(())
    }
}

struct Liar {
    rng: Rng,
    /// One for each receiver, for forged messages.
    channels: [Channel; 4],
}

fn distort(rng: &mut Rng, number: u32) -> u32 {
    let near = number.wrapping_add_signed(rng.int(-300..300));
    let choices = [0, 1, near, near, number.wrapping_add(1100), i32::MAX as u32 - 2, 1 << 31, u32::MAX];
    choices[rng.int(0..8) as usize]
}

fn junk(rng: &mut Rng) -> Vec<u8> {
    (0..rng.int(0..200)).map(|_| [0, 1, 2, 255, rng.next_u64() as u8][rng.int(0..5) as usize]).collect()
}

fn distort_stage(rng: &mut Rng, stage: &mut Stage) {
    let machine = rng.int(0..4) as usize;
    match (rng.int(0..8), &mut *stage) {
        (0, Stage::Playing { roster, .. }) => roster.host = distort(rng, 0) as u8,
        (1, Stage::Playing { roster, .. }) => roster.members[machine] = None,
        (2, Stage::Playing { roster, .. }) => roster.members[machine] = roster.members[rng.int(0..4) as usize],
        (3 | 4, Stage::Playing { roster, .. }) => {
            let moved = |member: Member| Member { first_frame: distort(rng, member.first_frame), ..member };
            roster.members[machine] = roster.members[machine].map(moved);
        }
        (5, Stage::Playing { suspects, .. }) => *suspects = suspects.with(rng.int(0..16) as usize),
        (6, _) => *stage = Stage::Waiting,
        _ => *stage = Stage::Following { source: Some(distort(rng, 0) as u8), needs_state: rng.chance(fx!(0.5)) },
    }
    if let Stage::Playing { roster, .. } = stage {
        roster.number = distort(rng, roster.number);
    }
}

fn distort_status(rng: &mut Rng, status: &mut Status, inputs: &mut Vec<Inputs>) {
    let player = rng.int(0..4) as usize;
    match rng.int(0..13) {
        0 => distort_stage(rng, &mut status.stage),
        1 => (status.pulse.time, status.pulse.echo) = (distort(rng, status.pulse.time), Some(distort(rng, 0))),
        2 => (status.pulse.frame, status.pulse.lead) = (distort(rng, status.pulse.frame), distort(rng, 0) as i32),
        3 => status.has[player] = distort(rng, status.has[player]),
        4 => (status.oldest, status.agreed) = (distort(rng, status.oldest), distort(rng, status.agreed)),
        5 => status.check = Some(forge((distort(rng, status.pulse.frame), distort(rng, status.pulse.frame), 0u64))),
        6 => status.ack = forge((distort(rng, 0), rng.next_u64())),
        7 => inputs.push(Inputs { player: player as u8, start: status.has[player], runs: [255, 1, 9].repeat(200) }),
        8 => (status.parted, status.you_must_yield) = (distort(rng, 0), rng.chance(fx!(0.5))),
        9 => (status.recoveries, status.has_waited) = (distort(rng, 0) as u8, rng.chance(fx!(0.5))),
        10 if rng.chance(fx!(0.1)) => status.kicked = status.kicked.with(rng.int(0..16) as usize),
        _ => inputs.push(Inputs {
            player: rng.int(0..6) as u8,
            start: distort(rng, status.pulse.frame),
            runs: junk(rng),
        }),
    }
}

/// A value with private fields, from a tuple of them.
fn forge<T: serde::de::DeserializeOwned>(fields: impl serde::Serialize) -> T {
    let bytes = bincode::serde::encode_to_vec(fields, bincode::config::standard()).unwrap();
    bincode::serde::decode_from_slice(&bytes, bincode::config::standard()).unwrap().0
}

impl Liar {
    fn forged_chunk(&mut self, machine: usize) -> Body {
        let (rng, channel) = (&mut self.rng, &mut self.channels[machine]);
        let frame = distort(rng, 100);
        let bytes = if rng.chance(fx!(0.7)) { Changes::write(&Sum(1), Some(&Sum(0))) } else { junk(rng) };
        let messages = [
            Message::Welcome { frame, state: &bytes },
            Message::Hashes { first: frame, hashes: &bytes },
            Message::DesyncState { state: &bytes },
            Message::WantState,
        ];
        channel.post(&messages[rng.int(0..4) as usize].to_bytes());
        let next = channel.due(Duration::ZERO, Duration::ZERO).pop().filter(|_| rng.chance(fx!(0.98)));
        Body::Chunk(next.unwrap_or_else(|| forge((distort(rng, 0), true, bytes))))
    }

    fn edit(&mut self, machine: usize, content: &mut Vec<u8>) {
        let Some(start) = payload_start(content) else { return };
        let mut datagram: Datagram = decode(&content.split_off(start)).unwrap();
        match (self.rng.int(0..1000), &mut datagram.body) {
            (0..60, Body::Status(status, inputs)) => distort_status(&mut self.rng, status, inputs),
            (60..90, _) | (_, Body::Chunk(_)) => datagram.body = self.forged_chunk(machine),
            (90, _) => datagram.sender.generation = distort(&mut self.rng, 0),
            _ => {}
        }
        content.extend(encode(&datagram));
    }
}

fn options(machine: usize) -> SessionOptions {
    SessionOptions {
        timeout: Duration::from_millis(400),
        recovers_from_desyncs: true,
        ..SessionOptions::new(machine, 3)
    }
}

#[test]
fn no_lie_causes_a_panic_or_makes_a_lane_grow_without_bound() {
    let matches = std::env::var("DETSIM_LIARS").map_or(40, |text| text.parse().expect("DETSIM_LIARS is a number"));
    let mut desyncs = 0;
    let mut loads = 0;
    let mut errors = 0;
    for seed in 0..matches {
        let link = SimulatedLink::new(LinkConditions::default().latency(TICK), seed);
        let mut rng = Rng::new(seed);
        let start = |machine: usize| {
            let mut session = Session::new(Sum(0), link.endpoint(machine), options(machine)).unwrap();
            if machine as u64 == seed % 4 {
                let mut liar = Liar { rng: Rng::new(seed), channels: Default::default() };
                session.tamper(move |machine, content| liar.edit(machine, content));
            }
            session
        };
        let mut sessions = [0, 1, 2, 3].map(start);
        for tick in 0..600 {
            if tick == 400 {
                let machine = rng.int(0..4) as usize;
                sessions[machine] = start(machine);
            }
            link.advance(TICK);
            for (machine, session) in sessions.iter_mut().enumerate() {
                match session.update(TICK, |_, _| Some(rng.int(0..2) as u16)) {
                    Ok(_) => {}
                    Err(
                        SessionError::Disconnected
                        | SessionError::BadState(_)
                        | SessionError::Kicked
                        | SessionError::Ended,
                    ) => {
                        *session = start(machine);
                        errors += 1;
                    }
                    Err(other) => panic!("seed {seed}: {other}"),
                }
                let ledger = session.netcode.ledger();
                assert!(ledger.queues.iter().all(|queue| queue.end() <= ledger.horizon()), "seed {seed}");
                desyncs += session.events().iter().filter(|event| matches!(event, Event::Desync(_))).count();
                loads += session.events().iter().filter(|event| matches!(event, Event::Loaded { .. })).count();
            }
        }
    }
    assert!(desyncs > 10 && loads > 10 && errors > 0, "the lies reached too little: {desyncs}, {loads}, {errors}");
}

#[test]
fn an_endless_letter_is_cut_off() {
    let mut channel = Channel::default();
    let last = (MAX_STATE_BYTES / 1024) as u32 + 100;
    let messages =
        (0..=last).flat_map(|index| channel.receive(forge((index, index == last, "a".repeat(1024))), MAX_STATE_BYTES));
    assert_eq!(messages.map(|message| message.len()).collect::<Vec<_>>(), [MAX_STATE_BYTES]);
}

#[test]
fn another_protocol_version_is_refused_by_name() {
    for version in [PROTOCOL_VERSION - 1, PROTOCOL_VERSION + 1] {
        let mut datagram = vec![b'd', b'S', version, 1, 0];
        datagram.extend(&blake3::keyed_hash(&[0; 32], &datagram).as_bytes()[..16]);
        let link = SimulatedLink::new(LinkConditions::default(), 0);
        let mut session = Session::new(Sum(0), link.endpoint(0), options(0)).unwrap();
        link.endpoint(1).send(0, &datagram);
        let error = (0..100).find_map(|_| session.update(TICK, |_, _| None).err()).unwrap();
        let cause = format!("protocol version is {PROTOCOL_VERSION} here and {version} there");
        assert_eq!(error.to_string(), format!("cannot play with machine 1: the {cause}"));
    }
}

#[test]
fn another_simulation_version_is_refused_by_name() {
    let link = SimulatedLink::new(LinkConditions::default(), 0);
    let [mut session, mut newer] = [0, 1].map(|own| Session::new(Sum(0), link.endpoint(own), options(own)).unwrap());
    // A greeting is its kind, the match's number, the netcode, and then that version.
    newer.tamper(|_, content| content[3] += u8::from(content[0] == 0));
    let mut play = |_| newer.update(TICK, |_, _| None).and_then(|_| session.update(TICK, |_, _| None)).err();
    let (error, here) = ((0..100).find_map(&mut play).unwrap(), detsim_snapshot::SIMULATION_VERSION);
    let cause = format!("simulation version is {here} here and {} there", here + 1);
    assert_eq!(error.to_string(), format!("cannot play with machine 1: the {cause}"));
}
