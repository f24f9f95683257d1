// Real toolchains and real registries, with this user's own settings, in the sandbox. The model is a script.
import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { folderOutsideTmp } from '#test/sandbox.ts'
import { forgetLaunch } from '../../src-main/kernel/user-environment.ts'
import { onPath } from '../launch/machine.ts'
import { PROJECTS } from './projects.ts'

forgetLaunch(process.env)

const COMMIT =
  'git add -A && git -c user.name=Sample -c user.email=sample@example.com commit -q --allow-empty -m Install'

/** Gives what each command printed. None may fail or be blocked. */
async function session(k, commands) {
  const agent = await k.agent({ mode: 'auto' })
  const steps = commands.map((command) => ({ calls: [{ name: 'bash', args: { command, timeoutMs: 600_000 } }] }))
  k.model.script(...steps, 'Done.')
  expect(await k.turn(agent, 'Install, test and commit.')).toEqual({ kind: 'completed' })
  const results = logged(agent, 'tool/result').map(({ message, meta }) => ({ text: textOf(message.content), ...meta }))
  expect(results.filter(({ text, exitCode }) => exitCode !== 0 || /\[.*The sandbox/.test(text))).toEqual([])
  return results.map(({ text }) => text)
}

function downloadsTwiceOutside({ control, downloading }) {
  const cwd = folderOutsideTmp()
  return [1, 2].every(() => downloading.test(execFileSync('sh', ['-c', control], { cwd, encoding: 'utf8' })))
}

test.for(PROJECTS)('$name: install, test and commit, in two sessions', async (project, { skip, annotate }) => {
  skip(!onPath(project.needs), `${project.needs} is not on the PATH`)
  const first = await startKernel({ files: { ...project.files, '.gitignore': project.made.join('\n') } })
  const git = (...args) => execFileSync('git', args, { cwd: first.cwd, encoding: 'utf8' })
  git('init', '-q')
  const asked = first.answer({ outcome: 'allowed-once', scope: 'session' })
  const [downloaded, tested] = await session(first, [project.install, project.test, COMMIT])
  expect(tested).toMatch(project.passed)
  expect(asked.map(({ cause }) => cause)).toEqual(['registries'])
  expect(git('status', '--porcelain')).toBe('')
  // Beside the project, Git has only its ignore file and a lock file: no cache or store has landed in it.
  const added = git('ls-files')
    .trim()
    .split('\n')
    .filter((path) => !(path in project.files))
  expect(added.filter((path) => !/^\.gitignore$|lock|^go\.sum$/.test(path))).toEqual([])
  await first.stop()

  for (const path of project.made) rmSync(join(first.cwd, path), { recursive: true, force: true })
  const second = await first.another()
  // Refused, the registries can send nothing.
  const askedAgain = second.answer(project.downloading ? 'allowed-once' : 'rejected')
  const [installed, testedAgain] = await session(second, [project.install, project.test])
  expect(testedAgain).toMatch(project.passed)
  const downloads = project.downloading
    ? [downloaded, installed].map((text) => project.downloading.test(text))
    : [asked, askedAgain].map(({ length }) => length > 0)
  const isUncacheable = project.control !== undefined && downloadsTwiceOutside(project)
  if (isUncacheable) await annotate('This registry forbids caching, so it downloads again outside the sandbox too.')
  expect(downloads).toEqual([true, isUncacheable])
})

test.skipIf(!onPath('pip')?.includes('pyenv'))("pip installs through pyenv's shim", async () => {
  const k = await startKernel()
  k.answer('allowed-once')
  expect(await session(k, ['pip install -q --target /tmp/lib six && echo installed'])).toEqual([
    expect.stringMatching(/installed$/),
  ])
})
