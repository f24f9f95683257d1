import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

test('the user is told when work out of sight needs approval or ends, and not of the session in front', async () => {
  const k = await startKernel({ profile: 'app', settings: { language: 'zh' } })
  const client = k.client()
  const notices = client.watch('attention.notices', {})
  const [inFront, away] = [await k.agent(), await k.agent()]
  client.watch('attention.watching', { sessionId: inFront.id })
  await client.call('host.info', {})
  k.answer('rejected')
  k.model.script('Done', calling('write', { file_path: 'a', content: '' }), 'Done')

  await k.turn(inFront, 'seen')
  await k.turn(away, '写周报')
  const of = (body) => ({ title: '写周报', body, cwd: k.cwd, sessionId: away.id })
  await expect.poll(() => notices).toEqual([of('需要你的批准'), of('已完成')])
})

test.each([
  ['Has a question for you', calling('ask_user_question', { questions: [{ question: 'Which?' }] })],
  ['Has a plan for you to review', calling('submit_plan', { plan: 'Do it' })],
])('a session out of sight that “%s” says so, and counts as waiting until it stops', async (body, call) => {
  const k = await startKernel({ profile: 'app' })
  const client = k.client()
  const notices = client.watch('attention.notices', {})
  const waiting = client.watch('attention.waiting', {})
  const agent = await k.agent()
  const sessionId = agent.id
  await client.call('sessions.choose', { sessionId, choices: { plan: true } })
  k.model.script(call)

  const turn = k.turn(agent, 'Go')
  await expect.poll(() => notices).toMatchObject([{ body, sessionId }])
  await expect.poll(() => waiting.at(-1)).toEqual([{ sessionId, cwd: k.cwd, shownIn: [sessionId] }])
  await client.call('agent.cancel', { sessionId })
  await turn
  await expect.poll(() => waiting.at(-1)).toEqual([])
})
