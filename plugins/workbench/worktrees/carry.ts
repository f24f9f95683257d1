// The ignored files that a new worktree takes along.
import { constants } from 'node:fs'
import { cp } from 'node:fs/promises'
import { dirname } from 'node:path'
import { text } from 'node:stream/consumers'
import { BridleError, type Workspace } from '#sdk'
import { readGit } from '#sdk/node'
import { join } from '#sdk/node/paths'

async function topOf(workspace: Workspace): Promise<string> {
  return (await readGit(workspace, 'rev-parse', ['--show-toplevel'])).slice(0, -1)
}

/** From the repository's top, those nearest to it first. A folder ends in a slash, and stands for all that is in it. */
export async function listIgnored(workspace: Workspace): Promise<string[]> {
  const place = { root: await topOf(workspace), subprocess: workspace.subprocess }
  const listed = await readGit(place, 'ls-files', ['-z', '--others', '--ignored', '--exclude-standard', '--directory'])
  const depth = (path: string): number => path.slice(0, -1).split('/').length
  return listed
    .split('\0')
    .filter(Boolean)
    .toSorted((a, b) => depth(a) - depth(b))
}

/** Links stay links, and nothing that the new checkout has is overwritten. `tell` hears of each path. */
export async function carry(
  source: Workspace,
  top: string,
  paths: string[],
  tell: (path: string, outcome: 'copying' | 'skipped') => void,
  signal: AbortSignal,
): Promise<void> {
  const { fs } = source
  const [from, ignored] = await Promise.all([topOf(source), listIgnored(source).then((all) => new Set(all))])
  for (const path of paths) {
    signal.throwIfAborted()
    const name = path.replace(/\/$/, '')
    // The branch may have a link where the folder was, which could lead anywhere.
    const target = await fs.resolve(join(top, name), { cwd: top })
    const taken = await fs.inspect(target)
    if (!ignored.has(path) || !target.inside || (taken && taken.type !== 'directory')) {
      tell(path, 'skipped')
      continue
    }
    tell(path, 'copying')
    await fs.mkdir(await fs.resolve(dirname(target.targetKey), { cwd: top }))
    if (source.origin) await copyThere(source, join(from, name), dirname(target.targetKey), signal)
    else {
      const filter = (): boolean => (signal.throwIfAborted(), true)
      const options = { recursive: true, force: false, verbatimSymlinks: true, preserveTimestamps: true }
      await cp(join(from, name), target.targetKey, { ...options, mode: constants.COPYFILE_FICLONE, filter })
    }
  }
}

async function copyThere(
  { subprocess, root }: Workspace,
  from: string,
  folder: string,
  signal: AbortSignal,
): Promise<void> {
  const copying = await subprocess.spawn(['cp', '-pPRn', '--', from, `${folder}/`], { cwd: root, signal })
  const [complaint, , { code }] = await Promise.all([text(copying.stderr), text(copying.stdout), copying.exited])
  signal.throwIfAborted()
  if (code !== 0) throw new BridleError('COPY_FAILED', `${from} could not be copied. ${complaint.trim()}`)
}
