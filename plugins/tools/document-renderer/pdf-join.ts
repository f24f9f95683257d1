import type { Jobs } from './jobs.ts'
import { heapOf, openPdf, startPdfium } from './pdfium.ts'
import { withoutRadicals } from './pdf-radicals.ts'

export async function join(parts: Uint8Array[]): ReturnType<Jobs['join']> {
  const library = await startPdfium()
  const whole = library.FPDF_CreateNewDocument()
  for (const part of parts)
    library.FPDF_ImportPagesByIndex(
      whole,
      openPdf(library, withoutRadicals(part)),
      0,
      0,
      library.FPDF_GetPageCount(whole),
    )
  const writer = library.PDFiumExt_OpenFileWriter()
  library.PDFiumExt_SaveAsCopy(whole, writer)
  const size = library.PDFiumExt_GetFileWriterSize(writer)
  const start = library.pdfium.wasmExports.malloc(size)
  library.PDFiumExt_GetFileWriterData(writer, start, size)
  return { bytes: heapOf(library).slice(start, start + size), count: library.FPDF_GetPageCount(whole) }
}
