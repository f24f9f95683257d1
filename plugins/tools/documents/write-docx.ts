import {
  Document,
  ExternalHyperlink,
  Footer,
  type ILevelsOptions,
  type IStylesOptions,
  Packer,
  PageNumber,
  Paragraph,
  type ParagraphChild,
  Table,
  TableCell,
  TableRow,
  TextRun,
} from 'docx'
import { type Block, type Item, sharesOf, type Span, type TableBlock } from './blocks.ts'
import { COLORS, FONTS } from './looks.ts'

/** In twentieths of a point: A4 within margins of an inch. */
const TEXT_WIDTH = 9026
const INDENT = 420
const LINE = { style: 'single', size: 4, color: COLORS.line } as const
const HEADINGS = ['Heading1', 'Heading2', 'Heading3', 'Heading4', 'Heading5', 'Heading6'] as const
const HEADING_POINTS = [20, 15, 13, 11, 11, 11]
const STYLE_OF = { paragraph: undefined, quote: 'Quote', code: 'Code' }

const fontOf = (latin: string): object => ({ ascii: latin, hAnsi: latin, cs: latin, eastAsia: FONTS.eastAsian })

const STYLES: IStylesOptions = {
  default: {
    document: {
      run: { font: fontOf(FONTS.latin), size: 22, language: { value: 'en-US', eastAsia: 'zh-CN' } },
      paragraph: { spacing: { after: 120, line: 264 } },
    },
    listParagraph: { paragraph: { spacing: { after: 100 } } },
    ...Object.fromEntries(
      HEADING_POINTS.map((points, index) => [
        `heading${index + 1}`,
        {
          run: { size: 2 * points, bold: true, color: COLORS.heading },
          paragraph: { keepNext: true, outlineLevel: index, spacing: { before: 280, after: 120 } },
        },
      ]),
    ),
  },
  paragraphStyles: [
    { id: 'Normal', name: 'Normal', quickFormat: true },
    {
      id: 'Quote',
      name: 'Quote',
      basedOn: 'Normal',
      run: { color: COLORS.muted },
      paragraph: { indent: { left: INDENT } },
    },
    {
      id: 'Code',
      name: 'Code',
      basedOn: 'Normal',
      run: { size: 19 },
      paragraph: { shading: { type: 'clear', fill: COLORS.shade } },
    },
    {
      id: 'TableText',
      name: 'Table Text',
      basedOn: 'Normal',
      run: { size: 20 },
      paragraph: { spacing: { before: 40, after: 40 } },
    },
  ],
}

export function writeDocx(blocks: Block[]): Promise<Uint8Array> {
  const lists = [...new Set(blocks.flatMap((block) => ('item' in block && block.item ? [block.item.list] : [])))]

  function elementOf(block: Block, index: number): Paragraph | Table {
    if (block.kind === 'table') return tableOf(block)
    if (block.kind === 'rule') return new Paragraph({ border: { bottom: LINE } })
    const children = runsOf(block.spans)
    if (block.kind === 'heading') return new Paragraph({ children, heading: HEADINGS[block.level - 1] })
    const { item, indent, kind } = block
    if (item)
      return new Paragraph({
        children,
        numbering: { reference: `list-${lists.indexOf(item.list)}`, level: item.depth },
      })
    const spacing = blocks[index - 1]?.kind === 'table' ? { before: 200 } : undefined
    return new Paragraph({
      children,
      style: STYLE_OF[kind],
      spacing,
      indent: indent > 0 ? { left: INDENT * indent } : undefined,
    })
  }

  // Word joins two tables that have nothing between them.
  const children = blocks.flatMap((block, index) => [
    ...(block.kind === 'table' && blocks[index - 1]?.kind === 'table' ? [new Paragraph({})] : []),
    elementOf(block, index),
  ])
  const pageNumber = new Paragraph({
    alignment: 'center',
    children: [new TextRun({ children: [PageNumber.CURRENT], size: 18, color: COLORS.muted })],
  })
  const document = new Document({
    creator: 'Bridle',
    lastModifiedBy: 'Bridle',
    styles: STYLES,
    numbering: { config: lists.map((list, index) => ({ reference: `list-${index}`, levels: levelsOf(list) })) },
    sections: [{ children, footers: { default: new Footer({ children: [pageNumber] }) } }],
  })
  return Packer.toBuffer(document)
}

function levelsOf({ start }: Item['list']): ILevelsOptions[] {
  return Array.from({ length: 9 }, (_, level) => ({
    level,
    ...(start === undefined
      ? { format: 'bullet', text: level % 2 ? '–' : '•' }
      : { format: 'decimal', text: `%${level + 1}.`, start }),
    style: { paragraph: { indent: { left: INDENT * (level + 1), hanging: INDENT - 60 } } },
  }))
}

function runsOf(spans: Span[], inHeader?: true): ParagraphChild[] {
  return spans.flatMap(({ text, bold = inHeader, italic, strike, code, link }): ParagraphChild[] => {
    const look = { bold, italics: italic, strike, font: code && fontOf(FONTS.code), style: link && 'Hyperlink' }
    const children = text
      .split('\n')
      .map((line, index) => new TextRun({ ...look, text: line, break: index > 0 ? 1 : 0 }))
    return link ? [new ExternalHyperlink({ link, children })] : children
  })
}

function tableOf(table: TableBlock): Table {
  const columnWidths = sharesOf(table).map((share) => Math.round(share * TEXT_WIDTH))
  const rows = table.rows.map((cells, index) => {
    const isHeader = index === 0 || undefined
    const children = cells.map(
      (spans, column) =>
        new TableCell({
          width: { size: columnWidths[column]!, type: 'dxa' },
          shading: isHeader && { type: 'clear', fill: COLORS.shade },
          children: [
            new Paragraph({
              style: 'TableText',
              alignment: table.align[column] ?? undefined,
              children: runsOf(spans, isHeader),
            }),
          ],
        }),
    )
    return new TableRow({ children, tableHeader: isHeader, cantSplit: true })
  })
  const borders = { top: LINE, bottom: LINE, left: LINE, right: LINE, insideHorizontal: LINE, insideVertical: LINE }
  return new Table({
    rows,
    columnWidths,
    borders,
    width: { size: TEXT_WIDTH, type: 'dxa' },
    margins: { left: 100, right: 100 },
  })
}
