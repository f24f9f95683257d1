import type { ReactNode } from 'react'
import { PACKAGE_REGISTRIES, type SessionEvent } from '#sdk'
import {
  Button,
  Code,
  Disclosure,
  Notice,
  Output,
  revealHidden,
  translate,
  useAsyncAction,
  useProjection,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'

/** The button grants nothing by itself: it leads to the approval card. */
export function Offer({ sessionId, event }: { sessionId: string; event: SessionEvent }): ReactNode {
  const { kernel } = useWindow()
  const { seq, data } = event as SessionEvent<'sandbox/blocked'>
  const { settings, blocked } = data
  const { unconfined } = blocked
  const rerun = useAsyncAction(() => kernel.call('bash.rerun', { sessionId, seq }))
  const isOpen = useProjection(sessionId, 'openOffers')?.some((offer) => offer.seq === seq)
  const title = t(settings ? 'heldBack' : unconfined ? 'maybeBlocked' : 'blocked')
  const action = isOpen && (
    <Button size="sm" pending={rerun.pending} onClick={() => void rerun.run()}>
      {t(settings ? 'save' : unconfined ? 'rerunUnconfined' : 'rerun')}
    </Button>
  )
  return (
    <Notice tone={isOpen === false ? 'info' : 'warning'} title={title} action={action}>
      {settings && <Code>{revealHidden(settings.join(', '))}</Code>}
      {unconfined && t('unconfined')}
      {(['hosts', 'read', 'write', 'env'] as const).flatMap((kind) =>
        (blocked[kind] ?? []).map((subject) => (
          <div key={subject}>
            {t(kind)} <Code>{subject === PACKAGE_REGISTRIES ? t('registries') : revealHidden(subject)}</Code>
          </div>
        )),
      )}
      {rerun.error && <div role="alert">{translate(rerun.error)}</div>}
    </Notice>
  )
}

export function Renamed({ event }: { event: SessionEvent }): ReactNode {
  return (
    <Notice tone="warning" title={t('renamed')}>
      {(event as SessionEvent<'sandbox/renamed'>).data.paths.map((path) => (
        <div key={path}>
          <Code>{revealHidden(path)}</Code>
        </div>
      ))}
      {t('renamedHint')}
    </Notice>
  )
}

export function Stopped({ event }: { event: SessionEvent }): ReactNode {
  const { command, path } = (event as SessionEvent<'sandbox/stopped'>).data
  return (
    <Notice tone="warning" title={t('stopped')}>
      <div>
        <Code>{revealHidden(command)}</Code>
      </div>
      {t('stoppedFor', { path: revealHidden(path) })}
    </Notice>
  )
}

export function Rerunning({ sessionId, event }: { sessionId: string; event: SessionEvent }): ReactNode {
  const rerun = useProjection(sessionId, 'rerun')
  if (rerun?.callId !== (event as SessionEvent<'sandbox/rerunning'>).data.callId) return null
  return <Run summary={t('rerunning')} {...rerun} />
}

export function Rerun({ event }: { event: SessionEvent }): ReactNode {
  const { command, output, isError } = (event as SessionEvent<'sandbox/rerun'>).data
  return <Run summary={t(isError ? 'notReran' : 'reran')} command={command} output={output} />
}

function Run({ summary, command, output }: { summary: string; command: string; output: string }): ReactNode {
  return (
    <Disclosure defaultOpen summary={summary}>
      <Output text={`$ ${revealHidden(command)}\n${output}`} />
    </Disclosure>
  )
}
