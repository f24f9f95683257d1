import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

const reads = (...names) => ({ calls: names.map((name) => ({ name: 'read', args: { file_path: name } })) })

test('a pause finishes the step and starts no other, and resuming names the files that changed meanwhile', async () => {
  const k = await startKernel({ files: { 'edited.txt': 'a', 'deleted.txt': 'b', 'same.txt': 'c' } })
  const agent = await k.agent()
  k.model.script(() => (agent.pause(), reads('edited.txt', 'deleted.txt', 'same.txt')), 'Done', 'Again')

  expect(await k.turn(agent, 'go')).toMatchObject({ kind: 'blocked', code: 'PAUSED' })
  expect([logged(agent, 'tool/result').length, k.model.requests.length]).toEqual([3, 1])

  writeFileSync(join(k.cwd, 'edited.txt'), 'by the user')
  rmSync(join(k.cwd, 'deleted.txt'))
  agent.resume()
  await agent.whenIdle()
  const lines = k.model.requests[1].body.messages.at(-1).content.split('\n')
  expect(lines.slice(1).sort()).toEqual(['- deleted.txt (deleted)', '- edited.txt'])

  await k.turn(agent, 'more')
  expect(logged(agent, 'file/changed')).toHaveLength(1)
})

test('a pause that is taken back, or that came too late, stops nothing', async () => {
  const k = await startKernel({ files: { a: '' } })
  const agent = await k.agent()
  k.model.script(
    () => (agent.pause(), agent.resume(), reads('a')),
    () => (agent.pause(), 'Done'),
    'Next',
  )
  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(await k.turn(agent, 'next')).toEqual({ kind: 'completed' })
})

test('wrapping up runs no further call, asks for what is finished, and ends with the turn', async () => {
  const k = await startKernel({ settings: { mode: 'auto' } })
  const agent = await k.agent()
  const write = calling('write', { file_path: 'a.txt', content: 'x' })
  k.model.script(async () => (await k.client().call('agent.wrapUp', { sessionId: agent.id }), write), 'So far: nothing')

  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(k.model.requests[1].body.messages.at(-1).content).toContain('Say what is finished')
  expect(existsSync(join(k.cwd, 'a.txt'))).toBe(false)

  k.model.script(write, 'Done')
  await k.turn(agent, 'now do it')
  expect(existsSync(join(k.cwd, 'a.txt'))).toBe(true)
})

test('a model that will not wrap up is stopped', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  k.model.otherwise(reads('a'))
  await k.client().call('agent.wrapUp', { sessionId: agent.id })
  await agent.whenIdle()
  expect([logged(agent, 'turn/end')[0].reason.kind, k.model.requests.length]).toEqual(['blocked', 3])
})

test.each([
  ['approvals.pending', {}, calling('write', { file_path: 'a.txt', content: 'x' })],
  ['questions.pending', {}, calling('ask_user_question', { questions: [{ question: 'Which?' }] })],
  ['plans.pending', { plan: true }, calling('submit_plan', { plan: 'Do it' })],
])('wrapping up withdraws what waits in %s, for that session alone', async (feed, choices, reply) => {
  const k = await startKernel({ profile: 'app' })
  const [agent, other] = [await k.agent(choices), await k.agent(choices)]
  const client = k.client()
  const [own, others] = [agent, other].map(({ id }) => {
    const lists = client.watch(feed, { sessionId: id })
    return () => lists.at(-1)?.filter(({ sessionId }) => sessionId === id)
  })
  k.model.script(reply, reply, 'So far: nothing')
  const ending = k.turn(agent, 'go')
  void k.turn(other, 'go')
  await expect.poll(() => [own()?.length, others()?.length]).toEqual([1, 1])

  await client.call('agent.wrapUp', { sessionId: agent.id })
  await expect.poll(own).toEqual([])
  expect(await ending).toEqual({ kind: 'completed' })
  expect(k.model.requests[2].raw).toContain('Say what is finished')
  expect(others()).toHaveLength(1)
})
