/** Rows and columns count from 1. */
export interface Area {
  top: number
  left: number
  bottom: number
  right: number
}

export const WHOLE_SHEET: Area = { top: 1, left: 1, bottom: 1_048_576, right: 16_384 }

export function columnName(column: number): string {
  return column < 1 ? '' : columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26))
}

export function columnNumber(name: string): number {
  let number = 0
  for (let index = 0; index < name.length; index++) number = number * 26 + (name.charCodeAt(index) & 31)
  return number
}

export function addressOf(row: number, column: number): string {
  return columnName(column) + row
}

export function nameOfArea({ top, left, bottom, right }: Area): string {
  return top === bottom && left === right ? addressOf(top, left) : `${addressOf(top, left)}:${addressOf(bottom, right)}`
}

/** `B2`, `$B$2:C9`, `B:C`, `2:9` or `2-`. */
export function areaOf(range: string): Area | undefined {
  const match = /^([A-Z]{0,3})(\d*)(?:[:-]([A-Z]{0,3})(\d*))?$/i.exec(range.normalize('NFKC').replaceAll(/[$\s]/g, ''))
  if (!match) return undefined
  const [, left = '', top = '', right = left, bottom = top] = match
  // Letters alone are more likely the name of a sheet that is not there.
  if (!top && (!left || match[3] === undefined)) return undefined
  const area = {
    top: Number(top || 1),
    left: columnNumber(left) || 1,
    bottom: Number(bottom || WHOLE_SHEET.bottom),
    right: columnNumber(right) || WHOLE_SHEET.right,
  }
  return area.top >= 1 && area.top <= area.bottom && area.left <= area.right ? area : undefined
}

export function holds({ top, left, bottom, right }: Area, row: number, column: number): boolean {
  return row >= top && row <= bottom && column >= left && column <= right
}

/** A formula as it would be if it were copied some rows down and columns across. */
export function shifted(formula: string, rows: number, columns: number): string {
  const quotedOrCell = /"[^"]*"|'[^']*'|(?<![\p{L}\d_.])(\$?)([A-Z]{1,3})(\$?)(\d+)(?![\p{L}\d_(!])/gu
  return formula.replaceAll(quotedOrCell, (whole, fixedColumn, column?: string, fixedRow?: string, row?: string) =>
    column
      ? `${fixedColumn}${columnName(columnNumber(column) + (fixedColumn ? 0 : columns))}${fixedRow}${Number(row) + (fixedRow ? 0 : rows)}`
      : whole,
  )
}

/** In a formula: a text in quotes, or a cell, an area, or whole columns or rows, perhaps after a sheet's name. */
export const REFERENCE =
  /"[^"]*"|(?<![\p{L}\d_.])(?:(?:'((?:[^']|'')+)'|([\p{L}\d_.]+))!)?\$?(?:([A-Z]{1,3})\$?(\d+)(?::\$?([A-Z]{1,3})\$?(\d+))?|([A-Z]{1,3}):\$?([A-Z]{1,3})|(\d+):\$?(\d+))(?![\p{L}\d_(!])/giu

/** What a match of REFERENCE names, unless it is a text. */
export function referenceIn(match: ArrayLike<string | undefined>): { sheet?: string; area: Area } | undefined {
  if (match[0]!.startsWith('"')) return undefined
  const rowOf = (digits: string | number): number => Math.min(Number(digits), WHOLE_SHEET.bottom)
  const [top, bottom] = [rowOf(match[4] ?? match[9] ?? 1), rowOf(match[6] ?? match[4] ?? match[10] ?? Infinity)]
  const [left, right] = [
    columnNumber(match[3] ?? match[7] ?? 'A'),
    columnNumber(match[5] ?? match[3] ?? match[8] ?? 'XFD'),
  ]
  return {
    sheet: match[2] ?? match[1]?.replaceAll("''", "'"),
    area: {
      top: Math.min(top, bottom),
      left: Math.min(left, right),
      bottom: Math.max(top, bottom),
      right: Math.max(left, right),
    },
  }
}
