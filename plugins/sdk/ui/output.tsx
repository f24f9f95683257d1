import { type ReactNode, type UIEvent, useLayoutEffect, useRef } from 'react'
import stripAnsi from 'strip-ansi'
import css from './code.module.css'
import { t } from './kit-messages.ts'
import { ScrollBox } from './scroll-box.tsx'
import { outputOf } from '../shared/call-output.ts'
import type { CallView } from '../shared/rows.ts'
import { AttachmentImage } from './attachment-image.tsx'

const MAX_CHARS = 100_000
const END_SLACK_PX = 8

/** As a terminal leaves it: no escape codes, and of a line that was redrawn only its last state. */
function settled(text: string): string {
  return stripAnsi(text)
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
}

interface OutputProps {
  text: string
  maxHeight?: number | string
  /** Whether it keeps its end in view, until the user scrolls up. */
  follow?: boolean
}

export function Output({ text, maxHeight = 280, follow = true }: OutputProps): ReactNode {
  const box = useRef<HTMLDivElement>(null)
  const atEnd = useRef(true)

  useLayoutEffect(() => {
    if (follow && text && atEnd.current) box.current?.scrollTo({ top: box.current.scrollHeight })
  }, [follow, text])

  function onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: UIEvent): void {
    atEnd.current = scrollHeight - scrollTop - clientHeight < END_SLACK_PX
  }

  return (
    <ScrollBox ref={box} className={css.box} style={{ maxHeight }} label={t('output')} onScroll={onScroll}>
      {text.length > MAX_CHARS && <div className={css.note}>{t('outputCut')}</div>}
      <pre className={css.output}>{settled(text.slice(-MAX_CHARS))}</pre>
    </ScrollBox>
  )
}

/** What a call has given: its text, followed while it runs, and its images. */
export function CallOutput({ call, follow = !call.result }: { call: CallView; follow?: boolean }): ReactNode {
  const text = outputOf(call)
  return (
    <>
      {text && <Output text={text} follow={follow} />}
      {call.result?.content.map(
        (block, index) => block.type === 'image' && <AttachmentImage key={index} attachment={block.attachment} />,
      )}
    </>
  )
}
