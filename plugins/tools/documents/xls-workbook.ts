// A workbook of Excel 95 to 2003.
import { isUtf8 } from 'node:buffer'
import type { Area } from './addresses.ts'
import { picturesAmong } from './compound-file.ts'
import { damaged, encrypted, misnamed } from './formats.ts'
import { marked, type Run } from './marks.ts'
import { builtInFormat, DAYS_FROM_1900_TO_1904 } from './number-formats.ts'
import { type Cell, type CellValue, sheetOf, type StoredSheet, type Workbook } from './workbook.ts'
import { encodingOf, RecordReader, recordsOf, type XlsRecord, type XlsText } from './xls-records.ts'

// oxfmt-ignore
const ID = {
  formula: 0x06, end: 0x0a, note: 0x1c, date1904: 0x22, password: 0x2f, font: 0x31, codePage: 0x42, sheet: 0x85,
  numbers: 0xbd, richLabel: 0xd6, style: 0xe0, merged: 0xe5, object: 0x5d, drawings: 0xeb, strings: 0xfc, sharedLabel: 0xfd,
  number: 0x203, label: 0x204, truthOrError: 0x205, formulaText: 0x207, row: 0x208, shortNumber: 0x27e, format: 0x41e,
  start: 0x809,
}
const EXCEL_97 = 0x600
const WHOLE_BOOK = 5
const MACROS = 6
const [PICTURE, DROP_DOWN] = [8, 20]
// oxfmt-ignore
const ERRORS: Record<number, string> = { 0: '#NULL!', 7: '#DIV/0!', 15: '#VALUE!', 23: '#REF!', 29: '#NAME?', 36: '#NUM!', 42: '#N/A' }

export function openXls(stream: Buffer): Workbook {
  if (stream.length < 8 || stream.readUInt16LE(0) !== ID.start)
    throw misnamed('xlsx', 'in a format older than Excel 95', 'Ask for it to be saved as .xlsx.')
  const isUnicode = stream.readUInt16LE(4) === EXCEL_97
  const gaps = new Set<string>()
  const fonts: Omit<Run, 'text'>[] = []
  const styles: { font: number; format: number }[] = []
  const formats = new Map<number, string>()
  const strings: XlsText[] = []
  const drawings: Buffer[] = []
  const listed: { name: string; hidden: boolean; start: number }[] = []
  let encoding: string | undefined
  let dateOffset = 0

  function textIn(record: XlsRecord, at: number, lengthBytes = 2): XlsText {
    const reader = new RecordReader(record, at)
    const length = reader.number(lengthBytes)
    if (isUnicode) return reader.text(length)
    const bytes = reader.bytes(length)
    const guess = isUtf8(bytes) ? 'utf-8' : 'gbk'
    if (!encoding && guess === 'gbk') gaps.add('The file names no encoding, and was read as GBK.')
    return { text: new TextDecoder(encoding ?? guess).decode(bytes), runs: [] }
  }

  /** There is no font 4. */
  const fontAt = (index = 0): Omit<Run, 'text'> | undefined => fonts[index > 4 ? index - 1 : index]

  function readGlobals(): void {
    for (const record of recordsOf(stream, 0)) {
      const { id, data } = record
      if (id === ID.end) return
      if (id === ID.password) throw encrypted()
      if (id === ID.codePage) encoding = encodingOf(data.readUInt16LE(0))
      else if (id === ID.date1904) dateOffset = data[0] ? DAYS_FROM_1900_TO_1904 : 0
      else if (id === ID.font)
        fonts.push({ struck: (data[2]! & 8) > 0, script: ([undefined, '^', '_'] as const)[data[8]!] })
      else if (id === ID.style) styles.push({ font: data.readUInt16LE(0), format: data.readUInt16LE(2) })
      else if (id === ID.format) formats.set(data.readUInt16LE(0), textIn(record, 2, isUnicode ? 2 : 1).text)
      else if (id === ID.sheet && data[5] !== MACROS)
        listed.push({ name: textIn(record, 6, 1).text, hidden: (data[4]! & 3) > 0, start: data.readUInt32LE(0) })
      else if (id === ID.drawings) drawings.push(data, ...record.continued)
      else if (id === ID.strings) {
        const reader = new RecordReader(record, 8)
        while (!reader.isAtEnd && strings.length < data.readUInt32LE(4)) strings.push(reader.text(reader.number(2)))
      }
    }
  }

  function readSheet({ name, hidden, start }: (typeof listed)[number]): StoredSheet {
    const cells: Cell[] = []
    const merged: Area[] = []
    const hiddenRows = new Set<number>()
    // A chart is a run of records of its own within the sheet's.
    let depth = 0
    let awaitingText: Cell | undefined
    for (const record of recordsOf(stream, start)) {
      const { id, data } = record
      const short = (at: number): number => data.readUInt16LE(at)
      const add = (value?: CellValue, column = short(2), style = short(4)): Cell =>
        cells[cells.push({ row: short(0) + 1, column: column + 1, style, value }) - 1]!
      const addText = ({ text, runs }: XlsText): void => {
        const cell = add(text)
        const all = [{ start: 0, font: styles[cell.style]?.font }, ...runs]
        if (runs.length > 0)
          cell.shown = marked(
            all.map((run, index) => ({ text: text.slice(run.start, all[index + 1]?.start), ...fontAt(run.font) })),
          )
      }
      if (id === ID.start) depth++
      if (depth === 0) throw damaged(`its part ${name} is missing`)
      if (id === ID.end && --depth === 0) break
      if (depth > 1 || (id === ID.object && data[4] !== DROP_DOWN && data[4] !== PICTURE) || id === ID.note)
        gaps.add('Charts, shapes and comments are not read from this format. Ask for it to be saved as .xlsx.')
      else if (id === ID.number) add(data.readDoubleLE(6))
      else if (id === ID.shortNumber) add(shortNumber(data.readInt32LE(6)))
      else if (id === ID.numbers)
        for (let at = 4; at + 8 <= data.length; at += 6)
          add(shortNumber(data.readInt32LE(at + 2)), short(2) + (at - 4) / 6, short(at))
      else if (id === ID.label || id === ID.richLabel) addText(textIn(record, 6))
      else if (id === ID.sharedLabel) {
        const text = strings[data.readUInt32LE(6)]
        if (!text) throw damaged(`its shared text ${data.readUInt32LE(6)} is missing`)
        addText(text)
      } else if (id === ID.truthOrError) add(data[7] ? errorOf(data[6]!) : data[6] === 1)
      else if (id === ID.formula) {
        gaps.add('Formulas of this format are shown only by their stored values.')
        const cell = add(
          short(12) === 0xffff ? ['', data[8] === 1, errorOf(data[8]!), ''][data[6]!] : data.readDoubleLE(6),
        )
        awaitingText = cell.value === '' ? cell : undefined
      } else if (id === ID.formulaText && awaitingText) awaitingText.value = textIn(record, 0).text
      else if (id === ID.row && data[12]! & 0x20) hiddenRows.add(short(0) + 1)
      else if (id === ID.merged)
        for (let at = 2; at + 8 <= data.length; at += 8)
          merged.push({
            top: short(at) + 1,
            bottom: short(at + 2) + 1,
            left: short(at + 4) + 1,
            right: short(at + 6) + 1,
          })
    }
    return sheetOf(name, cells, { hidden, merged, hiddenRows })
  }

  // Simple exporters write one bare sheet, with no workbook around it.
  readGlobals()
  if (stream.readUInt16LE(6) !== WHOLE_BOOK) listed.push({ name: 'Sheet1', hidden: false, start: 0 })
  if (listed.length === 0) throw damaged('it has no sheets')
  return {
    sheets: listed.map(readSheet),
    formats: styles.map(
      ({ format }) => (format === 14 || format === 22 ? undefined : formats.get(format)) ?? builtInFormat(format),
    ),
    struck: new Set(styles.flatMap(({ font }, index) => (fontAt(font)?.struck ? [index] : []))),
    dateOffset,
    gaps: [...gaps],
    pictures: picturesAmong(Buffer.concat(drawings)),
  }
}

function errorOf(code: number): CellValue {
  return { error: ERRORS[code] ?? '#N/A' }
}

/** A whole number or the top of a double, and perhaps in hundredths. */
function shortNumber(bits: number): number {
  const double = Buffer.alloc(8)
  double.writeInt32LE(bits & ~3, 4)
  return (bits & 2 ? bits >> 2 : double.readDoubleLE(0)) / (bits & 1 ? 100 : 1)
}
