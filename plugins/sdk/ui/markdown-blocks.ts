import { Marked, type MarkedToken } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'

// CommonMark alone leaves `**注意：**这里` unbolded, because of the punctuation before the closing mark.
const marked = new Marked({ gfm: true, breaks: true }, cjkFriendly())

export interface ParsedMarkdown {
  text: string
  blocks: MarkedToken[]
}

/** More text can change the last block, and join it to the one before, as a list's next item does. */
const OPEN_BLOCKS = 2

/** Splits text into blocks. Given an earlier parse of its beginning, it reads only the end again and keeps the rest. */
export function parseMarkdown(source: string, earlier?: ParsedMarkdown): ParsedMarkdown {
  const text = source.replaceAll(/\r\n?/g, '\n')
  const kept = earlier && text.startsWith(earlier.text) ? closedBlocks(earlier.blocks) : []
  const head = kept.map(({ raw }) => raw).join('')
  if (!text.startsWith(head)) return parseMarkdown(text)
  const fresh = marked.lexer(text.slice(head.length)) as MarkedToken[]
  return { text, blocks: reusing(earlier, [...kept, ...fresh]) }
}

/** Reads all of a finished text. Its blocks need no drawing again, unless a link's definition may have changed them. */
export function parseFinished(source: string, earlier?: ParsedMarkdown): ParsedMarkdown {
  const { text, blocks } = parseMarkdown(source)
  return { text, blocks: text.includes(']:') ? blocks : reusing(earlier, blocks) }
}

function reusing(earlier: ParsedMarkdown | undefined, blocks: MarkedToken[]): MarkedToken[] {
  return blocks.map((block, index) => {
    const before = earlier?.blocks[index]
    return before?.raw === block.raw && before.type === block.type ? before : block
  })
}

function closedBlocks(blocks: MarkedToken[]): MarkedToken[] {
  const starts = blocks.flatMap(({ type }, index) => (type === 'space' ? [] : [index]))
  return blocks.slice(0, starts.at(-OPEN_BLOCKS) ?? 0)
}

/** The address if it is one that a person may be sent to: a web page or an email. */
export function safeHref(href: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(href) ? href : undefined
}
