name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  # The tests pin the counts of Debian 12's Golly 3.3, and those of its Mesa's compiler for RDNA2.
  test-debian:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: rust:1.95-bookworm
      # The tests kill processes, which something must reap, and MPI needs shared memory.
      options: --init --shm-size 1g
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt && rustup target add wasm32-unknown-unknown
      - run: .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy && rustup default 1.95
      - run: cargo clippy --locked --all-targets -- -D warnings && scripts/test

  build:
    strategy:
      fail-fast: false
      matrix:
        # The older Ubuntu gives a program that needs an older C library.
        system: [ubuntu-22.04, windows-2025, macos-15]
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

  # This needs the repository's Pages to be set to come from GitHub Actions.
  publish-site:
    if: github.ref == 'refs/heads/main'
    needs: test-debian
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal --target wasm32-unknown-unknown && rustup default 1.95
      - run: scripts/web
      - uses: actions/upload-pages-artifact@v3
        with:
          path: target/web
      - id: deployment
        uses: actions/deploy-pages@v4
