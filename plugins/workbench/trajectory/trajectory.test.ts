import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { createResultMessage, createUserMessage, textOf, withRow } from '#sdk'
import { startKernel } from '#test/kernel.ts'

const write = { name: 'write', args: { file_path: 'a.txt', content: '第一行\n"quoted"' } }

async function start(options = {}) {
  const k = await startKernel({ profile: 'app', patch: [{ id: 'retry', config: { baseDelayMs: 0 } }], ...options })
  const client = k.client()
  async function first(name, input) {
    const values = client.watch(name, input)
    await expect.poll(() => values.length).toBeGreaterThan(0)
    return values[0]
  }
  const page = (sessionId, query) =>
    first('trajectory.rows', { sessionId, search: '', opened: [], language: 'en', from: 0, count: 500, ...query })
  const lines = async (...args) =>
    (await page(...args)).rows.map(({ kind, name, state }) => [kind, name, state].filter(Boolean).join(' '))
  return { k, client, first, page, lines }
}

test('the list tells a turn in order, with a line for an event that it does not know', async () => {
  const { k, lines, page } = await start()
  const agent = await k.agent()
  k.answer('rejected')
  k.model.script({ status: 500 }, { reasoning: 'Hm', calls: [write] }, 'Denied')
  await k.turn(agent, 'go')
  agent.session.append('future/thing', { files: ['a', 'b'], size: { bytes: 3 } })

  expect((await lines(agent.id)).filter((line) => !/^(decision|note)/.test(line))).toEqual([
    'turn 1',
    'prompt',
    'setup',
    'step 1 failed',
    'retry',
    'step 2',
    'reasoning',
    'call write denied',
    'approval write denied',
    'step 3',
    'answer',
    'event future/thing',
  ])
  expect((await page(agent.id)).rows.at(-1).text).toBe('files: a, b · size: bytes: 3')
})

test('what Bridle says itself is listed and searched in the language of the window that asks', async () => {
  const { k, page } = await start()
  const agent = await k.agent()
  k.answer('rejected')
  k.model.script({ status: 500, body: 'Down' }, { calls: [write] }, { status: 402, body: 'Empty' })
  await k.turn(agent, 'Try again.')
  agent.session.append('turn/wrap-up', {})
  const texts = async (query) =>
    Object.fromEntries((await page(agent.id, query)).rows.map(({ kind, text }) => [kind, text]))

  expect(await texts({ language: 'zh' })).toMatchObject({
    prompt: 'Try again.',
    retry: expect.stringMatching(/^\S+ 未能.*（HTTP 500: Down）。$/),
    approval: '当前模式下，每次编辑前都会询问。',
    ending: expect.stringContaining('余额'),
    event: '你要求智能体收尾。',
  })
  expect(await texts({ language: 'zh', search: '收尾' })).toEqual({ event: '你要求智能体收尾。' })
  expect(Object.keys(await texts({ language: 'zh', search: '重试' }))).toContain('retry')
  expect(await texts({ search: 'asked wrap' })).toEqual({ event: 'You asked the agent to wrap up.' })
})

test('every built-in event that is listed has a row of its own kind, or a sentence', async () => {
  const { k } = await start()
  const untold = [...(await k.ctx.host.events())].filter(([, { rank, tell }]) => rank !== 'bookkeeping' && !tell)
  const source = readFileSync(new URL('outline.ts', import.meta.url), 'utf8')
  expect(untold.length).toBeGreaterThan(0)
  expect(untold.map(([type]) => type).filter((type) => !source.includes(`case '${type}':`))).toEqual([])
})

test('a search finds Chinese, quotes and results, in children too', async () => {
  const { k, lines, page } = await start({
    settings: { mode: 'full' },
    files: { 'b.txt': `${'x '.repeat(500)}a (Needle)` },
  })
  const agent = await k.agent()
  k.model.script({ calls: [write, { name: 'read', args: { file_path: 'b.txt' } }] }, 'Done', '子任务完成')
  await k.turn(agent, 'go')
  const child = await k.ctx.agents.create({ cwd: k.cwd, parent: agent })
  await k.turn(child, 'the delegation')

  expect(await lines(agent.id, { search: '一行 "quoted"' })).toEqual(['call write'])
  expect((await lines(agent.id)).filter((line) => /^(files|event)/.test(line))).toEqual([
    'files',
    'event checkpoint/turn',
  ])
  expect((await page(agent.id, { search: '(needle' })).rows).toMatchObject([
    { name: 'read', step: 1, text: expect.stringContaining('(Needle)') },
  ])
  expect((await page(agent.id, { search: '任务' })).rows).toMatchObject([
    { kind: 'child', text: 'the delegation' },
    { kind: 'answer', depth: 1, sessionId: child.id },
  ])
  expect((await lines(agent.id)).at(-1)).toBe('child')
  expect((await lines(agent.id, { opened: [child.id] })).slice(-2)).toEqual(['step 1', 'answer'])
  await k.ctx.sessions.delete(child.id)
  expect((await page(agent.id, { opened: [child.id] })).rows.at(-1)).not.toHaveProperty('child')
})

test('a step says what changed, and which plugin gave or vetoed what', async () => {
  const { k, first, client } = await start({ policy: 'deny: [{ write: a.txt, reason: Not this one }]' })
  const agent = await k.agent()
  k.model.script('One', { calls: [write], usage: { inputTokens: 1234 } }, 'Two')
  await k.turn(agent, 'first')
  const extra = withRow(k.ctx, { id: 'extra', index: 999 })
  extra.systemPrompt.section({ name: 'manners', order: 50, text: 'Be brief.' })
  extra.tools.register({ name: 'ping', description: 'Ping', parameters: { type: 'object' }, execute: () => 'pong' })
  extra.on('agent/request', async (_, next) => ({ ...(await next()), temperature: 0.5 }))
  await k.turn(agent, 'second')

  const at = { sessionId: agent.id, step: 2 }
  const { changes, decisions, usage, estimates } = await first('trajectory.step', at)
  expect(changes).toMatchObject({
    fields: [{ name: 'temperature', after: '0.5' }],
    systemPatch: expect.stringContaining('+Be brief.'),
    tools: { added: ['ping'], removed: [] },
  })
  expect(changes.messages.appended.shown.map(({ content }) => textOf(content))).toEqual(['One', 'second'])
  expect(decisions).toMatchObject([
    { plugin: 'extra', summary: 'temperature: 0.5' },
    { plugin: 'policy', tool: 'write' },
  ])
  expect(usage.inputTokens).toBe(1234)
  expect(estimates).toMatchObject({ user: 12, model: 5, tool: 0 })

  const { sections, tools } = await first('trajectory.request', { ...at, messages: 50 })
  expect(sections).toContainEqual({ name: 'manners', plugin: 'extra', text: 'Be brief.' })
  expect(tools.map(({ name, plugin }) => `${name} ${plugin}`)).toEqual(
    expect.arrayContaining(['read files', 'ping extra']),
  )
  expect(JSON.parse((await client.call('trajectory.json', at)).json).system).toBe(
    k.model.requests[1].body.messages[0].content,
  )
})

test('a summary shows as messages removed and replaced', async () => {
  const { k, first } = await start()
  const agent = await k.agent()
  k.model.script('Long. '.repeat(200), 'Two', 'The notes', 'Three')
  await k.turn(agent, 'first')
  await k.turn(agent, 'second')
  await k.ctx.commands.run(agent, '/compact')
  await k.turn(agent, 'third')

  const { messages } = (await first('trajectory.step', { sessionId: agent.id, step: 3 })).changes
  expect(messages.removed.count).toBe(4)
  expect(messages.replaced.shown.map(({ content }) => textOf(content))).toEqual([expect.stringContaining('The notes')])
  expect(textOf(messages.appended.shown.at(-1).content)).toBe('third')
})

function sessionOf(k, timed) {
  const header = [0, 'request/header', { provider: 'p', model: 'm', system: '', tools: [] }]
  const events = [header, ...timed].map(([time, type, data], index) => ({
    type,
    time,
    seq: index + 1,
    data: { turn: 1, step: 1, ...data },
  }))
  return k.ctx.sessions.create({ cwd: k.cwd, events }).id
}

const answer = (text) => ({ message: { ...createUserMessage({ content: text }), role: 'assistant' } })
const result = (callId) => ({ callId, message: createResultMessage(callId, [], false) })

test('the timeline counts overlapping calls once, and leaves out idle time and time spent dead', async () => {
  const { k, first } = await start()
  const sessionId = sessionOf(k, [
    [0, 'turn/start'],
    [0, 'request/start'],
    [100, 'assistant/message', answer('')],
    ...['a', 'b'].map((callId) => [100, 'tool/call', { callId, name: 'read', arguments: '{}' }]),
    [100, 'approval/asked', { callId: 'a', toolName: 'read', reason: '' }],
    [400, 'approval/decided', { callId: 'a', outcome: 'allowed-once' }],
    ...['a', 'b'].map((callId) => [400, 'tool/start', { callId, effects: [] }]),
    [450, 'tool/result', result('b')],
    [500, 'tool/result', result('a')],
    [500, 'turn/end', { reason: { kind: 'completed' } }],
    [9000, 'turn/start'],
    [9000, 'request/start'],
    [9020, 'assistant/chunk', { chunk: { type: 'text-delta', index: 0, text: 'Ha' } }],
  ])

  const timeline = await first('trajectory.timeline', { sessionId })
  expect(timeline).toMatchObject({
    turns: 2,
    steps: 2,
    durationMs: 520,
    totals: { model: 120, approval: 300, tool: 100, retry: 0 },
  })
  expect(timeline.bars[1]).toMatchObject({ lane: 'model', startMs: 500, endMs: 520 })
})

test('of 10,000 steps the window gets a page of rows and a few hundred bars', async () => {
  const { k, first, page, client } = await start()
  const steps = Array.from({ length: 10_000 }, (_, index) => [
    [index * 10, 'request/start'],
    [index * 10 + 5, 'assistant/message', answer(`回答${index + 1}号`)],
  ])
  const sessionId = sessionOf(k, [
    [0, 'turn/start'],
    ...steps.flat(),
    [100_000, 'turn/end', { reason: { kind: 'completed' } }],
  ])

  const { bars } = await first('trajectory.timeline', { sessionId })
  expect(bars).toHaveLength(500)
  expect(await page(sessionId, { from: 20_000 })).toMatchObject({
    total: 20_002,
    rows: [{ name: '10000' }, { kind: 'answer' }],
  })
  expect((await page(sessionId, { search: '答7777号' })).rows).toMatchObject([{ step: 7777 }])
  const place = await client.call('trajectory.locate', {
    sessionId,
    search: '',
    opened: [],
    language: 'en',
    seq: bars[250].seq,
  })
  expect(place).toMatchObject({ index: 10_002, row: { step: 5001 } })
})
