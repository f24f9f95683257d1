// The secrets that a repository's history holds, which `git diff`, `log` and `show` would print.
import { isSecretFile, type Workspace } from '#sdk'
import { isOptionWord, programOf } from '#sdk/shared'
import { readGit } from '#sdk/node'
import { mayHoldSecrets, type Secret, secretsAt } from './values.ts'

const SHOWS_CONTENT = /^(show|blame|grep|cat-file|format-patch|archive|diff-tree|diff-index|range-diff)$/
const LISTS_COMMITS = /^(log|reflog|stash|whatchanged)$/
const ADDS_PATCHES = /^-\d*[puULcmW]|^--(patch|cc|dd|unified|binary|word-diff|color-words|function|remerge|diff-merges)/
/** As many as fit on a command line. With fewer, some commits are only read again. */
const MAX_TIPS = 500

/** How far back a command could print a file from. */
export function reachInHistory(words: string[]): 'last-commit' | 'any-commit' | undefined {
  if (programOf(words) !== 'git') return undefined
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word))
  if (has(SHOWS_CONTENT) || (has(LISTS_COMMITS) && has(ADDS_PATCHES))) return 'any-commit'
  if (!words.includes('diff')) return undefined
  const beforePaths = words.slice(words.indexOf('diff') + 1, words.includes('--') ? words.indexOf('--') : undefined)
  return beforePaths.every((word) => isOptionWord(word) || word === 'HEAD') ? 'last-commit' : 'any-commit'
}

export class History {
  private readonly pathspecs: string[]
  private uncommitted?: Promise<Secret[]>
  private tips: string[] = []

  constructor(
    private readonly workspace: Workspace,
    globs: string[],
  ) {
    this.pathspecs = ['--', ...globs.map((glob) => `:(glob,icase)**/${glob}`)]
  }

  /** Once: the versions that come later are learnt from the files themselves. */
  inLastCommit(): Promise<Secret[]> {
    const against = (base: string): Promise<Secret[]> =>
      readGit(this.workspace, 'diff', ['--no-prefix', base, ...this.pathspecs]).then(secretsInPatch, () => [])
    return (this.uncommitted ??= Promise.all(['HEAD', '--cached'].map(against)).then((found) => found.flat()))
  }

  /** From the commits that have not been read yet, however long that takes. */
  async inNewCommits(signal: AbortSignal): Promise<Secret[]> {
    const listed = await readGit(this.workspace, 'rev-parse', ['--revs-only', '--all', 'HEAD'], signal)
    const tips = [...new Set(listed.match(/\w+/g))]
    if (tips.join() === this.tips.join()) return []
    const range = ['--ignore-missing', '--all', '--reflog', '--not', ...this.tips.slice(0, MAX_TIPS)]
    const args = ['--no-prefix', '-p', '-m', '--full-history', '--format=', ...range, ...this.pathspecs]
    const secrets = secretsInPatch(await readGit(this.workspace, 'log', args, signal))
    this.tips = tips
    return secrets
  }
}

export function secretsInPatch(patch: string): Secret[] {
  return patch.split(/^diff --git /m).flatMap((section) => {
    const paths = [...section.matchAll(/^(?:---|\+\+\+) (.+?)\t?$/gm)].map(([, path = '']) => path)
    const path = paths.find(isSecretFile) ?? paths.find(mayHoldSecrets)
    if (!path) return []
    const hunks = section.slice(section.indexOf('\n@@') + 1)
    return secretsAt(path, hunks.replaceAll(/^(@@.*|[-+ ])/gm, ''))
  })
}
