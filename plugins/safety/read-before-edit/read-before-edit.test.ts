import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'

const files = { 'a.txt': 'one' }
const read = { file_path: 'a.txt' }
const edit = { ...read, old_string: 'one', new_string: 'one two' }
const write = { ...read, content: 'new' }

test('a file must be read before it is replaced, and the user is not asked until it is', async () => {
  const k = await startKernel({ files })
  const agent = await k.agent({ mode: 'ask' })
  const asked = k.answer('allowed-once')
  expect((await k.call(agent, 'write', write)).error?.message).toMatch(/has not been read/)
  expect(asked).toEqual([])

  await k.call(agent, 'read', read)
  await k.call(agent, 'edit', edit)
  await k.call(agent, 'edit', edit)
  expect(readFileSync(join(k.cwd, 'a.txt'), 'utf8')).toBe('one two two')
})

test('text seen elsewhere, as by grep, can be edited if it occurs once, which does not count as a read', async () => {
  const k = await startKernel({ files: { 'a.txt': 'one\nsix\nsix\n' }, settings: { mode: 'full' } })
  const agent = await k.agent()
  for (const args of [{ old_string: 'six', replace_all: true }, { old_string: 'ten' }])
    expect((await k.call(agent, 'edit', { ...edit, ...args })).error?.message).toMatch(/has not been read/)
  expect((await k.call(agent, 'edit', edit)).isError).toBe(false)
  expect((await k.call(agent, 'write', write)).error?.message).toMatch(/has not been read/)
  expect(readFileSync(join(k.cwd, 'a.txt'), 'utf8')).toBe('one two\nsix\nsix\n')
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
  expect((await next.call(await next.agent(), 'write', write)).isError).toBe(true)
  expect((await next.call(await next.ctx.agents.resume(agent.id), 'write', write)).isError).toBe(false)
})

test('without its row, an unread file can be replaced', async () => {
  const k = await startKernel({ files, patch: [{ id: 'read-before-edit', disabled: true }] })
  expect((await k.call(await k.agent({ mode: 'full' }), 'write', write)).isError).toBe(false)
})
