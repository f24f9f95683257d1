import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

test.each([{ text: '' }, { text: ' \n' }, { reasoning: 'Only a thought.' }, { text: '<think>Hm.</think>\n' }])(
  '%j is asked for again, and then fails the turn, with its tokens counted',
  async (reply) => {
    const k = await startKernel()
    k.model.otherwise(reply)
    const agent = await k.agent()

    expect(await k.turn(agent, 'go')).toMatchObject({ kind: 'error', error: { code: 'EMPTY_ANSWER' } })
    expect(k.model.requests).toHaveLength(3)
    expect(k.model.requests[1].body.messages.at(-1).content).toContain('no text and no tool call')
    expect(k.ctx.usage.spent(agent.session).turn.tokens).toBe(45)
  },
)

test('empty answers with work between them, or in earlier turns, do not add up', async () => {
  const k = await startKernel({ files: { 'a.txt': 'a' } })
  k.model.script('', '', '', '', '', calling('read', { file_path: 'a.txt' }), '', '', 'Done.')
  const agent = await k.agent()
  await k.turn(agent, 'go')
  agent.resume()
  await agent.whenIdle()

  expect(logged(agent, 'turn/end').map(({ reason }) => reason.kind)).toEqual(['error', 'completed'])
  expect(k.model.requests).toHaveLength(9)
})
