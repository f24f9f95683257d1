// A cell on its way from the model into a sheet.
import { isValidFormat } from 'numfmt'
import { addressOf } from './addresses.ts'
import { refused } from './formats.ts'
import { listed } from './parts.ts'
import { type Cell, type CellValue, serialOf, type Sheet } from './workbook.ts'
import { escaped, tag } from './xml.ts'

const MAX_CELL_CHARS = 32_767
/** These call a server or a program when the file is opened. */
const REACHES_OUT = /\b(WEBSERVICE|IMAGE|DDE|RTD|CALL|REGISTER(\.ID)?|IMPORT[A-Z]+)\s*\(|\||\[[^\]]*\.xl\w+\]/i
/** Excel knows its newer functions in a file only by a prefix. */
const NEWER =
  /"[^"]*"|(?<![\w.])(CONCAT|TEXTJOIN|IFS|IFNA|SWITCH|MAXIFS|MINIFS|XLOOKUP|XMATCH|DAYS|XOR|ISOWEEKNUM|(?:STDEV|VAR)\.[SP]|RANK\.(?:EQ|AVG))(?=\()/gi

export interface CellInput {
  value?: CellValue
  formula?: string
  format?: string
  /** The format that a date gets unless its cell has one for dates. */
  dateFormat?: string
}

export function inputOf(given: unknown, place: string): CellInput {
  const isPlain = typeof given !== 'object' || given === null
  const { value, formula, date, format, ...rest } = (isPlain ? { value: given } : given) as Record<string, unknown>
  const kinds = [value, formula, date].filter((each) => each !== undefined)
  if (Object.keys(rest).length > 0 || kinds.length !== 1 || (typeof value === 'object' && value !== null))
    throw refused(
      `${place} must be text, a number, true, false, null, or one of {value}, {formula} and {date} with an optional format.`,
    )
  if (format !== undefined && (typeof format !== 'string' || !isValidFormat(format)))
    throw refused(`the format of ${place} is not a number format such as "#,##0.00" or "0.0%".`)
  if (formula !== undefined) return { formula: formulaOf(String(formula), place), format }
  if (date !== undefined) {
    const serial = serialOf(String(date))
    if (serial === undefined)
      throw refused(`the date in ${place} is not a real one written as 2026-03-02 or 2026-03-02T09:30.`)
    return { value: serial, format, dateFormat: Number.isInteger(serial) ? 'yyyy-mm-dd' : 'yyyy-mm-dd hh:mm' }
  }
  if (typeof value === 'string' && value.length > MAX_CELL_CHARS)
    throw refused(`${place} has over ${MAX_CELL_CHARS} characters, which a cell cannot hold.`)
  return { value: (value ?? undefined) as CellValue | undefined, format }
}

function formulaOf(given: string, place: string): string {
  const formula = given.trim().replace(/^=/, '')
  const bare = formula.replaceAll(/"[^"]*"|'[^']*'/g, (quoted) =>
    quoted.startsWith("'") && quoted.includes('[') ? quoted.slice(1, -1) : 'x',
  )
  if (REACHES_OUT.test(bare)) throw refused(`the formula in ${place} reaches outside the workbook. Put in its value.`)
  if (!bare || /["'（），]|[-+*/^&,]$/.test(bare) || bare.split('(').length !== bare.split(')').length)
    throw refused(`the formula in ${place} is not complete, or has full-width signs.`)
  return formula.replaceAll(NEWER, (whole, name?: string) => (name ? `_xlfn.${name.toUpperCase()}` : whole))
}

/** Text is stored as a string, whatever it starts with. `formulaXml` keeps a formula as the file had it. */
export function cellXml({ row, column, value, formula, style }: Cell, prefix = '', formulaXml?: string): string {
  const cell = (type: string | undefined, content: string): string =>
    tag(`${prefix}c`, { r: addressOf(row, column), s: style || undefined, t: type }, content)
  const f = formulaXml ?? (formula ? tag(`${prefix}f`, {}, escaped(formula)) : '')
  const stored = (text: string): string => f + tag(`${prefix}v`, {}, escaped(text))
  if (value === undefined) return cell(undefined, f)
  if (typeof value === 'object') return cell('e', stored(value.error))
  if (typeof value !== 'string')
    return cell(typeof value === 'boolean' ? 'b' : undefined, stored(String(Number(value))))
  const text = value.replaceAll(/_(?=x[\dA-F]{4}_)/gi, '_x005F_')
  return f
    ? cell('str', stored(text))
    : cell('inlineStr', tag(`${prefix}is`, {}, tag(`${prefix}t`, { 'xml:space': 'preserve' }, escaped(text))))
}

/** What the formulas that `picked` names came to. */
export function formulaRemarks(sheets: Sheet[], picked: (cell: Cell) => boolean): string[] {
  const formulas = sheets.flatMap(({ name, cells }) =>
    [...cells]
      .filter(([, cell]) => cell.formula && picked(cell))
      .map(([address, { value }]) => ({ place: `${name}!${address}`, value })),
  )
  const unknown = formulas.filter(({ value }) => value === undefined).map(({ place }) => place)
  const known = formulas.flatMap(({ place, value }) =>
    value === undefined ? [] : [`${place} = ${typeof value === 'object' ? value.error : String(value).slice(0, 80)}`],
  )
  return [
    ...(known.length > 0 ? [`Formulas: ${listed(known)}.`] : []),
    ...(unknown.length > 0
      ? [
          `Not worked out, so empty until a spreadsheet program opens the file: ${listed(unknown)}. Check these formulas.`,
        ]
      : []),
  ]
}
