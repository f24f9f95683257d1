import { ArrowUp, CircleStop, MessageSquare, Sparkles, X } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { createStore } from 'zustand'
import type { FilePlace } from '../features/files-rpc.ts'
import { MAX_WISH_CHARS } from '../selection-edits.ts'
import { Button, IconButton, Spinner } from './button.tsx'
import { Notice } from './feedback.tsx'
import { TextBox } from './fields.tsx'
import { useAsyncAction, useRequest, useWindow } from './hooks.ts'
import { type SelectionSource, useLending } from './lending.ts'
import { translate } from '../shared/labels.ts'
import css from './wish-bar.module.css'
import { t } from './wish-messages.ts'

const requests = createStore<{ path?: string }>(() => ({}))

/** Opens the wish box of the editor that shows a file. */
export function openWishBox(path: string): void {
  requests.setState({ path })
}

interface WishBarProps<Selection, Replacement> {
  place: FilePlace
  /** The same object for as long as the editor lives. */
  selectionSource: SelectionSource<Selection, Replacement>
  /** What a wish would act on now, such as "Change 2 shapes". */
  prompt: string
  /** While there is nothing to say: a whole bar, only its button over the editor's corner, or nothing. */
  resting: 'bar' | 'button' | 'hidden'
}

/** Goes under an editor: takes a wish, shows the lock while the agent works, and has the result applied. */
export function WishBar<Selection, Replacement>(props: WishBarProps<Selection, Replacement>): ReactNode {
  const { place, selectionSource, prompt, resting } = props
  const { actions } = useWindow()
  const request = useRequest()
  const { sessionId, lock, stale, error, begin } = useLending(place, selectionSource)
  /** Absent while the box is closed. */
  const [draft, setDraft] = useState<string>()
  const send = useAsyncAction(async (wish: string) => {
    await begin(wish)
    close()
  })

  useEffect(
    () => requests.subscribe(({ path }) => path === place.path && setDraft((typed) => typed ?? '')),
    [place.path],
  )

  function close(): void {
    setDraft(undefined)
    send.reset()
    selectionSource.focus()
  }

  const toChat = { label: t('chat'), onClick: () => actions.run('chat.open', { sessionId }) }
  const forget = (id: string): void => request('selection.take', { ...place, id })
  const chat = sessionId && <IconButton size="sm" icon={MessageSquare} {...toChat} />
  const ai = (
    <Button size="sm" variant="primary" icon={Sparkles} onClick={() => setDraft('')}>
      {t('ai')}
    </Button>
  )

  function notice(): ReactNode {
    const failure = send.error ?? (draft !== undefined && error)
    if (failure)
      return (
        <Notice banner tone="error">
          {failure}
        </Notice>
      )
    if (lock?.state === 'locked' && lock.asking?.length)
      return (
        <Notice banner tone="warning" button={toChat}>
          {t('asking')}
        </Notice>
      )
    if (lock && stale)
      return (
        <Notice banner tone="warning" button={{ label: t('discard'), onClick: () => forget(lock.id) }}>
          {t('stale')}
        </Notice>
      )
    if (lock?.state !== 'released' || draft !== undefined) return null
    const button = lock.reason === 'unchanged' ? toChat : { label: t('retry'), onClick: () => setDraft(lock.wish) }
    return (
      <Notice
        banner
        tone={lock.reason === 'failed' ? 'error' : 'info'}
        button={button}
        onDismiss={() => forget(lock.id)}
      >
        {t(lock.reason)} {translate(lock.detail)}
      </Notice>
    )
  }

  function row(): ReactNode {
    if (stale) return null
    if (lock && lock.state !== 'released')
      return (
        <div className={css.row}>
          <Spinner label={t('working')} />
          <span className={css.words}>{lock.wish}</span>
          {chat}
          <Button size="sm" icon={CircleStop} onClick={() => request('selection.stop', place)}>
            {t('stop')}
          </Button>
        </div>
      )
    if (draft !== undefined)
      return (
        <WishBox {...{ draft, prompt, close }} pending={send.pending} change={setDraft} send={() => send.run(draft)}>
          {chat}
        </WishBox>
      )
    if (resting !== 'bar') return resting === 'button' && <div className={css.corner}>{ai}</div>
    return (
      <div className={css.row}>
        {ai}
        <span className={css.words}>{prompt}</span>
        {chat}
      </div>
    )
  }

  return (
    <div className={css.bar} role="group" aria-label={t('bar')}>
      {notice()}
      {row()}
    </div>
  )
}

interface WishBoxProps {
  draft: string
  prompt: string
  pending: boolean
  change(this: void, draft: string): void
  send(this: void): unknown
  close(this: void): void
  children: ReactNode
}

function WishBox({ draft, prompt, pending, change, send, close, children }: WishBoxProps): ReactNode {
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => {
    input.current?.focus()
    return requests.subscribe(() => input.current?.focus())
  }, [])
  const ready = draft.trim() !== '' && !pending
  return (
    <div className={css.row}>
      <TextBox
        ref={input}
        label={t('wish')}
        placeholder={prompt}
        maxLength={MAX_WISH_CHARS}
        value={draft}
        onChange={change}
        onKeyDown={({ key }) => {
          if (key === 'Escape') close()
          if (key === 'Enter' && ready) send()
        }}
      />
      <IconButton size="sm" variant="primary" icon={ArrowUp} label={t('send')} disabled={!ready} onClick={send} />
      {children}
      <IconButton size="sm" icon={X} label={t('cancel')} onClick={close} />
    </div>
  )
}
