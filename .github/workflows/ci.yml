# This has been checked with actionlint, but has not yet run.
# Tests on three systems. A tag also builds the apps, tests them, and attaches them to a draft release.
# A run started by hand builds and tests the apps too, and keeps them as its artifacts.
name: Test and build

on:
  push:
    branches: [main]
    tags: ["*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy: &systems
      fail-fast: false
      matrix:
        # An app needs a glibc as new as the one it was built on, and 22.04 is the oldest Ubuntu that Qt runs on.
        # GitHub retires that runner in April 2027.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - &checkout
        uses: actions/checkout@v6
        with:
          persist-credentials: false
      - &python
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - &libraries
        name: Install Qt's libraries, which the app bundles, and the tools of the tests
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends \
            libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 \
            libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-sync1 libxcb-xfixes0 libwayland-cursor0 \
            fonts-dejavu-core librsvg2-bin poppler-utils xvfb xauth
      - run: python -m pip install --editable ".[test,video]"
      - run: python main.py --test -o faulthandler_timeout=120

  build:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    strategy: *systems
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - *checkout
      - *python
      - *libraries
      - if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - run: python -m pip install ".[package,test]" # not video, whose encoder is under the GPL
      - run: python packaging/build.py
      - name: Test the built app
        run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} python -m pytest packaging
      - uses: actions/upload-artifact@v6
        with:
          name: downloads-${{ runner.os }}
          path: |
            dist/*.exe
            dist/*.zip
            dist/*.tar.xz
            dist/*.dmg
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --title "mcgui $GITHUB_REF_NAME" --notes "See CHANGELOG.md."
