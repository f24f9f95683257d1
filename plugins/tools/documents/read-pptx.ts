import type { DocumentQuery, DocumentText } from '#sdk'
import type { OfficePackage } from './office-package.ts'
import { collect, type Content, listed, rowOf } from './parts.ts'
import { child, findAll, prefixed, type XmlNode } from './xml.ts'

const FURNITURE = new Set(['sldNum', 'dt', 'ftr', 'hdr', 'sldImg'])

export async function readPptx(file: OfficePackage, query: DocumentQuery): Promise<DocumentText> {
  const paths = new Map(file.relations(file.main).map(({ id, path }) => [id, path]))
  const slides = findAll(child(file.xml(file.main), 'sldIdLst'), 'sldId').map((slide) =>
    paths.get(prefixed(slide, 'id') ?? ''),
  )
  const pictured: number[] = []
  const found = await collect('slide', slides.length, query, (number) => {
    const path = slides[number - 1] ?? `slide ${number}`
    const slide = file.xml(path)
    if (findAll(slide, 'pic', 'chart', 'relIds').length > 0) pictured.push(number)
    const hidden = ['0', 'false'].includes(slide.attributes.show ?? '') ? { note: 'hidden slide' } : {}
    return [
      ...contentsOf(slide, number).map((content) => ({ ...content, ...hidden })),
      ...contentsOf(file.relatedXml(path, 'notesSlide'), number).map(({ text }) => ({ text, note: 'speaker notes' })),
    ]
  })
  const gaps = pictured.length > 0 ? [`Pictures, charts and diagrams are not read: slide ${listed(pictured)}.`] : []
  return { format: 'pptx', gaps, ...found }
}

function contentsOf(slide: XmlNode | undefined, number: number): Content[] {
  const contents = findAll(slide, 'sp', 'tbl').flatMap((shape, index): Content[] => {
    if (shape.name === 'tbl')
      return findAll(shape, 'tr').map((row) =>
        rowOf(
          `table ${number}.${index + 1}`,
          findAll(row, 'tc').map((cell) => ({ text: findAll(cell, 'p').map(textOf).join('\n') })),
        ),
      )
    const role = child(shape, 'nvSpPr', 'nvPr', 'ph')?.attributes.type ?? ''
    if (FURNITURE.has(role)) return []
    return findAll(shape, 'p').map((paragraph) => {
      const text = textOf(paragraph)
      if (role === 'title' || role === 'ctrTitle') return { text, level: 1 }
      const depth = Math.min(Number(child(paragraph, 'pPr')?.attributes.lvl) || 0, 8)
      return depth > 0 || findAll(paragraph, 'buChar', 'buAutoNum').length > 0 ? { text, item: depth + 1 } : { text }
    })
  })
  // A title comes first, wherever it stands in the order of drawing.
  return contents.filter(({ text }) => text.trim()).toSorted((a, b) => (b.level ?? 0) - (a.level ?? 0))
}

function textOf(paragraph: XmlNode): string {
  return findAll(paragraph, 't', 'br')
    .map(({ name, text }) => (name === 'br' ? '\n' : text))
    .join('')
}
