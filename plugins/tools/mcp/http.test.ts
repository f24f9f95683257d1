import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect, onTestFinished, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { official } from '#test/mcp.ts'

const load = (name, file) => import(new URL(file, pathToFileURL(official(name))).href)
const everything = async () => (await load('everything', 'server/index.js')).createServer().server
const clock = async () => (await load('basic-vanillajs', 'server.js')).createServer()

async function listen(handle) {
  const server = createServer(handle)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

/** An official server behind the official transport. Its own command would listen on every interface. */
function overHttp(make) {
  const sessions = new Map()
  async function handle(request, response) {
    const id = request.headers['mcp-session-id']
    if (id) return sessions.has(id) ? sessions.get(id).handleRequest(request, response) : response.writeHead(404).end()
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (made) => void sessions.set(made, transport),
    })
    await (await make()).connect(transport)
    await transport.handleRequest(request, response)
  }
  return Object.assign(handle, { sessions })
}

/** The file server speaks stdio alone, so its messages are relayed. */
function relayedFiles(folder) {
  async function connect(http) {
    const args = [official('filesystem'), folder]
    const stdio = new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' })
    onTestFinished(() => stdio.close())
    http.onmessage = (message) => void stdio.send(message)
    stdio.onmessage = (message) => void http.send(message)
    await stdio.start()
  }
  return overHttp(() => ({ connect }))
}

async function connected(k, mcpServers) {
  k.ctx.settings.set(['mcpServers'], mcpServers)
  k.model.otherwise('Done')
  const agent = await k.agent({ mode: 'full' })
  await k.turn(agent, 'go')
  const say = async (name, args = {}, signal) => textOf((await k.call(agent, name, args, signal)).content)
  return { agent, say }
}

test('the official servers work over HTTP, through a cancelled call and a lost session', async () => {
  const patch = [{ id: 'mcp', config: { maxListedTools: 100 } }]
  const k = await startKernel({ profile: 'app', patch, files: { '笔记.txt': '内容' }, env: { SERVICE_KEY: 'k-1' } })
  const all = overHttp(everything)
  const keys = new Set()
  let sse
  const { agent, say } = await connected(k, {
    all: {
      url: await listen((request, response) => keys.add(request.headers['x-key']) && all(request, response)),
      headers: { 'X-Key': '${SERVICE_KEY}' },
    },
    files: { type: 'http', url: await listen(relayedFiles(k.cwd)) },
    clock: { serverUrl: await listen(overHttp(clock)) },
    old: {
      url: await listen(async (request, response) => {
        if (request.url.startsWith('/messages')) return sse.handlePostMessage(request, response)
        if (request.method === 'POST') return response.writeHead(405).end()
        await (await everything()).connect((sse = new SSEServerTransport('/messages', response)))
      }),
    },
  })
  expect(logged(agent, 'mcp/unavailable')).toEqual([])
  expect(await say('mcp__old__echo', { message: 'SSE' })).toBe('Echo: SSE')
  expect(await say('mcp__files__read_text_file', { path: join(k.cwd, '笔记.txt') })).toBe('内容')
  await say('mcp__clock__get-time')
  expect(logged(agent, 'card/create')).toMatchObject([{ title: 'Get Time' }])

  const slow = say('mcp__all__trigger-long-running-operation', { duration: 2, steps: 1 }, AbortSignal.timeout(100))
  expect(await slow).toContain('cancelled')
  expect(await say('mcp__all__echo', { message: 'a' })).toBe('Echo: a')
  expect(all.sessions.size).toBe(1)
  all.sessions.clear()
  expect(await say('mcp__all__echo', { message: 'b' })).toContain('The MCP server all')
  expect(await say('mcp__all__echo', { message: 'c' })).toBe('Echo: c')
  expect([...keys]).toEqual(['k-1'])
})

test('a host that the policy denies is not contacted', async () => {
  const handle = vi.fn<ReturnType<typeof overHttp>>(overHttp(clock))
  const k = await startKernel({ policy: 'deny: [{ host: 127.0.0.1 }]' })
  const { agent } = await connected(k, { s: { url: await listen(handle) } })
  expect(logged(agent, 'mcp/unavailable')[0].reason).toContain('policy.yaml denies')
  expect(handle).not.toHaveBeenCalled()
})

test('a sign-in is begun by the user, kept out of the files, refreshed and ended', async () => {
  const mcp = overHttp(clock)
  const grants = []
  let valid, challenge
  const base = await listen(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, base)
    const json = (body, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    if (pathname === '/resource') return json({ resource: `${base}/mcp`, authorization_servers: [base] })
    if (pathname.includes('oauth-protected-resource')) return json({}, 404)
    if (pathname.startsWith('/.well-known')) {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${base}/${name}`,
      ])
      const supported = { response_types_supported: ['code'], code_challenge_methods_supported: ['S256'] }
      return json({ issuer: base, ...Object.fromEntries(endpoints), ...supported })
    }
    if (pathname === '/registration') return json({ ...JSON.parse(await text(request)), client_id: 'bridle' }, 201)
    if (pathname === '/authorization') {
      challenge = query.get('code_challenge')
      const location = `${query.get('redirect_uri')}?code=granted&state=${query.get('state')}`
      return response.writeHead(302, { location }).end()
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(await text(request))
      const proof = createHash('sha256').update(form.get('code_verifier') ?? '')
      if (form.get('refresh_token') !== 'renew' && proof.digest('base64url') !== challenge)
        return json({ error: 'invalid_grant' }, 400)
      valid = `access-${grants.push(form.get('grant_type'))}`
      return json({ access_token: valid, token_type: 'Bearer', refresh_token: 'renew' })
    }
    if (valid && request.headers.authorization === `Bearer ${valid}`) return mcp(request, response)
    response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${base}/resource"` }).end()
  })

  const k = await startKernel()
  const client = k.client()
  const servers = client.watch('mcp.servers', {})
  const reaches = (state) => vi.waitFor(() => expect(servers.at(-1)[0].state).toBe(state), 5000)
  const mcpServers = { s: { url: `${base}/mcp` } }
  const { agent, say } = await connected(k, mcpServers)
  await reaches('needs-sign-in')
  const page = await client.call('mcp.signIn', { name: 's' })
  const callback = new URL(page).searchParams.get('redirect_uri')
  expect((await fetch(`${callback}?code=granted&state=other`)).status).toBe(400)
  expect(await (await fetch(page)).text()).toContain('Signed in')
  await reaches('connected')

  valid = 'expired'
  await k.turn(agent, 'go')
  expect(await say('mcp__s__get-time')).toMatch(/^\d{4}-/)
  expect(grants).toEqual(['authorization_code', 'refresh_token'])
  expect(readFileSync(k.ctx.settings.file, 'utf8') + JSON.stringify(agent.session.events)).not.toContain('access-')
  // Another process is signed in too, if there is a keychain to tell it.
  const other = await connected(await k.another(), mcpServers)
  expect(logged(other.agent, 'mcp/unavailable')).toHaveLength((await k.ctx.credentials.keychain()).available ? 0 : 1)

  await client.call('mcp.signOut', { name: 's' })
  await reaches('needs-sign-in')
})
