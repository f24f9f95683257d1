import { randomUUID } from 'node:crypto'
import { dirname } from 'node:path'
import {
  type Agent,
  codeOf,
  createPluginMessage,
  type FileState,
  messageOf,
  type RevertOutcome,
  type RevertRequest,
} from '#sdk'
import { resolve } from '#sdk/node/paths'
import { byDepth, type Order } from './by-depth.ts'
import { restoreDatabase } from './databases.ts'
import type { Disk } from './disk.ts'
import { stepsOf } from './ledger.ts'
import { type Move, type Plan, planRevert } from './plan.ts'
import { blobOf, type Difference, foldersAbove, isGitObject, same, unitOf } from './states.ts'
import type { Store } from './store.ts'

const MAX_NAMED_TO_MODEL = 50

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
    const plan = await planRevert(disk, agent, request)
    if (request.dryRun) return outcomeOf(plan, new Map())
    const errors = await perform(disk, plan.moves)
    differences = plan.moves.map(({ absolute, current, displaced, target }) => ({
      path: absolute,
      before: displaced?.state ?? current,
      after: target,
    }))

    // A repository or a database counts as done only as a whole, so that the next attempt judges it as this one did.
    const broken = new Set(
      [...errors].flatMap(([move, error]) => (isLeftInPlace(error) ? [] : (move.repository ?? move.database ?? []))),
    )
    const files = plan.moves
      .filter(({ isExtra }) => !isExtra)
      .filter((move) => !broken.has(unitOf(move)) && (move.repository ?? !errors.has(move)))
      .map(({ path, from, displaced }) => ({ path, from, displaced }))
    const { direction, since } = request
    const chosen = [...(request.keep ?? []), ...(request.declined ?? [])]
    const kept = chosen.length > 0 ? chosen : undefined
    if (files.length > 0 || kept || request.turn !== undefined)
      agent.session.append('checkpoint/revert', {
        direction,
        turn: request.turn,
        since,
        alone: request.paths && true,
        files,
        kept,
      })
    const outcome = outcomeOf(plan, errors)
    const partly = plan.moves.filter(({ from, isExtra }) => from ?? isExtra).map(unitOf)
    const changed = [...new Set([...outcome.reverted, ...partly])]
    if (changed.length > 0) tellModel(agent, request, changed)
    store.touch(id)
    return outcome
  } finally {
    store.end(id, differences)
  }
}

function isLeftInPlace(error: unknown): boolean {
  return codeOf(error) === 'FS_NOT_EMPTY'
}

/** A repository is named once, and a folder only if nothing in it is. */
function outcomeOf({ moves, conflicts, failures }: Plan, errors: Map<Move, unknown>): RevertOutcome {
  const implied = foldersAbove([...moves, ...conflicts, ...failures].map(({ path }) => path))
  const isListed = ({ path, current, target }: Move): boolean =>
    !implied.has(path) || Boolean(blobOf(current) ?? blobOf(target))
  const failed = new Map(failures.map((failure) => [failure.path, failure]))
  for (const [move, error] of errors)
    if (!isLeftInPlace(error) || (isListed(move) && !move.repository))
      failed.set(unitOf(move), { path: unitOf(move), message: messageOf(error) })
  const open = new Set([...failed.keys(), ...conflicts.map(({ path }) => path)])
  const isShown = (move: Move): boolean =>
    !errors.has(move) && isListed(move) && !(isGitObject(move) && same(move.current, move.target))
  return {
    reverted: [...new Set(moves.filter(isShown).map(unitOf))].filter((path) => !open.has(path)),
    conflicts,
    failures: [...failed.values()],
  }
}

/** Clears from the leaves up, then builds from the top down. One file's failure does not stop the rest. */
async function perform(disk: Disk, moves: Move[]): Promise<Map<Move, unknown>> {
  const errors = new Map<Move, unknown>()
  const differs = ({ current, target }: Move): boolean => !same(current, target)
  const databases = moves.filter(({ path, database, target }) => path === database && target?.kind === 'file')
  const needed = moves.filter((move) => differs(move) && !databases.some(({ path }) => path === move.database))
  const attempt = (some: Move[], order: Order, work: (move: Move) => Promise<void>): Promise<void> =>
    byDepth(
      some.filter((move) => !errors.has(move)),
      order,
      (move) => work(move).catch((error: unknown) => errors.set(move, error)),
    )
  const withMode = (state?: FileState): boolean => state?.kind === 'folder' && state.mode !== undefined

  // A folder is open to its owner for as long as its content is worked on.
  await attempt(
    needed.filter(({ current }) => withMode(current)),
    'downwards',
    ({ absolute, current }) => disk.setMode(disk.at(absolute), current!.mode! | 0o700),
  )
  const folders = [...new Set(moves.map(({ absolute }) => dirname(absolute)))].map((absolute) => ({ absolute }))
  await byDepth(folders, 'downwards', ({ absolute }) => disk.sweep(absolute).catch(() => {}))
  await attempt(needed, 'upwards', ({ absolute, current, target }) => disk.clear(absolute, current, target))

  const wanted = needed.filter(({ target }) => target)
  const files = wanted.filter(({ target }) => target!.kind === 'file')
  // Objects come before the refs that need them.
  for (const some of [
    wanted.filter(({ target }) => target!.kind !== 'file'),
    files.filter(isGitObject),
    files.filter((move) => !isGitObject(move)),
  ])
    await attempt(some, 'downwards', ({ absolute, current, target }) => disk.put(absolute, current, target!))
  await attempt(databases, 'downwards', async (main) => {
    const own = moves.filter(({ database }) => database === main.path)
    if (own.some(differs)) await restoreDatabase(disk, main, own)
  })
  await attempt(
    wanted.filter(({ target }) => withMode(target)),
    'upwards',
    ({ absolute, target }) => disk.setMode(disk.at(absolute), target!.mode!),
  )
  return errors
}

function tellModel(agent: Agent, { direction }: RevertRequest, paths: string[]): void {
  const more = paths.length > MAX_NAMED_TO_MODEL ? ` and ${paths.length - MAX_NAMED_TO_MODEL} more` : ''
  const what = direction === 'undo' ? 'undid your changes to' : 'restored your undone changes to'
  const names = JSON.stringify(paths.slice(0, MAX_NAMED_TO_MODEL))
  const git = paths.some((path) => path.endsWith('.git')) ? ' That includes commits, branches and the index.' : ''
  const content = `The user ${what} these files: ${names}${more}.${git} Read them again before relying on them.`
  agent.inject(createPluginMessage('checkpoints', content))
}
