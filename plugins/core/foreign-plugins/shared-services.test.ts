import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { dshPackage, loadPlugin, pluginFolder } from '#test/plugins.ts'
import { hasBubblewrap } from '../../../e2e/launch/machine.ts'

const PROVIDER = `import { Service } from '@deepseek-ai/cordis'
  export default class extends Service {
    static inject = ['fs']
    constructor(ctx) { super(ctx, 'notebook') }
    async keep(text, { file = 'notes.txt' } = {}) {
      await this.ctx.fs.writeText(await this.ctx.fs.resolve(file), text)
      return { kept: text.length }
    }
    wait({ signal }) { return signal.aborted ? 'Aborted' : new Promise((done) => signal.addEventListener('abort', () => done('Aborted'))) }
  }`
const USER = `export const inject = ['tools', 'notebook']
  export function apply(ctx) {
    const tool = (name, execute) => ctx.tools.register({ name, description: '', parameters: { type: 'object' }, execute })
    tool('note', ({ text }) => ctx.notebook.keep(text, undefined))
    tool('pass', (_, { agent }) => ctx.notebook.keep(() => agent))
    tool('wait', () => ctx.notebook.wait({ signal: AbortSignal.timeout(10), format() {} }))
  }`
const SANDBOXED = { trusted: false, reloadOnSave: false }

async function start() {
  const k = await startKernel({ settings: { mode: 'auto' } })
  const folderOf = (name, source) =>
    pluginFolder(k, { ...dshPackage(source, { name }), 'cordis.patch.yml': `- insert: [{ name: ${name} }]` })
  const agent = await k.agent()
  return {
    k,
    folderOf,
    add: (id, source, more = {}) => loadPlugin(k, folderOf(id, source), { id, ...more }),
    call: async (name, args = {}, by = agent) => textOf((await k.call(by, name, args)).content),
  }
}

const PLACES = hasBubblewrap() ? (['isolate', 'node'] as const) : (['isolate'] as const)

test.for(PLACES)('a plugin uses the service of another while that runs (%s)', async (place) => {
  const { k, add, call } = await start()
  const user = await add('user', USER, { place })
  expect(user.status).toEqual({ state: 'pending', detail: 'waits for notebook' })
  const provider = await add('provider', PROVIDER, { place })
  await expect.poll(() => user.status).toEqual({ state: 'active' })
  expect(await call('note', { text: '茶' })).toBe('{"kept":1}')
  expect(readFileSync(join(k.cwd, 'notes.txt'), 'utf8')).toBe('茶')
  expect(await call('wait')).toBe('Aborted')
  expect(await call('pass')).toContain('Only JSON, bytes and abort signals')

  const rival = await add('rival', PROVIDER)
  await expect.poll(() => user.status.state).toBe('pending')
  expect(user.log.at(-1).text).toContain('provider, rival')
  await provider.unload()
  await expect.poll(() => user.status.state).toBe('active')
  await rival.unload()
  await expect.poll(() => user.status.state).toBe('pending')
})

test('its tools are judged by the permissions of the provider, and without the grant it has no service', async () => {
  const { k, add, call } = await start()
  await add('provider', PROVIDER)
  expect((await add('stranger', USER, { grants: {} })).status.detail).toBe('waits for notebook')
  await add('user', USER)
  const asked = k.answer('rejected')
  await call('note', { text: 'a' }, await k.agent({ mode: 'ask' }))
  expect(asked).toMatchObject([{ toolName: 'note', cause: 'edit' }])
  expect(await call('note', { text: 'a' }, await k.agent({ mode: 'read-only' }))).toContain('read-only')
  expect(() => readFileSync(join(k.cwd, 'notes.txt'))).toThrow('ENOENT')
})

test('whichever is installed second shows what the service can do, and so does an update that adds one', async () => {
  const { k, folderOf } = await start()
  const plugins = k.ctx.installedPlugins
  const link = { service: 'notebook', user: 'user', provider: 'provider', permissions: ['fs.write:$workspace'] }
  const [userFolder, providerFolder] = [folderOf('user', USER), folderOf('provider', PROVIDER)]
  const [user, early] = [await plugins.stage(userFolder), await plugins.stage(providerFolder)]
  expect(user.offer.permissions).toEqual([{ key: 'services:notebook', state: 'new' }])
  expect(user.offer.links).toEqual([{ service: 'notebook', user: 'user', permissions: [] }])
  await plugins.install(user, SANDBOXED)
  await expect(plugins.install(early, SANDBOXED)).rejects.toThrow('changed in the meantime')

  const source = join(providerFolder, 'src/index.ts')
  writeFileSync(source, PROVIDER.replace('notebook', 'diary'))
  await plugins.install(await plugins.stage(providerFolder), SANDBOXED)
  writeFileSync(source, PROVIDER)
  const update = await plugins.stage(providerFolder)
  expect(update.offer).toMatchObject({ needsConsent: true, links: [link], permissions: [{ state: 'granted' }] })
  await plugins.install(update, SANDBOXED)
  expect((await plugins.stage(userFolder)).offer).toMatchObject({ needsConsent: false, links: [link] })
})

test('no plugin stands in for a service of the host, and none passes on a service that it uses', async () => {
  const { k, folderOf } = await start()
  const compile = (source) => k.ctx.foreignPlugins.compile(folderOf('some', source))
  const page = await compile(
    `export const inject = ['webServer']; export const apply = (ctx) => ctx.provide('jobs', {})`,
  )
  expect([page.permissions, page.provides, page.unsupported.needs]).toEqual([{}, undefined, ['webServer']])
  const relay = await compile(
    `export const inject = ['notebook']; export const apply = (ctx) => ctx.provide('copy', ctx.notebook)`,
  )
  expect([relay.permissions, relay.provides]).toEqual([{ services: ['notebook'] }, undefined])
})
