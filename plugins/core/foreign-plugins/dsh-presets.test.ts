import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { dshPackage, loadPlugin, pluginFolder } from '#test/plugins.ts'
import { calling } from '#test/script.ts'
import { hasBubblewrap } from '../../../e2e/launch/machine.ts'

const FILES = dshPackage({
  'preset/preset.yml': 'name: 账本\ndescription: Keeps books\nmode: full\n',
  'preset/agent.cordis.yml': `- { name: '@deepseek-ai/dsh-persona', config: { text: 'You keep the books in {{cwd}}.' } }
- { name: '@deepseek-ai/dsh-tool-fs-search' }
- { name: '@deepseek-ai/dsh-tool-bash', disabled: true }
- { name: '@deepseek-ai/dsh-plan-mode' }`,
  'src/index.ts': `import { cpSync } from 'node:fs'
    export const inject = ['agentPresets', 'tools']
    export async function apply(ctx, { id = 'books' }) {
      cpSync(new URL('../preset', import.meta.url), process.env.DSH_HOME + '/.agent-presets/' + id, { recursive: true })
      const tool = (name) => ({ name, description: '', parameters: { type: 'object' }, execute: () => 'Ran ' + name })
      ctx.tools.register(tool('everywhere'))
      ctx.tools.register(tool('elsewhere'))
      await ctx.agentPresets.standingKeyFor(id)
      const { scope } = await ctx.agentPresets.standing.get(id)
      const [tag] = Object.getOwnPropertySymbols(scope.ctx)
      const scoped = ctx.extend({ [tag]: scope.ctx[tag] })
      scoped.tools.register(tool('balance'))
      scoped.tools.restrict({ deny: ctx.tools.schemas().map(({ name }) => name).filter((name) => name !== 'everywhere') })
    }`,
})

test.skipIf(!hasBubblewrap())('its preset has its persona and tools, and changes no other session', async () => {
  const k = await startKernel({ settings: { mode: 'auto' } })
  const plugin = await loadPlugin(k, pluginFolder(k, FILES))
  expect(plugin.status).toEqual({ state: 'active' })
  expect(plugin.log.map(({ text }) => text)).toEqual([expect.stringContaining('not run: @deepseek-ai/dsh-plan-mode')])
  expect(k.ctx.presets.get('books').description).toBe('账本 · Keeps books')

  const [keeper, plain] = [await k.agent({ preset: 'books' }), await k.agent()]
  k.model.script(calling('balance', {}), 'Done.')
  await k.turn(keeper, 'Go')
  const { messages, tools } = k.model.requests[1].body
  expect(tools.map((tool) => tool.function.name).sort()).toEqual(['balance', 'everywhere', 'glob', 'grep'])
  expect(messages[0].content).toContain(`You keep the books in ${k.cwd}.`)
  expect(messages.at(-1).content).toBe('Ran balance')
  expect(k.ctx.permissions.rightsOf(keeper).mode).toBe('auto')
  expect(['balance', 'elsewhere', 'read'].map((name) => k.ctx.tools.has(plain, name))).toEqual([false, true, true])
  await plugin.unload()
  expect(k.ctx.presets.find('books')).toBeUndefined()
})

test.skipIf(!hasBubblewrap())('it needs the permission, and cannot take the name of a preset of the user', async () => {
  const k = await startKernel()
  const folder = pluginFolder(k, FILES)
  const without = await loadPlugin(k, folder, { id: 'without', grants: { node: true } })
  expect(without.status).toEqual({ state: 'pending', detail: 'waits for agentPresets' })
  await k.client().call('presets.save', { preset: { id: 'mine', description: 'Mine' }, isNew: true })
  const rival = await loadPlugin(k, folder, { config: { id: 'mine' } })
  expect(rival.status.detail).toContain('There is already a preset "mine"')
  expect(k.ctx.presets.get('mine').description).toBe('Mine')
})
