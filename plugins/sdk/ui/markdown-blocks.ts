import { Lexer, Marked, type MarkedToken, type TokenizerExtension } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'

/** Paths in which Markdown would see an escape or bold text: `C:\work\.git` and `pkg/__init__.py`. */
const FRAGILE_PATH =
  /(?:\b[A-Za-z]:(?:\\[\p{L}\p{M}\p{N}_.-]+)+|(?<![\w./-])(?:[\w.-]+\/)*__[a-z]+__(?:\.[a-z]+\b|(?:\/[\w.-]+)+))(?::\d+){0,2}/u
const LEADING_FRAGILE_PATH = new RegExp(FRAGILE_PATH, 'uy')

const fragilePaths: TokenizerExtension = {
  name: 'fragilePath',
  level: 'inline',
  start: (source) => FRAGILE_PATH.exec(source)?.index,
  tokenizer(source) {
    LEADING_FRAGILE_PATH.lastIndex = 0
    const raw = LEADING_FRAGILE_PATH.exec(source)?.[0]
    return raw ? { type: 'text', raw, text: raw } : undefined
  },
}

// CommonMark alone leaves `**注意：**这里` unbolded, because of the punctuation before the closing mark.
const marked = new Marked({ gfm: true, breaks: true, extensions: [fragilePaths] }, cjkFriendly())

/** A pattern is compiled anew for text beyond Latin-1, and again when it runs a second time. */
const WARM_UP_TEXTS = ['a\n', 'a\n', '中\n', '中\n']
const WARM_UP_GAP_MS = 5

/** Compiling all the patterns would stall the frame of the first answer, so each gets a small task before that. */
function warmUp(patterns: RegExp[]): void {
  const [pattern, ...rest] = patterns
  if (!pattern) return
  for (const text of WARM_UP_TEXTS) text.search(pattern)
  setTimeout(warmUp, WARM_UP_GAP_MS, rest)
}

// The user has begun to write, so an answer will come. There is no page in a test.
globalThis.document?.addEventListener(
  'input',
  () => {
    const { block, inline } = Lexer.rules
    const rules = [...Object.values(block.gfm), FRAGILE_PATH, LEADING_FRAGILE_PATH, ...Object.values(inline.breaks)]
    setTimeout(
      warmUp,
      WARM_UP_GAP_MS,
      rules.filter((rule) => rule instanceof RegExp),
    )
  },
  { once: true },
)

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
