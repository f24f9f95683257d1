import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { strToU8, zipSync } from 'fflate'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { serverSource } from '#test/mcp.ts'
import { greeter, packageFiles } from '#test/packages.ts'
import { hasBubblewrap } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'
import { cast, delegation } from '#test/subagents.ts'

const skill = (body = 'Body') => `---\ndescription: Does it\n---\n${body}\n`
const hook = (command) => JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command }] }] } })
const AGREED = { trusted: false, reloadOnSave: false }

async function setUp(env) {
  const k = await startKernel({ env, flags: { unattended: true }, settings: { mode: 'auto' } })
  k.model.otherwise('Done')
  const plugins = k.ctx.installedPlugins
  function folder(name, files) {
    writeFiles(join(k.home, '..', name), files)
    return join(k.home, '..', name)
  }
  function repository(name, files) {
    const cwd = folder(name, files)
    const git = (...args) => execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@t', ...args], { cwd })
    git('init', '-q')
    git('add', '-A')
    git('commit', '-qm', 'Change')
    return { url: pathToFileURL(cwd).href, sha: String(git('rev-parse', 'HEAD')).trim() }
  }
  const add = async (source) => plugins.install(await plugins.stage(source), AGREED)
  return { k, plugins, folder, repository, add }
}

const KIT = {
  '.claude-plugin/plugin.json': '{"name": "kit", "version": "1.0.0", "lspServers": {"go": {}}}',
  'package.json': '{"main": "for-another-tool.js", "dependencies": {"never-fetched": "1"}}',
  'skills/count/SKILL.md': skill('Run ${CLAUDE_PLUGIN_ROOT}/shared/count.sh'),
  'shared/count.sh': 'echo counted; touch "$0.changed"',
  'commands/git/ship.md': 'Ship $ARGUMENTS',
  'agents/critic.md': skill(),
  'hooks/hooks.json': hook('sh "${CLAUDE_PLUGIN_ROOT}/hooks/start.sh"'),
  'hooks/start.sh': 'echo kept > "$CLAUDE_PLUGIN_DATA/note"; echo From the hook',
}

test('consent names all that a Claude Code plugin has, and an update asks again only if what it runs changes', async () => {
  const { k, plugins, folder, add } = await setUp()
  const server = { db: { command: 'npx', args: ['db', 'two words'], env: { NODE_OPTIONS: '-r x' } } }
  const source = folder('kit', { ...KIT, '.mcp.json': JSON.stringify(server) })
  symlinkSync(k.cwd, join(source, 'out'))
  expect((await plugins.stage(source)).offer.collection).toEqual({
    skills: ['count'],
    commands: ['git:ship'],
    agents: ['critic'],
    hooks: ['SessionStart: sh "${CLAUDE_PLUGIN_ROOT}/hooks/start.sh"'],
    servers: ['db: npx db "two words" [env: {"NODE_OPTIONS":"-r x"}]'],
    unused: ['LSP servers', 'its links (out)'],
  })
  expect(k.ctx.collections.list()).toEqual([])
  await expect(plugins.install(await plugins.stage(source), { ...AGREED, trusted: true })).rejects.toThrow('no code')

  folder('kit', { '.mcp.json': '{}' })
  await add(source)
  const asks = async (files) => (await plugins.stage(folder('kit', files))).offer.needsConsent
  expect(await asks({ 'skills/more/SKILL.md': skill() })).toBe(false)
  expect(await asks({ 'hooks/hooks.json': hook('other') })).toBe(true)
  expect(await asks({ 'hooks/hooks.json': KIT['hooks/hooks.json'], '.mcp.json': JSON.stringify(server) })).toBe(true)
})

test.skipIf(!hasBubblewrap())('its hook, command and script work, until it is off or removed', async () => {
  const { k, plugins, repository, add } = await setUp()
  let changes = 0
  k.ctx.on('setup/changed', () => void changes++)
  await add(join(fileURLToPath(repository('kit', KIT).url), '.git'))
  const [{ root, data }] = k.ctx.collections.list()
  const agent = await k.agent()
  await k.turn(agent, '/ship v2')
  for (const text of ['From the hook', 'Ship v2', '- kit:count: Does it'])
    expect(k.model.requests[0].raw).toContain(text)
  expect(readFileSync(join(data, 'note'), 'utf8')).toBe('kept\n')
  const call = async (name, args) => textOf((await k.call(agent, name, args)).content)
  const [, script] = /Run (.*)/.exec(await call('skill', { name: 'count' }))
  expect(await call('read', { file_path: script })).toContain('echo counted')
  expect(await call('bash', { command: `sh ${script}` })).toMatch(/^counted/)
  expect(existsSync(`${script}.changed`)).toBe(false)

  expect((await k.another({ flags: { safeMode: true } })).ctx.collections.list()).toEqual([])
  await plugins.change('kit', { enabled: false })
  await k.turn(await k.agent(), 'Go')
  expect(k.model.requests[1].raw).not.toMatch(/From the hook|kit:count/)
  await plugins.remove('kit')
  expect([changes, existsSync(root), existsSync(data)]).toEqual([2, false, false])
})

test.skipIf(!hasBubblewrap())('its server starts confined, and its subagent has its own name and paths', async () => {
  const { k, folder, add } = await setUp()
  await add(
    folder('kit', {
      '.claude-plugin/plugin.json': '{"name": "kit"}',
      '.mcp.json': JSON.stringify({ db: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/db.cjs'] } }),
      'db.cjs': serverSource(),
      'rules.md': 'Be strict',
      'agents/critic.md': skill('Follow ${CLAUDE_PLUGIN_ROOT}/rules.md'),
    }),
  )
  writeFiles(k.cwd, { '.claude/agents/critic.md': skill('The project’s own') })
  const [{ root }] = k.ctx.collections.list()
  const heard = cast(k.model, {
    parent: [{ calls: [delegation('child', { subagent_type: 'kit:critic' })] }, 'Done'],
    child: [{ calls: [{ name: 'read', args: { file_path: join(root, 'rules.md') } }] }, 'Fine'],
  })
  const agent = await k.agent()
  await k.turn(agent, 'Go')
  expect(heard.child[0]).toContain(`Follow ${root}/rules.md`)
  expect(heard.child[1]).toContain('Be strict')
  writeFiles(k.cwd, { 'mine.txt': 'Mine' })
  k.answer('allowed-once')
  const read = async (...path) => textOf((await k.call(agent, 'mcp__db__probe', { read: join(...path) })).content)
  expect(await read(root, 'rules.md')).toContain('Be strict')
  expect(await read(k.cwd, 'mine.txt')).toContain('ENOENT')
})

test.skipIf(!hasBubblewrap())(
  'its server gets the variables that its options name, and is passed over without',
  async () => {
    const { k, plugins, folder, add } = await setUp({ DB_TOKEN: 'given', DB_HOST: 'near', OTHER: 'kept' })
    const env = { HOST: '${DB_HOST}', TOKEN: '${user_config.token}', MORE: '${OTHER:-none}' }
    const db = { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/db.cjs'], env }
    const manifest = { name: 'x', userConfig: { token: { sensitive: true } }, mcpServers: { db } }
    await add(folder('x', { '.claude-plugin/plugin.json': JSON.stringify(manifest), 'db.cjs': serverSource() }))
    writeFiles(k.cwd, { '.mcp.json': JSON.stringify({ ours: { command: 'db', env } }) })
    expect(await k.ctx.setup.list(k.cwd)).toMatchObject([
      { name: 'ours', state: 'passed-over', reason: expect.stringContaining('Add it to your own settings') },
      { name: 'db', state: 'passed-over', reason: expect.stringContaining("plugin set x DB_HOST='${DB_HOST}'") },
    ])
    await plugins.change('x', { config: { token: '${DB_TOKEN}', DB_HOST: '${DB_HOST}' } })
    const agent = await k.agent()
    await k.turn(agent, 'Go')
    k.answer('allowed-once')
    for (const [name, value] of Object.entries({ HOST: 'near', TOKEN: '[secret:DB_TOKEN]', MORE: 'none' }))
      expect(textOf((await k.call(agent, 'mcp__db__probe', { env: name })).content)).toContain(value)
  },
)

test('a bare repository, one skill and a Codex plugin are collections, and a plugin with skills beside its code is not', async () => {
  const { folder, add } = await setUp()
  const kinds = []
  for (const [name, files] of Object.entries({
    'acme/skills': { 'writing/tidy/SKILL.md': skill(), 'package.json': '{"main": "index.js"}' },
    lone: { 'SKILL.md': skill(), 'agents/grader.md': 'Material' },
    codex: { '.codex-plugin/plugin.json': '{"name": "memory", "skills": "./mine"}', 'mine/a/SKILL.md': skill() },
    code: { ...packageFiles(greeter()), 'skills/a/SKILL.md': skill() },
  })) {
    const { id, place, collection } = await add(folder(name, files))
    kinds.push([id, place, collection && [...collection.skills, ...collection.agents]])
  }
  expect(kinds).toEqual([
    ['acme-skills', 'files', ['tidy']],
    ['lone', 'files', ['SKILL.md']],
    ['memory', 'files', ['a']],
    ['greeter', 'isolate', undefined],
  ])
})

test.each([
  ['{"name": "x", "skills": "../.."}', 'outside its folder'],
  ['{"name": "x", "hooks": "/etc/hooks.json"}', 'outside its folder'],
  ['{"name": ', 'not a valid JSON object'],
  ['{"name": "x", "outputStyles": "./s"}', 'Bridle does not use: output styles'],
])('the manifest %s is refused', async (manifest, reason) => {
  const { plugins, folder } = await setUp()
  await expect(plugins.stage(folder('x', { '.claude-plugin/plugin.json': manifest }))).rejects.toThrow(reason)
})

test('a collection’s servers wait for its required options, and a secret is not stored', async () => {
  const { k, plugins, folder, add } = await setUp()
  const userConfig = {
    who: { type: 'string', required: true },
    token: { type: 'string', sensitive: true },
    end: { default: '; ls' },
  }
  const manifest = { name: 'x', userConfig, hooks: JSON.parse(hook('echo ${user_config.who}${user_config.end}')) }
  const { status, collection } = await add(folder('x', { '.claude-plugin/plugin.json': JSON.stringify(manifest) }))
  expect(collection.hooks[0]).toContain('[user_config.end: ; ls]')
  expect([status.state, k.ctx.collections.list()[0].hooks]).toEqual(['pending', []])
  await expect(plugins.change('x', { config: { token: 'abc' } })).rejects.toThrow('is a secret')
  await plugins.change('x', { config: { who: 'me' } })
  expect(JSON.stringify(k.ctx.collections.list()[0].hooks)).toContain('echo me; ls')
})

test('a marketplace’s plugins come from its folders, git and archives, and an update fetches the marketplace first', async () => {
  const { plugins, repository, add } = await setUp()
  const zip = Buffer.from(zipSync({ 'wrap/skills/zipped/SKILL.md': strToU8(skill()) }))
  const server = createServer(({ url }, response) => response.end(url === '/a.zip' ? zip : list)).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const host = `http://127.0.0.1:${server.address().port}`
  const pinned = repository('far', { 'sub/skills/old/SKILL.md': skill() })
  repository('far', { 'sub/skills/new/SKILL.md': skill() })
  const archive = { source: 'archive', url: `${host}/a.zip` }
  const list = JSON.stringify({
    name: 'shop',
    metadata: { pluginRoot: './plugins' },
    plugins: [
      { name: 'shop', source: 'near' },
      { name: 'picked', source: './', strict: false, skills: ['./skills/a'] },
      { name: 'far', source: { source: 'git-subdir', ...pinned, path: 'sub' } },
      { name: 'zip', source: { ...archive, sha256: createHash('sha256').update(zip).digest('hex') } },
      { name: 'forged', source: { ...archive, sha256: '00' } },
      { name: 'escape', source: '../..' },
      { name: 'program', source: { source: 'command', command: 'make' } },
      { name: 'transport', source: { source: 'url', url: 'ext::true' } },
    ],
  })
  const files = {
    'skills/a/SKILL.md': skill(),
    'skills/b/SKILL.md': skill(),
    'plugins/near/skills/c/SKILL.md': skill(),
  }
  const { url } = repository('shop', { '.claude-plugin/marketplace.json': list, ...files })
  expect(await add(`git+${url}`)).toMatchObject({ id: '@shop', marketplace: { size: 8 } })
  const skillsOf = async (name) => (await add(`${name}@shop`)).collection.skills
  for (const [name, only] of Object.entries({ shop: 'c', picked: 'a', far: 'old', zip: 'zipped' }))
    expect(await skillsOf(name)).toEqual([only])
  for (const [name, reason] of Object.entries({ forged: 'checksum', escape: 'outside', none: 'has no plugin' }))
    await expect(skillsOf(name)).rejects.toThrow(reason)
  const entries = await plugins.entries()
  expect(entries.flatMap(({ installed }) => installed ?? [])).toEqual(['shop', 'picked', 'far', 'zip'])
  expect(entries.filter(({ fault }) => fault).map(({ name }) => name)).toEqual(['program', 'transport'])

  expect((await plugins.stage('far@shop')).offer.source).toBe(`far@shop (${pinned.url})`)

  symlinkSync('../../../skills/a', join(fileURLToPath(url), 'plugins/near/skills/linked'))
  repository('shop', { 'plugins/near/skills/d/SKILL.md': skill() })
  expect((await add('shop@shop')).collection).toMatchObject({
    skills: ['c', 'd'],
    unused: ['its links (skills/linked)'],
  })
  await plugins.remove('@shop')
  await expect(skillsOf('shop')).rejects.toThrow('was removed')
  await add(`${host}/marketplace.json`)
  await expect(skillsOf('far')).rejects.toThrow('cannot name a repository on this machine')
})
