import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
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
