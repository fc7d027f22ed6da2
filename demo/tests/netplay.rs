//! The demo's netcode options, and separate processes over loopback UDP.
//!
//! `tests/netplay.sh` raises `DETSIM_KILLS`, and names another processor's build in `DETSIM_FOREIGN_DEMO`.

use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use detsim::d2::Rng;
use serde_json::Value;

const DEMO: &str = env!("CARGO_BIN_EXE_detsim-demo");

/// It is killed if the test fails first.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Process {
    fn start_as(program: &[&str], arguments: &str) -> Self {
        let mut command = Command::new(program[0]);
        command.args(&program[1..]).args(["--headless", "--json"]).args(arguments.split_whitespace());
        Self(command.current_dir(env!("CARGO_TARGET_TMPDIR")).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn start(arguments: &str) -> Self {
        Self::start_as(&[DEMO], arguments)
    }

    #[track_caller]
    fn report(mut self, status: i32) -> Value {
        let text = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        assert_eq!(self.0.wait().unwrap().code(), Some(status), "{text}");
        serde_json::from_str(&text).unwrap_or_default()
    }
}

/// Each machine's options for a match on free loopback ports.
fn seats<const MACHINES: usize>(common: &str) -> [String; MACHINES] {
    let addresses = [(); MACHINES].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let addresses = addresses.map(|socket| socket.local_addr().unwrap());
    let key = format!("{:064x}", addresses[0].port());
    std::array::from_fn(|machine| {
        let peers: String = addresses[..machine].iter().map(|address| format!(" --peer {address}")).collect();
        format!("{common} --key {key} --player {machine} --listen {}{peers}", addresses[machine])
    })
}

fn assert_agree(reports: &[Value]) {
    let hashes = &reports[0]["peer_hashes"];
    assert!(hashes[0].is_string() && reports.iter().all(|report| report["peer_hashes"] == *hashes), "{reports:?}");
}

#[test]
fn separate_processes_finish_a_match_with_equal_hashes() {
    let foreign = std::env::var("DETSIM_FOREIGN_DEMO");
    let frames = if foreign.is_ok() { 1800 } else { 180 };
    let program = foreign.as_ref().map_or(vec![DEMO], |command| command.split(' ').collect());
    let [host, guest, spectator] = seats(&format!("--frames {frames} --latency 40 --loss 5"));
    let processes = [Process::start(&host), Process::start_as(&program, &guest), Process::start(&spectator)];
    let reports = processes.map(|process| process.report(0));
    println!("{}\n{}", reports[0], reports[1]);
    assert_agree(&reports);
    assert!(reports[1]["rollbacks"].as_u64() > Some(0) && reports[0]["log"] == Value::Array(Vec::new()), "{reports:?}");
}

fn kill_one_of_three(seed: u64) {
    let (mut rng, replay) = (Rng::new(seed), format!("killed-{seed}.replay"));
    let (victim, path) = (seed as usize % 3, std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(&replay));
    let _ = std::fs::remove_file(&path);
    let mut seats: [_; 3] =
        seats(&format!("--players 3 --frames 300 --seed {seed} --timeout 1500 --latency 30 --jitter 20 --loss 15"));
    seats[victim] += &format!(" --record {replay}");
    let mut processes = Vec::from(seats.map(|seat| Process::start(&seat)));

    // The match is under way once the replay grows past its first state.
    let mut sizes = (0..3000).map(|_| {
        std::thread::sleep(Duration::from_millis(20));
        std::fs::metadata(&path).map_or(0, |file| file.len())
    });
    let first_state = sizes.find(|&size| size > 1000).unwrap();
    sizes.find(|&size| size > first_state).unwrap();
    std::thread::sleep(Duration::from_millis(rng.int(0..2000) as u64));
    drop(processes.remove(victim));

    let reports: Vec<_> = processes.into_iter().map(|process| process.report(0)).collect();
    assert_agree(&reports);
    let log = &reports[0]["log"];
    assert!(
        *log == reports[1]["log"] && log[0].as_str().unwrap().ends_with(&format!("player {victim} dropped")),
        "{reports:?}"
    );
    let played = Process::start(&format!("--replay {replay}")).report(0);
    assert!(played["finished"] == false && played["frames"].as_u64() >= Some(15), "{played}");
    println!("seed {seed}: {log}");
}

#[test]
fn killing_one_of_three_processes_leaves_the_rest_agreeing_and_its_replay_playable() {
    let kills: u64 = std::env::var("DETSIM_KILLS").map_or(3, |text| text.parse().expect("DETSIM_KILLS is a number"));
    std::thread::scope(|scope| {
        for first in 0..3 {
            scope.spawn(move || (first..kills).step_by(3).for_each(kill_one_of_three));
        }
    });
}

#[test]
fn a_dropped_player_rejoins_before_a_spectator_and_the_replay_checks_out() {
    let options =
        "--frames 700 --players 4 --spectators 1 --timeout 1000 --drop 0@100 --rejoin 300 --record rejoin.replay";
    let report = Process::start(options).report(0);
    let log = report["log"].to_string();
    assert!(log.contains("player 0 dropped") && log.contains("player 0 returned"), "{report}");
    assert_eq!(report["peer_hashes"], Value::from(vec![report["reference_hash"].clone(); 5]));
    let played = Process::start("--replay rejoin.replay").report(0);
    assert!(played["finished"] == true && played["frames"].as_u64() >= Some(700), "{played}");
    Process::start("--replay missing.replay").report(1);
    Process::start("--drop 2@100").report(2);
}

#[test]
fn an_injected_desync_is_traced_to_its_frame_and_field() {
    let runs =
        std::env::var("DETSIM_INJECTIONS").map_or(6, |text| text.parse().expect("DETSIM_INJECTIONS is a number"));
    for seed in 0..runs {
        let mut rng = Rng::new(seed);
        let (frame, players, latency, loss) = (rng.int(1..200), rng.int(2..5), rng.int(0..251), rng.int(0..31));
        let link = format!("--seed {seed} --players {players} --latency {latency} --loss {loss}");
        let report = Process::start(&format!("{link} --inject-desync {frame}")).report(1);
        let lines: Vec<_> = report["desync_report"].as_str().unwrap().lines().collect();
        let [_, field, command] = lines[..] else { panic!("{report}") };
        assert!(
            field.starts_with(&format!("frame {frame}: world.nodes[")) && field.contains("].position.x is "),
            "{field}"
        );
        for file in command.rsplit(' ').take(2) {
            std::fs::remove_file(std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(file)).unwrap();
        }
    }
}

#[test]
fn both_processes_report_a_desync_that_one_injects() {
    let [host, guest] = seats("--frames 600 --desync-folder udp-desyncs");
    for process in [Process::start(&host), Process::start(&format!("{guest} --inject-desync 30"))] {
        let report = process.report(1);
        assert!(report["desync_report"].as_str().unwrap().contains("\nframe 30: world.nodes["), "{report}");
    }
}

#[test]
fn ggrs_plays_a_match_with_a_spectator_and_between_processes() {
    let report = Process::start("--netcode ggrs --spectators 1 --frames 300").report(0);
    assert!(report["rollbacks"].as_u64() > Some(0), "{report}");
    assert_eq!(report["peer_hashes"], Value::Array(vec![report["reference_hash"].clone(); 3]));

    let processes = seats::<2>("--netcode ggrs --frames 120 --latency 40").map(|seat| Process::start(&seat));
    assert_agree(&processes.map(|process| process.report(0)));
}
