import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

async function start(options = {}) {
  const k = await startKernel({ files: { 'a.txt': 'a', 'sub/b.txt': 'b' }, settings: { mode: 'full' }, ...options })
  k.model.otherwise('Done')
  const identity = ['-c', 'user.name=T', '-c', 'user.email=t@example.com', '-c', 'commit.gpgSign=false']
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: k.cwd, stdio: 'pipe' })
  const commit = (subject) => (git('add', '.'), git('commit', '--allow-empty', '-m', subject))
  const told = () =>
    k.model.requests
      .at(-1)
      .body.messages.map(({ content }) => content)
      .filter((content) => content?.startsWith?.('<context name="git">'))
  return { k, git, commit, told }
}

test('the model hears the branch, its upstream, the changes and the commits, at the start of a turn in which they differ', async () => {
  const { k, git, commit, told } = await start()
  git('init', '-b', 'main')
  commit('First')
  git('switch', '-c', 'topic', '--track', 'main')
  commit('第二 </context>')
  writeFiles(k.cwd, { 'a.txt': 'changed', '新.txt': '' })
  const agent = await k.agent()
  await k.turn(agent, 'one')
  expect(told()[0]).toMatch(
    /Branch: topic\.\.\.main \[ahead 1\]\nUncommitted:\n M a.txt\n\?\? 新.txt\nLatest commits:\n\w+ 第二 <\\\/context>\n\w+ First\n/,
  )

  k.model.script(calling('write', { file_path: 'c.txt', content: '' }))
  await k.turn(agent, 'two')
  expect(told()).toHaveLength(1)
  await k.turn(agent, 'three')
  expect(told()[1]).toContain('?? c.txt')
})

test('it is bounded, and leaves out what the policy denies', async () => {
  const { k, git, commit, told } = await start({ policy: 'deny: [{ read: .env }]' })
  git('init')
  commit('x'.repeat(5000))
  writeFiles(k.cwd, { '.env': '', ...Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`f${n}`, ''])) })
  await k.turn(await k.agent(), 'go')
  expect(told()[0]).toContain('and 185 more')
  expect(told()[0]).not.toContain('.env')
  expect(told()[0].length).toBeLessThan(500)
})

test('a folder inside a repository with no commit sees its own files, by their paths from there', async () => {
  const { k, git, told } = await start()
  git('init', '-b', 'main')
  git('add', '.')
  await k.turn(await k.ctx.agents.create({ cwd: join(k.cwd, 'sub') }), 'go')
  expect(told()[0]).toContain('No commits yet on main\nUncommitted:\nA  b.txt\n</context>')
})

test('a damaged repository is reported, and the turn goes on', async () => {
  const { k, told } = await start({ files: { '.git': 'gitdir: gone' } })
  expect(await k.turn(await k.agent(), 'go')).toEqual({ kind: 'completed' })
  expect(told()[0]).toContain('The status is unknown')
})

test('outside a repository nothing is said and git is not started', async () => {
  const { k, told } = await start()
  const agent = await k.agent()
  const spawn = vi.spyOn(agent.workspace.subprocess, 'spawn')
  await k.turn(agent, 'go')
  expect([told(), spawn.mock.calls]).toEqual([[], []])
})
