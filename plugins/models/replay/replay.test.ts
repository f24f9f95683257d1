import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createPluginMessage, createUserMessage, textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { FOREVER } from '#test/script.ts'
import { cast, delegation } from '#test/subagents.ts'
import { shortDiff } from './short-diff.ts'

const call = (name, args) => ({ calls: [{ name, args }] })
const read = (file_path) => ({ name: 'read', args: { file_path } })
const write = call('write', { file_path: 'note.txt', content: 'hi' })

async function record(options = {}, choices = { mode: 'full' }) {
  const k = await startKernel({ patch: [{ id: 'retry', config: { baseDelayMs: 0 } }], ...options })
  return { k, agent: await k.agent(choices) }
}

/** Replays on another machine, as it were: a new home with no settings, and a workspace at another path. */
async function replay({ k, agent }, { files, mode = 'full', limits } = {}) {
  const there = await startKernel({ settings: null, files, flags: { mode, limits, unattended: true } })
  const file = join(there.home, 'recording.jsonl')
  writeFileSync(file, [...k.ctx.transcripts.export(agent.id)].join('\n'))
  const rerun = await there.ctx.replay.prepare(await there.ctx.transcripts.read(file), there.cwd)
  return { ...(await rerun.play()), agent: rerun.agent, there }
}

const spoken = ({ session }) =>
  session
    .deriveMessages()
    .filter(({ id }) => !id.startsWith('context:'))
    .map(({ source, content }) => `${source.kind}: ${textOf(content)}`)
const endings = (agent) => logged(agent, 'turn/end').map(({ reason }) => reason.kind)

test('every turn is rerun with its steering and preset, and the tools really run', async () => {
  const recorded = await record({}, { mode: 'full', preset: 'minimal' })
  const { k, agent } = recorded
  const steer = (text, reply) => () => (agent.steer(createUserMessage({ content: text })), reply)
  k.model.script(
    steer('用中文', call('bash', { command: 'echo hi > made.txt' })),
    steer('and more', 'One'),
    'Two',
    '三',
  )
  await k.turn(agent, 'first')
  await k.turn(agent, 'second')

  const rerun = await replay(recorded)
  expect(rerun).toMatchObject({ divergence: undefined, steps: 4, answer: '三' })
  expect(spoken(rerun.agent)).toEqual(spoken(agent))
  expect(rerun.agent.session.deriveRequest().tools).toEqual(agent.session.deriveRequest().tools)
  expect(readFileSync(join(rerun.there.cwd, 'made.txt'), 'utf8')).toBe('hi\n')
  expect(await rerun.there.turn(rerun.agent, 'more')).toMatchObject({ error: { code: 'NO_ADAPTER' } })
})

test('the first call that differs is named, and nothing after it runs', async () => {
  const recorded = await record({ files: { a: 'same', b: 'one\ntwo\n', c: 'x' } })
  recorded.k.model.script({ status: 500 }, { calls: [read('a'), read('b'), read('c'), ...write.calls] }, 'Done')
  await recorded.k.turn(recorded.agent, 'go')

  const { divergence, there } = await replay(recorded, { files: { a: 'same', b: 'one\n二\n' } })
  expect(divergence.summary).toContain('model call 2, tool call 2: read {"file_path":"b"}')
  expect(divergence.patch).toMatch(/^-.*two\n\+.*二$/m)
  expect(existsSync(join(there.cwd, 'note.txt'))).toBe(false)
})

test('a recorded mode, approval or grant allows nothing', async () => {
  const recorded = await record({}, { mode: 'ask' })
  recorded.k.answer({ outcome: 'allowed-once', scope: 'session' })
  recorded.k.model.script(write, 'Done')
  await recorded.k.turn(recorded.agent, 'go')
  recorded.agent.session.append('session/choices', { mode: 'full' })

  const { divergence, there } = await replay(recorded, { mode: 'ask' })
  expect(divergence.patch).toContain('+[denied]')
  expect(existsSync(join(there.cwd, 'note.txt'))).toBe(false)
})

test('a call that is denied both times is no divergence, whoever denies it', async () => {
  const recorded = await record({}, { mode: 'ask' })
  recorded.k.answer({ outcome: 'rejected', feedback: 'no' })
  recorded.k.model.script(write, 'Left alone')
  await recorded.k.turn(recorded.agent, 'go')

  expect((await replay(recorded, { mode: 'ask' })).divergence).toBeUndefined()
  expect((await replay(recorded, { mode: 'full' })).divergence.patch).toContain('-[denied]')
})

test('paths, job ids and temporary files of the recording become those of the rerun', async () => {
  const files = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`d${index}/f.txt`, 'needle']))
  const recorded = await record({ files })
  const { k, agent } = recorded
  const found = (pattern, { body }) => pattern.exec(body.messages.findLast(({ role }) => role === 'tool').content)[0]
  k.model.script(
    call('write', { file_path: join(k.cwd, 'note.txt'), content: 'hi' }),
    call('bash', { command: 'pwd; date +%FT%T.%N; mktemp -u; echo "took 0.$RANDOM s"' }),
    call('grep', { pattern: 'needle' }),
    call('bash', { command: 'sleep 60', run_in_background: true }),
    (request) => call('job_kill', { job_id: found(/job-\w+/, request) }),
    call('bash', { command: 'seq 20000' }),
    (request) => call('read', { file_path: found(/\/\S+\.log/, request), limit: 2 }),
    'Done',
  )
  await k.turn(agent, 'go')
  writeFileSync(join(k.cwd, 'note.txt'), 'changed since')

  const rerun = await replay(recorded, { files })
  expect(rerun.divergence).toBeUndefined()
  expect(logged(rerun.agent, 'tool/result').filter(({ message }) => message.content[0].isError)).toEqual([])
  expect(readFileSync(join(rerun.there.cwd, 'note.txt'), 'utf8')).toBe('hi')
  expect(readFileSync(join(k.cwd, 'note.txt'), 'utf8')).toBe('changed since')
})

test('a turn that went on after a call was cut off, and after an empty answer, goes on again', async () => {
  const recorded = await record()
  recorded.k.model.script({ ...write, text: 'Writing.', finish: 'length' }, write, '', 'Done.')
  await recorded.k.turn(recorded.agent, 'go')

  const rerun = await replay(recorded)
  expect(rerun).toMatchObject({ divergence: undefined, steps: 4, answer: 'Done.' })
  expect(spoken(rerun.agent)).toEqual(spoken(recorded.agent))
})

test('a recording whose turn ended at an empty answer does not diverge', async () => {
  const recorded = await record({ patch: [{ id: 'empty-answers', disabled: true }] })
  recorded.k.model.script(write, '', 'Two')
  for (const text of ['one', 'two']) await recorded.k.turn(recorded.agent, text)

  expect(await replay(recorded)).toMatchObject({ divergence: undefined, steps: 3, answer: 'Two' })
})

test('a failed turn fails again, a cancelled call is left out, and both are continued', async () => {
  const recorded = await record()
  const { k, agent } = recorded
  k.model.script({ status: 401 }, call('bash', { command: 'touch begun; echo up; sleep 60' }), {
    text: 'Half',
    finish: 'length',
  })
  await k.turn(agent, 'go')
  agent.ctx.on('session/event', (_, { type }) => type === 'tool/output' && agent.cancel())
  for (let turns = 0; turns < 2; turns++) {
    agent.resume()
    await agent.whenIdle()
  }
  expect(endings(agent)).toEqual(['error', 'aborted', 'max-tokens'])

  const rerun = await replay(recorded)
  expect(rerun).toMatchObject({ divergence: undefined, answer: 'Half' })
  expect(endings(rerun.agent)).toEqual(['error', 'blocked', 'max-tokens'])
  expect(existsSync(join(rerun.there.cwd, 'begun'))).toBe(false)
})

test('a recording that stops in mid-call is played up to that call', async () => {
  const { k, agent } = await record()
  k.model.script(call('bash', { command: 'touch one' }), call('bash', { command: 'touch two' }), 'Done')
  await k.turn(agent, 'go')
  const { events } = agent.session
  const cut = events.slice(0, events.findLast(({ type }) => type === 'tool/start').seq)
  const { id } = k.ctx.sessions.create({ cwd: k.cwd, events: cut })

  // As the kill left it, and again once recovery has closed its turn.
  for (const recover of [false, true]) {
    if (recover) await k.ctx.agents.resume(id)
    const { divergence, there } = await replay({ k, agent: { id } })
    expect(divergence).toBeUndefined()
    expect(['one', 'two'].filter((name) => existsSync(join(there.cwd, name)))).toEqual(['one'])
  }
})

test('a summary takes effect where it did, without a request for it', async () => {
  const recorded = await record()
  const { k, agent } = recorded
  k.model.script('Long. '.repeat(200), 'Two', 'The notes', 'Three')
  await k.turn(agent, 'first')
  await k.turn(agent, 'second')
  await k.ctx.commands.run(agent, '/compact')
  await k.turn(agent, 'third')

  const rerun = await replay(recorded)
  expect(spoken(rerun.agent)[0]).toContain('The notes')
  expect(spoken(rerun.agent)).toEqual(spoken(agent))
})

test('the user’s answer to a question is given again', async () => {
  const recorded = await record()
  const { k, agent } = recorded
  const client = k.client()
  const pending = client.watch('questions.pending', {})
  k.model.script(call('ask_user_question', { questions: [{ question: 'Which?' }] }), 'Blue it is')
  const turn = k.turn(agent, 'go')
  await expect.poll(() => pending.at(-1)?.length).toBe(1)
  await client.call('questions.answer', { id: pending.at(-1)[0].id, answers: [['Blue']] })
  await turn

  expect(spoken((await replay(recorded)).agent)).toEqual(spoken(agent))
})

test('a turn that today’s limits end early has diverged', async () => {
  const recorded = await record()
  recorded.k.model.script(write, 'Done')
  await recorded.k.turn(recorded.agent, 'go')

  expect((await replay(recorded, { limits: { steps: 1 } })).divergence).toMatchObject({
    step: 2,
    patch: expect.stringContaining("\n-The turn goes on.\n+The turn's limit of 1 step"),
    ending: { code: 'BUDGET' },
  })
})

test('a diff stays short, and shows where a long line differs', () => {
  expect(shortDiff('a\n'.repeat(5000), 'b\n'.repeat(5000)).split('\n')).toHaveLength(18)
  expect(shortDiff(`${'x'.repeat(900)}old`, `${'x'.repeat(900)}new`)).toMatch(/^-…x{80}old\n\+…x{80}new$/m)
})

test('the result of a background subagent comes when it did, and stopping one is no divergence', async () => {
  const recorded = await record({ files: { a: 'same' } })
  const { k, agent } = recorded
  const waited = Promise.withResolvers()
  const background = (role) => ({ calls: [delegation(role, { background: true })] })
  const parent = [background('scout'), 'Waiting.', { calls: [read('a')] }, 'Found.', background('idler')]
  cast(k.model, { parent, scout: [{ text: 'In a.', hold: waited.promise }], idler: [{ text: 'Hm', hold: FOREVER }] })
  k.ctx.on('session/event', ({ id }, { type, data }) => {
    if (id !== agent.id) return
    if (type === 'step/end' && data.step === 2) waited.resolve()
    if (type === 'session/child' && logged(agent, 'turn/end').length > 0)
      parent.push(call('subagent_stop', { id: data.sessionId }), 'Stopped.')
  })
  await k.turn(agent, 'find it')
  await k.turn(agent, 'again')

  const rerun = await replay(recorded, { files: { a: 'same' } })
  expect(rerun).toMatchObject({ divergence: undefined, steps: 7, answer: 'Stopped.' })
  expect(spoken(rerun.agent).join()).toMatch(/Waiting\..*In a\..*Found\./s)
})

test('a turn that a plugin opened or prolonged is replayed without that plugin', async () => {
  const recorded = await record()
  const { k, agent } = recorded
  const note = (text) => createPluginMessage('cards', text)
  k.model.script('One', () => (agent.steer(note('Also this')), 'Two'), 'Three')
  await k.turn(agent, 'go')
  agent.followup(note('A button was pressed'))
  await agent.whenIdle()
  expect(await replay(recorded)).toMatchObject({ divergence: undefined, steps: 3, answer: 'Three' })
})
