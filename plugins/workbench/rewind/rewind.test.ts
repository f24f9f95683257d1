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
