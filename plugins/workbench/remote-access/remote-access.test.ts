import { once } from 'node:events'
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { type ClientOptions, WebSocket } from 'ws'
import { channelOf } from '#sdk/node/sockets'
import { createRpcClient } from '#sdk/shared/rpc-client'
import { startKernel, type TestKernel } from '#test/kernel.ts'
import { connectTo } from '../../../src-main/kernel/residence.ts'

const IPHONE =
  'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1'

async function opened(k: TestKernel, options: ClientOptions = {}) {
  const owner = k.client()
  const statuses = owner.watch('remote.status', {})
  const status = () => statuses.at(-1)!
  await expect.poll(() => status()?.served).toHaveLength(1)
  const socket = (offered: string, more: ClientOptions = {}) => {
    const url = `${status().served[0]!.origins.at(-1)!.replace('http', 'ws')}/rpc`
    return new WebSocket(url, ['bridle', offered], { headers: { 'user-agent': IPHONE }, ...options, ...more })
  }
  async function offer() {
    const states = owner.watch('remote.pairing', {})
    await expect.poll(() => states).toHaveLength(1)
    return { states, ...(states[0] as { code: string; links: string[] }) }
  }
  async function pair(): Promise<string> {
    return JSON.parse(String((await once(socket(`pair.${(await offer()).code}`), 'message'))[0])).token
  }
  async function enter(token: string, more?: ClientOptions) {
    const line = socket(token, more)
    await once(line, 'open')
    const client = createRpcClient()
    client.attach(channelOf(line))
    return { line, home: (await client.call('host.info', {})).home }
  }
  const refusal = async (offered: string) => (await once(socket(offered), 'close'))[0]
  return { owner, status, socket, offer, pair, enter, refusal }
}

const start = (remote = {}) =>
  startKernel({ profile: 'app', settings: { remote: { enabled: true, port: 0, ...remote } } })

test('no port is open until the user says so, and none beyond loopback without TLS or a tunnel', async () => {
  const k = await startKernel({ profile: 'app' })
  const client = k.client()
  const statuses = client.watch('remote.status', {})
  await expect.poll(() => statuses).toMatchObject([{ served: [], setting: { enabled: false, host: '127.0.0.1' } }])
  const configure = (more) => client.call('remote.configure', { enabled: true, port: 0, host: '127.0.0.1', ...more })
  await expect(configure({ host: '0.0.0.0' })).rejects.toThrow('Turn on TLS')
  await expect(configure({ tunnel: 'http://bridle.example.com' })).rejects.toThrow('address of the tunnel')

  k.ctx.settings.set(['remote'], { enabled: true, host: '0.0.0.0' })
  await expect
    .poll(() => statuses.at(-1))
    .toMatchObject({ served: [], problem: expect.stringContaining('Turn on TLS') })
  await configure({ tls: { cert: 'none.pem', key: 'none.pem' } })
  await expect.poll(() => statuses.at(-1)!.problem).toContain('none.pem are not a PEM certificate')
  await configure({})
  await expect.poll(() => statuses.at(-1)!.served).toHaveLength(1)
  await configure({ enabled: false })
  await expect.poll(() => statuses.at(-1)!.served).toEqual([])
})

test('a code pairs one device, which stays paired across a restart until it is revoked', async () => {
  const k = await start()
  const first = await opened(k)
  const { code, links, states } = await first.offer()
  expect(links).toEqual([`${first.status().served[0]!.origins[0]}/#pair=${code}`])
  const { token } = JSON.parse(String(await once(first.socket(`pair.${code}`), 'message').then(([data]) => data)))
  await expect.poll(() => states.at(-1)).toEqual({ state: 'paired', device: 'iPhone · Safari' })
  expect(await first.refusal(`pair.${code}`)).toBe(4401)
  expect(readFileSync(join(k.home, 'remote/devices.json'), 'utf8')).not.toContain(token)
  await k.stop()

  const later = await opened(await k.another({ profile: 'app' }))
  const { line, home } = await later.enter(token)
  expect(home).toBe(k.home)
  await expect.poll(() => later.status().devices).toMatchObject([{ name: 'iPhone · Safari', connected: true }])
  const closed = once(line, 'close')
  await later.owner.call('remote.revoke', { id: later.status().devices[0]!.id })
  expect((await closed)[0]).toBe(4401)
  expect(await later.refusal(token)).toBe(4401)
})

test('wrong attempts are throttled and use up the code, but lock no paired device out', async () => {
  const { pair, offer, refusal, enter } = await opened(await start())
  const token = await pair()
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true })
  onTestFinished(() => void vi.useRealTimers())
  const { code, states } = await offer()
  for (let attempt = 0; attempt < 5; attempt++) expect(await refusal('pair.1')).toBe(4401)
  expect(await refusal(`pair.${code}`)).toBe(4429)
  await enter(token)

  vi.advanceTimersByTime(61_000)
  for (let attempt = 0; attempt < 5; attempt++) expect(await refusal('pair.1')).toBe(4401)
  await expect.poll(() => states.at(-1)).toEqual({ state: 'expired' })

  const late = await offer()
  vi.advanceTimersByTime(301_000)
  expect(await refusal(`pair.${late.code}`)).toBe(4401)
})

test('with TLS it signs a certificate once, and keeps the key to its owner', async () => {
  const k = await start({ tls: true })
  const { fingerprint } = (await opened(k)).status().served[0]!
  await k.stop()
  const file = join(k.home, 'remote/tls.pem')
  const { status, pair, enter } = await opened(await k.another({ profile: 'app' }), { ca: readFileSync(file) })
  expect(status().served).toMatchObject([{ fingerprint, origins: [expect.stringMatching(/^https:/)] }])
  expect((await enter(await pair())).home).toBe(k.home)
  expect(statSync(file).mode & 0o077).toBe(0)
})

test('a stated tunnel’s name is let through, and no other', async () => {
  const { status, pair, enter } = await opened(await start({ tunnel: ' Bridle.Example.com/ ' }))
  expect(status().served[0]!.origins[0]).toBe('https://bridle.example.com')
  const token = await pair()
  const origin = 'https://bridle.example.com'
  await enter(token, { origin })
  await enter(token, { origin, headers: { host: 'bridle.example.com' } })
  await expect(enter(token, { origin: 'https://example.com' })).rejects.toThrow('403')
  await expect(enter(token, { headers: { host: 'example.com' } })).rejects.toThrow('403')
})

test('`bridle serve` on the setting’s port stands in for it, and gives it back', async () => {
  const k = await start()
  const { owner, status, pair, enter, refusal } = await opened(k)
  const device = await pair()
  const listening = { port: status().served[0]!.port, host: '127.0.0.1' }
  await owner.call('remote.configure', { enabled: true, ...listening })
  const token = 't'.repeat(32)
  const command = connectTo(k.ctx.rpc)
  const served = new Promise((done, fail) => command.watch('remote.serve', { ...listening, token }, done, fail))

  expect(await served).toMatchObject({ port: listening.port })
  await expect.poll(() => status().served).toHaveLength(1)
  await enter(device)
  const closed = once((await enter(token)).line, 'close')
  command.close()
  await closed
  await expect.poll(() => refusal(token)).toBe(4401)
  expect((await enter(device)).home).toBe(k.home)

  const other = { ...listening, token, tunnel: 'https://bridle.example.com' }
  const refused = new Promise((done, fail) => connectTo(k.ctx.rpc).watch('remote.serve', other, done, fail))
  await expect(refused).rejects.toThrow('The setting "remote" listens on this port')
})
