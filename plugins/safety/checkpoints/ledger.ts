// What the log says of a session's changes.
import {
  type ChangeSelection,
  type CheckpointGap,
  type Displaced,
  type FileChange,
  type FileState,
  type FileVersion,
  isExpectedGap,
  type RevertRequest,
  type Session,
  type SessionEvent,
  type SessionEventMap,
  type Standing,
  type TurnChanges,
} from '#sdk'
import { foldTypes } from '#sdk/shared'
import { foldersAbove, isDatabaseIndex, isGitObject, same, unitOf } from './states.ts'

const CHANGES_PER_EVENT = 200
const MAX_GAPS_PER_CALL = 50

interface Entry extends FileChange, Standing {
  turn: number
  seq: number
  /** Changes with the same number were made together. */
  order: number
  /** By the last revert of this change. */
  displaced?: Displaced
}

/** One path's part in a revert. */
export interface Step {
  path: string
  /** What is there, unless someone else has changed it. */
  expected?: FileState
  target?: FileState
  repository?: string
  database?: string
  output?: string
  /** The first content that it had on the way to the target. */
  spare?: FileState
  /** `broken`: someone else changed it between two of the agent's changes. */
  doubt?: { contested: boolean; unsure: boolean; broken: boolean }
  /** How to take back only what the agent did after that. */
  recent?: { from: number; target?: FileState }
}

export function logChanges(session: Session, record: SessionEventMap['checkpoint/changes']): void {
  const changes = [...record.changes]
  const gaps = record.gaps
    .toSorted((a, b) => Number(isExpectedGap(a)) - Number(isExpectedGap(b)))
    .slice(0, MAX_GAPS_PER_CALL)
  while (changes.length > 0 || gaps.length > 0) {
    session.append('checkpoint/changes', {
      ...record,
      changes: changes.splice(0, CHANGES_PER_EVENT),
      gaps: gaps.splice(0),
    })
  }
}

/** Logs what an earlier attempt for the same call, which began at `started`, did not. */
export function logLateChanges(session: Session, record: SessionEventMap['checkpoint/changes'], started: number): void {
  const earlier = session
    .ofType('checkpoint/changes')
    .flatMap(({ data, time }) => (data.callId === record.callId && time >= started ? data : []))
  const logged = new Set(earlier.flatMap(({ changes }) => changes.map(({ path }) => path)))
  // Even an empty record says that the call is no longer pending.
  if (earlier.length > 0) session.append('checkpoint/changes', { ...record, changes: [], gaps: [] })
  logChanges(session, { ...record, changes: record.changes.filter(({ path }) => !logged.has(path)) })
}

export function changesByTurn(session: Session): TurnChanges[] {
  const { entries, gaps, undoneAt } = fold(session)
  const byTurn = Map.groupBy(entries, ({ turn }) => turn)
  return [...gaps]
    .flatMap(([turn, turnGaps]) => {
      const own = byTurn.get(turn) ?? []
      const [files, repositories] = [netChanges(own), repositoriesAmong(own)]
      if (files.length + repositories.length + turnGaps.size === 0) return []
      return [{ turn, files, repositories, gaps: [...turnGaps.values()], undoneAt: undoneAt.get(turn) }]
    })
    .sort((a, b) => a.turn - b.turn)
}

export function changedPaths(session: Session, selection: ChangeSelection): string[] {
  const entries = [...select(fold(session).entries, { ...selection, direction: 'undo' }).values()].flat()
  return [...netChanges(entries), ...repositoriesAmong(entries)].map(({ path }) => path)
}

export function lastChangeOf(session: Session, path: string): Entry | undefined {
  return fold(session).entries.findLast((entry) => entry.path === path && !entry.undone)
}

export function versionsIn(session: Session): FileVersion[] {
  return foldTypes<FileVersion[]>(session, ['checkpoint/versions'], {
    onCopy: 'reset-on-import',
    init: () => [],
    apply: (all, { type, data }) => (type === 'checkpoint/versions' ? [...all, ...data.versions] : all),
  })
}

export function stepsOf(session: Session, request: RevertRequest): Step[] {
  const isUndo = request.direction === 'undo'
  const chains = [...select(fold(session).entries, request).values()]
  const groupOf = (chain: Entry[]): string => unitOf(chain[0]!)
  const lastBreaks = new Map<string, number>()
  const telling = chains.filter(([first]) => !isGitObject(first!) && !isDatabaseIndex(first!))
  const changed = new Set(telling.filter((chain) => !same(chain[0]!.before, chain.at(-1)!.after)).map(groupOf))
  for (const chain of isUndo ? telling.filter(([first]) => !first!.displaced) : []) {
    const order = afterLastBreak(chain)?.order
    if (order) lastBreaks.set(groupOf(chain), Math.max(order, lastBreaks.get(groupOf(chain)) ?? 0))
  }

  return chains.flatMap((chain): Step[] => {
    const [first, last] = [chain[0]!, chain.at(-1)!]
    const from = lastBreaks.get(groupOf(chain))
    const isChanged = first.database ? changed.has(first.database) : !same(first.before, last.after)
    if (!isChanged && !from) return []
    const [expected, target] = isUndo ? [last.after, first.before] : [first.before, last.after]
    const { displaced } = isUndo ? first : last
    const resumed = from ? chain.find(({ order }) => order >= from) : undefined
    const doubt = {
      contested: chain.some(({ contested }) => contested),
      unsure: chain.some(({ unsure }) => unsure),
      broken: Boolean(from),
    }
    return [
      {
        path: first.path,
        repository: first.repository,
        database: first.database,
        output: chain.every(({ output }) => output) ? first.output : undefined,
        expected: displaced?.merged ?? expected,
        target: displaced ? displaced.state : target,
        spare: isUndo ? chain.find(({ before }) => before)?.before : target,
        doubt: isUndo && !displaced ? doubt : undefined,
        recent: resumed && { from: resumed.order, target: resumed.before },
      },
    ]
  })
}

/** A break in the chain is a change that someone else made between two of the agent's. */
function afterLastBreak(chain: Entry[]): Entry | undefined {
  return chain.findLast(({ before }, index) => index > 0 && !same(chain[index - 1]!.after, before))
}

function standingOf(parts: Standing[]): Standing {
  const open = parts.filter(({ undone }) => !undone)
  if (open.length === 0) return { undone: true, ...(parts.every(({ rejected }) => rejected) && { rejected: true }) }
  return { undone: false, ...(open.every(({ kept }) => kept) && { kept: true }) }
}

function netChangesByPath(entries: Entry[]): TurnChanges['files'] {
  return [...Map.groupBy(entries, ({ path }) => path)]
    .map(([path, chain]) => {
      const [{ before }, { after }, resumed] = [chain[0]!, chain.at(-1)!, afterLastBreak(chain)]
      return {
        path,
        // The agent may have ended where it began by destroying what someone else wrote in between.
        before: resumed && same(before, after) ? resumed.before : before,
        after,
        contested: Boolean(resumed) || chain.some(({ contested }) => contested) || undefined,
        ...standingOf(chain),
      }
    })
    .filter(({ before, after }) => !same(before, after))
}

function netChanges(entries: Entry[]): TurnChanges['files'] {
  const files = [
    ...netChangesByPath(entries.filter(({ repository, database, output }) => !(repository ?? database ?? output))),
    ...databasesAmong(entries),
    ...outputsAmong(entries),
  ]
  const implied = foldersAbove([...files.map(({ path }) => path), ...entries.flatMap((each) => each.repository ?? [])])
  return files
    .filter(({ path, before, after }) => !implied.has(path) || (before && after))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
}

/** A database is listed once, as its main file. */
function databasesAmong(entries: Entry[]): TurnChanges['files'] {
  const inside = entries.filter((entry) => entry.database && !isDatabaseIndex(entry))
  return [...Map.groupBy(inside, unitOf)].flatMap(([path, own]) => {
    const [changed] = netChangesByPath(own)
    const main = own.filter((entry) => entry.path === path)
    return changed ? [{ ...changed, path, before: main[0]?.before, after: main.at(-1)?.after }] : []
  })
}

/** A folder of build output is listed once. */
function outputsAmong(entries: Entry[]): TurnChanges['files'] {
  const inside = entries.filter(({ output }) => output)
  return [...Map.groupBy(inside, ({ output }) => output!)].flatMap(([path, own]) => {
    const files = netChangesByPath(own)
    const folder = { kind: 'folder' } as const
    const { before, after } = files.find((file) => file.path === path) ?? { before: folder, after: folder }
    return files.length > 0 ? [{ path, before, after, ...standingOf(files) }] : []
  })
}

/** An object that was only added changes nothing that anyone sees. */
function repositoriesAmong(entries: Entry[]): TurnChanges['repositories'] {
  const inside = entries.filter((entry) => entry.repository && (entry.before || !isGitObject(entry)))
  return [...Map.groupBy(inside, ({ repository }) => repository!)].flatMap(([path, own]) => {
    const files = netChangesByPath(own)
    return files.length > 0 ? [{ path, ...standingOf(files) }] : []
  })
}

/** The changes that a revert would act on, by path. */
function select(
  entries: Entry[],
  request: ChangeSelection & Pick<RevertRequest, 'direction'> & { alone?: true },
): Map<string, Entry[]> {
  const { direction, turn, since = 0 } = request
  const paths = request.paths && new Set([...request.paths, ...foldersAbove(request.paths)])
  const chosen = entries.filter(
    (entry) =>
      entry.undone === (direction === 'redo') &&
      entry.seq > since &&
      (turn === undefined || entry.turn === turn) &&
      (!paths || paths.has(unitOf(entry)) || (entry.output && request.paths!.includes(entry.output))),
  )
  // What was rejected comes back only by name, or when nothing else is left to redo.
  const others = paths || request.alone ? [] : chosen.filter(({ rejected }) => !rejected)
  return Map.groupBy(others.length > 0 ? others : chosen, ({ path }) => path)
}

interface Ledger {
  entries: Entry[]
  gaps: Map<number, Map<string, CheckpointGap>>
  undoneAt: Map<number, number>
  /** The latest run of events that one call logged. */
  call: { id: string; first: number; last: number }
}

function fold(session: Session): Ledger {
  return foldTypes<Ledger>(session, ['checkpoint/changes', 'checkpoint/revert'], {
    onCopy: 'reset-on-import',
    init: () => ({ entries: [], gaps: new Map(), undoneAt: new Map(), call: { id: '', first: 0, last: -1 } }),
    apply: enter,
  })
}

function enter(ledger: Ledger, { type, data, seq }: SessionEvent): Ledger {
  const { entries, gaps, undoneAt, call } = ledger
  if (type === 'checkpoint/changes') {
    const goesOn = data.callId === call.id && seq === call.last + 1 && data.gaps.length === 0
    Object.assign(call, { id: data.callId, first: goesOn ? call.first : seq, last: seq })
    for (const change of data.changes) {
      const order = 2 * call.first + (change.earlier ? 0 : 1)
      entries.push({ ...change, turn: data.turn, seq, order, undone: false })
    }
    const known = gaps.get(data.turn) ?? new Map<string, CheckpointGap>()
    known.delete(data.callId)
    for (const gap of data.gaps)
      known.set(gap.reason === 'pending' ? data.callId : JSON.stringify({ ...gap, isNew: undefined }), gap)
    gaps.set(data.turn, known)
  } else if (type === 'checkpoint/revert') {
    const chains = select(entries, data)
    const undone = data.direction === 'undo'
    const turns = new Set(data.turn === undefined ? [] : [data.turn])
    for (const { path, displaced, from = 0 } of data.files) {
      const chain = (chains.get(path) ?? []).filter(({ order }) => order >= from)
      const farEnd = chain.at(undone ? -1 : 0)
      for (const entry of chain) {
        Object.assign(entry, {
          undone,
          rejected: undone ? data.alone : undefined,
          displaced: entry === farEnd ? displaced : undefined,
        })
        turns.add(entry.turn)
      }
    }
    const kept = new Set(undone ? data.kept : [])
    for (const entry of [...chains.values()].flat())
      if (kept.has(unitOf(entry)) || (entry.output && kept.has(entry.output)))
        Object.assign(entry, entry.undone ? {} : { contested: true, kept: true })
    for (const turn of turns) {
      if (undone) undoneAt.set(turn, seq)
      else undoneAt.delete(turn)
    }
  }
  return ledger
}
