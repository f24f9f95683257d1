// No file system says who wrote a file. This weighs what can be known: what ran, what it names, and when files changed.
import { basename } from 'node:path'
import type { Workspace } from '#sdk'
import { isWithin, readGit } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { burstsAmong, changeTimes } from './change-times.ts'
import { type Filler, readCommands } from './command-reading.ts'
import type { Disk } from './disk.ts'
import { blobOf, type Difference } from './states.ts'

/** `unsure` is probably the call's, `contested` may well be someone else's, and `other` cannot be the call's. */
export type Author = 'own' | 'unsure' | 'contested' | 'other'

export interface Evidence {
  /** Absent for a tool that does not say what it runs. */
  commands?: string[]
  startsInRoot: boolean
  started: number
  durationMs: number
  /** No call ran, only background jobs. */
  isBetweenCalls: boolean
  differences: Difference[]
  isInRepository(path: string): boolean
  isOpenInEditor(path: string): boolean
  isBuildOutput(path: string): boolean
}

/** In less than this, a save from elsewhere is unlikely. */
const BRIEF_MS = 2000
/** A plain command that took this long was waiting for something. */
const STALLED_MS = 10_000
/** How soon the first part of a command writes, and how soon after its last write a command ends. */
const START_MS = 1000
const END_MS = 500
/** Another machine gives times in whole seconds, and is heard from later. */
const REMOTE_SLACK_MS = 1500
/** So many changes at once make a burst. An editor's Save all makes one too. */
const MANY = 5
const GIT_TIMEOUT_MS = 5000
/** What a formatter adds and removes. */
const LAYOUT = /[ \t\r\n'",;()]/g
const LOCK_FILE = /(\.lockb?|-lock\.(json|yaml)|^go\.sum)$/

export async function weighAuthors(disk: Disk, evidence: Evidence): Promise<(difference: Difference) => Author> {
  const { workspace } = disk
  const { started, durationMs, isBetweenCalls, differences, isInRepository, isOpenInEditor } = evidence
  const command = await readCommands(workspace, evidence.commands, evidence.startsInRoot)
  if (command.writesNothing) return () => 'other'

  const { runsUnknown, isArranged } = command
  const isLong = isBetweenCalls || durationMs >= BRIEF_MS || command.sleeps
  const times = isLong ? await changeTimes(disk, differences) : new Map<string, number>()
  const slack = workspace.origin ? REMOTE_SLACK_MS : 0
  const isEarly = (path: string, ms: number): boolean => times.get(path)! <= started + ms + slack
  const isLate = (path: string): boolean => times.get(path)! >= started + durationMs - END_MS - slack

  const removed = new Set(differences.flatMap(({ before, after }) => (after ? [] : [blobOf(before)])))
  const isWritten = ({ before, after }: Difference): boolean =>
    after?.kind === 'file' && after.blob !== blobOf(before) && !removed.has(after.blob)
  const copies = differences.filter(
    ({ path, before, after }) =>
      !before && after?.kind === 'folder' && command.fillers.some(({ names }) => names(path)),
  )
  const fillersOf = (path: string): Filler[] => {
    const named = [path, ...copies.map((folder) => folder.path).filter((folder) => isWithin(folder, path))]
    return command.fillers.filter(({ names }) => named.some(names))
  }
  const wroteFiles = differences.some(({ path, after }) => after?.kind === 'file' && !isInRepository(path))
  const checkedOut = new Set(command.checksOut && wroteFiles ? await filesAsInIndex(workspace, differences) : [])
  const isAtEdge = (path: string): boolean =>
    (command.startsUnknown && isEarly(path, START_MS)) || (command.endsUnknown && isLate(path))
  const written = isLong && runsUnknown && !isBetweenCalls ? differences.filter(isWritten) : []
  const burstsOf = (some: Difference[]): string[][] =>
    burstsAmong(
      some.map(({ path }) => path),
      times,
    )
      // Files that change along with the repository, while the command has no Git in it, are someone's checkout.
      .filter((burst) => command.changesRepository || !burst.some(isInRepository))
      .filter((burst) => burst.filter((path) => !isInRepository(path)).length >= MANY)
  const arrived = new Set(differences.map(({ after }) => blobOf(after)))
  const deleted = differences.filter(({ before, after }) => !after && blobOf(before) && !arrived.has(blobOf(before)))
  const reformatted = new Set(command.formats ? await onlyReformatted(disk, differences.filter(isWritten)) : [])
  // A burst in the middle of a command proves nothing, but bringing deleted files back loses nothing.
  const byProgram = new Set([
    ...burstsOf(written)
      .filter((burst) => burst.some(isAtEdge))
      .flat(),
    ...(isLong && runsUnknown ? burstsOf(deleted).flat() : []),
    ...written.map(({ path }) => path).filter((path) => reformatted.has(path)),
  ])

  /** That a command names a file does not prove that it wrote the last version, unless it was over at once. */
  function ofNamed(path: string, fillers: Filler[]): Author {
    const isInstant = ({ isPlain, followsSlow, precedesSlow }: Filler): boolean =>
      isPlain && durationMs < (followsSlow || precedesSlow ? BRIEF_MS : STALLED_MS)
    if (!isBetweenCalls && fillers.some(isInstant)) return 'own'
    const mayFit =
      !isLong ||
      isEarly(path, BRIEF_MS) ||
      fillers.some(({ followsSlow, precedesSlow }) => followsSlow || !precedesSlow)
    return mayFit || byProgram.has(path) || checkedOut.has(path) ? 'unsure' : 'contested'
  }

  /** A formatter rewrites a save along with the rest, so the time says nothing of who changed the words. */
  function isMoreThanFormatted(difference: Difference): boolean {
    const { path, before } = difference
    if (!command.formats || !blobOf(before) || !isWritten(difference) || reformatted.has(path)) return false
    return !(
      isInRepository(path) ||
      checkedOut.has(path) ||
      LOCK_FILE.test(basename(path)) ||
      evidence.isBuildOutput(path)
    )
  }

  function ofUnnamed(difference: Difference): Author {
    if (isMoreThanFormatted(difference)) return 'contested'
    const { path, after } = difference
    const byGit = isInRepository(path) ? command.changesRepository : command.checksOut
    const isGits = byGit && (isInRepository(path) || checkedOut.has(path))
    if (!isLong) return isGits && !runsUnknown ? 'own' : 'unsure'
    if (byGit && !runsUnknown) return 'unsure'
    if (isBetweenCalls) return 'contested'
    const isProbable =
      isGits ||
      (byGit && (!after || isEarly(path, START_MS))) ||
      (runsUnknown && LOCK_FILE.test(basename(path))) ||
      byProgram.has(path) ||
      isAtEdge(path)
    return isProbable ? 'unsure' : 'contested'
  }

  return (difference) => {
    const { path, before, after } = difference
    if (!isWritten(difference)) {
      const hasContent = Boolean(blobOf(before) ?? blobOf(after))
      if (!isLong || isArranged(path) || (!hasContent && !isBetweenCalls)) return 'own'
    } else if (isOpenInEditor(path)) return 'contested'
    const fillers = after ? fillersOf(path) : []
    return fillers.length > 0 ? ofNamed(path, fillers) : ofUnnamed(difference)
  }
}

/** The files that have the same words as before. */
async function onlyReformatted({ blobs }: Disk, written: Difference[]): Promise<string[]> {
  const wordsOf = async (blob: string): Promise<string> =>
    Buffer.from(await blobs.get(blob))
      .toString('latin1')
      .replaceAll(LAYOUT, '')
  const paths: string[] = []
  for (const { path, before, after } of written) {
    const [from, to] = [blobOf(before), blobOf(after)]
    if (from && to && (await wordsOf(from)) === (await wordsOf(to))) paths.push(path)
  }
  return paths
}

/** What Git checks out matches its index, and a save from elsewhere does not. */
export async function filesAsInIndex(workspace: Workspace, differences: Difference[]): Promise<string[]> {
  const isAllInside = differences.every(({ path }) => isWithin(workspace.root, path))
  const args = ['-z', '-t', '--cached', '--modified', '--', isAllInside ? '.' : ':/']
  const listed = await readGit(workspace, 'ls-files', args, AbortSignal.timeout(GIT_TIMEOUT_MS)).catch(() => '')
  const entries = new Set(listed.split('\0'))
  return [...entries]
    .filter((entry) => entry.startsWith('H ') && !entries.has(`C ${entry.slice(2)}`))
    .map((entry) => join(workspace.root, entry.slice(2)))
}

/** The names by which Vim, Emacs and LibreOffice mark a file as open. */
export function editorMarksOf(name: string): string[] {
  return [`.${name}.swp`, `.#${name}`, `.~lock.${name}#`]
}
