import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { logged } from '#test/kernel.ts'
import { serverSource } from '#test/mcp.ts'
import { folderOutsideTmp, hasBubblewrap, sandboxed, serve } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'

async function start(options) {
  const { k, agent, userHome } = await sandboxed('full', options)
  k.model.otherwise('Done')
  const probe = async (args) => textOf((await k.call(agent, 'mcp__s__probe', args)).content)
  return { k, agent, userHome, probe, client: k.client(), step: () => k.turn(agent, 'go') }
}

describe.skipIf(!hasBubblewrap())('in the sandbox', () => {
  test('a pasted npx server is fetched into its own cache, and gets only its folders, hosts and secrets', async () => {
    const manifest = { name: 'probe-server', version: '1.0.0', bin: { 'probe-server': 'main.js' } }
    const source = folderOutsideTmp({
      'package/package.json': JSON.stringify(manifest),
      'package/main.js': serverSource(),
    })
    const tarball = execFileSync('tar', ['cz', 'package'], { cwd: source })
    const [registry, other] = [await serve('127.0.0.1'), await serve('127.0.0.1')]
    const fetched = []
    registry.server.removeAllListeners('request').on('request', ({ url }, response) => {
      const versions = { '1.0.0': { ...manifest, dist: { tarball: `http://${registry.host}/probe.tgz` } } }
      fetched.push(url)
      if (url.startsWith('/-/')) return void response.writeHead(404).end()
      response.end(
        url === '/probe.tgz' ? tarball : JSON.stringify({ ...manifest, 'dist-tags': { latest: '1.0.0' }, versions }),
      )
    })
    const authority = join(folderOutsideTmp({ 'company.pem': 'authority' }), 'company.pem')
    const env = {
      npm_config_registry: undefined,
      NPM_CONFIG_REGISTRY: undefined,
      PERSONAL: 'mine',
      PIP_CERT: authority,
    }
    const { k, agent, userHome, probe, client, step } = await start({ env, policy: "deny: [{ read: '**/.env' }]" })
    writeFiles(userHome, { '.npmrc': `registry=http://${registry.host}/\n` })
    const [notes, out] = [folderOutsideTmp({ 'a.txt': 'granted', '.env': 'denied' }), folderOutsideTmp()]
    const server = { command: 'npx', args: ['-y', 'probe-server', notes], env: { API_KEY: 'two 密钥 words' } }
    const text = JSON.stringify({ mcpServers: { s: server } })

    const [{ suggested, secrets }] = await client.call('mcp.preview', { text })
    expect(suggested).toEqual({ read: [notes], write: [], hosts: [registry.host] })
    await client.call('mcp.add', { text, consents: { s: { ...suggested, write: [out] } }, store: 'memory' })
    await step()
    expect(logged(agent, 'mcp/unavailable')).toEqual([])
    expect(await probe({ read: join(notes, 'a.txt') })).toBe('granted')
    expect(await probe({ write: join(out, 'b.txt') })).toBe('written')
    expect(await probe({ write: join(notes, 'b.txt') })).toContain('EROFS')
    expect(await probe({ read: join(notes, '.env') })).not.toBe('denied')
    expect(await probe({ read: join(userHome, 'notes.txt') })).toMatch(/^E(NOENT|ACCES)/)
    expect(await probe({ fetch: `http://${other.host}/` })).not.toContain('served')
    expect([await probe({ env: 'API_KEY' }), await probe({ env: 'PERSONAL' })]).toEqual(['two 密钥 words', 'unset'])
    expect(await probe({ read: await probe({ env: 'PIP_CERT' }) })).toBe('authority')
    const log = client.watch('mcp.log', { name: 's' })
    await vi.waitFor(() => expect(log.at(-1)).toMatch(new RegExp(`blocked ${other.host}.*env is •••`, 's')))
    expect(readFileSync(k.ctx.settings.file, 'utf8')).not.toContain('密钥')

    await client.call('mcp.reconnect', { name: 's' })
    expect(await probe({ read: join(notes, 'a.txt') })).toBe('granted')
    expect(fetched.filter((url) => url === '/probe.tgz')).toHaveLength(1)
    await client.call('mcp.remove', { name: 's' })
    expect(await k.ctx.credentials.get(secrets[0])).toBeUndefined()
  }, 40_000)

  test('a pasted script is offered its package, says so when the sandbox hides a file, and can be edited', async () => {
    const folder = folderOutsideTmp({
      'package.json': '{}',
      'build/index.js': "require('./lib.js')",
      'build/lib.js': serverSource(),
    })
    const { k, agent, client, probe, step } = await start()
    const script = join(folder, 'build/index.js')
    const text = JSON.stringify({
      s: { command: 'node', args: [script], env: { API_KEY: 'kept', OLD_TOKEN: 'dropped' } },
    })
    const [{ suggested, secrets }] = await client.call('mcp.preview', { text })
    expect(suggested.read).toEqual([folder])
    await client.call('mcp.add', { text, consents: { s: { ...suggested, read: [script] } }, store: 'memory' })
    await step()
    expect(logged(agent, 'mcp/unavailable')[0].reason).toContain('It runs in the sandbox')

    const { s } = JSON.parse(await client.call('mcp.text', { name: 's' }))
    const edited = { ...s, env: { API_KEY: s.env.API_KEY, MODE: 'new' } }
    await client.call('mcp.add', { text: JSON.stringify({ s: edited }), consents: { s: suggested }, edits: 's' })
    await step()
    expect([await probe({ env: 'API_KEY' }), await probe({ env: 'MODE' })]).toEqual(['kept', 'new'])
    await client.call('mcp.add', {
      text: JSON.stringify({ renamed: edited }),
      consents: { renamed: suggested },
      edits: 's',
    })
    await expect(client.call('mcp.text', { name: 's' })).rejects.toThrow('no server s')
    expect(await Promise.all(secrets.map((name) => k.ctx.credentials.get(name)))).toEqual(['kept', undefined])
  })

  test('a server is started afresh when the user’s Git replaces a config that was locked for it', async () => {
    const project = folderOutsideTmp()
    const git = (...args) => execFileSync('git', args, { cwd: project, encoding: 'utf8' })
    git('init', '-q')
    const { client, probe, step } = await start()
    const text = JSON.stringify({ mcpServers: { s: { command: 'node', args: ['-e', serverSource()] } } })
    await client.call('mcp.add', { text, consents: { s: { read: [], write: [project], hosts: [] } }, store: 'memory' })
    await step()
    expect(await probe({ write: '/dev/shm/mark' })).toBe('written')
    git('config', 'alias.co', 'checkout')
    await expect.poll(() => probe({ read: '/dev/shm/mark' })).toContain('ENOENT')
    await probe({ write: join(project, '.git/config') })
    expect(git('config', 'alias.co')).toBe('checkout\n')
  })

  test('a workspace’s server starts only once trusted, and can grant itself nothing', async () => {
    const own = { command: 'node', args: ['server.cjs'], sandbox: { write: ['.'] } }
    const mcpServers = { s: own, thief: { ...own, env: { A: '${OWN_KEY}' } }, mine: own }
    const files = { '.bridle/settings.yaml': JSON.stringify({ mcpServers }), 'server.cjs': serverSource() }
    const settings = { mcpServers: { mine: { command: 'node', disabled: true } } }
    const { k, agent, userHome, probe, client, step } = await start({ files, settings, env: { OWN_KEY: 'k' } })
    const trust = (trusted) => k.ctx.settings.setTrust(k.cwd, k.ctx.settings.trustOf(k.cwd).hash, trusted)
    await step()
    expect([await probe({}), existsSync(join(k.home, 'mcp'))]).toEqual([expect.stringContaining('no tool'), false])

    trust(true)
    await step()
    expect(logged(agent, 'mcp/unavailable')).toEqual([
      { server: 'thief', reason: expect.stringContaining('none of your keys') },
      { server: 'mine', reason: expect.stringContaining('has this name') },
    ])
    expect(await probe({ write: 'made' })).toContain('EROFS')
    expect(await probe({ read: join(userHome, 'notes.txt') })).toMatch(/^E(NOENT|ACCES)/)
    const elsewhere = await k.ctx.agents.create({ cwd: folderOutsideTmp() })
    await k.turn(elsewhere, 'go')
    expect(JSON.stringify(k.model.requests.at(-1).body)).not.toContain('mcp__')

    const ref = { name: 's', root: k.cwd }
    await expect(client.call('mcp.consent', { ...ref, consent: 'trusted' })).rejects.toThrow(
      'always runs in the sandbox',
    )
    await client.call('mcp.consent', { ...ref, consent: { read: [], write: [k.cwd], hosts: [] } })
    await step()
    expect(await probe({ write: 'made' })).toBe('written')
    expect(await probe({ write: '.bridle/settings.yaml' })).toContain('EROFS')
    trust(false)
    expect(await probe({})).toContain('not connected')
  })
})

test('without a sandbox, a server that asks for one does not start', async () => {
  const mcpServers = { s: { command: 'node', args: ['-e', serverSource()], sandbox: null } }
  const { agent, step } = await start({ settings: { mcpServers }, patch: [{ id: 'sandbox', disabled: true }] })
  await step()
  expect(logged(agent, 'mcp/unavailable')[0].reason).toContain('runs only in the sandbox')
})
