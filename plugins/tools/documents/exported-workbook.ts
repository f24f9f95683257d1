// What many systems export under the name .xls: an HTML table, Excel 2003's XML, or text with tabs.
import { misnamed } from './formats.ts'
import { openHtml } from './html-workbook.ts'
import { recordsOf } from './read-text.ts'
import { sheetOf, type Workbook } from './workbook.ts'
import { openSpreadsheetXml } from './xml-workbook.ts'

export function openExported(text: string): { storedAs: string; book: Workbook } {
  const head = text.slice(0, 4096)
  if (/<(\w+:)?Workbook[\s>]/.test(head) && head.includes('office:spreadsheet'))
    return { storedAs: 'XML Spreadsheet 2003', book: openSpreadsheetXml(text) }
  if (/^\s*MIME-Version:/i.test(head))
    throw misnamed('xlsx', 'a web archive (MHTML)', 'Ask for it to be saved as .xlsx.')
  if (/^\s*<|<(html|table)[\s>]/i.test(head)) return { storedAs: 'HTML table', book: openHtml(text) }
  const { records, gaps } = recordsOf(text.replaceAll(/\r\n?/g, '\n'))
  if (records.every(({ fields }) => fields.length < 2))
    throw misnamed('xlsx', 'plain text, or a damaged file', 'Copy it to a name that ends in .txt and read that.')
  const cells = records.flatMap(({ fields }, row) =>
    fields.map((field, column) => ({ row: row + 1, column: column + 1, style: 0, value: field || undefined })),
  )
  return { storedAs: 'delimited text', book: { sheets: [sheetOf('Sheet1', cells)], formats: [], dateOffset: 0, gaps } }
}
