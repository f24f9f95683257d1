import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

const rare = {
  name: 'rare',
  onDemand: 'double a number',
  description: 'Doubles n, at length.',
  parameters: { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] },
  effects: () => [],
  execute: ({ n }) => n * 2,
}
const namesIn = ({ body }) => body.tools.map((tool) => tool.function.name)
const lastResult = ({ body }) => body.messages.findLast(({ role }) => role === 'tool').content

async function start(choices = {}, preset = {}) {
  const k = await startKernel()
  k.ctx.tools.register(rare)
  k.ctx.presets.register({ id: 'own', description: '', ...preset })
  k.model.otherwise('Done')
  return { k, agent: await k.agent(choices), requests: k.model.requests }
}

test('a tool is only named until it is loaded, and a load adds to the end of the tools and changes nothing else', async () => {
  const { k, agent, requests } = await start()
  k.model.script(calling('load_tools', { names: '["rare"]' }), calling('rare', { n: 2 }))
  await k.turn(agent, 'go')
  const [before, after, later] = requests.map(({ body }) => body)
  expect(requests[0].raw).toContain('rare: double a number')
  expect(requests[0].raw).not.toContain(rare.description)
  expect(after.tools.slice(0, -1)).toEqual(before.tools)
  expect(after.tools.at(-1).function).toMatchObject({ name: 'rare', parameters: rare.parameters })
  expect(after.messages.slice(0, before.messages.length)).toEqual(before.messages)
  expect(later.tools).toEqual(after.tools)
  expect(logged(agent, 'request/header')).toHaveLength(2)
})

test('a call by name works unloaded, and wrong arguments are answered with the schema', async () => {
  const { k, agent, requests } = await start()
  k.model.script(calling('rare', { n: 2 }), calling('remember', {}), calling('load_tools', { names: ['nope'] }))
  await k.turn(agent, 'go')
  expect(lastResult(requests[1])).toBe('4')
  expect(lastResult(requests[2])).toMatch(/^Invalid arguments for remember.*Its schema: .*"replaces"/s)
  expect(lastResult(requests[3])).toMatch(/^Nothing was loaded.*"nope".*rare/)
  expect(namesIn(requests[3]).slice(-3)).toEqual(['load_tools', 'rare', 'remember'])
})

test('what was loaded outlasts a compaction and a restart, and goes to forks but not to new sessions', async () => {
  const { k, agent, requests } = await start()
  k.model.script(
    calling('load_tools', { names: ['recall'] }),
    calling('subagent', { description: 'Fork', prompt: 'go', fork: true }),
  )
  await k.turn(agent, 'go')
  expect(namesIn(requests[2])).toContain('recall')
  const [first, ...rest] = agent.session.deriveMessages()
  agent.session.append('context/replace', { spans: [{ first: first.id, last: rest.at(-1).id, message: first }] })
  await k.stop()

  const next = await k.another()
  await next.turn(await next.ctx.agents.resume(agent.id), 'more')
  expect(namesIn(requests.at(-1))).toContain('recall')
  await next.turn(await next.agent(), 'new')
  expect(namesIn(requests.at(-1))).not.toContain('recall')
})

test.each([
  [{ tools: ['read', 'rare'] }, false],
  [{ with: ['rare'] }, true],
  [{ without: ['load_tools'] }, false],
])('the preset %j gets the tool whole', async (preset, hasLoader) => {
  const { k, agent, requests } = await start({ preset: 'own' }, preset)
  await k.turn(agent, 'go')
  expect(namesIn(requests[0])).toContain('rare')
  expect(namesIn(requests[0]).includes('load_tools')).toBe(hasLoader)
})

test('a tool that the preset leaves out is not named, and cannot be loaded or called', async () => {
  const { k, agent, requests } = await start({ preset: 'own' }, { without: ['rare'] })
  k.model.script(calling('load_tools', { names: ['rare'] }), calling('rare', { n: 2 }))
  await k.turn(agent, 'go')
  expect(JSON.stringify(requests[2].body.tools)).not.toContain('rare')
  expect(lastResult(requests[2])).toContain('There is no tool "rare"')
})
