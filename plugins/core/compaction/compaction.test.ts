import { expect, test } from 'vitest'
import { estimateText } from '#sdk/shared'
import { logged, startKernel } from '#test/kernel.ts'
import { calling, failing, TOO_LONG } from '#test/script.ts'

const lines = (count) => 'a line of a file, forty characters long\n'.repeat(count)
const read = (name) => calling('read', { file_path: name })
const isSummary = ({ raw }) => raw.includes('Write the complete notes')
const kinds = (agent) => logged(agent, 'context/replace').map(({ report }) => report.kind)

async function start(contextWindow) {
  const k = await startKernel({
    models: [{ contextWindow }],
    files: { 'medium.txt': lines(120), 'huge.txt': lines(1200) },
  })
  // One tool, so that the room in the window does not depend on what else Bridle ships.
  k.ctx.presets.register({ id: 'reader', description: '', tools: ['read'], instructions: 'Be brief. '.repeat(400) })
  return { ...k, agent: await k.agent({ preset: 'reader' }) }
}

/** Plays the replies, and answers each request for a summary apart from them. */
function play(k, replies, summary = 'NOTES') {
  k.model.otherwise((request) => (isSummary(request) ? summary : (replies.shift() ?? 'Done')))
}

async function chat(k, turns) {
  for (let turn = 0; turn < turns; turn++) await k.turn(k.agent, `question ${turn} ${'很长的问题'.repeat(160)}`)
}

function expectWithin(k, window) {
  for (const { raw, body } of k.model.requests) {
    expect(estimateText(raw)).toBeLessThan(window)
    const calls = body.messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id))
    expect(body.messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(calls)
  }
}

test('under pressure old tool results are trimmed first, and the log keeps them whole', async () => {
  const k = await start(12_000)
  play(k, Array(8).fill(read('medium.txt')))
  expect(await k.turn(k.agent, 'go')).toEqual({ kind: 'completed' })

  expect(new Set(kinds(k.agent))).toEqual(new Set(['trim']))
  const results = k.model.requests.at(-1).body.messages.filter(({ role }) => role === 'tool')
  expect([results[0], results.at(-1)].map(({ content }) => content.includes('trimmed to save room'))).toEqual([
    true,
    false,
  ])
  expect(JSON.stringify(logged(k.agent, 'tool/result'))).not.toContain('trimmed')
  expectWithin(k, 12_000)
})

test('where trimming is not enough the start is summarised, and the live context is sent again', async () => {
  const k = await start(12_000)
  play(k, [])
  await chat(k, 12)

  expect(new Set(kinds(k.agent))).toEqual(new Set(['summary']))
  const { raw } = k.model.requests.at(-1)
  expect(raw).toMatch(/NOTES.*Permission mode.*question 11/)
  expect(raw).toContain('question 0')
  expect(raw).not.toContain('question 1 ')
  expect(k.model.requests.find(isSummary).raw).toContain('question 0')
  expectWithin(k, 12_000)
})

test('one result that is larger than the window does not end the session', async () => {
  const k = await start(8000)
  play(k, [read('huge.txt')])
  expect(await k.turn(k.agent, 'go')).toEqual({ kind: 'completed' })
  expectWithin(k, 8000)
})

test.each([
  ['the instructions', 1024, 'go'],
  ['a message', 8000, lines(2000)],
])(
  'when %s alone cannot fit, the turn stops with the figures, sends nothing and keeps the message',
  async (_, window, text) => {
    const k = await start(window)
    expect(await k.turn(k.agent, text)).toMatchObject({
      code: 'CONTEXT_FULL',
      reason: expect.stringContaining(`holds ${window}`),
    })
    expect(k.model.requests).toEqual([])
    expect(k.ctx.sessionProjections.stateOf(k.agent.session, 'inbox')).toHaveLength(1)
  },
)

test('an overflow is compacted and retried, in smaller parts if the summary request overflows too', async () => {
  const k = await start(128_000)
  play(k, [])
  await chat(k, 10)
  k.model.otherwise((request) => (estimateText(request.raw) > 4500 ? TOO_LONG : isSummary(request) ? 'NOTES' : 'Done'))

  expect(await k.turn(k.agent, 'one more')).toEqual({ kind: 'completed' })
  const summaries = k.model.requests.filter(isSummary)
  expect(summaries.length).toBeGreaterThan(2)
  expect(summaries.at(-1).raw).toContain('<notes-so-far>')
})

test.each([
  ['a new session', 0, 1],
  ['a long one', 10, 5],
])('a server that always answers "context too long" sees %s stop within a few requests', async (_, turns, most) => {
  const k = await start(128_000)
  play(k, turns > 0 ? [read('medium.txt'), read('medium.txt')] : [])
  await chat(k, turns)
  const before = k.model.requests.length
  k.model.otherwise(TOO_LONG)

  expect(await k.turn(k.agent, 'go')).toMatchObject({ kind: 'error', error: { code: 'CONTEXT_WINDOW_EXCEEDED' } })
  expect(k.model.requests.length - before).toBeLessThanOrEqual(most)
})

test('a summary that is no shorter is not used, and the request is not retried', async () => {
  const k = await start(128_000)
  play(k, [])
  await chat(k, 3)
  play(k, [TOO_LONG], lines(1000))
  expect((await k.turn(k.agent, 'go')).kind).toBe('error')
  expect(kinds(k.agent)).toEqual([])
})

test('a summary that fails costs nothing while the conversation still fits', async () => {
  const k = await start(12_000)
  play(k, [], failing(500, 'Down'))
  await chat(k, 8)
  expect(k.model.requests.filter(isSummary)).toHaveLength(1)
  expect(logged(k.agent, 'turn/end').at(-1).reason).toEqual({ kind: 'completed' })
})

test('/compact summarises by hand, keeps the latest request, and is no message to the model', async () => {
  const k = await start(128_000)
  play(k, [read('medium.txt')])
  await k.turn(k.agent, 'the task')
  const send = (id, text) => k.client().call('agent.send', { sessionId: k.agent.id, id, text, delivery: 'followup' })
  await send('a', '/compact 保留文件名')
  await expect.poll(() => logged(k.agent, 'command/end')).toMatchObject([{ kind: 'success' }])
  expect(k.model.requests.at(-1).raw).toContain('保留文件名')

  await send('b', '/etc/hosts is a path')
  await k.agent.whenIdle()
  const { raw } = k.model.requests.at(-1)
  expect(raw).toMatch(/NOTES.*the task.*\/etc\/hosts is a path/)
  expect(raw).not.toMatch(/forty characters|\/compact/)
})

const REQUIREMENTS = Array.from({ length: 200 }, (_, index) => `${index + 1}. Field ${index} must be checked.`).join(
  '\n',
)
const musing = (index) => ({ text: lines(150), calls: read(`missing-${index}.txt`).calls })
const sentText = ({ body }) => body.messages.map(({ content }) => content).join('\n')

test('200 requirements and a later correction stay whole through every compaction of a turn, and of the next', async () => {
  const k = await start(12_000)
  play(k, [])
  await k.turn(k.agent, REQUIREMENTS)
  for (const text of ['Do NOT migrate.', 'Go on.']) {
    play(
      k,
      Array.from({ length: 9 }, (_, index) => musing(index)),
    )
    expect(await k.turn(k.agent, text)).toEqual({ kind: 'completed' })
  }

  expect(kinds(k.agent).filter((kind) => kind === 'summary').length).toBeGreaterThan(3)
  for (const request of k.model.requests.filter((each) => !isSummary(each)).slice(1)) {
    expect(sentText(request).split(REQUIREMENTS)).toHaveLength(2)
    expect(sentText(request)).toContain('Do NOT migrate.')
  }
  expectWithin(k, 12_000)
})

test('messages that have no room are named, and the model can read them', async () => {
  const k = await start(12_000)
  play(k, [])
  await chat(k, 12)
  expect(sentText(k.model.requests.at(-1))).toMatch(/no room to repeat these messages: 2-\d/)

  play(k, [calling('user_message', { number: 2 })])
  await k.turn(k.agent, 'What did I ask second?')
  expect(sentText(k.model.requests.at(-1))).toContain(`question 1 ${'很长的问题'.repeat(160)}`)
})

test('a summary that is cut off replaces nothing, and a shorter one is asked for once', async () => {
  const k = await start(128_000)
  play(k, [read('medium.txt')], { text: 'STUMP', finish: 'length' })
  await k.turn(k.agent, 'the task')
  const compact = () => k.ctx.compaction.compact(k.agent, new AbortController().signal)
  await expect(compact()).rejects.toThrow('output limit')
  expect([kinds(k.agent), k.model.requests.filter(isSummary).length]).toEqual([[], 2])

  k.model.script({ text: 'STUMP', finish: 'length' }, 'NOTES')
  await compact()
  expect(JSON.stringify(k.agent.session.deriveMessages()).match(/STUMP|NOTES/g)).toEqual(['NOTES'])
})
