import {
  type Agent,
  BridleError,
  type CheckpointGap,
  type Checkpoints,
  type Conflict,
  type Context,
  type RevertRequest,
  type TurnChanges,
  UsageError,
} from '#sdk'
import { forStdout, note, print } from '#sdk/front-end'
import { EXIT, type ExitCode } from './exit-codes.ts'
import { askAboutUncertain } from './undo-prompt.ts'
import { withKernel } from './with-kernel.ts'
import { atTerminal } from './ask-line.ts'

interface Options {
  dryRun?: boolean
  turn?: string
  keep?: string[]
  yes?: boolean
  overwrite?: boolean
}

const WHY_UNCOVERED = {
  ignored: 'it is ignored, and taken for dependencies or build output',
  'too-large': 'it is too large',
  denied: 'policy.yaml forbids reading it',
  unreadable: 'it could not be read',
}

const WHY_LEFT: Record<Exclude<Conflict['cause'], 'unsure'>, string> = {
  since: 'was left alone, because it has changed since the turn',
  during: 'was left alone, because someone else may have changed it during the turn',
  between: 'goes back only to what someone else made of it during the turn',
}

function describeGap(gap: CheckpointGap): string {
  if ('path' in gap) return `${gap.path}, because ${WHY_UNCOVERED[gap.reason]}.`
  if ('message' in gap) return `a call whose checkpoint failed. ${gap.message}`
  return 'what commands changed, because the workspace is too large.'
}

function isUnsure({ cause }: Conflict): boolean {
  return cause === 'unsure'
}

export function checkpointsOf(ctx: Context): Checkpoints {
  const checkpoints = ctx.get('checkpoints')
  if (!checkpoints) throw new BridleError('NO_CHECKPOINTS', 'The checkpoints plugin is off, so nothing can be undone.')
  return checkpoints
}

export function undo(id: string, options: Options): Promise<ExitCode> {
  return revert(id, 'undo', options)
}

export function redo(id: string, options: Options): Promise<ExitCode> {
  return revert(id, 'redo', options)
}

/** One turn at a time. It fails unless all of that turn, but for dependencies and build output, is as it was asked to be. */
function revert(id: string, direction: RevertRequest['direction'], options: Options): Promise<ExitCode> {
  return withKernel({}, async (ctx) => {
    const checkpoints = checkpointsOf(ctx)
    const agent = await ctx.agents.resume(id)
    const chosen = await choose(checkpoints, agent, direction, options)
    if (!chosen) {
      note(`This session has no changes to ${direction}.`)
      return EXIT.done
    }

    const { turn } = chosen
    const { dryRun } = options
    const goesOn = direction === 'undo' && chosen.undoneAt && options.turn === undefined
    const keep = [...(options.keep ?? []), ...(goesOn ? keptIn(chosen) : [])]
    const request = { direction, turn, keep, dryRun }
    const doubts = await checkpoints.conflicts(agent, request)
    // That has found what a pending call changed.
    const {
      files = [],
      repositories = [],
      gaps: all = [],
    } = checkpoints.changes(agent.session).find((each) => each.turn === turn) ?? {}
    const listed = new Set([...files, ...repositories].map(({ path }) => path))
    const unknown = keep.find((path) => !listed.has(path))
    if (unknown) throw new UsageError(`Turn ${turn} did not change ${unknown}. Write the path as --dry-run lists it.`)
    const unsure = doubts.filter(isUnsure)
    const uncertain = doubts.filter((each) => isUnsure(each) || each.cause === 'during')
    const asks = uncertain.length > 0 && atTerminal() && !dryRun && !options.yes && !options.overwrite
    const agreed = asks ? await askAboutUncertain(uncertain) : options.yes ? unsure : []
    if (!agreed) {
      note('\nNothing was changed.')
      return EXIT.failed
    }
    const declined = asks ? uncertain.filter((each) => !agreed.includes(each)).map(({ path }) => path) : []
    const { reverted, conflicts, failures } = await checkpoints.revert(agent, {
      ...request,
      overwrite: options.overwrite ? doubts : agreed,
      keep: [...keep, ...unsure.map(({ path }) => path).filter((path) => declined.includes(path))],
      declined,
    })

    const verb = { undo: ['Reverted', 'Would revert'], redo: ['Restored', 'Would restore'] }[direction][dryRun ? 1 : 0]
    for (const path of reverted) print(forStdout(`${verb} ${path}`))
    for (const { path, cause, rescued } of conflicts) {
      const isRescued = rescued && !failures.some((failure) => failure.path === path)
      if (isRescued) print(forStdout(`${dryRun ? 'Would bring' : 'Brought'} back in ${path}: ${rescued.join(', ')}`))
      if (cause === 'unsure' || declined.includes(path)) continue
      const what = [rescued ? `the rest of ${path}` : path, WHY_LEFT[cause]].join(' ')
      note(`Conflict: ${what}. Choose a version in the app, or add --turn ${turn} --overwrite.`)
    }
    const probable = conflicts.filter(isUnsure).map(({ path }) => path)
    if (probable.length > 0)
      note(
        `Uncertain: ${probable.join(', ')} changed while a command ran, probably by that command, but perhaps by a save from elsewhere. To revert that too, add --turn ${turn} --yes, with --keep PATH for a file of yours.`,
      )
    for (const { path, message } of failures) note(`Could not revert ${path}. ${message}`)
    if (direction === 'undo' && agent.session.ofType('checkpoint/versions').some(({ data }) => data.turn === turn))
      note(`Other versions of files were replaced during this turn. To list them, run: bridle sessions versions ${id}`)
    const gaps = direction === 'undo' ? all.filter(({ reason }) => reason !== 'background') : []
    for (const gap of gaps)
      note(
        'isGone' in gap
          ? `Deleted, and undo cannot bring it back: ${describeGap(gap)}`
          : `Not covered: ${describeGap(gap)}`,
      )
    if (listed.size === 0) note(`Turn ${turn} changed nothing that can be undone. The next undo takes the turn before.`)
    else if (reverted.length + conflicts.length + failures.length + declined.length === 0)
      note(`Turn ${turn} has nothing to ${direction}.`)
    const open = [...conflicts.filter(({ path }) => !declined.includes(path)), ...failures]
    const hasGaps = gaps.some(({ reason }) => reason !== 'ignored')
    if (direction === 'undo' && open.length > 0)
      note(
        `Turn ${turn} is not all undone, so the next undo takes it again. To leave a file as it is, add --keep PATH.`,
      )
    else if (hasGaps && !dryRun && listed.size > 0)
      note(`No more of turn ${turn} can be undone. The next undo takes the turn before.`)
    return open.length > 0 || hasGaps ? EXIT.failed : EXIT.done
  })
}

async function choose(
  checkpoints: Checkpoints,
  agent: Agent,
  direction: RevertRequest['direction'],
  options: Options,
): Promise<TurnChanges | undefined> {
  const turns = checkpoints.changes(agent.session)
  if (options.turn !== undefined) {
    const named = turns.find(({ turn }) => String(turn) === options.turn)
    if (!named) throw new UsageError(`Turn ${options.turn} of this session changed no files.`)
    return named
  }
  if (direction === 'redo') {
    const undone = turns.filter((each) => partsOf(each).some(({ undone }) => undone))
    const notByName = undone.filter((each) => partsOf(each).some(({ undone, rejected }) => undone && !rejected))
    return (notByName.length > 0 ? notByName : undone).toSorted(
      (a, b) => (b.undoneAt ?? Infinity) - (a.undoneAt ?? Infinity) || a.turn - b.turn,
    )[0]
  }
  // An earlier turn is reached only when all of this one is undone, or kept by the user's own choice.
  for (const each of turns.toReversed()) {
    const { turn, undoneAt } = each
    if (!undoneAt) return each
    const keep = keptIn(each)
    if (partsOf(each).some(({ undone, kept }) => !undone && !kept)) {
      const { reverted, conflicts, failures } = await checkpoints.revert(agent, { direction, turn, keep, dryRun: true })
      if (reverted.length + conflicts.length + failures.length > 0) return each
    }
    if (keep.length > 0)
      note(`Turn ${turn} still has changes that you kept. To see them, add --turn ${turn} --dry-run.`)
  }
  return undefined
}

function partsOf({ files, repositories }: TurnChanges): TurnChanges['repositories'] {
  return [...files, ...repositories]
}

function keptIn(turn: TurnChanges): string[] {
  return partsOf(turn).flatMap(({ path, kept }) => (kept ? path : []))
}
