import { spawnSync } from 'node:child_process'
import { join, relative } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { planOf } from './patterns.ts'

const files = {
  '.gitignore': 'vendor\n',
  '.git/config': 'needle',
  '.env': 'needle=secret',
  'src/a.ts': 'one\r\nneedle\r\n',
  'src/深/b.css': '--version needle $(x)',
  'vendor/c.ts': 'needle',
  'blob.bin': Buffer.from('needle\0needle'),
}

const SKIPPED = '\n[Not searched, or only in part, as not text: blob.bin]'

async function searcher(options = {}) {
  const k = await startKernel({ files, ...options })
  const agent = await k.agent()
  const search = async (tool: string, args: object) => textOf((await k.call(agent, tool, { ...args })).content)
  return { k, search }
}

test('glob finds names at any depth, and skips .git and ignored folders unless it starts in one', async () => {
  const { k, search } = await searcher()
  expect(await search('glob', { pattern: '*.ts' })).toBe('src/a.ts')
  expect(await search('glob', { pattern: '**/*' })).toBe('.env\n.gitignore\nblob.bin\nsrc/a.ts\nsrc/深/b.css')
  expect(await search('glob', { pattern: join(k.cwd, 'src/**/*.css') })).toBe('src/深/b.css')
  expect(await search('glob', { pattern: '*.ts', path: 'vendor' })).toBe('vendor/c.ts')
  expect(await search('glob', { pattern: '*.py' })).toBe('No files match.')
})

test('grep gives path, line and text, and takes its pattern as nothing but a pattern', async () => {
  const { search } = await searcher()
  expect(await search('grep', { pattern: '^needle$' })).toBe(`src/a.ts:2:needle${SKIPPED}`)
  expect(await search('grep', { pattern: '--version' })).toBe(`src/深/b.css:1:--version needle $(x)${SKIPPED}`)
  expect(await search('grep', { pattern: 'needle', include: 'src/*.{ts,js}' })).toBe('src/a.ts:2:needle')
  expect(await search('grep', { pattern: 'one', path: 'src/a.ts' })).toBe('src/a.ts:1:one')
  expect(await search('grep', { pattern: '(' })).toMatch(/unclosed group/)
  expect(await search('grep', { pattern: 'x', path: 'nowhere' })).toMatch(/no file or folder to search at nowhere/)
})

test('what the policy denies is neither listed nor searched', async () => {
  const { search } = await searcher({ policy: 'deny: [{ read: .env }, { read: src/深 }]' })
  expect(await search('grep', { pattern: 'needle' })).toBe(`src/a.ts:2:needle${SKIPPED}`)
  expect(await search('glob', { pattern: '*' })).toBe('.gitignore\nblob.bin\nsrc/a.ts')
  expect(await search('read', { file_path: 'src' })).toBe('a.ts')
})

test("the user's ripgrep configuration has no effect", async () => {
  const { search } = await searcher({ files: { rc: '--ignore-case\n', a: 'X' }, env: { RIPGREP_CONFIG_PATH: 'rc' } })
  expect(await search('grep', { pattern: 'x' })).toBe('No matches.')
})

test('many and long matches are bounded', async () => {
  const { search } = await searcher({ files: { 'big.txt': `${'hit '.repeat(500)}\n`.repeat(5000) } })
  const found = await search('grep', { pattern: 'hit' })
  expect(found).toMatch(/Stopped after 200 results/)
  expect(found.length).toBeLessThan(60_000)
})

test.each([
  [{ pattern: 'TWO', glob: '*.md', '-i': true, '-n': true }, 'a.md:2:two'],
  [{ pattern: 'TWO', glob: '*.md', ignoreCase: 'true' }, 'a.md:2:two'],
  [{ pattern: 'f(', literal: true }, 'b.py:2:f(two)'],
  [{ pattern: 'two', type: 'md', '-C': 1 }, 'a.md:1-one\na.md:2:two\na.md:3-three'],
  [{ pattern: 'two', path: 'a.md', '-A': '1' }, 'a.md:2:two\na.md:3-three'],
  [{ pattern: 'one.*two', multiline: true }, 'a.md:1:one\na.md:2:two'],
  [{ pattern: 'two', output_mode: 'files_with_matches' }, 'a.md\nb.py'],
  [{ pattern: 'two', output_mode: 'count' }, 'a.md:1\nb.py:2'],
  [{ pattern: 'two', path: 'b.py', head_limit: 1 }, expect.stringMatching(/^b.py:1:two\n\[Stopped after 1 /)],
])('grep honours the options of other harnesses: %j', async (args, found) => {
  const { search } = await searcher({ files: { 'a.md': 'one\ntwo\nthree\n', 'b.py': 'two\nf(two)\n' } })
  expect(await search('grep', args)).toEqual(found)
})

test('grep finds text in other encodings, in a log with NULs and in documents, and names what it skipped', async () => {
  const files = {
    'order.js': iconv.encode('// 取消订单并且退还金额\r\nERROR()\r\n', 'gbk'),
    'wide.txt': iconv.encode('取消订单\n', 'utf16le', { addBOM: true }),
    'app.log': `started\n${'\0'.repeat(50)}ERROR disk full\n`,
    'data.bin': Buffer.from([0, 1, 2, 3, ...Buffer.from('ERROR')]),
  }
  const k = await startKernel({ files })
  const agent = await k.agent({ mode: 'full' })
  await k.call(agent, 'write_document', { file_path: 'rules.docx', markdown: '# 规则\n\n七天内可以取消订单。' })
  const grep = async (args) => textOf((await k.call(agent, 'grep', args)).content).split('\n')
  const skipped = '[Not searched, or only in part, as not text: data.bin]'
  expect(await grep({ pattern: '取消订单' })).toEqual([
    'order.js:1:// 取消订单并且退还金额',
    'rules.docx:2:[paragraph 2] 七天内可以取消订单。',
    'wide.txt:1:取消订单',
    skipped,
  ])
  expect(await grep({ pattern: 'ERROR' })).toEqual(['app.log:2:ERROR disk full', 'order.js:2:ERROR()', skipped])
  expect(await grep({ pattern: 'ERROR', include: '*.js', output_mode: 'count' })).toEqual(['order.js:1'])
})

test.each([0, 120])('plain words find what the same pattern finds in a group, with %i more files', async (more) => {
  const k = await startKernel({
    files: {
      'plain.ts': 'ERROR a.b\n',
      'order.js': iconv.encode('ERROR // 取消订单并且退还金额，介绍怎样取消\r\n', 'gbk'),
      // The second byte of 丒 is an E.
      'trail.txt': iconv.encode('这是一份用中文写的说明，介绍怎样取消订单。丒RROR\n', 'gbk'),
      'wide.txt': iconv.encode('error\n', 'utf16le', { addBOM: true }),
      'unmarked.txt': iconv.encode('ERROR\n', 'utf16le'),
      'app.log': `started\n${'\0'.repeat(50)}ERROR disk full\n`,
      ...Object.fromEntries(Array.from({ length: more }, (_, index) => [`many/${index}.ts`, 'ERROR\n'])),
    },
  })
  const agent = await k.agent()
  await k.call(await k.agent({ mode: 'full' }), 'write_document', { file_path: 'a.docx', markdown: 'ERROR here' })
  const grep = async (args) => textOf((await k.call(agent, 'grep', args)).content)
  expect((await grep({ pattern: 'ERROR' })).split('\n').filter((row) => !row.startsWith('many/'))).toEqual([
    'a.docx:1:[paragraph 1] ERROR here',
    'app.log:2:ERROR disk full',
    'order.js:1:ERROR // 取消订单并且退还金额，介绍怎样取消',
    'plain.ts:1:ERROR a.b',
    '[Not searched, or only in part, as not text: unmarked.txt]',
  ])
  for (const args of [
    { pattern: 'ERROR' },
    { pattern: 'error', ignore_case: true, output_mode: 'count' },
    { pattern: 'a\\.b|disk', context: 1 },
    { pattern: 'ERROR', type: 'js' },
  ])
    expect(await grep(args)).toBe(await grep({ ...args, pattern: `(${args.pattern})` }))
})

test('grep with include opens no file of another name', async () => {
  const k = await startKernel({ files: { 'a.ts': 'needle\n', 'app.log': 'needle\n' } })
  const agent = await k.agent()
  const spawn = vi.spyOn(agent.workspace.subprocess, 'spawn')
  expect(textOf((await k.call(agent, 'grep', { pattern: 'ne+dle', include: '*.ts' })).content)).toBe('a.ts:1:needle')
  const printed = spawn.mock.calls.map(([[program, ...args]]) => String(spawnSync(program!, args).stdout)).join()
  expect(printed).toContain('a.ts')
  expect(printed).not.toContain('app.log')
})

test('grep finds short text whichever encoding was guessed, and reads a long one only in its own', async () => {
  const files = {
    'city.txt': iconv.encode('Łódź\n', 'windows-1250'),
    'a.c': iconv.encode('int a; // 数量\n', 'gbk'),
    'b.c': iconv.encode('int b; // 名前\n', 'shift_jis'),
    'long.txt': iconv.encode('这是一份用中文写的说明，介绍怎样取消订单并且退还金额。\n', 'gbk'),
  }
  const k = await startKernel({ files })
  const agent = await k.agent()
  const grep = async (pattern) => textOf((await k.call(agent, 'grep', { pattern })).content)
  expect(await grep('Łódź')).toBe('city.txt:1:[if read as windows-1250] Łódź')
  expect(await grep('数量')).toMatch(/^a\.c:1:.*int a; \/\/ 数量$/)
  expect(await grep('名前')).toMatch(/^b\.c:1:.*int b; \/\/ 名前$/)
  expect(await grep('ÕâÊÇ')).toBe('No matches.')
})

test('a GBK line in a UTF-8 log is found, or the log is named as searched in part', async () => {
  const log = Buffer.concat([Buffer.from('订单已经创建完成\n'.repeat(20)), iconv.encode('取消订单\n', 'gbk')])
  const k = await startKernel({ files: { 'app.log': log } })
  const agent = await k.agent()
  const grep = async (pattern) => textOf((await k.call(agent, 'grep', { pattern })).content)
  expect(await grep('取消')).toBe('app.log:21:[if read as GBK] 取消订单')
  expect(await grep('订单')).toMatch(/^app\.log:1:[^]*only in part.*app\.log]$/)
})

const project = {
  '.gitignore': 'node_modules\nlogs/*\n',
  'a.md': 'x',
  'Smith, J.txt': 'x',
  'src/a.ts': 'x',
  'src/a.test.ts': 'x',
  'src/(shop)/[id]/b.tsx': 'x',
  'lib/c.js': 'x',
  'logs/d.log': 'x',
  'node_modules/v/package.json': 'x',
}

test('glob and the include of grep honour each way to write a pattern', async () => {
  const { k, search } = await searcher({ files: project })
  const ts = 'src/a.test.ts\nsrc/a.ts'
  for (const [glob, path, found] of [
    ['*.md,*.js', '', 'a.md\nlib/c.js'],
    ['*.md, *.js', '', 'a.md\nlib/c.js'],
    ['*.md *.js', '', 'a.md\nlib/c.js'],
    ['*.{md, js}', '', 'a.md\nlib/c.js'],
    ['*.{md}', '', 'a.md'],
    ['Smith, J.*', '', 'Smith, J.txt'],
    ['*.js,lib/*,src/*.{ts,css}', '', `lib/c.js\n${ts}`],
    ['*.ts,!*.test.ts', '', 'src/a.ts'],
    ['!src, !lib/**, !.*, !*.txt', '', 'a.md'],
    ['./lib/**', '', 'lib/c.js'],
    ['./*.md', '', 'a.md'],
    ['lib', '', 'lib/c.js'],
    ['lib/', '', 'lib/c.js'],
    ['src\\*.ts', '', ts],
    ['/*.md', '', 'a.md'],
    ['src/(shop)/[id]/*', '', 'src/(shop)/[id]/b.tsx'],
    ['**/*.ts', 'src', ts],
    ['src/*.ts', 'src', ts],
    ['**/src/*.ts', join(k.cwd, 'src'), ts],
    ['src/*.ts', 'src/a.ts', 'src/a.ts'],
    ['../lib/*', 'src', 'lib/c.js'],
    ['node_modules/v/*.json', '', 'node_modules/v/package.json'],
    ['{lib,node_modules}/**', '', 'lib/c.js\nnode_modules/v/package.json'],
  ]) {
    expect.soft(await search('glob', { pattern: glob, path }), glob).toBe(found)
    const args = { pattern: 'x', include: glob, path, output_mode: 'files_with_matches' }
    expect.soft(await search('grep', args), glob).toBe(found)
  }
})

test('a search that had no file to look at says why', async () => {
  const { search } = await searcher({ files: project })
  expect(await search('glob', { pattern: '*.json' })).toMatch(/^No files match\.\n.*ignore.*node_modules\/v\/package/)
  expect(await search('glob', { pattern: 'logs/*.log' })).toBe('logs/d.log')
  expect(await search('glob', { pattern: 'scr/*.ts' })).toBe('No files match.\n[There is nothing at scr.]')
  expect(await search('grep', { pattern: 'x', path: 'logs' })).toMatch(/^No matches\.\n.*ignore.*logs\/d\.log/)
  expect(await search('grep', { pattern: 'x', include: '*.py' })).toBe('No matches.\n[No file matches include.]')
  expect(await search('grep', { pattern: 'y', include: '*.ts' })).toBe('No matches.')
})

test('the folders that a pattern starts with are searched, and judged, as a path is', async () => {
  const k = await startKernel({ files: project, policy: 'deny: [{ read: "**/private.md" }, { read: lib }]' })
  const other = join(k.cwd, '../other')
  writeFiles(other, { 'n.md': 'x', 'private.md': 'x', 'deep/o.md': 'x' })
  const [free, asking] = [await k.agent({ mode: 'full' }), await k.agent({ mode: 'ask' })]
  const glob = async (agent, args) => textOf((await k.call(agent, 'glob', args)).content)
  const asked = k.answer('rejected')
  const { targetKey: userHome } = await free.workspace.fs.resolve('~', { cwd: k.cwd })
  const refusal = await glob(asking, { pattern: '*.md', path: other })
  expect(refusal).not.toContain('n.md')
  for (const pattern of ['../other/*.md', join(other, '*.md'), `~/${relative(userHome, other)}/*.md`]) {
    expect(await glob(free, { pattern })).toBe(join(other, 'n.md'))
    expect(await glob(asking, { pattern })).toBe(refusal)
    expect(textOf((await k.call(asking, 'grep', { pattern: 'x', include: `*.ts,${pattern}` })).content)).toBe(refusal)
  }
  expect(asked).toHaveLength(7)
  expect(await glob(free, { pattern: '../other/**,!n.*' })).toBe(join(other, 'deep/o.md'))
  expect(await glob(free, { pattern: 'lib/*' })).toBe(await glob(free, { pattern: '*', path: 'lib' }))
  expect(await glob(free, { pattern: '/src/a.t?' })).toBe('src/a.ts')
})

test.each([
  ['C:\\Users\\me\\*.md', 'C:/Users/me/'],
  ['d:\\*.md', 'd:/'],
  ['\\\\server\\share\\**\\*.md', '//server/share/'],
  ['..\\other\\*.md', 'src/../other/'],
])('the Windows pattern %s starts in %s', (glob, folder) => {
  expect(planOf('src', glob).places.map(({ path }) => path)).toEqual([folder])
})
