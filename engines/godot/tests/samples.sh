#!/usr/bin/env bash
# Plays both samples, and the game of docs/godot-first-game.md, in headless Godot.
# $GODOT names Godot, and each sample must have the addon in addons/detsim.
set -euo pipefail

: "${GODOT:?must name the Godot executable}"
tests=$(cd "$(dirname "$0")" && pwd)
samples=$tests/../samples
scratch=$(mktemp -d)
# Below the range from which systems pick free ports, and different for runs at the same time.
address=127.0.0.1:$((20000 + $$ % 10000))

clean_up() {
    local job
    for job in $(jobs -p); do kill "$job" 2>/dev/null || true; done
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
    echo "samples.sh: $*" >&2
    exit 1
}

# start LOG PROJECT ARGUMENTS...: runs Godot in the background.
start() {
    XDG_DATA_HOME=$scratch/data timeout -k 5 240 "$GODOT" --headless --path "$scratch/$2" "${@:3}" >"$scratch/$1" 2>&1 &
}

# finish PID LOG: Godot exits with 0 after a script's error, so the log must be clean too.
finish() {
    if ! wait "$1" || grep -qiE 'error|warning|leak' "$scratch/$2"; then
        cat "$scratch/$2" >&2
        fail "$2 failed"
    fi
}

expect_done() {
    grep -qx DONE "$scratch/$1" || fail "$1 did not reach its end: $(cat "$scratch/$1")"
    echo "$1: $(grep '^frame=' "$scratch/$1")"
}

# play LOG PROJECT ARGUMENTS...
play() {
    start "$@"
    finish $! "$1"
    expect_done "$1"
}

# field LOG NAME
field() {
    grep -oE "\b$2=[^ ]+" "$scratch/$1" | cut -d= -f2 | grep . || fail "$1 has no $2"
}

# expect_same LOG LOG NAMES...
expect_same() {
    local name first second
    for name in "${@:3}"; do
        first=$(field "$1" "$name")
        second=$(field "$2" "$name")
        [[ $first == "$second" ]] || fail "$1 and $2 differ in $name"
    done
}

# expect_some LOG NAMES...
expect_some() {
    local name count
    for name in "${@:2}"; do
        count=$(field "$1" "$name")
        ((count > 0)) || fail "$1 had no $name"
    done
}

# Without this list, Godot loads no extension until its editor has scanned the project.
list_addon() {
    mkdir -p "$scratch/$1/.godot"
    echo res://addons/detsim/detsim.gdextension >"$scratch/$1/.godot/extension_list.cfg"
}

# Imports a copy, so that the test starts as a fresh clone does and leaves the sample untouched.
import_sample() {
    [[ -f $samples/$1/addons/detsim/detsim.gdextension ]] || fail "put the addon in samples/$1/addons/detsim"
    cp -R "$samples/$1" "$scratch/$1"
    rm -rf "${scratch:?}/$1/.godot"
    list_addon "$1"
    start "$1-import" "$1" --import
    finish $! "$1-import"
}

# check_sample PROJECT FRAMES SYNC_TEST_FRAMES
check_sample() {
    local link=("--address=$address" --latency=40 --jitter=15 --loss=0.1 "--until=$2") host
    import_sample "$1"

    start "$1-host" "$1" -- --mode=host --bots=1 "--replay=$scratch/host.replay" "${link[@]}"
    host=$!
    play "$1-guest" "$1" -- --mode=join --bots=2 "--replay=$scratch/guest.replay" "${link[@]}"
    finish $host "$1-host"
    expect_done "$1-host"
    expect_some "$1-host" rollbacks spawns despawns effects
    expect_some "$1-guest" rollbacks spawns despawns effects
    expect_same "$1-host" "$1-guest" frame hash effects

    play "$1-replay" "$1" -- --mode=replay "--replay=$scratch/guest.replay" "--until=$2"
    expect_same "$1-host" "$1-replay" frame hash effects
    expect_some "$1-replay" spawns despawns

    play "$1-sync-test" "$1" -- --mode=sync-test --bots=3 "--until=$3"
    expect_some "$1-sync-test" spawns despawns
}

check_guide() {
    mkdir "$scratch/guide"
    cp -R "$samples/fighter2d/addons" "$tests"/guide/* "$scratch/guide"
    cp "$tests/../../../docs/godot-first-game.md" "$scratch/guide/guide.md"
    list_addon guide
    start guide-build guide --script build.gd -- "$address"
    finish $! guide-build

    start guide-host guide --script play.gd -- H
    local host=$!
    play guide-guest guide --script play.gd -- J
    finish $host guide-host
    expect_done guide-host
    expect_same guide-host guide-guest frame hash
    play guide-sync-test guide --script play.gd -- T

    # The guide's last step: the sync test must print what the page says that it does.
    local promised
    promised=$(grep '^a tick changes' "$scratch/guide/guide.md")
    sed -i.bak 's/return \["jumps_left"\]/return []/' "$scratch/guide/player.gd"
    start guide-mistake guide --script play.gd -- T
    wait $! || true
    grep -qF "$promised" "$scratch/guide-mistake" || fail "the sync test missed the guide's mistake"
}

# Each sample is a whole project, so both have a copy of these.
for file in effects/beep.gd testing/{benchmark,command_line}.gd ui/{banner,link_status,menu}.gd ui/menu.tscn; do
    cmp "$samples"/{fighter2d,arena3d}/"$file"
done
check_sample fighter2d 480 140
check_sample arena3d 200 110
check_guide
echo "The samples and the guide passed."
