import { decodeHTMLStrict } from 'entities/decode'
import { Image, Square, SquareCheck } from 'lucide-react'
import type { MarkedToken, Token, Tokens } from 'marked'
import { createElement, memo, type ReactNode, useMemo, useState } from 'react'
import { CodeBlock } from './code-block.tsx'
import { FileLink } from './file-link.tsx'
import { t } from './kit-messages.ts'
import { Code } from './layout.tsx'
import { type ParsedMarkdown, parseFinished, parseMarkdown, safeHref } from './markdown-blocks.ts'
import css from './markdown.module.css'
import { ScrollBox } from './scroll-box.tsx'

/**
 * Draws Markdown from anywhere. Tokens become React elements and never HTML, so raw HTML shows as text, and an image
 * becomes a link that loads nothing. While `streaming`, only the blocks at the end are parsed and drawn again.
 */
export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }): ReactNode {
  const [earlier, setEarlier] = useState<ParsedMarkdown>()
  const whole = useMemo(() => (streaming ? undefined : parseFinished(text, earlier)), [streaming, text, earlier])
  const parsed = whole ?? parseMarkdown(text, earlier)
  if (streaming && parsed.text !== earlier?.text) setEarlier(parsed)
  return <div className={css.markdown}>{draw(parsed.blocks)}</div>
}

function draw(tokens: Token[]): ReactNode {
  return tokens.map((token, index) => <Node key={index} token={token as MarkedToken} />)
}

const Node = memo(function Node({ token }: { token: MarkedToken }): ReactNode {
  switch (token.type) {
    case 'space':
    case 'def':
      return null
    case 'paragraph':
      return <p>{draw(token.tokens)}</p>
    case 'heading':
      return createElement(`h${token.depth}`, null, draw(token.tokens))
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return createElement(token.type, null, draw(token.tokens))
    case 'hr':
    case 'br':
      return createElement(token.type)
    case 'list':
      return token.ordered ? <ol start={Number(token.start)}>{draw(token.items)}</ol> : <ul>{draw(token.items)}</ul>
    case 'list_item':
      return <li className={token.task ? css.task : undefined}>{draw(token.tokens)}</li>
    case 'checkbox':
      return token.checked ? <SquareCheck aria-label={t('done')} /> : <Square aria-label={t('notDone')} />
    case 'table':
      return <Table table={token} />
    case 'code':
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />
    case 'codespan':
      return (
        <FileLink text={token.text}>
          <Code>{token.text}</Code>
        </FileLink>
      )
    case 'link':
      return <Link href={token.href}>{draw(token.tokens)}</Link>
    case 'image':
      return (
        <Link href={token.href}>
          <Image />
          {token.text || t('image')}
        </Link>
      )
    case 'html':
      if (/^<br\s*\/?>$/i.test(token.text)) return <br />
      return token.block ? <p className={css.raw}>{token.text.trimEnd()}</p> : token.text
    case 'escape':
      return token.text
    case 'text':
      return token.tokens ? draw(token.tokens) : decodeHTMLStrict(token.raw)
  }
})

/** A link that opens outside the app. A path opens in the editor, and anything else stays text. */
export function Link({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const safe = safeHref(href)
  if (!safe) return <FileLink text={href}>{children}</FileLink>
  return (
    <a className={css.link} href={safe} title={safe} target="_blank" rel="noreferrer">
      {children}
    </a>
  )
}

function Table({ table }: { table: Tokens.Table }): ReactNode {
  function cells(row: Tokens.TableCell[]): ReactNode {
    return row.map(({ header, align, tokens }, key) =>
      createElement(header ? 'th' : 'td', { key, style: { textAlign: align ?? 'left' } }, draw(tokens)),
    )
  }
  return (
    <ScrollBox className={css.table}>
      <table>
        <thead>
          <tr>{cells(table.header)}</tr>
        </thead>
        <tbody>
          {table.rows.map((row, index) => (
            <tr key={index}>{cells(row)}</tr>
          ))}
        </tbody>
      </table>
    </ScrollBox>
  )
}
