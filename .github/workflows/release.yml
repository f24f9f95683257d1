# A tag such as v1.2.0 publishes a release. Started by hand, it only builds and tests.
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
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - name: Install a display, a keychain and the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq xvfb xauth dbus-x11 gnome-keyring libsecret-tools bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run test:package
        env:
          BRIDLE_TEST_BROWSER: /usr/bin/google-chrome
      - run: npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: bridle-*.tgz
          if-no-files-found: error

  installers:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Package, and sign if there is a certificate
        env:
          BRIDLE_HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
          BRIDLE_MAINTAINER: ${{ vars.MAINTAINER || 'Bridle' }}
          CSC_LINK: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE || '' }}
          CSC_KEY_PASSWORD: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          WIN_CSC_LINK: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE || '' }}
          WIN_CSC_KEY_PASSWORD: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
        run: |
          # A missing secret arrives as an empty variable, which electron-builder would take for a path.
          if [ -z "$CSC_LINK" ]; then
            unset CSC_LINK CSC_KEY_PASSWORD APPLE_ID APPLE_APP_SPECIFIC_PASSWORD APPLE_TEAM_ID
            export CSC_IDENTITY_AUTO_DISCOVERY=false
          fi
          if [ -z "$WIN_CSC_LINK" ]; then unset WIN_CSC_LINK WIN_CSC_KEY_PASSWORD; fi
          npm run package
      - name: Install the deb and run its command
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq ./out/installers/*.deb
          bridle sessions list
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: |
            out/installers/*.deb
            out/installers/*.AppImage
            out/installers/*.dmg
            out/installers/*.exe
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [test, installers]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Write the update feed and the checksums
        run: |
          page="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/tag/$GITHUB_REF_NAME"
          jq -n --arg version "${GITHUB_REF_NAME#v}" --arg url "$page" '{version: $version, url: $url}' >latest.json
          sha256sum Bridle-* bridle-*.tgz >SHA256SUMS
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        # A pre-release is never "latest", so its feed reaches nobody.
        run: gh release create "$GITHUB_REF_NAME" ./* --verify-tag --generate-notes --prerelease=${{ contains(github.ref_name, '-') }}
