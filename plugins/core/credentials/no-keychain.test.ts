// A file of its own, because libsecret keeps the first bus that it reaches for the life of the process.
import { once } from 'node:events'
import { readdir } from 'node:fs/promises'
import { createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { runCli } from '#test/cli.ts'
import { startKernel } from '#test/kernel.ts'

const NAME = 'BRIDLE_TEST_SECRET'

/** Points the session bus at a socket that takes connections and never answers. */
async function startWithHungBus() {
  const k = await startKernel({
    env: { EXPORTED: 'key' },
    patch: [{ id: 'credentials', config: { probeSeconds: 0.2 } }],
  })
  const path = join(k.home, 'bus')
  const sockets: Socket[] = []
  const bus = createServer((socket) => sockets.push(socket))
  await once(bus.listen(path), 'listening')
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', `unix:path=${path}`)
  onTestFinished(() => {
    bus.close()
    for (const socket of sockets) socket.destroy()
  })
  return { k, credentials: k.ctx.credentials, sockets, address: `unix:path=${path}` }
}

describe.runIf(process.platform === 'linux')('without a secret service', () => {
  test('a key in the environment never asks for one', async () => {
    const { credentials, sockets } = await startWithHungBus()
    expect(await credentials.get('EXPORTED')).toBe('key')
    expect(sockets).toEqual([])
  })

  test('the cause and the remedy are given, and a key goes to memory only when asked to', async () => {
    const { credentials } = await startWithHungBus()
    expect(await credentials.keychain()).toEqual({
      available: false,
      reason: expect.stringMatching(/(no answer in 0.2 s.*GNOME Keyring|Install libsecret).*environment variable/),
    })
    await expect(credentials.set(NAME, 'key')).rejects.toMatchObject({ code: 'NO_KEYCHAIN' })
    expect(await credentials.get(NAME)).toBeUndefined()
    await credentials.set(NAME, 'key', 'memory')
    expect(await credentials.sourceOf(NAME)).toBe('memory')
  })

  test('asking again and again leaves the threads that files need', async () => {
    const { k, credentials } = await startWithHungBus()
    vi.useFakeTimers({ toFake: ['Date'] })
    onTestFinished(() => void vi.useRealTimers())
    for (let probe = 0; probe < 5; probe++) {
      vi.setSystemTime(Date.now() + 60_000)
      expect(await credentials.keychain()).toMatchObject({ available: false })
    }
    expect(await readdir(k.home)).toContain('settings.yaml')
  })

  test('a command still ends, with its own exit code', async () => {
    const { k, address } = await startWithHungBus()
    const scene = { cwd: k.cwd, env: { ...process.env, BRIDLE_HOME: k.home, DBUS_SESSION_BUS_ADDRESS: address } }
    const cause = expect.stringContaining('The OS keychain cannot be used')
    expect(await runCli(scene, ['doctor'])).toMatchObject({ code: 0, stdout: cause, stderr: '' })
    expect(await runCli(scene, ['auth', 'set', NAME], 'key')).toMatchObject({ code: 1, stderr: cause })
  })
})
