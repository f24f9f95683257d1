import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'

async function start() {
  const k = await startKernel({ profile: 'app' })
  const [agent, client] = [await k.agent(), k.client()]
  const files = [{ name: 'notes.txt', base64: btoa('Attached words') }]
  const send = (text) =>
    client.call('agent.send', { sessionId: agent.id, id: 'one', text, files, delivery: 'followup' })
  return { k, agent, send }
}

test.each(['init', 'plan'])('/%s runs with an attachment, and the model gets that too', async (name) => {
  const { k, agent, send } = await start()
  k.model.otherwise('Done')
  await send(`/${name} cover tests`)
  await expect.poll(() => logged(agent, 'turn/end')).toHaveLength(1)
  expect(logged(agent, 'command/start')).toMatchObject([{ name, input: 'cover tests', attached: ['notes.txt'] }])
  expect(k.model.requests[0].raw).toMatch(/cover tests.*Attached words/)
  expect(k.model.requests[0].raw).not.toContain(`/${name} cover`)
})

test('a command that has no use for an attachment is refused', async () => {
  const { agent, send } = await start()
  await expect(send('/compact')).rejects.toThrow('/compact takes no attachments')
  expect([...logged(agent, 'command/start'), ...logged(agent, 'inbox/add')]).toEqual([])
})
