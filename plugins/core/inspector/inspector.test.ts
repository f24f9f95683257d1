import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { greeter, writePackage } from '#test/packages.ts'

test('every seam is a service with one named provider, and listeners are listed in the order of the rows', async () => {
  const { ctx } = await startKernel()
  const { services, events, plugins } = ctx.inspector.snapshot()
  expect(Object.fromEntries(services.map(({ name, provider }) => [name, provider]))).toMatchObject({
    llm: 'llm',
    attachments: 'attachments',
    systemPrompt: 'system-prompt',
    sessions: 'sessions',
    sessionPersistence: 'session-persistence',
    sessionTitle: 'session-title',
    compaction: 'compaction',
    subprocess: 'subprocess',
    shell: 'shell',
    sandbox: 'sandbox',
    fs: 'fs',
    storage: 'storage',
    settings: 'settings',
    credentials: 'credentials',
  })
  expect(services.find(({ name }) => name === 'shell').users).toContain('workspaces')
  const { listeners } = events.find(({ name }) => name === 'agent/pre-step')
  expect(listeners).toEqual(expect.arrayContaining(['budgets', 'compaction']))
  expect([...new Set(listeners)]).toEqual(plugins.map(({ id }) => id).filter((id) => listeners.includes(id)))
})

test('an installed plugin shows with what it adds or waits for, and is gone once removed', async () => {
  const k = await startKernel()
  const { installedPlugins, inspector } = k.ctx
  const add = async (source) =>
    installedPlugins.install(await installedPlugins.stage(source), { trusted: false, reloadOnSave: false })
  await add(writePackage(k, greeter()))
  await add(
    writePackage(k, "export const inject = ['webServer']; export function apply() {}", { name: 'waiter' }, 'waiter'),
  )

  const { contributions, plugins } = inspector.snapshot()
  expect(contributions).toContainEqual({ kind: 'tool', name: 'greet', plugin: 'greeter' })
  expect(contributions).toContainEqual({ kind: 'command', name: '/compact', plugin: 'compaction' })
  expect(plugins.at(-1)).toMatchObject({ id: 'waiter', state: 'pending', detail: expect.stringContaining('webServer') })
  await installedPlugins.remove('greeter')
  expect(JSON.stringify(inspector.snapshot())).not.toContain('greeter')
})
