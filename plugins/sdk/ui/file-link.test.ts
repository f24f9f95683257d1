import { expect, test } from 'vitest'
import { mentionInCode, placeOfAddress, splitMentions } from './file-link-places.ts'

const mentions = (text: string) => splitMentions(text).filter((part) => typeof part !== 'string')

test.each([
  ['src/a.ts', { path: 'src/a.ts' }],
  ['文档/周报.md:12:5', { path: '文档/周报.md', line: 12, column: 5 }],
  ['a.ts#L3-L9', { path: 'a.ts', line: 3 }],
  ['a.ts:3-9', { path: 'a.ts', line: 3 }],
  ['C:\\work\\a.cs:4', { path: 'C:\\work\\a.cs', line: 4 }],
  ['周报.docx', { path: '周报.docx' }],
  ['हिंदी/समीक्षा.md:2', { path: 'हिंदी/समीक्षा.md', line: 2 }],
])('`%s` names the place %o', (text, place) => {
  expect(mentionInCode(text)).toEqual({ text, sure: true, readings: [{ start: 0, place }] })
})

test.each(['console.log', 'Node.js', 'Q3 report (1).docx', 'node a.js', 'example.com/a.html', 'Makefile', '.env'])(
  '`%s` is a link only if there is such a file',
  (text) => expect(mentionInCode(text)).toMatchObject({ sure: false, readings: [{ place: { path: text } }] }),
)

test.each([
  '//host/share/a.ts',
  '\\\\host\\share\\a.ts',
  '/\\host/a.ts',
  'npm test',
  '*.ts',
  'v1.2.3',
  'http://a.test/a.ts',
])('`%s` is never looked for', (text) => expect(mentionInCode(text)).toBeUndefined())

test.each([
  ['See src/a.ts:78.', { path: 'src/a.ts', line: 78 }],
  ['(in a.py:3:9), then', { path: 'a.py', line: 3, column: 9 }],
  ['见 src/a.ts:78，然后', { path: 'src/a.ts', line: 78 }],
  ['It is ./docs/a.test.ts.', { path: './docs/a.test.ts' }],
  ['Open C:\\work\\a.cs:4 now', { path: 'C:\\work\\a.cs', line: 4 }],
])('the bare path in “%s” is a link', (text, place) => {
  expect(mentions(text)).toMatchObject([{ sure: true, readings: [{ place }] }])
  expect(
    splitMentions(text)
      .map((part) => part.text ?? part)
      .join(''),
  ).toBe(text)
})

test('prose that only looks like paths has no link of its own accord', () => {
  const text =
    'e.g. Node.js, React/Next.js and/or v1.2.3, 3.14, example.com:8080, a.test/b.html, i.e. TCP/IP at 10.30am'
  expect(mentions(text).filter(({ sure }) => sure)).toEqual([])
})

test.each(['app/[id]/page.tsx', 'app/(auth)/[...rest].tsx', 'routes/$id.tsx', 'routes/+page.svelte'])(
  'the route %s is looked for whole',
  (path) => expect(mentions(`(see ${path}:1)`)).toMatchObject([{ readings: [{ place: { path, line: 1 } }] }]),
)

test.each(['हिंदी/समीक्षा.md', 'docs/re\u0301sume\u0301.md'])('%s keeps its combining marks in prose', (path) => {
  expect(mentions(`see ${path} now`)).toMatchObject([{ text: path, sure: true }])
})

test('the mark that ends an emoji does not begin a path', () => {
  expect(mentions('\u26a0\ufe0fsrc/a.ts')).toMatchObject([{ text: 'src/a.ts' }])
})

test('a name that touches Chinese is read from each place where it may begin', () => {
  const paths = mentions('改了文档/周报.md和src/a.ts:3里的').map(({ readings }) =>
    readings.map(({ place }) => place.path),
  )
  expect(paths).toEqual([expect.arrayContaining(['文档/周报.md']), ['和src/a.ts', 'src/a.ts']])
})

test.each([
  ['out/%E5%9B%BE%201.png?raw=true', { path: 'out/图 1.png' }],
  ['100%.png', { path: '100%.png' }],
  ['a.ts:12', { path: 'a.ts', line: 12 }],
  ['file:///C:/work/a.png', { path: 'C:/work/a.png' }],
  ['file://host/a.png', undefined],
  ['%5C%5Chost/a.png', undefined],
  ['data:image/png;base64,AAAA', undefined],
  ['#section', undefined],
])('the address %s names %o', (address, place) => expect(placeOfAddress(address)).toEqual(place))
