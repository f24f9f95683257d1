import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { example, loadPlugin } from '#test/plugins.ts'
import { calling } from '#test/script.ts'
import { hasBubblewrap } from '../../../e2e/launch/machine.ts'

describe.for(['isolate', 'node', 'kernel'] as const)('in the place "%s"', (place) => {
  beforeEach(({ skip }) => skip(place === 'node' && !hasBubblewrap()))

  test('word-count counts, checks its input, remembers, takes options and leaves nothing behind', async () => {
    const k = await startKernel({ files: { 'note.md': 'It’s 3 words 和三字' } })
    const asked = k.answer('allowed-once')
    const agent = await k.agent()
    const first = await loadPlugin(k, example('word-count'), { place, config: { wordsPerMinute: 2 } })
    expect(first).toMatchObject({
      place,
      status: { state: 'active' },
      configSchema: { properties: { wordsPerMinute: { default: 250 } } },
    })

    k.model.script(calling('word_count', { path: 'note.md' }), 'Six.')
    expect(await k.turn(agent, 'Count')).toEqual({ kind: 'completed' })
    expect(k.model.requests[1].body.messages.at(-1).content).toBe('{"words":6,"minutes":3}')
    expect(asked.map(({ cause }) => cause)).toEqual(place === 'kernel' ? ['unknown-effects'] : [])
    expect(textOf((await k.call(agent, 'word_count', { path: 1 })).content)).toContain('Invalid arguments')
    expect(textOf((await k.call(agent, 'word_count', { path: 'gone.md' })).content)).toContain('gone.md')

    await first.unload()
    expect(k.ctx.tools.schemas(agent).map(({ name }) => name)).not.toContain('word_count')
    expect(k.ctx.commands.run(agent, '/words')).toBeUndefined()
    await loadPlugin(k, example('word-count'), { place })
    expect(await k.ctx.commands.run(agent, '/words')).toMatchObject({ text: '6 words so far.' })
    expect(
      (await loadPlugin(k, example('word-count'), { id: 'bad', place, config: { wordsPerMinute: -1 } })).status,
    ).toEqual({ state: 'failed', detail: expect.stringContaining('wordsPerMinute') })
  })

  test('ask-before-push asks in full mode, and denies a forced push unasked', async () => {
    const k = await startKernel({ settings: { mode: 'full' } })
    const asked = k.answer('rejected')
    const agent = await k.agent()
    await loadPlugin(k, example('ask-before-push'), { place })
    expect(await k.call(agent, 'bash', { command: 'echo fine' })).toMatchObject({ isError: false })
    await k.call(agent, 'bash', { command: 'git push' })
    expect(textOf((await k.call(agent, 'bash', { command: 'git push -f' })).content)).toBe('Denied: No forced pushes.')
    expect(asked).toMatchObject([{ reason: 'This publishes commits.', arguments: { command: 'git push' } }])
    expect(logged(agent, 'plugin/decision')).toContainEqual(
      expect.objectContaining({ plugin: 'guest', summary: 'deny: No forced pushes.' }),
    )
  })

  test('careful-first-step routes one step', async () => {
    const k = await startKernel({ models: [{}, { id: 'strong' }], files: { a: 'a' } })
    const plugin = await loadPlugin(k, example('careful-first-step'), {
      place,
      config: { provider: 'scripted', model: 'strong' },
    })
    expect(plugin.configSchema).toMatchObject({ properties: { provider: { type: 'string', default: 'deepseek' } } })
    k.model.script(calling('read', { file_path: 'a' }), 'Done.')
    await k.turn(await k.agent(), 'Go')
    expect(k.model.requests.map(({ body }) => body.model)).toEqual(['strong', 'model'])
  })
})

test('logged-shell takes the place of the shell while it is trusted, and gives it back', async () => {
  const k = await startKernel({ settings: { mode: 'full' } })
  const run = async (command) => textOf((await k.call(await k.agent(), 'bash', { command })).content)
  const untrusted = await loadPlugin(k, example('logged-shell'))
  expect(untrusted.status).toEqual({ state: 'failed', detail: 'It replaces shell, which only a trusted plugin can.' })

  const neighbour = await loadPlugin(k, example('ask-before-push'), { id: 'neighbour' })
  const shell = await loadPlugin(k, example('logged-shell'), { place: 'kernel' })
  expect(await run('echo $0')).toContain('/bin/sh')
  expect(readFileSync(join(k.home, 'plugin-homes/guest/commands.log'), 'utf8')).toBe('"echo $0"\n')
  // The neighbour restarted with the loop, and no call got past it meanwhile.
  expect(await run('git push -f')).toContain('No forced pushes')
  expect(neighbour.status.state).toBe('active')

  const second = await loadPlugin(k, example('logged-shell'), { id: 'second', place: 'kernel' })
  expect(second.status).toEqual({
    state: 'failed',
    detail: expect.stringContaining('Both "guest" and "second" provide shell'),
  })
  await shell.unload()
  expect(await run('echo $BASH_VERSION')).toMatch(/^\d/)
})

test('two-step-loop takes the place of the loop, and the inbox, approvals, budgets and Stop work with it', async () => {
  const k = await startKernel({ settings: { budget: { session: { steps: 4 } } } })
  const loop = await loadPlugin(k, example('two-step-loop'), { place: 'kernel' })
  expect(loop.status).toEqual({ state: 'active' })
  const asked = k.answer('allowed-once')
  const agent = await k.agent()
  const send = (id) => k.client().call('agent.send', { sessionId: agent.id, id, text: id, delivery: 'followup' })
  const endings = async () => (await agent.whenIdle(), logged(agent, 'turn/end').map(({ reason }) => reason.kind))

  k.model.script({ calls: [{ name: 'write', args: { file_path: 'a.txt', content: 'a' } }] }, 'Written.', 'Second.')
  await Promise.all([send('first'), send('queued')])
  expect(await endings()).toEqual(['completed', 'completed'])
  expect([readFileSync(join(k.cwd, 'a.txt'), 'utf8'), asked.length]).toEqual(['a', 1])
  expect(k.model.requests.map(({ body }) => body.tools?.length > 0)).toEqual([true, false, true])

  k.model.script({ text: 'Half', hold: new Promise(() => {}) })
  await send('stopped')
  await expect.poll(() => k.model.requests).toHaveLength(4)
  agent.cancel()
  expect((await endings()).at(-1)).toBe('aborted')
  k.model.script('Fourth.')
  await Promise.all([send('last'), send('over')])
  expect((await endings()).at(-1)).toBe('blocked')

  await loop.unload()
  k.model.script('Built in again.')
  expect(await k.turn(await k.agent(), 'go')).toEqual({ kind: 'completed' })
})
