// What the log says of a session's changes.
import type {
  ChangeSelection,
  CheckpointGap,
  FileChange,
  FileState,
  RevertRequest,
  Session,
  SessionEvent,
  SessionEventMap,
  TurnChanges,
} from '#sdk'
import { foldersAbove, same } from './states.ts'

const CHANGES_PER_EVENT = 200
const MAX_GAPS_PER_CALL = 50

interface Entry extends FileChange {
  turn: number
  seq: number
  undone: boolean
  /** Someone else's version, which the last revert of this change overwrote. */
  displaced?: { state?: FileState }
}

/** One path's part in a revert. */
export interface Step {
  path: string
  /** What is there, unless someone else has changed it. */
  expected?: FileState
  target?: FileState
  contested: boolean
}

export function logChanges(session: Session, record: SessionEventMap['checkpoint/changes']): void {
  const changes = [...record.changes]
  const gaps = record.gaps.toSorted((a, b) => Number(isExpected(a)) - Number(isExpected(b))).slice(0, MAX_GAPS_PER_CALL)
  while (changes.length > 0 || gaps.length > 0) {
    session.append('checkpoint/changes', {
      ...record,
      changes: changes.splice(0, CHANGES_PER_EVENT),
      gaps: gaps.splice(0),
    })
  }
}

/** Builds and test runs change ignored files all the time, and nobody expects those back. */
export function isExpected({ reason }: CheckpointGap): boolean {
  return reason === 'ignored'
}

export function changesByTurn({ events }: Session): TurnChanges[] {
  const { entries, gaps } = fold(events)
  const byTurn = Map.groupBy(entries, ({ turn }) => turn)
  return [...gaps].flatMap(([turn, turnGaps]) => {
    const files = netChanges(byTurn.get(turn) ?? [])
    return files.length > 0 || turnGaps.size > 0 ? [{ turn, files, gaps: [...turnGaps.values()] }] : []
  })
}

export function changedPaths({ events }: Session, selection: ChangeSelection): string[] {
  const chains = select(fold(events).entries, { ...selection, direction: 'undo' })
  return netChanges([...chains.values()].flat()).map(({ path }) => path)
}

export function stepsOf({ events }: Session, request: RevertRequest): Step[] {
  return [...select(fold(events).entries, request)].flatMap(([path, chain]): Step[] => {
    const [first, last] = [chain[0]!, chain.at(-1)!]
    if (same(first.before, last.after)) return []
    const [expected, target] = request.direction === 'undo' ? [last.after, first.before] : [first.before, last.after]
    const { displaced } = request.direction === 'undo' ? first : last
    const contested = request.direction === 'undo' && !displaced && isContested(chain)
    return [{ path, expected, target: displaced ? displaced.state : target, contested }]
  })
}

/** A break in the chain is a change that someone else made between two calls. */
function isContested(chain: Entry[]): boolean {
  return chain.some(
    ({ contested, before }, index) => contested || (index > 0 && !same(chain[index - 1]!.after, before)),
  )
}

function netChanges(entries: Entry[]): TurnChanges['files'] {
  const files = [...Map.groupBy(entries, ({ path }) => path)]
    .map(([path, chain]) => ({
      path,
      before: chain[0]!.before,
      after: chain.at(-1)!.after,
      contested: isContested(chain) || undefined,
      undone: chain.every(({ undone }) => undone),
    }))
    .filter(({ before, after }) => !same(before, after))
  const implied = foldersAbove(files.map(({ path }) => path))
  return files
    .filter(({ path, before, after }) => !implied.has(path) || (before && after))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
}

/** The changes that a revert would act on, by path. */
function select(entries: Entry[], request: ChangeSelection & Pick<RevertRequest, 'direction'>): Map<string, Entry[]> {
  const { direction, turn, since = 0 } = request
  const paths = request.paths && new Set([...request.paths, ...foldersAbove(request.paths)])
  const chosen = entries.filter(
    (entry) =>
      entry.undone === (direction === 'redo') &&
      entry.seq > since &&
      (turn === undefined || entry.turn === turn) &&
      (!paths || paths.has(entry.path)),
  )
  return Map.groupBy(chosen, ({ path }) => path)
}

function fold(events: readonly SessionEvent[]): { entries: Entry[]; gaps: Map<number, Map<string, CheckpointGap>> } {
  const entries: Entry[] = []
  const gaps = new Map<number, Map<string, CheckpointGap>>()
  const imported = events.findLastIndex(({ type }) => type === 'session/imported')
  for (const { type, data, seq } of events.slice(imported + 1)) {
    if (type === 'checkpoint/changes') {
      entries.push(...data.changes.map((change) => ({ ...change, turn: data.turn, seq, undone: false })))
      const known = gaps.get(data.turn) ?? new Map<string, CheckpointGap>()
      for (const gap of data.gaps) known.set(JSON.stringify(gap), gap)
      gaps.set(data.turn, known)
    } else if (type === 'checkpoint/revert') {
      const chains = select(entries, data)
      for (const { path, displaced } of data.files) {
        const chain = chains.get(path) ?? []
        const undone = data.direction === 'undo'
        const farEnd = chain.at(undone ? -1 : 0)
        for (const entry of chain) Object.assign(entry, { undone, displaced: entry === farEnd ? displaced : undefined })
      }
    }
  }
  return { entries, gaps }
}
