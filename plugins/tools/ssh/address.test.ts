import { execFileSync } from 'node:child_process'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { argumentsFor, destinationOf, recognise } from './address.ts'
import { Mark, quote } from '#sdk/node/remote/sections'

test.each([
  ['ssh://box/srv/my app#1', 'ssh://box', '/srv/my app#1'],
  ['ssh://me@box:2222/~/app', 'ssh://me@box:2222', '~/app'],
  ['ssh://box', 'ssh://box', '~/'],
  ['me@box:app', 'ssh://me@box', '~/app'],
  ['box:~/app', 'ssh://box', '~/app'],
  ['me@[::1]:/srv', 'ssh://me@[::1]', '/srv'],
])('%s is an address', (typed, origin, path) => {
  expect(recognise(typed)).toEqual({ origin, path })
})

test.each(['/srv/a:b', './a:b', 'C:\\work', 'app', 'https://example.com/a'])('%s is not for ssh', (typed) => {
  expect(recognise(typed)).toBeUndefined()
})

test.each([
  'ssh://-oProxyCommand=x/a',
  '-F:a',
  'ssh://-l@box/a',
  'ssh://$(x)/a',
  'ssh://a b/c',
  'ssh://box:99999/a',
  'ssh:///a',
])('%s is refused', (typed) => {
  expect(() => recognise(typed)).toThrow(/is not a host/)
})

test('the host comes after the last option', () => {
  expect(argumentsFor(destinationOf('ssh://me@[::1]:22'))).toEqual(['-l', 'me', '-p', '22', '--', '::1'])
})

test.skipIf(process.platform === 'win32')('a shell reads any quoted text as that text', async () => {
  const unit = fc.constantFrom(...'\'"\\$`!*~;&|()<> \n\t-a深')
  const words = await fc.sample(fc.string({ unit }), { seed: 1, numRuns: 300 })
  const input = String.raw`printf '%s\000' ${words.map(quote).join(' ')}`
  expect(execFileSync('sh', { input, encoding: 'utf8' }).split('\0')).toEqual([...words, ''])
})

test.skipIf(process.platform === 'win32')('marks are found however a stream is cut', () => {
  const mark = new Mark()
  const stream = execFileSync('sh', ['-c', String.raw`printf 'a\036'; ${mark.print}; ${mark.print}; printf '\036b'`])
  for (let size = 1; size <= stream.length; size++) {
    const sections: string[] = []
    const split = mark.splitter((piece, section) => (sections[section] = (sections[section] ?? '') + String(piece)))
    for (let at = 0; at < stream.length; at += size) split(stream.subarray(at, at + size))
    expect(sections.slice(0, 2)).toEqual(['a\x1e', ''])
    expect(sections).toHaveLength(3)
  }
})
