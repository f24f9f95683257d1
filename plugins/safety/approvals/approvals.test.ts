import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'

const write = { file_path: 'a.txt', content: 'hi\n' }

async function asking(signal?: AbortSignal) {
  const k = await startKernel()
  const agent = await k.agent({ mode: 'ask' })
  const result = k.call(agent, 'write', write, signal)
  const client = k.client()
  const feed = client.watch('approvals.pending', {})
  await expect.poll(() => feed.at(-1)).toHaveLength(1)
  const [pending] = feed.at(-1)
  const answer = (decision: object) => client.call('approvals.answer', { id: pending.id, decision })
  return { k, agent, feed, pending, result, answer, written: () => existsSync(join(k.cwd, 'a.txt')) }
}

test('a window sees the real path and the diff, and the first answer wins', async () => {
  const { k, agent, feed, pending, result, answer, written } = await asking()
  expect(pending).toMatchObject({
    sessionId: agent.id,
    cause: 'edit',
    preview: { path: join(k.cwd, 'a.txt'), patch: expect.stringContaining('+hi') },
  })
  expect(written()).toBe(false)
  expect(await Promise.all([answer({ outcome: 'allowed-once' }), answer({ outcome: 'rejected' })])).toEqual([
    true,
    false,
  ])
  await result
  expect(written()).toBe(true)
  await expect.poll(() => feed.at(-1)).toEqual([])
})

test('a request of an owned session carries its name, and shows in each session above it', async () => {
  const k = await startKernel()
  const agent = await k.agent({ mode: 'ask' })
  const owners = { [agent.id]: { name: 'Reviewer', parentId: 'seat' }, seat: { name: 'Coder', parentId: 'room' } }
  k.ctx.on('session/owner', (id) => owners[id])
  const feed = k.client().watch('approvals.pending', {})
  void k.call(agent, 'write', write)
  await expect.poll(() => feed.at(-1)).toMatchObject([{ askerName: 'Reviewer', shownIn: [agent.id, 'seat', 'room'] }])
})

test("a denial carries the user's word to the model", async () => {
  const { result, answer, written } = await asking()
  await answer({ outcome: 'rejected', feedback: '用 b.txt' })
  expect((await result).error?.message).toContain('用 b.txt')
  expect(written()).toBe(false)
})

test('cancelling withdraws the request, and a late answer does nothing', async () => {
  const abort = new AbortController()
  const { agent, result, answer, written } = await asking(abort.signal)
  abort.abort()
  await result
  expect(await answer({ outcome: 'allowed-once' })).toBe(false)
  expect(logged(agent, 'approval/decided')).toMatchObject([{ outcome: 'cancelled' }])
  expect(written()).toBe(false)
})

test('unattended, asking means no, unless a later listener answers', async () => {
  const k = await startKernel({ flags: { unattended: true } })
  const agent = await k.agent({ mode: 'ask' })
  expect((await k.call(agent, 'write', write)).error?.message).toMatch(/nobody can be asked/)
  k.ctx.on('approval/request', () => 'allowed-once')
  expect((await k.call(agent, 'write', write)).isError).toBe(false)
})
