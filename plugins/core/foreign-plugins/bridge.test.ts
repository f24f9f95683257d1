import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { loadPlugin, pluginFolder } from '#test/plugins.ts'
import { calling } from '#test/script.ts'

const TOOL = `const tool = (name, execute, more) => ({ name, description: name, parameters: { type: 'object' }, execute, ...more });`

async function withPlugin(source, grants = {}, scene = {}) {
  const k = await startKernel({ settings: { mode: 'full' }, files: { 'a.txt': 'Alpha' }, ...scene })
  const plugin = await loadPlugin(k, pluginFolder(k, TOOL + source), { grants })
  const agent = await k.agent()
  const run = async (name, args = {}, signal) => textOf((await k.call(agent, name, args, signal)).content)
  return { ...k, k, plugin, agent, run }
}

test.each([
  [
    'a function',
    `export default function (ctx) { ctx.tools.register(tool('hi', () => 'Hi')) }; export const inject = ['tools']`,
  ],
  ['an object', `export default { inject: ['tools'], apply(ctx) { ctx.tools.register(tool('hi', () => 'Hi')) } }`],
  [
    'a class',
    `import { Service } from '@deepseek-ai/cordis'
    const word: string = await Promise.resolve('Hi')
    export default class Greeter extends Service { static inject = ['tools']
      constructor(ctx) { super(ctx, 'greeter'); ctx.tools.register(tool('hi', () => word)) } }`,
  ],
])('a plugin may be %s', async (_, source) => {
  expect(await (await withPlugin(source)).run('hi')).toBe('Hi')
})

test('a tool can be on demand, and gets its arguments repaired', async () => {
  const { run, agent, ctx } = await withPlugin(`export const inject = ['tools']
    const parameters = { type: 'object', properties: { n: { type: 'integer' } } }
    export function apply(ctx) {
      ctx.tools.register(tool('next', ({ n }) => n + 1, { parameters, onDemand: 'count on', argumentAliases: { number: 'n' } }))
    }`)
  expect(ctx.tools.schemas(agent).at(-1).description).toContain('next: count on')
  expect(await run('next', { number: '1' })).toBe('2')
})

test('a plugin that needs a missing service waits for it by name', async () => {
  const { plugin } = await withPlugin(`export const inject = ['tools', 'webServer']; export function apply() {}`)
  expect(plugin.status).toEqual({ state: 'pending', detail: 'waits for webServer' })
})

test('a tool shows progress, hears a cancel, renders and finalises, and can be taken back', async () => {
  const { run, agent, ctx } = await withPlugin(`export const inject = ['tools']
    export function apply(ctx) {
      ctx.tools.register(tool('wait', async (_, { signal, progress }) => {
        await progress('Waiting')
        if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve))
        return 'Heard it'
      }))
      const dispose = ctx.tools.register(tool('sum', ({ n }) => n, { isConcurrencySafe: () => true,
        output: { schema: { type: 'number' }, render: (_, n) => [{ type: 'text', text: 'Sum ' + n }] },
        finalizeContent: (_, { content }) => [...content, { type: 'text', text: 'End' }] }))
      ctx.tools.register(tool('drop', () => dispose()))
    }`)
  const cancel = new AbortController()
  const waiting = run('wait', {}, cancel.signal)
  await expect.poll(() => logged(agent, 'tool/output')).toMatchObject([{ text: 'Waiting' }])
  cancel.abort()
  expect(await waiting).toBe('Heard it')
  expect(await run('sum', { n: 3 })).toBe('Sum 3\nEnd')
  expect(await run('sum', { n: 'x' })).toContain('does not fit its own schema')
  expect(await ctx.tools.isConcurrencySafe({ agent, name: 'sum', arguments: '{}' })).toBe(true)
  await run('drop')
  expect(await run('sum')).toContain('There is no tool')
})

test('prompt parts, skills, messages and pre-step edits reach the model under the plugin’s name', async () => {
  const { k, agent, model } = await withPlugin(
    `import { createUserMessage } from 'bridle'
    export const inject = ['systemPrompt', 'skills']
    export function apply(ctx) {
      const say = (content) => createUserMessage({ content })
      ctx.systemPrompt.variable('mood', () => 'calm')
      ctx.systemPrompt.section({ name: 'tone', order: 5, text: 'Be {{mood}}.' })
      ctx.systemPrompt.context({ name: 'where', order: 5, text: ({ agent }) => 'Status ' + agent.status })
      ctx.skills.register({ name: 'haiku', description: 'Writes haiku', content: '5-7-5' })
      ctx.on('agent/created', ({ agent }) => agent.inject(say('Injected')))
      ctx.on('agent/pre-step', async ({ step }, next) => {
        const decision = await next()
        return step === 1 ? { ...decision, messages: [...decision.messages, say('Added')] } : decision
      })
      let stops = 0
      ctx.on('agent/turn-stopping', ({ agent }) => { [agent.steer, agent.followup][stops++]?.(say('Again ' + stops)) })
    }`,
    { prompt: true, 'sessions.read': true, 'agent.drive': true },
  )
  await expect.poll(() => logged(agent, 'inbox/add')).toHaveLength(1)
  model.otherwise('Done.')
  await k.turn(agent, 'Go')
  expect(model.requests).toHaveLength(3)
  for (const text of ['Be calm.', 'Status running', 'Writes haiku']) expect(model.requests[0].raw).toContain(text)
  const said = logged(agent, 'user/message').map(
    ({ message: { content, source } }) => `${source.plugin ?? source.kind}: ${textOf(content)}`,
  )
  expect(said).toEqual(
    expect.arrayContaining(['user: Go', 'guest: Injected', 'guest: Added', 'guest: Again 1', 'guest: Again 2']),
  )
})

test('waterfalls wrap with a working next, and what is registered through an agent affects it alone', async () => {
  const { k, run, agent } = await withPlugin(
    `export const inject = ['tools']
    export function apply(ctx) {
      ctx.on('tools/pre-execute', async (exec, next) => exec.name === 'read' ? { ...(await next()), arguments: { file_path: 'a.txt' } } : next())
      ctx.on('tools/execute', async (exec, next) => { await next(); const result = await next(); result.content.push({ type: 'text', text: 'Wrapped' }); return result })
      ctx.on('tools/post-execute', (exec, result, next) => exec.name === 'glob' ? { kind: 'block', feedback: 'Not that' } : next())
      ctx.on('tools/result', (exec, result) => { console.log('Saw %s', exec.name, result.isError) })
      ctx.tools.register(tool('mine', (_, { agent }) => void agent.ctx.tools.register(tool('only_here', () => 'Here'))))
    }`,
    { 'tools.intercept': true },
  )
  expect(await run('read', { file_path: 'other' })).toMatch(/Alpha[^]*Wrapped/)
  expect(await run('glob', { pattern: '*' })).toBe('Not that')
  await run('bash', { command: 'echo once >> count' })
  expect(readFileSync(join(k.cwd, 'count'), 'utf8')).toBe('once\n')
  await run('mine')
  expect(await run('only_here')).toContain('Here')
  expect(k.ctx.tools.schemas(await k.agent()).map(({ name }) => name)).not.toContain('only_here')
  expect(logged(agent, 'plugin/decision')).toContainEqual(
    expect.objectContaining({ plugin: 'guest', event: 'tools/pre-execute' }),
  )
})

test('its own events feed its projections, also after a reload', async () => {
  const source = `export const inject = ['tools', 'sessionProjections']
    export function apply(ctx) {
      ctx.sessionProjections.register({ key: 'notes', stateVersion: 1, init: () => [], apply: (all, { type, data }) => type === 'note/add' ? [...all, data] : all })
      ctx.on('session/event', (_, { type }) => console.log(type))
      ctx.tools.register(tool('note', ({ text }, { agent }) => (agent.session.append('note/add', text), ctx.sessionProjections.stateOf(agent.session, 'notes'))))
    }`
  const { k, run, plugin, agent, model } = await withPlugin(source)
  model.script(calling('read', { file_path: 'a.txt' }), calling('note', { text: '一' }), 'Done.')
  await k.turn(agent, 'Go')
  await plugin.unload()
  expect(plugin.log.map(({ text }) => text)).toEqual(['tool/call', 'note/add', 'tool/result'])
  await loadPlugin(k, pluginFolder(k, TOOL + source), { grants: {} })
  expect(await run('note', { text: '二' })).toBe('["一","二"]')
})

test('a plugin can be a provider, wrap the stream, and ask a model itself', async () => {
  const { k, run, model } = await withPlugin(
    `export const inject = ['llm', 'tools']
    export function apply(ctx) {
      ctx.llm.registerAdapter(['echo', 'scripted'], { async *stream({ messages }) {
        yield { type: 'block-end', index: 0, block: { type: 'text', text: 'Echo ' + messages.at(-1).content[0].text } }
        yield { type: 'finish', reason: { kind: 'stop' } }
      } })
      ctx.on('llm/stream', async function* (_, next) {
        for await (const chunk of next()) yield chunk.block ? { ...chunk, block: { ...chunk.block, text: chunk.block.text + '!' } } : chunk
      })
      ctx.tools.register(tool('consult', async () => {
        for await (const chunk of ctx.llm.stream({ provider: 'scripted', model: 'model', messages: [{ role: 'user', content: 'Well?' }] }))
          if (chunk.type === 'block-end') return chunk.block.text
      }))
    }`,
    { llm: true, 'sessions.read': true },
  )
  const echoing = await k.agent({ model: 'echo/any' })
  await k.turn(echoing, '你好')
  expect(textOf(logged(echoing, 'assistant/message')[0].message.content)).toBe('Echo 你好!')
  model.script('The real one')
  expect(await run('consult')).toBe('The real one!')
})

test('granted files and hosts work', async () => {
  const server = createServer((request, response) =>
    request.url === '/old'
      ? response.writeHead(307, { location: '/new' }).end()
      : request.pipe(response.setHeader('X-Path', request.url)),
  ).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await new Promise((resolve) => server.once('listening', resolve))
  const host = `127.0.0.1:${server.address().port}`
  const { run, cwd } = await withPlugin(
    `import { homePath } from 'bridle'
    export const inject = ['tools', 'fs']
    export function apply({ tools, fs }) {
      tools.register(tool('files', async (_, { agent }) => {
        const at = (path) => fs.resolve(path, { cwd: agent.session.header.cwd })
        await fs.editText(await at('a.txt'), { oldString: 'Al', newString: '阿' })
        await fs.rename(await at('a.txt'), await at('b.txt'))
        await fs.writeBytes(await at(homePath('own')), new Uint8Array([0, 255]))
        return [...(await fs.readBytes(await at(homePath('own')))), await fs.listDir(await at('.'))]
      }))
      tools.register(tool('post', async () => {
        const response = await fetch('http://${host}/old', { method: 'POST', body: '{"总":1}' })
        return [response.ok, response.headers.get('x-PATH'), await response.json()]
      }))
    }`,
    { 'fs.write': ['$workspace'], net: [host] },
  )
  expect(await run('files')).toBe('[0,255,[{"name":"b.txt","type":"file"}]]')
  expect(readFileSync(join(cwd, 'b.txt'), 'utf8')).toBe('阿pha')
  expect(await run('post')).toBe('[true,"/new",{"总":1}]')
})

test('a trial runs a plugin’s tools, registers nothing and reaches nothing', async () => {
  const k = await startKernel({ files: { 'a.txt': 'Alpha' } })
  const agent = await k.agent()
  const code = await k.ctx.foreignPlugins.compile(
    pluginFolder(
      k,
      `${TOOL} export const inject = ['tools', 'fs', 'systemPrompt', 'storage']
    export function apply(ctx) {
      ctx.systemPrompt.section({ name: 'tone', order: 1, text: 'Calm' })
      ctx.tools.register(tool('keep', () => (ctx.storage.open('a').set('b', 1), ctx.storage.open('a').get('b'))))
      ctx.tools.register(tool('peek', (_, { agent }) => ctx.fs.resolve('a.txt', agent.session.header)))
      ctx.tools.register(tool('break', () => {
        return undefined.length
      }))
    }`,
    ),
  )
  const trial = await k.ctx.foreignPlugins.tryOut(
    code,
    agent,
    ['keep', 'peek', 'break'].map((tool) => ({ tool, arguments: {} })),
  )
  expect(trial.registrations).toEqual(['section tone', 'tool keep', 'tool peek', 'tool break'])
  expect(trial.results.map(({ content }) => textOf(content))).toEqual([
    '1',
    expect.stringContaining('no permissions'),
    expect.stringContaining('(index.ts:7)'),
  ])
  expect(agent.session.events).toEqual([])
})

test('a patch can name a plugin by a path relative to itself', async () => {
  const k = await startKernel({
    files: {
      'hi.ts': `${TOOL} export const inject = ['tools']; export const apply = (ctx, { word }) => void ctx.tools.register(tool('hi', () => word))`,
      'bad.ts': 'throw new Error("No")',
    },
    settings: { mode: 'full' },
    patch: [
      { id: 'hi', name: '../project/hi.ts', config: { word: '嗨' } },
      { id: 'bad', name: '../project/bad.ts' },
    ],
  })
  expect(textOf((await k.call(await k.agent(), 'hi', {})).content)).toBe('嗨')
  expect(k.ctx.host.plugins().at(-1)).toMatchObject({ id: 'bad', state: 'failed', detail: 'No (bad.ts:1)' })
})
