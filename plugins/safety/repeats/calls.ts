import type { ToolExecution, ToolResult } from '#sdk'
import { outcomeOf } from '#sdk/shared'

/** The same for arguments that differ only in their order, or in how the model describes the call. */
export function keyOf(exec: ToolExecution): string {
  const args = Object.entries(exec.arguments).filter(([key]) => key !== 'description')
  return JSON.stringify([exec.name, args.sort(([a], [b]) => (a < b ? -1 : 1))])
}

export function failed(result: ToolResult): boolean {
  return outcomeOf(result) !== 'done'
}
