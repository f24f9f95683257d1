import { type ReactNode, useState } from 'react'
import type { FilePlace } from '#sdk'
import { Button, LoadState, Notice, useCall } from '#sdk/ui'
import { t } from './messages.ts'
import css from './pages.module.css'

/** For a machine on which nothing can lay the file out. */
export function OfficeText({ remedy, ...place }: FilePlace & { remedy: string }): ReactNode {
  return (
    <>
      <Notice banner title={t('textOnly')}>
        {remedy}
      </Notice>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so the keyboard must reach it. */}
      <article className={css.prose} tabIndex={0} aria-label={place.path}>
        <Passages {...place} />
      </article>
    </>
  )
}

function Passages(query: FilePlace & { part?: string }): ReactNode {
  const { value, error } = useCall('documents.read', query)
  const [goesOn, setGoesOn] = useState(false)
  if (!value) return <LoadState error={error} />
  const { passages, next } = value
  return (
    <>
      {passages.map(({ label, text, level }, index) => {
        const Tag = level ? 'h2' : 'p'
        return <Tag key={index}>{label ? `${label} ${text}` : text}</Tag>
      })}
      {next &&
        (goesOn ? <Passages {...query} part={next} /> : <Button onClick={() => setGoesOn(true)}>{t('more')}</Button>)}
    </>
  )
}
