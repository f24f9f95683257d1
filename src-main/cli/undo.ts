import { BridleError, type CheckpointGap } from '#sdk'
import { EXIT, type ExitCode, note, print } from './terminal.ts'
import { withKernel } from './with-kernel.ts'

const WHY_UNCOVERED = {
  ignored: 'it is ignored',
  'too-large': 'it is too large',
  denied: 'policy.yaml forbids reading it',
  unreadable: 'it could not be read',
}

function describeGap(gap: CheckpointGap): string {
  if ('path' in gap) return `${gap.path}, because ${WHY_UNCOVERED[gap.reason]}.`
  if (gap.reason === 'failed') return `a call whose checkpoint failed. ${gap.message}`
  return gap.reason === 'background'
    ? 'what a background job changed.'
    : 'what commands changed, because the workspace is too large.'
}

/** Reverts the last turn that changed files. It fails unless all of that turn, ignored files aside, is undone. */
export function undo(id: string): Promise<ExitCode> {
  return withKernel({}, async (ctx) => {
    const checkpoints = ctx.get('checkpoints')
    if (!checkpoints)
      throw new BridleError('NO_CHECKPOINTS', 'The checkpoints plugin is off, so nothing can be undone.')
    const agent = await ctx.agents.resume(id)
    const matters = ({ reason }: CheckpointGap): boolean => reason !== 'ignored'
    const last = checkpoints
      .changes(agent.session)
      .findLast(({ files, gaps }) => files.length > 0 || gaps.some(matters))
    if (!last) {
      note('This session has no changes to undo.')
      return EXIT.done
    }

    const { turn, files, gaps } = last
    const { reverted, conflicts, failures } = await checkpoints.revert(agent, { direction: 'undo', turn })
    if (files.length > 0 && files.every(({ undone }) => undone)) note(`Turn ${turn} is undone already.`)
    for (const path of reverted) print(`Reverted ${path}`)
    for (const { path, cause } of conflicts) {
      const why =
        cause === 'since' ? 'it has changed since the turn' : 'someone else may have changed it during the turn'
      note(`Conflict: ${path} was left alone, because ${why}. Open the session in the app to choose a version.`)
    }
    for (const { path, message } of failures) note(`Could not revert ${path}. ${message}`)
    for (const gap of gaps) note(`Not covered: ${describeGap(gap)}`)
    return conflicts.length > 0 || failures.length > 0 || gaps.some(matters) ? EXIT.failed : EXIT.done
  })
}
