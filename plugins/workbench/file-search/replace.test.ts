import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'

const PLAIN = { include: '', matchCase: true, wholeWord: false, regex: false }

async function start(files) {
  const k = await startKernel({ profile: 'app', files })
  const { cwd } = k
  async function preview(text, replacement, more = {}) {
    const query = { ...PLAIN, cwd, text, replacement, ...more }
    const values = k.client().watch('search.files', query)
    await expect.poll(() => values.length).toBeGreaterThan(0)
    return (leftOut = []) => k.client().call('search.replace', { ...query, digest: values[0].digest, leftOut })
  }
  const bytes = (path) => readFileSync(join(cwd, path))
  return {
    k,
    cwd,
    preview,
    bytes,
    text: (path) => String(bytes(path)),
    undo: (kernel = k) => kernel.client().call('search.undo', { cwd }),
  }
}

test('files as people save them keep their form, and one undo brings back every byte, after a restart too', async () => {
  const text = '第一行：这是一份关于价格的说明文件。\n旧价格和旧价格，都需要更新。\n最后一行没有换行：旧价格'
  const forms = {
    'lf.txt': (each) => Buffer.from(each),
    'crlf.txt': (each) => Buffer.from(each.replaceAll('\n', '\r\n')),
    'mixed.txt': (each) => Buffer.from(each.replace('\n', '\r\n')),
    'cr.txt': (each) => Buffer.from(`${each}\n`.replaceAll('\n', '\r')),
    'bom.txt': (each) => Buffer.from(`\uFEFF${each}`),
    '国标 文件.txt': (each) => iconv.encode(each, 'gbk'),
    '-utf16.txt': (each) => iconv.encode(each.replaceAll('\n', '\r\n'), 'utf16le', { addBOM: true }),
  }
  const all = (each) => Object.fromEntries(Object.entries(forms).map(([path, form]) => [path, form(each)]))
  const { k, preview, bytes, undo } = await start({ ...all(text), 'kept.txt': text })
  const now = () => Object.fromEntries(Object.keys(forms).map((path) => [path, bytes(path)]))
  await (
    await preview('旧价格', '$1 新价')
  )(['kept.txt'])
  expect(now()).toEqual(all(text.split('旧价格').join('$1 新价')))
  expect(String(bytes('kept.txt'))).toBe(text)
  await k.stop()
  await undo(await k.another({ profile: 'app' }))
  expect(now()).toEqual(all(text))
})

test.each([
  ['(\\w+)=(\\d)', '$2st_$1', '1st_a; 2st_b  \r\nend\r\n'],
  ['(?<key>\\w)=', '${key}:$<key>$&', 'a:aa=1; b:bb=2  \r\nend\r\n'],
  ['=\\d', '${price}$3 $ $$', 'a${price}$3 $ $; b${price}$3 $ $  \r\nend\r\n'],
  ['; ', ';\\n\\t', 'a=1;\r\n\tb=2  \r\nend\r\n'],
  ['\\s+$', '', 'a=1; b=2\r\nend\r\n'],
  ['^e.*', 'fin', 'a=1; b=2  \r\nfin\r\n'],
  ['^', '# ', '# a=1; b=2  \r\n# end\r\n'],
])('the pattern %j is replaced with %j', async (pattern, replacement, expected) => {
  const { preview, text } = await start({ 'a.txt': 'a=1; b=2  \r\nend\r\n' })
  await (
    await preview(pattern, replacement, { regex: true })
  )()
  expect(text('a.txt')).toBe(expected)
})

test('nothing is written if the files differ from the preview, or one cannot hold the text', async () => {
  const { cwd, preview, text } = await start({
    'a.txt': 'old',
    'z.txt': Buffer.from('old café, très français, où êtes-vous', 'latin1'),
  })
  const replace = await preview('old', 'new')
  writeFiles(cwd, { 'b.txt': 'old' })
  await expect(replace()).rejects.toThrow('changed since the preview')
  await expect((await preview('old', '新'))()).rejects.toThrow('z.txt')
  expect([text('a.txt'), text('b.txt')]).toEqual(['old', 'old'])
})

test('undo keeps later edits, and names a file whose replaced lines were edited', async () => {
  const { cwd, preview, text, undo } = await start({ 'a.txt': '1\n2\n3\nold\n', 'b.txt': 'old\n' })
  await (
    await preview('old', 'new')
  )()
  writeFiles(cwd, { 'a.txt': 'top\n0\n2\n3\nnew\n', 'b.txt': 'newer\n' })
  await expect(undo()).rejects.toThrow(/left as they are: b.txt$/)
  expect([text('a.txt'), text('b.txt')]).toEqual(['top\n0\n2\n3\nold\n', 'newer\n'])
})

test('undo takes back no lines that only look like the replaced ones', async () => {
  const blocks = (...words) => words.map((word) => `{\n  a\n  ${word}\n  b\n}\n`).join('')
  const { cwd, preview, text, undo } = await start({ 'a.txt': blocks('new', 'old'), 'b.txt': blocks('new', 'old') })
  await (
    await preview('old', 'new')
  )()
  writeFiles(cwd, { 'a.txt': blocks('new', 'mine'), 'b.txt': blocks('top', 'new', 'new') })
  await expect(undo()).rejects.toThrow(/left as they are: a.txt$/)
  expect([text('a.txt'), text('b.txt')]).toEqual([blocks('new', 'mine'), blocks('top', 'new', 'old')])
})

test('a file that a replacement empties comes back', async () => {
  const { preview, text, undo } = await start({ 'a.txt': 'old' })
  await (
    await preview('old', '')
  )()
  const emptied = text('a.txt')
  await undo()
  expect([emptied, text('a.txt')]).toEqual(['', 'old'])
})

test('a match far down a minified line is not passed over in silence', async () => {
  const { preview, text } = await start({ 'a.min.js': `${'x'.repeat(1_100_000)}old`, 'b.js': 'old' })
  const replace = await preview('old', 'new')
  await expect(replace()).rejects.toThrow('Line 1 of a.min.js is too long')
  await replace(['a.min.js'])
  expect(text('b.js')).toBe('new')
})
