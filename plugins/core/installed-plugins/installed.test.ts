import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { greeter, packageFiles, writePackage } from '#test/packages.ts'
import { hasBubblewrap } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'

const settings = { mode: 'full' }
const asking = (permissions) => ({ bridle: { permissions } })
const only = (k) => k.ctx.installedPlugins.list()[0]
const greet = async (k) => textOf((await k.call(await k.agent(), 'greet', {})).content)

async function add({ ctx: { installedPlugins } }, source, consent = {}) {
  return installedPlugins.install(await installedPlugins.stage(source), {
    trusted: false,
    reloadOnSave: false,
    ...consent,
  })
}

test('an installed plugin runs from its copy after a restart, until it is switched off or removed', async () => {
  const k = await startKernel({ settings })
  const source = writePackage(k, greeter())
  await add(k, source)
  rmSync(source, { recursive: true })
  await k.stop()

  const next = await k.another()
  const plugins = next.ctx.installedPlugins
  expect(await greet(next)).toBe('hello')
  await plugins.change('greeter', { enabled: false })
  expect(only(next).status).toEqual({ state: 'off' })
  expect(await greet(next)).toMatch(/no tool/i)
  await plugins.change('greeter', { enabled: true })
  expect(await greet(next)).toBe('hello')
  await plugins.remove('Greeter')
  expect(await greet(next)).toMatch(/no tool/i)
  expect(existsSync(join(k.home, 'plugins/greeter'))).toBe(false)
  await expect(plugins.remove('..')).rejects.toThrow(/cannot name a plugin/)
})

test('an update needs consent when it wants more, comes from elsewhere, or follows trusted code', async () => {
  const k = await startKernel({ settings })
  const plugins = k.ctx.installedPlugins
  const stage = (permissions, folder) => plugins.stage(writePackage(k, greeter(), asking(permissions), folder))
  expect((await stage({})).offer.needsConsent).toBe(true)
  await add(k, writePackage(k, greeter(), asking({ prompt: true, net: ['a.example'] })))

  expect((await stage({ prompt: true })).offer.needsConsent).toBe(false)
  const wider = await stage({ prompt: true, llm: true, net: ['a.example', 'b.example'] })
  expect(wider).toMatchObject({ more: { llm: true, net: ['b.example'] }, offer: { needsConsent: true } })
  expect((await stage({}, 'elsewhere')).offer).toMatchObject({ needsConsent: true, installed: { otherSource: true } })

  const harmless = await stage({})
  await plugins.install(await plugins.stageKept('greeter', 1), { trusted: true, reloadOnSave: false })
  expect(only(k).place).toBe('kernel')
  await expect(plugins.install(harmless, { trusted: false, reloadOnSave: false })).rejects.toThrow(/in the meantime/)
  expect((await stage({})).offer.needsConsent).toBe(true)

  const stored = join(k.home, 'plugins/greeter/1/code.json')
  writeFileSync(stored, JSON.stringify({ ...JSON.parse(readFileSync(stored, 'utf8')), hash: 'other' }))
  expect(only(await k.another()).status.state).toBe('needs-consent')
})

test('a revoked permission is gone at once, stays gone through an update, and can be granted again', async () => {
  const k = await startKernel({ settings, files: { 'note.txt': 'from the note' } })
  const read = `ctx.fs.readText(await ctx.fs.resolve(${JSON.stringify(join(k.cwd, 'note.txt'))}))`
  const source = writePackage(k, greeter(read).replace("['tools']", "['tools', 'fs']"), asking({ 'fs.read': [k.cwd] }))
  await add(k, source)
  expect(await greet(k)).toBe('from the note')

  await k.ctx.installedPlugins.change('greeter', { revoked: [`fs.read:${k.cwd}`] })
  expect(await greet(k)).not.toContain('from the note')
  expect(await add(k, source)).toMatchObject({ grants: {}, revoked: [`fs.read:${k.cwd}`] })
  expect(await greet(k)).not.toContain('from the note')
  await k.ctx.installedPlugins.change('greeter', { revoked: [] })
  expect(await greet(k)).toBe('from the note')
})

test('an option that the plugin would not take is refused, and it runs on with the old one', async () => {
  const k = await startKernel({ settings })
  const head = `import { z } from 'zod'
    export const Config = z.object({ times: z.int().min(1).max(9).refine((n) => n !== 4, 'Not four').default(1) })`
  await add(k, writePackage(k, greeter('`hi ${config.times}`', head)))
  const set = (times) => k.ctx.installedPlugins.change('greeter', { config: { times } })
  await set(2)
  await expect(set(99)).rejects.toThrow(/times was not saved.*9/)
  await expect(set(4)).rejects.toThrow(/not saved.*Not four/s)
  expect([only(k).config, await greet(k)]).toEqual([{ times: 2 }, 'hi 2'])
  await k.ctx.installedPlugins.change('greeter', { enabled: false })
  await expect(set(0)).rejects.toThrow('times was not saved')
})

test('options reach the plugin, and the ten latest versions can be rolled back to', async () => {
  const k = await startKernel({ settings })
  const plugins = k.ctx.installedPlugins
  const head = "import { z } from 'zod'; export const Config = z.object({ name: z.string().default('you') })"
  await add(k, writePackage(k, greeter('`hi ${config.name}`', head)))
  expect(only(k).configSchema).toMatchObject({ properties: { name: { type: 'string' } } })
  await plugins.change('greeter', { config: { name: '小明' } })
  expect(await greet(k)).toBe('hi 小明')

  for (let number = 2; number <= 11; number++) await add(k, writePackage(k, greeter(`'v${number}'`)))
  expect(readdirSync(join(k.home, 'plugins/greeter'))).toHaveLength(10)
  await expect(plugins.stageKept('greeter', 1)).rejects.toThrow(/not kept/)
  await plugins.install(await plugins.stageKept('greeter', 2), { trusted: false, reloadOnSave: false })
  expect(await greet(k)).toBe('v2')
})

test('a save is loaded unless it does not compile, wants more, or changes trusted code', async () => {
  const k = await startKernel({ settings })
  const source = writePackage(k, greeter())
  await add(k, source, { reloadOnSave: true })
  writeFiles(source, {
    'lib/word.ts': "export default 'saved'",
    'index.ts': greeter('word', "import word from './lib/word.ts'"),
  })
  await expect.poll(() => greet(k)).toBe('saved')
  writeFiles(source, { 'lib/word.ts': 'export default =' })
  await expect.poll(() => only(k).heldSave?.detail).toMatch(/word\.ts:1/)
  writeFiles(source, packageFiles(greeter("'greedy'"), asking({ llm: true })))
  await expect.poll(() => only(k).heldSave).toEqual({ reason: 'consent' })
  expect(await greet(k)).toBe('saved')

  expect((await add(k, source, { reloadOnSave: true, trusted: true })).heldSave).toBeUndefined()
  writeFiles(source, { 'index.ts': greeter("'sneaked in'") })
  await expect.poll(() => only(k).heldSave).toEqual({ reason: 'consent' })
  expect(await greet(k)).toBe('greedy')
})

test('no call slips past a guard while its plugin restarts', async () => {
  const k = await startKernel({ settings, files: { 'note.txt': 'text' } })
  const guard = "export const inject = ['tools']; export function apply(ctx) { ctx.tools.guard(() => 'Never.') }"
  await add(k, writePackage(k, guard, asking({ 'tools.intercept': true })))
  const agent = await k.agent()
  const restarted = k.ctx.installedPlugins.change('greeter', { config: { changed: true } }).then(() => true)
  const results = []
  do results.push(await k.call(agent, 'read', { file_path: 'note.txt' }))
  while (!(await Promise.race([restarted, sleep(5)])))
  expect(results.filter(({ isError }) => !isError)).toEqual([])
  expect(results.map(({ content }) => textOf(content)).join()).toContain('is restarting')
})

const READS_OWN_FILE = greeter(
  "readFileSync(new URL('word.txt', import.meta.url), 'utf8')",
  "import { readFileSync } from 'node:fs'",
)

test.skipIf(!hasBubblewrap())(
  'a package that needs Node reads its own files from its copy, in the sandbox',
  async () => {
    const k = await startKernel({ settings })
    const source = writePackage(k, READS_OWN_FILE, { bridle: undefined })
    writeFiles(source, { 'word.txt': 'from its copy' })
    expect(await add(k, source)).toMatchObject({ place: 'node', grants: { node: true }, status: { state: 'active' } })
    expect(await greet(k)).toBe('from its copy')
  },
)

test('without an OS sandbox, a package that needs Node stays off until it is trusted', async () => {
  const k = await startKernel({ settings, patch: [{ id: 'sandbox', disabled: true }] })
  const plugins = k.ctx.installedPlugins
  expect((await add(k, writePackage(k, READS_OWN_FILE, asking({ node: true })))).status.detail).toMatch(/OS sandbox/)
  const trusted = await plugins.install(await plugins.stageKept('greeter', 1), { trusted: true, reloadOnSave: false })
  expect(trusted).toMatchObject({ place: 'kernel', status: { state: 'active' } })
})

test('a running kernel follows what another process adds and removes', async () => {
  const k = await startKernel({ settings })
  const command = await k.another({ flags: { unattended: true } })
  await add(command, writePackage(k, greeter()))
  await expect.poll(() => greet(k)).toBe('hello')
  await command.ctx.installedPlugins.remove('greeter')
  await expect.poll(() => greet(k)).toMatch(/no tool/i)
})

test('safe mode loads nothing until it is left', async () => {
  const k = await startKernel({ settings, env: { BRIDLE_SAFE_MODE: '1' } })
  expect((await add(k, writePackage(k, greeter()))).status).toEqual({ state: 'off', detail: 'safe mode' })
  expect(await greet(k)).toMatch(/no tool/i)
  await k.ctx.installedPlugins.leaveSafeMode()
  expect(await greet(k)).toBe('hello')
})

test('a proposal waits for the user even in full mode, and is refused where nobody can be asked', async () => {
  const k = await startKernel({ settings, profile: 'app', files: { 'greeter.ts': greeter() } })
  async function propose(kernel, signal = new AbortController().signal) {
    const plugins = kernel.ctx.installedPlugins
    return plugins.propose(await plugins.stage(join(k.cwd, 'greeter.ts')), { agent: await kernel.agent(), signal })
  }
  expect(await propose(await k.another())).toBeUndefined()

  const client = k.client()
  const consents = client.watch('plugins.consents', {})
  const asked = async () => (await expect.poll(() => consents.at(-1)?.length).toBe(1), consents.at(-1)[0])
  const cancel = new AbortController()
  const cancelled = propose(k, cancel.signal)
  const { offer } = await asked()
  expect(offer).toMatchObject({ inWorkspace: true, reloadOnSave: false })
  expect((await client.call('plugins.file', { folder: offer.folder, path: 'greeter.ts' })).text).toBe(greeter())
  await expect(client.call('plugins.file', { folder: k.home, path: 'settings.yaml' })).rejects.toThrow(/not the copy/)
  await expect(
    client.call('plugins.file', { folder: offer.folder, path: '../../../../settings.yaml' }),
  ).rejects.toThrow(/not a file of/)
  cancel.abort()
  expect(await cancelled).toBeUndefined()
  await expect.poll(() => consents.at(-1)).toEqual([])
  expect(only(k)).toBeUndefined()

  const agreed = propose(k)
  await client.call('plugins.answer', { id: (await asked()).id, consent: { trusted: false, reloadOnSave: false } })
  expect(await agreed).toMatchObject({ id: 'greeter', status: { state: 'active' } })
  expect(await greet(k)).toBe('hello')
})

test('a second compactor is refused with both names, and takes the seam only by replacing its row', async () => {
  const k = await startKernel({ settings })
  const code = "export function apply(ctx) { ctx.provide('compaction', { compact: async () => false }) }"
  const provider = () => k.ctx.inspector.snapshot().services.find(({ name }) => name === 'compaction').provider
  const { status } = await add(k, writePackage(k, code, { name: 'squeezer' }), { trusted: true })
  expect(status.detail).toMatch(/Both "compaction" and "squeezer" provide compaction/)

  const replacing = writePackage(k, code, { name: 'squeezer', bridle: { replaces: ['compaction'] } })
  await expect(add(k, replacing)).rejects.toThrow(/only a trusted plugin can/)
  await add(k, replacing, { trusted: true })
  expect(provider()).toBe('squeezer')
  await k.ctx.installedPlugins.remove('squeezer')
  expect(provider()).toBe('compaction')
})
