// One file under review: its hunks, and keeping or reverting one of them.
import { createHash } from 'node:crypto'
import {
  type Agent,
  BridleError,
  type Checkpoints,
  codeOf,
  createPluginMessage,
  type FileState,
  type FsTarget,
  type Session,
  type Workspace,
} from '#sdk'
import { clip, compareVersions, type FileComparison, MAX_COMPARED_BYTES } from '#sdk/shared'
import { createLocator, type Hunk, hunksOf, linesOf, type Span, spliceLines } from './hunks.ts'
import { chainsOf, type ChangedFile, describe, keptMarks, markOf, revertedHunksOf, type Step } from './listing.ts'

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
    changedSince: Boolean(found.before) && !(await holds(subject.checkpoints, current, chain.at(-1)!.after)),
    hunks: hunks?.map(({ id, after, place, kept }) => ({
      id,
      line: after[0] + 1,
      state: place ? (kept || file.state === 'kept' ? 'kept' : 'open') : 'gone',
    })),
  }
}

/** Whether some of the agent's lines are no longer in the file as it left them. */
export async function isOverwritten(subject: Subject): Promise<boolean> {
  const { comparison, hunks } = (await study(subject)) ?? {}
  if (comparison?.kind !== 'text') return false
  if (hunks?.length) return hunks.some(({ place }) => !place)
  return (await readCurrent(subject.workspace, subject.path))?.lines.join('') !== comparison.after
}

export async function keepHunk(subject: Subject, id: string): Promise<void> {
  subject.session.append('changes/kept', { marks: [id] })
  await keepIfDecided(subject)
}

export async function revertHunk(subject: Subject, agent: Agent, id: string, version: string): Promise<void> {
  const { checkpoints, session, path } = subject
  const { chain, before, current, hunks } = (await study(subject)) ?? {}
  const hunk = hunks?.find((each) => each.id === id)
  if (!before || current?.version !== version || !hunk?.place) throw stale(path)

  const blobs = await replaceLines(subject, agent, current, hunk.place, before, hunk.before)
  const line = hunk.place[0] + 1
  if (blobs.before && blobs.after)
    session.append('changes/hunk-reverted', { path, line, before: blobs.before, after: blobs.after })

  const quote = ({ lines }: Text, span: Span): string =>
    JSON.stringify(clip(lines.slice(...span).join(''), MAX_QUOTED_CHARS))
  const original = blobOf(chain?.[0]?.before)
  const isPrivate = !original || (await checkpoints.isPrivate(original))
  const what = isPrivate ? '' : `: your ${quote(current, hunk.place)} is ${quote(before, hunk.before)} again`
  const note = `The user reverted one of your changes to ${JSON.stringify(path)}, at line ${line}${what}. Read the file again before relying on it.`
  agent.inject(createPluginMessage('changes', note))
  const kept = hunks!.filter((each) => each.kept && each !== hunk).map((each) => each.id)
  // They may have been kept through the file's mark, which named the content that has just changed.
  if (kept.length > 0) session.append('changes/kept', { marks: kept })
  await keepIfDecided(subject)
}

/** Takes back the revert of a hunk, also after other lines have changed. */
export async function restoreHunk(subject: Subject, agent: Agent, seq: number): Promise<void> {
  const { checkpoints, session, workspace, path } = subject
  const reverted = revertedHunksOf(session, path).find((each) => each.seq === seq)
  if (!reverted) throw stale(path)
  async function textOf(blob: string): Promise<Text> {
    const bytes = await checkpoints.content(blob)
    return { bytes, lines: linesOf(await workspace.fs.decodeText(bytes, path)) }
  }
  const [wanted, left, current] = [
    await textOf(reverted.before),
    await textOf(reverted.after),
    await readCurrent(workspace, path),
  ]
  const hunks = hunksOf(path, wanted.lines, left.lines)
  const [first, last] = [hunks?.[0], hunks?.at(-1)]
  const place = current && first && last && createLocator(left.lines, current.lines)?.([first.after[0], last.after[1]])
  if (!place) throw new BridleError('HUNK_GONE', `Those lines of ${path} have changed since, so they were left alone.`)

  await replaceLines(subject, agent, current, place, wanted, [first.before[0], last.before[1]])
  session.append('changes/hunk-restored', { seq })
  const note = `The user restored your change to ${JSON.stringify(path)}, at line ${place[0] + 1}. Read the file again before relying on it.`
  agent.inject(createPluginMessage('changes', note))
}

function stale(path: string): BridleError {
  return new BridleError('FS_STALE', `${path} has changed since it was shown. Look at it again, then retry.`)
}

async function replaceLines(
  { checkpoints, session, workspace: { fs }, path }: Subject,
  agent: Agent,
  current: NonNullable<Study['current']>,
  place: Span,
  source: Text,
  span: Span,
): ReturnType<Checkpoints['amend']> {
  const bytes = spliceLines(current.bytes, place, source.bytes, span)
  const expected = current.lines.toSpliced(place[0], place[1] - place[0], source.lines.slice(...span).join('')).join('')
  if ((await fs.decodeText(bytes, path).catch(() => undefined)) !== expected)
    throw new BridleError('FS_ENCODING', `The encoding of ${path} has changed too. Revert the whole file instead.`)

  // While the file holds the agent's work alone, this becomes part of that work, and undoing the rest meets no
  // conflict. Once someone else has edited it, that would pass their edit off as the agent's.
  const last = checkpoints.lastChangeOf(session, path)
  const isAgents = last && (await holds(checkpoints, current, last.after))
  return checkpoints.amend(agent, isAgents ? last.turn : undefined, current.target, async () => {
    if ((await fs.stat(current.target))?.version !== current.stamp) throw stale(path)
    await fs.writeBytes(current.target, bytes)
  })
}

async function holds(
  checkpoints: Checkpoints,
  current: Text | undefined,
  state: FileState | undefined,
): Promise<boolean> {
  const blob = blobOf(state)
  const bytes = blob && (await checkpoints.content(blob).catch(() => undefined))
  return Boolean(current && bytes && Buffer.compare(bytes, current.bytes) === 0)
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
