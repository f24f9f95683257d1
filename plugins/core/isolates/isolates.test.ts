import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

async function isolates() {
  const { ctx } = await startKernel()
  return (source, { methods = {}, spinMs = 10_000 } = {}) =>
    ctx.isolates.start({ scripts: [{ name: 'test.js', source }], methods, memoryMb: 32, spinMs })
}

test('calls cross in both directions, with functions, signals, bytes and odd text', async () => {
  const start = await isolates()
  const guest = start(
    `kernel.serve({
      async run({ twice, signal, bytes, text }) {
        const doubled = await twice(kernel.ask('base'))
        if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve))
        return { doubled, text, decoded: new TextDecoder().decode(bytes), encoded: new TextEncoder().encode('总') }
      },
      fail() { throw new RangeError('Too far') },
    })`,
    { methods: { base: async () => 21 } },
  )
  const controller = new AbortController()
  const text = 'a\nb\u2028c\0 😀 \ud800'
  const twice = (number) => (controller.abort(), number * 2)
  expect(await guest.call('run', { twice, signal: controller.signal, bytes: Buffer.from('价'), text })).toEqual({
    doubled: 42,
    text,
    decoded: '价',
    encoded: new Uint8Array(Buffer.from('总')),
  })
  await expect(guest.call('fail')).rejects.toMatchObject({
    name: 'RangeError',
    message: 'Too far',
    stack: expect.stringContaining('test.js:7'),
  })
})

test('an isolate has timers and the small web globals, and nothing of Node', async () => {
  const guest = (await isolates())(`kernel.serve({ async look() {
    await new Promise((resolve) => { const id = setInterval(() => (clearInterval(id), resolve()), 1) })
    return [new URL('../b?q=总', 'http://例子.test/a/c').href, btoa('a'), structuredClone(new Set([1])).size, crypto.randomUUID().length,
      typeof process, typeof require, typeof natives, typeof fetch]
  } })`)
  expect(await guest.call('look')).toEqual([
    new URL('http://例子.test/b?q=总').href,
    'YQ==',
    1,
    36,
    ...Array(4).fill('undefined'),
  ])
})

test.each([
  ['spins', 'for (;;) {}', 'without a pause'],
  ['spins on promises', '(async () => { for (;;) await 0 })()', 'without a pause'],
  [
    'hoards memory and catches the error',
    'const all = []; for (;;) try { all.push(new Uint8Array(1e6)) } catch {}',
    '32 MB of memory',
  ],
  [
    'floods the bridge',
    'const line = JSON.stringify(["call", 0, "log", ["x".repeat(1e6)]]); for (;;) kernel.link.post(line)',
    'flooded',
  ],
  ['throws in a timer', 'setTimeout(async () => { throw new Error("Late") })', 'It threw: Late'],
  ['recurses', '(function again() { again() })()', 'stack'],
  ['speaks as another guest', 'kernel.link.post("[]\\nstop 1 0")', 'no message'],
  ['sends what is no message', 'kernel.link.post("{")', 'bad message'],
])('an isolate that %s is stopped, and its neighbour is not', async (name, source, reason) => {
  const start = await isolates()
  const neighbour = start('kernel.serve({ ping: () => "pong" })')
  const guest = start(source, { methods: { log() {} }, spinMs: name.startsWith('spins') ? 500 : 20_000 })
  expect(await guest.stopped).toContain(reason)
  await expect(guest.call('anything')).rejects.toMatchObject({ code: 'GUEST_STOPPED' })
  expect(await neighbour.call('ping')).toBe('pong')
})
