import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { official, scriptedServer, serverSource } from '#test/mcp.ts'
import { hasBubblewrap } from '#test/sandbox.ts'
import { ROOT, writeFiles } from '#test/scene.ts'

const node = (...args) => ({ command: process.execPath, args })

/** Made with the official SDK, and refusing the older handshake. */
const MODERN = `
import { acceptedContent, inputRequired, McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
serveStdio(() => {
  const server = new McpServer({ name: 'modern', version: '1' }, { instructions: 'Always greet first.' })
  const said = (text) => ({ content: [{ type: 'text', text }] })
  const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } }
  server.registerTool('greet', {}, ({ mcpReq }) => {
    const given = acceptedContent(mcpReq.inputResponses, 'who')
    return given ? said('Hello ' + given.name) : inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Who?', requestedSchema }) } })
  })
  server.registerTool('grow', {}, () => (server.registerTool('grown', {}, () => said('new')), said('grew')))
  return server
}, { legacy: 'reject' })`

async function start(mcpServers, options = {}) {
  const k = await startKernel({ ...options, settings: { mcpServers, mode: 'full' } })
  k.model.otherwise('Done')
  const agent = await k.agent()
  await k.turn(agent, 'go')
  const client = k.client()
  const pending = client.watch('questions.pending', { sessionId: agent.id })
  const answered = new Set()
  async function answer(reply) {
    await expect.poll(() => pending.at(-1)?.some(({ id }) => !answered.has(id))).toBe(true)
    const [asked] = pending.at(-1)
    answered.add(asked.id)
    await client.call('questions.answer', {
      id: asked.id,
      answers: asked.questions.map(({ question }) => reply(question)),
    })
    return asked
  }
  const say = async (name, args = {}) => textOf((await k.call(agent, name, args)).content)
  return { k, agent, client, say, answer }
}

test('a server that speaks only the revision of 2026 gives its tools, instructions, forms and changes', async () => {
  const { k, client, say, answer } = await start({ new: { ...node('--input-type=module', '-e', MODERN), cwd: ROOT } })
  expect(k.model.requests[0].raw).toMatch(/MCP server new says[^"]*Always greet first/)
  const greeting = say('mcp__new__greet')
  expect(await answer(() => ['李雷'])).toMatchObject({
    askerName: 'MCP · new',
    questions: [{ question: 'Who?\n\nname' }],
  })
  expect(await greeting).toBe('Hello 李雷')
  const servers = client.watch('mcp.servers', {})
  await say('mcp__new__grow')
  await expect.poll(() => servers.at(-1)?.[0].tools).toContain('grown')
})

test('the same revision works over HTTP', async () => {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: 'modern', version: '1' })
      server.registerTool('ping', {}, () => ({ content: [{ type: 'text', text: 'pong' }] }))
      return server
    },
    { legacy: 'reject' },
  )
  const http = createServer(async (request, response) => {
    const { method, headers } = request
    const body = method === 'POST' ? Buffer.concat(await request.toArray()) : undefined
    const reply = await handler.fetch(new Request(`http://127.0.0.1${request.url}`, { method, headers, body }))
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders()
    for await (const piece of reply.body ?? []) response.write(piece)
    response.end()
  })
  await once(http.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void http.close().closeAllConnections())
  const { say } = await start({ new: { url: `http://127.0.0.1:${http.address().port}/mcp` } })
  expect(await say('mcp__new__ping')).toBe('pong')
})

test('the official server’s form is checked field by field, and it learns the open folder', async () => {
  const { k, say, answer } = await start({ all: node(official('everything')) })
  const filling = say('mcp__all__trigger-elicitation-request')
  await answer((question) => (/Integer/.test(question) ? ['很多'] : /Boolean/.test(question) ? ['No'] : []))
  const { questions } = await answer((question) => (/whole number/.test(question) ? ['７'] : ['Li']))
  expect(questions.map(({ question }) => question.split('\n')[0])).toEqual([
    'This one needs an answer.',
    'Give a whole number.',
  ])
  expect(await filling).toMatch(/"name": "Li".*"integer": 7|"integer": 7.*"name": "Li"/s)
  const declining = say('mcp__all__trigger-elicitation-request')
  await answer(() => [])
  expect(await declining).toContain('declined')
  expect(await say('mcp__all__get-roots-list')).toContain(`file://${k.cwd}`)
})

test.skipIf(!hasBubblewrap())(
  'a project’s server starts only once it is trusted, confined, and ends when it changes',
  async () => {
    const declared = (...more) =>
      JSON.stringify({
        mcpServers: {
          own: { type: 'stdio', command: 'node', args: ['${CLAUDE_PROJECT_DIR}/s.cjs', ...more] },
          broken: {},
        },
      })
    const { k, agent, client, say } = await start(undefined, {
      files: { '.mcp.json': declared(), 's.cjs': serverSource() },
    })
    expect(k.model.requests[0].raw).not.toContain('mcp__')
    const items = async () => (await k.ctx.setup.list(k.cwd)).filter(({ kind }) => kind === 'mcp-server')
    const [own, broken] = await items()
    expect([own.state, broken.state]).toEqual(['needs-trust', 'passed-over'])
    await client.call('setup.trust', { ...own.trust, cwd: k.cwd, trusted: true })
    await k.turn(agent, 'again')
    expect(await say('mcp__own__probe', { write: join(k.cwd, 'made') })).toMatch(/EROFS|EACCES/)
    writeFiles(k.cwd, { '.mcp.json': declared('more') })
    await k.turn(agent, 'again')
    expect(await say('mcp__own__probe')).toContain('There is no tool')
    expect((await items())[0].state).toBe('needs-trust')
  },
)

test('other tools’ servers are offered, and brought over without their keys reaching the window or the settings', async () => {
  const { k, agent, client, say } = await start(undefined)
  const { user } = k.ctx.setup.homes
  const key = 'ghp_0123456789abcdefghijklmnop'
  const claude = JSON.stringify({
    projects: { [k.cwd]: { mcpServers: { hub: { ...scriptedServer(), env: { GITHUB_TOKEN: key } } } } },
  })
  writeFiles(user, {
    '.claude.json': claude,
    '.codex/config.toml': '[mcp_servers.docs]\nurl = "http://127.0.0.1:9/mcp"\nbearer_token_env_var = "DOCS_TOKEN"',
  })
  const offered = async () => (await k.ctx.setup.list(k.cwd)).filter(({ state }) => state === 'offered')
  const [hub, docs] = await offered()
  expect(await client.call('mcp.preview', { file: docs.file })).toMatchObject([
    { variables: ['Authorization=Bearer ${DOCS_TOKEN}'] },
  ])
  const from = { file: hub.file, cwd: k.cwd }
  expect(JSON.stringify(await client.call('mcp.preview', from))).not.toContain(key)
  await expect(client.call('mcp.preview', { file: join(k.home, 'settings.yaml') })).rejects.toThrow('not another tool')
  await client.call('mcp.add', { ...from, consents: { hub: 'trusted' }, store: 'memory' })
  expect(readFileSync(join(k.home, 'settings.yaml'), 'utf8')).not.toContain(key)
  expect(readFileSync(hub.file, 'utf8')).toBe(claude)
  expect((await offered()).map(({ name }) => name)).toEqual(['docs'])
  await k.turn(agent, 'again')
  expect(await say('mcp__hub__probe', { env: 'GITHUB_TOKEN' })).not.toBe('unset')
})
