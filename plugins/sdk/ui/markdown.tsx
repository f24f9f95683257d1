import { decodeHTMLStrict } from 'entities/decode'
import { Square, SquareCheck } from 'lucide-react'
import type { MarkedToken, Token, Tokens } from 'marked'
import { createContext, createElement, Fragment, memo, type ReactNode, use, useMemo, useState } from 'react'
import { CodeBlock } from './code-block.tsx'
import { FileLink, withFileLinks } from './file-link.tsx'
import { t } from './kit-messages.ts'
import { Code } from './layout.tsx'
import { type ParsedMarkdown, parseFinished, parseMarkdown } from './markdown-blocks.ts'
import { Diagram } from './markdown-diagram.tsx'
import { Formula } from './markdown-formula.tsx'
import { maskFormulas, splitFormulas, unmaskFormulas } from './markdown-formulas.ts'
import { MarkdownImage } from './markdown-image.tsx'
import { Link } from './markdown-link.tsx'
import css from './markdown.module.css'
import { ScrollBox } from './scroll-box.tsx'

/** The kit's styles for prose, for a view that makes the elements itself. */
export const proseStyles = css as Record<'markdown' | 'link' | 'table' | 'task', string>

const Streaming = createContext(false)

/**
 * Draws Markdown from anywhere. Tokens become React elements and never HTML, so raw HTML shows as text, and nothing is
 * loaded from the network. While `streaming`, only the blocks at the end are parsed and drawn again.
 */
export function Markdown({ text: source, streaming = false }: { text: string; streaming?: boolean }): ReactNode {
  const text = useMemo(() => maskFormulas(source, streaming), [source, streaming])
  const [earlier, setEarlier] = useState<ParsedMarkdown>()
  const whole = useMemo(() => (streaming ? undefined : parseFinished(text, earlier)), [streaming, text, earlier])
  const parsed = whole ?? (text === earlier?.text ? earlier : parseMarkdown(text, earlier))
  if (streaming && parsed !== earlier) setEarlier(parsed)
  return (
    <div className={css.markdown}>
      <Streaming value={streaming}>{draw(parsed.blocks)}</Streaming>
    </div>
  )
}

function draw(tokens: Token[]): ReactNode {
  return tokens.map((token, index) =>
    token.type === 'br' && endsItsLine(tokens[index - 1]) ? null : <Node key={index} token={token as MarkedToken} />,
  )
}

function endsItsLine(token: Token | undefined): boolean {
  const last = token && splitFormulas(token.raw).at(-1)
  return typeof last === 'object' && last.display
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
      return <StreamedFence token={token} />
    case 'codespan': {
      const code = unmaskFormulas(token.text)
      return (
        <FileLink text={code}>
          <Code>{code}</Code>
        </FileLink>
      )
    }
    case 'link':
      return <Link href={unmaskFormulas(token.href)}>{draw(token.tokens)}</Link>
    case 'image':
      return <MarkdownImage src={unmaskFormulas(token.href)} alt={unmaskFormulas(token.text)} />
    case 'html':
      if (/^<br\s*\/?>$/i.test(token.text)) return <br />
      return token.block ? (
        <p className={css.raw}>{unmaskFormulas(token.text).trimEnd()}</p>
      ) : (
        unmaskFormulas(token.text)
      )
    case 'escape':
      return token.text
    case 'text':
      return token.tokens ? draw(token.tokens) : withFormulas(decodeHTMLStrict(token.raw), withFileLinks)
  }
})

/** Masked text, with its formulas typeset. */
export function withFormulas(text: string, drawWords: (words: string) => ReactNode = (words) => words): ReactNode {
  return splitFormulas(text).map((part, index) =>
    typeof part === 'string' ? <Fragment key={index}>{drawWords(part)}</Fragment> : <Formula key={index} {...part} />,
  )
}

/** A block of code, or the diagram or the formula that it holds. */
export function Fence({ code, language }: { code: string; language?: string }): ReactNode {
  if (language?.toLowerCase() === 'mermaid') return <Diagram source={code} />
  if (language === 'math') return <Formula display tex={code} source={`$$\n${code}\n$$`} />
  return <CodeBlock code={code} language={language} />
}

/** It stays code until it is whole. */
function StreamedFence({ token: { raw, text, lang } }: { token: Tokens.Code }): ReactNode {
  const props = { code: unmaskFormulas(text), language: lang?.split(/\s/)[0] }
  const unfinished = use(Streaming) && !/\n\s*(```|~~~)[`~]*\s*$/.test(raw)
  return unfinished && /^(mermaid|math)$/i.test(props.language ?? '') ? <CodeBlock {...props} /> : <Fence {...props} />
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
