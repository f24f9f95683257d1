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
    { path: 'a.ts', line: 1, column: 7, before: '// 总价 ', match: '--force (', after: 'x)' },
  ])
  expect(await paths('force')).toEqual(['a.ts', 'b.md'])
  expect(await paths('Force', { matchCase: true })).toEqual(['b.md'])
  expect(await paths('force', { wholeWord: true })).toEqual(['a.ts'])
  expect(await paths('f.rce', { regex: true, include: '*.md，*.js' })).toEqual(['b.md'])
  expect(await search('row')).toMatchObject({ truncated: true, hits: { length: 2000 } })
})
