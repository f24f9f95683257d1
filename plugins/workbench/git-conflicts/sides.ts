import type { GitOperation } from '#sdk'
import { t } from './messages.ts'

/** Which side is which. A rebase turns them round. */
export function explainSides(operation: GitOperation | undefined): string {
  return t(
    !operation
      ? 'sides.stash'
      : operation === 'rebase' || operation === 'revert'
        ? `sides.${operation}`
        : 'sides.merge',
  )
}
