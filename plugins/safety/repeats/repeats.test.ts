import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

const fail = (description) => calling('bash', { command: 'exit 1', description })

test('the same failing call is warned of, then stopped, however it is described and whatever is read between', async () => {
  const k = await startKernel({ settings: { mode: 'full' }, files: { a: 'a' } })
  k.model.otherwise(() => ({
    calls: [...fail(`try ${k.model.requests.length}`).calls, { name: 'read', args: { file_path: 'a' } }],
  }))
  expect(await k.turn(await k.agent(), 'go')).toMatchObject({
    code: 'REPEATED_FAILURE',
    detail: { name: 'bash', count: 5 },
  })
  expect(k.model.requests.map(({ raw }) => raw.includes('has now failed 3 times'))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ])
})

test('a test that keeps failing between edits is work, not a loop', async () => {
  const k = await startKernel({ settings: { mode: 'full' } })
  for (let round = 0; round < 6; round++)
    k.model.script(fail('test'), calling('write', { file_path: `${round}`, content: '' }))
  k.model.script('Done')
  expect(await k.turn(await k.agent(), 'go')).toEqual({ kind: 'completed' })
})

const waitingFrom = (waitingMs) => [{ id: 'repeats', config: { waitingMs } }]

test('steps that get the same result again and again are warned of, then stopped, in each turn afresh', async () => {
  const k = await startKernel({ files: { a: 'a' }, patch: waitingFrom(60_000) })
  k.model.otherwise(calling('read', { file_path: 'a' }))
  const agent = await k.agent()
  expect(await k.turn(agent, 'go')).toMatchObject({ code: 'REPEATED_STEP', detail: { name: 'read', count: 10 } })
  expect(k.model.requests.findIndex(({ raw }) => raw.includes('the same result 3 times'))).toBe(3)
  await k.turn(agent, 'go on')
  expect(k.model.requests).toHaveLength(20)
})

test.for([
  ['gets a new result', 'echo >> count; wc -l count', 60_000],
  ['waits', 'sleep 0.05', 40],
])('a call that %s each time may repeat', async ([, command, waitingMs]) => {
  const k = await startKernel({ settings: { mode: 'full' }, patch: waitingFrom(waitingMs) })
  k.model.script(...Array(11).fill(calling('bash', { command })), 'Done')
  expect(await k.turn(await k.agent(), 'go')).toEqual({ kind: 'completed' })
  expect(k.model.requests.at(-1).raw).not.toContain('the same result')
})

const read = (name) => calling('read', { file_path: name })

test('a cycle of several steps is warned of once and paused, and Resume goes on', async () => {
  const k = await startKernel({ files: { a: 'a', b: 'b', c: 'c' } })
  k.model.otherwise(() => read('abc'[k.model.requests.length % 3]))
  const agent = await k.agent()
  expect(await k.turn(agent, 'go')).toMatchObject({ code: 'REPEATED_STEP', detail: { count: 10 } })
  expect(k.model.requests).toHaveLength(30)
  expect(k.model.requests.at(-1).raw.match(/gave the same result/g)).toHaveLength(1)

  k.model.script('Done')
  await k.client().call('agent.resume', { sessionId: agent.id })
  await agent.whenIdle()
  expect(logged(agent, 'turn/end').at(-1).reason).toEqual({ kind: 'completed' })
})

test('reading many files a second time, or one file between new ones, is work', async () => {
  const names = [...'abcdefghijkl']
  const k = await startKernel({ files: Object.fromEntries(['plan', ...names].map((name) => [name, name])) })
  k.model.script(...names.flatMap((name) => [read(name), read('plan')]), ...names.map(read), 'Done')
  expect(await k.turn(await k.agent(), 'go')).toEqual({ kind: 'completed' })
})

test('a slow command that waits for nothing is a loop', async () => {
  const k = await startKernel({ settings: { mode: 'full' }, patch: waitingFrom(1) })
  k.model.otherwise(calling('bash', { command: 'echo same' }))
  expect(await k.turn(await k.agent(), 'go')).toMatchObject({ code: 'REPEATED_STEP' })
})

test('asking after a running job is not a loop', async () => {
  const k = await startKernel({ settings: { mode: 'full' } })
  const poll = ({ raw }) => calling('job_output', { job_id: /job-[\da-f]{6}/.exec(raw)[0] })
  const job = calling('bash', { command: 'echo up; sleep 600', run_in_background: true })
  k.model.script(job, ...Array(12).fill(poll), 'Done')
  expect(await k.turn(await k.agent(), 'go')).toEqual({ kind: 'completed' })
})

test('programs that make the same calls are a loop, however they are worded', async () => {
  const k = await startKernel({ files: { a: 'a' } })
  const code = () => `// try ${k.model.requests.length}\nreturn await tools.read({ file_path: 'a' })`
  k.model.otherwise(() => calling('run_code', { code: code(), description: 'Read' }))
  expect(await k.turn(await k.agent({ preset: 'code' }), 'go')).toMatchObject({ code: 'REPEATED_STEP' })
  expect(k.model.requests).toHaveLength(10)
})

test.for([
  ['a time and a duration', 'date +%T.%N; date +%s; echo "3 passed in 0.${RANDOM}s"', 10],
  ['anything else', 'echo >> count; wc -l count', 30],
])('a loop is paused although its output differs in %s', async ([, command, count]) => {
  const k = await startKernel({ settings: { mode: 'full' } })
  k.model.otherwise(calling('bash', { command }))
  expect(await k.turn(await k.agent(), 'go')).toMatchObject({ code: 'REPEATED_STEP', detail: { count } })
})
