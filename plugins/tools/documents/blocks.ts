// Markdown as the flat list of blocks that Word and PowerPoint have.
import { decodeHTMLStrict } from 'entities/decode'
import { Marked, type MarkedToken, type Token } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'
import { widthOf } from './looks.ts'
import { printable } from './xml.ts'

export interface Span {
  text: string
  bold?: true
  italic?: true
  strike?: true
  code?: true
  link?: string
}

export interface Item {
  /** From 0. */
  depth: number
  /** The items of one list share this object. Without `start` they have bullets. */
  list: { start?: number }
  index: number
}

export interface TableBlock {
  kind: 'table'
  align: ('left' | 'center' | 'right' | null)[]
  /** The first is the header. */
  rows: Span[][][]
}

export type TextBlock = { kind: 'paragraph' | 'quote' | 'code'; spans: Span[]; item?: Item; indent: number }
export type Block = { kind: 'heading'; level: number; spans: Span[] } | TextBlock | TableBlock | { kind: 'rule' }

export function parseBlocks(markdown: string): { blocks: Block[]; remarks: string[] } {
  const marked = new Marked({ gfm: true, breaks: true }, cjkFriendly())
  const tokens = marked.lexer(printable(markdown))
  const remarks = new Set<string>()
  void marked.walkTokens(
    tokens,
    ({ type }) => void (type === 'image' && remarks.add('Pictures are not embedded: each shows as its description.')),
  )
  return { blocks: blocksOf(tokens, 0, 'paragraph'), remarks: [...remarks] }
}

export function plain(spans: Span[]): string {
  return spans.map(({ text }) => text).join('')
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

function blocksOf(tokens: Token[], indent: number, kind: 'paragraph' | 'quote'): Block[] {
  return (tokens as MarkedToken[]).flatMap((token): Block[] => {
    switch (token.type) {
      case 'heading':
        return [{ kind: 'heading', level: token.depth, spans: spansOf(token.tokens) }]
      case 'paragraph':
      case 'text':
      case 'html':
        return [{ kind, indent, spans: spansOf([token]) }]
      case 'code':
        return [{ kind: 'code', indent, spans: [{ text: token.text, code: true }] }]
      case 'blockquote':
        return blocksOf(token.tokens, indent, 'quote')
      case 'hr':
        return [{ kind: 'rule' }]
      case 'table':
        return [
          {
            kind: 'table',
            align: token.align,
            rows: [token.header, ...token.rows].map((row) => row.map((cell) => spansOf(cell.tokens))),
          },
        ]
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

function spansOf(tokens: Token[], look: Omit<Span, 'text'> = {}): Span[] {
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case 'strong':
        return spansOf(token.tokens, { ...look, bold: true })
      case 'em':
        return spansOf(token.tokens, { ...look, italic: true })
      case 'del':
        // One tilde is how a range is often written, as in 3~5 and 7~9.
        return token.raw.startsWith('~~')
          ? spansOf(token.tokens, { ...look, strike: true })
          : [{ ...look, text: '~' }, ...spansOf(token.tokens, look), { ...look, text: '~' }]
      case 'link':
        return spansOf(token.tokens, /^(https?|mailto):/i.test(token.href) ? { ...look, link: token.href } : look)
      case 'codespan':
        return [{ ...look, code: true, text: token.text }]
      case 'br':
        return [{ text: '\n' }]
      case 'html':
        return [{ ...look, text: token.text.replaceAll(/<br\s*\/?>/gi, '\n') }]
      default:
        if ('tokens' in token && token.tokens) return spansOf(token.tokens, look)
        return 'text' in token ? [{ ...look, text: printable(decodeHTMLStrict(token.text)) }] : []
    }
  })
}
