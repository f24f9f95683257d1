import { expect, test } from 'vitest'
import { locate } from './passage.ts'

test('a passage is found again by its surroundings, and never guessed', () => {
  const passage = { before: 'b = ', text: 'one', after: ';' }
  expect(locate('a = one; b = one; c = one', passage)).toBe(13)
  expect(locate('moved: one', passage)).toBe(7)
  expect(locate('b = one; b = one;', passage)).toBeUndefined()
  expect(locate('b = two;', passage)).toBeUndefined()
})
