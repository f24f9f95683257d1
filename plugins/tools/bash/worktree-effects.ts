import type { DeclaredEffect } from '#sdk'
import { isOptionWord, pathFrom } from '#sdk/shared'

const WORKTREE_COMMAND = /(?:^|[;&|\n(])\s*git\s+worktree\s+(add|move|remove)\s([^;&|\n)]*)/g

/** Git stops halfway when the sandbox blocks one of these, and a second try fails. So they ask before they start. */
export function worktreeEffectsOf(command: string, workdir = '.'): DeclaredEffect[] {
  if (/\bcd\s/.test(command)) return []
  return [...command.matchAll(WORKTREE_COMMAND)].flatMap(([, verb, rest = '']) => {
    const words = (rest.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'))
    const [folder] = words.filter(
      (word, index) => !isOptionWord(word) && !/^(-[bB]|--reason)$/.test(words[index - 1] ?? ''),
    )
    const paths = [...(folder && !/[$`*]/.test(folder) ? [folder] : []), ...(verb === 'add' ? [] : ['.git/worktrees'])]
    return paths.map((path): DeclaredEffect => ({ kind: 'write', path: pathFrom(workdir, path) }))
  })
}
