import { expect, test, vi } from 'vitest'
import { logged } from '#test/kernel.ts'
import { PAUSE, REPOSITORY } from '#test/repository.ts'
import { writeFiles } from '#test/scene.ts'
import { paths, sha, startUndoing } from '#test/undo.ts'

/** Saves from outside, and waits until a look that saw the saves is over, which is when a later one has begun. */
async function saveUntilSeen({ k, checkpoints }, saves) {
  for (const each of [saves, { 'later.db': 'later' }]) {
    writeFiles(k.cwd, each)
    for (const text of Object.values(each)) await vi.waitFor(() => checkpoints.content(sha(text)), { timeout: 20_000 })
  }
}

test('outside saves that a waiting command then discards come back, and its own write does not', async () => {
  const scene = await startUndoing()
  const { sh, during, undo, text } = scene
  sh(REPOSITORY)
  const saves = { 'notes.md': 'my notes\n', 'ideas/one.md': 'my idea\n', 'src/a.txt': 'my second draft\n' }
  const draft = text('src/a.txt')
  await during(`echo x >> src/b.txt; sleep 0; ${PAUSE}; git checkout -q -- .; git clean -qfd`, () =>
    saveUntilSeen(scene, saves),
  )
  const { conflicts } = await undo()
  expect(Object.keys(saves).map(text)).toEqual(Object.values(saves))
  expect(['src/b.txt', 'new.txt'].map(text)).toEqual(['two\n', 'untracked\n'])
  await undo({ overwrite: conflicts.filter(({ path }) => path === 'src/a.txt'), paths: ['src/a.txt'] })
  expect(text('src/a.txt')).toBe(draft)
})

test('what Git checks out for a while is not taken for a discarded save', async () => {
  const scene = await startUndoing()
  scene.sh(REPOSITORY)
  await scene.during(`git stash -q; sleep 0; ${PAUSE}; git stash pop -q --index`, () =>
    saveUntilSeen(scene, { 'first.db': 'first' }),
  )
  expect(paths(scene.last().files)).toEqual(['first.db', 'later.db'])
})

const versionsOf = ({ agent, checkpoints }) =>
  checkpoints.versions(agent.session).map(({ path, state }) => [path, state.blob])
const files = { 'notes.md': 'old', 'remove.sh': 'rm notes.md', 'write.sh': 'echo agent > notes.md' }

test('a save that a plain command then deletes is what undo brings back', async () => {
  const scene = await startUndoing({ files })
  await scene.during(`${PAUSE}; rm notes.md`, () => saveUntilSeen(scene, { 'notes.md': 'mine' }))
  await scene.undo()
  expect([scene.text('notes.md'), versionsOf(scene)]).toEqual(['mine', []])
})

test.for(['echo agent > notes.md', 'sh write.sh', 'sh remove.sh'])(
  'a save that `%s` then destroys can be restored, and so can what that replaces',
  async (command) => {
    const scene = await startUndoing({ files })
    const { agent, checkpoints, during, undo, text } = scene
    await during(`${PAUSE}; ${command}`, () => saveUntilSeen(scene, { 'notes.md': 'mine' }))
    expect(versionsOf(scene)).toEqual([['notes.md', sha('mine')]])
    await undo({ overwrite: await checkpoints.conflicts(agent, { direction: 'undo' }) })
    expect(text('notes.md')).toBe('old')

    for (const wanted of ['mine', 'old', 'mine']) {
      await checkpoints.restoreVersion(agent, { path: 'notes.md', blob: sha(wanted) })
      expect(text('notes.md')).toBe(wanted)
    }
    expect(versionsOf(scene)).toHaveLength(2)
    await expect(checkpoints.restoreVersion(agent, { path: 'write.sh', blob: sha('mine') })).rejects.toThrow('no such')
  },
)

test('a new file that a background job deletes outlives pruning, and is no change of the turn', async () => {
  const scene = await startUndoing({ files: { 'clean.sh': 'rm *.md *.db' } })
  const { k, agent, checkpoints, turn, text, last } = scene
  await turn({ name: 'bash', args: { command: `echo up; ${PAUSE}; sh clean.sh`, run_in_background: true } })
  await saveUntilSeen(scene, { 'idea.md': 'mine' })
  writeFiles(k.cwd, { 'node_modules/go': '' })
  await vi.waitFor(() => expect(versionsOf(scene)).toContainEqual(['idea.md', sha('mine')]), { timeout: 20_000 })
  expect(last().files).toEqual([])

  await k.ctx.sessions.delete((await k.agent()).id)
  await checkpoints.restoreVersion(agent, { path: 'idea.md', blob: sha('mine') })
  expect(text('idea.md')).toBe('mine')
})

test('undo does not bring back a copy that a plain command made and removed', async () => {
  const { checkpoints, during, last } = await startUndoing({ files: { 'docs/a': 'a' } })
  await during(`cp -r docs copy; echo b >> copy/a; cp -r copy more; ${PAUSE}; rm -r copy more`, () =>
    vi.waitFor(() => checkpoints.content(sha('ab\n')), { timeout: 20_000 }),
  )
  expect(last()).toBeUndefined()
})

test('a log that grows, a file that is moved and an editor’s swap file are not listed', async () => {
  const scene = await startUndoing({ files: { 'end.sh': 'echo more >> run.log; mv draft final; rm .a.swp' } })
  await scene.during(`${PAUSE}; sh end.sh`, () =>
    saveUntilSeen(scene, { 'run.log': 'started\n', draft: 'text', '.a.swp': 'vim' }),
  )
  expect(logged(scene.agent, 'checkpoint/versions')).toEqual([])
})

test('of too many versions, those of files that were there before are kept, and the rest are counted', async () => {
  const scene = await startUndoing({ files: { ...files, 'end.sh': 'rm -r many; sh write.sh' } })
  const many = Object.fromEntries(Array.from({ length: 205 }, (_, index) => [`many/${index}`, `number ${index}.`]))
  await scene.during(`${PAUSE}; sh end.sh`, () => saveUntilSeen(scene, { ...many, 'notes.md': 'mine' }))
  expect(versionsOf(scene)[0]).toEqual(['notes.md', sha('mine')])
  expect(scene.agent.session.findLast('checkpoint/versions').data.leftOut).toBe(6)
})
