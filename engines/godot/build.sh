#!/usr/bin/env bash
# Builds the addon as target/detsim-godot.zip, to unpack in a Godot project. It needs Rust and Git, and runs on Linux,
# on macOS, and in Git Bash on Windows.
set -euo pipefail

usage() {
    cat <<'END'
Usage: build.sh [--debug | --libraries FOLDER] [PROJECT...]

  --debug             Build without optimization: quicker to compile, too slow to play.
  --libraries FOLDER  Build nothing, and pack the libraries in this folder.
  PROJECT             A folder with a project.godot. The addon is put straight into it too.
END
}

fail() {
    echo "build.sh: $*" >&2
    exit 1
}

# Prints a notice for each crate in the library: its license, where its source is, and its own license files.
third_party_notices() {
    local name version license crate file
    cargo vendor --quiet --locked --versioned-dirs --manifest-path "$here/Cargo.toml" "$work/crates" >/dev/null
    cargo tree --quiet --locked --manifest-path "$here/Cargo.toml" --target all --edges normal,no-proc-macro \
        --prefix none --format '{p} {l}' | sed 's/ (\*)$//' | grep -v '^detsim' | sort -u >"$work/linked"

    cat "$here/addon/licenses/THIRD-PARTY.txt"
    while read -r name version license; do
        version=${version#v}
        crate=$work/crates/$name-$version
        printf '\n\n======== %s %s\nLicense: %s\nSource: https://crates.io/crates/%s/%s\n' \
            "$name" "$version" "$license" "$name" "$version"
        # Some crates have no license file, and name their authors only here.
        awk '/^authors = / { inside = 1 } inside { print } /\]$/ { inside = 0 }' "$crate/Cargo.toml"
        for file in "$crate"/{LICEN[CS]E,[Ll]icen[cs]e,COPYING,COPYRIGHT,NOTICE}*; do
            if [[ -f $file ]]; then printf '\n-------- %s\n%s\n' "${file##*/}" "$(<"$file")"; fi
        done
    done <"$work/linked"
}

# Git writes the zip, as Git Bash has no zip command. Arguments: the folder to pack, and the zip's absolute path.
pack() {
    local git=(git -C "$1" --git-dir "$work/git" --work-tree . -c core.autocrlf=false -c core.looseCompression=0)
    git init --quiet --bare "$work/git"
    "${git[@]}" add --force .
    "${git[@]}" archive --format zip --output "$2" "$("${git[@]}" write-tree)"
}

install_in() {
    local list=$1/.godot/extension_list.cfg entry=res://addons/detsim/detsim.gdextension
    # Writing over a library would crash an editor that has it loaded, so the old one is unlinked.
    rm -rf "$1/addons/detsim/bin"
    cp -R "$work/zip/addons" "$1"
    # The editor would list it on its next start. With this, the project runs before then.
    mkdir -p "$1/.godot"
    grep -qsxF "$entry" "$list" || echo "$entry" >>"$list"
    echo "installed in $1"
}

here=$(cd "$(dirname "$0")" && pwd)
target=${CARGO_TARGET_DIR:-$here/target}
profile=release
libraries=
while [[ ${1:-} == -* ]]; do
    case $1 in
    --debug) profile=dev ;;
    --libraries) libraries=${2:?--libraries needs a folder} && shift ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
    esac
    shift
done
for project in "$@"; do
    [[ -f $project/project.godot ]] || fail "$project is not a Godot project: it has no project.godot"
done

if [[ -z $libraries ]]; then
    cargo build --locked --profile "$profile" --manifest-path "$here/Cargo.toml" --target-dir "$target"
    libraries=$target/${profile/dev/debug}
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
addon=$work/zip/addons/detsim
mkdir -p "$addon/bin" "$target"
for library in "$libraries"/{libdetsim_godot.so,libdetsim_godot.dylib,detsim_godot.dll}; do
    if [[ -f $library ]]; then cp "$library" "$addon/bin"; fi
done
[[ -n $(ls "$addon/bin") ]] || fail "$libraries holds no library of the addon"
cp -R "$here"/addon/* "$addon"
cp "$here"/../../LICENSE-{APACHE,MIT} "$addon/licenses"
third_party_notices >"$addon/licenses/THIRD-PARTY.txt"

zip=$(cd "$target" && pwd)/detsim-godot.zip
pack "$work/zip" "$zip"
echo "built $zip"
for project in "$@"; do install_in "$project"; done
