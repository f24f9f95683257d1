import { sep } from 'node:path'
import { messageOf, type Workspace } from '#sdk'
import { clip } from '#sdk/shared'
import { readGit } from '#sdk/node'
import { join, relative } from '#sdk/node/paths'

const MAX_FILES = 15
const MAX_COMMITS = 5
const MAX_LINE_CHARS = 100
/** The turn does not wait longer for a huge repository. */
const TIMEOUT_MS = 3000

/** A name or a subject stays one short line, and cannot close the block that it is in. */
function line(text: string, most = MAX_LINE_CHARS): string {
  return clip(text, most)
    .replaceAll(/\p{Cc}/gu, ' ')
    .replaceAll('</', '<\\/')
}

/** `top` is the repository's own folder, which may lie above the workspace. */
export async function describeGit(
  workspace: Workspace,
  top: string,
  denied: (path: string) => boolean,
): Promise<string> {
  const signal = AbortSignal.timeout(TIMEOUT_MS)
  const [status, log] = await Promise.allSettled([
    readGit(workspace, 'status', ['--porcelain=v1', '-z', '--branch', '--no-renames', '-unormal', '--', '.'], signal),
    readGit(workspace, 'log', [`-${MAX_COMMITS}`, '--format=%h %s', '-z'], signal),
  ])

  function describeStatus(output: string): string[] {
    const [branch = '', ...entries] = output.split('\0').filter(Boolean)
    const changes = entries.flatMap((entry) => {
      const path = join(top, entry.slice(3))
      const shown = (relative(workspace.root, path) || '.').replaceAll(sep, '/') + (entry.endsWith('/') ? '/' : '')
      return denied(path) ? [] : line(entry.slice(0, 3) + shown)
    })
    return [
      `Branch: ${line(branch.slice('## '.length), 2 * MAX_LINE_CHARS)}`,
      entries.length > 0 ? 'Uncommitted:' : 'Nothing is uncommitted.',
      ...changes.slice(0, MAX_FILES),
      ...(changes.length > MAX_FILES ? [`and ${changes.length - MAX_FILES} more`] : []),
    ]
  }

  function describeFailure(error: unknown): string {
    return `The status is unknown: ${signal.aborted ? 'git took too long.' : line(messageOf(error), 3 * MAX_LINE_CHARS)}`
  }

  // The log fails on a branch with no commit, which the status tells.
  const commits = log.status === 'fulfilled' ? log.value.split('\0').filter(Boolean) : []
  return [
    `Git, as the turn began${top === workspace.root ? '' : `, for this folder of ${top}`}:`,
    ...(status.status === 'fulfilled' ? describeStatus(status.value) : [describeFailure(status.reason)]),
    ...(commits.length > 0 ? ['Latest commits:', ...commits.map((commit) => line(commit))] : []),
  ].join('\n')
}
