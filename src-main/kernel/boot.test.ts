import { expect, test } from 'vitest'
import { withRow } from '#sdk'
import { startKernel } from '#test/kernel.ts'

test('every row of the app profile loads', async () => {
  const k = await startKernel({ profile: 'app' })
  expect(k.ctx.host.plugins().filter(({ state }) => state !== 'active')).toEqual([])
})

test('a second provider of a seam is refused with both names', async () => {
  const booting = startKernel({ patch: [{ insert: [{ id: 'in-memory', name: 'core/session-memory' }] }] })
  await expect(booting).rejects.toThrow(/Both "in-memory" and "session-persistence" provide sessionPersistence/)
})

test('a missing seam fails the boot only if the loop needs it', async () => {
  for (const id of ['llm', 'presets']) {
    await expect(startKernel({ patch: [{ id, disabled: true }] })).rejects.toMatchObject({
      message: `The agent loop cannot start. No row provides ${id}. Enable a row that does.`,
    })
  }

  const k = await startKernel({ patch: [{ id: 'web', disabled: true }] })
  expect(k.ctx.host.plugins()).toContainEqual(
    expect.objectContaining({ id: 'web-tools', state: 'pending', detail: 'waits for web' }),
  )
  k.model.script('Still here')
  expect(await k.turn(await k.agent(), 'go')).toEqual({ kind: 'completed' })
})

test('a plugin that throws on load is named, and the rest go on', async () => {
  const k = await startKernel({ patch: [{ id: 'twin', name: 'tools/todo' }] })
  const failed = k.ctx.host.plugins().filter(({ state }) => state === 'failed')
  expect(failed).toEqual([expect.objectContaining({ id: 'twin', detail: expect.stringContaining('already') })])
})

test('a patch of a row that only the app has applies there, and stops no other command', async () => {
  const k = await startKernel({
    patch: [
      { id: 'mailbox', disabled: true },
      { id: 'chess', config: {} },
    ],
  })
  const rowsOf = ({ ctx }) => ctx.host.plugins().flatMap(({ id }) => (['mailbox', 'chess'].includes(id) ? id : []))
  expect(rowsOf(k)).toEqual([])
  expect(rowsOf(await k.another({ profile: 'app' }))).toEqual(['chess'])
})

test.each([
  [[{ id: 'policy', disabled: true }], 'patch.yaml:1: the row "policy" cannot be patched'],
  [[{ id: 'tools', name: 'core/llm' }], 'the row "tools" cannot be patched'],
  [[{ id: 'llm' }, { id: 'lmm', disabled: true }], 'patch.yaml:2: there is no row "lmm"'],
  [[{ insert: [{ id: 'llm', name: 'core/llm' }] }], 'there is already a row "llm"'],
  [[{ id: 'new', name: 'core/nothing' }], 'there is no plugin named "core/nothing"'],
  [[{ id: 'llm', disabled: 'yes' }], 'patch.yaml:2: 0.disabled'],
  [[{ id: 'retry', config: { maxAttempts: 'many' } }], /patch.yaml:1: retry: [^]*maxAttempts/],
])('a wrong patch is explained: %j', async (patch, message) => {
  await expect(startKernel({ patch })).rejects.toThrow(message)
})

test('listeners run in the order of their rows, whatever the order of loading', async () => {
  const k = await startKernel()
  const heard = []
  const load = (index) =>
    withRow(k.ctx, { id: `row-${index}`, index }).plugin((ctx) => void ctx.on('test/ping', () => heard.push(index)))
  await load(3)
  const first = await load(1)
  await load(2)
  await first.restart()

  k.ctx.emit('test/ping')
  await first.dispose()
  k.ctx.emit('test/ping')
  expect(heard).toEqual([1, 2, 3, 2, 3])
})

test('the first request of the standard preset, with every plugin of the app, leaves room under 12 KB', async () => {
  const k = await startKernel({ profile: 'app' })
  // With a bot, routines can be proposed too.
  const avatar = { icon: 'bot', color: 'red' } as const
  await k
    .client()
    .call('bots.save', { profile: { name: 'B', avatar, role: '', cwd: k.cwd, mode: 'ask', grants: [], budget: {} } })
  k.model.script('Hello')
  await k.turn(await k.agent(), 'Hi')
  const [{ raw, body }] = k.model.requests
  expect(body.tools.at(-1).function.description).toMatch(/^deliver: .*^card: .*^propose_routine: /ms)
  expect(Buffer.byteLength(raw)).toBeLessThan(10_500)
})
