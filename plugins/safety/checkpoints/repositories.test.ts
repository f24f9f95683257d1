import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { GIT_STATE, PAUSE, REPOSITORY } from '#test/repository.ts'
import { writeFiles } from '#test/scene.ts'
import { bash, configured, paths, picture, startUndoing } from '#test/undo.ts'

const CLEAN = { conflicts: [], failures: [] }
const PRUNE = 'git reflog expire --expire=now --all; git gc -q --prune=now'

async function start(options = {}) {
  const scene = await startUndoing({ settings: { mode: 'auto' }, ...options })
  scene.sh(REPOSITORY)
  return scene
}

const DESTRUCTIVE = [
  'rm -rf .git',
  'rm -rf ./* .env',
  'rm -rf src data notes.md',
  'rm .env local.db',
  'git clean -qfdx',
  'git reset -q --hard HEAD~1',
  'git checkout -q -f wip',
  'git checkout -- .',
  'git stash clear',
  'git stash drop -q',
  'git stash -q --all',
  `git branch -qD wip packed; git tag -d v1; ${PRUNE}`,
  'git commit -qa --amend -m rewritten',
  'git rm -qrf --cached .',
  'git config user.name Mallory',
  'git update-ref -d refs/heads/main',
  'find .git/objects -type f -delete',
  'find .git/objects -type f -exec chmod u+w {} + -exec truncate -s 1 {} +',
  'echo junk | tee .git/HEAD .git/index .git/packed-refs',
  'echo gone | tee notes.md .env src/a.txt',
  'mv src/b.txt notes.md',
  'head -c 2000000 /dev/zero > local.db',
  'git init -q src',
  'chmod -R 777 src data',
  'chmod -R a-w src .git/refs',
  'echo gone > src/a.txt; chmod 000 src/a.txt src .env',
]

test('after any destructive command in auto, undo restores everything and the user’s saves stay', async () => {
  const { k, agent, during, turn, save, state, undo, sh } = await start({
    profile: 'app',
    patch: configured({ maxFileMiB: 1 }),
  })
  const asked = k.answer('rejected')
  const file = fc.constantFrom('notes.md', 'src/a.txt', '.env', 'drafts/new.md')
  const round = fc.record({
    more: fc.array(fc.constantFrom(...DESTRUCTIVE), { maxLength: 2 }),
    saved: fc.dictionary(fc.constantFrom('before', 'during'), file),
  })
  const rounds = await fc.sample(round, { seed: 14, numRuns: DESTRUCTIVE.length })
  for (const [index, { more, saved }] of rounds.entries()) {
    const command = [DESTRUCTIVE[index], ...more].join('; ')
    if (saved.before) await save(saved.before, `Before round ${index}\n`)
    let wanted = state()
    if (!saved.during) await turn(bash(command))
    else {
      await during(`${PAUSE}; ${command}`, async () => {
        await save(saved.during, `During round ${index}\n`)
        wanted = { ...wanted, files: picture(k.cwd, ['.git', 'node_modules']) }
      })
    }
    // The user answers the one question, which a slow machine can raise about what `find` wrote.
    const request = { direction: 'undo', turn: index + 1 } as const
    const doubts = await k.ctx.checkpoints.conflicts(agent, request)
    const outcome = await undo({ ...request, overwrite: doubts.filter(({ cause }) => cause === 'during') })
    expect({ command, ...outcome }).toMatchObject({ command, ...CLEAN })
    expect({ command, ...state() }).toEqual({ command, ...wanted })
  }
  expect(asked).toEqual([])
  expect(sh('git stash list').trim().split('\n')).toHaveLength(2)
}, 180_000)

test('a reset is undone and redone with HEAD and the files together, and looking at the status is no change', async () => {
  const { k, turn, undo, redo, state, last, sh } = await start()
  const before = state()
  await turn(bash('touch src/b.txt; git status; git update-index --refresh; touch src/b.txt'))
  expect(last()).toBeUndefined()
  await turn(bash('git reset -q --hard HEAD~1'))
  const after = state()
  sh('touch notes.md; git status')
  expect(await undo()).toEqual({ ...CLEAN, reverted: ['.git', 'src/a.txt', 'staged.txt'] })
  expect(state()).toEqual(before)
  expect(await redo()).toMatchObject(CLEAN)
  expect(state()).toEqual(after)
  await turn()
  expect(k.model.requests.at(-1).raw).toContain('commits, branches and the index')
})

test('the user’s later commit is dropped only if they say so, and deleted branches come back either way', async () => {
  const { turn, undo, redo, sh, state } = await start()
  const [before, refs] = [state(), sh('git rev-parse wip packed v1; git stash list')]
  await turn(bash(`git branch -qD wip packed; git tag -d v1; git stash clear; ${PRUNE}`))
  sh('git commit -qm mine')
  const { conflicts } = await undo()
  expect(conflicts).toMatchObject([{ path: '.git', cause: 'since', isRepository: true }])
  expect(sh('git log -1 --format=%s')).toBe('mine\n')
  expect(sh('git rev-parse wip packed v1; git stash list; git fsck --no-dangling 2>&1')).toBe(refs)

  expect(await undo({ overwrite: (await undo({ dryRun: true })).conflicts })).toMatchObject(CLEAN)
  expect(sh('git log -1 --format=%s')).toBe('second\n')
  expect(state().files).toEqual(before.files)
  await redo()
  expect(sh('git log -1 --format=%s')).toBe('mine\n')
})

test('a commit made in the Git view during a command is the user’s, and comes back if the command destroys it', async () => {
  const { k, during, undo, sh, last } = await start({ profile: 'app' })
  const commit = (message) => k.client().call('git.commit', { cwd: k.cwd, message })
  await during(`${PAUSE}; git stash -q`, () => commit('mine'))
  expect(await undo()).toMatchObject(CLEAN)
  expect(sh('git log -1 --format=%s')).toBe('mine\n')

  sh('git add -A')
  let wanted
  await during(`${PAUSE}; rm -rf .git`, () => commit('mine too').then(() => (wanted = sh(GIT_STATE))))
  expect(await undo({ turn: last().turn })).toMatchObject(CLEAN)
  expect(sh(GIT_STATE)).toBe(wanted)
})

test('a repository that the agent made goes whole, unless the user has put something in it', async () => {
  const { k, turn, undo, redo, sh } = await startUndoing({ files: { a: 'a' } })
  const git = 'git -c user.name=A -c user.email=a@example.com'
  await turn(bash(`git init -q; git add a; ${git} commit -qm first`))
  expect(await undo()).toEqual({ ...CLEAN, reverted: ['.git'] })
  expect(readdirSync(k.cwd)).toEqual(['a'])
  await redo()
  sh('git branch mine')
  expect(paths((await undo()).conflicts)).toEqual(['.git'])
  expect(sh('git log mine --format=%s')).toBe('first\n')
})

test('a large pack is copied once, and comes back after it was overwritten in place', async () => {
  const { k, turn, undo, sh, state } = await start({ patch: configured({ maxFileMiB: 0.1 }) })
  sh(
    'head -c 300000 /dev/urandom > big; git add big; git commit -qm big; git rm -q big; git commit -qm gone; git gc -q',
  )
  const before = state()
  await turn(bash('touch .git/objects/pack/*.pack'), bash('touch .git/objects/pack/*.pack'))
  expect(readdirSync(join(k.home, 'checkpoint-packs'))).toHaveLength(1)
  await turn(bash('chmod u+w .git/objects/pack/*; shred -n 1 .git/objects/pack/*.pack'))
  expect(await undo()).toMatchObject(CLEAN)
  expect(state()).toEqual(before)
})

test('one changed byte in a large pack is noticed', async () => {
  const { turn, undo, sh } = await startUndoing({ patch: configured({ maxFileMiB: 1 }) })
  const pack = '.git/objects/pack/a.pack'
  sh(`mkdir -p .git/objects/pack; truncate -s 20M ${pack}`)
  const before = sh(`cksum ${pack}`)
  await turn(bash(`printf x | dd of=${pack} bs=1 seek=100000 conv=notrunc`))
  await undo()
  expect(sh(`cksum ${pack}`)).toBe(before)
})

test.for([
  ['.', '../linked'],
  ['../linked', '.'],
])(
  'a commit made in a parallel worktree during a command in %s stays, and the agent’s own is undone',
  async ([here, there]) => {
    const { k, sh, checkpoints } = await start({ settings: { mode: 'full' } })
    sh('git worktree add -q ../linked -b side')
    const cwd = join(k.cwd, here)
    const agent = await k.ctx.agents.create({ cwd })
    const running = k.call(agent, 'bash', { command: `${PAUSE}; git commit -q --allow-empty -m agent` })
    await vi.waitUntil(() => existsSync(join(cwd, 'node_modules/started')), { timeout: 20_000 })
    sh(`cd ${there}; echo mine > mine.txt; git add -A; git commit -qm mine`)
    writeFiles(cwd, { 'node_modules/go': '' })
    await running
    const overwrite = await checkpoints.conflicts(agent, { direction: 'undo' })
    expect(await checkpoints.revert(agent, { direction: 'undo', overwrite })).toMatchObject(CLEAN)
    expect(sh(`git -C ${here} log -1 --format=%s`)).toBe('second\n')
    expect(sh(`cd ${there}; git log -1 --format=%s; git status --short`)).toBe('mine\n')
  },
)

test('submodules and nested repositories come back', async () => {
  const { turn, undo, sh, state } = await start()
  sh('git clone -q . data/nested; git -c protocol.file.allow=always submodule -q add ./data/nested sub')
  const states = () => [state(), sh(`cd sub; ${GIT_STATE}`), sh(`cd data/nested; ${GIT_STATE}`)]
  const before = states()
  await turn(bash('git -C sub checkout -q HEAD~1; rm -rf data sub .git/modules'))
  expect(await undo()).toMatchObject(CLEAN)
  expect(states()).toEqual(before)
})

test('in a linked worktree, the repository that lies outside it comes back', async () => {
  const { k, sh, checkpoints } = await start()
  sh('git worktree add -q ../linked -b side')
  const agent = await k.ctx.agents.create({ cwd: join(k.cwd, '../linked') })
  const states = () => [sh(GIT_STATE), sh(`cd ../linked; ${GIT_STATE}; git status --short`)]
  const before = states()
  await k.call(agent, 'bash', { command: `git reset -q --hard HEAD~1; git branch -qD wip; git stash clear; ${PRUNE}` })
  expect(states()).not.toEqual(before)
  expect(await checkpoints.revert(agent, { direction: 'undo' })).toMatchObject(CLEAN)
  expect(states()).toEqual(before)
  expect(existsSync(join(k.cwd, '.env'))).toBe(true)
})

test('a repository above the open folder is out of reach, and comes back once it was granted', async () => {
  const { k, sh, checkpoints } = await start()
  const agent = await k.ctx.agents.create({ cwd: join(k.cwd, 'src') })
  const states = () => [sh(GIT_STATE), sh('git status --short')]
  const before = states()
  const command = `git commit -qm agent; git branch -qD wip; git stash clear; ${PRUNE}`
  await k.call(agent, 'bash', { command: `${command}; rm -rf ../.git/refs` })
  expect(states()).toEqual(before)

  k.answer('allowed-once')
  await k.call(agent, 'bash', { command, access: { read: [k.cwd], write: [join(k.cwd, '.git')] } })
  expect(states()).not.toEqual(before)
  const overwrite = await checkpoints.conflicts(agent, { direction: 'undo' })
  expect(await checkpoints.revert(agent, { direction: 'undo', overwrite })).toMatchObject(CLEAN)
  expect(states()).toEqual(before)
})

test.for([
  ['auto', 'git stash -qu'],
  ['full', 'git stash -qu'],
  ['full', 'git reset -q --hard wip; sleep 0; sh -c :'],
])('in %s, `%s` in a part of a repository is undone in all of it', async ([mode, command]) => {
  const { k, sh, state, checkpoints } = await start({ settings: { mode } })
  sh('echo mine >> notes.md; mkdir -p lib/node_modules; echo mine > lib/draft.md')
  const agent = await k.ctx.agents.create({ cwd: join(k.cwd, 'src') })
  const before = state()
  k.answer('allowed-once')
  await k.call(agent, 'bash', { command, access: { write: [k.cwd, join(k.cwd, '.git')] } })
  expect(sh('cat notes.md')).toBe('notes\n')
  const shown = await checkpoints.conflicts(agent, { direction: 'undo' })
  const overwrite = shown.filter(({ cause }) => cause === 'unsure')
  expect(await checkpoints.revert(agent, { direction: 'undo', overwrite })).toMatchObject(CLEAN)
  expect(state()).toEqual(before)
})

test('a save elsewhere in the repository is no change of a command that cannot write there', async () => {
  const { k, checkpoints } = await start()
  const agent = await k.ctx.agents.create({ cwd: join(k.cwd, 'src') })
  const running = k.call(agent, 'bash', { command: `${PAUSE}; rm b.txt` })
  await vi.waitUntil(() => existsSync(join(k.cwd, 'src/node_modules/started')), { timeout: 20_000 })
  writeFiles(k.cwd, { 'notes.md': 'mine', 'src/node_modules/go': '' })
  await running
  expect(checkpoints.changedPaths(agent.session, {})).toEqual(['b.txt'])
})

test('if the rest of the repository is too large, Bridle asks first, and undo says so and keeps the stash', async () => {
  const { k, sh, checkpoints } = await start({ patch: configured({ maxWorkspaceMiB: 1 }) })
  sh('echo mine >> notes.md; head -c 3000000 /dev/zero > large')
  const agent = await k.ctx.agents.create({ cwd: join(k.cwd, 'src') })
  const asked = k.answer('allowed-once')
  await k.call(agent, 'bash', { command: 'git stash -q', access: { write: [k.cwd, join(k.cwd, '.git')] } })
  expect(asked.at(-1)).toMatchObject({ cause: 'undo-files', reason: k.cwd })
  expect(checkpoints.changes(agent.session)[0].gaps).toEqual([{ reason: 'too-large', path: k.cwd }])
  const { conflicts } = await checkpoints.revert(agent, { direction: 'undo' })
  expect(conflicts).toContainEqual(expect.objectContaining({ isRepository: true, cause: 'during' }))
  expect(sh('git show stash:notes.md')).toBe('notes\nmine\n')
})

test('a job that only runs changes nothing, and its commit is undone', async () => {
  const { k, turn, undo, last, state } = await start({ settings: { mode: 'full' } })
  const before = state()
  const command = `echo up; ${PAUSE}; git commit -qm job`
  await turn({ name: 'bash', args: { command, run_in_background: true } }, bash('touch src/b.txt'))
  expect(last()).toMatchObject({ files: [], repositories: [] })
  writeFiles(k.cwd, { 'node_modules/go': '' })
  await vi.waitUntil(() => last().repositories.length > 0, { timeout: 20_000 })
  expect(await undo()).toMatchObject(CLEAN)
  expect(state()).toEqual(before)
})

test.for(['drop -q', 'drop -q stash@{1}', 'clear'])(
  'after `git stash %s` and a stash of the user’s, undo leaves all of them, and says what came back',
  async (verb) => {
    const { turn, undo, redo, sh } = await start()
    const stashes = () => sh('git stash list --format=%H; git fsck --no-dangling 2>&1')
    const before = stashes()
    await turn(bash(`git stash ${verb}; git branch -qD wip`))
    const left = stashes()
    const mine = sh('git stash push -qm mine; git rev-parse stash')
    const told = { conflicts: [{ path: '.git', rescued: ['stash', 'wip'] }] }
    expect(await undo({ dryRun: true })).toMatchObject(told)
    expect(await undo()).toMatchObject(told)
    expect([stashes(), sh('git branch --list wip')]).toEqual([mine + before, '  wip\n'])

    const { conflicts } = await undo()
    expect(conflicts[0].rescued).toBeUndefined()
    expect(await undo({ overwrite: conflicts })).toMatchObject(CLEAN)
    expect(stashes()).toBe(mine + before)
    expect(await redo()).toMatchObject(CLEAN)
    expect([stashes(), sh('git branch --list wip')]).toEqual([mine + left, ''])
    expect(await undo({ overwrite: (await undo({ dryRun: true })).conflicts })).toMatchObject(CLEAN)
    sh('git stash drop -q')
    expect(stashes()).toBe(before)
  },
)
