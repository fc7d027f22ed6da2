# Builds the Godot addon's library for Linux, Windows and macOS, and packs all three in one zip.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash
    working-directory: engines/godot

jobs:
  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A library needs a glibc as new as the one that it was built with, so Linux is an old one.
          - { name: linux, os: ubuntu-22.04, file: libdetsim_godot.so }
          - { name: windows, os: windows-2025, file: detsim_godot.dll }
          - { name: macos, os: macos-15, file: libdetsim_godot.dylib }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      # Players then need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - if: matrix.name != 'macos'
        run: cargo build --locked --release
      - if: matrix.name == 'macos'
        name: Build for Apple silicon and Intel, and join the two
        run: |
          rustup target add aarch64-apple-darwin x86_64-apple-darwin
          cargo build --locked --release --target aarch64-apple-darwin --target x86_64-apple-darwin
          mkdir -p target/release
          lipo -create target/*-apple-darwin/release/${{ matrix.file }} -output target/release/${{ matrix.file }}
          codesign --force --sign - target/release/${{ matrix.file }}
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.name }}
          path: engines/godot/target/release/${{ matrix.file }}
          if-no-files-found: error

  zip:
    needs: library
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          merge-multiple: true
          path: engines/godot/target/libraries
      - run: ./build.sh --libraries target/libraries
      - uses: actions/upload-artifact@v4
        with:
          name: detsim-godot
          path: engines/godot/target/detsim-godot.zip
      - if: github.ref_type == 'tag'
        name: Draft a release with the zip
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" --notes "See CHANGELOG.md." target/detsim-godot.zip
        env:
          GH_TOKEN: ${{ github.token }}
