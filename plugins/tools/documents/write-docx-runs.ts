// What stands within the paragraphs of a Word file: text, links, equations, drawings and footnotes.
import type { Block } from './blocks.ts'
import { refused } from './formats.ts'
import { titleOf } from './write-chart.ts'
import type { Chart } from './write-chart-data.ts'
import { CODE_FONT } from './write-docx-styles.ts'
import { fieldXml, wordPart, type WordTemplate } from './write-docx-template.ts'
import { chartGraphic, extent, graphic, inksOf, type Size } from './write-drawing.ts'
import { equationXml } from './write-math.ts'
import { NAMESPACES } from './write-package.ts'
import { fitted, type Picture, pictureBody, pictureStore, unturned } from './write-picture.ts'
import type { Span } from './write-spans.ts'
import { addChartWithData } from './write-xlsx.ts'
import { escaped, tag } from './xml.ts'

/** Above the ids that a template's drawings, bookmarks and notes have. */
const FIRST_ID = 20_000
const CHART_POINTS = { most: 460, row: 16 }

export interface RunPlace {
  /** The part that links start from. */
  part?: string
  /** The room for a picture. */
  width?: number
}

export class WordRuns {
  private readonly template: WordTemplate
  private readonly pictureOf: (path: string) => Picture
  private readonly definitions = new Map<string, Span[]>()
  private readonly notes = new Map<string, { id: number; number: number; xml: string }>()
  private lastId = FIRST_ID

  constructor(template: WordTemplate, blocks: Block[], pictures: Map<string, Uint8Array>) {
    this.template = template
    this.pictureOf = pictureStore(template.draft, pictures)
    for (const { name, spans } of blocks.filter((block) => block.kind === 'footnote')) {
      if (this.definitions.has(name)) throw refused(`the footnote [^${name}] has two texts. Give each its own name.`)
      this.definitions.set(name, spans)
    }
  }

  xmlOf(spans: Span[], place: RunPlace = {}): string {
    const { draft, styles } = this.template
    const runs = spans.map((span) => {
      const { text, bold, italic, strike, code, script, link, math, note, picture } = span
      if (math) return equationXml(math)
      if (note) return this.noteMark(note, place)
      if (picture !== undefined) return this.picture(picture, text, place)
      const look = [
        link && tag('w:rStyle', { 'w:val': styles.idOf('Hyperlink') }),
        code && CODE_FONT,
        bold && '<w:b/>',
        italic && '<w:i/>',
        strike && '<w:strike/>',
        script && `<w:vertAlign w:val="${script === 'sup' ? 'superscript' : 'subscript'}"/>`,
      ].join('')
      const run = textRun(text, look)
      return link
        ? tag('w:hyperlink', { 'r:id': draft.link(place.part ?? draft.main, 'hyperlink', link, true) }, run)
        : run
    })
    return runs.join('')
  }

  bookmarked(name: string, content: string): string {
    const id = ++this.lastId
    return `<w:bookmarkStart w:id="${id}" w:name="${name}"/>${content}<w:bookmarkEnd w:id="${id}"/>`
  }

  picture(path: string, description: string, { part, width }: RunPlace = {}): string {
    const { draft, page } = this.template
    const picture = this.pictureOf(path)
    const size = fitted(picture, { w: width ?? page.w, h: page.h * 0.5 })
    const names = `<pic:nvPicPr><pic:cNvPr id="0" name="Picture"/><pic:cNvPicPr/></pic:nvPicPr>`
    const stored = unturned(picture, size)
    // LibreOffice moves a picture by its offset, which for a turned one has to come to nothing.
    const box = { x: (stored.w - size.w) / 2, y: (stored.h - size.h) / 2, ...size }
    const body = pictureBody('pic', picture, draft.link(part ?? draft.main, 'image', picture.part), box)
    return this.drawing('Picture', description, graphic(NAMESPACES.pic, tag('pic:pic', {}, names + body)), stored)
  }

  chart(chart: Chart): string {
    const { draft, page, palette, styles } = this.template
    const w = Math.min(page.w, CHART_POINTS.most)
    const bars = chart.kind === 'bar' ? chart.categories.length * (chart.isStacked ? 1 : chart.series.length) : 0
    const h = Math.min(page.h * 0.85, Math.max(190, w * 0.48, 80 + bars * CHART_POINTS.row))
    const part = addChartWithData(draft, chart, {
      inks: inksOf(palette, 'FFFFFF'),
      points: 9,
      fonts: styles.bodyFonts(),
    })
    return this.drawing('Chart', titleOf(chart), chartGraphic(draft.link(draft.main, 'chart', part)), { w, h })
  }

  saveNotes(): void {
    const unused = [...this.definitions.keys()].find((name) => !this.notes.has(name))
    if (unused) throw refused(`nothing refers to the footnote [^${unused}]. Put its mark in the text, or leave it out.`)
    if (this.notes.size === 0) return
    const added = [...this.notes.values()].map(({ xml }) => xml).join('')
    this.template.draft.rewrite(this.notesPart(), ['w', 'r', 'm', 'wp', 'a', 'pic'], (inner) => inner + added)
  }

  private drawing(kind: string, descr: string, content: string, size: Size): string {
    const id = ++this.lastId

    const frame = [
      tag('wp:extent', extent(size)),
      '<wp:effectExtent l="0" t="0" r="0" b="0"/>',
      tag('wp:docPr', { id, name: `${kind} ${id - FIRST_ID}`, descr }),
      '<wp:cNvGraphicFramePr/>',
    ]
    return `<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">${frame.join('')}${content}</wp:inline></w:drawing></w:r>`
  }

  private notesPart(): string {
    const separators = ['separator', 'continuationSeparator'].map(
      (type, index) =>
        `<w:footnote w:type="${type}" w:id="${index - 1}"><w:p><w:pPr><w:spacing w:after="0"/></w:pPr><w:r><w:${type}/></w:r></w:p></w:footnote>`,
    )
    return wordPart(this.template.draft, 'footnotes', separators.join(''))
  }

  private noteMark(name: string, { part }: RunPlace): string {
    const spans = this.definitions.get(name)
    if (part) throw refused(`the footnote [^${name}] is within another footnote. Put its mark in the text.`)
    if (!spans)
      throw refused(
        `the footnote [^${name}] has no text. Add "[^${name}]: its text" after an empty line, or use backticks if it is no footnote.`,
      )
    const { styles } = this.template
    const look = `<w:rPr>${tag('w:rStyle', { 'w:val': styles.idOf('footnote reference') })}</w:rPr>`
    const earlier = this.notes.get(name)
    if (earlier) return fieldXml(`NOTEREF _Ref${earlier.id} \\f \\h`, String(earlier.number), look)
    const id = ++this.lastId
    const style = tag('w:pPr', {}, tag('w:pStyle', { 'w:val': styles.idOf('footnote text') }))
    const text = this.xmlOf([{ text: ' ' }, ...spans], { part: this.notesPart() })
    const xml = `<w:footnote w:id="${id}"><w:p>${style}<w:r>${look}<w:footnoteRef/></w:r>${text}</w:p></w:footnote>`
    this.notes.set(name, { id, number: this.notes.size + 1, xml })
    return this.bookmarked(`_Ref${id}`, `<w:r>${look}<w:footnoteReference w:id="${id}"/></w:r>`)
  }
}

export function textRun(text: string, look = ''): string {
  const content = text
    .split(/([\n\t])/)
    .map((part) =>
      part === '\n'
        ? '<w:br/>'
        : part === '\t'
          ? '<w:tab/>'
          : part && `<w:t xml:space="preserve">${escaped(part)}</w:t>`,
    )
  return `<w:r>${look && `<w:rPr>${look}</w:rPr>`}${content.join('')}</w:r>`
}
