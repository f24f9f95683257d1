// First what pdf.js expects of a newer Node than Electron's may be.
import 'core-js/es/promise/with-resolvers.js'
import 'core-js/es/array/to-sorted.js'
import 'core-js/es/array-buffer/transfer-to-fixed-length.js'
import { getDocument } from 'pdfjs-dist/legacy/build/pdf.mjs'
// With this loaded, pdf.js works in this thread and starts no other.
import 'pdfjs-dist/legacy/build/pdf.worker.mjs'
import { BridleError } from '#sdk/errors'
import { encrypted, requireSignature } from './formats.ts'
import { type Jobs, serve } from './jobs.ts'
import { groupsOf } from './marks.ts'
import { collect, type Content, counted, listed, rowOf, spanOf } from './parts.ts'
import { alignedTables } from './pdf-aligned-tables.ts'
import { type Page, pageOf } from './pdf-page.ts'
import { phrasesOf, textOf } from './pdf-phrases.ts'
import { ruledTables } from './pdf-ruled-tables.ts'
import { picturesAsked } from './read-pictures.ts'

/** A scan may still carry a page number or the scanner's stamp as text. */
const STAMP_CHARS = 30
/** A picture that covers less of its page is a logo. */
const LEAST_PICTURED = 0.03

/** The character maps that Chinese PDFs name without embedding them. */
class CharacterMaps {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const map: string = require(`../../../node_modules/pdfjs-dist/cmaps/${filename.replace(/\.bcmap$/, '')}.bcmap`)
    return new Uint8Array(Buffer.from(map, 'base64'))
  }
}

const readPdf: Jobs['readPdf'] = async ({ bytes, ...query }) => {
  requireSignature('pdf', bytes)
  const options = { data: new Uint8Array(bytes), BinaryDataFactory: CharacterMaps, useWorkerFetch: false, verbosity: 0 }
  const pdf = await getDocument({ ...options, maxImageSize: 1, disableFontFace: true }).promise.catch(
    (error: Error) => {
      throw error.name === 'PasswordException' ? encrypted() : error
    },
  )
  const asked = query.maxPictures ? picturesAsked(query.part) : undefined
  if (asked) {
    const [first, last] = spanOf(asked, 'picture', pdf.numPages)
    const toDraw = Array.from({ length: last - first + 1 }, (_, index) => first + index)
    return { format: 'pdf', outline: counted(pdf.numPages, 'page'), passages: [], gaps: [], toDraw }
  }
  const [blank, stamped, broken, pictured, toDraw]: [number[], number[], number[], number[], number[]] = [
    [],
    [],
    [],
    [],
    [],
  ]
  const found = await collect('page', pdf.numPages, query, async (number) => {
    try {
      const source = await pdf.getPage(number)
      const page = await pageOf(source)
      source.cleanup()
      const chars = page.pieces.reduce((sum, { text }) => sum + text.length, 0)
      const hasPicture = page.pictured > LEAST_PICTURED
      if (chars === 0) blank.push(number)
      else if (hasPicture) (chars < STAMP_CHARS ? stamped : pictured).push(number)
      if (chars === 0 ? page.pictured > 0 || page.hasDrawing : hasPicture && chars < STAMP_CHARS) toDraw.push(number)
      return [...contentsOf(page, number), ...page.comments.map((text) => ({ text, note: 'comment' }))]
    } catch {
      broken.push(number)
      return []
    }
  })
  const gaps = [
    ...(blank.length > 0 ? [`No text on page ${listed(blank)}: scanned, or blank.`] : []),
    ...(stamped.length > 0 ? [`Page ${listed(stamped)}: a picture with little text, probably scanned.`] : []),
    ...(broken.length > 0 ? [`Page ${listed(broken)}: damaged, and not read.`] : []),
    ...(pictured.length > 0 && query.maxPictures
      ? [`Page ${listed(pictured)} has pictures. To see a page, read a part such as "picture ${pictured[0]}".`]
      : []),
  ]
  if (found.passages.length > 0 || (query.maxPictures && toDraw.length > 0))
    return { format: 'pdf', gaps, ...found, toDraw }
  if (broken.length > 0) throw new Error(`page ${listed(broken)} cannot be read`)
  throw new BridleError(
    'DOCUMENT_SCANNED',
    `has no text on page ${listed(blank)} of ${pdf.numPages}: it is scanned, or blank. Ask for a copy with text (OCR), or for the pages as images.`,
  )
}

/** Text in the order of the file, with each table where its first text stands. */
function contentsOf(page: Page, number: number): Content[] {
  if (page.plain) return [{ text: page.plain.trim() }]
  const phrases = phrasesOf(page.pieces, page)
  const ruled = ruledTables(phrases, page)
  const taken = new Set(ruled.flatMap((table) => table.phrases))
  const tables = [...ruled, ...alignedTables(phrases.filter((phrase) => !taken.has(phrase)))]
  const tableOf = new Map(tables.flatMap((table) => table.phrases.map((phrase) => [phrase, table])))
  const shown = new Set<unknown>()
  return groupsOf(phrases, (phrase) => tableOf.get(phrase)).flatMap((group) => {
    const table = tableOf.get(group[0]!)
    if (!table) return [{ text: textOf(group) }]
    if (shown.has(table)) return []
    shown.add(table)
    return table.rows.map((cells) => rowOf(`table ${number}.${shown.size}`, cells))
  })
}

void serve({ readPdf })
