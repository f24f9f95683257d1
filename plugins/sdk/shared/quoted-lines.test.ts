import { expect, test } from 'vitest'
import { lineOfQuote } from './quoted-lines.ts'

test.each([
  ['a b c', 2],
  ['new new a b c', 4],
  ['b c x x x b c', 1],
  ['a b x c', undefined],
])('a note on "b c" at line 2 follows its lines in %j', (text, line) => {
  expect(lineOfQuote({ line: 2, code: 'b\nc' }, text.split(' '))).toBe(line)
})
