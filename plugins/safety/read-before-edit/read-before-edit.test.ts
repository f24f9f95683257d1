import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'

const files = { 'a.txt': 'one' }
const read = { file_path: 'a.txt' }
const edit = { ...read, old_string: 'one', new_string: 'one two' }

test('a file must be read before it is changed, and the user is not asked until it is', async () => {
  const k = await startKernel({ files })
  const agent = await k.agent({ mode: 'ask' })
  const asked = k.answer('allowed-once')
  expect((await k.call(agent, 'edit', edit)).error?.message).toMatch(/has not been read/)
  expect((await k.call(agent, 'write', { ...read, content: '' })).error?.message).toMatch(/has not been read/)
  expect(asked).toEqual([])

  await k.call(agent, 'read', read)
  await k.call(agent, 'edit', edit)
  await k.call(agent, 'edit', edit)
  expect(readFileSync(join(k.cwd, 'a.txt'), 'utf8')).toBe('one two two')
})

test('a change made while the approval waits is noticed and kept', async () => {
  const k = await startKernel({ files })
  const agent = await k.agent({ mode: 'ask' })
  k.answer(() => {
    writeFileSync(join(k.cwd, 'a.txt'), 'one, by the user')
    return 'allowed-once'
  })
  await k.call(agent, 'read', read)
  expect((await k.call(agent, 'write', { ...read, content: '' })).error?.message).toMatch(/has changed since/)
  expect(readFileSync(join(k.cwd, 'a.txt'), 'utf8')).toBe('one, by the user')
  await k.call(agent, 'edit', edit)
  expect(readFileSync(join(k.cwd, 'a.txt'), 'utf8')).toBe('one two, by the user')
})

test('a read is logged once, counts for its own session alone, and survives a restart', async () => {
  const k = await startKernel({ files, settings: { mode: 'full' } })
  const agent = await k.agent()
  await k.call(agent, 'read', read)
  await k.call(agent, 'read', read)
  expect(logged(agent, 'file/seen')).toHaveLength(1)

  await k.stop()
  const next = await k.another()
  expect((await next.call(await next.agent(), 'edit', edit)).isError).toBe(true)
  expect((await next.call(await next.ctx.agents.resume(agent.id), 'edit', edit)).isError).toBe(false)
})

test('without its row, an unread file can be edited', async () => {
  const k = await startKernel({ files, patch: [{ id: 'read-before-edit', disabled: true }] })
  expect((await k.call(await k.agent({ mode: 'full' }), 'edit', edit)).isError).toBe(false)
})
