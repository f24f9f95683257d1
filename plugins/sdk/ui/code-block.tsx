import { type BirpcReturn, createBirpc } from 'birpc'
import { Fragment, type ReactNode, useEffect, useState } from 'react'
import { CopyButton } from './button.tsx'
import css from './code.module.css'
import type { Highlighter } from './highlight-worker.ts'
import { ScrollBox } from './scroll-box.tsx'

const MAX_HIGHLIGHTED_CHARS = 20_000
/** Code that is still being written is coloured when it pauses. */
const PAUSE_MS = 80

let highlighter: BirpcReturn<Highlighter> | undefined

function startHighlighter(): BirpcReturn<Highlighter> {
  const worker = new Worker(new URL('./highlight-worker.ts', import.meta.url), { type: 'module' })
  return createBirpc<Highlighter>(
    {},
    {
      post: (message) => worker.postMessage(message),
      on: (receive) => worker.addEventListener('message', ({ data }) => receive(data)),
      timeout: -1,
    },
  )
}

/** The code in colour as far as it has been highlighted, and plain from there. */
function useHighlighted(code: string, language: string | undefined): ReactNode {
  const head = code.slice(0, MAX_HIGHLIGHTED_CHARS)
  const [coloured, setColoured] = useState<{ head: string; nodes: ReactNode }>()

  useEffect(() => {
    if (!language) return
    const timer = setTimeout(async () => {
      highlighter ??= startHighlighter()
      const nodes = (await highlighter.highlight(head, language))?.map((line, row) => (
        <Fragment key={row}>
          {row > 0 && '\n'}
          {line.map(({ offset, color, content }) => (
            <span key={offset} style={{ color }}>
              {content}
            </span>
          ))}
        </Fragment>
      ))
      if (nodes) setColoured({ head, nodes })
    }, PAUSE_MS)
    return () => clearTimeout(timer)
  }, [head, language])

  if (!coloured || !code.startsWith(coloured.head)) return code
  return (
    <>
      {coloured.nodes}
      {code.slice(coloured.head.length)}
    </>
  )
}

interface CodeBlockProps {
  code: string
  /** A language's name or file extension. */
  language?: string
  /** Wraps long lines, so that nothing is out of sight. */
  wrap?: boolean
  maxHeight?: number | string
}

export function CodeBlock({ code, language, wrap, maxHeight }: CodeBlockProps): ReactNode {
  return (
    <div className={css.block}>
      <ScrollBox className={css.box} style={{ maxHeight }} label={language}>
        <pre className={wrap ? css.wrapped : css.unwrapped}>
          <code>{useHighlighted(code, language)}</code>
        </pre>
      </ScrollBox>
      <div className={css.copy}>
        <CopyButton text={code} />
      </div>
    </div>
  )
}
