// Where only writes are held, a command can still read, connect and delete. So more hangs on its words.
import { isKnownWord, isOptionWord, pathsWrittenBy, programOf } from '#sdk/shared'
import { asksForVersion } from './reading-commands.ts'

const REMOVER = /^(rm|rmdir|rd|del|erase|unlink|mv|move|ren|rimraf|robocopy|(Remove|Move|Rename)-Item)$/i
const TAKES_A_LINE = /^(cmd|pwsh|powershell|(ba)?sh)$/i
/** Others, such as npm, Cargo and Maven, start whichever version the project names. */
const TELLS_ITS_OWN_VERSION = /^(node|git|python[\d.]*|javac?|gcc|clang|cmake)$/

/** Whether a reading command may run a program that the project chooses, as Git does for its config. */
export function obeysTheProject(words: string[]): boolean {
  return asksForVersion(words) ? !TELLS_ITS_OWN_VERSION.test(words[0]!) : words[0] === 'git'
}

/** What a command plainly deletes or moves, also through another shell. Nothing if its words do not tell. */
export function pathsRemovedBy(words: string[]): string[] | undefined {
  const program = programOf(words)
  if (TAKES_A_LINE.test(program))
    return words.some((word) => word.split(/[\s;&|({]+/).some((part) => REMOVER.test(part))) ? undefined : []
  const at = /^(npx|xargs|env)$/.test(program) ? words.findIndex((word) => REMOVER.test(word)) : 0
  const removes = REMOVER.test(programOf(words.slice(at))) || words.includes('-delete')
  const paths = removes ? words.slice(at + 1).filter((word) => !isOptionWord(word)) : []
  const fromInput = removes && program === 'xargs'
  return paths.every(isKnownWord) && !fromInput ? paths : undefined
}

/** Git runs what its hooks and config name, and the guard cannot keep them read-only. */
export function writesGitFiles(words: string[]): boolean {
  return pathsWrittenBy(words).some((path) => /(^|[\\/])\.git([\\/]|$)/i.test(path))
}
