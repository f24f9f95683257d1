import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'

const desktop = { kind: 'desktop', pickFolder: async () => undefined, resolveProxy: async () => undefined }

async function pathWith(profile: string, options = {}, command = 'echo $PATH') {
  const folder = mkdtempSync(join(tmpdir(), 'bridle-login-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const SHELL = join(folder, 'login-shell')
  writeFileSync(SHELL, `#!/bin/sh\n${profile}\nexec bash --norc -c "$2"\n`, { mode: 0o755 })
  const k = await startKernel({ env: { SHELL, PATH: '/venv/bin:/usr/bin:/bin' }, ...options })
  return textOf((await k.call(await k.agent({ mode: 'full' }), 'bash', { command })).content)
}

test("in the desktop app, commands get the login shell's PATH", async () => {
  expect(await pathWith('echo Welcome; PATH=/from/profile:/usr/bin:/bin', { desktop })).toBe(
    '/venv/bin:/from/profile:/usr/bin:/bin',
  )
})

test('a login shell that fails costs only its PATH', async () => {
  expect(await pathWith('exit 1', { desktop })).toBe('/venv/bin:/usr/bin:/bin')
})

test('on the command line, PATH is left as it is', async () => {
  expect(await pathWith('PATH=/from/profile:/usr/bin:/bin')).toBe('/venv/bin:/usr/bin:/bin')
})

test("in the desktop app, commands get a profile's mirrors, and none of its other variables", async () => {
  const profile = 'export GOPROXY=https://goproxy.cn STRIPE_SECRET=hush'
  expect(await pathWith(profile, { desktop }, 'echo $GOPROXY $STRIPE_SECRET')).toBe('https://goproxy.cn')
})

test("an AppImage's own folders stay out of commands", async () => {
  const APPDIR = '/tmp/.mount_a'
  const env = {
    APPDIR,
    APPIMAGE: '/a.AppImage',
    PATH: `${APPDIR}:/usr/bin:/bin`,
    LD_LIBRARY_PATH: `${APPDIR}/usr/lib:`,
  }
  expect(await pathWith('', { env }, 'echo $PATH ${LD_LIBRARY_PATH-unset} $APPIMAGE')).toBe('/usr/bin:/bin unset')
})
