import {
  type Agent,
  BridleError,
  type CheckpointGap,
  type Checkpoints,
  type Conflict,
  type RevertRequest,
  type TurnChanges,
  UsageError,
} from '#sdk'
import { forStdout, note, print } from '#sdk/front-end'
import { atTerminal } from './consent-prompt.ts'
import { EXIT, type ExitCode } from './exit-codes.ts'
import { askAboutUncertain } from './undo-prompt.ts'
import { withKernel } from './with-kernel.ts'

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

export function undo(id: string, options: Options): Promise<ExitCode> {
  return revert(id, 'undo', options)
}

export function redo(id: string, options: Options): Promise<ExitCode> {
  return revert(id, 'redo', options)
}

/** One turn at a time. It fails unless all of that turn, but for dependencies and build output, is as it was asked to be. */
function revert(id: string, direction: RevertRequest['direction'], options: Options): Promise<ExitCode> {
  return withKernel({}, async (ctx) => {
    const checkpoints = ctx.get('checkpoints')
    if (!checkpoints)
      throw new BridleError('NO_CHECKPOINTS', 'The checkpoints plugin is off, so nothing can be undone.')
    const agent = await ctx.agents.resume(id)
    const chosen = await choose(checkpoints, agent, direction, options)
    if (!chosen) {
      note(`This session has no changes to ${direction}.`)
      return EXIT.done
    }

    const { turn } = chosen
    const { dryRun, keep } = options
    const request = { direction, turn, keep, dryRun }
    const doubts = await checkpoints.conflicts(agent, request)
    // That has found what a pending call changed.
    const {
      files = [],
      repositories = [],
      gaps: all = [],
    } = checkpoints.changes(agent.session).find((each) => each.turn === turn) ?? {}
    const listed = new Set([...files, ...repositories].map(({ path }) => path))
    const unknown = keep?.find((path) => !listed.has(path))
    if (unknown) throw new UsageError(`Turn ${turn} did not change ${unknown}. Write the path as --dry-run lists it.`)
    const unsure = doubts.filter(isUnsure)
    const asks = unsure.length > 0 && atTerminal() && !dryRun && !options.yes && !options.overwrite
    const agreed = asks ? await askAboutUncertain(unsure) : options.yes ? unsure : []
    if (!agreed) {
      note('\nNothing was changed.')
      return EXIT.failed
    }
    const declined = asks ? unsure.filter((each) => !agreed.includes(each)).map(({ path }) => path) : []
    const { reverted, conflicts, failures } = await checkpoints.revert(agent, {
      ...request,
      overwrite: options.overwrite ? doubts : agreed,
      keep: declined.length > 0 ? [...(keep ?? []), ...declined] : keep,
    })

    const verb = { undo: ['Reverted', 'Would revert'], redo: ['Restored', 'Would restore'] }[direction][dryRun ? 1 : 0]
    for (const path of reverted) print(forStdout(`${verb} ${path}`))
    for (const { path, cause, rescued } of conflicts) {
      const isRescued = rescued && !failures.some((failure) => failure.path === path)
      if (isRescued) print(forStdout(`${dryRun ? 'Would bring' : 'Brought'} back in ${path}: ${rescued.join(', ')}`))
      if (cause === 'unsure') continue
      const what = [rescued ? `the rest of ${path}` : path, WHY_LEFT[cause]].join(' ')
      note(`Conflict: ${what}. Choose a version in the app, or add --turn ${turn} --overwrite.`)
    }
    const uncertain = conflicts.filter(isUnsure).map(({ path }) => path)
    if (uncertain.length > 0)
      note(
        `Uncertain: ${uncertain.join(', ')} changed while a command ran, probably by that command, but perhaps by a save from elsewhere. To revert that too, add --turn ${turn} --yes, with --keep PATH for a file of yours.`,
      )
    for (const { path, message } of failures) note(`Could not revert ${path}. ${message}`)
    const gaps = direction === 'undo' ? all.filter(({ reason }) => reason !== 'background') : []
    for (const gap of gaps) note(`Not covered: ${describeGap(gap)}`)
    if (listed.size === 0) note(`Turn ${turn} changed nothing that can be undone. The next undo takes the turn before.`)
    else if (reverted.length + conflicts.length + failures.length + declined.length === 0)
      note(`Turn ${turn} has nothing to ${direction}.`)
    const isWhole = conflicts.length + failures.length === 0 && gaps.every(({ reason }) => reason === 'ignored')
    return isWhole ? EXIT.done : EXIT.failed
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
  const partsOf = ({ files, repositories }: TurnChanges): { undone: boolean }[] => [...files, ...repositories]
  if (direction === 'redo') {
    const undone = turns.filter((each) => partsOf(each).some(({ undone }) => undone))
    return undone.toSorted((a, b) => (b.undoneAt ?? Infinity) - (a.undoneAt ?? Infinity) || a.turn - b.turn)[0]
  }
  // A turn is passed over only once an undo has been there, and another would get no further.
  const passed: TurnChanges[] = []
  function take(chosen: TurnChanges | undefined): TurnChanges | undefined {
    for (const { turn } of passed.filter((each) => each !== chosen))
      note(`Turn ${turn} still has changes that were left alone. To see them, add --turn ${turn} --dry-run.`)
    return chosen
  }
  for (const each of turns.toReversed()) {
    if (!each.undoneAt) return take(each)
    if (partsOf(each).every(({ undone }) => undone)) continue
    const { reverted, conflicts, failures } = await checkpoints.revert(agent, {
      direction,
      turn: each.turn,
      dryRun: true,
    })
    if (failures.some(({ isInUse }) => isInUse)) return take(each)
    if ((options.yes || atTerminal()) && conflicts.some(isUnsure)) return take(each)
    if (reverted.length > 0 || (options.overwrite && conflicts.length > 0)) return take(each)
    if (conflicts.length + failures.length > 0) passed.push(each)
  }
  return take(passed[0])
}
