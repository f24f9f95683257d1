import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { ROOT } from '#test/scene.ts'
import { messageFaults } from '../../e2e/launch/check-messages.ts'

function faultsOf(source, catalogue = {}, englishOnly = '') {
  const root = mkdtempSync(join(tmpdir(), 'bridle-messages-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  for (const [path, text] of Object.entries({
    'plugins/a/b/index.ts': source,
    'locales/zh.json': JSON.stringify(catalogue),
    'locales/zh-other.json': '{}',
    'locales/english-only.txt': englishOnly,
  })) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
  return messageFaults(root)
}

test('every message that a user reads has its Chinese', () => {
  expect(messageFaults(ROOT)).toEqual([])
})

test.each([
  ['new UsageError(`no such ${thing}`)', 'no such {{0}}'],
  ['const ending = { reason: `Stopped after ${n} steps.` }', 'Stopped after {{0}} steps.'],
  ["defineMessages({ open: 'Open' })", 'Open'],
  ["z.int().meta({ title: 'Retries' })", 'Retries'],
])('the check asks for the Chinese of %s', (source, english) => {
  expect(faultsOf(source)).toEqual([expect.stringContaining(`index.ts:1: add "${english}"`)])
  expect(faultsOf(source, { [english]: `中文${english}` })).toEqual([])
})

test('the check passes over what describes a tool, but not over its errors or other descriptions', () => {
  const tool = `tools.register({ name: 'coin', description: 'Toss a fair coin.',
    parameters: { properties: { side: { description: 'The side that wins.' } } },
    execute() { throw new Error('The coin is lost.') } })
    actions.register({ name: 'toss', description: 'Toss the coin again.' })`
  expect(faultsOf(tool)).toEqual([expect.stringContaining('is lost'), expect.stringContaining('again')])
})

test('the check passes over what is only for the model, and refuses a stale entry or a lost value', () => {
  expect(faultsOf("const prompt = 'Reply with care.'", {}, 'Reply with care.')).toEqual([])
  expect(faultsOf('', { 'It is gone.': '没了。' }, 'Reply with care.')).toHaveLength(2)
  expect(faultsOf('`It has ${n} parts.`', { 'It has {{0}} parts.': '有几部分。' })).toEqual([
    expect.stringContaining('other values'),
  ])
})
