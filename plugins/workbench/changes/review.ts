// One file under review: its hunks, and keeping or reverting one of them.
import { createHash } from 'node:crypto'
import {
  type Agent,
  BridleError,
  type Checkpoints,
  clip,
  codeOf,
  compareVersions,
  createPluginMessage,
  type FileComparison,
  type FileState,
  type FsTarget,
  MAX_COMPARED_BYTES,
  type Session,
  type Workspace,
} from '#sdk'
import { createLocator, type Hunk, hunksOf, linesOf, type Span, spliceLines } from './hunks.ts'
import { chainsOf, type ChangedFile, describe, keptMarks, markOf, type Step } from './listing.ts'

export interface FileReview extends ChangedFile {
  comparison: FileComparison
  /** Absent if there are too many. A hunk is `gone` once its lines are no longer in the file as the agent left them. */
  hunks?: { id: string; line: number; state: 'open' | 'kept' | 'gone' }[]
  /** The hash of the file on disk, which a revert must name. */
  version?: string
  /** The file on disk is not the newer of the two versions. */
  changedSince: boolean
}

export interface Subject {
  checkpoints: Checkpoints
  session: Session
  workspace: Workspace
  path: string
  turn?: number
}

interface Text {
  bytes: Uint8Array
  lines: string[]
}

interface Study {
  chain: Step[]
  comparison: FileComparison
  before?: Text
  current?: Text & { target: FsTarget; version: string; stamp: string }
  /** `place` is where the hunk's lines are in the file on disk. */
  hunks?: (Hunk & { place?: Span; kept: boolean })[]
}

const MAX_HUNKS = 200
const MAX_QUOTED_CHARS = 2000

export async function review(subject: Subject): Promise<FileReview | null> {
  const found = await study(subject)
  if (!found) return null
  const { chain, comparison, current, hunks } = found
  const file = describe(chain, keptMarks(subject.session))
  return {
    ...file,
    comparison,
    version: current?.version,
    changedSince: Boolean(found.before) && current?.version !== blobOf(chain.at(-1)!.after),
    hunks: hunks?.map(({ id, after, place, kept }) => ({
      id,
      line: after[0] + 1,
      state: place ? (kept || file.state === 'kept' ? 'kept' : 'open') : 'gone',
    })),
  }
}

export async function keepHunk(subject: Subject, id: string): Promise<void> {
  subject.session.append('changes/kept', { marks: [id] })
  await keepIfDecided(subject)
}

export async function revertHunk(subject: Subject, agent: Agent, id: string, version: string): Promise<void> {
  const { checkpoints, session, workspace, path } = subject
  const { fs } = workspace
  const stale = new BridleError('FS_STALE', `${path} has changed since it was shown. Look at it again, then retry.`)
  const { before, current, hunks } = (await study(subject)) ?? {}
  const hunk = hunks?.find((each) => each.id === id)
  if (!before || current?.version !== version || !hunk?.place) throw stale

  const [from, to] = hunk.place
  const [yours, restored] = [current.lines.slice(from, to).join(''), before.lines.slice(...hunk.before).join('')]
  const bytes = spliceLines(current.bytes, hunk.place, before.bytes, hunk.before)
  const expected = current.lines.toSpliced(from, to - from, restored).join('')
  if ((await fs.decodeText(bytes, path).catch(() => undefined)) !== expected)
    throw new BridleError('FS_ENCODING', `The encoding of ${path} has changed too. Revert the whole file instead.`)

  async function write({ target, stamp }: NonNullable<Study['current']>): Promise<void> {
    if ((await fs.stat(target))?.version !== stamp) throw stale
    await fs.writeBytes(target, bytes)
  }

  // While the file holds the agent's work alone, the revert becomes part of that work, and undoing the rest meets no
  // conflict. Once someone else has edited it, that would pass their edit off as the agent's.
  const last = chainsOf(checkpoints.changes(session)).get(path)?.at(-1)
  if (last && !last.undone && blobOf(last.after) === version)
    await checkpoints.amend(agent, last.turn, current.target, () => write(current))
  else await write(current)

  const quote = (text: string): string => JSON.stringify(clip(text, MAX_QUOTED_CHARS))
  const note = `The user reverted one of your changes to ${JSON.stringify(path)}, at line ${from + 1}: your ${quote(yours)} is ${quote(restored)} again. Read the file again before relying on it.`
  agent.inject(createPluginMessage('changes', note))
  const kept = hunks!.filter((each) => each.kept && each !== hunk).map((each) => each.id)
  // They may have been kept through the file's mark, which named the content that has just changed.
  if (kept.length > 0) session.append('changes/kept', { marks: kept })
  await keepIfDecided(subject)
}

/** A file whose every remaining hunk is kept is kept. */
async function keepIfDecided(subject: Subject): Promise<void> {
  const found = await study(subject)
  const standing = found?.hunks?.filter(({ place }) => place) ?? []
  if (found && standing.length > 0 && standing.every(({ kept }) => kept))
    subject.session.append('changes/kept', { marks: found.chain.map(markOf) })
}

async function study(subject: Subject): Promise<Study | undefined> {
  const { checkpoints, session, workspace, path, turn } = subject
  const chain = chainsOf(checkpoints.changes(session), turn).get(path)
  if (!chain) return undefined
  const { comparison, bytes } = await compare(subject, chain[0]!.before, chain.at(-1)!.after)
  if (
    comparison.kind !== 'text' ||
    comparison.before === undefined ||
    comparison.after === undefined ||
    chain[0]!.undone
  )
    return { chain, comparison, hunks: [] }

  const before = { bytes: bytes!, lines: linesOf(comparison.before) }
  const after = linesOf(comparison.after)
  const current = await readCurrent(workspace, path)
  const hunks = hunksOf(path, before.lines, after)
  if (!hunks || hunks.length > MAX_HUNKS) return { chain, comparison, before, current }

  const kept = keptMarks(session)
  // What was kept with the whole file stays kept when a later turn changes other lines.
  const lastKept = chain.findLast((step) => kept.has(markOf(step)))
  const earlier = lastKept && (await compare(subject, undefined, lastKept.after)).comparison
  if (earlier?.kind === 'text')
    for (const { id } of hunksOf(path, before.lines, linesOf(earlier.after ?? '')) ?? []) kept.add(id)
  const locate = current && createLocator(after, current.lines)
  const placed = hunks.map((hunk) => ({ ...hunk, place: locate?.(hunk.after), kept: kept.has(hunk.id) }))
  return { chain, comparison, before, current, hunks: placed }
}

/** `bytes` are those of the older version. */
async function compare(
  { checkpoints, workspace, path }: Subject,
  ...states: [before: FileState | undefined, after: FileState | undefined]
): Promise<{ comparison: FileComparison; bytes?: Uint8Array }> {
  if (states.some((state) => state && state.kind !== 'file')) return { comparison: { kind: 'special' } }
  try {
    const [before, after] = await Promise.all(
      states.map(blobOf).map(async (blob) => (blob ? checkpoints.content(blob) : undefined)),
    )
    return { comparison: await compareVersions(workspace.fs, path, [before, after]), bytes: before }
  } catch (error) {
    if (codeOf(error) === 'CHECKPOINT_PRUNED') return { comparison: { kind: 'pruned' } }
    throw error
  }
}

/** Nothing unless a text file of a size to compare is there. A link that has taken its place is not followed. */
async function readCurrent({ fs, root }: Workspace, path: string): Promise<Study['current']> {
  const target = await fs.resolve(path.replace(/^~/, './~'), { cwd: root })
  const stat = target.targetKey === target.requestedPath ? await fs.stat(target) : undefined
  if (stat?.type !== 'file' || stat.size > MAX_COMPARED_BYTES) return undefined
  const bytes = await fs.readBytes(target)
  const read = await compareVersions(fs, path, [undefined, bytes])
  if (read.kind !== 'text') return undefined
  const version = createHash('sha256').update(bytes).digest('hex')
  return { bytes, lines: linesOf(read.after!), target, version, stamp: stat.version }
}

function blobOf(state: FileState | undefined): string | undefined {
  return state && 'blob' in state ? state.blob : undefined
}
