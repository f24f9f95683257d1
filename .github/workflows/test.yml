# Runs the tests and the self-test on each system, with the Electron that the app ships.
name: Test

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - name: Install a display, a keychain and the sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq xvfb xauth dbus-x11 gnome-keyring libsecret-tools bubblewrap xdotool acl attr openssh-server fonts-noto-cjk
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install and build
        id: build
        run: node -e "const { install, build } = require('./src-main/launch/prepare.cjs'); install(); build()"
      - name: Run the self-test on Electron's own Node
        run: |
          electron=$(node -p "require('electron')" | tail -n 1)
          self_test=(env ELECTRON_RUN_AS_NODE=1 "$electron" src-main/launch/bridle.cjs doctor --self-test)
          if [ "$RUNNER_OS" = Linux ]; then
            dbus-run-session -- sh -c 'printf test | gnome-keyring-daemon --unlock --components=secrets >/dev/null; exec "$@"' sh "${self_test[@]}"
          else
            "${self_test[@]}"
          fi | tee "$RUNNER_TEMP/self-test.txt"
          # Only Windows lacks a part.
          [ "$RUNNER_OS" = Windows ] || grep -q ' 0 not on this machine' "$RUNNER_TEMP/self-test.txt"
      - name: Run the tests
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: npm test
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: results-${{ runner.os }}
          path: test-results
