name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      STEPPE_PINNED_TOOLS: "1"
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - run: ./dev release --platform all --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release/*
          if-no-files-found: error
          compression-level: 0

  # The executables are cross-compiled, so each is started on its own platform before any is published.
  start:
    needs: build
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install --no-index --find-links . pulumi-steppe
      - run: steppe --version | grep -F "${GITHUB_REF_NAME#v}"
      - run: steppe pulumi-resource-nomad --version && steppe pulumi-resource-consul --version

  publish:
    needs: start
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - run: sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
