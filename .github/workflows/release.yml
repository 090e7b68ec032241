# A tag such as v0.2.0 makes a draft release with archives and installers. Run by hand, it only builds them.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          # The program runs on no glibc older than the one that it is built with.
          - { target: x86_64-unknown-linux-gnu, system: ubuntu-22.04 }
          # With the C runtime linked in, users need not install it.
          - { target: x86_64-pc-windows-msvc, system: windows-latest, suffix: .exe, flags: -Ctarget-feature=+crt-static }
          - { target: aarch64-apple-darwin, system: macos-latest }
          - { target: x86_64-apple-darwin, system: macos-latest }
    runs-on: ${{ matrix.system }}
    env:
      RUSTFLAGS: ${{ matrix.flags }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag is the crate's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid cfgscope | sed 's/.*[#@]//')"
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" --no-self-update
      - run: cargo +1.95 build --locked --profile dist --target "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.target }}
          path: target/${{ matrix.target }}/dist/cfgscope${{ matrix.suffix }}
          if-no-files-found: error

  package:
    needs: build
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, system: ubuntu-latest }
          - { target: x86_64-pc-windows-msvc, system: ubuntu-latest }
          - { target: aarch64-apple-darwin, system: macos-latest }
          - { target: x86_64-apple-darwin, system: macos-latest }
    runs-on: ${{ matrix.system }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: program-${{ matrix.target }}
          path: program
      - if: contains(matrix.target, 'windows')
        run: sudo apt-get update && sudo apt-get install -y wixl msitools
      - run: app/packaging/package "$TARGET" program/* packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.target }}
          path: packages

  publish:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          merge-multiple: true
      - run: sha256sum cfgscope-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." cfgscope-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
