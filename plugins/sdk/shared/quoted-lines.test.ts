import { expect, test } from 'vitest'
import { lineOf } from './diff-notes.tsx'

test.each([
  ['a b c', 2],
  ['new new a b c', 4],
  ['b c x x x b c', 1],
  ['a b x c', undefined],
])('a note on "b c" at line 2 follows its lines in %j', (text, line) => {
  expect(lineOf({ side: 'after', line: 2, code: 'b\nc' }, { before: [], after: text.split(' ') })).toBe(line)
})
