import { stripVTControlCharacters } from 'node:util'
import { visibleWidth } from '@earendil-works/pi-tui'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { exact, markdownLines } from './style.ts'

/** Any attribute but the one that conceals. */
// oxlint-disable-next-line no-control-regex
const PAINT = /\x1b\[(?!8m)\d+m/g

test('a command is shown to its last space, at any width', async () => {
  const command = fc.string({
    unit: fc.constantFrom(' ', ' ', 'a', '/', '宽', '😀', '\n'),
    maxLength: 200,
    size: 'max',
  })
  await fc.assert(
    fc.property(command, fc.integer({ min: 8, max: 60 }), (text, width) => {
      const lines = exact(text, width).map(stripVTControlCharacters)
      expect(lines.join('\n').replaceAll('\n↪ ', '').replaceAll('│ ', '')).toBe(text)
      expect(Math.max(...lines.map(visibleWidth))).toBeLessThanOrEqual(width)
    }),
    { seed: 9, numRuns: 100 },
  )
})

test.each([
  'a \x1b[8m b \x9b2J \x1b]52;c;eA==\x07 \u202e',
  'a &#27;[8m b &#x1b;]0;x&#7; &#155;2J &#x202e; &#13; &rlm;',
  '[a](http://x.test/&#27;[8m) <b>&#27;[8m</b> ![&#27;[8m](x)',
])('Markdown cannot carry a control character to the terminal: %j', (text) => {
  const unpainted = markdownLines(text, 200).join('').replaceAll(PAINT, '')
  expect(unpainted).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u)
})

test('Markdown that is nested beyond reason is still shown', () => {
  expect(markdownLines(`${'>'.repeat(5000)} deep`, 80).join('')).toContain('deep')
})
