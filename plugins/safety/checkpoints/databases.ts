// A SQLite database and the files beside it mean something only together.
import { resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import type { RevertOutcome } from '#sdk'
import type { Attributed } from './attribution.ts'
import type { Blobs } from './blobs.ts'
import type { Disk } from './disk.ts'
import type { Step } from './ledger.ts'
import type { Found } from './plan.ts'
import { blobOf, isDatabaseIndex, same, type Sighting } from './states.ts'

const SUFFIXES = ['', '-wal', '-shm', '-journal']
const SUFFIX = /-(wal|shm|journal)$/
const MAGIC = 'SQLite format 3\0'
const [LOG_HEADER, FRAME_HEADER] = [32, 24]
const PROBE_TIMEOUT_MS = 20_000
const IN_USE = 'Another program has this database open, so it was left alone. Close that program and try again.'
const INCOMPLETE = 'Not all of this database’s files were recorded, and restoring some of them would damage it.'

/** Another user's descriptors are hidden, but their locks are not. */
const LINUX_PROBE = `for file; do
  for held in /proc/[0-9]*/fd/*; do [ "$held" -ef "$file" ] && echo open; done
  grep ":$(stat -c %i "$file") " /proc/locks
done`
const WINDOWS_PROBE = `$env:FILES.Split('|') | % { try { [IO.File]::Open($_, 'Open', 'Read', 'None').Close() } catch { 'open' } }`

function isDatabase(blobs: Blobs, state: Sighting): boolean {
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
  if (present.length > 0 && (await isAnyOpen(disk, present))) return { path, message: IN_USE, isInUse: true }
  return isIncomplete ? { path, message: INCOMPLETE } : undefined
}

async function isAnyOpen({ workspace: { platform, subprocess, root } }: Disk, paths: string[]): Promise<boolean> {
  const probes: Record<string, string[]> = {
    linux: ['sh', '-c', LINUX_PROBE, 'sh', ...paths],
    win32: ['powershell', '-NoProfile', '-Command', WINDOWS_PROBE],
  }
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS)
  const argv = probes[platform] ?? ['/usr/sbin/lsof', '-t', '--', ...paths]
  const probe = await subprocess.spawn(argv, { cwd: root, env: { FILES: paths.join('|') }, signal })
  const [holders] = await Promise.all([text(probe.stdout), text(probe.stderr), probe.exited])
  signal.throwIfAborted()
  return holders.trim() !== ''
}

/** Closing a database moves its log into the main file. That changes the files, and nothing that they hold. */
export async function holdsWhatWasLeft(blobs: Blobs, files: Found[]): Promise<boolean> {
  const [main, log, , journal] = SUFFIXES.map((suffix) => files.find((each) => each.path === each.database + suffix))
  if (!same(journal?.current, journal?.expected)) return false
  const ids = [main?.current, log?.current, main?.expected, log?.expected].map(blobOf)
  if (!ids[0] || !ids[2] || ids.some((id) => id && !blobs.has(id))) return false
  const [now, logNow, left, logLeft] = await Promise.all(ids.map(async (id) => (id ? blobs.get(id) : Buffer.alloc(0))))
  return withLog(now!, logNow!).equals(withLog(left!, logLeft!))
}

/** The main file with the log's committed pages in it. The layout is that of sqlite.org/fileformat.html. */
function withLog(main: Buffer, log: Buffer): Buffer {
  if (log.length < LOG_HEADER) return main
  const pageBytes = log.readUInt32BE(8)
  const frames: Buffer[] = []
  for (let at = LOG_HEADER; at + FRAME_HEADER + pageBytes <= log.length; at += FRAME_HEADER + pageBytes) {
    // A frame with another salt is left over from before the log began again.
    if (log.readBigUInt64BE(at + 8) !== log.readBigUInt64BE(16)) break
    frames.push(log.subarray(at, at + FRAME_HEADER + pageBytes))
  }
  const committed = frames.slice(0, frames.findLastIndex((frame) => frame.readUInt32BE(4) > 0) + 1)
  if (committed.length === 0) return main
  const image = Buffer.concat([main], Math.min(committed.at(-1)!.readUInt32BE(4) * pageBytes, main.length + log.length))
  for (const frame of committed) frame.copy(image, Math.max(frame.readUInt32BE(0) - 1, 0) * pageBytes, FRAME_HEADER)
  return image
}
