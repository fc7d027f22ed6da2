#!/usr/bin/env bash
# Checks the Godot addon: formatting, lints, the zip in a new project and in the editor, the suites, and the samples.
# It uses $GODOT, or else a `godot` on the PATH. Without either, on Debian, it fetches one.
set -euo pipefail
mkdir -p "${CARGO_TARGET_DIR:=$(dirname "$0")/target}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR
GODOT=${GODOT:-$(type -P godot || true)}
if [[ $GODOT == */* ]]; then GODOT=$(realpath -s "$GODOT"); fi
cd "$(dirname "$0")"

step() {
    printf '\n== %s\n' "$*"
    "$@"
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Runs Godot headless in a project, with settings and caches of its own. Its output is left in $work/log.
# Godot exits with 0 after a leak, and hangs if a script error skips `quit`.
run_godot() {
    XDG_CONFIG_HOME=$work/home XDG_DATA_HOME=$work/home XDG_CACHE_HOME=$work/home \
        timeout -k 5 600 "$GODOT" --headless --path "$@" >"$work/log" 2>&1 || reject "Godot exited with $?"
    if grep -qiE 'leaked|still in use at exit|\[panic' "$work/log"; then reject "a leak or a panic"; fi
}

reject() {
    # A script error in every frame would fill megabytes.
    awk '!seen[$0]++' "$work/log"
    fail "$*"
}

expect_passed() {
    grep -qx PASSED "$work/log" || reject "it did not print PASSED"
    grep -x -B1 PASSED "$work/log"
}

expect_no_errors() {
    if grep -qE 'ERROR:|WARNING:' "$work/log"; then reject "errors or warnings in the console"; fi
}

# The zip goes into a project that Godot has never opened.
check_new_project() {
    cp -R tests/new_project "$work"
    unzip -q "$CARGO_TARGET_DIR/detsim-godot.zip" -d "$work/new_project"
    run_godot "$work/new_project" --editor
    # The test provokes the addon's own errors, and checks them.
    sed -i.bak '/ERROR: detsim:/d' "$work/log"
    expect_no_errors
    expect_passed
    run_godot "$work/new_project" --fixed-fps 60 --quit-after 300
    expect_no_errors
    expect_passed
}

# As a build server does with a fresh clone.
check_first_import() {
    unzip -q "$CARGO_TARGET_DIR/detsim-godot.zip" -d "$work/empty"
    touch "$work/empty/project.godot"
    run_godot "$work/empty" --import
    expect_no_errors
    grep -qF detsim.gdextension "$work/empty/.godot/extension_list.cfg" || fail "the import did not find the addon"
}

# The suites provoke errors, and their runner fails on any that they do not expect.
check_suites() {
    run_godot tests/project --script run.gd
    expect_passed
}

# Compiles a copy of a project, in which a declaration with no type is an error.
check_types() {
    local copy=$work/types
    rm -rf "$copy"
    cp -R "$1" "$copy"
    printf '[debug]\ngdscript/warnings/untyped_declaration=2\n' >"$copy/override.cfg"
    # Scripts know each other's class names only after an import.
    run_godot "$copy" --import
    expect_no_errors
    run_godot "$copy" --script "$PWD/tests/typecheck.gd"
    expect_no_errors
    expect_passed
}

# shellcheck source=.ci/install.sh
source ../../.ci/install.sh
gdtoolkit=$CARGO_TARGET_DIR/gdtoolkit
command -v unzip >/dev/null || step apt_install unzip
python3 -c 'import ensurepip' 2>/dev/null || step apt_install python3 python3-venv
step pip_install "$gdtoolkit" gdtoolkit==4.5.0
cargo fmt --version >/dev/null || step rustup component add rustfmt
cargo clippy --version >/dev/null || step rustup component add clippy
if [[ -z $GODOT ]]; then
    GODOT=$CARGO_TARGET_DIR/godot/godot
    [[ -x $GODOT ]] || step godot_install "$CARGO_TARGET_DIR/godot"
fi
export GODOT GODOT_SILENCE_ROOT_WARNING=1
# With backtraces on, a debug build of the godot crate captures one in every call from a script.
export RUST_LIB_BACKTRACE=0
version=$("$GODOT" --headless --version | tail -n 1) || fail "$GODOT does not start"
printf '4.6\n%s\n' "$version" | sort -CV || fail "the addon needs Godot 4.6 or later, and $GODOT is $version"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
samples=(samples/*/project.godot)
samples=("${samples[@]%/*}")

step cargo fmt --check
step "$gdtoolkit/bin/gdformat" --check samples tests
step "$gdtoolkit/bin/gdlint" samples tests
# This is `cargo clippy` as part of the build. On its own it would compile the godot crate's bindings a second time.
export RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings
step cargo build --locked --all-targets
step cargo test --locked --test poses
step ./build.sh --debug tests/project "${samples[@]}"
step check_new_project
step check_first_import
step check_suites
for sample in "${samples[@]}"; do step check_types "$sample"; done
step tests/samples.sh
