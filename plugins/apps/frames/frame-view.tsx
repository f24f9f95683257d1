import { type ReactNode, useLayoutEffect, useRef } from 'react'
import { useStore } from 'zustand'
import {
  type Closable,
  Code,
  ConfirmDialog,
  defineMessages,
  downloadText,
  type FrameProps,
  Notice,
  Spinner,
} from '#sdk/ui'
import type { PageRequest } from './app-host.ts'
import type { FramePool } from './frame-pool.ts'
import css from './frames.module.css'

const t = defineMessages({
  grabbed: '“{{title}}” kept taking the keyboard, and was stopped.',
  flooded: '“{{title}}” sent too many messages, and was stopped.',
  left: '“{{title}}” tried to load another page, and was stopped.',
  restart: 'Start it again',
  link: '“{{title}}” wants to open this address',
  download: '“{{title}}” wants to save this file',
  open: 'Open',
  save: 'Save',
})

export function FrameView({ pool, ...props }: FrameProps & { pool: FramePool }): ReactNode {
  const frame = pool.frameOf(props)
  const { height, ready, offence, pageRequest } = useStore(frame.status)
  const place = useRef<HTMLDivElement>(null)

  useLayoutEffect(() => frame.update(props))
  // A layout effect ends while the place is still in the document, so that the frame can be moved out alive.
  useLayoutEffect(() => {
    if (offence) return
    let leave: (() => void) | undefined
    const show = (): void => void (leave = pool.show(frame, place.current!))
    const cancel = frame.element ? void show() : pool.starts.add(place.current!, show)
    return () => {
      cancel?.()
      leave?.()
    }
  }, [pool, frame, offence])

  if (offence) {
    return (
      <Notice tone="warning" button={{ label: t('restart'), onClick: () => frame.reload() }}>
        {t(offence, { title: props.title })}
      </Notice>
    )
  }
  return (
    <>
      <div className={css.room} style={{ height: props.fill ? '100%' : height }} aria-busy={!ready}>
        <div ref={place} className={css.place} />
        {!ready && (
          <div className={css.loading}>
            <Spinner />
          </div>
        )}
      </div>
      {pageRequest && (
        <PageRequestDialog
          title={props.title}
          pageRequest={pageRequest}
          onClose={() => frame.status.setState({ pageRequest: undefined })}
        />
      )}
    </>
  )
}

/** An address can carry anything that the page knows, so the user sees it first. */
function PageRequestDialog({
  title,
  pageRequest,
  onClose,
}: Closable & { title: string; pageRequest: PageRequest }): ReactNode {
  const isLink = pageRequest.kind === 'link'
  return (
    <ConfirmDialog
      title={t(pageRequest.kind, { title })}
      description={
        <span className={css.pageRequest}>
          <Code>{isLink ? pageRequest.url : pageRequest.name}</Code>
        </span>
      }
      confirmLabel={t(isLink ? 'open' : 'save')}
      onConfirm={() =>
        isLink ? window.open(pageRequest.url, '_blank', 'noreferrer') : downloadText(pageRequest.name, pageRequest.text)
      }
      onClose={onClose}
    />
  )
}
