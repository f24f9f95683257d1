import { expect, test } from 'vitest'
import { parsePlace } from './file-link.tsx'

test.each([
  ['src/a.ts', { path: 'src/a.ts' }],
  ['文档/周报.md:12:5', { path: '文档/周报.md', line: 12, column: 5 }],
  ['a.ts#L3-L9', { path: 'a.ts', line: 3 }],
  ['C:\\work\\a.cs:4', { path: 'C:\\work\\a.cs', line: 4 }],
  ['console.log', undefined],
  ['//host/share/a.ts', undefined],
  ['npm test', undefined],
])('%s names the place %o', (text, place) => {
  expect(parsePlace(text)).toEqual(place)
})
