//! The host's part of the platform matrix.

use std::fs;
use std::path::PathBuf;

use detsim::snapshot::SIMULATION_VERSION;
use detsim_platforms::{changed, golden_text, run};

fn tests() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[test]
fn the_corpus_matches_the_golden_hashes_and_takes_both_solver_paths() {
    let items = run(&tests()).unwrap();
    let (found, golden) = (golden_text(&items), fs::read_to_string(tests().join("golden.txt")).unwrap());
    let (new, gone) = (changed(&found, &golden), changed(&golden, &found));
    assert!(
        found.lines().eq(golden.lines()),
        "new or changed: {new:?}; changed or gone: {gone:?}. If that is meant, run `cargo run -p detsim-platforms bless`"
    );
    for name in ["piles/2d", "piles/3d"] {
        let [all, scalar] = items.iter().find(|item| item.name == name).unwrap().solved;
        assert!(0 < scalar && scalar < all, "{name} solved {scalar} of {all} contacts on the scalar path");
    }
}

/// The golden hashes that a simulation version was released with.
fn released(simulation_version: u32) -> PathBuf {
    tests().join(format!("platforms/released/simulation-{simulation_version}.txt"))
}

#[test]
fn a_released_simulation_version_keeps_its_golden_hashes() {
    let next = SIMULATION_VERSION + 1;
    assert!(!released(next).exists(), "simulation version {next} has been released, and the version never falls");
    if !released(SIMULATION_VERSION).exists() {
        assert!(released(SIMULATION_VERSION - 1).exists(), "the simulation version rises only once in a release");
        return;
    }
    let release = fs::read_to_string(released(SIMULATION_VERSION)).unwrap();
    let golden = fs::read_to_string(tests().join("golden.txt")).unwrap();
    let differing = changed(&release, &golden);
    assert!(
        differing.is_empty(),
        "changed or gone since the release: {differing:?}. If that is meant, raise SIMULATION_VERSION to {next}"
    );
}
