import { expect, test } from 'vitest'
import { isName } from './names.ts'

test.each(['a', '7z', 'my-skill.v2', '周报', '𠮷野家', 'हिन्दी', 'cafe\u0301', '周'.repeat(12)])(
  '%s is a name',
  (text) => {
    expect(isName(text, '.-', 12)).toBe(true)
  },
)

test.each(['', '-a', '.', 'a b', 'a/b', 'a_b', 'a\n', '周　报', '😀', '\u0301a', 'a'.repeat(13)])(
  '%j is none',
  (text) => {
    expect(isName(text, '.-', 12)).toBe(false)
  },
)
