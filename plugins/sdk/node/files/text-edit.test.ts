import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { applyEdit, rewrite } from './text-edit.ts'

const text = fc
  .array(fc.constantFrom('a', 'b', '中', '😀', '😁', '\n', '\r\n'), { maxLength: 12 })
  .map((parts) => parts.join(''))
const lf = (value: string) => value.replaceAll('\r\n', '\n')

test('an edit gives the asked text and keeps all around it, whatever the line endings', async () => {
  await fc.assert(
    fc.property(text, text, text, text, (head, old, tail, replacement) => {
      const result = applyEdit(
        `${head}<${old}>${tail}`,
        { oldString: lf(`<${old}>`), newString: lf(`[${replacement}]`) },
        'f',
      )
      expect(lf(result)).toBe(lf(`${head}[${replacement}]${tail}`))
      expect([result.split('[')[0], result.split(']')[1]]).toEqual([head, tail])
    }),
    { seed: 1, numRuns: 500 },
  )
})

test('rewriting a CRLF file leaves no bare line feed, and the same content changes nothing', async () => {
  await fc.assert(
    fc.property(text, text, (before, after) => {
      const dos = `${lf(before)}\n`.replaceAll('\n', '\r\n')
      expect(rewrite(dos, lf(after))).toBe(lf(after).replaceAll('\n', '\r\n'))
      expect(rewrite(before, lf(before))).toBe(before)
    }),
    { seed: 1, numRuns: 500 },
  )
})
