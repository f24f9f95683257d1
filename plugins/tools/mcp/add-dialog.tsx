import { type ReactNode, useEffect, useState } from 'react'
import {
  Button,
  Checkbox,
  type Closable,
  type Controlled,
  Dialog,
  Muted,
  Notice,
  revealHidden,
  Stack,
  TextField,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { AccessFields, consentOf, type Draft, draftOf } from './access-fields.tsx'
import type { Offer, ServerView } from './contract.ts'
import css from './mcp.module.css'
import { t } from './messages.ts'

const EXAMPLE = '{\n  "mcpServers": {\n    "name": { "command": "npx", "args": ["-y", "package"] }\n  }\n}'

interface Choice {
  offer: Offer
  wanted: boolean
  draft: Draft
}

interface Props extends Closable {
  /** The server to change, with its present text. */
  edited?: ServerView & { text: string }
  /** Another tool's file, which takes the place of a text. */
  from?: { file: string; cwd?: string }
}

/** A server keeps what it was given. If it now runs something else, it is offered what that needs too. */
function draftFor({ suggested, target }: Offer, edited: ServerView | undefined): Draft {
  if (!edited?.local) return draftOf(suggested)
  const { access } = edited
  if (!access || target === edited.target) return draftOf(access)
  const both = (list: 'read' | 'hosts'): string[] => [...new Set([...access[list], ...suggested[list]])]
  return draftOf({ read: both('read'), write: access.write, hosts: both('hosts') })
}

/** First the text, then what each server in it would run and reach. */
export function AddDialog({ edited, from, onClose }: Props): ReactNode {
  const { kernel } = useWindow()
  const [text, setText] = useState(edited?.text ?? '')
  const [choices, setChoices] = useState<Choice[]>()
  const wanted = choices?.filter((choice) => choice.wanted) ?? []
  const hasSecrets = choices?.some(({ offer }) => offer.secrets.length > 0)
  const keychain = useFeed('credentials.status', hasSecrets ? {} : undefined).value?.keychain
  const noKeychain = keychain?.available === false ? keychain.reason : undefined

  const go = useAsyncAction(async () => {
    if (!choices) {
      const offers = await kernel.call('mcp.preview', from ?? { text })
      const isEdited = (offer: Offer): boolean => offers.length === 1 || offer.name === edited?.name
      return setChoices(
        offers.map((offer) => ({
          offer,
          wanted: !offer.fault,
          draft: draftFor(offer, isEdited(offer) ? edited : undefined),
        })),
      )
    }
    const consents = Object.fromEntries(wanted.map(({ offer, draft }) => [offer.name, consentOf(draft)]))
    await kernel.call('mcp.add', {
      ...(from ?? { text }),
      consents,
      edits: edited?.name,
      store: noKeychain ? 'memory' : 'keychain',
    })
    onClose()
  })

  const isUnread = from && !choices && !go.pending && !go.error
  useEffect(() => void (isUnread && go.run()), [isUnread, go])

  const canGoBack = choices && !from
  const footer = (
    <>
      <Button onClick={canGoBack ? () => setChoices(undefined) : onClose}>{t(canGoBack ? 'back' : 'cancel')}</Button>
      {/* A new button, so that a second press of Enter does not consent. */}
      <Button
        key={String(!choices)}
        variant="primary"
        disabled={choices ? wanted.length === 0 : !text.trim()}
        pending={go.pending}
        onClick={({ detail }) => detail < 2 && void go.run()}
      >
        {t(choices ? (edited ? 'save' : 'start') : 'next')}
      </Button>
    </>
  )
  return (
    <Dialog title={edited ? t('editOf', { name: edited.name }) : t('add')} size="lg" footer={footer} onClose={onClose}>
      {choices?.map((choice, index) => (
        <OfferView
          key={choice.offer.name}
          value={choice}
          noKeychain={noKeychain}
          onChange={(next) => setChoices(choices.with(index, next))}
        />
      )) ??
        (!from && (
          <TextField
            label={t(edited ? 'settingsText' : 'pasted')}
            hint={t('pastedHint')}
            mono
            rows={12}
            placeholder={EXAMPLE}
            value={text}
            onChange={setText}
          />
        ))}
      {go.error && <Notice tone="error">{go.error}</Notice>}
    </Dialog>
  )
}

function OfferView({ value: choice, onChange, noKeychain }: Controlled<Choice> & { noKeychain?: string }): ReactNode {
  const { name, target, variables, local, secrets, replaces, fault } = choice.offer
  if (fault) {
    return (
      <Notice tone="error" title={name}>
        {fault}
      </Notice>
    )
  }
  return (
    <Stack gap={2} className={css.server} role="group" aria-label={name}>
      <Checkbox
        label={t('include', { name })}
        description={replaces ? t('replaces') : undefined}
        checked={choice.wanted}
        onChange={(wanted) => onChange({ ...choice, wanted })}
      />
      <div className={css.exact}>{revealHidden([target, ...variables].join('\n'))}</div>
      {secrets.length > 0 &&
        (noKeychain ? (
          <Notice tone="warning">{t('secretsInMemory', { reason: noKeychain })}</Notice>
        ) : (
          <Muted>{t('secrets', { number: secrets.length })}</Muted>
        ))}
      {!local && <Muted>{t('remote')}</Muted>}
      {local && choice.wanted && (
        <AccessFields mayTrust value={choice.draft} onChange={(draft) => onChange({ ...choice, draft })} />
      )}
    </Stack>
  )
}
