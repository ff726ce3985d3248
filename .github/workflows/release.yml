name: Release

on:
  push:
    tags: ["v*"]
  release:
    types: [published]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    if: github.event_name == 'push'
    strategy:
      matrix:
        include:
          # Linked statically, so that it needs no Visual C++ runtime.
          - { os: windows-latest, target: x86_64-pc-windows-msvc, rustflags: -C target-feature=+crt-static }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          # In an older container, since a binary needs the glibc that it was built with.
          - { os: ubuntu-24.04, container: "ubuntu:22.04", target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, container: "ubuntu:22.04", target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - name: Install a compiler and rustup
        if: matrix.container
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends build-essential ca-certificates curl git
          curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable install --locked --path . --target "$TARGET" --root installed
      - name: The binary has the tag's version, and builds the example
        run: |
          test "$(installed/bin/schemagloss --version)" = "schemagloss ${GITHUB_REF_NAME#v}"
          installed/bin/schemagloss check
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: installed/bin

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: binaries
      - run: .ci/pack.py binaries release --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes release/*
        env:
          GH_TOKEN: ${{ github.token }}

  # A feed takes nothing back, so this waits until somebody publishes the draft.
  push:
    if: github.event_name == 'release' && vars.NUGET_FEED
    runs-on: ubuntu-latest
    steps:
      - run: gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.nupkg'
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Push each system's package, and then the one that points at them
        env:
          FEED: ${{ vars.NUGET_FEED }}
          KEY: ${{ secrets.NUGET_API_KEY }}
        run: |
          for package in schemagloss.{linux,osx,win}-*.nupkg "schemagloss.${GITHUB_REF_NAME#v}.nupkg"; do
            dotnet nuget push "$package" --source "$FEED" --api-key "$KEY" --skip-duplicate
          done
