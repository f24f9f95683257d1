import * as fc from 'fast-check'
import { renderToStaticMarkup } from 'react-dom/server'
import { expect, test } from 'vitest'
import { type ParsedMarkdown, parseFinished, parseMarkdown } from './markdown-blocks.ts'
import { Markdown } from './markdown.tsx'

const html = (text: string) => renderToStaticMarkup(<Markdown text={text} />).replaceAll(/ class="[^"]*"/g, '')

test.each([
  ['**注意：**这里', '<strong>注意：</strong>这里'],
  ['这是**“重点”**内容', '这是<strong>“重点”</strong>内容'],
  ['**完成（见下）。**接着', '<strong>完成（见下）。</strong>接着'],
])('Chinese punctuation beside the marks is still bold: %s', (text, expected) => {
  expect(html(text)).toContain(expected)
})

test.each([
  '<script>alert(1)</script>',
  'a <img src=x onerror=alert(1)> b',
  '<a href="x">link</a>',
  '| a |\n|---|\n| <iframe src=x> |',
  '&lt;script&gt;',
  '[x](javascript:alert(1))',
  '[x](file:///tmp/a)',
  '[x](//example.test)',
  '![x](data:image/png;base64,AAAA)',
  '[x][y]\n\n[y]: JaVaScRiPt:alert(1)',
])('no element or link comes of %s', (text) => {
  expect(html(text)).not.toMatch(/<(script|img|iframe|a)\b/)
})

test('an image becomes a link that opens outside', () => {
  const drawn = html('![chart](https://example.test/a.png)')
  expect(drawn).toMatch(/<a href="https:\/\/example.test\/a.png"[^>]* target="_blank" rel="noreferrer">.*chart<\/a>/)
  expect(drawn).not.toContain('<img')
})

test('entities are read in prose and left alone in code', () => {
  expect(html('R&D &amp; &copy; `&amp;` Vec<T>')).toContain('R&amp;D &amp; © <code>&amp;amp;</code> Vec&lt;T&gt;')
})

test('more text leaves the earlier blocks the same objects', () => {
  const before = parseMarkdown('# One\n\nTwo\n\nThree\n\nFo')
  const after = parseMarkdown(`${before.text}ur`, before)
  expect(after.blocks.filter((block) => !before.blocks.includes(block)).map(({ raw }) => raw)).toEqual(['Four'])
})

test('a finished text keeps its blocks, but for a link that is defined later', () => {
  const streamed = parseMarkdown('See [it][a].\n\nTwo\n\nThree')
  expect(parseFinished(`${streamed.text}.`, streamed).blocks[0]).toBe(streamed.blocks[0])
  const [first] = parseFinished(`${streamed.text}\n\n[a]: https://example.test`, streamed).blocks
  expect(first.tokens).toContainEqual(expect.objectContaining({ type: 'link', href: 'https://example.test' }))
})

test('text read piece by piece gives the blocks of the whole', async () => {
  const line = fc.constantFrom(
    '',
    '',
    'words',
    '# head',
    '- item',
    '  more',
    '1. one',
    '```js',
    '```',
    '> quote',
    '| a | b |',
    '|---|---|',
    '---',
    '**粗：**体',
  )
  await fc.assert(
    fc.property(
      fc.array(line, { maxLength: 25 }),
      fc.integer({ min: 1, max: 9 }),
      fc.constantFrom('\n', '\r\n'),
      (lines, size, newline) => {
        const text = lines.join(newline)
        let parsed: ParsedMarkdown | undefined
        for (let end = 0; end < text.length; end += size) parsed = parseMarkdown(text.slice(0, end), parsed)
        expect(parseMarkdown(text, parsed).blocks).toEqual(parseMarkdown(text).blocks)
      },
    ),
    { seed: 7, numRuns: 300 },
  )
})
