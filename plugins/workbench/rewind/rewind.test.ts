import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'

test('an edited message goes to a fork with its attachments, the present mode and word of the kept files', async () => {
  const k = await startKernel({ profile: 'app', settings: { mode: 'full' } })
  const [agent, client] = [await k.agent(), k.client()]
  const ref = { sessionId: agent.id, messageId: 'second' }
  k.model.script('One', { calls: [{ name: 'write', args: { file_path: 'a.txt', content: 'a' } }] }, 'Two', 'Three')
  await k.turn(agent, 'Opening')
  const files = [{ name: 'note.txt', base64: btoa('Attached words') }]
  await client.call('agent.send', { sessionId: agent.id, id: 'second', text: 'Mistaken', files, delivery: 'followup' })
  await agent.whenIdle()
  agent.session.append('session/choices', { mode: 'read-only' })
  expect(await client.call('rewind.point', ref)).toMatchObject({ files: 1 })

  const fork = k.ctx.agents.get((await client.call('rewind.fork', { ...ref, text: 'Corrected' })).sessionId)
  await fork.whenIdle()
  const seen = textOf(fork.session.deriveMessages().flatMap(({ content }) => content))
  for (const part of ['Opening', 'Corrected', 'Attached words', '["a.txt"]']) expect(seen).toContain(part)
  expect(seen).not.toContain('Mistaken')
  expect(logged(fork, 'turn/end').map(({ reason }) => reason.kind)).toEqual(['completed', 'completed'])
  expect(logged(fork, 'session/title').at(-1).title).toBe('Opening (2)')
  expect(k.ctx.sessionOptions.of(fork.session).mode).toBe('read-only')
})

async function start(options) {
  const k = await startKernel({ profile: 'app', ...options })
  const [agent, client] = [await k.agent({ mode: 'read-only' }), k.client()]
  const send = (id, text) => client.call('agent.send', { sessionId: agent.id, id, text, delivery: 'followup' })
  return { k, agent, client, send, ref: { sessionId: agent.id, messageId: 'first' } }
}

test('resending while a turn runs stops that turn before the fork begins', async () => {
  const { k, agent, client, send, ref } = await start()
  k.model.script({ text: 'Working', hold: new Promise(() => {}) }, 'Fresh')
  await send('first', 'Mistaken')
  await send('second', 'Queued')
  await expect.poll(() => k.model.requests).toHaveLength(1)
  expect(await client.call('rewind.point', ref)).toMatchObject({ running: true })

  const { sessionId } = await client.call('rewind.fork', { ...ref, text: 'Corrected' })
  expect(agent.status).toBe('idle')
  await k.ctx.agents.get(sessionId).whenIdle()
  expect(logged(agent, 'turn/end').map(({ reason }) => reason.kind)).toEqual(['aborted'])
  expect(k.model.requests).toHaveLength(2)
})

test('going back to before the first message makes no session, and keeps the choices', async () => {
  const { k, agent, client, send, ref } = await start()
  k.model.script('One', 'Two')
  await send('first', 'Opening')
  await send('second', 'More')
  await agent.whenIdle()
  expect(await client.call('rewind.fork', ref)).toMatchObject({ choices: { mode: 'read-only' } })
  expect(k.ctx.sessions.list()).toHaveLength(1)
  expect(await client.call('rewind.fork', { ...ref, messageId: 'second' })).toHaveProperty('sessionId')
})

test('an answer is retried with another model from the message or the command that led to it', async () => {
  const { k, agent, client, send } = await start({ models: [{}, { id: 'other' }] })
  k.model.script('One', 'Two', 'Better')
  await send('first', 'Opening')
  await agent.whenIdle()
  await send('second', '/init')
  await expect.poll(() => logged(agent, 'turn/end')).toHaveLength(2)
  const [one, two] = agent.session.ofType('assistant/message')
  const question = ({ seq }) => client.call('rewind.question', { sessionId: agent.id, seq })
  expect((await question(one)).id).toBe('first')

  const retry = { sessionId: agent.id, messageId: (await question(two)).id, model: 'scripted/other' }
  await k.ctx.agents.get((await client.call('rewind.fork', retry)).sessionId).whenIdle()
  const { body, raw } = k.model.requests[2]
  expect(body.model).toBe('other')
  expect(raw).toMatch(/Opening.*One.*typed \/init/)
  expect(raw).not.toContain('Two')
  expect(k.ctx.sessionOptions.of(agent.session).model).toBe('scripted/model')
})
