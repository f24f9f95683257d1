import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { mergeTexts } from './merge.ts'

const text = (letters) => letters.split('').join('\n')
const merge = (...texts) => mergeTexts(...texts.map(text))

test.each([
  ['lines apart', 'abcd', 'Abcd', 'abcD', 'AbcD'],
  ['lines that touch', 'abcd', 'aBcd', 'abCd', 'aBCd'],
  ['a line added after a changed one', 'ab', 'aB', 'abc', 'aBc'],
  ['the same change', 'abc', 'aBc!', 'aBc', 'aBc!'],
  ['a removed line', 'abcd', 'abcD', 'acd', 'acD'],
])('%s merge', (_, base, mine, theirs, merged) => {
  expect(merge(base, mine, theirs)).toEqual({
    mine: text(merged),
    theirs: text(merged),
    base: text(theirs),
    overlaps: [],
  })
})

test('only the lines that both changed are left to choose', () => {
  expect(merge('abcdefg', 'Abc1efg', 'abc2efG')).toEqual({
    mine: text('Abc1efG'),
    theirs: text('Abc2efG'),
    base: text('abcdefG'),
    overlaps: [[4, 4]],
  })
  expect(merge('ab', 'a1b', 'a2b').overlaps).toEqual([[2, 2]])
})

test('a file that is empty while it is being written costs no text', () => {
  const first = mergeTexts('a\nb\n', 'a\nb\nmine\n', '')
  expect(mergeTexts(first.base, first.mine, 'A\nb\n')).toMatchObject({ mine: 'A\nb\nmine\n', overlaps: [] })
})

test('a long file of repeated lines merges', () => {
  const body = '}\n\n'.repeat(25_000)
  expect(mergeTexts(`a\n${body}z`, `A\n${body}z`, `a\n${body}Z`).mine === `A\n${body}Z`).toBe(true)
})

test('a line that was typed is never lost, and a side that changed nothing gives way', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', '', 'constructor', '1:'), { maxLength: 8 })
  fc.assert(
    fc.property(lines, lines, lines, fc.nat(8), (base, own, other, at) => {
      const [o, a, b] = [base, own.toSpliced(at, 0, 'typed'), other].map((each) => each.join('\n'))
      expect(mergeTexts(o, a, b).mine.split('\n')).toContain('typed')
      expect([mergeTexts(o, a, o).mine, mergeTexts(o, o, b).mine]).toEqual([a, b])
    }),
    { numRuns: 1000 },
  )
})
