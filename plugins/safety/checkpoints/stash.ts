// The stash is a list, kept as the log of one ref, so the agent's changes to it and the user's can both be honoured.
import { join, resolve } from 'node:path'
import type { Disk } from './disk.ts'
import type { Found, Move } from './plan.ts'
import { blobOf } from './states.ts'

const REF = join('refs', 'stash')
const LOG = join('logs', REF)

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
  const log = files.find(({ path }) => path === join(repository, LOG))
  if (!log) return []
  const [wanted, left, now] = [
    await stashesIn(disk, blobOf(log.target)),
    await stashesIn(disk, blobOf(log.expected)),
    await stashesIn(disk, blobOf(log.current)),
  ]
  const isKept = mode === 'kept'
  const old = [...wanted].filter(([id]) => !isKept || now.has(id) || !left.has(id))
  const added = [...now].filter(([id]) => !wanted.has(id) && (isKept || !left.has(id)))
  if (isKept ? old.every(([id]) => now.has(id)) : added.length === 0) return []

  const merged = [...old, ...added]
  const lines = merged.map(([id, rest], index) => `${merged[index - 1]?.[0] ?? '0'.repeat(id.length)} ${id} ${rest}\n`)
  const moves: Move[] = []
  for (const [name, text] of Object.entries({ [LOG]: lines.join(''), [REF]: `${merged.at(-1)![0]}\n` })) {
    const path = join(repository, name)
    const absolute = resolve(disk.workspace.root, path)
    const current = await disk.look(absolute, { isPrivate: true })
    if (current?.kind === 'uncovered') return []
    const target = {
      kind: 'file',
      blob: await disk.blobs.put(Buffer.from(text, 'latin1'), 'private'),
      mode: 0o644,
    } as const
    const isLogged = !isKept && files.some((each) => each.path === path)
    moves.push({ path, absolute, repository, current, target, ...(isLogged ? { forced: true } : { isExtra: true }) })
  }
  return moves
}

async function stashesIn({ blobs }: Disk, blob: string | undefined): Promise<Stashes> {
  const text = blob ? (await blobs.get(blob)).toString('latin1') : ''
  return new Map([...text.matchAll(/^[\da-f]+ ([\da-f]+) (.*)$/gm)].map(([, id = '', rest = '']) => [id, rest]))
}
