import { setImmediate as tick } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { createUserMessage, textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'

const say = (content) => createUserMessage({ content })
const texts = (request) => request.body.messages.map(({ content }) => JSON.stringify(content)).join('\n')
const tool = (name, execute, more = {}) => ({
  name,
  description: name,
  parameters: { type: 'object' },
  effects: () => [],
  execute,
  ...more,
})

async function held(k, agent, text = 'Working') {
  const gate = Promise.withResolvers()
  k.model.script({ text, hold: gate.promise })
  agent.followup(say('first'))
  await expect
    .poll(() =>
      logged(agent, 'assistant/chunk')
        .map(({ chunk }) => chunk.text)
        .join(''),
    )
    .toBe(text)
  return gate
}

test('a turn logs its events in the order of the contract', async () => {
  const k = await startKernel()
  k.ctx.tools.register(tool('ping', () => 'pong'))
  k.model.script({ calls: [{ name: 'ping', args: {} }] }, 'Done')
  const agent = await k.agent()

  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })

  const core = /^(turn|step|user|assistant\/message|tool\/(call|result))/
  const types = agent.session.events.map(({ type }) => type).filter((type) => core.test(type))
  expect(types.join(' ')).toBe(
    'turn/start step/start user/message user/message assistant/message tool/call tool/result step/end ' +
      'step/start assistant/message step/end turn/end',
  )
  expect(texts(k.model.requests[1])).toContain('pong')
})

test('each request repeats the one before it byte for byte, and its header is logged once', async () => {
  const k = await startKernel({ files: { 'a.txt': 'alpha' } })
  const read = { calls: [{ name: 'read', args: { file_path: 'a.txt' } }] }
  k.model.script(read, read, 'One', 'Two')
  const agent = await k.agent()
  await k.turn(agent, 'go')
  agent.session.append('session/choices', { mode: 'auto' })
  await k.turn(agent, 'again')

  const bodies = k.model.requests.map(({ body }) => body)
  expect(bodies).toHaveLength(4)
  for (const [index, body] of bodies.slice(1).entries()) {
    const before = bodies[index]
    expect(JSON.stringify(body.messages.slice(0, before.messages.length))).toBe(JSON.stringify(before.messages))
    expect(body.tools).toEqual(before.tools)
  }
  expect(logged(agent, 'request/header')).toHaveLength(1)
})

test('a follow-up waits for its own turn, and steering enters the running one', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  const gate = await held(k, agent)
  k.model.script('Steered', 'Followed')
  agent.followup(say('queued'))
  agent.steer(say('turn left'))
  gate.resolve()
  await agent.whenIdle()

  expect(texts(k.model.requests[1])).toContain('turn left')
  expect(texts(k.model.requests[1])).not.toContain('queued')
  expect(texts(k.model.requests[2])).toContain('queued')
  expect(logged(agent, 'turn/end').map(({ turn }) => turn)).toEqual([1, 2])
})

test('an injected message wakes nobody and enters the next step', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  agent.inject(say('by the way'))
  await tick()
  expect(agent.status).toBe('idle')

  k.model.script('Noted')
  await k.turn(agent, 'hello')
  expect(texts(k.model.requests[0])).toContain('by the way')
})

test('cancelling keeps the partial answer and the queue, and resuming finishes the answer before the queue', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  await held(k, agent, 'Half an ans')
  agent.followup(say('queued'))
  agent.cancel()
  await agent.whenIdle()

  expect(logged(agent, 'turn/end')).toEqual([{ turn: 1, reason: { kind: 'aborted', reason: { kind: 'user' } } }])
  expect(textOf(agent.session.deriveMessages().at(-1).content)).toBe('Half an ans')
  expect(k.ctx.sessionProjections.stateOf(agent.session, 'inbox')).toHaveLength(1)

  k.model.script('wer', 'Now the queued one')
  agent.resume()
  await agent.whenIdle()
  expect(texts(k.model.requests[1])).not.toContain('queued')
  expect(texts(k.model.requests[2])).toContain('queued')
})

test('a message sent right after a cancel still gets its turn', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  await held(k, agent)
  k.model.script('Second')
  agent.cancel()
  expect(await k.turn(agent, 'never mind, do this')).toEqual({ kind: 'completed' })
})

test('only neighbouring calls that are safe overlap, and results keep the order of the calls', async () => {
  const k = await startKernel()
  const trace = []
  const secondEnded = Promise.withResolvers()
  const look = async ({ n }) => {
    trace.push(`start ${n}`)
    if (n === 1) await secondEnded.promise
    trace.push(`end ${n}`)
    return `result ${n}`
  }
  k.ctx.on('session/event', (_, { type }) => type === 'tool/result' && secondEnded.resolve())
  k.ctx.tools.register(tool('look', look, { isConcurrencySafe: () => true }))
  k.ctx.tools.register(tool('change', look))
  const calls = ['look', 'look', 'change', 'look'].map((name, index) => ({ name, args: { n: index + 1 } }))
  k.model.script({ calls }, 'Done')
  await k.turn(await k.agent(), 'go')

  expect(trace.join()).toBe('start 1,start 2,end 2,end 1,start 3,end 3,start 4,end 4')
  const results = k.model.requests[1].body.messages.filter(({ role }) => role === 'tool')
  expect(results.map(({ content }) => content)).toEqual([1, 2, 3, 4].map((n) => `result ${n}`))
})

test('a cancel gives every call of the step one result, and runs no further call', async () => {
  const k = await startKernel()
  let runs = 0
  k.ctx.tools.register(tool('stop', (_, { agent }) => (runs++, agent.cancel(), 'stopped')))
  k.model.script({
    calls: [
      { name: 'stop', args: {} },
      { name: 'stop', args: {} },
    ],
  })
  const agent = await k.agent()

  expect((await k.turn(agent, 'go')).kind).toBe('aborted')
  expect(runs).toBe(1)
  const results = logged(agent, 'tool/result').map(({ message }) => textOf(message.content))
  expect(results).toEqual(['stopped', 'The call was cancelled before it started.'])
})

test('a call in an answer that ran out of tokens does not run', async () => {
  const k = await startKernel({ patch: [{ id: 'cut-off-answers', disabled: true }] })
  k.model.script({
    text: 'Let me',
    calls: [{ name: 'write', args: { file_path: 'a', content: 'b' } }],
    finish: 'length',
  })
  const agent = await k.agent({ mode: 'full' })
  expect(await k.turn(agent, 'go')).toEqual({ kind: 'max-tokens' })
  expect(logged(agent, 'tool/call')).toEqual([])
})

test('a failed turn is taken up again by resume, with no second copy of the request', async () => {
  const k = await startKernel()
  k.model.script({ status: 401, body: { error: { message: 'bad key' } } }, 'Fine now')
  const agent = await k.agent()
  expect(await k.turn(agent, 'go')).toMatchObject({ kind: 'error', error: { code: 'AUTH' } })

  agent.resume()
  await agent.whenIdle()
  expect(k.model.requests[1].body.messages).toEqual(k.model.requests[0].body.messages)
  expect(logged(agent, 'turn/end').at(-1).reason).toEqual({ kind: 'completed' })
})

test('a listener can send one step to another model, and the log names it', async () => {
  const k = await startKernel()
  k.ctx.on('agent/request', async ({ turn }, next) => ({ ...(await next()), ...(turn === 2 && { maxTokens: 77 }) }))
  k.model.otherwise('Yes')
  const agent = await k.agent()
  await k.turn(agent, 'one')
  await k.turn(agent, 'two')

  expect(k.model.requests.map(({ raw }) => /tokens":77\b/.test(raw))).toEqual([false, true])
  const decisions = logged(agent, 'plugin/decision').filter(({ event }) => event === 'agent/request')
  expect(decisions).toEqual([{ plugin: 'host', event: 'agent/request', summary: 'maxTokens: 77' }])
})

test.each([
  [false, 0],
  [true, 1],
])('a rejected step blocks the turn (keepInput %s leaves %i waiting)', async (keepInput, waiting) => {
  const k = await startKernel()
  k.ctx.on('agent/pre-step', () => ({ kind: 'reject', reason: 'Not today', keepInput }))
  const agent = await k.agent()

  expect(await k.turn(agent, 'go')).toEqual({ kind: 'blocked', reason: 'Not today' })
  expect(k.model.requests).toEqual([])
  expect(k.ctx.sessionProjections.stateOf(agent.session, 'inbox')).toHaveLength(waiting)
})

test('steering while the turn is stopping prolongs it', async () => {
  const k = await startKernel()
  k.ctx.once('agent/turn-stopping', ({ agent }) => agent.steer(say('one more thing')))
  k.model.script('Done', 'Done again')
  const agent = await k.agent()
  await k.turn(agent, 'go')
  expect(logged(agent, 'step/start')).toEqual([
    { turn: 1, step: 1 },
    { turn: 1, step: 2 },
  ])
})

test('what is registered through agent.ctx affects that agent alone, and goes with it', async () => {
  const k = await startKernel()
  const [mine, other] = [await k.agent(), await k.agent()]
  mine.ctx.tools.register(tool('private', () => 'ok'))
  mine.ctx.systemPrompt.section({ name: 'secret', order: 1, text: 'Only for me, in {{cwd}}' })
  mine.ctx.on('agent/pre-step', () => ({ kind: 'reject' }))
  k.model.script('Hello')

  expect((await k.turn(mine, 'go')).kind).toBe('blocked')
  expect((await k.turn(other, 'go')).kind).toBe('completed')
  expect(k.model.requests[0].raw).not.toMatch(/"private"|Only for me/)
  expect(await k.ctx.systemPrompt.render(mine)).toContain(`Only for me, in ${k.cwd}`)

  expect(() => k.ctx.tools.register(tool('private', () => 'ok'))).toThrow('already provides')
  await k.ctx.sessions.delete(mine.id)
  expect(() => k.ctx.tools.register(tool('private', () => 'ok'))).not.toThrow()
})

test('a listener of facts that throws does not stop the turn', async () => {
  const k = await startKernel()
  k.ctx.on('session/event', () => {
    throw new Error('broken observer')
  })
  k.model.script('Fine')
  expect(await k.turn(await k.agent(), 'go')).toEqual({ kind: 'completed' })
})
