import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

const NAME = 'BRIDLE_TEST_SECRET'
const SECRET = 'secret-0123456789'

test('the environment wins over a stored key, unless its variable is blank', async () => {
  const { credentials } = (await startKernel({ env: { [NAME]: 'exported\r\n', BRIDLE_TEST_BLANK: ' ' } })).ctx
  for (const name of [NAME, 'BRIDLE_TEST_BLANK']) await credentials.set(name, SECRET, 'memory')
  expect([await credentials.get(NAME), await credentials.sourceOf(NAME)]).toEqual(['exported', 'environment'])
  expect(await credentials.get('BRIDLE_TEST_BLANK')).toBe(SECRET)
})

test('a pasted key loses the space and invisible marks around it', async () => {
  const { credentials } = (await startKernel()).ctx
  await credentials.set(NAME, `\ufeff\u3000 ${SECRET}\u200b\r\n`, 'memory')
  expect(await credentials.get(NAME)).toBe(SECRET)
})

test.each([
  ['a line break', `${SECRET}\nX-Other: 1`, 'at position 18'],
  ['Chinese text', `密钥：${SECRET}`, 'at position 1'],
  ['nothing in it', ' \n', 'is empty'],
  ['too much in it', SECRET.repeat(1000), 'limit of 16384'],
])('a key with %s is refused without being repeated, and the old one stays', async (_, pasted, reason) => {
  const k = await startKernel()
  await k.ctx.credentials.set(NAME, 'old', 'memory')
  const { message } = await k
    .client()
    .call('credentials.set', { name: NAME, secret: pasted, store: 'memory' })
    .catch((error) => error)
  expect(message).toContain(reason)
  expect(message).not.toContain(SECRET)
  expect(await k.ctx.credentials.get(NAME)).toBe('old')
})

test('the window learns where a key is, and not what it is', async () => {
  const client = (await startKernel()).client()
  const states = client.watch('credentials.status', { name: NAME })
  await client.call('credentials.set', { name: NAME, secret: SECRET, store: 'memory' })
  await expect.poll(() => states.at(-1)?.source).toBe('memory')
  expect(await client.call('credentials.remove', { name: NAME })).toBe(true)
  await expect.poll(() => states.at(-1)?.source).toBeUndefined()
  expect(JSON.stringify(states)).not.toContain(SECRET)
})

test('a declared name is secret for as long as its plugin is loaded', async () => {
  const { ctx } = await startKernel()
  const plugin = await ctx.inject(['credentials'], (own) => void own.credentials.declare(async () => [NAME]))
  expect(await ctx.credentials.secretNames()).toContain(NAME)
  await plugin.dispose()
  expect(await ctx.credentials.secretNames()).not.toContain(NAME)
})

describe.skipIf(process.env.BRIDLE_TEST_KEYCHAIN !== '1')('with a real keychain', () => {
  test('a key outlives the kernel, and is in none of its files', async () => {
    const k = await startKernel()
    const name = `${NAME}_KEPT`
    await k.ctx.credentials.set(name, SECRET)
    await k.stop()

    const { credentials } = (await k.another()).ctx
    expect(await credentials.keychain()).toEqual({ available: true })
    expect([await credentials.get(name), await credentials.sourceOf(name)]).toEqual([SECRET, 'keychain'])
    const files = readdirSync(k.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(SECRET))).toEqual([])
    expect([await credentials.remove(name), await credentials.remove(name)]).toEqual([true, false])
  })

  test('a key changed by another process applies to the next request', async () => {
    const k = await startKernel()
    const name = `${NAME}_CHANGED`
    const other = (await k.another()).ctx.credentials
    const agent = await k.agent()
    k.ctx.settings.set(['providers', 'scripted', 'credential'], name)
    k.model.otherwise('OK')
    for (const key of ['first', 'second']) {
      await other.set(name, key)
      await k.turn(agent, 'go')
    }
    await other.remove(name)
    expect(k.model.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer first', 'Bearer second'])
  })
})
