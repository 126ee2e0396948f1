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
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: scripts/dist program wheel
      - uses: actions/upload-artifact@v4
        with:
          name: lifewarp-${{ runner.os }}-${{ runner.arch }}
          path: target/dist

  site:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal --target wasm32-unknown-unknown && rustup default 1.95
      - run: scripts/dist site
      - uses: actions/upload-artifact@v4
        with:
          name: lifewarp-web
          path: target/dist
      - uses: actions/upload-pages-artifact@v3
        with:
          path: target/web

  # A tag such as v0.3.0 gets a release, with every download attached.
  publish-release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test-debian, test, build, site]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: lifewarp-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes 'CHANGELOG.md lists the changes.' ./*
        env:
          GH_TOKEN: ${{ github.token }}

  # This needs the repository's Pages to be set to come from GitHub Actions.
  publish-site:
    if: github.ref == 'refs/heads/main'
    needs: [test-debian, site]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
