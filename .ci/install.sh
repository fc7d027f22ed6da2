# shellcheck shell=bash
# Installers for the scripts that source this file.

# Installs those of some Debian packages that are missing.
apt_install() {
    local missing=() sudo=() package
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null || { echo "missing: the Debian packages ${missing[*]}" && return 1; }
    [[ $(id -u) == 0 ]] || sudo=(sudo)
    echo "installing the Debian packages ${missing[*]}"
    "${sudo[@]}" apt-get update -qq
    DEBIAN_FRONTEND=noninteractive "${sudo[@]}" apt-get install -o DPkg::Lock::Timeout=300 -qq -y \
        --no-install-recommends "${missing[@]}"
}

# Installs one package of conda-forge. Arguments: the folder, the package, and how else to get it.
conda_install() {
    micromamba create -q -y -p "$1" -c conda-forge --no-deps "$2" ||
        { echo "missing: $2. Install micromamba, or $3" && return 1; }
}

# Installs packages of PyPI in an environment of their own. Arguments: the folder, and the requirements.
pip_install() {
    "$1/bin/python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$1"
    "$1/bin/python" -m pip install -q --disable-pip-version-check "${@:2}"
}

# Unpacks Debian unstable's Godot, with every library that it needs down to libc, into a folder. The system keeps its own
# libraries, and FOLDER/godot starts it. Argument: the folder, as an absolute path.
godot_install() {
    local libraries
    apt_install mmdebstrap debian-archive-keyring
    rm -rf "$1"
    mkdir -p "$1"
    # The system's download settings, such as its proxy, hold for this download too.
    mmdebstrap --quiet --mode=chrootless --skip=check/chrootless --variant=extract --include=godot \
        --aptopt="$(apt-config dump Acquire)" unstable "$1/root"
    libraries=$1/root/usr/lib/$(uname -m)-linux-gnu
    printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' \
        "$libraries"/ld-linux*.so.* "$libraries:$libraries/pulseaudio" "$1/root/usr/bin/godot" >"$1/godot"
    chmod +x "$1/godot"
}
