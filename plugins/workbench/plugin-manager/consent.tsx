import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { PluginConsent, PluginOffer } from '#sdk'
import { describeLink, describePermission, describeUnsupported } from '#sdk/shared'
import {
  Badge,
  Button,
  Checkbox,
  Dialog,
  Muted,
  Notice,
  Stack,
  useArmed,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { CollectionConsent } from './collection-consent.tsx'
import type { PendingConsent } from './index.ts'
import { t } from './messages.ts'
import css from './plugins.module.css'
import { SourceDisclosure } from './source-view.tsx'
import { isOwnTicket } from './tickets.ts'

/** A click this soon was aimed at whatever stood here before. */
const ARMING_MS = 500

export function NextConsent(): ReactNode {
  const { value = [] } = useFeed('plugins.consents', {})
  const next = value.find(({ ticket }) => isOwnTicket(ticket)) ?? value[0]
  return next && <Consent key={next.id} request={next} />
}

function isTypingElsewhere(): boolean {
  return (
    document.activeElement?.matches(':is(textarea, input, iframe, [role=textbox]):not([data-plugin-source])') ?? false
  )
}

/** The dialog takes the focus, so it opens by itself only for a user who is waiting for it. Otherwise a banner offers it. */
function Consent({ request }: { request: PendingConsent }): ReactNode {
  const [open, setOpen] = useState(() => isOwnTicket(request.ticket) && !isTypingElsewhere())
  if (open && (request.offer.collection || request.offer.marketplace))
    return <CollectionConsent request={request} title={titleOf(request)} armingMs={ARMING_MS} />
  if (open) return <ConsentDialog request={request} />
  return (
    <Notice banner button={{ label: t('review'), variant: 'primary', onClick: () => setOpen(true) }}>
      {t(request.sessionId ? 'proposed' : 'waiting', { id: request.offer.id })}
    </Notice>
  )
}

function titleOf({ offer: { id, installed }, trust }: PendingConsent): string {
  if (trust) return t('askTrust', { id })
  return t(installed && !installed.otherSource ? 'askUpdate' : 'askInstall', { id })
}

function ConsentDialog({ request }: { request: PendingConsent }): ReactNode {
  const { kernel } = useWindow()
  const { offer } = request
  const [consent, setConsent] = useState({ trusted: request.trust === true, reloadOnSave: offer.reloadOnSave })
  const armed = useArmed(ARMING_MS)
  const answer = useAsyncAction((given: PluginConsent | null) =>
    kernel.call('plugins.answer', { id: request.id, consent: given }),
  )
  const ready = armed && (consent.trusted || offer.replaces.length === 0)

  const footer = (
    <>
      <Button onClick={() => void answer.run(null)}>{t(offer.installed ? 'cancel' : 'refuse')}</Button>
      <Button
        variant={consent.trusted ? 'danger' : 'primary'}
        aria-disabled={!ready}
        onClick={() => ready && void answer.run(consent)}
      >
        {t(consent.trusted ? 'trustAndInstall' : 'install')}
      </Button>
    </>
  )
  const origin = [offer.version, t('from', { source: offer.source })].filter(Boolean).join(' · ')
  return (
    <Dialog
      title={titleOf(request)}
      description={<span className={css.terms}>{origin}</span>}
      onClose={() => void answer.run(null)}
      footer={footer}
    >
      <Stack gap={4}>
        <Terms offer={offer} consent={consent} />
        {offer.local && !consent.trusted && !request.sessionId && (
          <Checkbox
            label={t('reloadOnSave')}
            description={t(offer.inWorkspace ? 'agentCanEdit' : 'reloadHint')}
            checked={consent.reloadOnSave}
            onChange={(reloadOnSave) => setConsent({ ...consent, reloadOnSave })}
          />
        )}
        {!request.sessionId && (
          <Checkbox
            label={t('trust')}
            description={t('trustHint')}
            checked={consent.trusted}
            onChange={(trusted) => setConsent({ ...consent, trusted })}
          />
        )}
        <SourceDisclosure folder={offer.folder} />
        {answer.error && <Notice tone="error">{answer.error}</Notice>}
      </Stack>
    </Dialog>
  )
}

/** It stands above the plugin's own permissions, so that a long list cannot push it out of sight. */
function Link({ text, permissions }: ReturnType<typeof describeLink>): ReactNode {
  return (
    <Notice tone="warning">
      <Stack gap={2}>
        <div>{text}</div>
        {permissions.length > 0 && (
          <ul className={css.permissions}>
            {permissions.map((key) => (
              <li key={key}>{describePermission(key, t)}</li>
            ))}
          </ul>
        )}
      </Stack>
    </Notice>
  )
}

function Terms({ offer, consent: { trusted } }: { offer: PluginOffer; consent: PluginConsent }): ReactNode {
  const { description, installed, permissions, inferred, replaces, unsupported, links } = offer
  const usesNode = permissions.some(({ key, state }) => key === 'node' && state !== 'revoked')
  const terms = useRef<HTMLDivElement>(null)
  // The focus starts on the words, so that a stray Space or Enter ticks and presses nothing.
  useEffect(() => terms.current?.focus(), [])
  return (
    <Stack ref={terms} tabIndex={-1} className={css.terms}>
      {description && <Muted>“{description.slice(0, 300)}”</Muted>}
      {unsupported && (
        <Notice tone={unsupported.whole ? 'error' : 'warning'}>{describeUnsupported(unsupported, t)}</Notice>
      )}
      {installed?.otherSource && <Notice tone="warning">{t('takesOver', { source: installed.source })}</Notice>}
      {installed?.trusted && !trusted && <Notice tone="warning">{t('trustedChanged')}</Notice>}
      {replaces.length > 0 && <Notice tone="warning">{t('replacesRows', { rows: replaces.join(', ') })}</Notice>}
      {!trusted &&
        links.map((link) => (
          <Link key={[link.service, link.user, link.provider].join()} {...describeLink(link, offer.id, t)} />
        ))}
      {permissions.length === 0 && !trusted && <div>{t('noPermissions')}</div>}
      {permissions.length > 0 && (
        <>
          <h3 className={css.heading}>{t('asksTo')}</h3>
          <ul className={css.permissions}>
            {permissions.map(({ key, state }) => (
              <li key={key}>
                {describePermission(key, t)} {installed && state === 'new' && <Badge tone="warning">{t('new')}</Badge>}
                {state === 'revoked' && <Badge>{t('staysRevoked')}</Badge>}
              </li>
            ))}
          </ul>
          {inferred && <Muted>{t('inferred')}</Muted>}
        </>
      )}
      <Notice tone={trusted ? 'warning' : 'info'}>
        {t(trusted ? 'runsIn_kernel' : `runsIn_${usesNode ? 'node' : 'isolate'}`)}
      </Notice>
    </Stack>
  )
}
