# Builds every package for every platform. For a tag, it attaches them to a draft release. It uploads to no registry.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      # Each runs on its own platform, so that the program is tried there and the packers name it rightly.
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    env:
      TARGET: ${{ matrix.target }}
      EXPOSURE_BIN: ${{ github.workspace }}/target/${{ matrix.target }}/release/exposure${{ contains(matrix.target, 'windows') && '.exe' || '' }}
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: '3.13'
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false

      - name: Build the program and the wheel
        run: |
          rustup target add "$TARGET"
          python -m pip install maturin==1.16.0
          # A static program runs with either C library, so its wheel has both tags.
          [[ $TARGET != *-musl ]] || set -- --compatibility manylinux2014 musllinux_1_1
          maturin build --release --target "$TARGET" --out dist "$@"

      - name: Check that the program is static
        if: runner.os == 'Linux'
        run: file "$EXPOSURE_BIN" | grep -E 'statically linked|static-pie linked'

      - name: Check the version against the tag
        if: github.ref_type == 'tag'
        run: test "$("$EXPOSURE_BIN" --version)" = "exposure ${GITHUB_REF_NAME#v}"

      - name: Try the wheel
        run: |
          python -m pip install --no-index dist/*.whl
          bash packaging/try.sh exposure

      - name: Pack the archive and the npm packages
        run: |
          archive=$(tr '[:upper:]' '[:lower:]' <<<"exposure-$RUNNER_OS-$RUNNER_ARCH.tar.gz")
          tar -czf "dist/$archive" LICENSE -C "target/$TARGET/release" "${EXPOSURE_BIN##*/}"
          node packaging/npm/pack.mjs "$EXPOSURE_BIN" dist
          # The launcher is the same everywhere, so one job keeps it.
          [[ $TARGET == x86_64-unknown-linux-musl ]] || rm dist/exposure-cli-[0-9]*.tgz

      - name: Pack the VS Code extension
        working-directory: editors/vscode
        run: |
          npm ci
          npm run package
          mv exposure.vsix "../../dist/exposure-$(node -p 'process.platform + "-" + process.arch').vsix"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes \
            ./* ../SHA256SUMS
