import { expect, test } from 'vitest'
import { markdownOf } from './markdown-copy.ts'
import { createMatcher, patternOf } from './matches.ts'
import { linesOf, summaryOf } from './runs.ts'

const views = [
  { id: 'read', verb: () => 'Read', object: ({ args }) => args.path, tally: ({ length }) => `Read ${length} files` },
  { id: 'card', verb: () => 'Card', object: () => '', expanded: () => true },
]
const call = (key, more = {}, nested = undefined) => ({
  kind: 'call',
  key,
  nested,
  call: { name: 'read', args: { path: `${key}.txt` }, state: 'done', output: '', ...more },
})
const reads = (keys) => keys.split('').map((key) => call(key))
const answer = (key, text, reasoning = '', state = 'partway') => ({ kind: 'answer', key, text, reasoning, state })
const user = (key, ...content) => ({ kind: 'user', key, message: { content } })
const result = (...content) => ({ result: { content, isError: false } })

function shape(rows, { working = false, pinned = [], pageStarts = [], open = false } = {}) {
  const scope = { views, pinned: new Set(pinned), pageStarts: new Set(pageStarts), isOpen: () => open }
  return linesOf(rows, working, scope)
    .map((line) => (line.kind === 'run' ? `[${line.calls.length}]` : line.key))
    .join(' ')
}

test('three finished calls fold, with the reasoning between them, and words end a run', () => {
  const rows = [...reads('ab'), answer('think', '', 'Hm'), call('c'), answer('says', 'Next'), ...reads('de')]
  expect(shape(rows)).toBe('[3] says d e')
  expect(shape(rows, { open: true })).toBe('[3] a b think c says d e')
})

test.each([
  { state: 'running' },
  { state: 'asking' },
  { state: 'failed' },
  { state: 'denied' },
  { name: 'card' },
  result({ type: 'image' }),
])('a call that wants to be seen keeps its line: %j', (more) => {
  expect(shape([...reads('abc'), call('X', more), ...reads('def')])).toBe('[3] X [3]')
})

test('the list keeps its height from one call to the next while the agent works', () => {
  const moments = [reads('abcd'), [...reads('abcd'), call('e', { state: 'running' })], reads('abcde')]
  expect(moments.map((rows) => shape(rows, { working: true }))).toEqual(['[3] d', '[4] e', '[4] e'])
})

test('rows that are being read stay, and an earlier page changes nothing below it', () => {
  expect(shape(reads('abcde'), { pinned: ['a', 'b'] })).toBe('a b [3]')
  expect(shape(reads('abcde'), { pageStarts: ['d'] })).toBe('[3] d e')
})

test('a program stays above the fold of its own calls', () => {
  expect(shape([...reads('abP'), ...['x', 'y', 'z'].map((key) => call(key, {}, true))])).toBe('a b P [3]')
})

test('a summary counts the calls of each tool', () => {
  const calls = [call('a'), call('b', { name: 'ping' }), call('c'), call('d', { name: 'ping' })]
  expect(
    summaryOf(
      calls.map((row) => row.call),
      views,
    ),
  ).toBe('Read 2 files · ping ×2')
})

test.each([
  ['订单已取消', ['u', 'a:folded', 'a', 'c:folded']],
  ['THE  quick fox', ['a']],
  ['a ** b', ['a']],
  ['c.txt', ['c']],
  ['c.t.t', []],
])('a search for %s reads the conversation as it is drawn', (query, expected) => {
  const rows = [
    user('u', { type: 'text', text: '为什么订单已取消？' }),
    answer('a', '订单**已取消**。The *quick* [fox](https://example.com) has `a ** b`.', '订单已取消吗'),
    call('c', result({ type: 'text', text: '状态：订单已取消' })),
  ]
  const found = createMatcher(patternOf(query), views)(rows)
  expect(found.map(({ rowKey, folded }) => (folded && rowKey !== 'u' ? `${rowKey}:folded` : rowKey))).toEqual(expected)
})

test('a conversation is copied with its Markdown intact and a line for each call', () => {
  const rows = [
    user('u', { type: 'text', text: '看看' }, { type: 'text', text: 'content', fileName: 'a.log' }),
    call('a`b'),
    call('c', { state: 'failed' }),
    answer('end', '**Done**\n\n```js\n1\n```', 'private', 'final'),
  ]
  expect(markdownOf('Title', rows, views)).toBe(
    '# Title\n\n## You\n\n看看\n\n- Attached: `a.log`\n\n## Agent\n\n- Read `` a`b.txt ``\n- Read `c.txt` (Failed)\n\n**Done**\n\n```js\n1\n```\n',
  )
})
