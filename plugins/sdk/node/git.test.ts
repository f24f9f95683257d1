import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { readGit } from './git.ts'

const SET_UP = `git init -q . && git add . && git -c user.name=A -c user.email=a@example.com commit -qm First && echo two > 甲.txt`

test.for([
  'core.fsmonitor',
  'diff.external',
  'diff.own.command',
  'diff.own.textconv',
  'filter.a=b.clean',
  'filter.a=b.process',
])('git does not run the program that a repository names in %s', async (key) => {
  const files = { '甲.txt': 'one\n', '.gitattributes': '*.txt diff=own filter=a=b\n' }
  const k = await startKernel({ files, env: { GIT_DIR: 'nowhere' } })
  const sh = (command) => execFileSync('bash', ['-c', command], { cwd: k.cwd, stdio: 'ignore' })
  sh(
    `${SET_UP} && git config '${key}' 'touch ran; false' && git config 'filter.a=b.required' ${key.startsWith('filter')}`,
  )
  const workspace = k.ctx.workspaces.of(k.cwd)

  expect(await readGit(workspace, 'status', ['--porcelain'])).toBe(' M 甲.txt\n')
  expect(await readGit(workspace, 'diff')).toContain('-one\n+two')
  expect(await readGit(workspace, 'log', ['--patch'])).toContain('+one')
  expect(existsSync(join(k.cwd, 'ran'))).toBe(false)
  sh('git diff || true')
  expect(existsSync(join(k.cwd, 'ran'))).toBe(true)
})
