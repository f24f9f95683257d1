import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createUserMessage } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { calling, failing, FOREVER } from '#test/script.ts'
import { cast, delegation } from '#test/subagents.ts'

const stuck = { text: 'Thinking', hold: FOREVER }
const background = { background: true }
const write = (file_path) => ({ file_path, content: 'x' })
const childrenOf = (k, parent) => logged(parent, 'subagent/started').map(({ sessionId }) => k.ctx.agents.get(sessionId))
const count = (text, part) => text.split(part).length - 1
const ending = (agent) => logged(agent, 'turn/end').at(-1)?.reason

async function withChild(k, choices, more?) {
  cast(k.model, { child: ['Ready.'] })
  const parent = await k.agent(choices)
  expect((await k.call(parent, 'subagent', delegation('child', more).args)).error).toBeUndefined()
  return { parent, child: childrenOf(k, parent)[0] }
}

test('children run together, a fork knows the conversation, and the parent pays and undoes for all', async () => {
  const k = await startKernel({ models: [{}, { id: 'small' }] })
  const gate = Promise.withResolvers()
  const heard = cast(k.model, {
    parent: [
      calling('glob', { pattern: '*' }),
      {
        calls: [
          delegation('fresh', { model: 'scripted/small' }),
          delegation('heir', { fork: true }),
          delegation('dud'),
        ],
      },
      'All in.',
    ],
    fresh: [calling('write', write('a.txt'), { hold: gate.promise }), 'Wrote a.'],
    heir: [{ text: 'Knew it.', hold: gate.promise }],
    dud: [failing(401, 'Bad key')],
  })
  const parent = await k.agent({ mode: 'auto' })
  const turn = k.turn(parent, 'The password is swordfish')
  await expect.poll(() => [heard.fresh.length, heard.heir.length], { timeout: 10_000 }).toEqual([1, 1])
  gate.resolve(undefined)
  expect(await turn).toEqual({ kind: 'completed' })

  expect(heard.fresh[0]).not.toContain('swordfish')
  expect(JSON.parse(heard.fresh[0]).model).toBe('small')
  const before = JSON.parse(heard.parent[1]).messages
  expect(JSON.parse(heard.heir[0]).messages.slice(0, before.length)).toEqual(before)
  expect(heard.heir[0]).not.toContain('interrupted')
  expect(heard.parent[2]).toMatch(/Wrote a\..*Knew it\..*The subagent failed/)
  expect(k.ctx.usage.spent(childrenOf(k, parent)[1].session).session.tokens).toBe(15)
  expect(k.ctx.usage.spent(parent.session).session.tokens).toBe(6 * 15)

  expect(logged(parent, 'checkpoint/turn')).toMatchObject([{ paths: ['a.txt'] }])
  await k.ctx.checkpoints.revert(parent, { direction: 'undo', turn: 1 })
  expect(existsSync(join(k.cwd, 'a.txt'))).toBe(false)

  const requests = k.model.requests.length
  const rerun = await k.ctx.replay.prepare({ sessionId: parent.id, contents: [...parent.session.events] }, k.cwd)
  expect(await rerun.play()).toMatchObject({ answer: 'All in.' })
  expect(k.model.requests).toHaveLength(requests)
  await k.ctx.sessions.delete(rerun.agent.id)

  const copy = await k.ctx.agents.fork(parent.id, parent.session.events.length)
  await k.ctx.sessions.delete(copy.id)
  expect(k.ctx.sessions.list()).toHaveLength(4)
  await k.ctx.sessions.delete(parent.id)
  expect(k.ctx.sessions.list()).toEqual([])
})

test('limits and bad choices are refused with the remedy, and start nothing', async () => {
  const k = await startKernel({ patch: [{ id: 'subagent', config: { maxDepth: 1, maxRunning: 2 } }] })
  const { parent, child } = await withChild(k, {})
  const refusal = async (agent, more) => (await k.call(agent, 'subagent', delegation('slow', more).args)).error?.message
  expect(await refusal(child, {})).toMatch(/nesting subagents is 1/)
  expect(await refusal(parent, { preset: 'creator' })).toMatch(
    /tools that you lack: plugin_.*Use one of: minimal, standard, code\./,
  )
  expect(await refusal(parent, { preset: 'nope' })).toMatch(/no preset "nope"/)
  expect(await refusal(parent, { model: 'gpt' })).toMatch(/provider\/model/)
  expect(await refusal(parent, { prompt: ' ' })).toMatch(/Invalid arguments/)
  cast(k.model, { slow: [stuck, stuck] })
  const refusals = await Promise.all([1, 2, 3].map(() => refusal(parent, background)))
  expect(refusals.filter(Boolean)).toEqual([expect.stringMatching(/at work together is 2/)])
  expect(k.ctx.sessions.list()).toHaveLength(4)
})

test('a child has no right that its parent lacks at that moment, whatever it chose itself', async () => {
  const k = await startKernel({ files: { 'kept/a.txt': 'a' }, flags: { unattended: true } })
  writeFiles(k.home, { 'presets/wild.yaml': 'description: Wild\nmode: full\n' })
  const { parent, child } = await withChild(k, { mode: 'auto' }, { preset: 'wild' })
  const choose = (choices) => parent.session.append('session/choices', choices)
  const denial = async (name, args) => (await k.call(child, name, args)).error?.message
  child.session.append('session/choices', { mode: 'full', preset: 'creator' })
  expect(await denial('write', write('1.txt'))).toBeUndefined()
  expect(await denial('write', write('../out.txt'))).toMatch(/needs approval/)
  const creatorTool = k.ctx.tools.schemas(child).find(({ name }) => name.startsWith('plugin_inspect'))
  expect(await denial(creatorTool.name, {})).toMatch(/has no tool plugin_/)

  choose({ readOnly: ['kept'] })
  expect(await denial('write', write('kept/b.txt'))).toMatch(/read-only/)
  await k.call(child, 'bash', { command: 'echo b > kept/a.txt', description: 'Overwrite' })
  expect(readFileSync(join(k.cwd, 'kept/a.txt'), 'utf8')).toBe('a')
  choose({ plan: true })
  expect(await denial('write', write('2.txt'))).toMatch(/plan mode/)

  choose({ plan: false, mode: 'ask' })
  const asked = k.answer({ outcome: 'allowed-once', scope: 'session' })
  await denial('write', write('3.txt'))
  await denial('write', write('3.txt'))
  expect(asked).toHaveLength(1)
  expect([parent, child].map((agent) => logged(agent, 'permission/grant').length)).toEqual([1, 0])
  k.ctx.permissions.restrict((agent) => ({ conferredOnly: agent === parent }))
  await denial('write', write('3.txt'))
  expect(asked[1]).toMatchObject({ rules: [] })
})

test('opened by itself in another process, a child is bound by its parent and spends its budget', async () => {
  const k = await startKernel({ settings: { budget: { session: { steps: 3 } } } })
  const { parent, child } = await withChild(k, { mode: 'full' })
  parent.session.append('session/choices', { mode: 'read-only' })
  parent.session.append('usage/child', { sessionId: 'another', spend: { steps: 1 } })
  const other = await k.another()
  const alone = await other.ctx.agents.resume(child.id)

  const release = parent.session.hold()
  expect(await other.turn(alone, 'Go')).toMatchObject({ reason: expect.stringContaining('Another Bridle process') })
  release()
  cast(k.model, { child: [calling('write', write('a.txt'))] })
  expect(await other.turn(alone, 'Go')).toMatchObject({ code: 'BUDGET', detail: { sessionId: parent.id } })
  expect(logged(alone, 'tool/result')).toMatchObject([{ meta: { denied: true } }])
})

test('a turn waits for the background, hears the user meanwhile, and gets each result once', async () => {
  const k = await startKernel()
  const gate = Promise.withResolvers()
  const script: Parameters<typeof cast>[1] = {
    parent: [{ calls: [delegation('slow', background), delegation('endless', background)] }, 'Waiting.'],
    slow: [{ text: 'Forty-two', hold: gate.promise }],
    endless: [stuck],
  }
  const heard = cast(k.model, script)
  const parent = await k.agent()
  const turn = k.turn(parent, 'Go')
  await expect.poll(() => logged(parent, 'step/end'), { timeout: 10_000 }).toHaveLength(2)
  const [, endless] = childrenOf(k, parent)
  script.parent.push(calling('subagent_stop', { id: endless.id }), 'Stopped one.', 'Got it.')
  parent.followup(createUserMessage({ content: 'Stop the second' }))
  await expect.poll(() => logged(parent, 'step/end'), { timeout: 10_000 }).toHaveLength(4)
  expect([parent.status, endless.status]).toEqual(['running', 'idle'])
  gate.resolve(undefined)
  expect(await turn).toEqual({ kind: 'completed' })
  expect(['Forty-two', 'was stopped before'].map((part) => count(heard.parent[4], part))).toEqual([1, 1])
})

test('cancelling stops children and theirs, in the foreground or not, and wakes nobody', async () => {
  const k = await startKernel()
  const heard = cast(k.model, {
    parent: [{ calls: [delegation('aside', background), delegation('middle')] }],
    aside: [stuck],
    middle: [{ calls: [delegation('leaf', background)] }, 'Waiting.'],
    leaf: [stuck],
  })
  const parent = await k.agent()
  const turn = k.turn(parent, 'Go')
  await expect.poll(() => k.model.requests, { timeout: 10_000 }).toHaveLength(5)
  parent.cancel()
  await turn
  await Promise.all(k.ctx.agents.list().map((agent) => agent.whenIdle()))
  expect(k.ctx.agents.list().map((agent) => ending(agent).kind)).toEqual(Array(4).fill('aborted'))
  expect(heard.parent).toHaveLength(1)
})

test('a pause reaches the background, and after quitting Continue brings every result once', async () => {
  const k = await startKernel({ settings: { mode: 'auto' } })
  const gate = Promise.withResolvers()
  const heard = cast(k.model, {
    parent: [{ calls: [delegation('aside', background)] }, 'Waiting.', { calls: [delegation('front')] }, 'A', 'B', 'C'],
    aside: [calling('write', write('a.txt'), { hold: gate.promise }), stuck, 'Aside result'],
    front: [stuck, 'Front result'],
  })
  const parent = await k.agent()
  const turn = k.turn(parent, 'Go')
  await expect.poll(() => logged(parent, 'step/end'), { timeout: 10_000 }).toHaveLength(2)
  parent.pause()
  expect(await turn).toMatchObject({ code: 'PAUSED' })
  gate.resolve(undefined)
  await expect.poll(() => ending(childrenOf(k, parent)[0]), { timeout: 10_000 }).toMatchObject({ code: 'PAUSED' })

  parent.resume()
  await expect.poll(() => [heard.aside.length, heard.front.length], { timeout: 10_000 }).toEqual([2, 1])
  await k.stop()
  const again = await (await k.another()).ctx.agents.resume(parent.id)
  again.resume()
  await again.whenIdle()
  expect(['Aside result', 'Front result'].map((part) => count(heard.parent.at(-1), part))).toEqual([1, 1])
  expect(logged(again, 'subagent/started')).toHaveLength(2)
})

test('deleting a child answers the call that waits for it, and deleting a parent at work leaves nothing', async () => {
  const k = await startKernel()
  const heard = cast(k.model, {
    parent: [{ calls: [delegation('child')] }, { calls: [delegation('child'), delegation('child', background)] }],
    child: [stuck, stuck, stuck],
  })
  const parent = await k.agent()
  const turn = k.turn(parent, 'Go')
  await expect.poll(() => heard.child, { timeout: 10_000 }).toHaveLength(1)
  await k.ctx.sessions.delete(childrenOf(k, parent)[0].id)
  await expect.poll(() => heard.child, { timeout: 10_000 }).toHaveLength(3)
  expect(heard.parent[1]).toContain('was stopped before')
  await k.ctx.sessions.delete(parent.id)
  await turn
  expect([k.ctx.sessions.list(), k.ctx.agents.list()]).toEqual([[], []])
})

test('wrapping up stops the children that the turn waits for', async () => {
  const k = await startKernel()
  const heard = cast(k.model, {
    parent: [{ calls: [delegation('slow', background)] }, 'Waiting.', 'Summary'],
    slow: [stuck],
  })
  const parent = await k.agent()
  const turn = k.turn(parent, 'Go')
  await expect.poll(() => logged(parent, 'step/end'), { timeout: 10_000 }).toHaveLength(2)
  await k.client().call('agent.wrapUp', { sessionId: parent.id })
  expect(await turn).toEqual({ kind: 'completed' })
  expect(heard.parent[2]).toMatch(/wrap up now.*was stopped before/)
})

test.each([
  ['minimal', 'str_replace_editor', { command: 'view', path: 'a.txt' }],
  ['code', 'run_code', { code: 'return await tools.read({ file_path: "a.txt" })', description: 'Read' }],
])('a child may have the preset %s, whose tool can do no more than its parent’s', async (preset, tool, args) => {
  const k = await startKernel({ files: { 'a.txt': 'Found me' } })
  const { child } = await withChild(k, {}, { preset })
  expect(JSON.stringify((await k.call(child, tool, args)).content)).toContain('Found me')
})
