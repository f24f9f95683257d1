import { CodeXml, Workflow } from 'lucide-react'
import { type ReactNode, useEffect, useState, useSyncExternalStore } from 'react'
import { messageOf } from '../errors.ts'
import { CopyButton, IconButton } from './button.tsx'
import { CodeBlock } from './code-block.tsx'
import { Notice } from './feedback.tsx'
import { t } from './kit-messages.ts'
import type { DrawnDiagram } from './markdown-diagram-worker.ts'
import css from './markdown.module.css'
import { ScrollBox } from './scroll-box.tsx'

const MAX_KEPT = 50
/** Below this its labels cannot be read, so a wider diagram scrolls. */
const MIN_SCALE = 0.7

/** A row that scrolls back into view has its picture, and so its height, at once. */
const kept = new Map<string, DrawnDiagram>()

function onThemeChange(changed: () => void): () => void {
  const observer = new MutationObserver(changed)
  observer.observe(document.documentElement, { attributeFilter: ['data-theme'] })
  return () => observer.disconnect()
}

/** While the next picture is being drawn, the one before. */
function useDrawn(source: string): DrawnDiagram | undefined {
  const dark = useSyncExternalStore(onThemeChange, () => document.documentElement.dataset.theme === 'dark')
  const key = `${dark} ${source}`
  const [latest, setLatest] = useState(kept.get(key))

  useEffect(() => {
    let wanted = true
    async function draw(): Promise<DrawnDiagram> {
      const drawn = kept.get(key) ?? (await (await import('./markdown-mermaid.ts')).drawDiagram(source, dark))
      kept.set(key, drawn)
      if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value!)
      return drawn
    }
    draw().then(
      (drawn) => wanted && setLatest(drawn),
      (error: unknown) => wanted && setLatest({ failure: messageOf(error) }),
    )
    return () => void (wanted = false)
  }, [key, source, dark])

  return latest
}

/** A Mermaid diagram. As an image it runs no script, loads nothing and takes no click. */
export function Diagram({ source }: { source: string }): ReactNode {
  const drawn = useDrawn(source)
  const [asSource, setAsSource] = useState(false)
  const code = <CodeBlock code={source} language="mermaid" />
  if (!drawn) return code
  if ('failure' in drawn) {
    return (
      <div className={css.badDiagram}>
        {code}
        <Notice tone="warning" title={t('badDiagram')}>
          {drawn.failure.split('\n', 1)[0]}
        </Notice>
      </div>
    )
  }
  const { svg, width, height } = drawn
  return (
    <div className={css.diagram}>
      <ScrollBox className={css.diagramBox}>
        {asSource ? (
          <pre>{source}</pre>
        ) : (
          <img
            src={`data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}`}
            alt={t('diagram')}
            style={{ maxWidth: width, minWidth: width * MIN_SCALE, aspectRatio: `${width} / ${height}` }}
          />
        )}
      </ScrollBox>
      <div className={css.diagramActions}>
        <IconButton
          size="sm"
          icon={asSource ? Workflow : CodeXml}
          label={t(asSource ? 'showDiagram' : 'showSource')}
          onClick={() => setAsSource(!asSource)}
        />
        <CopyButton text={source} />
      </div>
    </div>
  )
}
