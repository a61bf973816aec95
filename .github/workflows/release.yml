name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  standalone:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - name: Read the pinned versions
        id: pinned
        run: sed -nE 's/^ *(node|bun). "(.*)",.*$/\1=\2/p' scripts/tools/versions.ts >>"$GITHUB_OUTPUT"
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ steps.pinned.outputs.node }}
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version: ${{ steps.pinned.outputs.bun }}
      - run: npm ci --ignore-scripts
      - run: node scripts/dev.ts standalone
      - name: Check that the build starts and matches the tag
        run: dist/standalone/steppe --version | grep -F "${GITHUB_REF_NAME#v}"
      - name: Pack for npm
        if: matrix.runner == 'ubuntu-24.04'
        run: npm pack --pack-destination dist/standalone/archives
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/standalone/archives/*
          if-no-files-found: error

  publish:
    needs: standalone
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.tgz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
