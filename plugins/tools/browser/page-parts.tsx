// What a page shows apart from its picture.
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import type { PageNote, PageState } from '#sdk'
import { Button, Form, Muted, ScrollBox, Stack, TextInput, translate, useRequest } from '#sdk/ui'
import { shown } from './addresses.ts'
import css from './browser.module.css'
import { t } from './messages.ts'
import type { PageKey } from './rpc.ts'

export function Console({ notes }: { notes: readonly PageNote[] }): ReactNode {
  const box = useRef<HTMLDivElement>(null)
  const last = notes.at(-1)?.id
  useLayoutEffect(() => {
    if (last && !box.current?.matches(':hover')) box.current?.scrollTo({ top: box.current.scrollHeight })
  }, [last])
  return (
    <ScrollBox ref={box} className={css.console} label={t('console')}>
      {notes.length === 0 && <Muted>{t('quiet')}</Muted>}
      {notes.map(({ id, level, text }) => (
        <pre key={id} data-level={level}>
          {level === 'error' || level === 'log' ? shown(text) : translate(shown(text))}
        </pre>
      ))}
    </ScrollBox>
  )
}

export function PageDialog({ page, dialog }: { page: PageKey; dialog: NonNullable<PageState['dialog']> }): ReactNode {
  const request = useRequest()
  const [text, setText] = useState('')
  const answer = (accept: boolean): void => request('browser.answer', { page, accept, text })
  return (
    <Form className={css.dialog} aria-label={t('says')} onSubmit={() => answer(true)}>
      <Muted>{t('says')}</Muted>
      <p>{dialog.message}</p>
      {dialog.type === 'prompt' && (
        <TextInput aria-label={t('answer')} value={text} onChange={({ target }) => setText(target.value)} />
      )}
      <Stack direction="row" justify="end" gap={2}>
        {dialog.type !== 'alert' && <Button onClick={() => answer(false)}>{t('cancel')}</Button>}
        <Button type="submit" variant="primary">
          {t('ok')}
        </Button>
      </Stack>
    </Form>
  )
}
