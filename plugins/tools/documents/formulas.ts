import 'core-js/es/array/to-reversed.js'
import * as functions from '@formulajs/formulajs'
import { dateToSerial } from 'numfmt'
// @ts-expect-error It ships no types.
import engine from 'xlsx-calc'
import { addressOf, type Area, columnNumber, holds, REFERENCE, referenceIn, WHOLE_SHEET } from './addresses.ts'
import type { Cell, CellValue, Sheet, Workbook } from './workbook.ts'

interface EngineCell {
  v?: unknown
  f?: string
  t?: string
  w?: string
}

interface EngineSheet {
  /** By address, as the engine takes them. */
  entries: Record<string, EngineCell | string>
  at(row: number, column: number): EngineCell | undefined
  /** Those that are to be worked out. */
  formulas: Cell[]
  bottom: number
}

/** These get their arguments unevaluated, which only the engine's own versions can. */
const OWN = new Set(['IF', 'IFERROR', 'OFFSET', 'AND', 'OR', 'SWITCH', 'CHOOSE', 'ROW', 'COLUMN', 'ROWS', 'COLUMNS'])

/** The shape of a range is nothing to these, and the library takes quadratic time to flatten a long column. */
const SHAPELESS = /^(SUM|COUNT|AVERAGE|MAX|MIN)(A|IFS?|BLANK|PRODUCT)?$|^(MEDIAN|PRODUCT|LARGE|SMALL|SUBTOTAL)$/
/** These pass over the texts in a range, where the library would take `12 pcs` for 12. */
const OF_NUMBERS = /^(SUM|COUNT|AVERAGE|MAX|MIN|MEDIAN|PRODUCT|SUBTOTAL)$/
const CALL_PARTS = new RegExp(`${REFERENCE.source}|([\\w.]*)\\(|\\)`, 'giu')
/** The engine takes 200 bytes for each row of a range. One that is longer than this is handed over by `LONG_RANGE`. */
const LONG_ROWS = 5000
const MAX_AWAITED = 100

/** A range whose values are taken when they are needed, and in the shape that is needed. */
class LongRange {
  constructor(
    private readonly sheet: EngineSheet,
    private readonly area: Area,
  ) {}

  flat(): unknown[] {
    const { top, left, bottom, right } = this.area
    const width = right - left + 1
    return Array.from({ length: (bottom - top + 1) * width }, (_, index) => {
      const { t, w, v = null } = this.sheet.at(top + Math.floor(index / width), left + (index % width)) ?? {}
      return t === 'e' ? new Error(w) : v
    })
  }
}

// The engine's own functions are few, and its SUMIF knows no comparisons. Dates stay numbers, as in a file.
for (const [name, calculate] of Object.entries(functions)) {
  if (typeof calculate !== 'function' || OWN.has(name)) continue
  engine.set_fx(name, (...args: unknown[]) => {
    const shaped = args.map((each) => {
      if (!SHAPELESS.test(name) || !(Array.isArray(each) || each instanceof LongRange)) return each
      const values = each.flat()
      const isCounting = name === 'SUBTOTAL' && Number(args[0]) % 100 === 3
      return [OF_NUMBERS.test(name) && !isCounting ? values.filter((value) => typeof value !== 'string') : values]
    })
    const result = (calculate as (...args: unknown[]) => unknown)(...shaped)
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
  const byName = new Map(sheets.map((sheet) => [sheet.name, engineSheetOf(sheet, wanted)]))
  const ranges: LongRange[] = []
  engine.set_fx('LONG_RANGE', (index: number) => ranges[index])
  for (const [name, sheet] of byName)
    for (const cell of sheet.formulas) {
      const formula = spelledOut(cell.formula!, name, cell).replaceAll(/("[^"]*")|_xlfn\./g, '$1')
      formulas.set(
        cell,
        Object.assign(sheet.at(cell.row, cell.column)!, { f: withLongRanges(formula, name, byName, ranges) }),
      )
    }
  const Sheets = Object.fromEntries([...byName].map(([name, { entries }]) => [name, entries]))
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

function engineSheetOf({ cells, inputs = [] }: Sheet, wanted: (cell: Cell) => boolean): EngineSheet {
  const own: EngineSheet['entries'] = {}
  const formulas: Cell[] = []
  let [bottom, right] = [
    inputs.reduce((most, { length }) => Math.max(most, length - 1), 1),
    Math.max(inputs.length - 1, 1),
  ]
  // The engine starts with the last formula. From the bottom, a running total would overflow its stack.
  for (const [address, cell] of [...cells].toReversed()) {
    const isWanted = cell.formula && wanted(cell)
    if (isWanted) formulas.push(cell)
    own[address] = isWanted ? {} : entryOf(cell.value)
    bottom = Math.max(bottom, cell.row)
    right = Math.max(right, cell.column)
  }
  own['!ref'] = `A1:${addressOf(bottom, right)}`
  const at = (row: number, column: number): EngineCell | undefined => {
    const value = inputs[column]?.[row]
    return value === undefined ? (own[addressOf(row, column)] as EngineCell | undefined) : entryOf(value)
  }
  const get = (_: EngineSheet['entries'], key: string): EngineCell | string | undefined => {
    const digits = key.search(/\d/)
    return own[key] ?? at(Number(key.slice(digits)), columnNumber(key.slice(0, digits)))
  }
  return { entries: new Proxy(own, { get }), at, formulas, bottom }
}

/** Replaces each long range that is a whole argument of a shapeless function, and adds it to `ranges`. */
function withLongRanges(formula: string, own: string, sheets: Map<string, EngineSheet>, ranges: LongRange[]): string {
  const calls: string[] = []
  return formula.replaceAll(CALL_PARTS, (...match) => {
    const [whole] = match
    if (whole === ')') calls.pop()
    else if (whole.endsWith('(')) calls.push(whole.slice(0, -1).toUpperCase())
    else if (SHAPELESS.test(calls.at(-1) ?? '')) {
      const { sheet: name = own, area } = referenceIn(match) ?? {}
      const [sheet, start] = [sheets.get(name), match.at(-2) as number]
      const isAlone = /[(,]\s*$/.test(formula.slice(0, start)) && /^\s*[,)]/.test(formula.slice(start + whole.length))
      if (!area || !sheet || !isAlone) return whole
      const bottom = area.bottom === WHOLE_SHEET.bottom ? sheet.bottom : area.bottom
      if (bottom - area.top < LONG_ROWS) return whole
      // As arguments, the formulas in the range are worked out before it is taken.
      const awaited = sheet.formulas
        .filter(({ row, column }) => holds(area, row, column))
        .map(({ row, column }) => `IFERROR('${name}'!${addressOf(row, column)},0)`)
      if (awaited.length <= MAX_AWAITED)
        return `LONG_RANGE(${[ranges.push(new LongRange(sheet, { ...area, bottom })) - 1, ...awaited].join(',')})`
    }
    return whole
  })
}

function resultOf({ v, t, w }: EngineCell): CellValue | undefined {
  if (t === 'e') return w?.startsWith('#') && w !== '#NAME?' ? { error: w } : undefined
  if (typeof v === 'number') return Number.isFinite(v) ? Number(v.toPrecision(15)) : undefined
  return typeof v === 'string' || typeof v === 'boolean' ? v : undefined
}

function entryOf(value: CellValue | undefined): EngineCell {
  return typeof value === 'object' ? { t: 'e', w: value.error } : { v: value }
}
