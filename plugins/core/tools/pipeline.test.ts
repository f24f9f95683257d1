import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'

const parameters = {
  type: 'object',
  properties: { word: { type: 'string' }, times: { type: 'integer' } },
  required: ['word'],
}
const echo = { name: 'echo', description: 'Echoes', parameters, effects: () => [], execute: ({ word }) => word }
const write = (path) => ({ file_path: path, content: 'text' })

async function start(definition = {}, options = {}) {
  const k = await startKernel(options)
  k.ctx.tools.register({ ...echo, ...definition })
  const agent = await k.agent()
  const say = async (args, name = 'echo') => textOf((await k.call(agent, name, args)).content)
  return { ...k, agent, say }
}

test('a call passes the seven stages in order', async () => {
  const stages = []
  const passing =
    (stage) =>
    (...args) => (stages.push(stage), args.at(-1)())
  const k = await start({
    effects: undefined,
    execute: () => (stages.push('body'), 'raw'),
    finalizeContent: () => (stages.push('finalize'), [{ type: 'text', text: 'final' }]),
  })
  for (const event of ['pre-execute', 'execute', 'post-execute', 'result']) k.ctx.on(`tools/${event}`, passing(event))
  k.answer(() => (stages.push('approval'), 'allowed-once'))
  k.ctx.tools.guard(() => void stages.push('guard'))

  expect(await k.say({ word: 'x' })).toBe('final')
  expect(stages.join(' ')).toBe('pre-execute guard approval guard execute body post-execute finalize result')
})

test('approval and guards judge the rewritten arguments, which the log records', async () => {
  const k = await start()
  k.ctx.on('tools/pre-execute', () => ({ kind: 'allow', arguments: write('other.txt') }))
  const asked = k.answer('allowed-once')
  await k.say(write('a.txt'), 'write')

  expect(asked).toMatchObject([{ effects: [{ kind: 'write', path: join(k.cwd, 'other.txt') }] }])
  expect(existsSync(join(k.cwd, 'a.txt'))).toBe(false)
  expect(logged(k.agent, 'tool/start')).toMatchObject([{ arguments: write('other.txt') }])
  expect(logged(k.agent, 'plugin/decision')[0]).toMatchObject({
    event: 'tools/pre-execute',
    summary: 'kind: allow, arguments changed',
  })
})

test('nothing can change the arguments after the pre-execute stage', async () => {
  const k = await start()
  k.ctx.on('tools/execute', (exec, next) => {
    expect(() => (exec.arguments.word = 'swapped')).toThrow(TypeError)
    expect(() => (exec.arguments = { word: 'swapped' })).toThrow(TypeError)
    return next()
  })
  expect(await k.say({ word: 'kept' })).toBe('kept')
})

test('a call that a guard would deny never prompts', async () => {
  const k = await start({ effects: undefined })
  const asked = k.answer('allowed-once')
  k.ctx.tools.guard(() => 'Not on Fridays')
  expect(await k.say({ word: 'x' })).toBe('Denied: Not on Fridays')
  expect(asked).toEqual([])
})

test.each(['guard', 'listener'])('a %s that throws denies the call', async (kind) => {
  const k = await start()
  const broken = () => {
    throw new Error('oops')
  }
  if (kind === 'guard') k.ctx.tools.guard(broken)
  else k.ctx.on('tools/pre-execute', broken)
  expect(await k.say({ word: 'ran' })).toMatch(/^Denied: .*oops/)
})

test('a plugin can raise a prompt in any mode, and cannot lower one', async () => {
  const k = await start({}, { settings: { mode: 'full' } })
  k.ctx.on('tools/pre-execute', ({ name }) => (name === 'echo' ? { kind: 'ask', reason: 'Sure?' } : { kind: 'allow' }))
  const asked = k.answer({ outcome: 'rejected', feedback: '换个办法' })
  expect(await k.say({ word: 'x' })).toBe('The user denied this call and said: 换个办法')

  k.agent.session.append('session/choices', { mode: 'ask' })
  await k.say(write('a.txt'), 'write')
  expect(asked.map(({ cause }) => cause)).toEqual(['plugin', 'edit'])
})

test('where nobody can be asked the answer is no, and the model is told so', async () => {
  const k = await start({}, { flags: { unattended: true } })
  expect(await k.say(write('a.txt'), 'write')).toContain('nobody can be asked')
  expect(existsSync(join(k.cwd, 'a.txt'))).toBe(false)
})

test('an approval does not carry over to a link that was turned meanwhile', async () => {
  const k = await start({}, { files: { 'one/keep': '', 'two/keep': '' } })
  const link = join(k.cwd, 'link')
  symlinkSync('one', link)
  k.answer(() => (rmSync(link), symlinkSync('two', link), 'allowed-once'))
  expect(await k.say(write('link/a.txt'), 'write')).toContain('came to lead elsewhere')
  expect(existsSync(join(k.cwd, 'two/a.txt'))).toBe(false)
})

test('an edit that cannot work fails without a prompt', async () => {
  const k = await start({}, { files: { 'a.txt': 'alpha' } })
  const asked = k.answer('allowed-once')
  await k.say({ file_path: 'a.txt' }, 'read')
  const result = await k.call(k.agent, 'edit', { file_path: 'a.txt', old_string: 'beta', new_string: 'gamma' })
  expect([result.isError, asked, readFileSync(join(k.cwd, 'a.txt'), 'utf8')]).toEqual([true, [], 'alpha'])
})

test.each([
  ['echo', '{"word": "a', 'not valid JSON'],
  ['echo', '["a"]', 'must be one JSON object'],
  ['echo', '', 'required property "word"'],
  ['echo', '{"word": "a", "times": "two"}', /"times".*Expected "integer"/],
  ['ecco', '{}', /no tool "ecco".*echo/],
])('a malformed call gets a precise error and the turn goes on: %s %s', async (name, args, error) => {
  const k = await start()
  k.model.script({ calls: [{ name, args }] }, 'Sorry')
  expect(await k.turn(k.agent, 'go')).toEqual({ kind: 'completed' })
  expect(k.model.requests[1].body.messages.at(-1).content).toMatch(error)
})

test('null for an optional argument counts as leaving it out', async () => {
  const k = await start({ execute: (args) => args })
  expect(await k.say({ word: 'a', times: null })).toBe('{"word":"a"}')
})

test('a result is bounded, well-formed and never empty', async () => {
  const k = await start()
  expect(await k.say({ word: 'a\0b\ud83d' })).toBe('a\uFFFDb\uFFFD')
  expect(await k.say({ word: ' ' })).toBe('(no output)')
  expect(await k.say({ word: 'x'.repeat(100_050) })).toBe(`${'x'.repeat(100_000)}\n[50 more characters were cut]`)
})

test('post-execute can block a result or replace its value, which is checked and rendered again', async () => {
  const render = (_, value) => [{ type: 'text', text: `<${value}>` }]
  const k = await start({ output: { schema: { type: 'string' }, render } })
  const reviews = {
    block: { kind: 'block', feedback: 'No' },
    swap: { kind: 'accept', value: 'new' },
    wrong: { kind: 'accept', value: 7 },
  }
  k.ctx.on('tools/post-execute', (exec) => reviews[exec.arguments.word])

  expect(await k.say({ word: 'block' })).toBe('No')
  expect(await k.say({ word: 'swap' })).toBe('<new>')
  expect(await k.say({ word: 'wrong' })).toContain('does not fit its own schema')
})

test('a tool that ignores its timeout is left behind', async () => {
  const k = await start({ timeoutMs: 10, execute: () => new Promise(() => {}) })
  expect(await k.say({ word: 'x' })).toMatch(/timed out after 10 ms.*outcome is unknown/)
})

test('a call with side effects is synced to disk before it starts, and a read is not', async () => {
  const k = await start({}, { files: { 'a.txt': 'alpha' }, settings: { mode: 'auto' } })
  const syncs = k.ctx.database.connection.prepare('SELECT syncs FROM sessions').pluck()
  const atStart = []
  k.ctx.on('tools/execute', (_, next) => (atStart.push(syncs.get()), next()))
  await k.say({ file_path: 'a.txt' }, 'read')
  await k.say(write('b.txt'), 'write')
  expect(atStart[0]).toBe(0)
  expect(atStart[1]).toBeGreaterThan(0)
})

test('no tool can shadow another', async () => {
  const k = await start()
  expect(() => k.ctx.tools.register({ ...echo, name: 'bash' })).toThrow('already provides the tool bash')
  expect(() => k.agent.ctx.tools.register({ ...echo, name: 'read' })).toThrow('already provides the tool read')
})
