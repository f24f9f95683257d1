import type { Line, Stated } from './deliverable.ts'
import { isClose } from './figures.ts'
import type { Check } from './report.ts'

const TOTAL = /^\s*((grand )?totals?|sum|(本[周月年])?([合总共]计|总和|总数|总额))\s*(\(.*\))?:?\s*$/i
const SUBTOTAL = /^\s*(sub-?total|小计)/i
const SHOWN_PARTS = 12

type Part = Pick<Stated, 'text' | 'value' | 'slack'>

/** Whole numbers have to add up exactly. Rounded ones may be off by their roundings together. */
function checkSum(subject: string, total: Stated, parts: Part[]): Check {
  const sum = Number(parts.reduce((all, { value }) => all + value, 0).toPrecision(15))
  const slack = [total, ...parts].reduce((all, each) => all + (each.slack === 0.5 ? 0 : each.slack), 0)
  const terms =
    parts
      .slice(0, SHOWN_PARTS)
      .map(({ text }) => text)
      .join(' + ') + (parts.length > SHOWN_PARTS ? ' + …' : '')
  const adds = isClose(total.value, sum, slack)
  if (total.settled !== 'failed') total.settled = adds ? 'passed' : 'failed'
  return {
    kind: 'total',
    subject,
    evidence: `${terms} = ${sum}`,
    rounded: (adds && !isClose(total.value, sum)) || undefined,
    fault: adds ? undefined : `It says ${total.text}, and ${terms} is ${sum}.`,
  }
}

/** The one figure of a cell. */
function figureAt({ figures }: Line, column: number): Stated[] {
  const own = figures.filter((figure) => figure.column === column)
  return own.length === 1 ? own : []
}

/** The rows and columns of a table that call themselves totals. A percentage there is a rate as often as a sum, and is left. */
export function checkTables(lines: Line[]): Check[] {
  const tables = Map.groupBy(
    lines.filter(({ row }) => row),
    ({ row }) => row!.table,
  )
  return [...tables.values()].flatMap((rows) => {
    const isSubtotal = ({ row }: Line): boolean => row!.cells.some((cell) => SUBTOTAL.test(cell))
    const isTotal = ({ row, figures }: Line): boolean =>
      figures.length > 0 && row!.cells.slice(0, figures[0]!.column).some((cell) => TOTAL.test(cell))
    const sum = (line: Line, total: Stated | undefined, parts: Stated[]): Check[] =>
      // A figure that has a source, such as an average, need not be a sum.
      total && !total.percent && !total.settled && parts.length > 1
        ? [checkSum(`${line.text} (${total.text})`, total, parts)]
        : []

    let totalColumn = -1
    let [sinceTotal, sinceSubtotal]: Line[][] = [[], []]
    return rows.flatMap((line) => {
      const heading = line.row!.cells.findIndex((cell) => TOTAL.test(cell))
      if (heading > 0 && !isTotal(line)) totalColumn = heading
      const above = isSubtotal(line) ? sinceSubtotal! : isTotal(line) ? sinceTotal! : undefined
      if (above) {
        sinceSubtotal = []
        if (isTotal(line)) sinceTotal = []
        return line.row!.cells.flatMap((_, column) =>
          sum(
            line,
            figureAt(line, column)[0],
            above.flatMap((row) => figureAt(row, column)),
          ),
        )
      }
      for (const group of [sinceTotal!, sinceSubtotal!]) group.push(line)
      const left = line.figures.filter(({ column = 0, percent }) => column > 0 && column < totalColumn && !percent)
      return sum(line, figureAt(line, totalColumn)[0], left)
    })
  })
}

/** A total in running text. Its parts have to be figures that have passed, so that no sum can be made up to fit. */
export function checkStatedTotal(text: string, occurrences: Stated[][], values: number[], all: Stated[]): Check {
  const fail = (fault: string): Check => ({ kind: 'total', subject: text, fault })
  if (occurrences[0]?.length !== 1)
    return fail('Give words of the deliverable that hold the total and no other figure.')
  const free = all.filter((figure) => figure.settled === 'passed' && !occurrences.flat().includes(figure))
  const parts: Part[] = []
  for (const value of values) {
    const index = free.findIndex((figure) => isClose(Math.abs(figure.value), Math.abs(value)))
    if (index < 0)
      return fail(`Its part ${value} is not among the deliverable's checked figures. State and cite it there.`)
    parts.push({ ...free.splice(index, 1)[0]!, value, text: String(value) })
  }
  return occurrences.map(([total]) => checkSum(text, total!, parts))[0]!
}
