#!/usr/bin/env bash
# Runs the netcode's tests at length, on simulated links and loopback. With no arguments it runs all of its checks.
set -euo pipefail
cd "$(dirname "$0")/.."

all=(soak ggrs lies kills desyncs aarch64)
# Shared with the platform matrix, which builds the same libraries.
work=target/platforms
package=detsim-demo

# shellcheck source=.ci/cross.sh
source .ci/cross.sh

sessions() {
    cargo test --locked --release -p detsim-rollback "$@" -- --nocapture
}

processes() {
    cargo test --locked -p detsim-demo --test netplay "$1" -- --nocapture
}

against_aarch64() {
    local run
    emulated aarch64-unknown-linux-gnu aarch64-linux-gnu arm64 aarch64
    run[-1]=$PWD/${run[-1]}
    DETSIM_FOREIGN_DEMO="${run[*]}" processes separate_processes
}

for check in "${@:-${all[@]}}"; do
    case $check in
    soak) DETSIM_SOAK_FRAMES=1000000 sessions --test match soak ;;
    ggrs) DETSIM_GGRS_FRAMES=100000 sessions --test match ggrs_sessions ;;
    # Not in release, where an overflow would pass unseen.
    lies) DETSIM_LIARS=3000 cargo test --locked -p detsim-rollback --lib no_lie ;;
    kills) DETSIM_KILLS=50 processes killing_one_of_three ;;
    desyncs) DETSIM_INJECTIONS=100 processes an_injected_desync ;;
    aarch64) against_aarch64 ;;
    *) echo "unknown check $check; choose from: ${all[*]}" >&2 && exit 2 ;;
    esac
done
