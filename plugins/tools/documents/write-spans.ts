// The text within a block of Markdown.
import { decodeHTMLStrict } from 'entities/decode'
import type { MarkedToken, Token, TokenizerExtension } from 'marked'
import { splitFormulas, type Tex, unmaskFormulas } from '#sdk/ui/markdown-formulas'
import { refused } from './formats.ts'
import { PICTURE, picturePath } from './write-sources.ts'
import { printable } from './xml.ts'

/** Other words in angle brackets, as in `List<T>` or `<name>`, are text. */
const HTML =
  /<(!--|\/[a-z]|\w+\s[^<>]*=|(a|b|blockquote|center|code|del|details|div|em|figure|font|h[1-6]|hr|i|iframe|img|li|mark|ol|p|pre|s|script|small|span|strong|style|svg|table|t[dhr]|u|ul|video|canvas|chart)(?=[\s/>]))/i
const LEADING_PICTURE = new RegExp(`^${PICTURE.source}`)

export interface Span {
  /** For a picture, its description. */
  text: string
  bold?: true
  italic?: true
  strike?: true
  code?: true
  script?: 'sup' | 'sub'
  /** It follows a key figure's number. */
  isUnit?: boolean
  link?: string
  math?: Tex
  /** The name of a footnote. */
  note?: string
  /** A path. */
  picture?: string
}

function inline(name: string, pattern: RegExp, spanOf: (match: RegExpExecArray) => Span): TokenizerExtension {
  return {
    name,
    level: 'inline',
    tokenizer(source) {
      const match = pattern.exec(source)
      return match ? { type: 'span', raw: match[0], span: spanOf(match) } : undefined
    },
  }
}

export const SPAN_EXTENSIONS = [
  inline('picture', LEADING_PICTURE, ([, text = '', path = '']) => ({
    text: unmaskFormulas(text),
    picture: picturePath(unmaskFormulas(path)),
  })),
  inline('note', /^\[\^([\p{L}\d_-]{1,40})\]/u, ([, note]) => ({ text: '', note })),
  inline('script', /^<(su[bp])>([^<\n]{1,200})<\/\1>/, ([, script, text = '']) => ({
    text: decodeHTMLStrict(unmaskFormulas(text)),
    script: script as Span['script'],
  })),
  inline('lowered', /^_\{([^{}\n]{1,40})\}/, ([, text = '']) => ({ text: unmaskFormulas(text), script: 'sub' })),
]

export function plain(spans: Span[]): string {
  return spans.map(({ text }) => text).join('')
}

function requireNoHtml(text: string): void {
  const found = HTML.exec(text)
  if (found)
    throw refused(
      `HTML such as ${text.slice(found.index, found.index + 40).split(/(?<=>)|\n/)[0]} cannot be put in it. Use Markdown, or backticks to show it as text.`,
    )
}

export function spansOf(tokens: Token[], look: Omit<Span, 'text'> = {}): Span[] {
  return (tokens as (MarkedToken | { type: 'span'; span: Span })[]).flatMap((token): Span[] => {
    switch (token.type) {
      case 'span':
        return [{ ...look, ...token.span }]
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
        return spansOf(token.tokens, { ...look, link: linkOf(unmaskFormulas(token.href)) })
      case 'image':
        throw refused('a picture must be written as ![description](path), with the path of a file in the workspace.')
      case 'codespan':
        return [{ ...look, code: true, text: unmaskFormulas(token.text) }]
      case 'br':
        return [{ text: '\n' }]
      case 'html':
        requireNoHtml(token.text)
        return wordsOf(token.text.replaceAll(/<br\s*\/?>/gi, '\n'), look)
      default:
        if ('tokens' in token && token.tokens) return spansOf(token.tokens, look)
        if (token.raw.includes('<!--')) requireNoHtml(token.raw)
        return 'text' in token ? wordsOf(token.text, look) : []
    }
  })
}

function wordsOf(masked: string, look: Omit<Span, 'text'>): Span[] {
  return splitFormulas(masked).flatMap((part): Span[] =>
    typeof part === 'string'
      ? printable(decodeHTMLStrict(part))
          .split(/\^\{([^{}\n]{1,40})\}/)
          .flatMap((text, index): Span[] =>
            text ? [{ ...look, text, ...(index % 2 === 1 && { script: 'sup' }) }] : [],
          )
      : [{ text: part.tex, math: part }],
  )
}

/** A web or mail address, or the path of a file beside this one. Office calls a file damaged for a malformed one. */
function linkOf(href: string): string {
  if (/^(https?|mailto|tel):/i.test(href) ? !isUrl(href) : /^([a-z][\w+.-]*:|[/\\]{2}|#|$)/i.test(href))
    throw refused(
      `the link to "${href.slice(0, 80)}" would not work. Link to a web page or a relative path, or write [TOC] for the contents.`,
    )
  return href.replaceAll(/[^!-~]+|["<>\\^`{|}]|%(?![\da-f]{2})/gi, encodeURIComponent)
}

function isUrl(href: string): boolean {
  try {
    return Boolean(new URL(href))
  } catch {
    return false
  }
}
