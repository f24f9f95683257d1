import { DocxDocument } from '@silurus/ooxml/docx'
import { math } from '@silurus/ooxml/math'
import { PptxPresentation } from '@silurus/ooxml/pptx'
import { OFFICE_OPTIONS } from '#sdk/shared/office-options'
import type { Layout, Page } from './page-steps.ts'

const UNITS_PER_POINT = 12_700
const MAX_DIAGNOSTICS = 5

/** Paper has whole points, and what is on it whole pixels. A fraction too many would start another page. */
function sizeOf(widthPt: number, heightPt: number): Pick<Page, 'width' | 'height'> {
  const pixels = (points: number): number => Math.floor((Math.round(points) * 4) / 3)
  return { width: pixels(widthPt), height: pixels(heightPt) }
}

export async function layOutDocx(url: string): Promise<Layout> {
  const docx = await DocxDocument.load(url, { ...OFFICE_OPTIONS, math, progressiveLayout: true })
  if (docx.partFailures[0]) throw new Error(docx.partFailures[0].message)
  const pages = (): Page[] =>
    Array.from({ length: docx.pageCount }, (_, index): Page => {
      const { widthPt, heightPt } = docx.pageSize(index)
      const size = sizeOf(widthPt, heightPt)
      return { ...size, draw: (canvas, dpr) => docx.renderPage(canvas, index, { width: size.width, dpr }) }
    })
  const reasons = (): string[] => [...new Set(docx.diagnostics.map(({ message }) => message))].slice(0, MAX_DIAGNOSTICS)
  const finish = docx.layoutComplete ? undefined : () => docx.waitUntilLayoutComplete().then(pages)
  return {
    pages: pages(),
    finish,
    gaps: () => reasons().map((reason) => `A part is not drawn as the file has it: ${reason}`),
  }
}

export async function layOutPptx(url: string): Promise<Layout> {
  const pptx = await PptxPresentation.load(url, { ...OFFICE_OPTIONS, math })
  const size = sizeOf(pptx.slideWidth / UNITS_PER_POINT, pptx.slideHeight / UNITS_PER_POINT)
  const pages = Array.from({ length: pptx.slideCount }, (_, index): Page => ({
    ...size,
    draw: (canvas, dpr) => pptx.renderSlide(canvas, index, { width: size.width, dpr, skipMediaControls: true }),
  }))
  return {
    pages,
    gaps: () => pptx.partFailures.map(({ slideNumber }) => `Slide ${slideNumber} is damaged, and was not drawn.`),
  }
}
