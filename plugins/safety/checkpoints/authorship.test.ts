import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { logged } from '#test/kernel.ts'
import { PAUSE, REPOSITORY } from '#test/repository.ts'
import { writeFiles } from '#test/scene.ts'
import { bash, paths, startUndoing } from '#test/undo.ts'

const files = { 'notes.md': 'old\n', a: 'a', 'docs/b': 'b' }

test('what the user saves, makes and moves through Bridle during a command is not the agent’s', async () => {
  const { k, during, save, undo, last, text } = await startUndoing({ profile: 'app', files })
  await during(`${PAUSE}; echo agent > a`, async () => {
    await save('notes.md', 'My paragraph\n')
    await k.client().call('files.create', { cwd: k.cwd, path: 'new/mine.md', type: 'file' })
    await k.client().call('files.move', { cwd: k.cwd, path: 'docs', to: 'manual' })
  })
  expect(paths(last().files)).toEqual(['a'])
  expect(await undo()).toEqual({ reverted: ['a'], conflicts: [], failures: [] })
  expect(['notes.md', 'new/mine.md', 'manual/b'].map(text)).toEqual(['My paragraph\n', '', 'b'])
})

test.for([
  ['puts the old text back', `${PAUSE}; echo old > notes.md`],
  ['changed it before and deletes it after', `echo agent > notes.md; ${PAUSE}; rm notes.md`],
  ['changed it before', `echo agent > notes.md; ${PAUSE}`],
])('a save is what undo leaves when the command %s', async ([, command]) => {
  const { during, save, undo, text } = await startUndoing({ profile: 'app', files })
  await during(command, () => save('notes.md', 'My paragraph\n'))
  await undo()
  expect(text('notes.md')).toBe('My paragraph\n')
})

test('an outside save during a command that does not name the file is asked about, and kept by default', async () => {
  const { k, during, undo, text } = await startUndoing({ files })
  const command = `mkdir -p docs; sed -n 1p notes.md; ${PAUSE}; echo agent > a; cp a docs`
  await during(command, () => writeFiles(k.cwd, { 'notes.md': 'mine', 'docs/new.md': 'mine' }))
  const { reverted, conflicts } = await undo()
  expect([reverted, paths(conflicts)]).toEqual([
    ['a', 'docs/a'],
    ['docs/new.md', 'notes.md'],
  ])
  expect(['docs/new.md', 'notes.md'].map(text)).toEqual(['mine', 'mine'])
})

test('an outside save during a command that writes nothing is no change at all', async () => {
  const { k, agent, turn, last } = await startUndoing({ files })
  const running = turn(bash('echo waiting; sleep 60'))
  await vi.waitUntil(() => logged(agent, 'tool/output').length > 0, { timeout: 20_000 })
  writeFiles(k.cwd, { a: 'mine' })
  agent.cancel()
  await running
  expect(last()).toBeUndefined()
})

test('what a program wrote is always named first, and once kept it stays kept', async () => {
  const { agent, checkpoints, turn, undo, text } = await startUndoing({ files: { ...files, 'gen.sh': 'echo new > a' } })
  await turn(bash('sh gen.sh'))
  expect(paths(await checkpoints.conflicts(agent, { direction: 'undo' }))).toEqual(['a'])
  expect(await checkpoints.revert(agent, { direction: 'undo' })).toMatchObject({ reverted: [] })
  await undo({ keep: ['a'] })
  expect(await undo()).toMatchObject({ reverted: [], conflicts: [{ path: 'a' }] })
  expect(text('a')).toBe('new\n')
})

test('a file that an editor marks as open is asked about', async () => {
  const { turn, undo } = await startUndoing({ files: { ...files, '.notes.md.swp': 'vim' } })
  await turn(bash('echo agent | tee a notes.md'))
  expect(await undo()).toMatchObject({ reverted: ['a'], conflicts: [{ path: 'notes.md', cause: 'during' }] })
})

test('what a background job destroys after its turn comes back, and the user’s save meanwhile stays', async () => {
  const { k, turn, undo, save, text, last } = await startUndoing({ profile: 'app', files })
  const command = `echo up; ${PAUSE}; rm -r docs`
  await turn({ name: 'bash', args: { command, run_in_background: true } })
  await save('notes.md', 'My paragraph\n')
  writeFiles(k.cwd, { 'node_modules/go': '' })
  await vi.waitFor(() => expect(paths(last().files)).toEqual(['docs/b']), { timeout: 20_000 })
  expect(existsSync(join(k.cwd, 'docs'))).toBe(false)
  expect(await undo()).toMatchObject({ reverted: ['docs/b'], conflicts: [] })
  expect(['docs/b', 'notes.md'].map(text)).toEqual(['b', 'My paragraph\n'])
})

test('during a short Git command, only what matches the index is surely Git’s', async () => {
  const { k, agent, checkpoints, turn, sh, text } = await startUndoing()
  sh(REPOSITORY)
  // Git's hook stands in for an editor that saves at that moment.
  sh(`printf '#!/bin/sh\\necho mine > notes.md' > .git/hooks/post-checkout; chmod +x .git/hooks/post-checkout`)
  await briefly(() => turn(bash('git checkout -q -f wip')))
  const { reverted, conflicts } = await checkpoints.revert(agent, { direction: 'undo' })
  expect([reverted, paths(conflicts)]).toEqual([['.git', 'src/a.txt', 'staged.txt', 'w.txt'], ['notes.md']])
  expect([text('notes.md'), existsSync(join(k.cwd, 'w.txt'))]).toEqual(['mine\n', false])
})

test('a lock file that changes during a command is named before it is reverted', async () => {
  const { k, agent, checkpoints, during } = await startUndoing({ files: { 'test.sh': PAUSE } })
  await during('sh test.sh', () => writeFiles(k.cwd, { 'package-lock.json': '{}' }))
  expect(await checkpoints.conflicts(agent, { direction: 'undo' })).toMatchObject([{ cause: 'unsure' }])
})

const causes = (conflicts) => Object.fromEntries(conflicts.map(({ path, cause }) => [path, cause]))

test.for([
  [`sed -i s/old/agent/ notes.md && sh check.sh`],
  [`echo agent >> notes.md && sh check.sh; sleep 0`],
  [`cp a notes.md; sleep 2.1; ${PAUSE}`],
])('an outside save to a file that `%s` wrote earlier is asked about, also by name', async ([command]) => {
  const { k, during, undo, text } = await startUndoing({ files: { ...files, 'check.sh': `sleep 2.1; ${PAUSE}` } })
  await during(command, () => writeFiles(k.cwd, { 'notes.md': 'mine' }))
  for (const request of [{}, { paths: ['notes.md'] }])
    expect(causes((await undo(request)).conflicts)).toEqual({ 'notes.md': 'during' })
  expect(text('notes.md')).toBe('mine')
})

test('an outside move and removal during a long command are asked about, and kept by default', async () => {
  const { during, undo, sh } = await startUndoing({ files: { ...files, 'check.sh': `sleep 1.1; ${PAUSE}` } })
  await during('rm docs/b; sh check.sh; sleep 0', () => sh('mv notes.md mine.md; rm a'))
  const { reverted, conflicts } = await undo()
  expect(reverted).toEqual(['docs/b'])
  expect(causes(conflicts)).toEqual({ a: 'during', 'mine.md': 'during', 'notes.md': 'during' })
})

test.for([
  ['Git’s work before a long check', 'git reset -q --hard HEAD~1 && sh check.sh'],
  ['a formatter’s one file', 'sleep 1.1; sh format.sh; sh check.sh'],
  ['a burst of deletions', 'sleep 1.1; find many -type f -delete; sh check.sh'],
])('%s is proposed for undoing, and a lone save is not', async ([, command]) => {
  const { k, during, undo, sh, state } = await startUndoing()
  sh(`${REPOSITORY}\nmkdir many; for each in 1 2 3 4 5; do echo $each > many/$each; done`)
  writeFiles(k.cwd, { 'check.sh': `sleep 1.1; ${PAUSE}`, 'format.sh': `sed -i 's/$/;/' src/a.txt`, 'mine.md': 'mine' })
  const before = state()
  writeFiles(k.cwd, { 'mine.md': 'old' })
  await during(`${command}; sleep 0`, () => writeFiles(k.cwd, { 'mine.md': 'mine' }))
  expect(causes((await undo()).conflicts)).toEqual({ 'mine.md': 'during' })
  expect(state()).toEqual(before)
})

/** With the clock held still, a command is a short one on any machine. */
function briefly(work) {
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now())
  return work().finally(() => clock.mockRestore())
}

test.for(['sed -i s/old/agent/ notes.md && sh check.sh', 'sh check.sh > notes.md', 'rm notes.md; sh check.sh'])(
  'an outside save to the file that a short `%s` names is not removed unasked',
  async (command) => {
    const { k, agent, checkpoints, during, text } = await startUndoing({ files: { ...files, 'check.sh': PAUSE } })
    await briefly(() => during(command, () => writeFiles(k.cwd, { 'notes.md': 'mine' })))
    const { reverted, conflicts } = await checkpoints.revert(agent, { direction: 'undo' })
    expect([reverted, paths(conflicts), text('notes.md')]).toEqual([[], ['notes.md'], 'mine'])
  },
)

test('nor is one in the first or the last moment of a long command', async () => {
  const script = 'echo mine > notes.md; sleep 2.1; echo mine > a'
  const { agent, checkpoints, turn } = await startUndoing({ files: { ...files, 'editor.sh': script } })
  await turn(bash('echo agent > notes.md; sh editor.sh && touch a'))
  const { reverted, conflicts } = await checkpoints.revert(agent, { direction: 'undo' })
  expect([reverted, paths(conflicts)]).toEqual([[], ['a', 'notes.md']])
})

test('plain commands are undone without a question, also beside a running job', async () => {
  const { agent, checkpoints, turn, sh, state } = await startUndoing()
  sh(REPOSITORY)
  const before = state()
  const server = { name: 'bash', args: { command: `sh -c 'echo up; sleep 60'`, run_in_background: true } }
  await briefly(() => turn(bash('git checkout -q -f wip'), bash('sed -i s/two/2/ src/b.txt && git diff --stat')))
  await turn(
    server,
    bash('sed -i s/notes/new/ notes.md; perl -0pi -e s/o/0/ local.db'),
    bash(`mv new.txt src; rm .env; cat > made <<'EOF'\ntext\nEOF`),
  )
  expect(await checkpoints.revert(agent, { direction: 'undo' })).toMatchObject({ conflicts: [], failures: [] })
  expect(state()).toEqual(before)
})

test.for(['sh check.sh', 'sh check.sh --fix .'])(
  'an editor’s Save all during `%s` is kept by default',
  async (command) => {
    const all = (text) => Object.fromEntries([1, 2, 3, 4, 5, 6].map((name) => [`src/${name}`, text]))
    const { k, during, undo } = await startUndoing({ files: { ...all('a + b'), 'check.sh': `sleep 1.1; ${PAUSE}` } })
    await during(`${command}; sleep 0`, () => writeFiles(k.cwd, all('a - b')))
    const { reverted, conflicts } = await undo()
    expect([reverted, conflicts.length]).toEqual([[], 6])
  },
)

test.for([
  ['long', 'sleep 1.1;', (work) => work(), ['yarn.lock']],
  ['short', '', briefly, ['yarn.lock', 'made', 'dist/out']],
])('a save that a formatter then rewrites in a %s command is kept by default', async ([, wait, clocked, others]) => {
  const sources = Object.fromEntries([1, 2, 3, 4, 5, 6].map((name) => [`src/${name}`, 'a + b\n']))
  const format = `sed -i 's/$/;/' src/*; echo new | tee ${others.join(' ')}`
  const built = { '.gitignore': 'dist', 'setup.py': '', 'dist/out': 'old', 'yarn.lock': 'old' }
  const { k, agent, checkpoints, during } = await startUndoing({ files: { ...sources, ...built, 'format.sh': format } })
  await clocked(() => during(`${wait} ${PAUSE}; sh format.sh`, () => writeFiles(k.cwd, { 'src/3': 'a + b\nmine\n' })))
  const shown = await checkpoints.conflicts(agent, { direction: 'undo' })
  expect(shown).toHaveLength(6 + others.length)
  expect(causes(shown.filter(({ cause }) => cause !== 'unsure'))).toEqual({ 'src/3': 'during' })
})
