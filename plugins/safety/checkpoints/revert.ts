import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'
import {
  type Agent,
  codeOf,
  type Conflict,
  createUserMessage,
  type FileState,
  messageOf,
  type RevertOutcome,
  type RevertRequest,
} from '#sdk'
import { pruned } from './blobs.ts'
import type { Disk } from './disk.ts'
import { stepsOf } from './ledger.ts'
import { blobOf, type Difference, foldersAbove, same } from './states.ts'
import type { Store } from './store.ts'

const MAX_NAMED_TO_MODEL = 50

interface Move {
  path: string
  absolute: string
  current?: FileState
  target?: FileState
  /** It overwrites someone else's version. */
  forced: boolean
}

type Plan = Pick<RevertOutcome, 'conflicts' | 'failures'> & { moves: Move[] }

export async function planRevert(disk: Disk, agent: Agent, request: RevertRequest): Promise<Plan> {
  const plan: Plan = { moves: [], conflicts: [], failures: [] }
  const overwrite = new Map(request.overwrite?.map(({ path, current }) => [path, current]))
  const steps = stepsOf(agent.session, request).sort((a, b) => (a.path < b.path ? -1 : 1))
  if (steps.some(({ target }) => blobOf(target) && !disk.blobs.has(blobOf(target)!))) throw pruned()

  for (const { path, expected, target, contested } of steps) {
    const absolute = resolve(disk.workspace.root, path)
    const current = await disk.look(absolute)
    if (current?.kind === 'uncovered') {
      plan.failures.push({ path, message: `Its present version cannot be saved first (${current.reason}).` })
      continue
    }
    // Making a folder, or removing an empty one, loses nobody's work.
    const harmless = same(current, target) || [current, target].every((state) => !blobOf(state))
    const cause: Conflict['cause'] | false = !harmless && (same(current, expected) ? contested && 'during' : 'since')
    if (cause && !(overwrite.has(path) && same(overwrite.get(path), current))) {
      plan.conflicts.push({ path, cause, current, target })
    } else plan.moves.push({ path, absolute, current, target, forced: cause === 'since' })
  }
  return plan
}

/** A revert that is cut off can be run again: a file that already is as it should be counts as done. */
export async function revert(
  store: Store,
  disk: Disk,
  agent: Agent,
  request: RevertRequest,
  turn: number,
): Promise<RevertOutcome> {
  const { address, root } = disk.workspace
  const named = stepsOf(agent.session, request).map(({ path }) => resolve(root, path))
  const id = store.begin({
    session: agent.id,
    turn: request.turn ?? turn,
    callId: randomUUID(),
    root: address,
    scans: false,
    named,
  })
  let differences: Difference[] = []
  try {
    const { moves, conflicts, failures } = await planRevert(disk, agent, request)
    const errors = await perform(disk, moves)
    const done = moves.filter((move) => !errors.has(move))
    differences = moves.map(({ absolute, current, target }) => ({ path: absolute, before: current, after: target }))

    const implied = foldersAbove([...moves, ...conflicts, ...failures].map(({ path }) => path))
    const listed = ({ path, current, target }: Move): boolean =>
      !implied.has(path) || Boolean(blobOf(current) ?? blobOf(target))
    for (const [move, error] of errors) {
      if (listed(move) || codeOf(error) !== 'FS_NOT_EMPTY')
        failures.push({ path: move.path, message: messageOf(error) })
    }
    const reverted = done.filter(listed).map(({ path }) => path)
    if (done.length > 0) {
      const files = done.map(({ path, current, forced }) => ({
        path,
        displaced: forced ? { state: current } : undefined,
      }))
      agent.session.append('checkpoint/revert', {
        direction: request.direction,
        turn: request.turn,
        since: request.since,
        files,
      })
    }
    if (reverted.length > 0) tellModel(agent, request, reverted)
    store.touch(id)
    return { reverted, conflicts, failures }
  } finally {
    store.end(id, differences)
  }
}

/** Clears from the leaves up, then builds from the top down. One file's failure does not stop the rest. */
async function perform(disk: Disk, moves: Move[]): Promise<Map<Move, unknown>> {
  const errors = new Map<Move, unknown>()
  const needed = moves.filter(({ current, target }) => !same(current, target))
  for (const move of needed.toReversed()) {
    await disk.clear(move.absolute, move.current, move.target).catch((error: unknown) => errors.set(move, error))
  }
  for (const move of needed) {
    if (!move.target || errors.has(move)) continue
    await disk.put(move.absolute, move.current, move.target).catch((error: unknown) => errors.set(move, error))
  }
  return errors
}

function tellModel(agent: Agent, { direction }: RevertRequest, paths: string[]): void {
  const more = paths.length > MAX_NAMED_TO_MODEL ? ` and ${paths.length - MAX_NAMED_TO_MODEL} more` : ''
  const what = direction === 'undo' ? 'undid your changes to' : 'restored your undone changes to'
  const names = JSON.stringify(paths.slice(0, MAX_NAMED_TO_MODEL))
  const content = `The user ${what} these files: ${names}${more}. Read them again before relying on them.`
  agent.inject(createUserMessage({ content, source: { kind: 'plugin', plugin: 'checkpoints' } }))
}
