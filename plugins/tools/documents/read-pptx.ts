import type { DocumentQuery, DocumentText } from '#sdk'
import { numeral } from './list-numbers.ts'
import type { OfficePackage } from './office-package.ts'
import { collect, type Content, covered, labelled, listed, rowOf } from './parts.ts'
import { chartRows } from './read-chart.ts'
import { descriptionOf, diagramContents, paragraphText, picturePath, picturesIn } from './read-drawing.ts'
import { child, findAll, isOn, type XmlNode } from './xml.ts'

const FURNITURE = new Set(['sldNum', 'dt', 'ftr', 'hdr', 'sldImg'])
const BULLETS = ['buNone', 'buChar', 'buBlip', 'buAutoNum']
/** By how the name of a scheme starts. */
const NUMBER_FORMATS = Object.entries({
  alphaLc: 'lowerLetter',
  alphaUc: 'upperLetter',
  romanLc: 'lowerRoman',
  romanUc: 'upperRoman',
  circleNum: 'decimalEnclosedCircle',
  arabicDb: 'decimalFullWidth',
  ea1: 'chineseCounting',
})
/** By how it ends. */
const NUMBER_PATTERNS = Object.entries({ ParenBoth: '(%)', ParenR: '%)', DbPeriod: '%．', Period: '%.' })

export function readPptx(file: OfficePackage, query: DocumentQuery): Promise<DocumentText> {
  const slides = findAll(child(file.xml(file.main), 'sldIdLst'), 'sldId').map((slide) => file.target(file.main, slide))
  const pictures = picturesIn(file)
  // A picture has the same number whichever slides are read.
  for (const path of slides.filter((each) => file.relations(each).some(({ kind }) => kind === 'image')))
    for (const image of findAll(child(file.xml(path), 'cSld'), 'blip'))
      pictures.numberOf(picturePath(file, path, image))
  const embedding: number[] = []

  function contentsOf(path: string, slide: XmlNode, number: number): Content[] {
    const layout = file.relatedXml(path, 'slideLayout')
    const [layoutPath] = file.related(path, 'slideLayout')
    const bodyStyle = child(
      layoutPath ? file.relatedXml(layoutPath, 'slideMaster') : undefined,
      'txStyles',
      'bodyStyle',
    )
    const shapes = findAll(child(slide, 'cSld'), 'bg', 'sp', 'pic', 'tbl', 'chart', 'relIds')
    const contents = shapes.flatMap((shape, index): Content[] => {
      if (shape.name === 'tbl') return rowsOf(shape, `table ${number}.${index + 1}`)
      if (shape.name === 'chart') return chartRows(file.xml(file.target(path, shape)), `chart ${number}.${index + 1}`)
      if (shape.name === 'relIds') return diagramContents(file, path, shape)
      const marks = findAll(shape, 'blip').map((image) => ({
        text: pictures.mark(picturePath(file, path, image), shape.name === 'bg' ? 'background' : descriptionOf(shape)),
      }))
      return [...shapeContents(shape, layout, bodyStyle), ...marks]
    })
    // A title comes first, wherever it stands in the order of drawing.
    return contents.toSorted((a, b) => (b.level ?? 0) - (a.level ?? 0))
  }

  return pictures.alongWith('pptx', query, async () => {
    const found = await collect('slide', slides.length, query, (number) => {
      const path = slides[number - 1]!
      const slide = file.xml(path)
      if (findAll(slide, 'oleObj').length > 0) embedding.push(number)
      const hidden = ['0', 'false'].includes(slide.attributes.show ?? '') ? { note: 'hidden slide' } : {}
      const notes = findAll(file.relatedXml(path, 'notesSlide'), 'sp').flatMap((shape) => shapeContents(shape))
      return [
        ...contentsOf(path, slide, number).map((content) => ({ ...content, ...hidden })),
        ...notes.map((content) => ({ text: labelled(content), note: 'speaker notes' })),
      ]
    })
    const gaps = embedding.length > 0 ? [`Files that are embedded in it are not read: slide ${listed(embedding)}.`] : []
    return { gaps, ...found }
  })
}

function rowsOf(table: XmlNode, name: string): Content[] {
  return findAll(table, 'tr').map((row) => {
    const cells = findAll(row, 'tc').flatMap((cell) => {
      if (isOn(cell.attributes.hMerge)) return covered('left')
      return isOn(cell.attributes.vMerge) ? covered('up') : { text: paragraphsOf(cell).map(labelled).join('\n') }
    })
    return rowOf(name, cells)
  })
}

function shapeContents(shape: XmlNode, layout?: XmlNode, bodyStyle?: XmlNode): Content[] {
  const placeholderOf = (node: XmlNode): XmlNode | undefined => child(node, 'nvSpPr', 'nvPr', 'ph')
  const { type = '', idx } = placeholderOf(shape)?.attributes ?? {}
  if (FURNITURE.has(type)) return []
  const model = idx ? findAll(layout, 'sp').find((each) => placeholderOf(each)?.attributes.idx === idx) : undefined
  const contents = paragraphsOf(shape, model, model && type !== 'subTitle' ? bodyStyle : undefined)
  return type === 'title' || type === 'ctrTitle' ? contents.map(({ text }) => ({ text, level: 1 })) : contents
}

/** `model` is the shape of the layout from which this one takes its bullets, and `bodyStyle` is the master's. */
function paragraphsOf(shape: XmlNode, model?: XmlNode, bodyStyle?: XmlNode): Content[] {
  const counts: ({ scheme: string; number: number } | undefined)[] = []
  return findAll(shape, 'p').flatMap((paragraph): Content[] => {
    const text = paragraphText(paragraph)
    if (!text.trim()) return []
    const depth = Math.min(Number(child(paragraph, 'pPr')?.attributes.lvl) || 0, 8)
    const inherited = [shape, model].map((each) => child(each, 'txBody', 'lstStyle', `lvl${depth + 1}pPr`))
    const [bullet] = [child(paragraph, 'pPr'), ...inherited, child(bodyStyle, `lvl${depth + 1}pPr`)].flatMap((each) =>
      findAll(each, ...BULLETS),
    )
    const last = counts[depth]
    counts.length = depth
    if (bullet?.name !== 'buAutoNum')
      return [depth > 0 || (bullet && bullet.name !== 'buNone') ? { text, item: depth + 1 } : { text }]
    const { type = '', startAt = '1' } = bullet.attributes
    const scheme = `${type} ${startAt}`
    const number = last?.scheme === scheme ? last.number + 1 : Number(startAt)
    counts[depth] = { scheme, number }
    const format = NUMBER_FORMATS.find(([start]) => type.startsWith(start))?.[1] ?? 'decimal'
    const pattern = NUMBER_PATTERNS.find(([end]) => type.endsWith(end))?.[1] ?? '%'
    return [{ text, item: depth + 1, label: pattern.replace('%', numeral(number, format)) }]
  })
}
