import { expect, test } from 'vitest'
import { createUserMessage } from '#sdk'
import { estimateText } from '#sdk/shared'
import { crashImage } from '#test/crash.ts'
import { logged, startKernel } from '#test/kernel.ts'
import { FOREVER, TOO_LONG } from '#test/script.ts'

const LONG = 'a line of a file, forty characters long\n'.repeat(4000)
const endings = (agent) => logged(agent, 'turn/end').map(({ reason }) => reason.code ?? reason.kind)

test('a summary that hangs can be stopped, and is not under way after a crash', async () => {
  const k = await startKernel({ profile: 'app' })
  const agent = await k.agent()
  const input = { sessionId: agent.id }
  k.model.script('Words. '.repeat(500), 'Done', { text: 'The', hold: FOREVER })
  await k.turn(agent, 'go')
  await k.turn(agent, 'more')
  const before = agent.session.deriveMessages()
  const client = k.client()
  const working = client.watch('compaction.working', input)
  await client.call('agent.send', { ...input, id: 'c', text: '/compact', delivery: 'followup' })
  await expect.poll(() => [k.model.requests.length, working.at(-1)]).toEqual([3, true])
  const restart = crashImage(k)

  await client.call('agent.cancel', input)
  await expect.poll(() => logged(agent, 'command/end')).toMatchObject([{ text: 'Stopped. Nothing was changed.' }])
  await expect.poll(() => working.at(-1)).toBe(false)
  expect(agent.session.deriveMessages()).toEqual(before)

  const afterCrash = (await restart()).client().watch('compaction.working', input)
  await expect.poll(() => afterCrash).toEqual([false])
})

test.each(['followup', 'steer'])('a %s that is too long holds up no later message, and can be retried', async (way) => {
  const k = await startKernel({ models: [{ contextWindow: 20_000 }, { id: 'large', contextWindow: 200_000 }] })
  const agent = await k.agent()
  k.model.otherwise('Done')
  const long = createUserMessage({ content: LONG })
  agent[way](long)
  await agent.whenIdle()
  await k.turn(agent, 'short')
  expect(endings(agent)).toEqual(['CONTEXT_FULL', 'completed'])

  agent.session.append('session/choices', { model: 'scripted/large' })
  agent.sendNow(long.id)
  await agent.whenIdle()
  expect(k.model.requests.at(-1).body.messages.map(({ content }) => content)).toContain(LONG)
})

test('a message that only the provider finds too long holds up no later one', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  k.model.otherwise(({ raw }) => (estimateText(raw) > 15_000 ? TOO_LONG : 'Done'))
  await k.turn(agent, LONG)
  expect(await k.turn(agent, 'short')).toEqual({ kind: 'completed' })
})
