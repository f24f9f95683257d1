import { execFileSync, spawnSync } from 'node:child_process'
import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { guessEncoding } from '#sdk/node/files/encoding'
import { onPath } from '../../../e2e/launch/machine.ts'
import { startKernel } from '#test/kernel.ts'

async function opened(content: string | Buffer) {
  const k = await startKernel({ files: { 'a.txt': content } })
  const agent = await k.agent({ mode: 'full' })
  const call = (name: string, args: object) => k.call(agent, name, { file_path: 'a.txt', ...args })
  const path = join(k.cwd, 'a.txt')
  return {
    k,
    call,
    path,
    shown: textOf((await call('read', {})).content),
    edit: (old_string: string, new_string: string, more = {}) => call('edit', { old_string, new_string, ...more }),
    bytes: () => readFileSync(path),
  }
}

const lines = (middle: string, ending = '\n') => ['// 按数量和折扣来计算订单的总价', middle, 'end', ''].join(ending)

test.each<[string, (middle: string) => Buffer]>([
  ['CRLF', (middle) => Buffer.from(lines(middle, '\r\n'))],
  ['mixed endings', (middle) => Buffer.from(`// 按数量和折扣来计算订单的总价\r\n${middle}\nend\r\n`)],
  ['a BOM', (middle) => Buffer.from(`\uFEFF${lines(middle)}`)],
  ['GBK', (middle) => iconv.encode(lines(middle, '\r\n'), 'gbk')],
  ['UTF-16LE', (middle) => iconv.encode(lines(middle, '\r\n'), 'utf16le', { addBOM: true })],
  ['UTF-16BE', (middle) => iconv.encode(lines(middle), 'utf16be', { addBOM: true })],
  ['no final newline', (middle) => Buffer.from(lines(middle).trimEnd())],
])('a file with %s reads as plain lines, and an edit keeps every other byte', async (_, save) => {
  const file = await opened(save('total = 1'))
  expect(file.shown.replace(/\n\[The encoding seems to be (GBK|UTF-16.E)\..*/, '')).toBe(
    '1\t// 按数量和折扣来计算订单的总价\n2\ttotal = 1\n3\tend',
  )
  expect((await file.edit('总价\ntotal = 1\nend', '总价\n合计 = $&\nend')).isError).toBe(false)
  expect(file.bytes()).toEqual(save('合计 = $&'))
})

test.each([
  ['gbk', `${'const answer = compute(left, right)\n'.repeat(200)}// 取消订单\n`],
  ['latin1', 'Größe\n'],
  ['big5', '這是一個用繁體中文寫的說明檔案，我們可以在這裡找到所有的資料。\n'],
  ['shift_jis', 'これは日本語で書かれたファイルです。よろしくお願いします。\n'],
  ['windows-1252', 'Le café de la gare est fermé, et la crème est déjà finie.\n'],
])('%s is recognised', async (encoding, text) => {
  expect((await opened(iconv.encode(text, encoding))).shown).toContain(text.trimEnd().split('\n').at(-1))
})

test('lists of Chinese names are read as Chinese', async () => {
  const name = fc.tuple(
    fc.constantFrom(...'王李张刘陈杨黄赵吴周'),
    fc.constantFrom(...'伟芳娜敏静丽强磊军洋勇艳杰涛明超'),
  )
  const lists = await fc.sample(fc.array(name, { minLength: 30, maxLength: 30 }), { seed: 14, numRuns: 30 })
  const csv = (names) =>
    iconv.encode(`姓名,工号,金额\r\n${names.map((each, row) => `${each.join('')},${row},100\r\n`).join('')}`, 'gbk')
  expect(new Set(await Promise.all(lists.map((names) => guessEncoding(csv(names), 'en-US'))))).toEqual(new Set(['GBK']))
  expect(await guessEncoding(iconv.encode('// 你好\n', 'gbk'), 'zh-CN')).toBe('GBK')
})

test('read names the encoding and can be told another, in which the file is then changed', async () => {
  const file = await opened(iconv.encode('Größe = 1\n', 'latin1'))
  expect(file.shown).toContain('seems to be windows-1252')
  expect(textOf((await file.call('read', { encoding: 'windows-1251' })).content)).toBe(
    '1\tGrцЯe = 1\n[Read as windows-1251.]',
  )
  await file.edit('1', 'да')
  expect(file.bytes()).toEqual(iconv.encode('GrцЯe = да\n', 'windows-1251'))
  expect((await file.call('read', { encoding: 'klingon' })).error?.message).toContain('not a known encoding')
})

test('on a doubtful guess an edit adds no new character until the encoding is named', async () => {
  const file = await opened(iconv.encode('fee = £5\n', 'latin1'))
  await file.edit('5', '6')
  expect((await file.edit('fee', 'año')).error?.message).toContain('too little text to be sure')
  expect(file.bytes()).toEqual(iconv.encode('fee = £6\n', 'latin1'))
  await file.call('read', { encoding: 'windows-1252' })
  await file.edit('fee', 'año')
  expect(file.bytes()).toEqual(iconv.encode('año = £6\n', 'latin1'))
})

test.for([
  ['en-US', 'windows-1252', 'tea,£5\n'],
  ['de-DE', 'windows-1252', '© 2020\n'],
  ['pl-PL', 'windows-1250', 'Łódź\n'],
  ['zh-TW', 'big5', '// 讀取\n'],
  ['zh-SG', 'gbk', '// 你好\n'],
])('a few characters are read as a user of %s would have written them', async ([locale, encoding, text]) => {
  const bytes = iconv.encode(text, encoding)
  expect(iconv.decode(bytes, await guessEncoding(bytes, locale))).toBe(text)
})

test('a long text is not taken for the system’s language', async () => {
  const text = '這是一個用繁體中文寫的說明檔案，我們可以在這裡找到所有的資料。\n'
  expect(await guessEncoding(iconv.encode(text, 'big5'), 'zh-CN')).toBe('Big5')
})

test('text that the encoding cannot hold is refused', async () => {
  const original = iconv.encode(lines('x'), 'gbk')
  const file = await opened(original)
  expect((await file.edit('x', '🎉')).error?.message).toMatch(/GBK, which cannot hold "🎉"/)
  expect(file.bytes()).toEqual(original)
})

test('a file with a damaged byte can be read, and is not rewritten', async () => {
  const original = Buffer.concat([Buffer.from(`${'中文说明，请勿修改。\n'.repeat(5)}x`), Buffer.from([0xff])])
  const file = await opened(original)
  expect(file.shown).toContain('中文说明')
  expect((await file.edit('x', 'y')).error?.message).toMatch(/not valid UTF-8/)
  expect(file.bytes()).toEqual(original)
})

test('write keeps the encoding, the BOM and the line endings of the file that it replaces', async () => {
  const file = await opened('\uFEFFa\r\nb\r\n')
  await file.call('write', { content: 'x\ny\nz\n' })
  expect(file.bytes().toString()).toBe('\uFEFFx\r\ny\r\nz\r\n')
})

test('text that differs in quotes and spaces is not replaced, and the nearest match is shown', async () => {
  const original = "import x\n\nfunction greet() {\n\treturn 'hello'\n}\n"
  const file = await opened(original)
  const { error } = await file.edit('function greet(){\n  return “hello”', 'nothing')
  expect(error?.message).toContain("3\tfunction greet() {\n4\t\treturn 'hello'")
  expect(file.bytes().toString()).toBe(original)
})

test('text that occurs twice needs replace_all', async () => {
  const file = await opened('a\nb\na\n')
  expect((await file.edit('a', 'c')).error?.message).toMatch(/2 times in a.txt \(lines 1, 3\)/)
  const { meta } = await file.edit('a', 'c', { replace_all: true })
  expect(file.bytes().toString()).toBe('c\nb\nc\n')
  expect(meta?.patch).toContain('-a\n+c\n b\n-a\n+c\n')
})

test('an edit keeps the mode and the hard links, and leaves no other file behind', async () => {
  const file = await opened('one two')
  chmodSync(file.path, 0o775)
  await file.edit('one', '1')
  expect(statSync(file.path).mode & 0o777).toBe(0o775)
  linkSync(file.path, join(file.k.cwd, 'twin.txt'))
  await file.edit('two', '2')
  expect(readFileSync(join(file.k.cwd, 'twin.txt'), 'utf8')).toBe('1 2')
  expect(readdirSync(file.k.cwd)).toEqual(['a.txt', 'twin.txt'])
})

test.skipIf(!onPath('setfacl') || !onPath('setfattr'))(
  'an edit keeps extended attributes and the access list',
  async () => {
    const file = await opened('one two')
    const attributes = () => execFileSync('getfattr', ['--absolute-names', '-dm-', file.path], { encoding: 'utf8' })
    // Not every file system has both.
    spawnSync('setfattr', ['-n', 'user.xdg.tags', '-v', 'urgent', file.path])
    spawnSync('setfacl', ['-m', 'u:nobody:rw', file.path])
    const before = attributes()
    expect(before).toMatch(/urgent|posix_acl_access/)
    await file.edit('one', '1')
    expect([attributes(), readFileSync(file.path, 'utf8')]).toEqual([before, '1 two'])
  },
)

test('a link is written through, even a dangling one', async () => {
  const { k, call, bytes } = await opened('old')
  symlinkSync('a.txt', join(k.cwd, 'link'))
  symlinkSync('new/deep/b.txt', join(k.cwd, 'dangling'))
  await call('write', { file_path: 'link', content: 'new' })
  await call('write', { file_path: 'dangling', content: 'made' })
  expect(bytes().toString()).toBe('new')
  expect(readFileSync(join(k.cwd, 'new/deep/b.txt'), 'utf8')).toBe('made')
  expect(['link', 'dangling'].map((name) => lstatSync(join(k.cwd, name)).isSymbolicLink())).toEqual([true, true])
})

test('the diff of a huge rewrite is bounded and says so', async () => {
  const numbered = (word: string) => Array.from({ length: 30_000 }, (_, index) => `${word} ${index}\n`).join('')
  const file = await opened(numbered('old'))
  const { meta } = await file.call('write', { content: numbered('new') })
  expect(String(meta?.patch).length).toBeLessThan(101_000)
  expect(meta?.patch).toMatch(/@@ -1,30000 \+1,30000 @@\n-old 0\n.*not shown\n$/s)
})

test('the single editor tool views, creates, replaces and inserts', async () => {
  const k = await startKernel({ files: { 'dos.txt': 'a\r\nb' } })
  const agent = await k.agent({ mode: 'full', preset: 'minimal' })
  const run = async (command: string, path: string, args = {}) =>
    textOf((await k.call(agent, 'str_replace_editor', { command, path, ...args })).content)

  await run('create', 'n.txt', { file_text: 'one\nthree\n' })
  await run('insert', 'n.txt', { insert_line: 1, new_str: 'two' })
  await run('str_replace', 'n.txt', { old_str: 'three', new_str: '3' })
  expect(await run('view', 'n.txt', { view_range: [2, -1] })).toBe('2\ttwo\n3\t3')
  expect(await run('view', '.')).toBe('dos.txt\nn.txt')
  expect(await run('create', 'm.txt')).toBe('The create command needs file_text.')
  await run('create', 'm.txt', { file_text: '', old_str: '', new_str: 'misplaced' })
  expect(readFileSync(join(k.cwd, 'm.txt'), 'utf8')).toBe('misplaced')

  await run('view', 'dos.txt')
  await run('insert', 'dos.txt', { insert_line: 2, new_str: 'c\nd\n' })
  expect(readFileSync(join(k.cwd, 'dos.txt'), 'utf8')).toBe('a\r\nb\r\nc\r\nd')
})

test('after a formatter ran, a unique match applies and the model hears what else changed', async () => {
  const file = await opened('let a=1\nlet b = 2\n')
  writeFileSync(file.path, 'let a = 1\nlet b = 2\n')
  expect((await file.call('write', { content: '' })).error?.message).toMatch(/has changed since/)
  expect((await file.edit('a=1', 'a=3')).error?.message).toMatch(/has changed since.*let a = 1/s)
  expect((await file.edit('let', 'var', { replace_all: true })).error?.message).toMatch(/changed since.*more than once/)

  const { content, meta } = await file.edit('b = 2', 'b = 3')
  expect(textOf(content)).toMatch(/^Changed a.txt.\n.*:\n@@.*\n-let a=1\n\+let a = 1\n let b = 2$/)
  expect(meta?.patch).not.toContain('a=1')
  expect(file.bytes().toString()).toBe('let a = 1\nlet b = 3\n')
  expect((await file.call('write', { content: '' })).isError).toBe(false)
})

test('changes too long to tell are cut, and the whole file still cannot be replaced unread', async () => {
  const file = await opened('one\ntwo\n')
  writeFileSync(file.path, `one\ntwo\n${'the user wrote this\n'.repeat(1000)}`)
  const told = textOf((await file.edit('one', '1')).content)
  expect(told).toMatch(/More changed/)
  expect(told.length).toBeLessThan(4200)
  expect(textOf((await file.edit('two', '2')).content)).toBe('Changed a.txt.')
  expect((await file.call('write', { content: '' })).error?.message).toMatch(/has changed since/)
})

test('text is not saved under the name of an Office file, and the model is pointed to the tool for that', async () => {
  const { k, call } = await opened('')
  expect((await call('write', { file_path: '周报.docx', content: '# 周报' })).error?.message).toMatch(/write_document/)
  expect(readdirSync(k.cwd)).toEqual(['a.txt'])
})

test('a line of another encoding in a UTF-8 log is pointed out', async () => {
  const { call } = await opened(
    Buffer.concat([Buffer.from('订单已创建\n'.repeat(40)), Buffer.from('c8a1cffb0a', 'hex')]),
  )
  expect(JSON.stringify(await call('read', { file_path: 'a.txt' }))).toContain('marks bytes that are not UTF-8')
  const named = await call('read', { file_path: 'a.txt', offset: 41, encoding: 'GBK' })
  expect(JSON.stringify(named)).toContain('取消')
})
