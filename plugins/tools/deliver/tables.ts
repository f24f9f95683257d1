// The rows and columns of a table that are worked out from its others, recomputed unasked.
import { recompute } from './derived.ts'
import type { Line, Placed } from './lines.ts'
import type { Outcomes } from './outcomes.ts'
import type { Check, Derivation } from './report.ts'
import { areAlike, isShare } from './units.ts'
import { CHANGE, isEarlier } from './wording.ts'

const TOTAL = /^\s*((grand )?totals?|sum|(本[周月年])?([合总共]\s*计|总和|总数|总额))\s*(\(.*\))?:?\s*$/i
const SUBTOTAL = /^\s*(sub-?total|小计)/i
const AVERAGE = /^\s*(average|avg\.?|mean|平均值?|均值)\s*(\(.*\))?:?\s*$/i
const SHARE = /占比|比重|份额|\bshare\b|% of total/i
/** More pairs of columns than this are not tried. */
const MAX_COLUMNS = 12

interface Formula {
  kind: Derivation
  partsIn(line: Line): (Placed | undefined)[]
}

/** The one figure of a cell. */
function figureAt({ row }: Line, column: number): Placed | undefined {
  const figures = row!.cells.find((cell) => cell.column === column)?.figures
  return figures?.length === 1 ? figures[0] : undefined
}

const headingOf = (figure: Placed): string => figure.columnHeading ?? ''

function isCalled(pattern: RegExp, { row, figures: [first] }: Line): boolean {
  return row!.cells.some(({ column, text }) => first && column < first.cell!.column && pattern.test(text))
}

const isSummary = (line: Line): boolean => [TOTAL, SUBTOTAL, AVERAGE].some((pattern) => isCalled(pattern, line))

export function checkTable(rows: Line[], outcomes: Outcomes): Check[] {
  function record(stated: Placed, kind: Derivation, figures: Placed[]): Check[] {
    // A figure that has a source, such as a weighted average, need not follow from the others.
    if (outcomes.of(stated) && outcomes.of(stated)!.kind !== 'unchecked') return []
    const parts = figures.map((figure) => ({ figure }))
    const { outcome, check } = recompute(kind, stated, parts, outcomes)
    outcomes.add(stated, outcome)
    return check ? [{ ...check, subject: `${stated.line.text} (${stated.text})` }] : []
  }

  /** A percentage there is a rate as often as a sum, and is left. */
  const summary = (stated: Placed, kind: Derivation, parts: Placed[]): Check[] =>
    isShare(stated.measure.unit) || parts.length < 2 ? [] : record(stated, kind, parts)

  let [sinceTotal, sinceSubtotal, beforeTotal]: [Line[], Line[], Line[]] = [[], [], []]
  const summaries = rows.flatMap((line) => {
    const down = (kind: Derivation, above: Line[]): Check[] =>
      line.figures.flatMap((stated) =>
        summary(
          stated,
          kind,
          above.flatMap((row) => figureAt(row, stated.cell!.column) ?? []),
        ),
      )
    const [group, all] = [sinceSubtotal, sinceTotal]
    if (isCalled(AVERAGE, line)) return down('average', all.length > 0 ? all : beforeTotal)
    if (isCalled(SUBTOTAL, line)) return ((sinceSubtotal = []), down('sum', group))
    if (isCalled(TOTAL, line)) return (([sinceTotal, sinceSubtotal, beforeTotal] = [[], [], all]), down('sum', all))
    sinceTotal.push(line)
    sinceSubtotal.push(line)
    return line.figures.flatMap((stated) => {
      const kind = TOTAL.test(headingOf(stated)) ? 'sum' : AVERAGE.test(headingOf(stated)) && 'average'
      const isPart = (figure: Placed): boolean =>
        figure.cell!.column < stated.cell!.column &&
        figure.cell !== line.row!.cells[0] &&
        !isShare(figure.measure.unit) &&
        ![TOTAL, AVERAGE, CHANGE].some((pattern) => pattern.test(headingOf(figure)))
      return kind ? summary(stated, kind, line.figures.filter(isPart)) : []
    })
  })

  const columns = [
    ...Map.groupBy(
      rows.flatMap(({ figures }) => figures),
      ({ cell }) => cell!.column,
    ).values(),
  ]
  const isDerived = ([first]: Placed[]): boolean => CHANGE.test(headingOf(first!)) || SHARE.test(headingOf(first!))
  const given = columns
    .filter((column) => !isDerived(column))
    .slice(0, MAX_COLUMNS)
    .map(([first]) => first!)
  const derived = columns.filter(isDerived).flatMap((column) => {
    const partsOf = (formula: Formula, { line }: Placed): Placed[] | undefined => {
      const parts = formula.partsIn(line)
      return parts.every(Boolean) ? (parts as Placed[]) : undefined
    }
    const fits = (formula: Formula): number =>
      column.filter((stated) => {
        const parts = partsOf(formula, stated)?.map((figure) => ({ figure }))
        const { check } = parts ? recompute(formula.kind, stated, parts, outcomes) : {}
        return check && !check.fault
      }).length
    // The heading does not say from which columns it comes. The formula that most rows follow holds for all.
    const [best] = formulasFor(column[0]!, given, rows)
      .map((formula) => ({ formula, count: fits(formula) }))
      .toSorted((a, b) => b.count - a.count)
    if (!best || best.count * 2 < column.length) return []
    return column.flatMap((stated) => {
      const parts = partsOf(best.formula, stated)
      return parts ? record(stated, best.formula.kind, parts) : []
    })
  })
  return [...summaries, ...derived]
}

/** `given` has a figure from each column that could be a part. */
function formulasFor(stated: Placed, given: Placed[], rows: Line[]): Formula[] {
  if (SHARE.test(headingOf(stated)))
    return given.map(({ cell }) => {
      const total = rows.findLast((line) => isCalled(TOTAL, line))
      const whole = total ? figureAt(total, cell!.column) : sumOfColumn(rows, cell!.column)
      return { kind: 'share', partsIn: (line) => [figureAt(line, cell!.column), whole] }
    })
  const pairs = given.flatMap((left, index) =>
    given.slice(index + 1).map((right) => (isEarlier(right, left) ? [left, right] : [right, left])),
  )
  return pairs
    .filter(([now, old]) => areAlike(now!.measure.unit, old!.measure.unit))
    .flatMap((pair) =>
      (['growth', 'difference'] as const).map((kind) => ({
        kind,
        partsIn: (line: Line) => pair.map(({ cell }) => figureAt(line, cell!.column)),
      })),
    )
}

function sumOfColumn(rows: Line[], column: number): Placed | undefined {
  const figures = rows.flatMap((line) => (isSummary(line) ? [] : (figureAt(line, column) ?? [])))
  const amount = Number(figures.reduce((sum, figure) => sum + figure.amount, 0).toPrecision(15))
  return figures[0] && { ...figures[0], amount, exact: undefined, text: String(amount) }
}
