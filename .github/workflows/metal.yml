name: Metal

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Linux writes the source of every specialisation, so that the next job needs no metal-cpp.
  source:
    runs-on: ubuntu-latest
    container: gcc:16
    env:
      PIPX_BIN_DIR: /usr/local/bin
    steps:
      - uses: actions/checkout@v7
      - run: apt-get update && apt-get install --yes pipx && pipx install "cmake>=4.4"
      - run: cmake --preset test
      - run: cmake --build --preset test --target metal_program
      - uses: actions/upload-artifact@v7
        with:
          name: metal-program
          path: build/test/test/metal/program.metal

  compiler:
    needs: source
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: metal-program
      - run: xcrun metal -std=metal3.1 -fno-fast-math program.metal -o program.metallib
      - run: xcrun metal -std=metal3.1 -I include examples/metal/own_kernel.metal -o own.metallib

  # Needs a Mac of your own with Xcode and CMake 4.4. Set the repository variable DECODEKIT_METAL_CPP
  # to where metal-cpp lies on it. Pull requests never run there.
  gpu:
    if: vars.DECODEKIT_METAL_CPP != '' && github.event_name != 'pull_request'
    runs-on: [self-hosted, macOS, ARM64]
    env:
      DECODEKIT_METAL_CPP: ${{ vars.DECODEKIT_METAL_CPP }}
    steps:
      - uses: actions/checkout@v7
      - run: cmake --preset test
      - run: >
          cmake --build --preset test
          --target conformance_metal metal_program decode_step_metal bench_metal
      - run: ctest --preset test --label-regex metal
        env:
          MTL_DEBUG_LAYER: 1
      - run: build/test/bench/metal/bench_metal
