import {
  type Effect,
  foldersVisited,
  isKnownWord,
  pathFrom,
  pathsWrittenBy,
  type ToolExecution,
  type Workspace,
} from '#sdk'

/** One thing that a call needs leave for. A command line has one for each of its parts. */
export type Need =
  | { kind: 'read' | 'write'; path: string; inside: boolean; protected: boolean }
  | { kind: 'run'; words: string[]; edits: boolean }
  | { kind: 'opaque' }
  | { kind: 'net'; host: string }
  | { kind: 'tool'; name: string }

export async function needsOf({ effects, name, agent }: ToolExecution): Promise<Need[]> {
  const needs = effects.map((effect): Need[] | Promise<Need[]> => {
    if (effect.kind === 'unknown') return [{ kind: 'tool', name }]
    if (effect.kind === 'net') return [effect]
    if (effect.kind === 'run') return needsOfCommand(effect, agent.workspace)
    return [fileNeed(effect.kind, effect.path, effect.requested ?? effect.path, effect.inside)]
  })
  return (await Promise.all(needs)).flat()
}

/** Git runs what its hooks and config name, so writing there is as good as running a command. */
function fileNeed(kind: 'read' | 'write', path: string, requested: string, inside: boolean): Need {
  const inGit = [path, requested].some((each) => /[\\/]\.git([\\/]|$)/i.test(each))
  return { kind, path, inside, protected: kind === 'write' && inGit }
}

async function needsOfCommand(
  effect: Extract<Effect, { kind: 'run' }>,
  { fs, shell, root }: Workspace,
): Promise<Need[]> {
  const { commands, reads, writes, opaque } = await shell.parse(effect.command)
  const folders = foldersVisited(commands).map((folder) => pathFrom(effect.cwd, folder))
  const lost =
    opaque || folders.some((folder) => !isKnownWord(folder) || /[*?[]|^~[^/]/.test(folder.replace(effect.cwd, '')))

  async function locate(kind: 'read' | 'write', path: string): Promise<Need> {
    const target = await fs.resolve(path, { cwd: root }).catch(() => undefined)
    return target ? fileNeed(kind, target.targetKey, target.requestedPath, target.inside) : { kind: 'opaque' }
  }

  const fromEachFolder = (paths: string[]): string[] =>
    folders.flatMap((folder) => paths.map((path) => pathFrom(folder, path)))
  const files = await Promise.all([
    ...(lost ? [] : [...folders, ...fromEachFolder(reads)]).map((path) => locate('read', path)),
    ...fromEachFolder(writes).map((path) => locate('write', path)),
  ])
  // All that `cd` does is judged above, as reading the folder.
  const runs = commands
    .filter(([program]) => program !== 'cd')
    .map((words): Need => ({ kind: 'run', words, edits: pathsWrittenBy(words).length > 0 }))
  return [...(lost ? [{ kind: 'opaque' } as const] : []), ...runs, ...files]
}
