// A SQLite database and the files beside it mean something only together.
import type { FileState, RevertOutcome } from '#sdk'
import { resolve } from '#sdk/node/paths'
import type { Attributed } from './attribution.ts'
import type { Blobs } from './blobs.ts'
import type { Disk } from './disk.ts'
import type { Step } from './ledger.ts'
import { probeFiles } from './open-files.ts'
import type { Found, Move } from './plan.ts'
import { rolledBack, withLog } from './sqlite-format.ts'
import { isDatabaseIndex, same, type Sighting } from './states.ts'

const SUFFIXES = ['', '-wal', '-shm', '-journal']
const SUFFIX = /-(wal|shm|journal)$/
const MAGIC = 'SQLite format 3\0'
const IN_USE = 'Another program has this database open, so it was left alone. Close that program and try again.'
const UNKNOWN_USE =
  'Bridle could not find out whether a program has this database open, so it was left alone. That needs /proc on Linux, PowerShell on Windows and lsof elsewhere.'
const INCOMPLETE = 'Not all of this database’s files were recorded, and restoring some of them would damage it.'

export function isDatabase(blobs: Blobs, state: Sighting): boolean {
  return state?.kind === 'file' && blobs.startsWith(state.blob, MAGIC)
}

/** Where a call changed one of a database's files, gives all four, whether or not they changed or exist. */
export function withWholeDatabases(
  blobs: Blobs,
  differences: Attributed[],
  look: (path: string) => Attributed,
): Attributed[] {
  return [...Map.groupBy(differences, ({ path }) => path.replace(SUFFIX, ''))].flatMap(([database, changed]) => {
    const members = SUFFIXES.flatMap((suffix) => {
      const own = changed.filter(({ path }) => path === database + suffix)
      return own.length > 0 ? own : [look(database + suffix)]
    })
    const [main, log, index, journal] = SUFFIXES.map((suffix) =>
      members.find(({ path }) => path === database + suffix)!,
    ).map(({ before, after }) => before ?? after)
    // What lies in a folder that is left out looks uncovered, whether or not it exists.
    if (log?.kind === 'uncovered' && log.reason === 'ignored') return changed
    const isKnown = isDatabase(blobs, main) || isDatabase(blobs, members[0]!.after)
    // An encrypted one has no header to tell it by, and one that is too large has no copy.
    if (!isKnown && !(log && index) && !(main?.kind === 'uncovered' && (log ?? journal))) return changed
    if (changed.every(({ path }) => isDatabaseIndex({ path, database }))) return []
    const gap = members.flatMap(({ before, after }) => [before, after]).find((state) => state?.kind === 'uncovered')
    if (gap) return [{ path: database, before: gap, after: gap }]
    return members.map((each) => ({ ...each, database }))
  })
}

/** Marks the files of a database that the log has as single files. */
export async function markDatabases(disk: Disk, steps: Step[]): Promise<Step[]> {
  const marked: Step[] = []
  for (const step of steps) {
    const database = step.path.replace(SUFFIX, '')
    const states: Sighting[] = step.database || step.repository ? [] : [step.target, step.expected]
    if (states.length > 0 && database !== step.path)
      states.push(await disk.look(resolve(disk.workspace.root, database), { isPrivate: true, generous: true }))
    marked.push(states.some((state) => isDatabase(disk.blobs, state)) ? { ...step, database } : step)
  }
  return marked
}

/** Why the database must stay as it is, if it must. */
export async function obstacleTo(
  disk: Disk,
  path: string,
  files: Found[],
): Promise<RevertOutcome['failures'][number] | undefined> {
  const present: string[] = []
  let isIncomplete = !files.some((each) => each.path === path)
  for (const suffix of SUFFIXES) {
    const absolute = resolve(disk.workspace.root, path + suffix)
    const node = await disk.workspace.fs.inspect(disk.at(absolute))
    if (node?.type !== 'file') continue
    present.push(absolute)
    isIncomplete ||= node.size > 0 && suffix !== '-shm' && !files.some((each) => each.absolute === absolute)
  }
  const use = present.length > 0 ? await probeFiles(disk.workspace, present) : 'closed'
  if (use === 'open') return { path, message: IN_USE, isInUse: true }
  if (use === 'unknown') return { path, message: UNKNOWN_USE }
  return isIncomplete ? { path, message: INCOMPLETE } : undefined
}

/** Opening or closing a database settles its log. That changes the files, and nothing that they hold. */
export async function judgedByContent(blobs: Blobs, files: Found[]): Promise<Found[]> {
  const now = await contentOf(blobs, files, 'current')
  for (const moment of ['target', 'expected'] as const) {
    const then = now && (await contentOf(blobs, files, moment))
    if (then?.equals(now!)) return files.map((each) => ({ ...each, current: each[moment] }))
  }
  return files
}

/**
 * Several files cannot be replaced at once. So the present database is first made one file, and that is replaced by the
 * wanted one as one file. Wherever this is cut off, a program finds one of the two, whole.
 */
export async function restoreDatabase(disk: Disk, main: Move, files: Move[]): Promise<void> {
  let { current } = main
  async function become(moment: 'current' | 'target'): Promise<void> {
    const content = await contentOf(disk.blobs, files, moment)
    if (!content) return
    const next = { kind: 'file', mode: main[moment]!.mode!, blob: await disk.blobs.put(content, 'private') } as const
    if (!same(current, next)) await disk.put(main.absolute, current, next)
    current = next
  }
  await become('current')
  for (const each of files) await disk.clear(each.absolute, each.current, each === main ? main.target : undefined)
  await become('target')
}

/** What a program would find in the database. Nothing if there is none, or no copy of it. */
async function contentOf<Moment extends string>(
  blobs: Blobs,
  files: (Pick<Move, 'path' | 'database'> & { [key in Moment]?: FileState })[],
  moment: Moment,
): Promise<Buffer | undefined> {
  const ids = ['', '-wal', '-journal'].map((suffix) => {
    const state: FileState | undefined = files.find((each) => each.path === each.database + suffix)?.[moment]
    return state?.kind === 'file' ? state.blob : undefined
  })
  if (!ids[0] || ids.some((id) => id && !blobs.has(id))) return undefined
  const [main, log, journal] = await Promise.all(ids.map(async (id) => (id ? blobs.get(id) : Buffer.alloc(0))))
  return withLog(rolledBack(main!, journal!), log!)
}
