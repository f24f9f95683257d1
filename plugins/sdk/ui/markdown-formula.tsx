import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import type { Disposer } from '../registry.ts'
import { messageOf } from '../errors.ts'
import { translate } from '../shared/labels.ts'
import { classes } from './classes.ts'
import type { Tex } from './markdown-formulas.ts'
import css from './markdown.module.css'

type Katex = typeof import('./markdown-katex.ts')
type Job = (katex: Katex) => void

/** Laying formulas out takes several times as long again. */
const TYPESETTING_MS_A_FRAME = 4
/** An inline formula of this length may be wider than its line, and then scrolls. */
const LONG_CHARS = 60

const waiting = new Set<Job>()
let loading: Promise<void> | undefined
let library: Katex | undefined
let spentMs = 0

/** In a task of its own, since the frame's has the layout to do. */
function afterFrame(run: () => void): void {
  requestAnimationFrame(() => setTimeout(run))
}

function work(): void {
  for (const job of waiting) {
    if (!library || spentMs >= TYPESETTING_MS_A_FRAME) return
    if (spentMs === 0) afterFrame(() => ((spentMs = 0), work()))
    waiting.delete(job)
    const began = performance.now()
    job(library)
    spentMs += Math.max(performance.now() - began, 0.1)
  }
}

/** Runs a job at once if none waits and this frame has time left, and otherwise after a later frame. */
function whenThereIsTime(job: Job, onUnavailable: (error: unknown) => void): Disposer {
  waiting.add(job)
  loading ??= import('./markdown-katex.ts').then((loaded) => {
    library = loaded
    afterFrame(work)
  })
  loading.catch(onUnavailable)
  if (waiting.size === 1) work()
  return () => void waiting.delete(job)
}

/** Once its height is known, the browser can pass over it while it is out of sight. */
function restWhenLaidOut(formula: HTMLElement): void {
  const { dataset } = formula
  delete dataset.resting
  // Its equations would no longer be counted with the others.
  if (formula.querySelector('.eqn-num')) return
  afterFrame(() => afterFrame(() => (dataset.resting = '')))
}

/** A formula that cannot be typeset shows its source, with the reason as its tooltip. */
export function Formula({ source, tex, display }: Tex): ReactNode {
  const element = useRef<HTMLSpanElement>(null)
  const [failure, setFailure] = useState<{ source: string; reason: string }>()
  const failed = failure?.source === source

  useLayoutEffect(() => {
    if (failed) return
    const fail = (error: unknown): void => setFailure({ source, reason: messageOf(error) })
    return whenThereIsTime(({ typeset }) => {
      try {
        typeset({ source, tex, display }, element.current!)
        if (display) restWhenLaidOut(element.current!)
      } catch (error) {
        fail(error)
      }
    }, fail)
  }, [source, tex, display, failed])

  if (failed) {
    return (
      <code className={classes(css.badFormula, display && css.display)} title={translate(failure.reason)}>
        {source}
      </code>
    )
  }
  const className = classes(css.formula, display ? css.display : tex.length > LONG_CHARS && css.long)
  return (
    <span
      ref={element}
      role="math"
      aria-label={tex}
      className={className}
      data-tex={source}
      data-display={display || undefined}
    />
  )
}
