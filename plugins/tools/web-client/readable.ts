import { Defuddle } from 'defuddle/node'
import sniffEncoding from 'html-encoding-sniffer'
import { parseHTML } from 'linkedom'

/** Finding the article takes the kernel's own thread, about a second for this much. */
const MAX_MARKUP_CHARS = 1_000_000
const BULK = /<(script|style|svg)\b[^>]*>[^]*?(?:<\/\1>|$)/gi

/** A page's main content as Markdown, or any other text as it is. */
export async function readable(
  bytes: Uint8Array,
  { type, charset, url }: { type: string; charset?: string; url: URL },
): Promise<{ title?: string; markdown: string }> {
  const text = new TextDecoder(
    sniffEncoding(bytes, { transportLayerEncodingLabel: charset, defaultEncoding: 'UTF-8' }),
  ).decode(bytes)
  if (!type.includes('html')) return { markdown: text }
  const markup = text.replaceAll(BULK, '')
  // The parser does not supply the elements that a page may leave out.
  const whole = /<body\b/i.test(markup) ? markup : `<html><body>${markup}`
  const { document } = parseHTML(whole.slice(0, MAX_MARKUP_CHARS))
  // Its asynchronous extractors would ask other hosts.
  const { title, content } = await Defuddle(document, url.href, { markdown: true, useAsync: false })
  const cut = whole.length > MAX_MARKUP_CHARS ? '\n\n[The page is very long, and only its first part was read.]' : ''
  return { title, markdown: content.replaceAll(/\]\(data:[^)]*\)/g, ']()') + cut }
}
