import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { extractSync } from 'tar'
import { ROOT, writeFiles } from '../support/scene.ts'

const PACKAGE_CACHE = join(ROOT, 'node_modules/.cache/eval')

/** A file, and a text that occurs once in it, with what takes its place. */
export type Edit = [file: string, before: string, after: string]

export interface Task {
  id: string
  prompt: string
  /** A package from the npm registry, which the folder starts as. */
  package?: { name: string; version: string }
  files?: Record<string, string | Uint8Array>
  /** Faults that are put into the package. */
  faults?: Edit[]
  /** Files that must be as they were, such as the tests. */
  keep?: string[]
  /**
   * The body of an ES module that throws unless the task is solved. It runs in the folder, and the agent
   * never sees it. `PRELUDE` in check.ts has the names that it can use.
   */
  check: string
  /** The reference solution. Its `command` runs last, in `sh`. */
  solution: { files?: Record<string, string>; edits?: Edit[]; command?: string; answer?: string }
}

function tarballOf({ name, version }: NonNullable<Task['package']>): string {
  const tarball = join(PACKAGE_CACHE, `${name}-${version}.tgz`)
  if (existsSync(tarball)) return tarball
  mkdirSync(PACKAGE_CACHE, { recursive: true })
  const args = ['pack', '--ignore-scripts', '--loglevel=error', `${name}@${version}`]
  execFileSync('npm', args, { cwd: PACKAGE_CACHE, stdio: ['ignore', 'ignore', 2] })
  return tarball
}

function applyEdits(folder: string, edits: Edit[] = []): void {
  for (const [file, before, after] of edits) {
    const parts = readFileSync(join(folder, file), 'utf8').split(before)
    if (parts.length !== 2) throw new Error(`${file} does not have exactly one "${before}".`)
    writeFiles(folder, { [file]: parts.join(after) })
  }
}

function shell(folder: string, command: string): void {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' }
  execFileSync('sh', ['-ec', command], { cwd: folder, env, stdio: 'pipe' })
}

/** Makes the task's folder: a Git repository with one commit. */
export function layOut(task: Task, folder: string): void {
  mkdirSync(folder, { recursive: true })
  if (task.package) extractSync({ file: tarballOf(task.package), cwd: folder, strip: 1 })
  writeFiles(folder, task.files ?? {})
  applyEdits(folder, task.faults)
  shell(
    folder,
    `git init -q -b main; git config user.name Eval; git config user.email eval@example.test
     git add -A; git commit -q --allow-empty -m Start`,
  )
}

export function applySolution({ solution }: Task, folder: string): void {
  writeFiles(folder, solution.files ?? {})
  applyEdits(folder, solution.edits)
  if (solution.command) shell(folder, solution.command)
}
