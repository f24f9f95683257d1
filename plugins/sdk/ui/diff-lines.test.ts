import { createPatch } from 'diff'
import { expect, test } from 'vitest'
import { diffLines } from './diff-lines.ts'

test('lines are numbered on each side, and file headers are left out', () => {
  expect(diffLines(createPatch('a.txt', 'one\ntwo\n', 'one\n2\nthree\n'))).toEqual([
    { kind: 'hunk', text: '@@ -1,2 +1,3 @@' },
    { kind: 'context', text: 'one', before: 1, after: 1 },
    { kind: 'removed', text: 'two', before: 2 },
    { kind: 'added', text: '2', after: 2 },
    { kind: 'added', text: 'three', after: 3 },
  ])
})

test('a changed line that looks like a file header is shown', () => {
  expect(diffLines(createPatch('a.sql', '-- old\n', '++ new\n')).slice(1)).toEqual([
    { kind: 'removed', text: '-- old', before: 1 },
    { kind: 'added', text: '++ new', after: 1 },
  ])
})

test('a patch that was cut short shows what it has', () => {
  expect(diffLines('@@ -0,0 +1,900 @@\n+first\n[cut]').map(({ kind }) => kind)).toEqual(['hunk', 'added', 'note'])
})
