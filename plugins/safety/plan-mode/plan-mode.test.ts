import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

test('whatever the mode, nothing changes until the user has accepted a plan', async () => {
  const k = await startKernel({ flags: { mode: 'full' }, files: { 'a.txt': 'Alpha' } })
  k.answer('allowed-once')
  k.ctx.tools.register({ name: 'opaque', description: '', parameters: { type: 'object' }, execute: () => 'Ran' })
  const agent = await k.agent({ plan: true })
  const run = async (name, args) => textOf((await k.call(agent, name, args)).content)
  const made = () => existsSync(join(k.cwd, 'b.txt'))

  expect(await run('read', { file_path: 'a.txt' })).toContain('Alpha')
  expect(await run('write', { file_path: 'b.txt', content: '' })).toContain('Plan mode is on')
  expect(await run('opaque', {})).toContain('Plan mode is on')
  await run('bash', { command: 'node -e "fs.writeFileSync(`b.txt`, ``)"; sh -c "touch b.txt"' })
  expect(made()).toBe(false)

  const client = k.client()
  const pending = client.watch('plans.pending', { sessionId: agent.id })
  const answer = async (plan, given) =>
    client.call('plans.answer', {
      id: (await vi.waitUntil(() => pending.at(-1)?.find((each) => each.plan === plan), 10_000)).id,
      ...given,
    })
  k.model.script(
    calling('submit_plan', { plan: 'One' }),
    calling('submit_plan', { plan: 'Two' }),
    calling('write', { file_path: 'b.txt', content: '' }),
    'Done.',
  )
  const turn = k.turn(agent, 'Go')
  await answer('One', { accepted: false, feedback: '太复杂' })
  await answer('Two', { accepted: true, feedback: '' })
  await turn
  expect(k.model.requests[1].raw).toContain('Keep planning. They said: 太复杂')
  expect(k.model.requests.map(({ body }) => body.tools.some((tool) => tool.function.name === 'submit_plan'))).toEqual([
    true,
    true,
    false,
    false,
  ])
  expect(made()).toBe(true)
})

test('where nobody can accept a plan, the model is told to give it as its answer, and the mode stays on', async () => {
  const k = await startKernel({ flags: { unattended: true } })
  const agent = await k.agent()
  k.model.script(calling('submit_plan', { plan: 'One' }), 'One')
  await k.ctx.commands.run(agent, '/plan Tidy up')
  await agent.whenIdle()
  expect(k.model.requests[1].raw).toContain('Give it as your answer')
  expect(k.ctx.sessionOptions.of(agent.session).plan).toBe(true)
})
