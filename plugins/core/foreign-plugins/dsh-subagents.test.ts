import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { dshPackage, loadPlugin, pluginFolder } from '#test/plugins.ts'
import { calling, FOREVER } from '#test/script.ts'

const CREW = `import { foldSubagentDescriptor } from '@deepseek-ai/dsh-subagent'
  import { installModelSelection } from '@deepseek-ai/dsh-agent'
  export const inject = ['tools', 'subagents', 'commands', 'agents']
  const words = (text) => [{ type: 'text', text }]
  export function apply(ctx, { again }) {
    ctx.subagents.registerContinuableSetup((child) => {
      console.log(foldSubagentDescriptor(child.agent.session.events).label)
      return installModelSelection(child, { current: { provider: 'scripted', model: 'other' } })
    })
    const tool = (name, execute) => ctx.tools.register({ name, description: '', parameters: { type: 'object' }, execute })
    tool('hire', async (_, { agent }) => (await ctx.subagents.startContinuable({ provider: 'spawn', label: 'ann',
      request: { parent: agent, prompt: words('Remember 7'), persona: 'You are Ann.', toolFilter: { deny: ['hire'] } } })).childId)
    tool('halt', ({ id }) => ctx.subagents.interrupt(id))
    ctx.commands.register({ name: 'tell', description: '', handler: async ({ agent, rawInput }) =>
      (await ctx.subagents.followup(agent, rawInput.trim(), words('Which number?')), { kind: 'success' }) })
    if (again) ctx.on('agent/status', ({ agent, status }) => {
      const parent = agent.session.header.parentSession
      if (parent && status === 'idle') ctx.subagents.followup(ctx.agents.get(parent), agent.id, words('More')).catch((error) => console.log(error.code))
    })
  }`

async function start(ann, options = {}) {
  const k = await startKernel({ settings: { mode: 'auto' }, models: [{}, { id: 'other' }] })
  const agent = await k.agent()
  const folder = pluginFolder(k, dshPackage(CREW))
  const plugin = await loadPlugin(k, folder, options)
  const lead = [calling('hire', {})]
  const isAnns = ({ body }) => body.messages[0].content.includes('You are Ann.')
  k.model.otherwise((request) => (isAnns(request) ? ann(request) : (lead.shift() ?? 'Noted.')))
  return {
    k,
    agent,
    plugin,
    folder,
    anns: () => k.model.requests.filter(isAnns).map(({ body }) => body),
    childId: () => textOf(logged(agent, 'tool/result')[0].message.content[0].content),
    heard: () => JSON.stringify(agent.session.deriveMessages()),
  }
}

test('a subagent goes on after its answer and a restart, with its persona, tools and model', async () => {
  const answers = ['Kept.', 'It was seven.']
  const { k, agent, plugin, folder, anns, childId, heard } = await start(() => answers.shift())
  await k.turn(agent, 'Hire')
  expect(heard()).toContain('Kept.')
  await plugin.unload()
  const again = await loadPlugin(k, folder)

  // The parent is idle, and is woken to hear the answer.
  await k.ctx.commands.run(agent, `/tell ${childId()}`)
  await agent.whenIdle()
  expect(heard()).toContain('It was seven.')
  expect(logged(agent, 'turn/end').map(({ reason }) => reason.kind)).toEqual(['completed', 'completed'])
  expect(JSON.stringify(anns()[1].messages)).toMatch(/Remember 7.*Kept.*Which number/)
  expect(anns().map(({ model }) => model)).toEqual(['other', 'other'])
  expect(anns()[1].tools.map((tool) => tool.function.name)).toEqual(expect.arrayContaining(['halt', 'read']))
  expect(anns()[1].tools.map((tool) => tool.function.name)).not.toContain('hire')
  expect([...plugin.log, ...again.log].map(({ text }) => text)).toEqual(['ann', 'ann'])
})

test('after the user stops the turn, the plugin cannot set its subagent going again', async () => {
  const { k, agent, plugin, anns } = await start(() => FOREVER, { config: { again: true } })
  const turn = k.turn(agent, 'Hire')
  await expect.poll(anns).toHaveLength(1)
  agent.cancel({ kind: 'user' })
  await turn
  await expect.poll(() => plugin.log.at(-1).text).toBe('STOPPED')
  expect(k.ctx.agents.list().map(({ status }) => status)).toEqual(['idle', 'idle'])
})

test('it interrupts its own subagent, and can neither stop nor message another', async () => {
  const { k, agent, anns, childId, heard } = await start(() => FOREVER)
  const turn = k.turn(agent, 'Hire')
  await expect.poll(anns).toHaveLength(1)
  await expect.poll(() => logged(agent, 'tool/result')).toHaveLength(1)
  await k.call(agent, 'halt', { id: childId() })
  expect(await turn).toEqual({ kind: 'completed' })
  expect(heard()).toContain('The subagent was stopped')

  await k.call(agent, 'subagent', { description: 'own', prompt: 'Work' })
  const { id } = k.ctx.agents.list().find((each) => ![agent.id, childId()].includes(each.id))
  expect(textOf((await k.call(agent, 'halt', { id })).content)).toContain('has started no subagent')
  expect(await k.ctx.commands.run(agent, `/tell ${id}`)).toMatchObject({ kind: 'error' })
})

test('a subagent that goes on takes the permission to send messages', async () => {
  const { k, agent } = await start(() => 'Kept.', { grants: { subagents: true } })
  expect(textOf((await k.call(agent, 'hire', {})).content)).toContain('"agent.drive" permission')
  expect(k.ctx.agents.list()).toHaveLength(1)
})
