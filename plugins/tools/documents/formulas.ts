import * as functions from '@formulajs/formulajs'
import { dateToSerial } from 'numfmt'
// @ts-expect-error It ships no types.
import engine from 'xlsx-calc'
import { addressOf } from './addresses.ts'
import type { Cell, CellValue, Sheet, Workbook } from './workbook.ts'

interface EngineCell {
  v?: unknown
  f?: string
  t?: string
  w?: string
}

/** These get their arguments unevaluated, which only the engine's own versions can. */
const OWN = new Set(['IF', 'IFERROR', 'OFFSET', 'AND', 'OR', 'SWITCH', 'CHOOSE', 'ROW', 'COLUMN', 'ROWS', 'COLUMNS'])

// The engine's own functions are few, and its SUMIF knows no comparisons. Dates stay numbers, as in a file.
for (const [name, calculate] of Object.entries(functions)) {
  if (typeof calculate !== 'function' || OWN.has(name)) continue
  engine.set_fx(name, (...args: unknown[]) => {
    const result = (calculate as (...args: unknown[]) => unknown)(...args)
    if (result instanceof Error) throw result
    return result instanceof Date ? dateToSerial(result) : result
  })
}

/** The value of each formula that `wanted` picks. One that cannot be worked out is left out; the others keep theirs. */
export function calculate(
  sheets: Sheet[],
  wanted: (cell: Cell) => boolean = () => true,
  spelledOut: Workbook['spelledOut'] = (formula) => formula,
): Map<Cell, CellValue> {
  const formulas = new Map<Cell, EngineCell>()
  const Sheets = Object.fromEntries(
    sheets.map(({ name, cells }) => {
      const entries: Record<string, EngineCell | string> = {}
      let [bottom, right] = [1, 1]
      for (const [address, cell] of cells) {
        const { value, formula } = cell
        if (formula && wanted(cell))
          formulas.set(cell, { f: spelledOut(formula, name, cell).replaceAll(/("[^"]*")|_xlfn\./g, '$1') })
        entries[address] = formulas.get(cell) ?? (typeof value === 'object' ? { t: 'e', w: value.error } : { v: value })
        bottom = Math.max(bottom, cell.row)
        right = Math.max(right, cell.column)
      }
      return [name, { ...entries, '!ref': `A1:${addressOf(bottom, right)}` }]
    }),
  )
  // A formula that fails leaves an empty cell, which its dependents would take for zero. So it is made an error, and
  // the rest is worked out again.
  for (let failed = true; failed;) {
    engine({ Sheets }, { continue_after_error: true })
    const failures = [...formulas.values()].filter((entry) => entry.f && resultOf(entry) === undefined)
    for (const entry of failures) Object.assign(entry, { f: undefined, v: undefined, t: 'e', w: 'unknown' })
    failed = failures.length > 0
    if (failed)
      for (const entry of formulas.values())
        if (entry.f) Object.assign(entry, { v: undefined, t: undefined, w: undefined })
  }
  const results = new Map<Cell, CellValue>()
  for (const [cell, entry] of formulas) if (entry.f) results.set(cell, resultOf(entry)!)
  return results
}

function resultOf({ v, t, w }: EngineCell): CellValue | undefined {
  if (t === 'e') return w?.startsWith('#') && w !== '#NAME?' ? { error: w } : undefined
  if (typeof v === 'number') return Number.isFinite(v) ? Number(v.toPrecision(15)) : undefined
  return typeof v === 'string' || typeof v === 'boolean' ? v : undefined
}
