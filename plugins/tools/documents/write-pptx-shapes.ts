// The markup of what stands on a slide.
import { titleOf } from './write-chart.ts'
import { type Box, chartGraphic, emu, fill, graphic, RECTANGLE, themeColor, transform } from './write-drawing.ts'
import type { Draft } from './write-package.ts'
import { fitted, type Picture, pictureBody } from './write-picture.ts'
import { CELL_PADDING, paddingOf, type Piece } from './write-pptx-arrange.ts'
import { type Holder, isFigureHolder, takesText } from './write-pptx-layouts.ts'
import { insets, PANEL, shapeXml } from './write-pptx-master.ts'
import type { Slide } from './write-pptx-slides.ts'
import { heightOf, LEAST_GAP, linesXml, type RunLook, runsXml, spacingXml } from './write-pptx-text.ts'
import { addChartWithData } from './write-xlsx.ts'
import { tag } from './xml.ts'

const TABLE = 'http://schemas.openxmlformats.org/drawingml/2006/table'
/** PowerPoint's "No Style, No Grid". */
const PLAIN_TABLE = '{2D5ABB26-0587-4C30-8999-92F81FD0307C}'
const HOLDER_TYPES: Record<string, string> = { table: 'tbl', chart: 'chart', picture: 'pic' }
/** A small picture is not blown up further than this. */
const MOST_ENLARGED = 2.5

export interface SlideContext extends Pick<RunLook, 'linkTo'> {
  draft: Draft
  path: string
  slide: Slide
  scale: number
  pictureOf(path: string): Picture
}

type Of<Kind> = Extract<Piece, { kind: Kind }>

export function piecesXml(context: SlideContext): string[] {
  const { pieces, layout } = context.slide
  const holders = new Map<Piece, Holder>()
  function assign(isRight: (holder: Holder, piece: Piece) => boolean): void {
    for (const piece of pieces.filter((each) => !holders.has(each))) {
      const holder = layout.bodies.find(
        (each) => ![...holders.values()].includes(each) && suits(each, piece) && isRight(each, piece),
      )
      if (holder) holders.set(piece, holder)
    }
  }
  // Text has first claim on a placeholder that is shared out, since it takes its look from there.
  assign(({ box }, piece) => isSame(box, piece.box))
  assign((holder, piece) => piece.kind === 'figure' || (piece.kind === 'text' && overlap(holder.box, piece.box)))
  assign(({ box }, piece) => overlap(box, piece.box))
  return pieces.map((piece) => {
    const holder = holders.get(piece)
    switch (piece.kind) {
      case 'text':
        return textXml(piece, holder, context)
      case 'figure':
        return figureXml(piece, holder, context)
      case 'table':
        return frameXml('Table', '', piece.box, holder, graphic(TABLE, tableXml(piece, context)))
      case 'chart': {
        const part = addChartWithData(context.draft, piece.chart, { inks: layout.inks, points: piece.points })
        return frameXml(
          'Chart',
          titleOf(piece.chart),
          piece.box,
          holder,
          chartGraphic(context.draft.link(context.path, 'chart', part)),
        )
      }
      case 'picture':
        return pictureXml(piece, holder, context)
    }
  })
}

function suits(holder: Holder, { kind }: Piece): boolean {
  if (kind === 'figure' || isFigureHolder(holder)) return kind === 'figure' && isFigureHolder(holder)
  return kind === 'text' ? takesText(holder) : holder.type === 'obj' || holder.type === HOLDER_TYPES[kind]
}

function isSame(a: Box, b: Box): boolean {
  return (['x', 'y', 'w', 'h'] as const).every((side) => Math.abs(a[side] - b[side]) < 0.5)
}

function overlap(a: Box, b: Box): boolean {
  const shared = (start: 'x' | 'y', size: 'w' | 'h'): number =>
    Math.min(a[start] + a[size], b[start] + b[size]) - Math.max(a[start], b[start])
  return shared('x', 'w') > b.w / 2 && shared('y', 'h') > b.h / 2
}

function textXml(
  { lines, box, points, gap, panel }: Of<'text'>,
  holder: Holder | undefined,
  { slide, scale, linkTo }: SlideContext,
): string {
  const { inks } = slide.layout
  const padding = paddingOf({ kind: 'text', lines, panel }, scale)
  const place =
    (slide.isCover ? holder : holder?.isBoxInherited) && isSame(holder!.box, box) ? '' : transform(box) + RECTANGLE
  const frame =
    slide.isCover && holder
      ? {}
      : {
          wrap: 'square',
          ...insets(padding.w / 2, padding.h / 2),
          anchor: panel && panel !== 'top' ? 'ctr' : panel || !holder || place ? 't' : undefined,
        }
  const look = {
    points,
    linkTo,
    color: holder?.color || (holder && slide.isCover) ? undefined : inks.text,
    strong: slide.isCover ? undefined : inks.strong,
  }
  const text = tag('a:bodyPr', frame, '<a:normAutofit/>') + linesXml(lines, look, gap, holder?.hasBullets)
  return shapeXml('Text', holder?.ph ?? '', place + (panel ? PANEL.fill : ''), text)
}

function figureXml(
  { figure, box, points, valuePoints, top }: Of<'figure'>,
  holder: Holder | undefined,
  context: SlideContext,
): string {
  const { linkTo, scale, slide } = context
  const { text, strong } = slide.layout.inks
  const properties = (lvl: number): string =>
    tag(
      'a:pPr',
      { marL: 0, lvl, indent: 0, algn: 'ctr' },
      `${spacingXml(lvl * points * LEAST_GAP, lvl === 0 ? valuePoints * 1.2 : undefined)}<a:buNone/>`,
    )
  const paragraphs = [
    properties(0) + runsXml(figure.value, { points: valuePoints, color: strong, linkTo }),
    ...figure.lines.map(
      (line, index) =>
        properties(1) +
        runsXml(line, { points: index > 0 ? Math.max(12 * scale, points * 0.85) : points, color: text, linkTo }),
    ),
  ]
  // All start at one height, so that the numbers line up whatever is under them.
  const frame = tag(
    'a:bodyPr',
    { wrap: 'square', ...insets((PANEL.inset * scale) / 2, 0), tIns: emu(top), anchor: 't' },
    '<a:normAutofit/>',
  )
  return shapeXml(
    'Figure',
    holder?.ph ?? '',
    transform(box) + RECTANGLE + PANEL.fill,
    frame + paragraphs.map((each) => `<a:p>${each}</a:p>`).join(''),
  )
}

function frameXml(name: string, descr: string, box: Box, holder: Holder | undefined, content: string): string {
  const names = `${tag('p:cNvPr', { id: '#', name, descr: descr || undefined })}<p:cNvGraphicFramePr/>${tag('p:nvPr', {}, holder?.ph)}`
  return `<p:graphicFrame><p:nvGraphicFramePr>${names}</p:nvGraphicFramePr>${transform(box, 'p:xfrm')}${content}</p:graphicFrame>`
}

function tableXml({ table, points, widths, heights }: Of<'table'>, { slide, scale, linkTo }: SlideContext): string {
  const { text, accents, rule } = slide.layout.inks
  const { name, over } = accents[0]!
  const [across, down] = [emu(CELL_PADDING.w * scale), emu(CELL_PADDING.h * scale)]
  const border = (side: string, isDrawn: boolean): string =>
    tag(`a:ln${side}`, { w: isDrawn ? 9525 : 0 }, isDrawn ? fill(rule) : '<a:noFill/>')
  const rows = table.rows.map((cells, row) => {
    const paint = row === 0 ? fill(themeColor(name)) : row % 2 === 0 ? PANEL.fill : '<a:noFill/>'
    const look = tag(
      'a:tcPr',
      { marL: across, marR: across, marT: down, marB: down, anchor: 'ctr' },
      border('L', false) + border('R', false) + border('T', row > 1) + border('B', row > 0) + paint,
    )
    const content = cells.map((spans, column) => {
      const algn = { left: 'l', center: 'ctr', right: 'r' }[table.align[column]!]
      const runs = runsXml(spans, { points, linkTo, color: row === 0 ? over : text, isBold: row === 0 })
      return `<a:tc><a:txBody><a:bodyPr/><a:lstStyle/><a:p><a:pPr algn="${algn}"/>${runs}</a:p></a:txBody>${look}</a:tc>`
    })
    return tag('a:tr', { h: emu(heights[row]!) }, content.join(''))
  })
  const grid = widths.map((width) => tag('a:gridCol', { w: emu(width) })).join('')
  return `<a:tbl><a:tblPr firstRow="1" bandRow="1"><a:tableStyleId>${PLAIN_TABLE}</a:tableStyleId></a:tblPr><a:tblGrid>${grid}</a:tblGrid>${rows.join('')}</a:tbl>`
}

function pictureXml(
  { path, description, box, points }: Of<'picture'>,
  holder: Holder | undefined,
  context: SlideContext,
): string {
  const picture = context.pictureOf(path)
  const spans = [{ text: description }]
  const under = description ? heightOf(spans, points, box.w) + points / 2 : 0
  const size = fitted(picture, { w: box.w, h: Math.max(box.h / 2, box.h - under) }, MOST_ENLARGED)
  const place = { ...size, x: box.x + (box.w - size.w) / 2, y: box.y + Math.max(0, box.h - under - size.h) / 2 }
  const names = `${tag('p:cNvPr', { id: '#', name: 'Picture', descr: description })}<p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr>${tag('p:nvPr', {}, holder?.ph)}`
  const body = pictureBody('p', picture, context.draft.link(context.path, 'image', picture.part), place)
  const runs = runsXml(spans, { points, color: context.slide.layout.inks.text, linkTo: context.linkTo })
  const text = `${tag('a:bodyPr', { wrap: 'square', ...insets(0), anchor: 'b' })}<a:p><a:pPr algn="ctr"/>${runs}</a:p>`
  const caption =
    description && shapeXml('Caption', '', transform({ ...box, y: place.y + place.h, h: under }) + RECTANGLE, text)
  return `<p:pic><p:nvPicPr>${names}</p:nvPicPr>${body}</p:pic>${caption}`
}
