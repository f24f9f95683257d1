import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { foldRows } from '#sdk/shared/rows'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'
import { repairArguments } from './repair.ts'

const object = (properties, more = {}) => ({ type: 'object', properties, ...more })
const integer = { type: 'integer' }
const repairOne = (schema, value, root = {}) =>
  repairArguments({ parameters: object({ a: schema }, root) }, { a: value }).args.a

/** A schema, a value that fits it, and that value with any of its parts spelled as JSON text. */
const { sample } = fc.letrec<Record<string, { schema: object; value: unknown; sloppy: unknown }>>((tie) => {
  const leaf = (type, values) => values.map((value) => ({ schema: { type }, value, sloppy: value }))
  const pick = (parts, field) => Object.fromEntries(parts.map((part, index) => [`k${index}`, part[field]]))
  const exact = fc.oneof(
    { maxDepth: 3 },
    leaf('string', fc.oneof(fc.string(), fc.json())),
    leaf('integer', fc.integer()),
    leaf('boolean', fc.boolean()),
    tie('sample').map(({ schema, value, sloppy }) => ({
      schema: { type: 'array', items: schema },
      value: [value, value],
      sloppy: [sloppy, value],
    })),
    fc.array(tie('sample'), { maxLength: 3 }).map((parts) => ({
      schema: object(pick(parts, 'schema')),
      value: pick(parts, 'value'),
      sloppy: pick(parts, 'sloppy'),
    })),
  )
  return {
    sample: fc.tuple(exact, fc.boolean(), fc.boolean()).map(([{ schema, value, sloppy }, spelled, optional]) => ({
      schema: optional ? { anyOf: [schema, { type: 'null' }] } : schema,
      value,
      sloppy: spelled && typeof value !== 'string' ? JSON.stringify(sloppy) : sloppy,
    })),
  }
})

test('whatever parts are sent as text, the value comes back, and a right value is left alone', async () => {
  await fc.assert(
    fc.property(sample, ({ schema, value, sloppy }) => {
      expect(repairOne(schema, sloppy)).toEqual(value)
      expect(repairOne(schema, value)).toEqual(value)
    }),
    { seed: 13, numRuns: 500 },
  )
})

test('no argument is dropped without being named', async () => {
  const tool = { parameters: object({ some_name: {} }), argumentAliases: { other: 'some_name' } }
  const key = fc.oneof(fc.constantFrom('some_name', 'someName', 'other', '__proto__', 'toString'), fc.string())
  await fc.assert(
    fc.property(fc.uniqueArray(key), (keys) => {
      const { args, unknown } = repairArguments(tool, Object.fromEntries(keys.map((each, index) => [each, index])))
      for (const [index, each] of keys.entries()) expect(args.some_name === index).not.toBe(unknown.includes(each))
    }),
    { seed: 13, numRuns: 300 },
  )
})

test.each([
  [{ type: ['integer', 'string'] }, '2'],
  [{ anyOf: [integer, { type: 'string' }] }, '2'],
  [{ enum: ['1', 2] }, '2'],
  [{}, '[1]'],
  [{ $ref: 'elsewhere.json' }, '2'],
  [{ $ref: '#/properties/a' }, '2'],
  [integer, '2.5'],
  [integer, ''],
  [integer, '007'],
  [integer, '12345678901234567890'],
  [{ type: 'boolean' }, 'yes'],
  [{ type: 'string' }, 1.1],
  [{ type: ['integer', 'null'] }, null],
])('where there is doubt, nothing is converted: %j %j', (schema, value) => {
  expect(repairOne(schema, value)).toBe(value)
})

test('references, tuples, maps and nested names are followed', () => {
  const $defs = { node: object({ max_size: integer, next: { $ref: '#/$defs/node' } }) }
  expect(
    repairOne({ $ref: '#/$defs/node' }, { maxSize: '1', next: '{"max_size":"2","next":null}' }, { $defs }),
  ).toEqual({ max_size: 1, next: { max_size: 2 } })
  expect(repairOne({ type: 'array', prefixItems: [{ type: 'string' }, integer] }, '["1","2"]')).toEqual(['1', 2])
  expect(repairOne({ type: 'object', additionalProperties: { type: 'boolean' } }, { x: 'True' })).toEqual({ x: true })
})

async function start(options = {}) {
  const k = await startKernel({ files: { 'a.txt': 'one\ntwo\nthree\n' }, settings: { mode: 'full' }, ...options })
  const agent = await k.agent()
  const say = async (name, args) => textOf((await k.call(agent, name, args)).content)
  return { ...k, agent, say, text: () => readFileSync(join(k.cwd, 'a.txt'), 'utf8') }
}

test.each([
  { file_path: 'a.txt', offset: '2', limit: '1' },
  { path: 'a.txt', start_line: 2, end_line: 2 },
  { filePath: 'a.txt', view_range: [2, 2] },
  { arguments: { file_path: 'a.txt', offset: 2, limit: 1 } },
  JSON.stringify({ file_path: 'a.txt', offset: 2, limit: 1 }),
])('read understands %j', async (args) => {
  const k = await start()
  expect(await k.say('read', args)).toBe(await k.say('read', { file_path: 'a.txt', offset: 2, limit: 1 }))
})

test('hooks, the check for overlap, approval and reconcile all see the repaired arguments', async () => {
  const k = await start({ settings: {} })
  const seen = []
  const see = (args) => void seen.push(args)
  const parameters = object({ times: integer })
  k.ctx.tools.register({ name: 't', description: '', parameters, isConcurrencySafe: see, reconcile: see, execute: see })
  k.ctx.on('tools/pre-execute', (exec, next) => (see(exec.arguments), next()))
  const asked = k.answer('allowed-once')
  const call = { agent: k.agent, name: 't', arguments: '{"times":"2"}' }
  await k.ctx.tools.isConcurrencySafe(call)
  await k.ctx.tools.reconcile(k.agent, call)
  await k.say('t', { times: '2' })
  expect(asked).toHaveLength(1)
  expect([...seen, logged(k.agent, 'approval/asked')[0].arguments]).toEqual(Array(5).fill({ times: 2 }))
})

test('edits and plans are understood as other harnesses spell them', async () => {
  const k = await start()
  await k.say('read', { path: 'a.txt' })
  await k.say('edit', { path: 'a.txt', oldText: 'one', newText: '[1]' })
  await k.say('edit', { path: 'a.txt', edits: [{ oldText: 'two', newText: 'true' }] })
  expect(k.text()).toBe('[1]\ntrue\nthree\n')
  const todos = JSON.stringify([{ content: 'a', status: 'completed', id: 1 }])
  expect(await k.say('todo_write', { todos })).toMatch(/^1 of 1 done\.\n\[Unknown to todo_write.*"todos\[\]\.id"/)
})

test.each([
  [5000, 5000],
  [30, 30_000],
  ['120', 120_000],
])('a timeout of %j for bash is %d ms', async (timeout, timeoutMs) => {
  const k = await start()
  expect(await k.say('bash', { command: 'echo hi', timeout })).toBe('hi')
  expect(logged(k.agent, 'tool/start')[0].arguments).toEqual({ command: 'echo hi', timeoutMs })
})

test('an unknown argument is named, and stops a write unless it is a remark', async () => {
  const k = await start()
  expect(await k.say('read', { file_path: 'a.txt', path: 'b.txt' })).toMatch(/three\n\[Unknown to read.*"path"/)
  expect(await k.say('write', { file_path: 'a.txt', content: 'x', append: true })).toMatch(/^Nothing was.*"append"/s)
  expect(k.text()).toBe('one\ntwo\nthree\n')
  expect(await k.say('write', { file_path: 'a.txt', content: 'x', reason: 'Tidy' })).toMatch(/^Changed.*"reason"/s)
})

test('a program gets its value untouched, and the model hears of the unknown argument', async () => {
  const k = await start()
  const code = `return (await tools.grep({ pattern: 'TWO', '-i': 'true', colour: 1 })).hits[0].text`
  const { content } = await k.call(await k.ctx.agents.create({ cwd: k.cwd, choices: { preset: 'code' } }), 'run_code', {
    code,
  })
  expect(textOf(content)).toMatch(/^two\n\[Unknown to grep.*"colour"/)
})

test('a row shows the repaired arguments, whether the call ran, was denied or could not start', async () => {
  const k = await start({ settings: {} })
  k.answer('rejected')
  k.model.script(
    { calls: [{ name: 'read', args: JSON.stringify('{"path":"a.txt"}') }] },
    calling('write', { filename: 'a.txt', content: '' }),
    calling('edit', { file: 'a.txt', old_str: 'absent', new_str: '' }),
    'Done',
  )
  await k.turn(k.agent, 'go')
  const rows = foldRows([], k.agent.session.events, { sessionId: k.agent.id, shownTypes: new Set() })
  expect(rows.flatMap(({ call }) => (call ? `${call.state} ${call.args.file_path}` : []))).toEqual([
    'done a.txt',
    'denied a.txt',
    'failed a.txt',
  ])
})
