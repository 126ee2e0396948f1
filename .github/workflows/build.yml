name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: cargo clippy --locked --all-targets -- -D warnings && scripts/test

  build:
    strategy:
      fail-fast: false
      matrix:
        # The older Ubuntu gives a program that needs an older C library.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo install --locked --path . --root dist
      - run: dist/bin/lifewarp run acorn -n 100 --json | grep '"population":76'
      # An artifact keeps no file's permissions, so the program goes in an archive.
      - run: cp README.md LICENSE-* dist/bin && tar czf lifewarp.tar.gz -C dist/bin .
      - uses: actions/upload-artifact@v4
        with:
          name: lifewarp-${{ runner.os }}-${{ runner.arch }}
          path: lifewarp.tar.gz
