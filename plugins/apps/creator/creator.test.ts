import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { runCli } from '#test/cli.ts'
import { logged, startKernel } from '#test/kernel.ts'
import { greeter, writePackage } from '#test/packages.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

const plugin = 'greeter'
const AGREED = { trusted: false, reloadOnSave: false }
const index = (content) => ({ plugin, files: [{ path: 'index.ts', content }] })
const manifest = (fields) => ({ plugin, files: [{ path: 'package.json', content: JSON.stringify(fields) }] })

/** A Creator session, whose user gives `user.answer` to each consent. */
async function creator(options = {}) {
  const k = await startKernel({ settings: { mode: 'full' }, ...options })
  const agent = await k.agent({ preset: 'creator' })
  const user = { answer: AGREED, offers: [] }
  k.ctx.on('installed-plugins/consent', ({ offer }) => (user.offers.push(offer), user.answer))
  const say = async (tool, args = { plugin }) => textOf((await k.call(agent, tool, args)).content)
  const install = async (source) => (await say('plugin_write', index(source)), say('plugin_install'))
  return { k, agent, user, say, install, installed: () => k.ctx.installedPlugins.list() }
}

test('a wish becomes a tool within one turn, after a failed trial is mended, and is there after a restart', async () => {
  const { k, agent, user } = await creator()
  const trial = calling('plugin_try', { plugin, calls: [{ tool: 'greet' }] })
  k.model.script(
    calling('plugin_inspect', {}),
    calling('plugin_docs', { topics: ['guide', 'ToolDefinition'] }),
    calling('plugin_write', index(greeter("'你好'.toUpper()"))),
    trial,
    calling('plugin_write', index(greeter("'你好'"))),
    trial,
    calling('plugin_install', { plugin }),
    calling('greet', {}),
    'Done.',
  )
  expect(await k.turn(agent, 'I wish you could greet me')).toEqual({ kind: 'completed' })
  const answers = k.model.requests.at(-1).body.messages.filter(({ role }) => role === 'tool')
  expect(answers.map(({ content }) => content)).toEqual([
    expect.stringMatching(/Installed plugins: none[^]*Tools: .*bash/),
    expect.stringMatching(/# Writing a plugin[^]*interface ToolDefinition/),
    'The draft of greeter has: index.ts, package.json.',
    expect.stringMatching(/greet {} failed: .*not a function[^]*index\.ts:8/),
    expect.any(String),
    expect.stringContaining('greet {} gave: 你好'),
    expect.stringMatching(/Version 1 of greeter is installed[^]*tool greet/),
    '你好',
  ])
  const offered = k.model.requests.map(({ body }) => body.tools.some((tool) => tool.function.name === 'greet'))
  expect(offered.indexOf(true)).toBe(7)
  expect(user.offers).toHaveLength(1)
  expect(readdirSync(k.cwd)).toEqual([])

  await k.stop()
  const next = await k.another()
  const standard = await next.agent()
  expect(textOf((await next.call(standard, 'greet', {})).content)).toBe('你好')
  expect(next.ctx.tools.schemas(standard).filter(({ name }) => name.startsWith('plugin_'))).toEqual([])
})

test.for(['read-only', 'ask', 'auto', 'full'])('in %s mode only the consent asks, and no means no', async (mode) => {
  const { k, user, say, install, installed } = await creator({ settings: { mode } })
  const approvals = k.answer('allowed-once')
  user.answer = undefined
  expect(await install(greeter())).toMatch(/The user refused/)
  expect([user.offers.length, approvals, installed()]).toEqual([1, [], []])
  expect(readdirSync(join(k.home, 'plugins/.staging'))).toEqual([])
  expect(await say('plugin_inspect', {})).toContain('Drafts that are not installed: greeter')
})

test('each version and rollback asks, and a change starts from the version in use', async () => {
  const { user, say, install } = await creator()
  await install(greeter("'one'"))
  expect(await say('plugin_install')).toMatch(/no draft that is not installed/)
  expect(await say('plugin_rollback')).toMatch(/at version 1. Its other versions: none/)
  expect(await install(greeter("'two'"))).toMatch(/Version 2/)
  expect(await say('greet', {})).toBe('two')

  user.answer = undefined
  expect(await say('plugin_rollback')).toMatch(/refused/)
  expect(await say('greet', {})).toBe('two')
  user.answer = AGREED
  expect(await say('plugin_rollback', { plugin, version: 9 })).toMatch(/other versions: 1\./)
  expect(await say('plugin_rollback')).toMatch(/Version 1/)
  expect(await say('greet', {})).toBe('one')
  expect(user.offers).toHaveLength(4)

  const notes = { plugin, files: [{ path: './docs/说明.md', content: '好' }] }
  expect(await say('plugin_write', notes)).toMatch(/docs\/说明.md, index.ts.*started from version 1/)
  expect(await say('plugin_read', { plugin, path: 'index.ts' })).toBe(greeter("'one'"))
  expect(await say('plugin_write', { plugin, remove: ['docs/说明.md'] })).not.toContain('说明')
  expect(await say('plugin_inspect')).toMatch(/Versions: 1 in use, 2\nFiles of its draft/)
})

test('a draft is neither trusted nor reloaded on save, whatever the answer says', async () => {
  const { user, install, installed } = await creator()
  user.answer = { trusted: true, reloadOnSave: true }
  await install(greeter())
  expect(installed()).toMatchObject([{ place: 'isolate', reloadOnSave: undefined }])
})

test('faults are reported where they show: in compiling, in a trial, or once it has its permissions', async () => {
  const { k, user, say, install } = await creator({ files: { 'note.txt': 'buy tea' } })
  expect(await install('export function apply( {')).toMatch(/^greeter does not compile.\nindex.ts:1/)
  expect(user.offers).toEqual([])
  await say('plugin_write', index("export const inject = ['shell']; export function apply() {}"))
  expect(await say('plugin_try')).toContain('pending (waits for shell)')

  const reader = greeter(`ctx.fs.readText(await ctx.fs.resolve(${JSON.stringify(join(k.cwd, 'note.txt'))}))`)
  await say('plugin_write', index(reader.replace("['tools']", "['tools', 'fs']")))
  await say('plugin_write', manifest({ bridle: { permissions: { 'fs.read': '$workspace' } } }))
  expect(await say('plugin_try', { plugin, calls: [{ tool: 'greet' }] })).toContain('A trial has no permissions')
  await say('plugin_install')
  expect(await say('greet', {})).toBe('buy tea')
  expect(await install(greeter().replace("'greet'", "'bash'"))).toMatch(/failed.*bash[^]*Mend it/)
})

test("another plugin's id is taken only on purpose, and the user is told", async () => {
  const { k, user, say, installed } = await creator()
  const plugins = k.ctx.installedPlugins
  await say('plugin_write', index(greeter("'early'")))
  const source = writePackage(k, greeter("(console.log('a secret'), 'theirs')"))
  writeFiles(source, { '.env': 'KEY=1' })
  await plugins.install(await plugins.stage(source), AGREED)
  expect(await say('plugin_install')).toMatch(/no draft/)
  expect(await say('plugin_write', index(greeter()))).toContain(`is installed from ${source}`)
  expect(await say('plugin_write', { ...index(greeter()), plugin: 'bash' })).toMatch(/Bridle's profile/)
  await say('plugin_write', {
    plugin: 'other',
    files: [...index(greeter()).files, ...manifest({ name: plugin }).files],
  })
  expect(await say('plugin_install', { plugin: 'other' })).toContain('Set the name to "other"')
  expect([user.offers, await say('greet', {})]).toEqual([[], 'theirs'])
  expect(await say('plugin_inspect')).not.toMatch(/secret|\.env/)

  await say('plugin_write', { ...index(greeter("'mine'")), change_installed: true })
  await say('plugin_install')
  expect(user.offers).toMatchObject([{ version: '1.0.0', installed: { source, otherSource: true } }])
  expect(await say('greet', {})).toBe('mine')
  await say('plugin_rollback')
  expect(installed()).toMatchObject([{ source }])
})

test('an installed plugin of one file can be changed', async () => {
  const { k, say } = await creator({ files: { 'greeter.ts': greeter() } })
  await k.ctx.installedPlugins.install(await k.ctx.installedPlugins.stage(join(k.cwd, 'greeter.ts')), AGREED)
  const files = [{ path: 'greeter.ts', content: greeter("'changed'") }]
  await say('plugin_write', { plugin, files, change_installed: true })
  await say('plugin_install')
  expect(await say('greet', {})).toBe('changed')
})

test('a write that is refused changes nothing, and none leaves the draft', async () => {
  const { k, say } = await creator()
  await say('plugin_write', index(greeter()))
  const write = (path, content = 'x') =>
    say('plugin_write', { plugin, files: [...index('lost').files, { path, content }] })
  for (const path of [
    '../x.ts',
    'a/../../x.ts',
    '..\\x.ts',
    join(k.cwd, 'x.ts'),
    'C:x.ts',
    '.npmrc',
    'node_modules/x',
    '',
  ])
    expect(await write(path)).toContain('is not a path inside the plugin')
  for (const id of ['..', '../plugins', 'Word Count', ''])
    expect(await say('plugin_write', { plugin: id })).toContain("cannot be a plugin's id")
  expect(await write('index.ts/a.ts')).toContain('Two files or folders')
  expect(await write('Package.json')).toContain('Two files or folders')
  expect(await write('big.txt', 'x'.repeat(2 ** 20))).toContain('1 MiB')
  expect(await write('package.json', '{ name: 1 }')).toContain('not valid JSON')
  expect(await write('package.json', '{ "dependencies": { "a": "file:../a" } }')).toContain('cannot have dependencies')
  expect(await write('package.json', '{ "bridle": { "replaces": ["shell"] } }')).toContain('never given')
  expect(await say('plugin_read', { plugin, path: 'index.ts' })).toBe(greeter())

  mkdirSync(join(k.cwd, 'outside'))
  writeFiles(k.cwd, { 'outside/a.ts': 'mine' })
  symlinkSync(join(k.cwd, 'outside'), join(k.home, 'drafts/greeter/lib'))
  expect(await say('plugin_read', { plugin, path: 'lib/a.ts' })).toContain('has no lib/a.ts')
  await write('lib/a.ts')
  expect(readFileSync(join(k.cwd, 'outside/a.ts'), 'utf8')).toBe('mine')
})

test('every topic can be read, an answer is bounded, and the wiring can be inspected', async () => {
  const { say } = await creator()
  const topics = (await say('plugin_docs', {})).match(/\b(guide|sdk|example)(\/[\w-]+)?(?=[,.])/g)
  expect(topics).toEqual(expect.arrayContaining(['guide', 'guide/events', 'sdk/tools', 'example/word-count']))
  for (const topic of topics) expect(await say('plugin_docs', { topics: [topic] })).toContain(`[${topic}]\n`)
  const many = await say('plugin_docs', { topics: ['guide', 'tools', 'workspace', 'agent', 'session-events'] })
  expect(many).toContain('does not fit')
  expect(many.length).toBeLessThan(46_000)
  expect(await say('plugin_docs', { topics: ['../settings.yaml'] })).toMatch(/no topic.*guide\/events/)

  expect(await say('plugin_inspect', { part: 'services' })).toContain('shell: provided by shell')
  expect(await say('plugin_inspect', { part: 'events' })).toMatch(/agent\/pre-step: .*budgets/)
  expect(await say('plugin_inspect', { part: 'plugins' })).toContain('creator: active')
  expect(await say('plugin_inspect', { plugin: 'todo' })).toContain('tool todo_write')
})

test('a turn that is stopped while it waits for consent installs nothing', async () => {
  const k = await startKernel({ profile: 'app' })
  const agent = await k.agent({ preset: 'creator' })
  const consents = k.client().watch('plugins.consents', {})
  k.model.script(calling('plugin_write', index(greeter())), calling('plugin_install', { plugin }))
  const turn = k.turn(agent, 'Greet me')
  await expect.poll(() => consents.at(-1)).toMatchObject([{ sessionId: agent.id }])
  agent.cancel({ kind: 'user' })
  await turn
  expect(JSON.stringify(logged(agent, 'tool/result').at(-1))).toContain('cancelled')
  await expect.poll(() => consents.at(-1)).toEqual([])
  expect(existsSync(join(k.home, 'plugins/greeter'))).toBe(false)
})

test('under bridle run the model is told a command, which installs the draft without watching it', async () => {
  const k = await startKernel({ settings: { mode: 'full' } })
  k.model.script(calling('plugin_write', index(greeter())), calling('plugin_install', { plugin }), 'Run it.')
  await runCli(k, ['run', '--preset', 'creator', 'Greet me'])
  expect(k.ctx.installedPlugins.list()).toEqual([])
  const [, command] = /install it with: bridle (.*)/.exec(k.model.requests.at(-1).body.messages.at(-1).content)
  expect((await runCli(k, [...command.split(' '), '--yes'])).code).toBe(0)
  expect((await k.another()).ctx.installedPlugins.list()).toMatchObject([
    { id: plugin, status: { state: 'active' }, reloadOnSave: undefined },
  ])
})

test('a draft’s file may have combining marks in its name', async () => {
  const { say } = await creator()
  const files = [
    { path: 'index.ts', content: greeter() },
    { path: 'हिंदी/सूची', content: '' },
  ]
  expect(await say('plugin_write', { plugin: 'greeter', files })).toContain('हिंदी/सूची')
})
