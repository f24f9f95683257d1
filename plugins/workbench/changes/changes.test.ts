import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

const PLAIN = 'one\na\nb\nc\ntwo\nd\ne\nf\nthree\n'

async function reviewing(files) {
  const k = await startKernel({ profile: 'app', settings: { mode: 'full' }, files })
  const [agent, client] = [await k.agent(), k.client()]
  const sessionId = agent.id
  const first = async (name, input) => {
    const values = client.watch(name, { sessionId, ...input })
    await expect.poll(() => values.length, { interval: 5 }).toBeGreaterThan(0)
    return values[0]
  }
  const review = (path = 'a.txt', turn?) => first('changes.file', { path, turn })
  return {
    k,
    agent,
    client,
    review,
    list: async (byTurn = false) => (await first('changes.list', { byTurn })).groups,
    states: async (turn?) => (await review('a.txt', turn)).hunks.map(({ state }) => state),
    bytes: () => readFileSync(join(k.cwd, 'a.txt')),
    /** A turn in which the agent puts these files in place. */
    async change(changed, more = 'true') {
      writeFiles(join(k.home, '../next'), changed)
      k.model.script(calling('bash', { command: `mv ../next/* .; ${more}` }), 'Done.')
      await k.turn(agent, 'Change it')
    },
    async decide(method, index, turn?) {
      const { hunks, version } = await review('a.txt', turn)
      await client.call(method, { sessionId, path: 'a.txt', turn, id: hunks[index].id, version })
    },
  }
}

test.each([
  ['UTF-8 with a byte order mark', (text) => Buffer.from(`\uFEFF${text}`)],
  ['GBK', (text) => iconv.encode(text, 'GBK')],
  ['UTF-16LE', (text) => iconv.encode(text, 'UTF-16LE', { addBOM: true })],
  ['UTF-16BE', (text) => iconv.encode(text, 'UTF-16BE', { addBOM: true })],
])('hunks of a file in %s with mixed line endings revert to the exact bytes', async (_, encode) => {
  const middle = '上面的中文说明\r\n第二行\n第三行\r第四行\r\n'
  const r = await reviewing({ 'a.txt': encode(`${middle}删除的一行\r\n${middle.replaceAll('行', '句')}结束`) })
  const original = r.bytes()
  await r.change({ 'a.txt': encode(`新的开头\n${middle}${middle.replaceAll('行', '句')}新的结束\n`) })
  expect((await r.review()).hunks.map(({ line }) => line)).toEqual([1, 6, 10])
  await r.decide('changes.revertHunk', 0)
  await r.decide('changes.revertHunk', 1)
  expect(r.bytes()).toEqual(encode(`${middle}${middle.replaceAll('行', '句')}结束`))
  await r.decide('changes.revertHunk', 0)
  expect(r.bytes()).toEqual(original)
  expect([await r.review(), await r.list()]).toEqual([null, []])
})

test('the model is told of a reverted hunk, and the rest is undone and redone without a conflict', async () => {
  const r = await reviewing({ 'a.txt': PLAIN })
  await r.change({ 'a.txt': PLAIN.replace('one', '1').replace('two', '2') })
  await r.decide('changes.revertHunk', 1)
  r.k.model.script('Noted.')
  await r.k.turn(r.agent, 'Go on')
  expect(textOf(r.agent.session.deriveMessages().flatMap(({ content }) => content))).toContain(
    String.raw`"a.txt", at line 5: your "2\n" is "two\n" again`,
  )
  expect(await r.k.ctx.checkpoints.revert(r.agent, { direction: 'undo', since: 1 })).toMatchObject({ conflicts: [] })
  expect([String(r.bytes()), (await r.review()).state]).toEqual([PLAIN, 'reverted'])
  await r.k.ctx.checkpoints.revert(r.agent, { direction: 'redo', turn: 1 })
  expect(String(r.bytes())).toBe(PLAIN.replace('one', '1'))
})

test('a file that changed since it was shown is refused, and then reverted around the user’s own edits', async () => {
  const r = await reviewing({ 'a.txt': PLAIN })
  const edited = PLAIN.replace('one', '1').replace('two', '2')
  await r.change({ 'a.txt': edited })
  const ref = { sessionId: r.agent.id, path: 'a.txt' }
  const { hunks, version } = await r.review()
  const live = r.client.watch('changes.file', ref)
  await expect.poll(() => live.length).toBe(1)
  writeFiles(r.k.cwd, { 'a.txt': edited.replace('1', 'mine\nmine') })
  await expect(r.client.call('changes.revertHunk', { ...ref, id: hunks[1].id, version })).rejects.toMatchObject({
    code: 'FS_STALE',
  })
  await expect
    .poll(() => live.at(-1))
    .toMatchObject({ changedSince: true, hunks: [{ state: 'gone' }, { state: 'open' }] })

  await r.decide('changes.revertHunk', 1)
  expect(String(r.bytes())).toBe(PLAIN.replace('one', 'mine\nmine'))
  expect(await r.k.ctx.checkpoints.conflicts(r.agent, { direction: 'undo' })).toMatchObject([{ cause: 'since' }])
})

test('what was kept stays kept, and only what a later turn changes is open', async () => {
  const r = await reviewing({ 'a.txt': PLAIN })
  await r.change({ 'a.txt': PLAIN.replace('one', '1'), 'b.txt': 'b' })
  await r.client.call('changes.keep', { sessionId: r.agent.id })
  await r.change({ 'a.txt': PLAIN.replace('one', '1').replace('two', '2').replace('three', '3') })
  expect(await r.states()).toEqual(['kept', 'open', 'open'])
  expect(await r.list(true)).toMatchObject([
    { turn: 2, prompt: 'Change it', files: [{ path: 'a.txt', state: 'open' }] },
    { turn: 1, files: [{ state: 'kept' }, { path: 'b.txt', change: 'added', state: 'kept' }] },
  ])
  await r.decide('changes.keepHunk', 1)
  await r.decide('changes.revertHunk', 2)
  expect(await r.list()).toMatchObject([{ files: [{ state: 'kept' }, { state: 'kept' }] }])

  await r.decide('changes.revertHunk', 0, 1)
  expect([String(r.bytes()), await r.states(1)]).toEqual([PLAIN.replace('two', '2'), ['gone']])
})

test('a hunk is not reverted into a file whose encoding the agent changed too', async () => {
  const text = '这是第一行中文\na\nb\nc\n这是最后一行中文\n'
  const r = await reviewing({ 'a.txt': iconv.encode(text, 'GBK') })
  await r.change({ 'a.txt': text.replace('第一', '开头') })
  await expect(r.decide('changes.revertHunk', 0)).rejects.toThrow(/encoding.*whole file/)
  expect(String(r.bytes())).toBe(text.replace('第一', '开头'))
})

test('binary, huge, linked, new, deleted and pruned files say what they are, and have no hunks', async () => {
  const r = await reviewing({ 'gone.txt': 'old' })
  await r.change({ bin: 'a\0b', huge: 'x'.repeat(3_000_000), fresh: 'new' }, 'rm gone.txt; ln -s fresh link')
  const before = { kind: 'file', blob: '0'.repeat(64), mode: 0o644 } as const
  r.agent.session.append('checkpoint/changes', { turn: 1, callId: '', changes: [{ path: 'lost', before }], gaps: [] })
  const reviews = await Promise.all(['bin', 'huge', 'link', 'fresh', 'gone.txt', 'lost'].map((path) => r.review(path)))
  expect(reviews.flatMap(({ hunks }) => hunks)).toEqual([])
  expect(reviews.map(({ comparison }) => comparison)).toEqual([
    { kind: 'binary' },
    { kind: 'too-large' },
    { kind: 'special' },
    { kind: 'text', after: 'new' },
    { kind: 'text', before: 'old' },
    { kind: 'pruned' },
  ])
})

test('a reverted hunk is taken back after other lines changed, but never over an edit of its own lines', async () => {
  const r = await reviewing({ 'a.txt': PLAIN })
  const changed = PLAIN.replace('one', 'ONE').replace('three', 'THREE')
  await r.change({ 'a.txt': changed })
  await r.decide('changes.revertHunk', 0)
  await r.decide('changes.revertHunk', 0)
  const file = { sessionId: r.agent.id, path: 'a.txt' }
  const reverted = r.client.watch('changes.revertedHunks', file)
  await expect.poll(() => reverted.at(-1)).toMatchObject([{ line: 1 }, { line: 9 }])
  const [first, second] = reverted.at(-1)
  await r.client.call('changes.restoreHunk', { ...file, seq: first.seq })
  expect([String(r.bytes()), await r.states()]).toEqual([PLAIN.replace('one', 'ONE'), ['open']])
  expect(await r.k.ctx.checkpoints.conflicts(r.agent, { direction: 'undo' })).toEqual([])

  writeFiles(r.k.cwd, { 'a.txt': PLAIN.replace('three', 'mine') })
  await expect(r.client.call('changes.restoreHunk', { ...file, seq: second.seq })).rejects.toThrow('left alone')
  await expect.poll(() => reverted.at(-1)).toEqual([second])
})

test('reverting a hunk of a secret file quotes none of it to the model', async () => {
  const r = await reviewing({ '.env': 'PASSWORD=hunter2\n' })
  await r.k.call(r.agent, 'bash', { command: 'echo PASSWORD= > .env' })
  const { hunks, version, changedSince } = await r.review('.env')
  await r.client.call('changes.revertHunk', { sessionId: r.agent.id, path: '.env', id: hunks[0].id, version })
  expect([changedSince, readFileSync(join(r.k.cwd, '.env'), 'utf8')]).toEqual([false, 'PASSWORD=hunter2\n'])
  expect(JSON.stringify(r.agent.session.events)).not.toContain('hunter2')
})

test('a change counts as written over only once its own lines are', async () => {
  const { k, agent, client, change } = await reviewing({ 'a.txt': PLAIN })
  const changed = PLAIN.replace('one', 'ONE')
  await change({ 'a.txt': changed })
  writeFiles(k.cwd, { 'a.txt': changed.replace('three', 'mine') })
  const values = client.watch('changes.overwritten', { sessionId: agent.id, path: 'a.txt' })
  await expect.poll(() => values).toEqual([false])
  writeFiles(k.cwd, { 'a.txt': PLAIN })
  await expect.poll(() => values.at(-1)).toBe(true)
})
