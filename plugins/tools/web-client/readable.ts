import { Defuddle } from 'defuddle/node'
import sniffEncoding from 'html-encoding-sniffer'
import { parseHTML } from 'linkedom'
import { encodingOf } from '#sdk/node/files/encoding'

/** Finding the article takes the kernel's own thread, about a second for this much. */
const MAX_MARKUP_CHARS = 1_000_000
const BULK = /<(script|style|svg)\b[^>]*>[^]*?(?:<\/\1>|$)/gi

const CALLOUT = /warn|caution|danger|important|note|tip|info|alert|admonition|callout/i
const CHROME = 'nav, header, footer, noscript, template'
/** With less than this share of the page's text, the result says so. */
const MOST = 0.7
const MAX_REFRESH_SECONDS = 10
const KEEP_ALL = {
  contentSelector: 'body',
  removeExactSelectors: false,
  removePartialSelectors: false,
  removeHiddenElements: false,
  removeLowScoring: false,
  removeContentPatterns: false,
}

interface Source {
  type: string
  charset?: string
  url: URL
  /** All of the page, and not its main content alone. */
  whole?: boolean
}

/** A page as Markdown, or any other text as it is. `movedTo` is where the page itself sends its reader. */
export async function readable(
  bytes: Uint8Array,
  { type, charset, url, whole }: Source,
): Promise<{ title?: string; markdown: string; movedTo?: URL }> {
  const defaultEncoding = await encodingOf(Buffer.from(bytes), url.href).then(
    ({ name }) => name,
    () => 'UTF-8',
  )
  const text = new TextDecoder(sniffEncoding(bytes, { transportLayerEncodingLabel: charset, defaultEncoding })).decode(
    bytes,
  )
  if (!type.includes('html')) return { markdown: text }
  const stripped = text.replaceAll(BULK, '')
  // The parser does not supply the elements that a page may leave out.
  const opening = /<body\b/i.test(stripped) ? (/<html\b/i.test(stripped) ? '' : '<html>') : '<html><body>'
  const markup = opening + stripped
  const parse = (): Document => keepingContent(parseHTML(markup.slice(0, MAX_MARKUP_CHARS)).document)
  // Its asynchronous extractors would ask other hosts.
  const extract = (page: Document, options: object): ReturnType<typeof Defuddle> =>
    Defuddle(page, url.href, { markdown: true, useAsync: false, ...options })

  const document = parse()
  const movedTo = refreshOf(document, url)
  if (movedTo && !whole) return { markdown: '', movedTo }
  const all = lettersIn(bodyTextOf(document))
  // Of several articles the extractor keeps one.
  const several = document.querySelectorAll('article').length > 1
  const main = whole ? undefined : await extract(document, several ? { contentSelector: 'body' } : {})
  const shown = lettersIn(main?.content.replaceAll(/\]\([^)]*\)/g, '') ?? '')
  const { title, content } = main && shown > 0 ? main : await extract(parse(), KEEP_ALL)
  const notes = [
    shown > 0 &&
      shown < MOST * all &&
      `[This is the main content, ${Math.round((100 * shown) / all)}% of the page's text. For all of it, set whole.]`,
    markup.length > MAX_MARKUP_CHARS && '[The page is very long, and only its first part was read.]',
  ]
  return { title, markdown: [content.replaceAll(/\]\(data:[^)]*\)/g, ']()'), ...notes].filter(Boolean).join('\n\n') }
}

/** The extractor drops every form and aside, although some sites put the whole page in one, or its warnings. */
function keepingContent(document: Document): Document {
  for (const element of document.querySelectorAll('form, aside')) {
    const isForm = element.localName === 'form'
    if (!isForm && !CALLOUT.test(`${element.className} ${element.getAttribute('role')}`)) continue
    const replacement = document.createElement(isForm ? 'div' : 'blockquote')
    replacement.append(...element.childNodes)
    element.replaceWith(replacement)
  }
  return document
}

function refreshOf(document: Document, url: URL): URL | undefined {
  const meta = [...document.querySelectorAll('meta')].find(
    (each) => each.getAttribute('http-equiv')?.toLowerCase() === 'refresh' && !each.closest('noscript'),
  )
  const [, seconds, target] =
    /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(meta?.getAttribute('content') ?? '') ?? []
  const next =
    target && Number(seconds) <= MAX_REFRESH_SECONDS && URL.canParse(target, url.href)
      ? new URL(target, url)
      : undefined
  return next?.href === url.href ? undefined : next
}

function bodyTextOf({ body }: Document): string {
  const copy = body.cloneNode(true) as HTMLElement
  for (const element of copy.querySelectorAll(CHROME)) element.remove()
  return copy.textContent
}

function lettersIn(text: string): number {
  return text.replaceAll(/[^\p{L}\p{N}]+/gu, '').length
}
