import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import profiles from 'bridle:profiles'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { ROOT } from '#test/scene.ts'

/** What the loop, a model's answer or the window's calls cannot do without. Each can be replaced, or is pinned. */
const NEEDED = `database storage rpc settings workspaces attachments agent-events session-persistence sessions
  session-projections session-options presets system-prompt llm tools agent-loop agents session-rpc http credentials providers
  policy permissions fs subprocess shell`.split(/\s+/)

async function turnWithout(id) {
  const k = await startKernel({ profile: 'app', patch: [{ id, disabled: true }] })
  const client = k.client()
  k.model.script({ calls: [{ name: 'todo_write', args: { todos: [] } }] }, 'Still here')
  const { id: sessionId } = await client.call('sessions.create', { cwd: k.cwd })
  await client.call('agent.send', { sessionId, id: 'first', text: 'go', delivery: 'followup' })
  await k.ctx.agents.get(sessionId).whenIdle()
  const events = await client.call('sessions.page', { sessionId, limit: 100 })
  const notActive = k.ctx.host.plugins().filter(({ state }) => state !== 'active')
  return { ending: events.findLast(({ type }) => type === 'turn/end').data.reason, notActive }
}

test.each(profiles.app.map(({ id }) => id).filter((id) => !NEEDED.includes(id)))(
  'without %s, a turn runs and nothing fails',
  async (id) => {
    const { ending, notActive } = await turnWithout(id)
    expect(ending).toEqual({ kind: 'completed' })
    expect(notActive.filter(({ state }) => state === 'failed')).toEqual([])
  },
)

test.each(NEEDED)('without %s, no turn runs', async (id) => {
  const { ending } = await turnWithout(id).catch(() => ({}))
  expect(ending?.kind).not.toBe('completed')
})

test.each(['budgets', 'attention', 'session-title'])('bots do without %s', async (id) => {
  const k = await startKernel({ profile: 'app', patch: [{ id, disabled: true }] })
  const lists = k.client().watch('bots.list', {})
  await expect.poll(() => lists).toEqual([[]])
})

test('rooms, the mailbox and routines do without attention', async () => {
  const k = await startKernel({ profile: 'app', patch: [{ id: 'attention', disabled: true }] })
  const active = k.ctx.host.plugins().filter(({ state }) => state === 'active')
  expect(active.map(({ id }) => id)).toEqual(expect.arrayContaining(['rooms', 'mailbox', 'routines']))
})

test("every plugin has a row in its folder's bundle, but for the other store of sessions", () => {
  const groups = readdirSync(join(ROOT, 'plugins')).filter((group) => group !== 'sdk')
  const folders = groups.flatMap((group) => readdirSync(join(ROOT, 'plugins', group)).map((name) => `${group}/${name}`))
  expect(folders.filter((folder) => !profiles.app.some(({ name }) => name === folder))).toEqual(['core/session-memory'])
})
