import PptxGenJS from 'pptxgenjs'
import { type Block, plain, sharesOf, type Span, type TextBlock } from './blocks.ts'
import type { Written } from './jobs.ts'
import { COLORS, FONTS, isChinese } from './looks.ts'
import { OfficePackage } from './office-package.ts'
import { counted, listed } from './parts.ts'
import { BODY, POINTS, type Slide, slidesOf } from './slides.ts'
import { findAll, spliced } from './xml.ts'

export async function writePptx(blocks: Block[]): Promise<Written> {
  const deck = new PptxGenJS()
  Object.assign(deck, { layout: 'LAYOUT_WIDE', author: 'Bridle', company: '', subject: '', title: '' })
  deck.theme = { headFontFace: FONTS.latin, bodyFontFace: FONTS.latin }
  defineLayouts(deck)
  const slides = slidesOf(blocks)
  for (const slide of slides) draw(deck, slide)
  const file = new OfficePackage('pptx', (await deck.write({ outputType: 'uint8array' })) as Uint8Array)
  mend(file)
  const crowded = slides.flatMap(({ height }, index) => (height > BODY.h ? [index + 1] : []))
  const remarks = [`It has ${counted(slides.length, 'slide')}.`]
  if (crowded.length > 0) remarks.push(`Text may run off slide ${listed(crowded)}. Shorten or split it.`)
  return { bytes: file.toBytes(), remarks }
}

function defineLayouts(deck: PptxGenJS): void {
  const { x, w } = BODY
  const holder = (
    name: 'title' | 'body',
    options: object,
  ): { placeholder: { options: PptxGenJS.PlaceholderProps; text: string } } => ({
    placeholder: { options: { name, type: name, x, w, align: 'left', margin: 0, ...options }, text: '' },
  })
  const title = holder('title', { y: 0.4, h: 0.85, fontSize: 30, bold: true, color: COLORS.heading, valign: 'middle' })
  const body = holder('body', { ...BODY, fontSize: POINTS.text, color: COLORS.text, valign: 'top' })
  const slideNumber = { x: 12.1, y: 7, fontSize: 11, color: COLORS.muted }
  deck.defineSlideMaster({ title: 'Content', objects: [title, body], slideNumber })
  deck.defineSlideMaster({ title: 'Title only', objects: [title], slideNumber })
  const large = holder('title', { y: 2, h: 1.7, fontSize: 44, bold: true, color: 'FFFFFF', valign: 'bottom' })
  const under = holder('body', { y: 3.95, h: 1.7, fontSize: POINTS.text, color: COLORS.shade, valign: 'top' })
  deck.defineSlideMaster({ title: 'Cover', background: { color: COLORS.heading }, objects: [large, under] })
}

function draw(deck: PptxGenJS, { isCover, title, text, tables, notes }: Slide): void {
  const slide = deck.addSlide({ masterName: isCover ? 'Cover' : text.length > 0 ? 'Content' : 'Title only' })
  if (title.length > 0) slide.addText(runsOf(title), { placeholder: 'title' })
  if (text.length > 0) slide.addText(text.flatMap(paragraphOf), { placeholder: 'body' })
  for (const table of tables) {
    const rows = table.rows.map((cells, index) =>
      cells.map((spans, column) => ({
        text: runsOf(spans, index === 0 ? { bold: true } : {}),
        options: { align: table.align[column] ?? 'left', ...(index === 0 && { fill: { color: COLORS.shade } }) },
      })),
    )
    const colW = sharesOf(table).map((share) => share * BODY.w)
    slide.addTable(rows, {
      x: BODY.x,
      y: table.y,
      w: BODY.w,
      colW,
      fontSize: POINTS.table,
      color: COLORS.text,
      valign: 'middle',
      border: { pt: 0.75, color: COLORS.line },
    })
  }
  if (notes.length > 0) slide.addNotes(notes.join('\n').trim())
}

function paragraphOf({ kind, spans, item }: TextBlock): PptxGenJS.TextProps[] {
  const runs = runsOf(spans, kind === 'code' ? { fontSize: POINTS.code } : { italic: kind === 'quote' })
  const start = item?.list.start
  const bullet = start === undefined ? { indent: 22 } : ({ type: 'number', numberStartAt: start, indent: 28 } as const)
  Object.assign(
    runs[0]!.options!,
    { paraSpaceAfter: kind === 'code' ? 0 : 8 },
    item && { bullet, indentLevel: item.depth },
  )
  runs.at(-1)!.options!.breakLine = true
  return runs
}

function runsOf(spans: Span[], look: PptxGenJS.TextPropsOptions = {}): PptxGenJS.TextProps[] {
  const lang = isChinese(plain(spans)) ? 'zh-CN' : 'en-US'
  return (spans.length > 0 ? spans : [{ text: ' ' }]).flatMap(({ text, bold, italic, strike, code, link }) => {
    const own = {
      ...(bold && { bold }),
      ...(italic && { italic }),
      ...(strike && { strike }),
      ...(code && { fontFace: FONTS.code }),
      ...(link && { hyperlink: { url: link } }),
    }
    return text
      .split('\n')
      .flatMap((line, index) =>
        line || index > 0 ? [{ text: line, options: { lang, ...look, ...own, softBreakBefore: index > 0 } }] : [],
      )
  })
}

/** The library repeats a paragraph's properties before each run, which the schema forbids, and names no East Asian font. */
function mend(file: OfficePackage): void {
  for (const path of file.related(file.main, 'slide')) {
    const repeats = findAll(file.xml(path), 'p').flatMap(({ children }) =>
      children.slice(1).filter(({ name }) => name === 'pPr'),
    )
    file.replace(
      path,
      spliced(
        file.source(path),
        repeats.map(({ start, end }) => ({ start, end, text: '' })),
      ),
    )
  }
  for (const path of file.related(file.main, 'theme'))
    file.replace(path, file.source(path).replaceAll('<a:ea typeface=""/>', `<a:ea typeface="${FONTS.eastAsian}"/>`))
}
