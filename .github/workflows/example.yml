name: Example

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Packs this commit, and checks the example with each way of installing it.
  check:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable install --locked --debug --path . --root installed
      - run: |
          mkdir binaries
          mv installed/bin binaries/${{ matrix.target }}
          python .ci/pack.py binaries release
      - name: The dotnet tool
        shell: pwsh
        run: |
          dotnet tool install schemagloss --tool-path tool --source "$PWD/release"
          ./tool/schemagloss check
      - uses: ./
        with:
          source: release
