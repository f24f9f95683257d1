import { DatabaseBackup } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { Notice, useFeed, useRequest } from '#sdk/ui'
import { t } from './messages.ts'
import { BackupsPage } from './page.tsx'

export const name = 'backup'
export const inject = ['slots', 'kernel']

export function apply(ctx: Context): void {
  ctx.slots.add('settingsPage', {
    id: 'backups',
    order: 65,
    icon: DatabaseBackup,
    label: () => t('backups'),
    view: BackupsPage,
  })
  ctx.slots.add('banner', { id: 'data-news', view: News })

  let known: string | undefined
  ctx.effect(() =>
    ctx.kernel.watch(
      'backups.news',
      {},
      ({ generation }) => (known ??= generation) !== generation && location.reload(),
    ),
  )
}

function News(): ReactNode {
  const request = useRequest()
  const { fault, incomplete, restore } = useFeed('backups.news', {}).value ?? {}
  const dismiss = { label: t('dismiss'), onClick: () => request('backups.dismiss', {}) }
  if (fault || restore?.state === 'busy')
    return (
      <Notice banner tone="error" title={fault && t('fault')} button={dismiss}>
        {fault ?? t('busy')}
      </Notice>
    )
  if (restore) {
    const { file, aside, notes } = restore
    return (
      <Notice banner tone={notes.length > 0 ? 'warning' : 'success'} title={t('restored', { file })} button={dismiss}>
        {[aside && t('aside', { aside }), ...notes].filter(Boolean).join(' ')}
      </Notice>
    )
  }
  return (
    incomplete && (
      <Notice banner tone="warning" title={t('incomplete')} button={dismiss}>
        {incomplete.notes.join(' ')}
      </Notice>
    )
  )
}
