import picomatch from 'picomatch'
import { type Effect, type FsTarget, isSecretFile, type ToolExecution, type Workspace } from '#sdk'
import { isOnAnotherServer } from '#sdk/node'
import { foldersVisited, isKnownWord, pathFrom, pathsWrittenBy } from '#sdk/shared'
import { isRunByGit } from './git-programs.ts'
import { isReadingCommand, obeysTheProject, pathsPrintedBy, pathsReadBy } from './reading-commands.ts'

/** One thing that a call needs leave for. A command line has one for each of its parts. */
export type Need =
  /** `protected`: for a write, it is Git's; for a read, it holds secrets. */
  | { kind: 'read' | 'write'; path: string; inside: boolean; protected: boolean }
  | { kind: 'run'; words: string[]; edits: boolean; place: Place }
  | { kind: 'opaque'; place: Place }
  | { kind: 'net'; host: string }
  | { kind: 'tool' | 'variable'; name: string }

/** Where a command would run: in the sandbox, under the write guard, outside them by request, or on a machine that has neither. */
export type Place = 'sandbox' | 'writes-only' | 'unconfined' | 'no-sandbox'

export type RunEffect = Extract<Effect, { kind: 'run' }>

export interface CommandNeeds {
  needs: Need[]
  /** All of it is known to only read. */
  onlyReads: boolean
  /** The files outside the workspace that it plainly reads: not those behind a link, which its words do not show. */
  readsOutside: string[]
  /** The secret files whose content it would print. A program that only uses one is let. */
  secretReads: Need[]
}

const GLOB = /[*?[]/
/** A pattern, another user's home, or a drive of PowerShell's such as `HKLM:`. */
const UNCLEAR_FOLDER = /[*?[]|^~[^/\\]|\/\w+:/
const MAX_OPERANDS = 200

/** What a call needs apart from its commands. */
export function plainNeedsOf({ agent, effects, name }: ToolExecution): Promise<Need[]> {
  const needs = effects
    .filter((effect) => effect.kind !== 'run')
    .map(async (effect): Promise<Need> => {
      if (effect.kind === 'unknown') return { kind: 'tool', name }
      if (effect.kind === 'net' || effect.kind === 'variable') return effect
      const { kind, path, requested = path, inside } = effect
      if (kind === 'write' && inside && (await isRunByGit(path, agent.workspace)))
        return { kind, path, inside, protected: true }
      return fileNeed(kind, path, requested, inside)
    })
  return Promise.all(needs)
}

/** Git runs what its hooks and config name, so writing there is as good as running a command. */
function fileNeed(kind: 'read' | 'write', path: string, requested: string, inside: boolean): Need {
  const inGit = [path, requested].some((each) => /[\\/]\.git([\\/]|$)/i.test(each))
  return { kind, path, inside, protected: kind === 'write' ? inGit : [path, requested].some(isSecretFile) }
}

/** `policed`: the policy denies paths or hosts, which the write guard cannot keep even from a reader. */
export async function needsOfCommand(
  effect: RunEffect,
  workspace: Workspace,
  place: Place,
  policed: boolean,
): Promise<CommandNeeds> {
  const { fs, shell, root } = workspace
  const { commands, reads, writes, opaque } = await shell.parse(effect.command)
  const folders = foldersVisited(commands).map((folder) => pathFrom(effect.cwd, folder))
  const astray = folders.some((folder) => !isKnownWord(folder) || UNCLEAR_FOLDER.test(folder.replace(effect.cwd, '')))
  const lost = opaque || astray
  const guarded = place === 'writes-only'

  async function locate(kind: 'read' | 'write', path: string): Promise<Need> {
    const target = await fs.resolve(path, { cwd: root }).catch(() => undefined)
    return target ? fileNeed(kind, target.targetKey, target.requestedPath, target.inside) : { kind: 'opaque', place }
  }

  async function areInside(paths: string[]): Promise<boolean> {
    if (paths.length > MAX_OPERANDS || (astray && paths.length > 0)) return false
    // `..` may start at another argument, as a filter does, and nothing would hide what it finds there.
    if (guarded && paths.some((path) => path.split(/[\\/]/).includes('..'))) return false
    const checks = folders.flatMap((folder) => paths.map((path) => staysInside(path, folder, workspace)))
    return (await Promise.all(checks)).every(Boolean)
  }

  async function readsOnlyInside(words: string[]): Promise<boolean> {
    if (guarded && (policed || obeysTheProject(words))) return false
    return isReadingCommand(words) && areInside(pathsReadBy(words))
  }

  const fromEachFolder = (paths: string[]): string[] =>
    folders.flatMap((folder) => paths.map((path) => pathFrom(folder, path)))
  const files = await Promise.all([
    ...((guarded ? astray : lost) ? [] : [...folders, ...fromEachFolder(reads)]).map((path) => locate('read', path)),
    ...fromEachFolder(writes).map((path) => locate('write', path)),
  ])

  const sandboxed = place === 'sandbox' || guarded
  const reading = await Promise.all(commands.map(async (words) => sandboxed && !lost && readsOnlyInside(words)))
  const onlyReads = sandboxed && !lost && writes.length === 0 && reading.every(Boolean)
  // The sandbox decides on a redirection that leaves the workspace, and no answer here would change that.
  const judged = files.filter(
    (need) => !sandboxed || need.kind !== 'write' || (need.inside && (guarded || !need.protected)),
  )
  // Beside a command that writes, Git would run its repository's programs with leave to write.
  const harmless = (words: string[], index: number): boolean =>
    onlyReads || (reading[index] === true && words[0] !== 'git' && judged.length === files.length)
  // All that `cd` does is judged above, as reading the folder.
  const runs = commands
    .filter(
      (words, index) =>
        (!/^(cd|Set-Location)$/.test(words[0] ?? '') || place === 'unconfined') && !harmless(words, index),
    )
    .map((words): Need => ({ kind: 'run', words, edits: pathsWrittenBy(words).length > 0, place }))
  const unknown = lost || (place === 'unconfined' && runs.length === 0)
  const operands = commands.filter((words, index) => !reading[index] && isReadingCommand(words)).flatMap(pathsReadBy)
  const plainlyRead = lost || !sandboxed ? [] : [...folders, ...fromEachFolder([...reads, ...operands])]
  return {
    needs: [...(unknown ? [{ kind: 'opaque', place } as const] : []), ...runs, ...judged],
    onlyReads,
    secretReads: await secretsAmong(fromEachFolder(commands.flatMap(pathsPrintedBy)), workspace),
    readsOutside: await existingOutside(plainlyRead.slice(0, MAX_OPERANDS), workspace),
  }
}

async function secretsAmong(paths: string[], { fs, root }: Workspace): Promise<Need[]> {
  const found = paths
    .filter(isKnownWord)
    .slice(0, MAX_OPERANDS)
    .map(async (path) => {
      const target = await fs.resolve(path, { cwd: root })
      const need = fileNeed('read', target.targetKey, target.requestedPath, target.inside)
      return target.inside && isSecretFile(target.targetKey) && (await fs.stat(target))?.type === 'file' ? [need] : []
    })
  return (await Promise.all(found.map((each) => each.catch(() => [])))).flat()
}

async function existingOutside(paths: string[], { fs, root }: Workspace): Promise<string[]> {
  const found = paths
    .filter((path) => !isOnAnotherServer(path, root))
    .map(async (path) => {
      const target = await fs.resolve(path, { cwd: root })
      const plain = !target.inside && target.targetKey === target.requestedPath && target.targetKey !== '/'
      const type = plain ? (await fs.stat(target))?.type : undefined
      return type === 'file' || type === 'directory' ? [target.targetKey] : []
    })
  return (await Promise.all(found.map((each) => each.catch(() => [])))).flat()
}

/** Whether an argument names nothing outside the workspace. A word that is no file, such as a pattern, passes. */
async function staysInside(typed: string, folder: string, { fs, root, platform }: Workspace): Promise<boolean> {
  const word = platform === 'win32' ? typed.replaceAll('\\', '/') : typed
  if (isOnAnotherServer(word, root)) return false
  const cut = word.lastIndexOf('/') + 1
  const [parent, name] = [word.slice(0, cut), word.slice(cut)]
  if (GLOB.test(parent) || /^~[^/]/.test(word)) return false
  const resolve = (path: string): Promise<FsTarget> => fs.resolve(pathFrom(folder, path), { cwd: root })

  async function passes(path: string): Promise<boolean> {
    const target = await resolve(path)
    return target.inside || (await fs.stat(target)) === undefined
  }

  try {
    if (!GLOB.test(name)) return await passes(word)
    const listed = await resolve(parent)
    const entries = (await fs.stat(listed))?.type === 'directory' ? await fs.listDir(listed) : []
    const matches = picomatch(name, { dot: true, nocase: platform === 'win32' })
    // Older shells match `..` too.
    const named = entries.map((entry) => entry.name).filter((entry) => matches(entry))
    const paths = [name, ...named, ...(name.startsWith('.') && matches('.x') ? ['..'] : [])]
    return (await Promise.all(paths.map((each) => passes(parent + each)))).every(Boolean)
  } catch {
    return false
  }
}
