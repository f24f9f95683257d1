// First what pdf.js expects of a newer Node than Electron's may be.
import 'core-js/es/promise/with-resolvers.js'
import 'core-js/es/array-buffer/transfer-to-fixed-length.js'
import { getDocument, OPS, type PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs'
// With this loaded, pdf.js works in this thread and starts no other.
import 'pdfjs-dist/legacy/build/pdf.worker.mjs'
import type { DocumentQuery, DocumentText } from '#sdk'
import { BridleError } from '#sdk/errors'
import { encrypted, requireSignature } from './formats.ts'
import { serve } from './jobs.ts'
import { collect, listed } from './parts.ts'

/** A scan may still carry a page number or the scanner's stamp as text. */
const STAMP_CHARS = 30
const PICTURES = new Set([OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject])

/** The character maps that Chinese PDFs name without embedding them. */
class CharacterMaps {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const map: string = require(`../../../node_modules/pdfjs-dist/cmaps/${filename.replace(/\.bcmap$/, '')}.bcmap`)
    return new Uint8Array(Buffer.from(map, 'base64'))
  }
}

async function readPdf({ bytes, ...query }: DocumentQuery & { bytes: Uint8Array }): Promise<DocumentText> {
  requireSignature('pdf', bytes)
  const options = { data: new Uint8Array(bytes), BinaryDataFactory: CharacterMaps, useWorkerFetch: false, verbosity: 0 }
  const pdf = await getDocument(options).promise.catch((error: Error) => {
    throw error.name === 'PasswordException' ? encrypted() : error
  })
  const [blank, stamped, broken]: [number[], number[], number[]] = [[], [], []]
  const found = await collect('page', pdf.numPages, query, async (number) => {
    try {
      const page = await pdf.getPage(number)
      const text = await textOf(page)
      if (!text) blank.push(number)
      else if (text.length < STAMP_CHARS && (await hasPicture(page))) stamped.push(number)
      page.cleanup()
      return text ? [{ text }] : []
    } catch {
      broken.push(number)
      return []
    }
  })
  const gaps = [
    ...(blank.length > 0 ? [`No text on page ${listed(blank)}: scanned, or blank.`] : []),
    ...(stamped.length > 0 ? [`Page ${listed(stamped)}: a picture with little text, probably scanned.`] : []),
    ...(broken.length > 0 ? [`Page ${listed(broken)}: damaged, and not read.`] : []),
  ]
  if (found.passages.length > 0) return { format: 'pdf', gaps, ...found }
  if (broken.length > 0) throw new Error(`page ${listed(broken)} cannot be read`)
  throw new BridleError(
    'DOCUMENT_SCANNED',
    `has no text on page ${listed(blank)} of ${pdf.numPages}: it is scanned, or blank. Ask for a copy with text (OCR), or for the pages as images.`,
  )
}

async function textOf(page: PDFPageProxy): Promise<string> {
  const { items } = await page.getTextContent()
  const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('')
  // Some fonts map common characters to the radicals that look like them, which no search would find.
  return text.replaceAll(/[\u2F00-\u2FDF]/g, (radical) => radical.normalize('NFKC')).trim()
}

async function hasPicture(page: PDFPageProxy): Promise<boolean> {
  return (await page.getOperatorList()).fnArray.some((operator) => PICTURES.has(operator))
}

void serve({ readPdf })
