import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

const RELEASE = { name: 'release', description: 'Cut a\nrelease.', content: 'Tag it first.' }

test('a skill is listed and loadable while its plugin lives, and leaves no trace in the request after', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  const header = async () => JSON.stringify([await k.ctx.systemPrompt.render(agent), k.ctx.tools.schemas(agent)])
  const bare = await header()
  expect(bare).not.toMatch(/skill/i)

  const fiber = await k.ctx.plugin({ inject: ['skills'], apply: (ctx) => void ctx.skills.register(RELEASE) })
  expect(await header()).toContain('- release: Cut a release.')
  expect(await header()).not.toContain('Tag it')
  expect(textOf((await k.call(agent, 'skill', { name: 'release' })).content)).toContain('Tag it first.')
  expect((await k.call(agent, 'skill', { name: 'other' })).error?.message).toContain(
    'The skills are: release. If none fits',
  )
  expect(() => k.ctx.skills.register(RELEASE)).toThrow('already provides the skill release')

  await fiber.dispose()
  expect(await header()).toBe(bare)
})

test("/name starts a turn with the skill, and one agent's skill is hidden from another", async () => {
  const k = await startKernel()
  const [agent, other] = [await k.agent(), await k.agent()]
  await agent.ctx.plugin({ inject: ['skills'], apply: (ctx) => void ctx.skills.register(RELEASE) })
  k.model.script({ text: 'Done.' })
  await k.turn(agent, '/release version 2')
  expect(JSON.stringify(k.model.requests[0]!.body.messages)).toMatch(/Tag it first.*version 2/)
  k.model.script({ text: 'Done.' })
  await k.turn(other, '/release')
  expect(k.model.requests[1]!.raw).not.toMatch(/Tag it|Cut a/)
})

test('a skill with the name of a command leaves that command alone', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  k.ctx.commands.register({ name: 'release', description: '', handler: () => ({ kind: 'success', text: 'mine' }) })
  k.ctx.skills.register(RELEASE)
  expect(await k.ctx.commands.run(agent, '/release')).toMatchObject({ text: 'mine' })
  expect((await k.call(agent, 'skill', { name: 'release' })).isError).toBe(false)
})

test('a skill that the model can still see is not sent again, unless it has changed', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  const unregister = k.ctx.skills.register(RELEASE)
  const load = calling('skill', { name: 'release' })
  k.model.script(load, load, 'Done.', load, 'Done.')
  await k.turn(agent, 'go')
  expect(k.model.requests[2]!.raw.match(/Tag it first|already loaded/g)).toEqual(['Tag it first', 'already loaded'])

  unregister()
  k.ctx.skills.register({ ...RELEASE, content: 'Sign it.' })
  await k.turn(agent, 'again')
  expect(k.model.requests[4]!.raw).toContain('Sign it.')
})
