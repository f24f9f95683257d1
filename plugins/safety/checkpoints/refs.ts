// Branches, tags and the stash. Git keeps each in a file of its own or in a line of `packed-refs`.
import { join, joinAs, relative, resolve } from '#sdk/node/paths'
import type { Disk } from './disk.ts'
import type { Found, Move } from './plan.ts'
import { blobOf, same } from './states.ts'
import { mergeStashes } from './stash.ts'

interface Refs {
  packed: Map<string, string>
  valueOf(name: string): Promise<string | undefined>
}

function parsePacked(text: string): Map<string, string> {
  return new Map([...text.matchAll(/^([\da-f]+) (refs\/\S+)$/gm)].map(([, id = '', name = '']) => [name, `${id}\n`]))
}

/** Whether the revert would hide or remove a branch that someone has made since, in files that it does not touch. */
export async function hasOtherRefs(
  disk: Disk,
  repository: string,
  files: Found[],
  removesRepository: boolean,
): Promise<boolean> {
  const { fs, root } = disk.workspace
  const folder = resolve(root, repository)
  const touched = new Set(files.map(({ absolute }) => absolute))
  const packedRefs = join(folder, 'packed-refs')
  const packed = parsePacked(touched.has(packedRefs) ? '' : await disk.textAt(packedRefs))

  async function holdsOthers(path: string): Promise<boolean> {
    for (const [name, { type }] of await fs.inspectDir(disk.at(path)).catch(() => []))
      if (type === 'directory' ? await holdsOthers(join(path, name)) : !touched.has(join(path, name))) return true
    return false
  }
  if (removesRepository) return packed.size > 0 || holdsOthers(join(folder, 'refs'))
  const paths = new Set([...packed.keys()].map((name) => join(folder, name)))
  return files.some(({ absolute, current, expected, target }) => !current && !expected && target && paths.has(absolute))
}

/** The branches, tags and stash among these moves, as Git's commands name them. */
export function refsAmong(moves: Move[]): string[] {
  return moves.flatMap(({ path, repository = '' }) => {
    const name = path.slice(repository.length + 1).replaceAll('\\', '/')
    return /^refs\/(?:heads\/|tags\/)?(.+)/.exec(name)?.[1] ?? []
  })
}

/** Where a repository is kept as it is, the branches, tags and stashes that the agent deleted can still come back. */
export async function rescueRefs(disk: Disk, repository: string, files: Found[]): Promise<Move[]> {
  const folder = resolve(disk.workspace.root, repository)
  if (!(await disk.textAt(join(folder, 'HEAD')))) return []
  const steps = new Map(files.map((each) => [relative(folder, each.absolute).replaceAll('\\', '/'), each]))

  async function readerOf(moment: 'target' | 'expected' | 'current'): Promise<Refs> {
    async function read(name: string): Promise<string> {
      if (!steps.has(name)) return disk.textAt(join(folder, name))
      const blob = blobOf(steps.get(name)![moment])
      return blob && disk.blobs.has(blob) ? String(await disk.blobs.get(blob)) : ''
    }
    const packed = parsePacked(await read('packed-refs'))
    return { packed, valueOf: async (name: string) => (await read(name)) || packed.get(name) }
  }
  const [before, left, now] = [await readerOf('target'), await readerOf('expected'), await readerOf('current')]

  const moves = await mergeStashes(disk, repository, files, 'kept')
  for (const name of new Set([...before.packed.keys(), ...steps.keys()])) {
    if (!/^refs\/(heads|tags)\//.test(name) || name.includes('..')) continue
    if (!steps.has(name) && left.packed.has(name)) continue
    const [wanted, expected] = [await before.valueOf(name), await left.valueOf(name)]
    if (!wanted || expected || (await now.valueOf(name))) continue
    const target = { kind: 'file', blob: await disk.blobs.put(Buffer.from(wanted), 'private'), mode: 0o644 } as const
    const [path, absolute] = [joinAs(folder, repository, name), join(folder, name)]
    moves.push({ path, absolute, repository, current: steps.get(name)?.current, target, isExtra: true })
    const log = steps.get(`logs/${name}`)
    if (log?.target && same(log.current, log.expected)) moves.push({ ...log, isExtra: true })
  }
  return moves
}
