import type { WrappedPdfiumModule } from '@embedpdf/pdfium'
import { damaged, encrypted } from './jobs.ts'

const WRONG_PASSWORD = 4

export async function startPdfium(): Promise<WrappedPdfiumModule> {
  // Its ES module asks where it lies, which an evaluated script cannot tell.
  const { init } = require('@embedpdf/pdfium') as typeof import('@embedpdf/pdfium')
  const library = await init({ wasmBinary: Buffer.from(require('@embedpdf/pdfium/pdfium.wasm'), 'base64') as never })
  library.PDFiumExt_Init()
  return library
}

/** It is another array after each allocation. */
export function heapOf({ pdfium }: WrappedPdfiumModule): Uint8Array {
  return (pdfium as unknown as { HEAPU8: Uint8Array }).HEAPU8
}

export function openPdf(library: WrappedPdfiumModule, bytes: Uint8Array): number {
  const start = library.pdfium.wasmExports.malloc(bytes.length)
  heapOf(library).set(bytes, start)
  const pdf = library.FPDF_LoadMemDocument(start, bytes.length, '')
  if (!pdf) throw library.FPDF_GetLastError() === WRONG_PASSWORD ? encrypted() : damaged('it cannot be opened as a PDF')
  return pdf
}
