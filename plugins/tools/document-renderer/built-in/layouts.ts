import { DocxDocument } from '@silurus/ooxml/docx'
import { math } from '@silurus/ooxml/math'
import { PptxPresentation } from '@silurus/ooxml/pptx'
import { OFFICE_OPTIONS } from '#sdk/shared/office-options'
import type { Layout, Page } from './steps.ts'

const PIXELS_PER_POINT = 4 / 3
const UNITS_PER_POINT = 12_700
const MAX_DIAGNOSTICS = 5

/** Paper is measured in whole points and a page in whole pixels. Where they differ, a strip is left or a page added. */
function sizeOf(widthPt: number, heightPt: number): Pick<Page, 'width' | 'height'> {
  return { width: Math.round(widthPt * PIXELS_PER_POINT), height: Math.round(heightPt * PIXELS_PER_POINT) }
}

export async function layOutDocx(url: string): Promise<Layout> {
  const docx = await DocxDocument.load(url, { ...OFFICE_OPTIONS, math, progressiveLayout: true })
  await docx.waitUntilLayoutComplete()
  if (docx.partFailures[0]) throw new Error(docx.partFailures[0].message)
  const pages = Array.from({ length: docx.pageCount }, (_, index): Page => {
    const { widthPt, heightPt } = docx.pageSize(index)
    const size = sizeOf(widthPt, heightPt)
    return { ...size, draw: (canvas, dpr) => docx.renderPage(canvas, index, { width: size.width, dpr }) }
  })
  const reasons = (): string[] => [...new Set(docx.diagnostics.map(({ message }) => message))].slice(0, MAX_DIAGNOSTICS)
  return { pages, gaps: () => reasons().map((reason) => `A part is not drawn as the file has it: ${reason}`) }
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
