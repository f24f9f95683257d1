import { escapeUTF8 } from 'entities'
import { strToU8, zipSync } from 'fflate'
import type { DocumentCell, Passage } from '#sdk'
import type { Jobs } from './jobs.ts'

const SCHEMAS = 'http://schemas.openxmlformats.org'
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`
const SPACES = `xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${RELATIONS}"`
const WIDTH = { least: 9, most: 60 }
/** Style 1 is for numbers, which stand at the right. */
const STYLES = `<styleSheet ${SPACES}><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts><fills><fill><patternFill patternType="none"/></fill></fills><borders><border/></borders><cellXfs><xf/><xf applyAlignment="1"><alignment horizontal="right"/></xf></cellXfs></styleSheet>`

// oxlint-disable-next-line no-control-regex -- XML cannot hold them.
const escaped = (text: string): string => escapeUTF8(text.replaceAll(/[\0-\b\v\f\x0E-\x1F]/g, ''))

function relations(targets: [kind: string, target: string][]): string {
  const each = targets.map(
    ([kind, target], index) => `<Relationship Id="r${index}" Type="${RELATIONS}/${kind}" Target="${target}"/>`,
  )
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join('')}</Relationships>`
}

function sheetOf(rows: Passage[]): string {
  const widths = new Map<number, number>()
  const merges: string[] = []
  function cellOf({ text, value, address = '' }: DocumentCell): string {
    const [first = '', last] = address.split(':')
    const column = (first.match(/[A-Z]/g) ?? []).reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0)
    const width = text.length + (text.match(/[\u2E80-\uFFEF]/g)?.length ?? 0) + 2
    if (last) merges.push(`<mergeCell ref="${address}"/>`)
    else widths.set(column, Math.min(WIDTH.most, Math.max(width, widths.get(column) ?? WIDTH.least)))
    return `<c r="${first}" s="${value === undefined ? 0 : 1}" t="inlineStr"><is><t xml:space="preserve">${escaped(text)}</t></is></c>`
  }
  const data = rows.map(({ row }) => {
    const cells = row!.cells.filter(({ text, address }) => text && address)
    return cells[0] ? `<row r="${/\d+/.exec(cells[0].address!)![0]}">${cells.map(cellOf).join('')}</row>` : ''
  })
  const columns = [...widths].map(
    ([column, width]) => `<col min="${column}" max="${column}" width="${width}" customWidth="1"/>`,
  )
  return `<worksheet ${SPACES}><cols>${columns.join('')}</cols><sheetData>${data.join('')}</sheetData><mergeCells>${merges.join('')}</mergeCells></worksheet>`
}

export function plainWorkbook({ sheets, passages }: Parameters<Jobs['plainWorkbook']>[0]): Uint8Array {
  const paths = sheets.map((_, index) => `worksheets/sheet${index + 1}.xml`)
  const listed = sheets.map((name, index) => `<sheet name="${escaped(name)}" sheetId="${index + 1}" r:id="r${index}"/>`)
  const rowsOf = (name: string): Passage[] => passages.filter(({ row, chart }) => row?.table === name && !chart)
  const parts: Record<string, string> = {
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>`,
    '_rels/.rels': relations([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<workbook ${SPACES}><sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations([
      ...paths.map((path): [string, string] => ['worksheet', path]),
      ['styles', 'styles.xml'],
    ]),
    'xl/styles.xml': STYLES,
    ...Object.fromEntries(sheets.map((name, index) => [`xl/${paths[index]}`, sheetOf(rowsOf(name))])),
  }
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])), { level: 1 })
}
