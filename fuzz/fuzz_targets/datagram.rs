//! Plays a match in which datagrams are edited: by their sender before it encrypts them, or on their way.
//!
//! The first byte picks the netcode. Each four after it are one tick: whose datagrams to edit, how, where, and with what.

#![no_main]

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use detsim_rollback::*;
use detsim_snapshot::State;

const TICK: Duration = Duration::from_nanos(16_666_667);
const MAX_TICKS: usize = 100;
const MACHINES: usize = 4;

#[derive(Clone, State)]
struct Sum(u8);

impl Game for Sum {
    type Input = u8;
    type Effect = ();

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        self.0 = tick.inputs().fold(self.0, u8::wrapping_add);
        Ok(())
    }
}

/// This tick's edit.
#[derive(Clone, Default)]
struct Edit(Rc<Cell<[u8; 4]>>);

impl Edit {
    /// An editor is a machine's number, plus [`MACHINES`] for the wire that leaves it.
    fn apply(&self, editor: usize, bytes: &mut Vec<u8>) {
        let [chosen, how, place, byte] = self.0.get();
        if usize::from(chosen) % (2 * MACHINES) != editor || bytes.is_empty() {
            return;
        }
        let at = usize::from(place) % bytes.len();
        match how % 8 {
            0 => bytes.clear(),
            1 => bytes.truncate(at),
            2 => bytes.insert(at, byte),
            3 => bytes[at] = bytes[at].wrapping_add(byte),
            // A small number becomes one of 32 or 64 bits.
            4 => drop(bytes.splice(at..=at, [252, byte, 255, 255, how])),
            5 => drop(bytes.splice(at..=at, [253, byte, 255, 255, 255, 255, 255, 255, how])),
            _ => bytes[at] = byte,
        }
    }
}

struct Wire<T> {
    transport: T,
    machine: usize,
    edit: Edit,
}

impl<T: Transport> Transport for Wire<T> {
    fn send(&mut self, machine: usize, datagram: &[u8]) {
        let mut bytes = datagram.to_vec();
        self.edit.apply(MACHINES + self.machine, &mut bytes);
        self.transport.send(machine, &bytes);
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        self.transport.receive()
    }
}

fn start(netcode: u8, machine: usize, link: &SimulatedLink, edit: &Edit) -> Session<Sum> {
    let wire = Wire { transport: link.endpoint(machine), machine, edit: edit.clone() };
    let is_mesh = netcode % 4 < 2;
    let mut options = SessionOptions::new(machine, if is_mesh { 3 } else { 2 });
    options.timeout = Duration::from_millis(100);
    options.ggrs_spectators = if is_mesh { 0 } else { 2 };
    options.recovers_from_desyncs = netcode % 4 == 1;
    let mut session = match netcode % 4 {
        0 | 1 => Session::new(Sum(0), wire, options).unwrap(),
        2 => GgrsSession::new(Sum(0), wire, options).unwrap().into(),
        _ => GgrsSession::plain(Sum(0), wire, options).unwrap().into(),
    };
    let edit = edit.clone();
    session.tamper(move |_, bytes| edit.apply(machine, bytes));
    session
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&netcode, steps)) = bytes.split_first() else { return };
    let (link, edit) = (SimulatedLink::new(LinkConditions::default(), 0), Edit::default());
    let mut sessions: [_; MACHINES] = std::array::from_fn(|machine| start(netcode, machine, &link, &edit));
    for &step in steps.as_chunks().0.iter().take(MAX_TICKS) {
        edit.0.set(step);
        link.advance(TICK);
        for (machine, session) in sessions.iter_mut().enumerate() {
            match session.update(TICK, |_, _| step[3]) {
                Ok(_) => {}
                Err(SessionError::Protocol(problem)) => panic!("{problem}"),
                Err(_) => *session = start(netcode, machine, &link, &edit),
            }
        }
    }
});
