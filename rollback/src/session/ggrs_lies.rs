//! A peer that sends GGRS's messages with any content. It may spoil the match, but nothing may panic.

use std::time::Duration;

use detsim_fixmath::{Rng, fx};
use detsim_snapshot::State;

use super::GgrsSession;
use crate::over_ggrs::filter::{Body, Inputs, Packet, from_bytes, to_bytes};
use crate::timeline::{Game, GameError, SessionError, SessionOptions, Tick};
use crate::transport::{LinkConditions, SimulatedLink, Transport};

const TICK: Duration = Duration::from_nanos(16_666_667);

#[derive(Clone, State)]
struct Sum(u32);

impl Game for Sum {
    type Input = (u8, bool);
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        self.0 = tick.inputs().fold(self.0, |sum, (own, _)| sum.wrapping_mul(3).wrapping_add(own.into()));
        Ok(())
    }
}

/// Edits some of what it sends, with this chance in a thousand.
struct Liar<T>(T, Rng, i32);

fn distort(rng: &mut Rng, number: i32) -> i32 {
    let (near, far) = (number.wrapping_add(rng.int(-3..4)), number.wrapping_add(rng.int(-200..200)));
    *rng.pick(&[-1, 0, near, near, near, far, far, i32::MIN, i32::MAX]).unwrap()
}

/// Some frames of one or two players' inputs, each the same as the last.
fn frames(rng: &mut Rng) -> Vec<u8> {
    let length = 2 * rng.int(1..3) as u8;
    let frame = [&[length, 0][..], &vec![0; length.into()]].concat();
    bitfield_rle::encode(frame.repeat(rng.int(1..250) as usize))
}

fn distort_inputs(rng: &mut Rng, inputs: &mut Inputs) {
    let player = rng.int(0..2) as usize;
    match rng.int(0..40) {
        0 => inputs.is_leaving = true,
        1 => inputs.players[player].0 = true,
        2..5 => inputs.players.truncate(player),
        5..10 => inputs.players[player].1 = distort(rng, inputs.start),
        10..16 => inputs.start = distort(rng, inputs.start),
        16..22 => inputs.ack = distort(rng, inputs.ack),
        22..30 => inputs.runs = frames(rng),
        30..33 => inputs.runs = (0..rng.int(0..20)).map(|_| rng.next_u64() as u8).collect(),
        // A varint that is cut short, a run of terabytes, and a literal past the end.
        33..36 => {
            inputs.runs =
                rng.pick(&[&[0x80][..], &[0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f], &[40, 1]]).unwrap().to_vec()
        }
        _ => inputs.runs.iter_mut().filter(|_| rng.chance(fx!(0.2))).for_each(|byte| *byte ^= 2),
    }
}

impl<T: Transport> Transport for Liar<T> {
    fn send(&mut self, machine: usize, bytes: &[u8]) {
        let (mut packet, rng): (Packet, _) = (from_bytes(bytes).unwrap(), &mut self.1);
        assert_eq!(to_bytes(&packet), bytes, "the filter's mirror of GGRS's messages is out of date");
        let frame = if let Body::Input(inputs) = &packet.body { inputs.start } else { 50 };
        match (rng.int(0..1000) < self.2, rng.int(0..12), &mut packet.body) {
            (false, ..) => {}
            (_, 0, body) => *body = Body::InputAck(distort(rng, frame)),
            (_, 1, body) => *body = Body::QualityReply { pong: distort(rng, 0) as u128 },
            (_, 2, body) => *body = Body::QualityReport { advantage: rng.next_u64() as i16, ping: u128::MAX },
            (_, 3, body) => *body = Body::ChecksumReport { checksum: 7, frame: distort(rng, frame) },
            (_, 4, _) => packet.magic = rng.next_u64() as u16,
            (_, _, Body::Input(inputs)) => distort_inputs(rng, inputs),
            (_, _, body) => {
                let (start, players) = (distort(rng, frame), vec![(false, -1); 2]);
                *body = Body::Input(Inputs { players, is_leaving: false, start, ack: -1, runs: frames(rng) });
            }
        }
        self.0.send(machine, &to_bytes(&packet));
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        self.0.receive()
    }
}

#[test]
fn no_lie_makes_ggrs_panic() {
    let matches = std::env::var("DETSIM_LIARS").map_or(60, |text| text.parse().expect("DETSIM_LIARS is a number"));
    let (mut rejected, mut frames, mut desyncs) = (0, 0, 0);
    for seed in 0..matches {
        let (link, mut rng) =
            (SimulatedLink::new(LinkConditions::default().latency(2 * TICK).loss(fx!(0.05)), seed), Rng::new(seed));
        let start = |machine: usize| {
            let mut options = SessionOptions::new(machine, 2);
            (options.ggrs_spectators, options.timeout, options.input_delay) =
                (1, 30 * TICK, (seed / 3 % 3 * 20) as u32);
            let lies = if machine as u64 == seed % 3 { [10, 60, 300][seed as usize / 9 % 3] } else { 0 };
            GgrsSession::plain(Sum(0), Liar(link.endpoint(machine), Rng::new(seed), lies), options).unwrap()
        };
        let mut sessions = [0, 1, 2].map(start);
        for _ in 0..500 {
            link.advance(TICK);
            for session in &mut sessions {
                if rng.chance(fx!(0.01)) {
                    session.set_input_delay(rng.int(0..49) as u32);
                }
                match session.update(TICK, |_, _| (rng.int(0..2) as u8, false)) {
                    Ok(_) | Err(SessionError::Disconnected | SessionError::Ended) => {}
                    Err(other) => panic!("seed {seed}: {other}"),
                }
            }
        }
        rejected += sessions.iter().map(|session| session.stats().rejected_datagrams).sum::<u64>();
        frames += u64::from(sessions[1].confirmed_frame());
        desyncs += u64::from(sessions[0].desync().is_some());
    }
    assert!(
        rejected > matches && frames > 100 * matches && desyncs > 0,
        "too little was reached: {rejected}, {frames}, {desyncs}"
    );
}
