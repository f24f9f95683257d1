import { type ReactNode, useState } from 'react'
import {
  type Closable,
  type Controlled,
  FormDialog,
  Muted,
  Notice,
  SegmentedControl,
  Stack,
  TextField,
  useAsyncAction,
  useCall,
  useWindow,
} from '#sdk/ui'
import type { Access, Consent, ServerView } from './contract.ts'
import { t } from './messages.ts'

/** A consent as it is being typed. */
export type Draft = Record<keyof Access, string> & { place: 'sandboxed' | 'trusted' }

export function draftOf(access: Access | undefined): Draft {
  const { read = [], write = [], hosts = [] } = access ?? {}
  const place = access ? 'sandboxed' : 'trusted'
  return { place, read: read.join('\n'), write: write.join('\n'), hosts: hosts.join('\n') }
}

export function consentOf({ place, read, write, hosts }: Draft): Consent {
  if (place === 'trusted') return place
  const items = (text: string, separator: RegExp): string[] =>
    text.split(separator).flatMap((item) => item.trim() || [])
  const named = items(hosts, /[\s,，]/).map((host) => host.replace(/^\w+:\/\/([^/]*).*/, '$1'))
  return { read: items(read, /\n/), write: items(write, /\n/), hosts: named }
}

export function AccessFields({
  value: draft,
  onChange,
  mayTrust,
}: Controlled<Draft> & { mayTrust: boolean }): ReactNode {
  const sandbox = useCall('sandbox.status', {}).value
  const options = (['sandboxed', 'trusted'] as const).map((value) => ({ value, label: t(`place.${value}`) }))
  return (
    <Stack gap={2}>
      {mayTrust && (
        <div>
          <SegmentedControl
            label={t('place')}
            value={draft.place}
            options={options}
            onChange={(place) => onChange({ ...draft, place })}
          />
        </div>
      )}
      {draft.place === 'trusted' ? (
        <Notice tone="warning">{t('trustedHint')}</Notice>
      ) : (
        <>
          {sandbox?.available === false ? (
            <Notice tone="warning">{t('noSandbox')}</Notice>
          ) : (
            <Muted>{t('sandboxedHint')}</Muted>
          )}
          {(['read', 'write', 'hosts'] as const).map((list) => (
            <TextField
              key={list}
              label={t(list)}
              mono
              rows={draft[list].split('\n').length}
              value={draft[list]}
              onChange={(typed) => onChange({ ...draft, [list]: typed })}
            />
          ))}
        </>
      )}
    </Stack>
  )
}

export function AccessDialog({ server, onClose }: Closable & { server: ServerView }): ReactNode {
  const { kernel } = useWindow()
  const { name, root } = server
  const [draft, setDraft] = useState(draftOf(server.access))
  const save = useAsyncAction(async () => {
    await kernel.call('mcp.consent', { name, root, consent: consentOf(draft) })
    onClose()
  })
  return (
    <FormDialog size="md" title={t('accessOf', { name })} submitLabel={t('save')} submit={save} onClose={onClose}>
      <AccessFields value={draft} mayTrust={root === undefined && !server.plugin} onChange={setDraft} />
    </FormDialog>
  )
}
