// The stash is a list, kept as the log of one ref, so the agent's changes to it and the user's can both be honoured.
import type { FileState } from '#sdk'
import { joinAs, resolve } from '#sdk/node/paths'
import type { Disk } from './disk.ts'
import type { Found, Move } from './plan.ts'
import { blobOf } from './states.ts'

const REF = 'refs/stash'
const LOG = `logs/${REF}`

/** Each stash's commit, oldest first, with the rest of its line. */
type Stashes = Map<string, string>

/**
 * The moves that give the stash what the revert brings back and what someone has added since. If the repository is
 * `kept`, nothing leaves the list. There are none if the list needs no merging.
 */
export async function mergeStashes(
  disk: Disk,
  repository: string,
  files: Found[],
  mode: 'kept' | 'overwritten',
): Promise<Move[]> {
  const log = files.find(({ path }) => path === joinAs(disk.workspace.root, repository, LOG))
  if (!log) return []
  const [wanted, left, now] = [
    await stashesIn(disk, blobOf(log.target)),
    await stashesIn(disk, blobOf(log.expected)),
    await stashesIn(disk, blobOf(log.current)),
  ]
  const isKept = mode === 'kept'
  const old = [...wanted].filter(([id]) => !isKept || now.has(id) || !left.has(id))
  const added = [...now].filter(([id]) => !wanted.has(id) && (isKept || !left.has(id)))
  // An earlier undo that kept the repository has brought these back.
  const rescued = [...now.keys()].filter((id) => wanted.has(id) && !left.has(id))
  if (isKept ? old.every(([id]) => now.has(id)) : added.length + rescued.length === 0) return []

  const moves: Move[] = []
  for (const name of [LOG, REF]) {
    const path = joinAs(disk.workspace.root, repository, name)
    const absolute = resolve(disk.workspace.root, path)
    const current = await disk.look(absolute, { isPrivate: true })
    if (current?.kind === 'uncovered') return []
    const move = { path, absolute, repository, current, target: await fileOf(disk, name, [...old, ...added]) }
    const unrescued = [...now].filter(([id]) => !rescued.includes(id))
    const isLogged = !isKept && files.some((each) => each.path === path)
    moves.push(
      isLogged
        ? { ...move, displaced: { state: await fileOf(disk, name, unrescued), merged: move.target } }
        : { ...move, isExtra: true },
    )
  }
  return moves
}

/** The ref or the log of a list of stashes. An empty list has neither. */
async function fileOf({ blobs }: Disk, name: string, list: [string, string][]): Promise<FileState | undefined> {
  if (list.length === 0) return undefined
  const lines = list.map(([id, rest], index) => `${list[index - 1]?.[0] ?? '0'.repeat(id.length)} ${id} ${rest}\n`)
  const text = name === LOG ? lines.join('') : `${list.at(-1)![0]}\n`
  return { kind: 'file', blob: await blobs.put(Buffer.from(text, 'latin1'), 'private'), mode: 0o644 }
}

async function stashesIn({ blobs }: Disk, blob: string | undefined): Promise<Stashes> {
  const text = blob ? (await blobs.get(blob)).toString('latin1') : ''
  return new Map([...text.matchAll(/^[\da-f]+ ([\da-f]+) (.*)$/gm)].map(([, id = '', rest = '']) => [id, rest]))
}
