// Documents as other programs save them, built without the code under test.
import { deflateSync } from 'node:zlib'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'

const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships'
const PACKAGE = 'http://schemas.openxmlformats.org/package/2006'
const TYPE = 'application/vnd.openxmlformats-officedocument'
const WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
const SHEET = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="${OFFICE}"`

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')

export function relations(targets: [kind: string, target: string][]): string {
  const each = targets.map(
    ([kind, target], index) => `<Relationship Id="r${index}" Type="${OFFICE}/${kind}" Target="${target}"/>`,
  )
  return `<Relationships xmlns="${PACKAGE}/relationships">${each.join('')}</Relationships>`
}

export function zipOf(parts: Record<string, string>): Buffer {
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)]))))
}

/** The same zip with parts added or replaced. A function changes a part's text, and `null` takes the part out. */
export function withParts(
  zip: Buffer,
  changes: Record<string, string | Buffer | null | ((xml: string) => string)>,
): Buffer {
  const parts = unzipSync(zip)
  for (const [path, change] of Object.entries(changes)) {
    if (change === null) delete parts[path]
    else parts[path] = Buffer.from(typeof change === 'function' ? change(strFromU8(parts[path]!)) : change)
  }
  return Buffer.from(zipSync(parts))
}

export function packageOf(main: string, types: Record<string, string>, parts: Record<string, string>): Buffer {
  const overrides = Object.entries(types).map(
    ([path, type]) => `<Override PartName="/${path}" ContentType="${TYPE}.${type}+xml"/>`,
  )
  return zipOf({
    '[Content_Types].xml': `<Types xmlns="${PACKAGE}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>${overrides.join('')}</Types>`,
    '_rels/.rels': relations([['officeDocument', main]]),
    ...parts,
  })
}

/** A string is a paragraph, or a heading if it starts with `# `. Rows of strings are a table. */
export function docxOf(blocks: (string | string[][] | { xml: string })[]): Buffer {
  const paragraph = (text: string): string =>
    `<w:p>${text.startsWith('# ') ? '<w:pPr><w:pStyle w:val="1"/></w:pPr>' : ''}<w:r><w:t xml:space="preserve">${escaped(text.replace(/^# /, ''))}</w:t></w:r></w:p>`
  const row = (cells: string[]): string =>
    `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join('')}</w:tr>`
  const body = blocks.map((block) =>
    typeof block === 'string'
      ? paragraph(block)
      : 'xml' in block
        ? block.xml
        : `<w:tbl>${block.map(row).join('')}</w:tbl>`,
  )
  const types = { 'word/document.xml': 'wordprocessingml.document.main', 'word/styles.xml': 'wordprocessingml.styles' }
  return packageOf('word/document.xml', types, {
    'word/document.xml': `<w:document ${WORD}><w:body>${body.join('')}</w:body></w:document>`,
    'word/_rels/document.xml.rels': relations([['styles', 'styles.xml']]),
    // A Chinese Word gives its heading styles numbers for ids.
    'word/styles.xml': `<w:styles ${WORD}><w:style w:type="paragraph" w:styleId="1"><w:name w:val="heading 1"/></w:style></w:styles>`,
  })
}

/** The styles of `xlsxOf`, by their number formats. */
const STYLES = { general: 0, date: 14, percent: 10, thousands: 4, chineseDate: 31 }

type FixtureCell =
  | string
  | number
  | null
  | { value?: number; formula?: string; style?: keyof typeof STYLES }
  | { xml: string }

export function xlsxOf(
  sheets: Record<string, FixtureCell[][]>,
  {
    hidden = [],
    merged = [],
    parts = {},
    calcChain,
  }: {
    hidden?: string[]
    /** In the first sheet. */ merged?: string[]
    parts?: Record<string, string>
    calcChain?: string
  } = {},
): Buffer {
  const strings: string[] = []
  function cellXml(cell: FixtureCell, address: string): string {
    if (cell === null) return ''
    if (typeof cell === 'string') return `<c r="${address}" t="s"><v>${strings.push(cell) - 1}</v></c>`
    if (typeof cell === 'number') return cellXml({ value: cell }, address)
    if ('xml' in cell) return `<c r="${address}">${cell.xml}</c>`
    const content =
      (cell.formula ? `<f>${escaped(cell.formula)}</f>` : '') + (cell.value === undefined ? '' : `<v>${cell.value}</v>`)
    return `<c r="${address}" s="${Object.keys(STYLES).indexOf(cell.style ?? 'general')}">${content}</c>`
  }
  const names = Object.keys(sheets)
  const sheetParts = Object.values(sheets).map((rows, index) => {
    const data = rows.map(
      (cells, row) =>
        `<row r="${row + 1}">${cells.map((cell, column) => cellXml(cell, String.fromCharCode(65 + column) + (row + 1))).join('')}</row>`,
    )
    const merges =
      index === 0 && merged.length > 0
        ? `<mergeCells>${merged.map((ref) => `<mergeCell ref="${ref}"/>`).join('')}</mergeCells>`
        : ''
    return [
      `xl/worksheets/sheet${index + 1}.xml`,
      `<worksheet ${SHEET}><sheetData>${data.join('')}</sheetData>${merges}</worksheet>`,
    ] as const
  })
  const types = {
    'xl/workbook.xml': 'spreadsheetml.sheet.main',
    'xl/styles.xml': 'spreadsheetml.styles',
    'xl/sharedStrings.xml': 'spreadsheetml.sharedStrings',
    ...Object.fromEntries(sheetParts.map(([path]) => [path, 'spreadsheetml.worksheet'])),
    ...(calcChain && { 'xl/calcChain.xml': 'spreadsheetml.calcChain' }),
  }
  const listed = names.map(
    (name, index) =>
      `<sheet name="${escaped(name)}" sheetId="${index + 1}" r:id="r${index}"${hidden.includes(name) ? ' state="hidden"' : ''}/>`,
  )
  return packageOf('xl/workbook.xml', types, {
    'xl/workbook.xml': `<workbook ${SHEET}><sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations([
      ...sheetParts.map(([path]): [string, string] => ['worksheet', `/${path}`]),
      ['styles', 'styles.xml'],
      ['sharedStrings', 'sharedStrings.xml'],
      ...(calcChain ? [['calcChain', 'calcChain.xml'] as [string, string]] : []),
    ]),
    'xl/styles.xml': `<styleSheet ${SHEET}><fonts><font/></fonts><fills><fill/></fills><borders><border/></borders><cellXfs>${Object.values(
      STYLES,
    )
      .map((id) => `<xf numFmtId="${id}"/>`)
      .join('')}</cellXfs></styleSheet>`,
    'xl/sharedStrings.xml': `<sst ${SHEET}>${strings.map((text) => `<si><t>${escaped(text)}</t></si>`).join('')}</sst>`,
    ...Object.fromEntries(sheetParts),
    ...(calcChain && { 'xl/calcChain.xml': `<calcChain ${SHEET}><c r="${calcChain}" i="1"/></calcChain>` }),
    ...parts,
  })
}

/**
 * A page for each string, of up to 50 lines of 50 Chinese characters. The font is not embedded, so reading it needs the
 * character maps. `null` is a scanned page, and a buffer is a deflated content stream.
 */
export function pdfOf(pages: (string | null | Buffer)[], trailer = ''): Buffer {
  const line = (text: string): string => `<${Buffer.from(text, 'utf16le').swap16().toString('hex')}> Tj T*`
  const drawing = (page: string | null): string =>
    page === null
      ? 'q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q'
      : `BT /F 10 Tf 15 TL 40 800 Td ${page.split('\n').map(line).join(' ')} ET`
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/W[1 95 500]/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>/FontDescriptor<</FontName/STSong-Light/Flags 6>>>>]>>',
    ...pages.flatMap((page, index) => {
      const stream = (Buffer.isBuffer(page) ? page : deflateSync(drawing(page))).toString('latin1')
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents ${5 + 2 * index} 0 R/Resources<</Font<</F 3 0 R>>>>>>`,
        `<</Filter/FlateDecode/Length ${stream.length}>>stream\n${stream}\nendstream`,
      ]
    }),
  ]
  let body = '%PDF-1.4\n'
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`
    body += `${index + 1} 0 obj\n${object}\nendobj\n`
  }
  return Buffer.from(
    `${body}${table}trailer<</Size ${objects.length + 1}/Root 1 0 R${trailer}>>\nstartxref\n${body.length}\n%%EOF\n`,
    'latin1',
  )
}
