import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { createUserMessage, textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { official, PACKAGES } from '#test/mcp.ts'
import { loadPlugin, pluginFolder } from '#test/plugins.ts'
import { calling } from '#test/script.ts'
import { hasBubblewrap } from '../../../e2e/launch/machine.ts'

setFlagsFromString('--expose-gc')
const collectGarbage = runInNewContext('gc')

async function startForgetful(options = {}) {
  const k = await startKernel({ ...options, patch: [{ id: 'sessions', config: { idleSeconds: 0.02 } }] })
  k.model.otherwise('Answer')
  const disposed = []
  k.ctx.on('agent/disposed', ({ agent }) => void disposed.push(agent.id))
  /** The id of a session that has had a turn, and that the test itself does not hold. */
  async function used(prepare = (_agent) => {}) {
    const agent = await k.agent()
    await prepare(agent)
    await k.turn(agent, 'first')
    return agent.id
  }
  async function untilLetGo(id) {
    await expect.poll(() => (collectGarbage(), disposed)).toContain(id)
  }
  /** By the time that a later session is let go, every earlier one that can go has gone. */
  const sweep = async () => untilLetGo(await used())
  return { k, used, untilLetGo, sweep, disposed }
}

test('a message that comes while its session is deleted is refused, and starts no turn', async () => {
  const k = await startKernel()
  const client = k.client()
  const agent = await k.agent({ mode: 'full' })
  k.model.script(calling('bash', { command: 'echo begun; sleep 30' }))
  k.model.otherwise('Answer')
  agent.followup(createUserMessage({ content: 'go' }))
  await expect.poll(() => logged(agent, 'tool/output')).not.toEqual([])
  const { promise: slowListener, resolve } = Promise.withResolvers<void>()
  k.ctx.on('session/deleting', () => slowListener)
  const send = (id) => client.call('agent.send', { sessionId: agent.id, id, text: 'again', delivery: 'followup' })

  const deleted = k.ctx.sessions.delete(agent.id)
  await expect(send('winding-down')).rejects.toThrow('deleted')
  await expect.poll(() => k.ctx.agents.get(agent.id)).toBeUndefined()
  await expect(send('stopped')).rejects.toThrow('deleted')
  resolve()
  await deleted

  await expect(send('gone')).rejects.toThrow('There is no session')
  expect(() => agent.steer(createUserMessage({ content: 'held' }))).toThrow('deleted')
  expect(() => agent.resume()).toThrow('deleted')
  expect(agent.status).toBe('idle')
  expect(k.model.requests).toHaveLength(1)
})

test('an idle session and its agent are let go, and go on later with the same request', async () => {
  const { k, used, untilLetGo } = await startForgetful()
  const id = await used()
  const session = new WeakRef(k.ctx.sessions.open(id))
  await untilLetGo(id)
  expect(k.ctx.agents.list()).toEqual([])
  expect(session.deref()).toBeUndefined()

  expect(await k.turn(await k.ctx.agents.resume(id), 'second')).toEqual({ kind: 'completed' })
  const [first, second] = k.model.requests.map(({ body }) => body.messages)
  expect(second.slice(0, first.length)).toEqual(first)
})

test('of many idle sessions only the latest few stay, however young', async () => {
  const k = await startKernel()
  for (let count = 0; count < 20; count++) await k.agent()
  await expect.poll(() => (collectGarbage(), k.ctx.agents.list().length)).toBeLessThan(10)
})

test('whoever holds an agent, a session or its events keeps the one live object', async () => {
  const { k, used, sweep, disposed } = await startForgetful()
  const agent = k.ctx.agents.get(await used())
  const session = k.ctx.sessions.open(await used())
  const { events } = session
  await sweep()

  expect(disposed).toHaveLength(1)
  expect(await k.ctx.agents.resume(agent.id)).toBe(agent)
  expect(k.ctx.sessions.open(session.id)).toBe(session)
  await k.turn(k.ctx.agents.get(session.id), 'second')
  expect(events).toEqual(k.ctx.sessionPersistence.read(session.id))
})

test('what is registered through an agent’s context outlasts idleness, until it is taken back', async () => {
  const { k, used, sweep, untilLetGo } = await startForgetful()
  const undo = []
  const guarded = await used((agent) => void undo.push(agent.ctx.tools.guard(deny)))
  const heard = await used((agent) => void undo.push(agent.ctx.on('agent/turn-stopping', deny)))
  const told = await used((agent) => void agent.ctx.systemPrompt.section({ name: 'own', order: 1, text: 'Mine.' }))
  await sweep()

  expect(k.ctx.agents.list().map(({ id }) => id)).toEqual([guarded, heard, told])
  expect(await k.call(k.ctx.agents.get(guarded), 'glob', { pattern: '*' })).toMatchObject({ isError: true })
  undo.splice(0).forEach((each) => each())
  await untilLetGo(guarded)
  await untilLetGo(heard)
})

function deny() {
  return 'No.'
}

test('an open chat, a running job and a paused turn each keep their agent', async () => {
  const { k, used, sweep, untilLetGo } = await startForgetful()
  const client = k.client()
  const shown = await used()
  client.watch('sessions.events', { sessionId: shown, after: 0 })
  k.answer({ outcome: 'allowed-once' })
  k.model.script(calling('bash', { command: 'sleep 30', run_in_background: true }))
  const working = await used()
  k.model.script(calling('glob', { pattern: '*' }))
  const paused = await used((agent) => {
    const stop = agent.ctx.on('tools/result', (_exec, _result, next) => (stop(), agent.pause(), next()))
  })
  await sweep()

  expect(k.ctx.agents.list().map(({ id }) => id)).toEqual([shown, working, paused])
  client.close()
  await untilLetGo(shown)
})

test('a child keeps its parent, against which it still counts', async () => {
  const { k, used, sweep } = await startForgetful()
  const parentId = await used()
  const child = await k.ctx.agents.create({ cwd: k.cwd, parent: k.ctx.agents.get(parentId) })
  await sweep()
  await k.turn(child, 'go')
  expect(k.ctx.sessions.open(parentId).ofType('usage/child')).not.toEqual([])
})

const KEEPER = `export const inject = ['agents', 'commands', 'tools']
  export function apply(ctx) {
    const heard = []
    let first
    ctx.on('agent/created', ({ agent }) => {
      first ??= agent
      if (agent === first) heard.push('created')
      agent.ctx.tools.register({ name: 'own', description: '', parameters: { type: 'object' }, execute: () => 'mine' })
    })
    ctx.on('agent/disposed', ({ agent }) => void (agent === first && heard.push('disposed')))
    ctx.commands.register({ name: 'wake', description: '', async handler() {
      first.followup({ content: [{ type: 'text', text: 'Wake up' }] })
      await first.whenIdle()
      return { kind: 'success' }
    } })
    ctx.commands.register({ name: 'heard', description: '', handler() {
      const listed = [ctx.agents.get(first.id) === first, ctx.agents.list().includes(first)]
      return { kind: 'success', text: [...heard, ...listed].join() }
    } })
  }`

test('an agent that a sandboxed plugin holds is let go, and the plugin cannot tell', async () => {
  const { k, used, untilLetGo, disposed } = await startForgetful()
  const plugin = await loadPlugin(k, pluginFolder(k, KEEPER), { grants: { 'agent.drive': true } })
  const id = await used()
  const other = await k.agent()
  const heard = async () => (await k.ctx.commands.run(other, '/heard')).text
  await untilLetGo(id)
  expect(await heard()).toBe('created,true,true')

  disposed.length = 0
  expect(await k.ctx.commands.run(other, '/wake')).toMatchObject({ kind: 'success' })
  expect(k.model.requests.at(-1).raw).toMatch(/first.*Wake up/)
  expect(k.model.requests.at(-1).body.tools.map((tool) => tool.function.name)).toContain('own')
  await untilLetGo(id)
  await k.ctx.sessions.delete(id)
  expect(await heard()).toBe('created,disposed,false,false')
  expect(plugin.status).toEqual({ state: 'active' })
})

test.for(['user', 'workspace'])(
  'an agent with an MCP server of the %s is let go, and has it again',
  async (owner, { skip }) => {
    skip(owner === 'workspace' && !hasBubblewrap())
    const mcpServers = { all: { command: process.execPath, args: [official('everything')] } }
    const { k, used, untilLetGo } = await startForgetful(
      owner === 'user'
        ? { settings: { mcpServers } }
        : { files: { '.bridle/settings.yaml': JSON.stringify({ mcpServers }) } },
    )
    if (owner === 'workspace') {
      k.ctx.settings.setTrust(k.cwd, k.ctx.settings.trustOf(k.cwd).hash, true)
      await k
        .client()
        .call('mcp.consent', { name: 'all', root: k.cwd, consent: { read: [PACKAGES], write: [], hosts: [] } })
    }
    const id = await used()
    await untilLetGo(id)

    const agent = await k.ctx.agents.resume(id)
    expect(await k.ctx.commands.run(agent, '/mcp__all__args-prompt Oslo')).toMatchObject({ kind: 'success' })
    await agent.whenIdle()
    const [first, second] = k.model.requests.map(({ body }) => body.tools)
    expect(second).toEqual(first)
    k.answer({ outcome: 'allowed-once' })
    expect(textOf((await k.call(agent, 'mcp__all__echo', { message: 'back' })).content)).toBe('Echo: back')
  },
)
