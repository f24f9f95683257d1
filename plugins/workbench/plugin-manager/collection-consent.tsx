import { type ReactNode, useEffect, useRef } from 'react'
import { Button, Dialog, Muted, Notice, Stack, useArmed, useAsyncAction, useWindow } from '#sdk/ui'
import { CollectionParts } from './collection-facts.tsx'
import { t as words } from './collection-messages.ts'
import type { PendingConsent } from './index.ts'
import { t } from './messages.ts'
import css from './plugins.module.css'
import { SourceDisclosure } from './source-view.tsx'

interface Props {
  request: PendingConsent
  title: string
  armingMs: number
}

/** For a collection or a marketplace, which has no permissions and no code to trust. */
export function CollectionConsent({ request, title, armingMs }: Props): ReactNode {
  const { kernel } = useWindow()
  const { id, version, source, description, installed, collection, marketplace, runsChanged, folder } = request.offer
  const armed = useArmed(armingMs)
  const answer = useAsyncAction((agreed: boolean) =>
    kernel.call('plugins.answer', { id: request.id, consent: agreed ? { trusted: false, reloadOnSave: false } : null }),
  )
  const footer = (
    <>
      <Button onClick={() => void answer.run(false)}>{t('cancel')}</Button>
      <Button variant="primary" aria-disabled={!armed} onClick={() => armed && void answer.run(true)}>
        {words(marketplace ? 'add' : 'install')}
      </Button>
    </>
  )
  return (
    <Dialog
      title={marketplace ? words('askAdd', { id }) : title}
      description={<span className={css.terms}>{[version, t('from', { source })].filter(Boolean).join(' · ')}</span>}
      onClose={() => void answer.run(false)}
      footer={footer}
    >
      <Terms>
        {description && <Muted>“{description.slice(0, 300)}”</Muted>}
        {installed?.otherSource && <Notice tone="warning">{t('takesOver', { source: installed.source })}</Notice>}
        {runsChanged && <Notice tone="warning">{words('runsChanged')}</Notice>}
        {marketplace && <div>{words('marketplaceOf', { count: marketplace.size })}</div>}
        {collection && <CollectionParts facts={collection} />}
        {collection && <SourceDisclosure folder={folder} />}
        {answer.error && <Notice tone="error">{answer.error}</Notice>}
      </Terms>
    </Dialog>
  )
}

/** The focus starts on the words, so that a stray Space or Enter presses nothing. */
function Terms({ children }: { children: ReactNode }): ReactNode {
  const terms = useRef<HTMLDivElement>(null)
  useEffect(() => terms.current?.focus({ preventScroll: true }), [])
  return (
    <Stack ref={terms} gap={4} tabIndex={-1} className={css.terms}>
      {children}
    </Stack>
  )
}
