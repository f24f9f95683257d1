// The secrets that a repository's history holds, which `git diff`, `log` and `show` would print.
import { isSecretFile, type Workspace } from '#sdk'
import { readGit } from '#sdk/node'
import { type Secret, secretsInFile } from './values.ts'

const MAX_COMMITS = 100
const TIMEOUT_MS = 5000
const SHOWS_CONTENT = new Set(['diff', 'log', 'show', 'blame', 'grep', 'stash', 'cat-file', 'format-patch'])

export function showsHistory([program, ...args]: string[]): boolean {
  return program === 'git' && args.some((word) => SHOWS_CONTENT.has(word))
}

/** From the last commit, then from those that changed a secret file, as far as can be read in time. */
export async function secretsInHistory(workspace: Workspace, globs: string[]): Promise<Secret[]> {
  const pathspecs = globs.map((glob) => `:(glob,icase)**/${glob}`)
  const signal = AbortSignal.timeout(TIMEOUT_MS)
  const patches = await Promise.allSettled([
    readGit(workspace, 'diff', ['--no-prefix', 'HEAD', '--', ...pathspecs], signal),
    readGit(
      workspace,
      'log',
      ['--no-prefix', '-p', '--all', `-${MAX_COMMITS}`, '--format=', '--', ...pathspecs],
      signal,
    ),
  ])
  return patches.flatMap((patch) => (patch.status === 'fulfilled' ? secretsInPatch(patch.value) : []))
}

function secretsInPatch(patch: string): Secret[] {
  return patch.split(/^diff --git /m).flatMap((section) => {
    const paths = [...section.matchAll(/^(?:---|\+\+\+) (.+?)\t?$/gm)].map(([, path = '']) => path)
    if (!paths.some(isSecretFile)) return []
    const hunks = section.slice(section.indexOf('\n@@') + 1)
    return secretsInFile(hunks.replaceAll(/^(@@.*|[-+ ])/gm, ''), true)
  })
}
