import { expect, test, vi } from 'vitest'
import { startKernel } from '#test/kernel.ts'

test('text is searched as text unless it is said to be a pattern, and columns count characters', async () => {
  const files = { 'a.ts': '// 总价 --force (x)\r\n', 'b.md': 'Forced\n', 'many.txt': 'row\n'.repeat(3000) }
  const { client, cwd } = await startKernel({ profile: 'app', files })
  async function search(text, more = {}) {
    const found = client().watch('search.files', {
      cwd,
      text,
      include: '',
      matchCase: false,
      wholeWord: false,
      regex: false,
      ...more,
    })
    return vi.waitUntil(() => found[0])
  }
  const paths = async (...query) => (await search(...query)).hits.map(({ path }) => path)

  expect((await search('--force (')).hits).toEqual([
    { path: 'a.ts', line: 1, column: 7, before: '// 总价 ', match: '--force (', replacement: '', after: 'x)' },
  ])
  expect(await paths('force')).toEqual(['a.ts', 'b.md'])
  expect(await paths('Force', { matchCase: true })).toEqual(['b.md'])
  expect(await paths('force', { wholeWord: true })).toEqual(['a.ts'])
  expect(await paths('f.rce', { regex: true, include: '*.md，*.js' })).toEqual(['b.md'])
  expect(await search('row')).toMatchObject({ truncated: true, hits: { length: 2000 } })
})

test('it finds text in documents, in large files, on very long lines and under a wrong guess of the encoding', async () => {
  const files = {
    'big.log': `${'padding\n'.repeat(1_200_000)}paid 价格\n`,
    'long.json': `${'x'.repeat(2_000_000)}价格`,
    // 价格 in GBK, which is taken for Korean unless the system's language is Chinese.
    'price.txt': Buffer.from('bcdbb8f10a', 'hex'),
  }
  const k = await startKernel({ profile: 'app', files })
  await k.call(await k.agent({ mode: 'full' }), 'write_document', {
    file_path: 'a.docx',
    markdown: '# Fees\n\nIt is 价格.',
  })
  const query = { cwd: k.cwd, text: '价格', include: '', matchCase: false, wholeWord: false, regex: false }
  const found = k.client().watch('search.files', query)
  expect(await vi.waitUntil(() => found.find(({ unfinished }) => !unfinished), 20_000)).toMatchObject({
    skipped: 0,
    hits: [
      { path: 'a.docx', note: 'paragraph 2', before: 'It is ', match: '价格' },
      { path: 'big.log', line: 1_200_001, column: 6 },
      { path: 'long.json', column: 2_000_001 },
      { path: 'price.txt', match: '价格' },
    ],
  })
})

test('a filter takes folders and never brings back ignored files, and hits follow a save', async () => {
  const names = ['a.ts', 'src/b.ts', 'src/deep/c.md', 'web/src/d.ts', 'app/[id]/e.ts', 'dist/f.ts']
  const files = { ...Object.fromEntries(names.map((name) => [name, 'needle'])), '.gitignore': 'dist' }
  const { client, cwd } = await startKernel({ profile: 'app', files })
  const query = { cwd, text: 'needle', matchCase: false, wholeWord: false, regex: false }
  const filters = {
    src: ['src/b.ts', 'src/deep/c.md', 'web/src/d.ts'],
    './src/': ['src/b.ts', 'src/deep/c.md'],
    'src\\deep': ['src/deep/c.md'],
    'app/[id]': ['app/[id]/e.ts'],
    '*.{ts,js}, !src': ['a.ts', 'app/[id]/e.ts'],
    '*': ['a.ts', 'app/[id]/e.ts', 'src/b.ts', 'src/deep/c.md', 'web/src/d.ts'],
  }
  let found
  const paths = () => found.at(-1)?.hits.map(({ path }) => path)
  for (const [include, expected] of Object.entries(filters)) {
    found = client().watch('search.files', { ...query, include })
    await expect.poll(paths).toEqual(expected)
  }
  const { version } = await client().call('files.read', { cwd, path: 'a.ts' })
  await client().call('files.save', { cwd, path: 'a.ts', text: 'gone', version })
  await expect.poll(paths).toEqual(filters['*'].slice(1))
})
