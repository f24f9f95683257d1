// Tables whose cells are drawn with lines.
import type { DocumentCell } from '#sdk'
import { type Rule, type Rules, THIN } from './pdf-page.ts'
import { isFigure, linesOf, type Phrase, textOf } from './pdf-phrases.ts'

/** A page with more is a map or a plan. */
const MAX_RULES = 2000
/** No text fits between rules that are closer. */
const LEAST_CELL = 4

export interface Table {
  phrases: Phrase[]
  rows: DocumentCell[][]
}

interface Slot {
  phrases: Phrase[]
  merged?: DocumentCell['merged']
}

export function ruledTables(phrases: Phrase[], rules: Rules): Table[] {
  if (rules.level.length + rules.upright.length > MAX_RULES) return []
  const free = new Set(phrases)
  const areaOf = ({ level }: Rules): number => level.reduce((most, { from, to }) => Math.max(most, to - from), 0)
  // A table inside a frame takes its text first.
  return gridsOf(rules)
    .toSorted((a, b) => areaOf(a) - areaOf(b))
    .flatMap((grid) => {
      const table = tableIn(grid, [...free])
      for (const phrase of table?.phrases ?? []) free.delete(phrase)
      return table ?? []
    })
}

/** Rules that touch each other. */
function gridsOf({ level, upright }: Rules): Rules[] {
  const reaches = (rule: Rule, at: number): boolean => at >= rule.from - THIN && at <= rule.to + THIN
  const touch = (a: Rule, b: Rule): boolean => reaches(a, b.at) && reaches(b, a.at)
  let grids: Rules[] = level.map((rule) => ({ level: [rule], upright: [] }))
  for (const rule of upright) {
    const met = new Set(grids.filter((grid) => grid.level.some((each) => touch(each, rule))))
    const whole = {
      level: [...met].flatMap((grid) => grid.level),
      upright: [rule, ...[...met].flatMap((grid) => grid.upright)],
    }
    grids = [...grids.filter((grid) => !met.has(grid)), whole]
  }
  return grids.filter((grid) => grid.level.length > 1 && grid.upright.length > 0)
}

/** Where the rules stand, and where those across them end, since a table may be open at its sides. */
function edgesOf(rules: Rule[], across: Rule[]): number[] {
  const ends = [Math.min(...across.map(({ from }) => from)), Math.max(...across.map(({ to }) => to))]
  const edges: number[] = []
  for (const edge of [...rules.map(({ at }) => at), ...ends].toSorted((a, b) => a - b))
    if (edges.length === 0 || edge - edges.at(-1)! > LEAST_CELL) edges.push(edge)
  return edges
}

function tableIn({ level, upright }: Rules, phrases: Phrase[]): Table | undefined {
  const [xs, ys] = [edgesOf(upright, level), edgesOf(level, upright)]
  if (xs.length < 3 || ys.length < 3) return undefined
  const slots: Slot[][] = ys.slice(1).map(() => xs.slice(1).map(() => ({ phrases: [] })))
  const inside = phrases.filter((phrase) => {
    const row = ys.findLastIndex((y) => y < phrase.y - 0.3 * phrase.size)
    const column = xs.findLastIndex((x) => x < (phrase.left + phrase.right) / 2)
    return slots[row]?.[column]?.phrases.push(phrase)
  })
  const isRuled = (rules: Rule[], edge: number, middle: number): boolean =>
    rules.some(({ at, from, to }) => Math.abs(at - edge) <= LEAST_CELL && from < middle && to > middle)
  const middleOf = (edges: number[], index: number): number => (edges[index]! + edges[index + 1]!) / 2

  for (const [row, line] of slots.entries())
    for (const run of runsOf(line, (column) => isRuled(upright, xs[column]!, middleOf(ys, row)))) {
      // Where only the heading is ruled, texts that stand side by side keep their columns.
      const texts = run.flatMap((slot) => slot.phrases)
      const isApart = linesOf(texts).some(
        (each) => each.length > 2 || (each.length > 1 && each.some(({ text }) => isFigure(text))),
      )
      const isLoneFigure = texts.length === 1 && isFigure(texts[0]!.text) && run.length === line.length
      if (!isLoneFigure && (!isApart || run.filter((slot) => slot.phrases.length > 0).length < 2)) merge(run, 'left')
    }
  for (let column = 0; column < xs.length - 1; column++) {
    const line = slots.map((each) => each[column]!)
    const isParted = (row: number): boolean =>
      Boolean(line[row]!.merged ?? line[row - 1]!.merged) ||
      (slots[row]![column + 1]?.merged === 'left') !== (slots[row - 1]![column + 1]?.merged === 'left') ||
      isRuled(level, ys[row]!, middleOf(xs, column))
    for (const run of runsOf(line, isParted)) {
      const filled = run.filter((slot) => slot.phrases.length > 0)
      if (
        filled.length < 2 ||
        (filled.length < 4 && !filled.some((slot) => slot.phrases.some(({ text }) => isFigure(text))))
      )
        merge(run, 'up')
    }
  }
  const used = xs.slice(1).map((_, column) => slots.some((line) => line[column]!.phrases.length > 0))
  const rows = slots.flatMap((line) => rowsOf(line.filter((_, column) => used[column])))
  const isTable = rows.filter((cells) => cells.filter(({ text }) => text).length > 1).length > 1
  // Too few rules: its columns are found as if there were none.
  const crowded = slots
    .flat()
    .flatMap((slot) => linesOf(slot.phrases).filter((line) => line.filter(({ text }) => isFigure(text)).length > 1))
  const isCrowded = crowded.length > 0 && crowded.length >= rows.length / 4
  return isTable && !isCrowded ? { phrases: inside, rows } : undefined
}

/** Neighbours that nothing parts. */
function runsOf(slots: Slot[], isParted: (index: number) => boolean): Slot[][] {
  const runs: Slot[][] = []
  for (const [index, slot] of slots.entries()) {
    if (index === 0 || isParted(index)) runs.push([])
    runs.at(-1)!.push(slot)
  }
  return runs
}

function merge([first, ...rest]: Slot[], way: Slot['merged']): void {
  for (const slot of rest) {
    first!.phrases.push(...slot.phrases.splice(0))
    slot.merged = way
  }
}

/** Figures that stand under each other between two rules are rows of their own, as on a bank statement. */
function rowsOf(band: Slot[]): DocumentCell[][] {
  const all = band.flatMap((slot) => slot.phrases)
  if (all.length === 0) return []
  const stacks = band.map((slot) => linesOf(slot.phrases))
  const figures = stacks.map((lines) => lines.filter((line) => line.length === 1 && isFigure(line[0]!.text)).length)
  const isStacked =
    stacks.filter(({ length }) => length > 1).length > 1 &&
    figures.some((count, column) => count > 1 && !isOneNumber(stacks[column]!.flat()))
  return (isStacked ? linesOf(all).map((line) => new Set(line)) : [new Set(all)]).map((line) =>
    band.map(({ phrases, merged }) => ({
      text: textOf(linesOf(phrases.filter((phrase) => line.has(phrase))).flat()),
      ...(merged && { merged }),
    })),
  )
}

/** A long number, such as an account's, that was wrapped. */
function isOneNumber(lines: Phrase[]): boolean {
  return lines.length === 2 && /^\d{8,}$/.test(lines[0]!.text) && lines[1]!.text.length < lines[0]!.text.length
}
