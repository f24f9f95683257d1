// Markdown as the flat list of blocks that Word and PowerPoint have. What they cannot hold is refused.
import { Marked, type MarkedToken, type Token, type TokenizerExtension, type Tokens } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'
import { maskFormulas, unmaskFormulas } from '#sdk/ui/markdown-formulas'
import { refused } from './formats.ts'
import { widthOf } from './looks.ts'
import { cellsOf, type Chart, parseChart } from './write-chart-data.ts'
import { plain, type Span, SPAN_EXTENSIONS, spansOf } from './write-spans.ts'
import { printable } from './xml.ts'

const DIAGRAM = /^(mermaid|plantuml|puml|graphviz|dot|d2|tikz|vega(-?lite)?|echarts?|chart\.?js|plotly|xychart.*)$/
const DIRECTIVE =
  /^ *(?:<!--\s*(?:layout\s*[:：]\s*(?<layout>[^\n>]+?)|(?<page>page ?break)|toc)\s*-->|\[\[?toc\]?\]|(?<latex>\\(?:newpage|pagebreak)))[ \t]*(?:\n+|$)/i
const NUMERIC = /^[-+−(]?[$¥￥€£]?\d[\d,.]*\s?(%|‰|pp|pts?|[kKMB]|[万亿]?[元个人次件天]?|个百分点)\)?$/

export interface Item {
  /** From 0. */
  depth: number
  /** The items of one list share this object. Without `start` they have bullets. */
  list: { start?: number }
  index: number
}

export interface TableBlock {
  kind: 'table'
  align: ('left' | 'center' | 'right')[]
  /** The first is the header. */
  rows: Span[][][]
}

export type TextBlock = { kind: 'paragraph' | 'quote' | 'code'; spans: Span[]; item?: Item; indent: number }
export type HeadingBlock = { kind: 'heading'; level: number; spans: Span[] }
export type ChartBlock = { kind: 'chart'; chart: Chart }
export type PictureBlock = { kind: 'picture'; path: string; description: string }
export type Block =
  | HeadingBlock
  | TextBlock
  | TableBlock
  | ChartBlock
  | PictureBlock
  | { kind: 'rule' }
  | { kind: 'contents' }
  | { kind: 'pageBreak' }
  | { kind: 'layout'; name: string }
  | { kind: 'footnote'; name: string; spans: Span[] }

const BLOCK_EXTENSIONS: TokenizerExtension[] = [
  {
    name: 'directive',
    level: 'block',
    tokenizer(source) {
      const match = DIRECTIVE.exec(source)
      if (!match) return undefined
      const { layout, page, latex } = match.groups!
      const block = layout ? { kind: 'layout', name: layout } : { kind: page || latex ? 'pageBreak' : 'contents' }
      return { type: 'block', raw: match[0], block }
    },
  },
  {
    name: 'footnote',
    level: 'block',
    tokenizer(source) {
      const match = /^\[\^([\p{L}\d_-]{1,40})\][:：] *(.*(?:\n+ {2,}\S.*)*)\n*/u.exec(source)
      if (!match) return undefined
      return {
        type: 'footnote',
        raw: match[0],
        name: match[1],
        tokens: this.lexer.inline(match[2]!.replaceAll(/\n+ +/g, '\n')),
      }
    },
  },
]

type OwnToken = { type: 'block'; block: Block } | { type: 'footnote'; name: string; tokens: Token[] }

export function parseBlocks(markdown: string): Block[] {
  const text = printable(markdown.replaceAll(/\r\n?/g, '\n')).replace(/^\uFEFF/, '')
  if (/^---\n(?:[a-z][\w-]*:.*\n)+---/.test(text))
    throw refused(
      'it starts with front matter, which is not read. Write the title as "# Title", and give "theme" as an argument.',
    )
  // A block of HTML would swallow the Markdown under it. Its tags are found within paragraphs instead.
  const tokenizer = { html: (): undefined => undefined }
  const extensions = [...SPAN_EXTENSIONS, ...BLOCK_EXTENSIONS]
  return blocksOf(
    new Marked({ gfm: true, breaks: true, extensions, tokenizer }, cjkFriendly()).lexer(maskFormulas(text)),
    0,
    'paragraph',
  )
}

/** Each column's part of a table's width. */
export function sharesOf({ align, rows }: TableBlock): number[] {
  const widths = align.map(
    (_, column) =>
      4 +
      Math.min(
        40,
        rows.reduce((most, row) => Math.max(most, widthOf(plain(row[column]!))), 4),
      ),
  )
  const total = widths.reduce((sum, width) => sum + width)
  return widths.map((width) => width / total)
}

export function spansIn(block: Block): Span[] {
  return block.kind === 'table' ? block.rows.flat(2) : 'spans' in block ? block.spans : []
}

function blocksOf(tokens: Token[], indent: number, kind: 'paragraph' | 'quote'): Block[] {
  return (tokens as (MarkedToken | OwnToken)[]).flatMap((token): Block[] => {
    switch (token.type) {
      case 'block':
        return [token.block]
      case 'footnote':
        return [{ kind: 'footnote', name: token.name, spans: spansOf(token.tokens) }]
      case 'heading':
        return [{ kind: 'heading', level: token.depth, spans: spansOf(token.tokens) }]
      case 'paragraph':
      case 'text':
        if (/^ *\|? *:?-{2,}:? *\|[-:| ]*$/m.test(token.raw))
          throw refused(
            `the table at "${token.raw.split('\n')[0]!.slice(0, 60)}" needs as many cells in its header as in the line under it.`,
          )
        return paragraphsOf(spansOf([token]), indent, kind)
      case 'code':
        return [fenced(token, indent)]
      case 'blockquote':
        return blocksOf(token.tokens, indent, 'quote')
      case 'hr':
        return [{ kind: 'rule' }]
      case 'table':
        return [tableOf(token)]
      case 'list': {
        const list = token.ordered ? { start: Number(token.start) } : {}
        return token.items.flatMap(({ tokens: content, task, checked }, index) => {
          const inside = blocksOf(content, indent + 1, kind)
          const lead = inside[0]?.kind === kind ? (inside.shift() as TextBlock).spans : []
          const spans = task ? [{ text: checked ? '☑ ' : '☐ ' }, ...lead] : lead
          return [{ kind, indent, spans, item: { depth: Math.min(indent, 8), list, index } }, ...inside]
        })
      }
      default:
        return []
    }
  })
}

/** A picture, a displayed equation and a `[TOC]` each stand alone, even with no empty line around them. */
function paragraphsOf(spans: Span[], indent: number, kind: 'paragraph' | 'quote'): Block[] {
  const blocks: Block[] = []
  let words: Span[] = []
  function endWords(): void {
    while (words[0]?.text === '\n') words.shift()
    while (words.at(-1)?.text === '\n') words.pop()
    if (words.some(({ text, note }) => note ?? text.trim())) blocks.push({ kind, indent, spans: words })
    words = []
  }
  for (const [index, span] of spans.entries()) {
    const isContents = !span.code && /^\[toc\]$/i.test(span.text) && spans[index - 1]?.text === '\n'
    if (span.picture === undefined && !span.math?.display && !isContents) {
      words.push(span)
      continue
    }
    endWords()
    if (span.picture !== undefined) blocks.push({ kind: 'picture', path: span.picture, description: span.text })
    else blocks.push(isContents ? { kind: 'contents' } : { kind, indent, spans: [span] })
  }
  endWords()
  return blocks
}

function fenced({ lang = '', text: masked }: Tokens.Code, indent: number): Block {
  const text = unmaskFormulas(masked)
  const [language = '', ...type] = lang.toLowerCase().split(/[\s:]+/)
  if (language === 'chart') return { kind: 'chart', chart: parseChart(`type: ${type.join(' ')}\n${text}`) }
  if (language === 'math')
    return { kind: 'paragraph', indent, spans: [{ text, math: { source: text, tex: text, display: true } }] }
  if (DIAGRAM.test(language))
    throw refused(
      `a ${language} block cannot be drawn. Use a chart block, or a picture from the workspace. To show its source, mark it as text.`,
    )
  return { kind: 'code', indent, spans: [{ text, code: true }] }
}

function tableOf({ raw, header, rows: body, align }: Tokens.Table): TableBlock {
  const wide = raw.split('\n').find((line) => cellsOf(line).slice(header.length).some(Boolean))
  if (wide)
    throw refused(
      `the row "${unmaskFormulas(wide).slice(0, 60)}" has more cells than its table's header. Put a backslash before a bar that is within a cell.`,
    )
  const rows = [header, ...body].map((row) => row.map((cell) => spansOf(cell.tokens)))
  const isNumeric = (column: number): boolean => {
    if (column < 1) return false
    const texts = rows
      .slice(1)
      .map((row) => plain(row[column]!))
      .filter((text) => !/^[-–—/]?$/.test(text))
    return texts.length > 0 && texts.every((text) => NUMERIC.test(text))
  }
  // Short words right after a number would run into it.
  const isShort = (column: number): boolean => rows.every((row) => widthOf(plain(row[column]!)) <= 12)
  const usual = (column: number): TableBlock['align'][number] =>
    isNumeric(column) ? 'right' : isNumeric(column - 1) && isShort(column) ? 'center' : 'left'
  return { kind: 'table', rows, align: align.map((given, column) => given ?? usual(column)) }
}
