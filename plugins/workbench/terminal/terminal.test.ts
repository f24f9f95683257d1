import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

const textOf = (outputs) => outputs.map(({ text }) => text).join('')

async function start(env) {
  const k = await startKernel({ profile: 'app', env: { SHELL: '/bin/sh', ...env } })
  const client = k.client()
  const { id } = await client.call('terminal.create', { cwd: k.cwd })
  const type = (line) => client.call('terminal.write', { id, text: `${line}\r` })
  return { ...k, connect: k.client, client, id, type, outputs: client.watch('terminal.output', { id, viewer: 'one' }) }
}

test('a terminal is a real one in the workspace, takes its size, holds no key, and outlives its window', async () => {
  const k = await start({ DEEPSEEK_API_KEY: 'sk-secret' })
  await k.client.call('terminal.resize', { id: k.id, columns: 100, rows: 33 })
  await k.type('echo "$(stty size) $PWD 你好 key=$DEEPSEEK_API_KEY."')
  const expected = `33 100 ${k.cwd} 你好 key=.`
  await expect.poll(() => textOf(k.outputs)).toContain(expected)

  k.client.close()
  const next = k.connect()
  const list = next.watch('terminal.list', { cwd: k.cwd })
  const replayed = next.watch('terminal.output', { id: k.id, viewer: 'two' })
  await expect.poll(() => replayed[0]).toEqual({ replay: true, text: expect.stringContaining(expected) })
  await next.call('terminal.write', { id: k.id, text: 'exit\r' })
  await expect.poll(() => list.map(({ length }) => length)).toEqual([1, 0])
})

test('a program is held up until the window has drawn its output, and runs on when the window goes', async () => {
  const k = await start()
  await k.type('yes 0123456789012345678901234567890123456789 | head -c 10000000; touch done')
  await expect.poll(() => textOf(k.outputs).length).toBeGreaterThan(128_000)

  const before = textOf(k.outputs).length
  await k.client.call('terminal.drawn', { id: k.id, viewer: 'one', chars: before })
  await expect.poll(() => textOf(k.outputs).length).toBeGreaterThan(before + 128_000)
  // Another terminal gets through as much output in the meantime.
  const other = await k.client.call('terminal.create', { cwd: k.cwd })
  await k.client.call('terminal.write', {
    id: other.id,
    text: 'yes 0123456789012345678901234567890123456789 | head -c 10000000; touch other\r',
  })
  await expect.poll(() => existsSync(join(k.cwd, 'other')), { timeout: 25_000 }).toBe(true)
  expect(existsSync(join(k.cwd, 'done'))).toBe(false)

  k.client.close()
  await expect.poll(() => existsSync(join(k.cwd, 'done')), { timeout: 25_000 }).toBe(true)
  const replayed = k.connect().watch('terminal.output', { id: k.id, viewer: 'two' })
  await expect.poll(() => replayed).not.toEqual([])
  expect(replayed[0].text.length).toBeLessThan(2_000_000)
}, 60_000)
