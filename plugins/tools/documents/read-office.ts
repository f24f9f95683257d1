// A file is read as what it is, whichever of its kind's names it has.
import type { DocumentQuery, DocumentText } from '#sdk'
import { streamsOf } from './compound-file.ts'
import { openDoc } from './doc-file.ts'
import { bufferOf, containerOf, encrypted, misnamed } from './formats.ts'
import type { OfficeFormat } from './jobs.ts'
import { isOds, openOds } from './ods-workbook.ts'
import { OfficePackage } from './office-package.ts'
import { readDoc } from './read-doc.ts'
import { readDocx } from './read-docx.ts'
import { Pictures } from './read-pictures.ts'
import { readPptx } from './read-pptx.ts'
import { readWorkbook } from './read-workbook.ts'
import { readXlsx } from './read-xlsx.ts'
import type { Workbook } from './workbook.ts'
import { openXls } from './xls-workbook.ts'
import { entriesOf } from './zip.ts'

const READERS = { docx: readDocx, xlsx: readXlsx, pptx: readPptx }

export async function readOffice(format: OfficeFormat, bytes: Uint8Array, query: DocumentQuery): Promise<DocumentText> {
  const container = containerOf(bytes)
  if (format === 'xlsx' && container === 'records') return readAsXlsx('xls', openXls(bufferOf(bytes)), query)
  if (format === 'xlsx' && container === 'zip' && isOds(entriesOf(bytes)))
    return readAsXlsx('ods', openOds(entriesOf(bytes)), query)
  if (format === 'pptx' || container !== 'compound') return READERS[format](new OfficePackage(format, bytes), query)
  if (bufferOf(bytes).includes('EncryptedPackage', 0, 'utf16le')) throw encrypted()
  const streamOf = streamsOf(bytes)
  const [book, document] = [streamOf('Workbook') ?? streamOf('Book'), streamOf('WordDocument')]
  if (format === 'xlsx' && book) return readAsXlsx('xls', openXls(book), query)
  if (format === 'docx' && document) return readDoc(openDoc(streamOf), query)
  const actual = book ? 'xls' : document ? 'doc' : undefined
  throw actual
    ? misnamed(format, `a ${actual} file`, `Copy it to a name that ends in .${actual}.`)
    : misnamed(format, 'in the old Office format (.doc, .xls or .ppt)', `Ask for it to be saved as .${format}.`)
}

export async function readAsXlsx(storedAs: string, book: Workbook, query: DocumentQuery): Promise<DocumentText> {
  const { pictures: stored = [] } = book
  const pictures = new Pictures((index) => stored[Number(index)])
  for (const index of stored.keys()) pictures.numberOf(String(index))
  const hint = stored.length > 0 ? ['Its sheets have pictures. Read part "picture 1-".'] : []
  const read = async (): ReturnType<typeof readWorkbook> => {
    const found = await readWorkbook(book, query)
    return { ...found, gaps: [...found.gaps, ...hint] }
  }
  return {
    storedAs,
    ...(await pictures.alongWith('xlsx', stored.length > 0 ? query : { ...query, part: undefined }, read)),
  }
}
