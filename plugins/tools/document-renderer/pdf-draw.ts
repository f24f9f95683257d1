import type { WrappedPdfiumModule } from '@embedpdf/pdfium'
import type { Drawn, Jobs } from './jobs.ts'
import { heapOf, openPdf, startPdfium } from './pdfium.ts'
import { lendFonts } from './pdf-fonts.ts'

/** Of a page's longer side. Models shrink what is larger. */
const PIXELS = 1568
/** A long strip, such as a receipt, stays this wide while its area allows. */
const MIN_SIDE = 800
const MAX_SIDE = 7800
const WITH_ANNOTATIONS = 0x01
const AS_RGBA = 0x10
const WHITE = 0xffffffff
const PNG_LEVEL = 4
const NO_FONT = 'The PDF names a Chinese, Japanese or Korean font, and this machine has none, so that text is missing.'

export async function draw({ bytes, numbers, fonts }: Parameters<Jobs['draw']>[0]): Promise<Drawn> {
  const library = await startPdfium()
  const gaps = new Set<string>()
  lendFonts(library, fonts, () => gaps.add(NO_FONT))
  const pdf = openPdf(library, bytes)
  const form = library.PDFiumExt_InitFormFillEnvironment(pdf, library.PDFiumExt_OpenFormFillInfo())
  const count = library.FPDF_GetPageCount(pdf)
  const pages = numbers
    .filter((number) => Number.isInteger(number) && number >= 1 && number <= count)
    .flatMap((number) => {
      const page = library.FPDF_LoadPage(pdf, number - 1)
      if (page) return { number, png: pngOf(library, page, form) }
      gaps.add(`Page ${number} is damaged, and was not drawn.`)
      return []
    })
  return { count, pages, gaps: [...gaps] }
}

function pngOf(library: WrappedPdfiumModule, page: number, form: number): Uint8Array {
  const { malloc, free } = library.pdfium.wasmExports
  const sides = [library.FPDF_GetPageWidthF(page), library.FPDF_GetPageHeightF(page)]
  const [short, long] = [Math.min(...sides), Math.max(...sides)]
  const scale = Math.min(Math.max(PIXELS / long, MIN_SIDE / short), MAX_SIDE / long)
  const [width, height] = sides.map((side) => Math.max(1, Math.round(side * scale))) as [number, number]
  const bitmap = library.FPDFBitmap_Create(width, height, 1)
  const area = [0, 0, width, height] as const
  library.FPDFBitmap_FillRect(bitmap, ...area, WHITE)
  library.FORM_OnAfterLoadPage(page, form)
  library.FPDF_RenderPageBitmap(bitmap, page, ...area, 0, WITH_ANNOTATIONS | AS_RGBA)
  library.FPDF_FFLDraw(form, bitmap, page, ...area, 0, WITH_ANNOTATIONS | AS_RGBA)
  const result = malloc(4)
  const length = library.EPDF_PNG_EncodeRGBA(
    library.FPDFBitmap_GetBuffer(bitmap),
    width,
    height,
    4 * width,
    PNG_LEVEL,
    result,
  )
  const start = library.pdfium.getValue(result, 'i32')
  const png = heapOf(library).slice(start, start + length)
  free(start)
  free(result)
  library.FPDFBitmap_Destroy(bitmap)
  library.FORM_OnBeforeClosePage(page, form)
  library.FPDF_ClosePage(page)
  return png
}
