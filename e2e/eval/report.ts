import type { Verdict } from './check.ts'
import type { Counts, Outcome } from './harness.ts'

export interface Result extends Outcome, Verdict {
  task: string
  harness: string
  seconds: number
}

const COLUMNS: Record<keyof Counts, string> = {
  steps: 'Steps',
  inputTokens: 'Tokens in',
  outputTokens: 'Tokens out',
  calls: 'Calls',
  failedCalls: 'Failed calls',
  approvals: 'Approvals',
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

export function describeResult({ harness, task, solved, steps, seconds, stopped }: Result): string {
  const ending = stopped ? ` (${stopped.split('\n')[0]})` : ''
  return `${harness}, ${task}: ${solved ? 'solved' : 'not solved'}, ${steps} steps, ${seconds} s${ending}`
}

/** Two Markdown tables: each task, and the totals. */
export function describeResults(results: Result[]): string {
  const byHarness = [...Map.groupBy(results, ({ harness }) => harness)]
  const tasks = [...Map.groupBy(results, ({ task }) => task)].map(([task, attempts]) => [
    task,
    ...attempts.map(({ solved, steps }) => `${solved ? 'solved' : 'no'} (${steps})`),
  ])
  const totals = byHarness.map(([harness, attempts]) => [
    harness,
    `${attempts.filter(({ solved }) => solved).length} of ${attempts.length}`,
    ...(Object.keys(COLUMNS) as (keyof Counts)[]).map((key) =>
      attempts.reduce((sum, attempt) => sum + attempt[key], 0).toLocaleString('en'),
    ),
  ])
  return [
    table(['Task (steps)', ...byHarness.map(([harness]) => harness)], tasks),
    table(['Harness', 'Solved', ...Object.values(COLUMNS)], totals),
  ].join('\n\n')
}
