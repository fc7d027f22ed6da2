#!/usr/bin/env bash
# Checks the Bevy plugin and its example: formatting, lints, and the headless tests.
set -euo pipefail
cd "$(dirname "$0")"

cargo fmt --package bevy_detsim --package hoops --check

# Bevy takes nearly all the time, and `cargo clippy` would go through it a second time. So Clippy is the compiler of our
# two packages in the one build that the tests need. Nothing here links to a library of the system's.
RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings cargo test --locked --workspace --all-features --tests
