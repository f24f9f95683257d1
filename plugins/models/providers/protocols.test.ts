import { describe, expect, test } from 'vitest'
import { createUserMessage, type Json, textOf, toolCallsOf } from '#sdk'
import { logged, startKernel, type TestKernel } from '#test/kernel.ts'
import { type Protocol, PROTOCOLS } from './entry.ts'

const KEY = 'test-key-0123456789'
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)
const readNote = { name: 'read', args: { file_path: 'note.txt' } }

function start(): Promise<TestKernel> {
  return startKernel({
    files: { 'note.txt': 'the answer is 四十二\n', 'dot.png': PNG },
    env: { TEST_KEY: KEY, DEEPSEEK_API_KEY: KEY },
    patch: [{ id: 'retry', config: { maxAttempts: 2, baseDelayMs: 1 } }],
  })
}

function addProvider(k: TestKernel, api: Protocol, model: Record<string, Json> = {}): string {
  const models = [{ id: 'm', reasoning: true, input: ['text', 'image'], ...model }]
  k.ctx.settings.set(['providers', api], { api, baseURL: k.model.urls[api], credential: 'TEST_KEY', models })
  return `${api}/m`
}

/** Leaves out Anthropic's cache marks, which move to the end of each request. */
const conversation = (body: Record<string, unknown>): string[] =>
  ((body.messages ?? body.input ?? body.contents) as unknown[]).map((item) =>
    JSON.stringify(item)
      .replaceAll(',"cache_control":{"type":"ephemeral"}', '')
      .replace(/"content":\[\{"type":"text","text":("(?:[^"\\]|\\.)*")\}\]/, '"content":$1'),
  )

describe.each(PROTOCOLS)('%s', (api) => {
  test('makes a tool-calling round trip, with its key, usage and cost', async () => {
    const k = await start()
    const agent = await k.agent({ model: addProvider(k, api, { cost: { input: 2, output: 10, cacheRead: 1 } }) })
    const usage = { inputTokens: 1000, outputTokens: 100, cacheReadTokens: 500 }
    k.model.script(
      { reasoning: 'Look first.', text: 'Reading.', calls: [readNote, readNote] },
      { text: '是四十二。', usage },
    )

    expect(await k.turn(agent, 'What is the answer?')).toEqual({ kind: 'completed' })

    const [first, last] = logged(agent, 'assistant/message')
    expect(first.message.content).toMatchObject([
      { type: 'reasoning', text: 'Look first.' },
      { type: 'text', text: 'Reading.' },
      { type: 'tool-call', name: 'read', arguments: '{"file_path":"note.txt"}' },
      { type: 'tool-call', name: 'read' },
    ])
    expect(textOf(last.message.content)).toBe('是四十二。')
    expect(last.usage).toMatchObject({ ...usage, cost: expect.closeTo(0.0035, 6) })

    const { raw, headers } = k.model.requests[1]
    expect(raw.match(/the answer is 四十二/g)).toHaveLength(2)
    expect(JSON.stringify(headers)).toContain(KEY)
    expect(headers['user-agent']).toContain('Bridle/')
    expect(JSON.stringify(agent.session.events)).not.toContain(KEY)
  })

  test('gets its own reasoning back, and keeps the prefix of its requests stable', async () => {
    const k = await start()
    const agent = await k.agent({ model: addProvider(k, api), reasoningEffort: 'high' })
    k.model.script({ reasoning: 'Hmm.', calls: [readNote] }, { calls: [readNote] }, 'Done.', 'Again.')
    await k.turn(agent, 'one')
    await k.turn(agent, 'two')

    const proof = {
      'openai-completions': '"reasoning_content":"Hmm."',
      'google-generative-ai': btoa('signature-scripted1'),
    }[api as string]
    expect(k.model.requests[3].raw).toContain(proof ?? 'signature-scripted1')
    const sent = k.model.requests.map(({ body }) => conversation(body))
    for (const [index, earlier] of sent.slice(0, -1).entries())
      expect(sent[index + 1].slice(0, earlier.length)).toEqual(earlier)
  })

  test('runs no call from a stream that ends without finishing, and tries again', async () => {
    const k = await start()
    const agent = await k.agent({ model: addProvider(k, api) })
    k.model.script({ text: 'Half', calls: [readNote], truncate: true }, 'Whole.')

    expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
    expect(logged(agent, 'request/error')).toMatchObject([{ failure: { code: 'INCOMPLETE' } }])
    expect(logged(agent, 'tool/call')).toEqual([])
    expect(k.model.requests[1].raw).toBe(k.model.requests[0].raw)
  })

  test('leaves retrying to Bridle, with the wait that the server asked for', async () => {
    const k = await start()
    const agent = await k.agent({ model: addProvider(k, api) })
    k.model.otherwise({ status: 429, headers: { 'retry-after': '0.02' }, body: { error: { message: 'Slow down' } } })

    expect(await k.turn(agent, 'go')).toMatchObject({ kind: 'error', error: { code: 'RATE_LIMIT' } })
    expect(logged(agent, 'request/retry')).toMatchObject([{ delayMs: 20 }])
    expect(k.model.requests).toHaveLength(2)
  })

  test('sends an image, and no key to a server that takes none', async () => {
    const k = await start()
    const agent = await k.agent({ model: addProvider(k, api) })
    k.ctx.settings.set(['providers', api, 'credential'], undefined)
    k.model.script({ calls: [{ name: 'read', args: { file_path: 'dot.png' } }] }, 'A dot.')

    expect(await k.turn(agent, 'look')).toEqual({ kind: 'completed' })
    const { raw, headers } = k.model.requests[1]
    expect(raw).toContain(PNG.toString('base64'))
    expect([headers.authorization, headers['x-api-key']]).toEqual([undefined, undefined])
  })

  test('runs no call from an answer that reached the output limit, and tells the model', async () => {
    const k = await start()
    const agent = await k.agent({ model: addProvider(k, api) })
    k.model.script({ text: 'So far', calls: [readNote], finish: 'length' }, 'Done.')

    expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
    expect(k.model.requests[1].raw).toContain('inside a call of read')
    expect(logged(agent, 'tool/call')).toEqual([])
  })
})

test('a switch of model sends no foreign signature or id, and a note for each image', async () => {
  const k = await start()
  const agent = await k.agent({ model: addProvider(k, 'openai-responses') })
  k.model.script({ reasoning: 'Private.', calls: [{ name: 'read', args: { file_path: 'dot.png' } }] }, 'A dot.', 'Yes.')
  await k.turn(agent, 'look')
  agent.session.append('session/choices', { model: addProvider(k, 'anthropic-messages', { input: ['text'] }) })
  await k.turn(agent, 'sure?')

  const { raw } = k.model.requests[2]
  const [call] = toolCallsOf(logged(agent, 'assistant/message')[0].message)
  expect(raw).toContain(`"tool_use_id":"${call.id}"`)
  expect(raw).toContain('dot.png: left out')
  expect(raw).not.toMatch(/signature-|Private|fc_|base64/)
})

test.each([
  ['the built-in provider', 'deepseek', (baseURL: string) => ({ baseURL })],
  ['a gateway', 'gateway', (baseURL: string) => ({ api: 'openai-completions', baseURL })],
])('DeepSeek through %s gets reasoning on every assistant message', async (_, id, entry) => {
  const k = await start()
  k.ctx.settings.set(['providers', id], entry(k.model.url))
  const agent = await k.agent({ model: `${id}/deepseek-flash` })
  k.model.script({ reasoning: 'Read it.', calls: [readNote] }, { calls: [readNote] }, 'Done.', 'Yes.')
  await k.turn(agent, 'go')
  agent.session.append('session/choices', { model: `${id}/deepseek-v4-pro` })
  await k.turn(agent, 'sure?')

  for (const { body } of k.model.requests.slice(2)) {
    const answers = body.messages.filter(({ role }) => role === 'assistant')
    expect(answers.map((message) => message.reasoning_content).slice(0, 2)).toEqual(['Read it.', ''])
    expect(body.messages[0].role).toBe('system')
    expect(body).not.toHaveProperty('tool_choice')
    expect(body.thinking?.type).not.toBe('disabled')
  }
  expect(k.model.requests).toHaveLength(4)
})

test('the thinking effort reaches the provider in its own terms', async () => {
  const k = await start()
  k.ctx.settings.set(['providers', 'deepseek'], { baseURL: k.model.url })
  k.model.otherwise('OK')
  for (const reasoningEffort of ['max', 'off'] as const)
    await k.turn(await k.agent({ model: 'deepseek/deepseek-flash', reasoningEffort }), 'go')

  expect(k.model.requests.map(({ body }) => [body.thinking.type, body.reasoning_effort])).toEqual([
    ['enabled', 'max'],
    ['disabled', undefined],
  ])
})

test.each([
  ['claude-opus-4-8', { thinking: { type: 'adaptive' }, output_config: { effort: 'high' } }],
  ['anthropic/claude-sonnet-4.6-thinking', { thinking: { type: 'adaptive' } }],
  ['claude-haiku-4-5-20251001', { thinking: { type: 'enabled', budget_tokens: expect.any(Number) } }],
])('a relay of %s is asked to think as the catalog’s model is', async (id, fields) => {
  const k = await start()
  addProvider(k, 'anthropic-messages', { id, reasoning: undefined })
  k.model.script('OK')
  await k.turn(await k.agent({ model: `anthropic-messages/${id}`, reasoningEffort: 'high' }), 'go')
  expect(k.model.requests[0].body).toMatchObject(fields)
})

test('arguments that are not JSON reach the pipeline as written, and do not spoil later requests', async () => {
  const k = await start()
  const agent = await k.agent()
  const args = '{"file_path": "C:\\new\\dir'
  k.model.script(
    {
      calls: [
        { name: 'no such.tool', args: {} },
        { name: 'read', args },
      ],
    },
    'Sorry.',
  )
  await k.turn(agent, 'go')

  expect(logged(agent, 'tool/call')[1].arguments).toBe(args)
  const [answer, , result] = k.model.requests[1].body.messages.slice(-3)
  expect(answer.tool_calls.map((call) => call.function)).toEqual([
    { name: 'no_such_tool', arguments: '{}' },
    { name: 'read', arguments: '{}' },
  ])
  expect(result.content).toMatch(/JSON/)
})

test.each(PROTOCOLS)('empty messages and half a character never reach %s', async (api) => {
  const k = await start()
  const agent = await k.agent({ model: addProvider(k, api) })
  k.model.script({ text: ' ' }, { reasoning: 'Only a thought.' }, 'OK')
  agent.inject(createUserMessage({ content: '' }))

  expect(await k.turn(agent, 'half \ud83d a character')).toEqual({ kind: 'completed' })
  expect(k.model.requests[2].raw).not.toMatch(/\\ud83d|"role":"(assistant|model)"|"(text|content)":""/)
})

test('stopping keeps the text so far', async () => {
  const k = await start()
  const agent = await k.agent()
  k.model.script({ text: 'So far', calls: [readNote], hold: new Promise(() => {}) })
  const turn = k.turn(agent, 'go')
  await expect
    .poll(() =>
      logged(agent, 'assistant/chunk')
        .map(({ chunk }) => chunk.text)
        .join(''),
    )
    .toBe('So far')
  agent.cancel()

  expect(await turn).toMatchObject({ kind: 'aborted' })
  expect(logged(agent, 'assistant/message')[0].message.content).toEqual([{ type: 'text', text: 'So far' }])
})

test('a span replaced in the log is replaced in the next request', async () => {
  const k = await start()
  const agent = await k.agent()
  k.model.script('First answer.', 'Second answer.', 'Third answer.')
  await k.turn(agent, 'one')
  await k.turn(agent, 'two')
  const { id } = logged(agent, 'assistant/message')[0].message
  const message = createUserMessage({ content: 'A summary.' })
  agent.session.append('context/replace', { spans: [{ first: id, last: id, message }] })
  await k.turn(agent, 'three')

  expect(k.model.requests[2].raw).toMatch(/A summary.*Second answer/)
  expect(k.model.requests[2].raw).not.toContain('First answer')
})
