import { expect, test } from 'vitest'
import { targetOf } from './markdown-address.ts'
import { createSlugger } from './markdown-html.ts'

test.each([
  ['#a%20b', 'docs/a.md', { path: 'docs/a.md', section: 'a b' }],
  ['./b.md#安装', 'docs/a.md', { path: 'docs/b.md', section: '安装' }],
  ['../src/a.ts#L4', 'docs/a.md', { path: 'src/a.ts', line: 4 }],
  ['/img/a.png?raw=true', 'docs/a.md', { path: 'img/a.png' }],
  ['../../b.md', 'a.md', { path: '../../b.md' }],
  ['b.md', '/other/a.md', { path: '/other/b.md' }],
  ['../b.md', 'C:\\other\\docs\\a.md', { path: 'C:/other/b.md' }],
  ['https://example.test/#a', 'a.md', undefined],
  ['//example.test/a.png', 'a.md', undefined],
])('%s in %s leads to %o', (address, from, target) => expect(targetOf(address, from)).toEqual(target))

test('headings are named as on GitHub', () => {
  const headings = ["What's new?", 'C++ & Rust', '🚀 Start', '第二步：配置', 'run_code()', 'v1.2', 'V1.2', 'v12-1']
  expect(headings.map(createSlugger())).toEqual([
    'whats-new',
    'c--rust',
    '-start',
    '第二步配置',
    'run_code',
    'v12',
    'v12-1',
    'v12-1-1',
  ])
})
