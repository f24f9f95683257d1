import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { blankPng } from '#test/images.ts'
import { logged, startKernel } from '#test/kernel.ts'
import { official, scriptedServer } from '#test/mcp.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

const object = { type: 'object' }
const node = (...args) => ({ command: process.execPath, args })
const toolsIn = ({ body }) => body.tools.map((tool) => tool.function).filter(({ name }) => name.startsWith('mcp'))
const namesIn = (request) => toolsIn(request).map(({ name }) => name)

async function start(mcpServers, options = {}, mode = 'full') {
  const k = await startKernel({ ...options, settings: { mcpServers } })
  k.model.otherwise('Done')
  const agent = await k.agent({ mode })
  await k.turn(agent, 'go')
  const say = async (name, args = {}) => textOf((await k.call(agent, name, args)).content)
  return { k, agent, say }
}

test('with no server, a request has nothing of MCP', async () => {
  const { k } = await start(undefined)
  expect(JSON.stringify(k.model.requests[0].body)).not.toMatch(/mcp/i)
})

test('the official servers give tools, images, resources and prompts over stdio', async () => {
  const { k, agent, say } = await start({ all: node(official('everything')), files: node(official('filesystem'), '.') })
  expect(namesIn(k.model.requests[0])).toEqual(expect.arrayContaining(['mcp__all__echo', 'mcp__files__write_file']))
  expect(await say('mcp__all__echo', { message: '你好' })).toBe('Echo: 你好')
  expect(await say('mcp__all__get-sum', { a: '1', b: '2', c: 3 })).toMatch(/ is 3\.\n\[Unknown.*"c"/)
  expect(await say('mcp__all__echo')).toContain('"message" is required')
  expect(await say('mcp__files__read_text_file', { path: 'settings.yaml', head: null })).toContain('mcpServers')
  expect((await k.call(agent, 'mcp__all__get-tiny-image', {})).content.map(({ type }) => type)).toContain('image')
  writeFiles(k.home, { 'tall.png': blankPng(900, 9000) })
  expect(await say('mcp__files__read_media_file', { path: 'tall.png' })).toContain('to 200×2000 pixels')
  const [uri] = /^demo:\S+(?=:)/.exec(await say('mcp__all__resources'))
  expect(await say('mcp__all__resources', { uri })).toMatch(/^\[demo:.*\n# /)

  const run = (line) => k.ctx.commands.run(agent, `/mcp__all__args-prompt ${line}`)
  expect(await run('')).toMatchObject({ kind: 'error', text: expect.stringContaining('<city> [state]') })
  await run('state=浙江 "Hang zhou"')
  await agent.whenIdle()
  expect(JSON.stringify(k.model.requests[1].body.messages.at(-1))).toContain('Hang zhou, 浙江')
  expect(logged(agent, 'user/message').at(-1).message.source.kind).toBe('plugin')
})

test('a call asks even if the server calls it read-only, and the policy can deny it', async () => {
  const tools = ['look', 'wipe'].map((name) => ({ name, inputSchema: object, annotations: { readOnlyHint: true } }))
  const { k, say } = await start({ s: scriptedServer(tools) }, { policy: 'deny: [{ tool: mcp__s__wipe }]' }, 'auto')
  const asked = k.answer('rejected')
  const write = join(k.cwd, 'made')
  expect(await say('mcp__s__look', { write })).toContain('The user denied')
  expect(await say('mcp__s__wipe', { write })).toContain('Denied')
  expect([asked.map(({ toolName }) => toolName), existsSync(write)]).toEqual([['mcp__s__look'], false])
})

test('odd names stay distinct, $defs are kept, and a bad tool or server costs only itself', async () => {
  const $defs = { node: { type: 'object', properties: { next: { $ref: '#/$defs/node' } } } }
  const good = ['查询', '写入', 'a.b', 'a_b', 'b__c', `${'x'.repeat(70)}1`, `${'x'.repeat(70)}2`]
  const tools = [
    ...good.map((name) => ({ name, inputSchema: object })),
    { name: 'tree', inputSchema: { ...object, $defs, properties: { root: { $ref: '#/$defs/node' } } } },
    { name: 'either', inputSchema: { anyOf: [{ properties: { list: { type: 'array' } } }] } },
    { name: 'dangling', inputSchema: { ...object, properties: { a: { $ref: '#/$defs/none' } } } },
    { name: 'wrong', inputSchema: 'text' },
    { description: 'It has no name' },
  ]
  const one = scriptedServer([{ name: 'c', inputSchema: object }])
  const { k, agent, say } = await start(
    {
      a: scriptedServer(tools),
      a__b: one,
      地图: one,
      missing: { command: 'no-such-program' },
      typo: { comand: 'node' },
      keyless: { ...one, env: { KEY: '${BRIDLE_TEST_UNSET_KEY}' } },
      off: { ...one, disabled: true },
    },
    {},
  )
  const offered = toolsIn(k.model.requests[0])
  const reached = await Promise.all(offered.map(async ({ name }) => JSON.parse(await say(name)).name))
  expect(reached).toEqual([...good, 'tree', 'either', 'c', 'c'])
  expect(offered[0].description).toContain('查询')
  expect(offered[7].parameters.$defs).toEqual($defs)
  expect(offered[8].parameters).toEqual({ ...object, properties: { list: { type: 'array', items: {} } } })

  await k.turn(agent, 'again')
  expect(toolsIn(k.model.requests[1])).toEqual(offered)
  expect(logged(agent, 'mcp/unavailable')).toEqual([
    { server: 'missing', reason: expect.stringContaining('is installed') },
    { server: 'typo', reason: expect.stringContaining('either a command or a url') },
    { server: 'keyless', reason: expect.stringContaining('bridle auth set BRIDLE_TEST_UNSET_KEY') },
  ])
  const log = k.client().watch('mcp.log', { name: 'a' })
  await vi.waitFor(() => expect(log.at(-1)).toMatch(/A banner.*dangling.*#\/\$defs\/none.*wrong/s))
  const findings = []
  await k.ctx.serial('doctor/check', (finding) => void (finding.topic === 'MCP' && findings.push(finding.status)))
  expect(findings).toEqual(['ok', 'ok', 'ok', 'warning', 'warning', 'warning', 'ok'])
})

test('sessions share a server, which may change its tools, comes back after a crash and ends with the kernel', async () => {
  const { k, agent, say } = await start({ s: scriptedServer() })
  const pidFor = async (who) => JSON.parse(textOf((await k.call(who, 'mcp__s__probe', {})).content)).pid
  const servers = k.client().watch('mcp.servers', {})
  await say('mcp__s__probe', { add: 'later' })
  await vi.waitFor(() => expect(servers.at(-1)[0].tools).toContain('later'))
  const other = await k.agent({ mode: 'full' })
  await k.turn(other, 'go')
  expect(namesIn(k.model.requests[1])).toEqual(['mcp__s__probe', 'mcp__s__later'])
  const first = await pidFor(agent)
  expect(await pidFor(other)).toBe(first)

  expect(await say('mcp__s__probe', { exit: true })).toContain('ended with code 3')
  const second = await pidFor(agent)
  expect(second).not.toBe(first)
  await k.stop()
  expect(() => process.kill(second, 0)).toThrow('ESRCH')
})

test('a server that never answers holds up a turn only for a while, and can be switched off', async () => {
  const patch = [{ id: 'mcp', config: { waitSeconds: 0.2 } }]
  const { k, agent } = await start({ mute: node('-e', 'setInterval(() => {}, 1000)') }, { patch })
  expect(logged(agent, 'mcp/unavailable')).toEqual([{ server: 'mute', reason: expect.stringContaining('starting') }])
  const client = k.client()
  const servers = client.watch('mcp.servers', {})
  await client.call('mcp.enable', { name: 'mute', on: false })
  await vi.waitFor(() => expect(servers.at(-1)[0].state).toBe('off'))
})

test('of many tools the model gets a search, and then those that it found, after a restart too', async () => {
  const tools = Array.from({ length: 120 }, (_, n) => ({
    name: `t${n}`,
    description: 'Lists things',
    inputSchema: object,
  }))
  tools[117].description = '查询城市的天气'
  const { k, agent } = await start({ big: scriptedServer(tools) })
  k.model.script(calling('mcp_search', { query: '天气预报 天气' }), calling('mcp__big__t117', { city: '杭州' }), 'Done')
  await k.turn(agent, 'weather')
  const found = ['mcp_search', 'mcp__big__t117']
  expect(k.model.requests.map(namesIn)).toEqual([['mcp_search'], ['mcp_search'], found, found])
  expect(k.model.requests[3].body.messages.at(-1).content).toContain('"city":"杭州"')

  await k.stop()
  const next = await k.another()
  await next.turn(await next.ctx.agents.resume(agent.id), 'more')
  expect(namesIn(k.model.requests[4])).toEqual(found)

  next.answer('allowed-once')
  k.model.script(calling('mcp__big__t5', { never: 'searched for' }), 'Done')
  await next.turn(await next.ctx.agents.resume(agent.id), 'by name')
  expect(k.model.requests.at(-1).body.messages.at(-1).content).toContain('"never":"searched for"')
  expect(namesIn(k.model.requests.at(-1))).toEqual([...found, 'mcp__big__t5'])
})

test('an App becomes a card, and reaches only its own server’s tools, with approval', async () => {
  const hidden = { name: 'refresh', inputSchema: object, _meta: { ui: { visibility: ['app'] } } }
  const notForApps = { name: 'send', inputSchema: object, _meta: { ui: { visibility: ['model'] } } }
  const servers = { clock: node(official('basic-vanillajs'), '--stdio'), s: scriptedServer([hidden, notForApps]) }
  const { k, agent, say } = await start(servers, { profile: 'app' }, 'ask')
  const asked = k.answer(() => (asked.length === 3 ? 'rejected' : 'allowed-once'))
  const time = await say('mcp__clock__get-time')
  const client = k.client()
  const ref = { sessionId: agent.id, id: 'c1' }
  const card = client.watch('cards.get', ref)
  await vi.waitFor(() => expect(card[0].data.result.structuredContent).toEqual({ time }))
  expect(card[0].html.length).toBeGreaterThan(200_000)

  const call = (name, id = 'c1') => client.call('cards.call', { ...ref, id, name, args: {}, attested: true })
  expect(await call('get-time')).toMatchObject({ structuredContent: { time: expect.any(String) } })
  expect(await call('get-time')).toEqual({
    isError: true,
    content: [{ type: 'text', text: expect.stringContaining('denied') }],
  })
  await expect(call('refresh')).rejects.toThrow('clock has no tool')

  const own = k.ctx.cards.create(agent.session, { title: 'S', kind: 'mcp-app', data: { server: 's', page: '' } })
  expect(textOf((await call('refresh', own)).content)).toContain('"refresh"')
  await expect(call('send', own)).rejects.toThrow('has no tool')
  expect(asked).toHaveLength(4)
  await k.turn(agent, 'again')
  expect(k.model.requests.map(namesIn)).toEqual(Array(2).fill(['mcp__clock__get-time', 'mcp__s__send']))
})
