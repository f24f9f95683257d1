import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'

const files = {
  '.gitignore': 'vendor\n',
  '.git/config': 'needle',
  '.env': 'needle=secret',
  'src/a.ts': 'one\r\nneedle\r\n',
  'src/深/b.css': '--version needle $(x)',
  'vendor/c.ts': 'needle',
  'blob.bin': Buffer.from('needle\0needle'),
}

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
  expect(await search('grep', { pattern: '^needle$' })).toBe('src/a.ts:2:needle')
  expect(await search('grep', { pattern: '--version' })).toBe('src/深/b.css:1:--version needle $(x)')
  expect(await search('grep', { pattern: 'needle', include: 'src/*.{ts,js}' })).toBe('src/a.ts:2:needle')
  expect(await search('grep', { pattern: 'one', path: 'src/a.ts' })).toBe('src/a.ts:1:one')
  expect(await search('grep', { pattern: '(' })).toMatch(/unclosed group/)
  expect(await search('grep', { pattern: 'x', path: 'nowhere' })).toMatch(/no file or folder to search at nowhere/)
})

test('what the policy denies is neither listed nor searched', async () => {
  const { search } = await searcher({ policy: 'deny: [{ read: .env }, { read: src/深 }]' })
  expect(await search('grep', { pattern: 'needle' })).toBe('src/a.ts:2:needle')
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
