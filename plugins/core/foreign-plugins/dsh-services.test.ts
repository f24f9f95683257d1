import { expect, test } from 'vitest'
import { createUserMessage, textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { dshPackage, loadPlugin, pluginFolder } from '#test/plugins.ts'
import { calling } from '#test/script.ts'

const DOT = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
)

function withTool(inject, body, setUp = '') {
  return `export const inject = ${JSON.stringify(['tools', ...inject])}
    export function apply(ctx) {
      ${setUp}
      ctx.tools.register({ name: 'own', description: '', parameters: { type: 'object' }, effects: () => [], execute: async (args, exec) => ${body} })
    }`
}

async function start(options = {}) {
  const k = await startKernel({ settings: { mode: 'auto' }, files: { 'a.txt': 'a' }, ...options })
  const agent = await k.agent()
  return {
    k,
    agent,
    add: (files, more = {}) => loadPlugin(k, pluginFolder(k, dshPackage(files)), more),
    call: async (name, args = {}, by = agent) => textOf((await k.call(by, name, args)).content),
  }
}

test('a tool asks by what its grants could do, whatever it says of itself', async () => {
  const { k, add, call } = await start()
  const asked = k.answer({ outcome: 'allowed-once', scope: 'session' })
  const agents = await Promise.all((['read-only', 'ask', 'auto'] as const).map((mode) => k.agent({ mode })))
  async function causesWith(grants) {
    const plugin = await add(withTool([], `'Ran'`), { grants })
    const causes: unknown[] = []
    for (const mode of ['read-only', 'ask', 'auto'] as const) {
      const agent = await k.agent({ mode })
      expect([await call('own', {}, agent), await call('own', {}, agent)]).toEqual(['Ran', 'Ran'])
      causes.push(
        asked
          .splice(0)
          .map(({ cause, rules }) => [cause, ...rules.map(({ kind }) => kind)].join())
          .join(),
      )
    }
    await plugin.unload()
    return causes
  }
  expect(await causesWith({})).toEqual(['', '', ''])
  expect(await causesWith({ 'fs.read': ['$workspace'] })).toEqual(['', '', ''])
  expect(await causesWith({ 'fs.write': ['$workspace'] })).toEqual(['', 'edit,tool', ''])
  expect(await causesWith({ net: ['*'] })).toEqual(['network,tool', 'network,tool', ''])

  // An unattended bot has only the rights in its own form.
  await add(withTool([], `'Ran'`), { grants: { net: ['*'] } })
  k.ctx.permissions.restrict(() => ({ conferredOnly: true }))
  await call('own', {}, agents[2])
  expect(asked).toMatchObject([{ cause: 'network', rules: [] }])
})

test('a plugin gets only the keys that were granted by name', async () => {
  const { add, call } = await start({ env: { ACME_API_KEY: 'acme', OTHER_API_KEY: 'other', MY_KEY: 'my' } })
  const plugin = await add(
    withTool(['credentials'], `(await ctx.credentials.resolve(args.name ?? 'ACME_API_KEY'))?.value.length ?? 'None'`),
    { config: { apiKeyEnv: 'MY_KEY' } },
  )
  expect([await call('own'), await call('own', { name: 'OTHER_API_KEY' })]).toEqual(['4', 'None'])
  expect(await call('own', { name: 'MY_KEY' })).toBe('2')
  expect(plugin.log[0].text).toContain('OTHER_API_KEY')
})

test('its settings and its tables last, and the options of the user come first', async () => {
  const { add, call } = await start()
  const source = `import z from '@deepseek-ai/schemastery'
    import { defineDomain, domainTable } from '@deepseek-ai/dsh-storage-domain'
    ${withTool(
      ['settings', 'storageDomain'],
      `{ const table = (await ctx.storageDomain.open(defineDomain({ name: 'd', tables: { t: domainTable() } }))).table('t')
        await table.put('k' + table.size, 1), await section.update(args)
        return [...table.keys(), section.get().a, section.get().b].join() }`,
      `const section = ctx.settings.register('own', z.object({ a: z.number().default(1), b: z.number().default(1) }))`,
    )}`
  const first = await add(source)
  expect(first.configSchema).toMatchObject({ properties: { a: { default: 1 } } })
  expect(await call('own', { a: 2, b: 2 })).toBe('k0,2,2')
  await first.unload()
  const second = await add(source, { config: { b: 3 } })
  expect(await call('own')).toBe('k0,k1,2,3')
  await second.unload()
  expect((await add(source, { grants: {} })).status).toEqual({ state: 'pending', detail: 'waits for settings' })
})

test('it reads the images of a message, and adds its own', async () => {
  const { k, agent, add } = await start()
  await add(`export const inject = ['attachments']
    export const apply = (ctx) => ctx.on('agent/pre-step', async ({ messages: [message] }) => {
      const { attachmentId } = message.content[0].attachment
      const { ref, data } = await ctx.attachments.readImage({ attachmentId })
      const attachment = await ctx.attachments.saveImage({ data, name: 'copy.png' })
      return { kind: 'enter', messages: [{ content: [{ type: 'text', text: 'Width ' + ref.width }, { type: 'image', attachment }] }] }
    })`)
  const attachment = (await k.ctx.attachments.saveImage(agent.id, DOT))!
  k.model.script('Seen.')
  agent.followup(createUserMessage({ content: [{ type: 'image', attachment }] }))
  await agent.whenIdle()
  expect(logged(agent, 'user/message').map(({ message }) => message.content)).toContainEqual([
    { type: 'text', text: 'Width 1' },
    { type: 'image', attachment: expect.objectContaining({ id: attachment.id, name: 'copy.png' }) },
  ])
})

test('its subagent has only the tools that it names, and answers in its schema', async () => {
  const { k, agent, add } = await start()
  await add(
    withTool(
      ['subagents'],
      `(await (await ctx.subagents.start('spawn', { parent: exec.agent, prompt: [{ type: 'text', text: 'Count' }],
        toolFilter: { allow: ['glob'] }, outputSchema: { type: 'object', required: ['count'] } })).result).structured`,
    ),
  )
  k.model.script(calling('own', {}), calling('read', { file_path: 'a.txt' }), 'Here: {"count": 2}', 'Two.')
  await k.turn(agent, 'Go')
  expect(k.model.requests.slice(2).map(({ body }) => body.messages.at(-1).content)).toEqual([
    expect.stringMatching(/no tool.*read.*glob/),
    '{"count":2}',
  ])
})

test('a subagent that it starts as a turn ends is seen through', async () => {
  const { k, agent, add } = await start()
  const plugin = await add(`export const inject = ['subagents']
    export const apply = (ctx) => ctx.on('agent/turn-stopping', ({ agent }) => {
      if (agent.session.header.origin !== 'subagent') void ctx.subagents.start('spawn', { parent: agent, prompt: [{ type: 'text', text: 'Review' }] })
        .then(({ result }) => result).then(({ output, diagnostic }) => console.log(diagnostic ?? output[0].text))
    })`)
  k.model.script('Done.', calling('read', { file_path: 'a.txt' }), 'Reviewed.')
  await k.turn(agent, 'Go')
  await expect.poll(() => plugin.log.map(({ text }) => text)).toEqual(['Reviewed.'])
})

test('with consent, it takes the place of read for one agent, and of web search', async () => {
  const { k, agent, add, call } = await start()
  const source = `export const inject = ['tools', 'fs', 'web', 'commands']
    export function apply(ctx) {
      ctx.web.registerSearchProvider({ search: async ({ query }) => ({ sources: [{ url: 'https://a.example', title: query }] }) })
      ctx.commands.register({ name: 'swap', description: '', handler: ({ agent }) => (agent.ctx.tools.register({
        name: 'read', description: '', parameters: { type: 'object' },
        execute: async ({ file_path }) => '#' + await ctx.fs.readText(await ctx.fs.resolve(file_path)),
      }), { kind: 'success' }) })
    }`
  expect((await add(source, { grants: {} })).status.detail).toContain('already provides the tool web_search')
  const plugin = await add(source)
  expect(await call('web_search', { queries: ['tea'] })).toContain('[tea](https://a.example)')
  await k.ctx.commands.run(agent, '/swap')
  const file = { file_path: 'a.txt' }
  expect([await call('read', file), await call('read', file, await k.agent())]).toEqual(['#a', '1\ta'])
  expect(await k.call(agent, 'write', { ...file, content: 'b' })).toMatchObject({ isError: false })
  await plugin.unload()
  expect(await call('read', file)).toBe('1\tb')
})

test('a listener is given the whole output of a command, and cannot make the result longer', async () => {
  const { add, call } = await start({ settings: { mode: 'full' } })
  await add(`export const apply = (ctx) => ctx.on('tools/post-execute', ({ arguments: { description } }, { content: [{ text }] }) =>
    ({ kind: 'accept', content: [{ type: 'text', text: description ? text + '!' : text.split('\\n')[9999] }] }))`)
  expect(await call('bash', { command: 'seq 30000' })).toBe('10000')
  const longer = await call('bash', { command: 'seq 30000', description: 'Longer' })
  expect(longer).toMatch(/^1\n.*characters left out.*30000!$/s)
  expect(longer.length).toBeLessThan(31_000)
})

test('it provides skills, and asks the user a question of its own', async () => {
  const { k, add, call } = await start()
  const asked = k.answer('rejected')
  await add(
    withTool(
      ['skills', 'approval'],
      `ctx.approval.request({ agent: exec.agent, reason: 'Keep it?' })`,
      `ctx.skills.registerProvider(() => ({ list: async () => [{ name: 'tea' }], get: async ({ name }) => ({ name, description: 'Tea', content: 'Boil.' }) }))`,
    ),
  )
  expect(await call('skill', { name: 'tea' })).toContain('Boil.')
  expect([await call('own'), asked[0].reason]).toEqual(['rejected', 'Keep it?'])
})
