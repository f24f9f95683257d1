import { type Bar, type Lane, LANES, type Timeline } from './contract.ts'
import type { Outline, Span } from './outline.ts'

/** Bars that lie closer together than this share of the whole are drawn as one. */
const RESOLUTION = 1 / 500

export function durationOf({ start, end }: Pick<Span, 'start' | 'end'>, now: number): number {
  return Math.max((end ?? now) - start, 0)
}

/** The time in each lane. Calls that overlap count once. */
export function totalsOf(spans: readonly Span[], now: number): Record<Lane, number> {
  const totals = { model: 0, tool: 0, approval: 0, retry: 0 }
  const reached = { ...totals }
  for (const { lane, start, end = now } of spans) {
    totals[lane] += Math.max(end - Math.max(start, reached[lane]), 0)
    reached[lane] = Math.max(reached[lane], end)
  }
  return totals
}

export function timelineOf({ turns, steps }: Outline, now: number): Timeline {
  const durationMs = turns.reduce((sum, turn) => sum + durationOf(turn, now), 0)
  const gap = Math.max(durationMs, 1) * RESOLUTION
  const lanes: Record<Lane, Bar[]> = { model: [], tool: [], approval: [], retry: [] }
  let elapsed = 0
  for (const turn of turns) {
    for (const span of turn.spans) {
      const { lane, seq } = span
      const startMs = elapsed + span.start - turn.start
      const endMs = startMs + durationOf(span, now)
      const last = lanes[lane].at(-1)
      if (last && startMs - last.startMs < gap) last.endMs = Math.max(last.endMs, endMs)
      else lanes[lane].push({ lane, seq, startMs, endMs })
    }
    elapsed += durationOf(turn, now)
  }
  const totals = totalsOf(
    turns.flatMap(({ spans }) => spans),
    now,
  )
  return { turns: turns.length, steps: steps.length, durationMs, totals, bars: LANES.flatMap((lane) => lanes[lane]) }
}
