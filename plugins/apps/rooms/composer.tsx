import { ArrowUp, Square } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, type RefObject, useEffect, useState } from 'react'
import { flushSync } from 'react-dom'
import { useStore } from 'zustand'
import type { Bot } from '#sdk'
import {
  type AnswerDock,
  classes,
  IconButton,
  Notice,
  useAsyncAction,
  usePickList,
  useRequest,
  useWindow,
} from '#sdk/ui'
import type { Drafts } from './drafts.ts'
import { mentionBegun } from './mentions.ts'
import { t } from './messages.ts'
import { MAX_SAID_CHARS } from './plan.ts'
import css from './view.module.css'

interface ComposerProps {
  id: string
  drafts: Drafts
  input: RefObject<HTMLTextAreaElement | null>
  dock: AnswerDock
  members: Bot[]
  running: boolean
  active: boolean
}

export function Composer({ id, drafts, input, dock, members, running, active }: ComposerProps): ReactNode {
  const { kernel } = useWindow()
  const request = useRequest()
  const draft = useStore(drafts.of(id))
  const { text } = draft
  const [caret, setCaret] = useState(0)
  const setText = (next: string): void => drafts.write(id, next)

  useEffect(() => {
    if (active && !input.current?.closest(`.${css.view}`)?.contains(document.activeElement)) input.current?.focus()
  }, [active, input])

  const send = useAsyncAction(async () => {
    input.current?.focus()
    if (!text.trim()) return
    if (text.length > MAX_SAID_CHARS) throw new Error(t('tooLong', { limit: MAX_SAID_CHARS.toLocaleString('en') }))
    await kernel.call('rooms.say', { id, ...draft })
    if (drafts.of(id).getState() === draft) setText('')
    input.current?.closest(`.${css.view}`)?.querySelector('[role=log]')?.scrollTo({ top: 0 })
  })

  const begun = mentionBegun(text.slice(0, caret))
  const fitting = members.filter(
    ({ name }) => begun && name.toLowerCase().includes(begun.query.toLowerCase()) && !begun.query.startsWith(' '),
  )
  const picks = usePickList({
    label: t('suggestions'),
    query: fitting.length > 0 ? begun?.query : undefined,
    search: () => fitting.map((bot) => ({ key: bot.id, label: bot.name })),
    onPick({ label }) {
      // Straight after a letter, it could read as an address.
      const before = `${text.slice(0, begun?.start).replace(/\w$/, '$& ')}@${label} `
      flushSync(() => setText(before + text.slice(caret)))
      input.current?.setSelectionRange(before.length, before.length)
      setCaret(before.length)
    },
  })

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') setCaret(0)
    if (picks.onKeyDown(event) || dock.onKeyDown(event) || event.key !== 'Enter' || event.shiftKey) return
    event.preventDefault()
    void send.run()
  }

  function stop(): void {
    request('rooms.stop', { id })
    input.current?.focus()
  }

  return (
    <div className={classes(css.column, css.composer)}>
      {send.error && <Notice tone="error">{send.error}</Notice>}
      <div className={css.box}>
        {picks.list && <div className={css.mentions}>{picks.list}</div>}
        {/* The copy gives the text area its height. */}
        <div className={css.entry} data-copy={text}>
          <textarea
            ref={input}
            rows={1}
            aria-label={t('message')}
            placeholder={t(dock.reachable ? 'placeholderAsked' : running ? 'placeholderBusy' : 'placeholder')}
            spellCheck={false}
            value={text}
            onChange={({ target }) => (setText(target.value), setCaret(target.selectionStart))}
            onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
            onBlur={() => setCaret(0)}
            onKeyDown={onKeyDown}
            {...picks.inputProps}
          />
        </div>
        {running && (
          <IconButton className={css.stop} variant="secondary" icon={Square} label={t('stop')} onClick={stop} />
        )}
        <IconButton
          variant="primary"
          icon={ArrowUp}
          label={t('send')}
          disabled={!text.trim()}
          onClick={() => void send.run()}
        />
      </div>
    </div>
  )
}
