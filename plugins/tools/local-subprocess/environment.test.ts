import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'

const desktop = { kind: 'desktop', pickFolder: async () => undefined, resolveProxy: async () => undefined }

async function pathWith(profile: string, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'bridle-login-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const SHELL = join(folder, 'login-shell')
  writeFileSync(SHELL, `#!/bin/sh\n${profile}\nexec bash --norc -c "$2"\n`, { mode: 0o755 })
  const k = await startKernel({ env: { SHELL, PATH: '/venv/bin:/usr/bin:/bin' }, ...options })
  return textOf((await k.call(await k.agent({ mode: 'full' }), 'bash', { command: 'echo $PATH' })).content)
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
