import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'

async function start(files, options = {}) {
  const k = await startKernel({ files, ...options })
  const agent = await k.agent()
  return { ...k, say: async (name, args) => textOf((await k.call(agent, name, args)).content) }
}

test.each([
  ['Screenshot 1.01.11\u202fAM.txt', 'Screenshot 1.01.11 AM.txt', '11\\u202fAM'],
  ['a b.txt', 'a\u00a0b.txt', 'a\\u00a0b'],
  ['cafe\u0301.txt', 'caf\u00e9.txt', 'cafe\\u0301'],
  ['Tom\u2019s/报告\uff081\uff09/x.txt', "./Tom's/报告(1)/x.txt", './Tom\\u2019s/报告\\uff081\\uff09/x.txt'],
])('%j is found as %j, and the model is told', async (onDisk, written, told) => {
  const k = await start({ [onDisk]: 'found' })
  const result = await k.say('read', { file_path: written })
  expect(result).toMatch(/^1\tfound\n\[.* looks the same\.\]$/)
  expect(result).toContain(told)
})

test('an exact name wins, two look-alikes are only named, and a name that looks different is not found', async () => {
  const k = await start({ 'a b': 'exact', 'a\u00a0b': 'other', 'c\u00a0d': '', 'c\u202fd': '', 'x²': '' })
  expect(await k.say('read', { file_path: 'a b' })).toBe('1\texact')
  expect(await k.say('read', { file_path: 'c d' })).toMatch(/does not exist.*"c\\u00a0d", "c\\u202fd"/s)
  expect(await k.say('read', { file_path: 'x2' })).toMatch(/does not exist[^[]*$/)
})

test('edits, new files and searches go to the folder that is there, and the user is asked about the real file', async () => {
  const k = await start({ 'my\u00a0docs/a.txt': 'one' })
  const asked = k.answer('allowed-once')
  await k.say('read', { file_path: join(k.cwd, 'my docs/a.txt') })
  await k.say('edit', { file_path: 'my docs/a.txt', old_string: 'one', new_string: 'two' })
  await k.say('write', { file_path: 'my docs/new/b.txt', content: 'my docs/new/b.txt' })
  expect(await k.say('grep', { pattern: 'two', path: 'my docs/' })).toContain('a.txt:1:two')
  expect(readdirSync(k.cwd)).toEqual(['my\u00a0docs'])
  expect(readFileSync(join(k.cwd, 'my\u00a0docs/new/b.txt'), 'utf8')).toBe('my docs/new/b.txt')
  expect(asked[0].effects[0].path).toBe(join(k.cwd, 'my\u00a0docs/a.txt'))
})

test('the policy judges the file that would be used', async () => {
  const k = await start({ 'my\u00a0key': 'secret' }, { policy: 'deny: [{ read: "my\u00a0key" }]' })
  expect(await k.say('read', { file_path: 'my key' })).toMatch(/^Denied[^[]*$/)
})
