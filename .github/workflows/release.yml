# For a tag, builds each platform's packages on that platform and tests them there. It publishes nothing.
name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST: 1.94.0 # as in make/dist.mk
  PYTHONPATH: tools

jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, also: sdist }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: windows-x86_64, runner: windows-2022, target: x86_64-pc-windows-gnu }
          - { platform: macos-arm64, runner: macos-14, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Fetch Rust, the linker and the test tools
        run: |
          rustup toolchain install "$RUST" --profile minimal --target ${{ matrix.target }}
          rustup default "$RUST"
          python -m pip install -r requirements/dist.txt -c requirements/test.txt numpy pytest cmake

      - name: Fetch nvcc
        if: runner.os != 'macOS'
        run: |
          python -m pip install --target .tools/nvcc "$(grep -o 'cuda-toolkit[^;]*' pyproject.toml)"
          echo "NVCC=$GITHUB_WORKSPACE/$(find .tools/nvcc -type f \( -name nvcc -o -name nvcc.exe \))" >> "$GITHUB_ENV"

      - name: Put MSVC on the path, for nvcc and the tests
        if: runner.os == 'Windows'
        uses: ilammy/msvc-dev-cmd@v1

      - name: Build
        run: |
          # Git's link.exe would hide MSVC's, with which Rust links its build scripts.
          if [ "$RUNNER_OS" = Windows ]; then rm -f /usr/bin/link.exe; fi
          python -m packages ${{ matrix.platform }} ${{ matrix.also }}

      - name: Test
        env:
          MEDVOX_PLATFORMS: ${{ matrix.platform }}
        run: python -m pytest -o addopts=-ra ffi-tests/packaging/test_dist.py

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/
          if-no-files-found: error
