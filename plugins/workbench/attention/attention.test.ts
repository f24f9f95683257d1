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
