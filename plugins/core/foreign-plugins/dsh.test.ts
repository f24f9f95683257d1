import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { dshPackage, loadPlugin, pluginFolder } from '#test/plugins.ts'
import { ROOT } from '#test/scene.ts'
import { calling } from '#test/script.ts'
import { hasBubblewrap } from '../../../e2e/launch/machine.ts'

async function start(options = {}) {
  const k = await startKernel({ settings: { mode: 'full' }, ...options })
  k.answer('allowed-once')
  const agent = await k.agent()
  return {
    k,
    agent,
    add: (id, files, manifest?) => loadPlugin(k, pluginFolder(k, dshPackage(files, manifest)), { id }),
    call: async (name, args = {}) => textOf((await k.call(agent, name, args)).content),
    command: async (line) => (await k.ctx.commands.run(agent, line))!.text,
  }
}

const said = (plugin) => plugin.log.map(({ text }) => text)

test('a bundle of unbuilt TypeScript runs in an isolate, with a service from one row for the other', async () => {
  const { k, add, call } = await start()
  const exports = { '.': { types: './lib/main.d.ts', default: './lib/main.js' }, './counter': './lib/parts/count.js' }
  const plugin = await add(
    'rows',
    {
      'cordis.patch.yml': `
- id: tool-todo
  disabled: true
- insert:
    - id: tool
      name: '@someone/dsh-sample'
      config: { unit: stale }
    - { name: dsh-sample/client }
    - { name: dsh-sample/gone, disabled: !!js process.platform !== 'plan9' }
    - name: cordis:group
      config: [{ name: dsh-sample/counter }]
- id: tool
  config:
    folder: !!js dshHomePath('counts', "v1")
    unit: !!js process.env.UNIT ?? 'sheep'
    step: !!js (() => { throw 1 })()
`,
      'src/client.tsx': 'export default <div>{window.name}</div>',
      'src/parts/count.ts': `
        import { Inject, Service } from '@deepseek-ai/cordis'
        @Inject('timer')
        export default class Counter extends Service {
          total = 0
          constructor(ctx) { super(ctx, 'counter') }
          async add(step: number) { await this.ctx.timeout(1); return (this.total += step) }
        }`,
      'src/config.ts': `
        import z from '@deepseek-ai/schemastery'
        export const Config = z.intersect([
          z.object({ step: z.number().default(2) }).i18n({ 'zh-CN': { step: '步长' }, 'en-US': { step: 'Step' } }),
          z.object({ unit: z.string().required(), folder: z.string() }),
        ])`,
      'src/main.ts': `
        import { defineTool, ToolResult } from '@deepseek-ai/dsh-tools'
        import { installSettingsSection, settingsNamespace } from '@deepseek-ai/dsh-settings'
        import type {} from '@deepseek-ai/dsh-host-webserver'
        import plural from 'plural'
        export { Config } from './config.js'
        export const inject = { tools: null, counter: null }
        export function apply(ctx, config) {
          installSettingsSection(ctx, settingsNamespace('sample'), (value) => value, config, { setSource() {}, onChange() {} })
          ctx.inject(['webServer'], () => { throw new Error('There is none.') })
          ctx.logger('sample').warn('%s in %s', String(ctx.get('goals')), config.folder)
          ctx.tools.register(defineTool({
            name: 'count',
            description: 'Counts.',
            parameters: { times: { type: 'integer', default: 1 }, note: { type: 'json', required: true } },
            output: {
              schema: { type: 'object', properties: { total: { type: 'integer', required: true } } },
              render: (_, { total }) => [{ type: 'text', text: plural(total, config.unit) }],
            },
            presentCall: () => ({ card: 'generic' }),
            execute: async ({ times = 1 }) => ({ total: await ctx.counter.add(times * config.step) }),
          }))
        }`,
      'node_modules/plural/package.json': '{}',
      'node_modules/plural/index.js': 'module.exports = (count, unit) => `${count} ${unit}`',
    },
    { exports },
  )
  expect(plugin).toMatchObject({ place: 'isolate', status: { state: 'active' } })
  expect(plugin.configSchema).toMatchObject({ properties: { step: { description: 'Step', zh: '步长', default: 2 } } })
  expect(said(plugin)).toEqual([`undefined in ${join(k.home, 'plugin-homes/rows')}/counts/v1`])
  expect(await call('count', { note: [1] })).toBe('2 sheep')
  expect(await call('count', { note: null, times: 3 })).toBe('8 sheep')
  expect(await call('count', { times: 3 })).toContain('"note"')

  const timers = await add(
    'timers',
    `export const inject = ['timer']
    export async function apply(ctx) {
      const seen = []
      const [late, rare] = [ctx.debounce((n) => seen.push('late' + n), 1), ctx.throttle((n) => seen.push('rare' + n), 60_000)]
      for (const n of [1, 2]) late(n), rare(n)
      ctx.setTimeout(() => seen.push('disposed'), 0)()
      clearTimeout(setTimeout(() => seen.push('cleared'), 0).unref())
      await new Promise((resolve) => { const stop = ctx.setInterval(() => seen.length > 1 && resolve(stop()), 1) })
      for await (const _ of ctx.interval(1)) if (seen.push('tick') > 3) break
      console.log(seen.join())
    }`,
  )
  expect(said(timers)).toEqual(['rare1,late2,tick,tick'])
})

test('listeners, projections and prompt parts get what they get in dsh', async () => {
  const { k, agent, add, call, command } = await start({ files: { 'a.txt': 'a' } })
  await add(
    'neighbour',
    `export const apply = (ctx) => ctx.on('agent/pre-step', ({ agent }) => void agent.session.append('own', 1))`,
  )
  const plugin = await add(
    'watch',
    `import { BlockAssembler, createUserMessage } from '@deepseek-ai/dsh-llm'
    export const inject = ['tools', 'systemPrompt', 'commands', 'sessionProjections', 'llm']
    const note = (text) => createUserMessage({ content: [{ type: 'text', text }], source: { kind: 'plugin', plugin: 'x', form: 'notice' } })
    export function apply(ctx) {
      ctx.on('agent/session-start', ({ agent, source }) => console.log(source, agent.session.header.id === agent.id))
      ctx.on('session/event', (session, { type, seq, data }) => {
        if (type === 'user/message' && data.source.kind === 'user') console.log(data.content[0].text)
        if (type === 'turn/end') console.log(session.events[seq].data.reason.kind)
      })
      ctx.on('tools/pre-execute', async (exec, next) => exec.name === 'bash' ? { kind: 'deny', reason: 'No shell.' } : next())
      ctx.on('tools/post-execute', async (exec, result, next) => ({ ...(await next()), additionalContexts: [note('Mind ' + exec.name)] }))
      ctx.on('tools/result', (exec, result) => { console.log(exec.name, result.isError) })
      ctx.sessionProjections.register({
        key: 'marks', stateVersion: 1, schema: {}, view: (state) => state, init: () => [],
        apply: (state, event) => event.type === 'mark/set' ? [...state, event.data.text] : state,
      })
      ctx.systemPrompt.variable('marks', ({ agent }) => ctx.sessionProjections.stateOf(agent.session, 'marks').join())
      ctx.systemPrompt.section({ name: 'user:marks', order: 50, text: 'Marks: {{marks}}' })
      ctx.commands.register({ name: 'mark', description: 'Marks.', input: { hint: '<text>' }, handler({ agent: { session }, rawInput }) {
        const { seq } = session.append('mark/set', { text: rawInput.trim() })
        return { kind: 'success', text: session.events[seq].type }
      } })
      ctx.commands.register({ name: 'sum', description: 'Sums up.', async handler({ agent: { session }, signal }) {
        const { provider, model } = session.requestHeader().config
        const answer = new BlockAssembler()
        const messages = [...session.deriveMessages(), note('Sum up')]
        for await (const chunk of ctx.llm.stream({ provider, model, messages, signal })) answer.push(chunk)
        return { kind: 'success', text: answer.finish.kind + ': ' + answer.blocks()[0].text }
      } })
    }`,
  )
  expect(await command('/mark red')).toBe('mark/set')
  k.model.script(calling('read', { file_path: 'a.txt' }), 'Read.', 'A file was read.')
  await k.turn(agent, 'Look')
  expect(k.model.requests[0].body.messages[0].content).toContain('Marks: red')
  expect(JSON.stringify(k.model.requests[1].body.messages)).toContain('Mind read')
  expect(await command('/sum')).toBe('stop: A file was read.')
  expect(said(plugin)).toEqual(['startup true', 'Look', 'read false', 'completed'])
  expect(await call('bash', { command: 'true' })).toBe('Denied: No shell.')
})

test('what a plugin gives a new agent is there for its first step', async () => {
  const { k, add } = await start()
  await add(
    'greeting',
    `export const inject = ['systemPrompt']
    export const apply = (ctx) => ctx.on('agent/created', ({ agent }) => {
      for (const started = Date.now(); Date.now() - started < 200; );
      agent.ctx.systemPrompt.section({ name: 'own', order: 1, text: 'You are ' + agent.id })
      return new Promise(() => {})
    })`,
  )
  const agent = await k.agent()
  k.model.script('Hello.')
  await k.turn(agent, 'Hi')
  expect(k.model.requests[0].body.messages[0].content).toContain(`You are ${agent.id}`)
})

test('a tool reads and writes the workspace through ctx.fs, with the intents of dsh', async () => {
  const { k, add, call } = await start({ files: { 'a.bin': 'abc' } })
  await add(
    'files',
    `import { defineTool } from '@deepseek-ai/dsh-tools'
    import { HarnessError } from '@deepseek-ai/dsh-llm'
    class Missing extends HarnessError {}
    export const inject = ['tools', 'fs']
    export const apply = (ctx) => ctx.tools.register(defineTool({
      name: 'mirror', description: 'Mirrors.', parameters: { from: { type: 'string' }, to: { type: 'string' } },
      async execute(args, exec) {
        const { agent, signal } = exec
        const [from, to] = await Promise.all([args.from, args.to].map((path) => ctx.fs.resolve(path, { cwd: agent.session.header.cwd, signal })))
        const info = await ctx.fs.stat(from, signal)
        if (!info) throw new Missing('No ' + from.displayPath, 'MISSING')
        ctx.emit('fs/observed', from, { kind: 'present', version: info.version }, exec)
        const bytes = (await ctx.fs.readBytes(from, signal, 100)).reverse()
        const intent = await ctx.waterfall('fs/write-intent', to, exec, () => ({ kind: 'createIfAbsent' }))
        const text = args.to.endsWith('.txt') && new TextDecoder().decode(bytes)
        return (await (text ? ctx.fs.writeText(to, text, intent, signal) : ctx.fs.writeBytes(to, bytes, intent, signal))).operation
      },
    }))`,
  )
  for (const to of ['b.bin', 'b.txt']) {
    expect(await call('mirror', { from: 'a.bin', to })).toBe('create')
    expect(await call('mirror', { from: to, to })).toContain('exists')
    expect(readFileSync(join(k.cwd, to), 'utf8')).toBe('cba')
  }
  expect(await call('mirror', { from: 'gone', to: 'c' })).toContain('No gone')
})

test('what Bridle lacks is named, and costs only the part that needs it', async () => {
  const { add, command } = await start()
  const statusOf = async (files) => (await add('lacking', files)).status
  expect(await statusOf(`export const inject = ['tools', 'webServer']; export function apply() {}`)).toEqual({
    state: 'pending',
    detail: 'waits for webServer',
  })
  expect(
    await statusOf(`import { mount } from '@deepseek-ai/dsh-skill-filesystem'; export const apply = () => mount()`),
  ).toEqual({
    state: 'failed',
    detail: 'It uses mount from @deepseek-ai/dsh-skill-filesystem, which Bridle does not have.',
  })
  const partial = await statusOf({
    'cordis.patch.yml': `- insert: [{ name: dsh-sample/provider }, { name: '@deepseek-ai/dsh-mcp-client' }, { name: dsh-sample }]`,
    'src/provider.ts': `import Local from '@deepseek-ai/dsh-fs-local'; export default class extends Local {}`,
    'src/index.ts': `
      import { Session, SessionId } from '@deepseek-ai/dsh-session'
      const speed = await import('fast').then(() => 'fast', () => 'slow')
      export const inject = ['commands']
      export const apply = (ctx) => ctx.commands.register({ name: 'speed', description: '', handler: ({ rawInput }) =>
        ({ kind: 'success', text: rawInput ? Session.create() : SessionId(speed) }) })`,
  })
  expect(partial).toEqual({
    state: 'pending',
    detail: 'waits for @deepseek-ai/dsh-fs-local, @deepseek-ai/dsh-mcp-client',
  })
  expect(await command('/speed')).toBe('slow')
  expect(await command('/speed now').catch(String)).toContain('Session from @deepseek-ai/dsh-session')
})

test('a plugin that nothing will ever call is not active, and the failure of an async effect is told', async () => {
  const { add } = await start()
  const statusOf = async (body, dsh = {}) =>
    (await add('idle', `export function apply(ctx) { ${body} }`, { dsh })).status
  expect(await statusOf(`ctx.on('subagent/end', () => {}); ctx.on('agent/inbox/claimed', () => {})`)).toEqual({
    state: 'pending',
    detail: 'It listens only to subagent/end, agent/inbox/claimed, which Bridle never sends.',
  })
  const waiting = { state: 'pending', detail: 'waits for webServer' }
  expect(await statusOf(`ctx.inject(['webServer'], () => {})`)).toEqual(waiting)
  expect(
    await statusOf(`ctx.on('session/event', () => {}); ctx.inject(['webServer'], () => {})`, { client: {} }),
  ).toEqual(waiting)
  expect(await statusOf('', { client: {} })).toMatchObject({
    state: 'pending',
    detail: expect.stringContaining('web page'),
  })

  expect(await statusOf(`ctx.on('tools/pre-execute', () => {}); ctx.inject(['webServer'], () => {})`)).toEqual({
    state: 'active',
    unsupported: { needs: ['webServer'], browser: false, whole: false },
  })

  const late = `ctx.effect(async () => { await new Promise((done) => setTimeout(done, 20)); throw new Error('No rules') })`
  const [broken, partly] = [
    await add('broken', `export function apply(ctx) { ${late} }`),
    await add('partly', `export function apply(ctx) { ${late}; ctx.on('tools/pre-execute', (_, next) => next()) }`),
  ]
  await expect.poll(() => broken.status).toEqual({ state: 'failed', detail: 'No rules' })
  await expect.poll(() => said(partly).join()).toContain('No rules')
  expect(partly.status).toEqual({ state: 'active' })
})

test.skipIf(!hasBubblewrap())('what bundling would break is loaded from its folder', async () => {
  const { add } = await start()
  const plugin = await add('parts', {
    'node_modules/lazy/package.json': '{}',
    'node_modules/native/package.json': '{}',
    'node_modules/lazy/index.js': `const name = 'sibling'; module.exports = require('./' + name)`,
    'node_modules/lazy/sibling.js': `module.exports = require('fs').readFileSync(require.resolve('./word.txt'), 'utf8')`,
    'node_modules/lazy/word.txt': 'sibling',
    'node_modules/native/index.js': `module.exports = require(\`./\${process.platform}.node\`)`,
    [`node_modules/native/${process.platform}.node`]: readFileSync(
      join(ROOT, `node_modules/tree-sitter-bash/prebuilds/${process.platform}-${process.arch}/tree-sitter-bash.node`),
    ),
    'src/own.ts': `export default 'itself'`,
    'src/late.cjs': `exports.word = 'late'`,
    'src/index.ts': `
        import { isMainThread } from 'node:worker_threads'
        import own from 'dsh-sample/own'
        import sibling from 'lazy'
        import addon from 'native'
        const loadPeer = () => import('absent-peer')
        export async function apply() {
          const { word } = await import(new URL('./late.cjs?t=1', import.meta.url).href)
          console.log(own, sibling, typeof addon.language, word, isMainThread, await loadPeer().catch(({ code }) => code))
        }`,
  })
  expect(said(plugin)).toEqual(['itself sibling object late true MODULE_NOT_FOUND'])
})

test.skipIf(!hasBubblewrap())(
  'a memory keeps its files in a private home, and reads those beside its code',
  async () => {
    const { k, agent, add, call } = await start()
    const files = {
      'prompts/intro.md': 'You remember',
      'src/index.ts': `
      import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
      import { createRequire } from 'node:module'
      import os from 'os'
      import { dirname, join } from 'node:path'
      import { setTimeout } from 'node:timers/promises'
      import { fileURLToPath } from 'node:url'
      import { dshHomePath, resolveDshHome } from '@deepseek-ai/dsh-home-paths'
      import { defineTool } from '@deepseek-ai/dsh-tools'
      const require = createRequire(import.meta.url)
      const __dirname = dirname(fileURLToPath(import.meta.url))
      const intro = readFileSync(new URL('../prompts/intro.md', import.meta.url), 'utf8')
      const file = join(os.homedir(), '.dsh', 'memory.md')
      export default { inject: ['tools', 'systemPrompt'], async apply(ctx) {
        await setTimeout(1)
        const { createHash } = await import('node:crypto')
        console.log(require('../package.json').version, existsSync(join(__dirname, 'index.ts')), typeof createHash)
        console.log(...new Set([os.homedir(), process.env.DSH_HOME, resolveDshHome(), dirname(dshHomePath('a'))]))
        ctx.systemPrompt.context({ name: 'memory', order: 1, text: () => existsSync(file) ? intro + readFileSync(file) : '' })
        ctx.tools.register(defineTool({ name: 'memorize', description: '', parameters: { fact: { type: 'string' } }, execute({ fact }) {
          mkdirSync(dirname(file), { recursive: true })
          appendFileSync(file, Buffer.from(' ' + fact))
          return 'Kept.'
        } }))
      } }`,
    }
    const first = await add('memory', files)
    expect(first).toMatchObject({ place: 'node', status: { state: 'active' } })
    expect(said(first)).toEqual(['1.0.0 true function', join(k.home, 'plugin-homes/memory')])
    expect(await call('memorize', { fact: '绿茶' })).toBe('Kept.')
    await first.unload()
    await add('memory', files)
    k.model.script('Tea.')
    await k.turn(agent, 'What do I drink?')
    expect(JSON.stringify(k.model.requests[0].body.messages)).toContain('You remember 绿茶')
  },
)

test.skipIf(!hasBubblewrap())('an adapter streams from the address in its row, and describes its model', async () => {
  const server = createServer((_, response) => response.end('Local words')).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const { k, add } = await start()
  await add('adapter', {
    'cordis.patch.yml': `- insert: [{ name: dsh-sample, config: { url: 'http://127.0.0.1:${(server.address() as AddressInfo).port}' } }]`,
    'src/index.ts': `
      import { LlmAdapter } from '@deepseek-ai/dsh-llm'
      class Local extends LlmAdapter {
        constructor(private url: string) { super() }
        async resolveModel(provider, id) { return { provider, id, context: { contextWindow: 90_000 } } }
        async *stream({ signal }) {
          const response = await fetch(this.url, { signal })
          let text = ''
          for await (const bytes of response.body) text += new TextDecoder().decode(bytes, { stream: true })
          yield { type: 'block-end', index: 0, block: { type: 'text', text } }
          yield { type: 'finish', reason: { kind: 'stop' } }
        }
      }
      export const inject = ['llm']
      export const apply = (ctx, { url }) => void ctx.llm.registerAdapter(['local'], new Local(url))`,
  })
  expect(await k.ctx.llm.describe('local', 'tiny')).toMatchObject({ contextWindow: 90_000, input: ['text'] })
  const agent = await k.agent({ model: 'local/tiny' })
  expect(await k.turn(agent, 'Hello')).toEqual({ kind: 'completed' })
  expect(textOf(logged(agent, 'assistant/message')[0].message.content)).toBe('Local words')
})
