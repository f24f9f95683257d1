import { expect, test } from 'vitest'
import { parseDependency, parseSource } from './package-spec.ts'

const git = (url, ref = 'HEAD') => ({ kind: 'git', url, ref })

test.for([
  ['count', { kind: 'npm', name: 'count', wanted: 'latest' }],
  ['npm:@me/count@>=1 <3', { kind: 'npm', name: '@me/count', wanted: '>=1 <3' }],
  ['github:me/count#v1', git('https://github.com/me/count.git', 'v1')],
  ['https://gitee.com/me/count', git('https://gitee.com/me/count')],
  ['git@example.com:me/count.git', git('git@example.com:me/count.git')],
  ['git+ssh://git@example.com:me/count.git#a/b', git('git@example.com:me/count.git', 'a/b')],
  ['git+ssh://git@example.com:2222/count', git('ssh://git@example.com:2222/count')],
  ['https://example.com/count.tgz', { kind: 'tarball', url: 'https://example.com/count.tgz' }],
  ['plugins/count', undefined],
  ['./count', undefined],
  ['--help', undefined],
])('the source %s is understood', ([text, spec]) => {
  expect(parseSource(text)).toEqual(spec)
})

test('a dependency may be a range, an alias or a repository', () => {
  expect(parseDependency('a', '')).toEqual({ kind: 'npm', name: 'a', wanted: '*' })
  expect(parseDependency('a', 'npm:b@^2')).toEqual({ kind: 'npm', name: 'b', wanted: '^2' })
  expect(parseDependency('a', 'me/a#main')).toEqual(git('https://github.com/me/a.git', 'main'))
})
