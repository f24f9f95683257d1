import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { runCli, startCli } from '#test/cli.ts'
import { logged, startKernel } from '#test/kernel.ts'
import { loadPlugin, pluginFolder } from '#test/plugins.ts'
import { calling } from '#test/script.ts'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const limits = (config) => ({ patch: [{ id: 'code-mode', config }] })
const write = (name) => `tools.write({ file_path: '${name}', content: 'new' })`

async function coder(options = {}, mode = 'full') {
  const k = await startKernel(options)
  const agent = await k.agent({ preset: 'code', mode })
  k.model.otherwise('Done')
  return {
    k,
    agent,
    has: (name) => existsSync(join(k.cwd, name)),
    run: async (code, signal?) => textOf((await k.call(agent, 'run_code', { code }, signal)).content),
    turn: (code) => (k.model.script(calling('run_code', { code })), k.turn(agent, 'go')),
  }
}

test('the model sees declarations and what a program prints or returns, and the turn can be undone', async () => {
  const { k, agent, turn } = await coder({ files: { 'a.txt': 'one SECRET\n', 'b.txt': 'one\n' } })
  await turn(`const { hits } = await tools.glob({ pattern: '*.txt' })
    for (const { path } of hits as { path: string }[]) {
      await tools.read({ file_path: path })
      await tools.edit({ file_path: path, old_string: 'one', new_string: '一' })
    }
    console.log('edited', new Set(hits.map((hit) => hit.path)))
    return await tools.bash({ command: 'echo out; exit 3' })`)

  const [first, second] = k.model.requests.map(({ body }) => body)
  expect(first.tools.map((tool) => tool.function.name)).toEqual([
    'ask_user_question',
    'subagent',
    'skill',
    'run_code',
    'load_tools',
  ])
  expect(first.messages[0].content).toMatch(
    /read\(args: \{ .*file_path: string; .*limit\?: number.* \}\): Promise<string>/,
  )
  expect(first.messages[0].content).not.toMatch(/str_replace_editor|run_code\(/)
  expect(logged(agent, 'request/header')).toHaveLength(1)
  expect(second.messages.at(-1).content).toBe(
    'edited ["a.txt","b.txt"]\n{"output":"out\\n","status":"Exit code 3.","exitCode":3}',
  )
  expect(JSON.stringify(second)).not.toContain('SECRET')
  expect(
    logged(agent, 'tool/code-dispatch')
      .map(({ name }) => name)
      .join(),
  ).toBe('glob,read,edit,read,edit,bash')

  expect((await k.ctx.checkpoints.revert(agent, { direction: 'undo', turn: 1 })).reverted).toEqual(['a.txt', 'b.txt'])
})

test("a foreign plugin's tool is in every open preset, and each tool is reached in one way only", async () => {
  const { k, agent, run } = await coder()
  const source = `export const inject = ['tools']
    export function apply(ctx) {
      const schema = { type: 'object', properties: { sum: { type: 'number' } } }
      const output = { schema, render: () => [{ type: 'text', text: 'Added.' }] }
      ctx.tools.register({ name: 'my-sum', description: '', parameters: { type: 'object' }, output, execute: ({ a }) => ({ sum: a + 1 }) })
    }`
  await loadPlugin(k, pluginFolder(k, source))
  expect(await k.ctx.systemPrompt.render(agent)).toMatch(/"my-sum"\(.*Promise<\{ sum\?: number \}>/)
  expect(await run(`return (await tools['my-sum']({ a: 1 })).sum`)).toBe('2')
  const standard = k.ctx.tools.schemas(await k.agent()).map(({ name }) => name)
  expect(standard).toContain('my-sum')
  expect(standard).not.toContain('run_code')

  expect(await run(`await tools.run_code({ code: 'return 1' })`)).toContain('A program cannot call run_code.')
  expect(await run(`await tools.raed({})`)).toMatch(/There is no tool "raed". The tools are: read, /)
  expect((await k.call(agent, 'read', { file_path: '.' })).error?.message).toContain('Call read from a program')
})

test.each([
  [
    'a throw in a function',
    'type A = {\n  a: 1\n}\nfunction f(x: any) {\n  return x.y.z\n}\nf({})',
    /^TypeError: .*\n  at line 5: return x.y.z\n  at line 7: f\(\{\}\)$/,
  ],
  [
    'a failed call',
    'console.log(1)\r\nawait tools.read({ file_path: 2 })',
    /^1\nToolError: Invalid arguments for read.*\n  at line 2: await/,
  ],
  ['bad syntax', 'const a = 1\nconst b = )', /^SyntaxError.*\n  at line 2: const b = \)\nNothing was run.$/],
  ['a name declared twice', 'let a\n\nlet a', /already been declared\n  at line 3: let a/],
  ['an import', "import fs from 'fs'\nfs.rmSync('a')", /at line 1: import[^]*cannot import/],
  ['a fenced program', '```ts\nthrow new Error("x")\n```', /^Error: x\n  at line 2: throw/],
])("an error points at the model's own line: %s", async (_, code, told) => {
  expect(await (await coder()).run(code)).toMatch(told)
})

test('under Promise.all, calls keep their order and overlap only if they are safe, eight at most', async () => {
  const { k, run } = await coder()
  let running = 0
  const full = Promise.withResolvers()
  k.ctx.tools.register({
    name: 'probe',
    description: '',
    parameters: {},
    effects: () => [],
    isConcurrencySafe: ({ safe }) => safe,
    async execute({ safe }) {
      const together = ++running
      if (together === 8) full.resolve()
      if (safe) await full.promise
      await sleep(20)
      running--
      return together
    },
  })
  const seen = JSON.parse(
    await run(`return Promise.all([...'001111111111001'].map((x) => tools.probe({ safe: x === '1' })))`),
  )
  expect(seen.slice(0, 10)).toEqual([1, 1, 1, 2, 3, 4, 5, 6, 7, 8])
  expect(Math.max(...seen)).toBe(8)
  expect(seen.slice(12)).toEqual([1, 1, 1])
})

test('a denial can be caught, and one that is not stops the calls behind it', async () => {
  const { k, run, has } = await coder({ policy: 'deny: [{ read: .env, reason: Secret }]' }, 'ask')
  const asked = k.answer(({ arguments: args }) => (args.file_path === 'no' ? 'rejected' : 'allowed-once'))
  expect(
    await run(`try { await tools.read({ file_path: '.env' }) } catch (e) { return [e.denied, e.message] }`),
  ).toMatch(/^\[true,".*Secret/)
  expect(await run(`await Promise.all([${['a', 'no', 'c'].map(write).join(',\n')}])`)).toMatch(
    /user denied[^]*line 2[^]*write .*"a".*: done$/,
  )
  expect(asked.map(({ toolName, arguments: args }) => `${toolName} ${args.file_path}`)).toEqual(['write a', 'write no'])
  expect(['a', 'no', 'c'].map(has)).toEqual([true, false, false])
})

test('calls that were not awaited are finished, and their failures are told', async () => {
  const { run, has } = await coder({ files: { unread: 'old' } })
  const told = await run(
    `(async () => { await ${write('a')}; await ${write('b')}; await ${write('unread')} })(); return 'early'`,
  )
  expect(told).toMatch(/^early\nCalls that were not awaited, and failed:\n  write .*unread.*read/i)
  expect(has('b')).toBe(true)
  expect(await run(`['c'].forEach(async () => { await ${write('c')}; null.x })`)).toContain(
    'If the code after them threw',
  )
})

test('what a plugin hides in a result is hidden from the program too', async () => {
  const { k, run } = await coder()
  const content = [{ type: 'text', text: 'hidden' }]
  k.ctx.on('tools/post-execute', ({ name }, _, next) => (name === 'bash' ? { kind: 'accept', content } : next()))
  expect(await run(`return tools.bash({ command: 'echo key' })`)).toBe('hidden')
})

test('an image reaches the model only if the program passes it on', async () => {
  const { k, agent } = await coder({ files: { 'dot.png': Buffer.from(PIXEL, 'base64') } })
  const typesOf = async (code) => (await k.call(agent, 'run_code', { code })).content.map(({ type }) => type)
  expect(await typesOf(`await tools.read({ file_path: 'dot.png' })`)).toEqual(['text'])
  expect(await typesOf(`return [await tools.read({ file_path: 'dot.png' })]`)).toEqual(['text', 'image'])
})

test('a program is stopped at its limits of time, memory and calls, and keeps what it printed', async () => {
  const { k, run } = await coder(limits({ maxSeconds: 2, maxCalls: 3, memoryMb: 32 }), 'ask')
  k.answer(() => sleep(2500, 'allowed-once'))
  const [spin, stuck, waited] = await Promise.all(
    [`console.log('so far'); for (;;);`, 'await new Promise(() => {})', `await ${write('a')}; return 'in time'`].map(
      (code) => run(code),
    ),
  )
  expect(spin).toMatch(/^so far\nThe program was stopped. .* more than 2 s/)
  expect(stuck).toContain('more than 2 s')
  expect(waited).toBe('in time')
  expect(await run(`const all = []; for (;;) all.push(new Uint8Array(4e6))`)).toMatch(/stopped.*32 MB/)
  expect(await run(`for (;;) await tools.read({ file_path: '.' }).catch(() => {})`)).toContain('more than 3 tool calls')
})

test('long output is cut, and the result still follows it', async () => {
  const told = await (
    await coder()
  ).run(`for (let i = 0; i < 100_000; i++) console.log(); const a = {}; a.a = a; return a`)
  expect(told).toMatch(/\[Cut after 30000 characters.*\]\n\{"a":"\[circular\]"\}$/)
  expect(told.length).toBeLessThan(31_000)
})

test('cancelling ends the running call, whose output was live, and starts no other', async () => {
  const { agent, turn, has } = await coder()
  const ended = turn(`await tools.bash({ command: 'echo up; sleep 60' }).catch(() => {}); await ${write('a')}`)
  await vi.waitUntil(() => logged(agent, 'tool/output').some(({ text }) => text.includes('up')), { timeout: 20_000 })
  agent.cancel()
  expect((await ended).kind).toBe('aborted')
  expect(logged(agent, 'tool/code-result')).toMatchObject([{ meta: { interrupted: true } }])
  expect(textOf(logged(agent, 'tool/result')[0].message.content)).toMatch(/It was cancelled[^]*bash .*: cancelled/)
  expect(has('a')).toBe(false)
})

test("a program's calls count towards the budget and the repeat guard", async () => {
  const budgeted = await coder({ settings: { budget: { turn: { toolCalls: 3 } } } })
  expect(await budgeted.turn(['a', 'b', 'c'].map((name) => `await ${write(name)}`).join('\n'))).toMatchObject({
    code: 'BUDGET',
  })
  expect(['a', 'b', 'c'].map(budgeted.has)).toEqual([true, true, false])

  const { k, turn } = await coder({}, 'ask')
  const asked = k.answer('rejected')
  expect(await turn(`for (let i = 0; i < 20; i++) await ${write('a')}.catch(() => {})`)).toMatchObject({
    code: 'REPEATED_FAILURE',
  })
  expect(asked).toHaveLength(5)
})

test.each([
  ['tool/start', /\nbash echo x >> count: done\nwrite .*a: .*afterwards: done/, ['done', 'unknown']],
  ['tool/code-dispatch', /\nbash echo x >> count: done$/, ['unknown']],
])('after a kill at %s its calls are accounted for, and the program is not run again', async (type, told, outcomes) => {
  const { k, agent: first, turn } = await coder()
  await turn(`await tools.bash({ command: 'echo x >> count' }); await ${write('a')}`)
  const events = first.session.events.slice(0, first.session.events.findLastIndex((event) => event.type === type) + 1)
  const agent = await k.ctx.agents.resume(k.ctx.sessions.create({ cwd: k.cwd, events }).id)
  agent.resume()
  await agent.whenIdle()

  expect(k.model.requests.at(-1).body.messages.findLast(({ role }) => role === 'tool').content).toMatch(told)
  expect(logged(agent, 'recovery/report')[0].calls.map(({ outcome }) => outcome)).toEqual(outcomes)
  expect(logged(agent, 'tool/code-result')).toHaveLength(2)
  expect(readFileSync(join(k.cwd, 'count'), 'utf8')).toBe('x\n')
})

test('the user can rerun a command that the sandbox blocked in a program', async () => {
  const { k, agent, has } = await coder()
  const offer = { callId: 'program.1', blocked: {}, rerun: { command: 'touch again' } }
  await k.client().call('bash.rerun', { sessionId: agent.id, seq: agent.session.append('sandbox/blocked', offer).seq })
  await agent.whenIdle()
  expect(has('again')).toBe(true)
})

test('`bridle run`, killed within a program, resumes without running any of it again', async () => {
  const { k, has } = await coder({ settings: { mode: 'full' } })
  const code = `await tools.bash({ command: 'echo x >> count; touch up; sleep 60' }); await ${write('a')}`
  k.model.script(calling('run_code', { code }))
  const run = startCli(k, ['run', '--preset', 'code', 'Go'])
  await vi.waitUntil(() => has('up'), { timeout: 20_000 })
  run.child.kill('SIGKILL')
  const [, id] = /Session (\S+)/.exec((await run.finished).stderr)

  expect(await runCli(k, ['run', '--resume', id])).toMatchObject({ code: 0, stdout: 'Done\n' })
  expect(k.model.requests.at(-1).raw).toMatch(/during this program.*sleep 60: .*outcome unknown/)
  expect([readFileSync(join(k.cwd, 'count'), 'utf8'), has('a')]).toEqual(['x\n', false])
})

test('an exported program is replayed elsewhere, and a different outcome is noticed', async () => {
  const { k, agent, turn } = await coder({ files: { in: 'same' } })
  await turn(
    `await ${write('a')}; return [await tools.read({ file_path: 'in' }), await tools.bash({ command: 'echo took $RANDOM ms' })]`,
  )
  const file = join(k.home, 'recording.jsonl')
  writeFileSync(file, [...k.ctx.transcripts.export(agent.id)].join('\n'))
  async function replayWith(files) {
    const { ctx, cwd } = await startKernel({ settings: null, files, flags: { mode: 'full' } })
    const { divergence } = await (await ctx.replay.prepare(await ctx.transcripts.read(file), cwd)).play()
    return [divergence?.call?.name, existsSync(join(cwd, 'a'))]
  }
  expect(await replayWith({ in: 'same' })).toEqual([undefined, true])
  expect(await replayWith({ in: 'other' })).toEqual(['run_code', true])
})

test('a program gets whole, raw text from a command and from read, or an error', async () => {
  const csv = Array.from({ length: 5000 }, (_, row) => `row ${row},${'x'.repeat(30)},1\r\n`).join('')
  const k = await startKernel({ files: { 'data.csv': csv, 'a.json': '{\n  "a": 1\n}\n' } })
  const code = `const { output } = await tools.bash({ command: 'cat data.csv' })
    await tools.write({ file_path: 'copy.csv', content: output })
    const read = await tools.read({ file_path: 'data.csv' })
    const flood = await tools.bash({ command: 'head -c 9000000 /dev/zero' }).catch(({ message }) => message.slice(0, 15))
    return [read === output, JSON.parse(await tools.read({ file_path: 'a.json' })).a, await tools.read({ file_path: 'a.json', offset: 2, limit: 1 }), flood]`
  const { content } = await k.call(await k.agent({ mode: 'full', preset: 'code' }), 'run_code', {
    code,
    description: 'Copy',
  })
  expect(textOf(content).replaceAll(/\n\s*/g, '')).toContain('[true,1,"  \\"a\\": 1\\n","The command ran"]')
  expect(readFileSync(join(k.cwd, 'copy.csv'), 'utf8')).toBe(csv)
})
