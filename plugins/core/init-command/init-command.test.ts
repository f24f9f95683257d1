import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'

test('/init opens a turn that asks for AGENTS.md, with what the user adds, and names the session', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  k.model.script('Written')
  await k.ctx.commands.run(agent, '/init 也写上发布流程')
  await agent.whenIdle()
  expect(k.model.requests[0].raw).toMatch(/write AGENTS\.md.*也写上发布流程/)
  expect(logged(agent, 'session/title')).toMatchObject([{ title: 'AGENTS.md' }])
})
