import { type Block, type HeadingBlock, sharesOf, spansIn, type TableBlock, type TextBlock } from './blocks.ts'
import { refused } from './formats.ts'
import type { WriteInput, WrittenDocument } from './jobs.ts'
import { isChinese } from './looks.ts'
import { pageMark } from './write-contents-pages.ts'
import { WordLists } from './write-docx-lists.ts'
import { textRun, WordRuns } from './write-docx-runs.ts'
import { INDENT } from './write-docx-styles.ts'
import { fieldMark, fieldStart, fieldXml, openWordTemplate, type WordTemplate } from './write-docx-template.ts'
import { plain } from './write-spans.ts'
import { prefixed, tag } from './xml.ts'

const CONTENTS_LEVELS = 3
const MAX_COLUMNS = 63
/** A table of up to so many rows stays on one page. */
const SHORT_TABLE = 10
const OWN_NUMBER = /^(\d\d?(\.\d+)+\s|[\d一二三四五六七八九十]{1,3}[、.．](?!\d))/
const RULE = '<w:pBdr><w:bottom w:val="single" w:sz="4" w:space="1" w:color="CDD3DC"/></w:pBdr>'
const AFTER_TABLE = '<w:spacing w:before="200"/>'

interface Heading {
  level: number
  text: string
  label: string
  bookmark: string
}

export function writeDocx(all: Block[], input: WriteInput): WrittenDocument {
  const template = openWordTemplate(input.templateBytes, input.theme ?? 'blue')
  const runs = new WordRuns(template, all, input.pictures)
  const lists = new WordLists(template)
  const blocks = all.filter((block) => block.kind !== 'footnote')
  const { title, headings } = outlineOf(blocks, lists)
  const listed = [...headings.values()].filter(({ level }) => level <= CONTENTS_LEVELS)
  const hasContents = blocks.some(({ kind }) => kind === 'contents')
  // A template's style for the name of the contents may inherit the numbers of its headings.
  const nameStyle = listed.some(({ label }) => label) ? 'Contents Name' : 'TOC Heading'
  const isTrial = hasContents && input.isTrial
  const marks = new Map(isTrial ? listed.map((heading, index) => [heading, pageMark(index + 1)]) : [])
  const paragraph = (style: string | undefined, properties: string, content = ''): string =>
    paragraphXml(style && template.styles.idOf(style), properties, content)

  function textXml({ kind, spans, item, indent }: TextBlock, index: number): string {
    const content = runs.xmlOf(spans)
    if (item) return paragraph('List Paragraph', lists.propertiesOf(item), content)
    if (spans[0]?.math?.display) return paragraph('Figure', '', content)
    // A line that leads into a table or a figure stays with it.
    const leadsIn = /^(table|chart|picture)$/.test(blocks[index + 1]?.kind ?? '') && /[:：]$/.test(plain(spans))
    const properties = [
      leadsIn ? '<w:keepNext/>' : '',
      blocks[index - 1]?.kind === 'table' ? AFTER_TABLE : '',
      indent > 0 ? `<w:ind w:left="${INDENT * indent}" w:firstLineChars="0" w:firstLine="0"/>` : '',
    ].join('')
    if (kind === 'paragraph') return paragraphXml(template.bodyStyle, properties, content)
    return paragraph(kind === 'quote' ? 'Quote' : 'Code', properties, content)
  }

  function blockXml(block: (typeof blocks)[number], index: number): string {
    switch (block.kind) {
      case 'heading': {
        const heading = headings.get(block)
        const content = runs.xmlOf(block.spans)
        if (!heading) return paragraph('Title', '', content)
        return paragraph(
          `heading ${heading.level}`,
          '',
          (marks.get(heading) ?? '') + runs.bookmarked(heading.bookmark, content),
        )
      }
      case 'table': {
        // Word joins two tables that have nothing between them, and a document cannot end with one.
        const next = blocks[index + 1]
        const needsGap = !next || next.kind === 'table' || ('item' in next && next.item)
        const gap = paragraph(undefined, '<w:spacing w:before="0" w:after="0" w:line="160" w:lineRule="exact"/>')
        return tableXml(block, template, runs) + (needsGap ? gap : '')
      }
      case 'chart':
        return paragraph('Figure', '', runs.chart(block.chart))
      case 'picture': {
        const { path, description } = block
        const caption = description && paragraph('caption', '<w:jc w:val="center"/>', textRun(description))
        return paragraph('Figure', caption && '<w:keepNext/>', runs.picture(path, description)) + caption
      }
      case 'contents': {
        const before = blocks[index - 1]
        const isNamed = before?.kind === 'heading' && isContentsName(before)
        const isInChinese = isChinese(plain(blocks.flatMap(spansIn)))
        const name = isNamed ? '' : paragraph(nameStyle, '', textRun(isInChinese ? '目录' : 'Contents'))
        return contentsXml(name, listed, template, input.headingPages)
      }
      case 'rule':
        return paragraph(undefined, RULE)
      case 'pageBreak':
        return paragraph(undefined, '', '<w:r><w:br w:type="page"/></w:r>')
      case 'layout':
        throw refused('a layout is for slides. Leave it out, or write a .pptx.')
      default:
        return textXml(block, index)
    }
  }

  const content = blocks.map((block, index) =>
    block.kind === 'heading' && block !== title && !headings.has(block)
      ? paragraph(nameStyle, '', runs.xmlOf(block.spans))
      : blockXml(block, index),
  )
  runs.saveNotes()
  lists.save()
  template.fill(content.join('').replace('</w:p>', isTrial ? `${pageMark(0)}$&` : '$&'))
  const twice = [...headings.values()].find(({ label, text }) => label && OWN_NUMBER.test(text))
  if (twice)
    template.remarks.push(`The template numbers its headings, so "${twice.text}" has two numbers. Leave yours out.`)
  return {
    bytes: template.draft.toBytes(title && plain(title.spans)),
    remarks: template.remarks,
    contents: hasContents ? { entries: listed.length, firstNumber: template.firstPageNumber } : undefined,
  }
}

/** A lone `#` at the top is the title, and the headings under it each go up a level. */
function outlineOf(blocks: Block[], lists: WordLists): { title?: HeadingBlock; headings: Map<Block, Heading> } {
  const all = blocks.filter(
    (block, index): block is HeadingBlock =>
      block.kind === 'heading' && !(blocks[index + 1]?.kind === 'contents' && isContentsName(block)),
  )
  const isTitled = all[0]?.level === 1 && all.filter(({ level }) => level === 1).length === 1
  const entries = all.slice(Number(isTitled)).map((block, index): [Block, Heading] => {
    const level = block.level - Number(isTitled)
    return [
      block,
      {
        level,
        text: plain(block.spans),
        label: lists.nextHeadingLabel(level),
        bookmark: `_Toc9${String(index).padStart(8, '0')}`,
      },
    ]
  })
  return { title: isTitled ? all[0] : undefined, headings: new Map(entries) }
}

function isContentsName({ spans }: HeadingBlock): boolean {
  return /^(目\s*[录錄]|(table of )?contents)$/i.test(plain(spans))
}

function paragraphXml(styleId: string | undefined, properties: string, content: string): string {
  const all = (styleId ? tag('w:pStyle', { 'w:val': styleId }) : '') + properties
  return `<w:p>${all && `<w:pPr>${all}</w:pPr>`}${content}</w:p>`
}

/** A field that Word can update, with its entries already in it. */
function contentsXml(name: string, headings: Heading[], { styles, page }: WordTemplate, pages?: number[]): string {
  if (headings.length === 0) throw refused('[TOC] has no headings to list. Add some, or leave it out.')
  const tabs = `<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="${Math.round(page.w * 20)}"/></w:tabs>`
  const entries = headings.map(({ level, label, text, bookmark }, index) => {
    const number = pages ? textRun('\t') + fieldXml(`PAGEREF ${bookmark} \\h`, String(pages[index])) : ''
    const content = [
      index === 0 ? fieldStart(`TOC \\o "1-${CONTENTS_LEVELS}" \\h \\z \\u`) : '',
      tag('w:hyperlink', { 'w:anchor': bookmark }, textRun(`${label} ${text}`.trim()) + number),
      index === headings.length - 1 ? fieldMark('end') : '',
    ]
    return paragraphXml(styles.idOf(`toc ${level}`), tabs, content.join(''))
  })
  const gallery = '<w:docPartObj><w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/></w:docPartObj>'
  return `<w:sdt><w:sdtPr>${gallery}</w:sdtPr><w:sdtContent>${name}${entries.join('')}</w:sdtContent></w:sdt>`
}

function tableXml(table: TableBlock, { page, styles, tableStyle }: WordTemplate, runs: WordRuns): string {
  if (table.align.length > MAX_COLUMNS) throw refused(`a table in Word can have ${MAX_COLUMNS} columns. Split it.`)
  const widths = sharesOf(table).map((share) => Math.floor(share * page.w * 20))
  const rows = table.rows.map((cells, row) => {
    const staysWithNext = row < table.rows.length - 1 && (row === 0 || table.rows.length <= SHORT_TABLE)
    const content = cells.map((spans, column) => {
      const properties = `${staysWithNext ? '<w:keepNext/>' : ''}<w:jc w:val="${table.align[column]}"/>`
      const text = paragraphXml(
        styles.idOf('Table Text'),
        properties,
        runs.xmlOf(spans, { width: widths[column]! / 20 - 12 }),
      )
      return `<w:tc><w:tcPr><w:tcW w:w="${widths[column]}" w:type="dxa"/><w:vAlign w:val="center"/></w:tcPr>${text}</w:tc>`
    })
    return `<w:tr><w:trPr><w:cantSplit/>${row === 0 ? '<w:tblHeader/>' : ''}</w:trPr>${content.join('')}</w:tr>`
  })
  const properties = [
    tag('w:tblStyle', { 'w:val': prefixed(tableStyle, 'styleId') ?? styles.idOf('Report Table') }),
    `<w:tblW w:w="${widths.reduce((sum, width) => sum + width)}" w:type="dxa"/><w:jc w:val="center"/><w:tblLayout w:type="fixed"/>`,
    '<w:tblLook w:val="0420" w:firstRow="1" w:lastRow="0" w:firstColumn="0" w:lastColumn="0" w:noHBand="0" w:noVBand="1"/>',
  ]
  const grid = widths.map((width) => `<w:gridCol w:w="${width}"/>`)
  return `<w:tbl><w:tblPr>${properties.join('')}</w:tblPr><w:tblGrid>${grid.join('')}</w:tblGrid>${rows.join('')}</w:tbl>`
}
