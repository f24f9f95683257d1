import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

const half = {
  text: 'Writing.',
  calls: [{ name: 'write', args: '{"file_path":"a.txt","content":"one tw' }],
  finish: 'length',
}

test.each([
  [half, 'inside a call of write'],
  [{ reasoning: 'On and on', finish: 'length' }, 'before any text or call'],
])('after %j the model is told, and finishes in the same turn', async (reply, told) => {
  const k = await startKernel()
  k.model.script(reply, calling('write', { file_path: 'a.txt', content: 'one' }), 'Done.')

  expect(await k.turn(await k.agent({ mode: 'full' }), 'go')).toEqual({ kind: 'completed' })
  expect(k.model.requests[1].body.messages.at(-1).content).toContain(told)
  expect(readFileSync(join(k.cwd, 'a.txt'), 'utf8')).toBe('one')
})

test.each([
  ['a model that never writes less is stopped', half, 5],
  ['a text that is cut off is left to the user', { text: 'So far', finish: 'length' }, 1],
])('%s', async (_, reply, requests) => {
  const k = await startKernel()
  k.model.otherwise(reply)

  expect(await k.turn(await k.agent({ mode: 'full' }), 'go')).toEqual({ kind: 'max-tokens' })
  expect(k.model.requests).toHaveLength(requests)
  expect(existsSync(join(k.cwd, 'a.txt'))).toBe(false)
})
