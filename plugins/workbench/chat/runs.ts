// Folds runs of finished tool calls into one line each.
import type { Row } from '#sdk/shared/rows'
import type { CallView } from '#sdk/ui'
import { t } from './messages.ts'
import { opensByItself, type ToolView, toolViewOf } from './tool-views.ts'

const MIN_CALLS = 3

export interface Run {
  kind: 'run'
  key: string
  calls: CallView[]
  nested: boolean
}

/** A line of the list. `run` is the key of the open run that a row is in. */
export type Line = Run | { kind: 'row'; key: string; row: Row; run?: string }

export interface RunScope {
  views: readonly ToolView[]
  /** Rows that stay as they are, because someone may be reading them. */
  pinned: ReadonlySet<string>
  /** No run goes on into one of these rows, so that earlier rows can be put in front and change nothing below. */
  pageStarts: ReadonlySet<string>
  isOpen(this: void, runKey: string, rows: readonly Row[]): boolean
}

/** Whether it leaves nothing to see or to do: a call that went well, or the reasoning between two calls. */
function isQuiet(row: Row, views: readonly ToolView[]): boolean {
  if (row.kind === 'answer') return row.state === 'partway' && !row.text.trim()
  if (row.kind !== 'call' || row.call.state !== 'done') return false
  const tool = toolViewOf(views, row.call)
  const hasPicture = row.call.result?.content.some(({ type }) => type === 'image')
  return !hasPicture && !tool?.prominent && !tool?.outcome && !opensByItself(tool, row.call)
}

/** A long session is laid out at every frame of an answer, and all but its last rows are the same objects. */
const verdicts = new WeakMap<readonly ToolView[], WeakMap<Row, boolean>>()

function quietTestFor(views: readonly ToolView[]): (row: Row) => boolean {
  const known = verdicts.get(views) ?? new WeakMap<Row, boolean>()
  verdicts.set(views, known)
  return (row) => {
    const verdict = known.get(row)
    if (verdict !== undefined) return verdict
    return known.set(row, isQuiet(row, views)).get(row)!
  }
}

const isNested = (row: Row | undefined): boolean => row?.kind === 'call' && row.nested === true

/**
 * While the agent works, its latest call keeps a line of its own, and the next takes that place. Otherwise the
 * list would grow and shrink by a line at every call.
 */
export function linesOf(
  rows: readonly Row[],
  working: boolean,
  { views, pinned, pageStarts, isOpen }: RunScope,
): Line[] {
  const lines: Line[] = []
  const canFold = quietTestFor(views)
  let quiet: Row[] = []

  function flush(): void {
    const calls = quiet.flatMap((row) => (row.kind === 'call' ? [row.call] : []))
    const run = calls.length >= MIN_CALLS ? `run:${quiet[0]!.key}` : undefined
    if (run) lines.push({ kind: 'run', key: run, calls, nested: isNested(quiet[0]) })
    if (!run || isOpen(run, quiet)) for (const row of quiet) lines.push({ kind: 'row', key: row.key, row, run })
    quiet = []
  }

  for (const [index, row] of rows.entries()) {
    const next = rows[index + 1]
    const hasCallsUnderIt = !isNested(row) && isNested(next)
    const folds = !pinned.has(row.key) && !(working && !next) && !hasCallsUnderIt && canFold(row)
    if (quiet[0] && (!folds || pageStarts.has(row.key) || isNested(row) !== isNested(quiet[0]))) flush()
    if (folds) quiet.push(row)
    else lines.push({ kind: 'row', key: row.key, row })
  }
  flush()
  return lines
}

/** Such as "Read 4 files · Ran 2 commands", in the order of each tool's first call. */
export function summaryOf(calls: CallView[], views: readonly ToolView[]): string {
  const byTool = new Map<ToolView | string, CallView[]>()
  for (const call of calls) {
    const tool = toolViewOf(views, call) ?? call.name
    if (!byTool.has(tool)) byTool.set(tool, [])
    byTool.get(tool)!.push(call)
  }
  const parts = [...byTool].map(([tool, own]) => {
    if (typeof tool !== 'string' && tool.tally) return tool.tally(own)
    const verb = typeof tool === 'string' ? tool : tool.verb()
    return own.length > 1 ? t('times', { verb, count: own.length }) : verb
  })
  return parts.join(' · ')
}
