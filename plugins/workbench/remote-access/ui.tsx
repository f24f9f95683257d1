import { QrCode, Smartphone } from 'lucide-react'
import { lazy, type ReactNode, Suspense, useState } from 'react'
import type { Context } from '#sdk'
import {
  Badge,
  Button,
  Code,
  ConfirmDialog,
  formatTime,
  Muted,
  Notice,
  Row,
  Section,
  Switch,
  useFeed,
  useRequest,
  useWindow,
} from '#sdk/ui'
import type { RemoteStatus } from './index.ts'
import { t } from './messages.ts'
import { ReachForm } from './reach-form.tsx'

export const name = 'remote-access'
export const inject = ['slots']

const PairingDialog = lazy(async () => ({ default: (await import('./pairing-dialog.tsx')).PairingDialog }))

export function apply({ slots }: Context): void {
  slots.add('settingsPage', { id: 'devices', order: 60, icon: Smartphone, label: () => t('devices'), view: Page })
}

function Page(): ReactNode {
  const { value: status, error } = useFeed('remote.status', {})
  if (!status) return error && <Notice tone="error">{error.message}</Notice>
  return (
    <>
      <Access {...status} />
      <Paired {...status} />
    </>
  )
}

function Access({ setting, problem, served }: RemoteStatus): ReactNode {
  const request = useRequest()
  const enable = (enabled: boolean): void => request('remote.configure', { ...setting, enabled })
  return (
    <Section title={t('access')} description={t('accessHint')}>
      <Row label={t('enable')} description={served.length === 0 && t('off')}>
        <Switch label={t('enable')} checked={setting.enabled} onChange={enable} />
      </Row>
      {served.flatMap(({ origins, fingerprint, port }) => [
        <Row
          key={port}
          label={t('listening')}
          description={origins.map((origin) => (
            <div key={origin}>
              <Code>{origin}</Code>
            </div>
          ))}
        />,
        fingerprint && <Row key={`${port}:tls`} label={t('fingerprint')} description={<Code>{fingerprint}</Code>} />,
      ])}
      {problem && <Notice tone="error">{problem}</Notice>}
      {setting.enabled && <ReachForm key={JSON.stringify(setting)} setting={setting} />}
    </Section>
  )
}

function Paired({ devices, served }: RemoteStatus): ReactNode {
  const [pairing, setPairing] = useState(false)
  const add = { label: t('pair'), icon: QrCode, disabled: served.length === 0, onClick: () => setPairing(true) }
  return (
    <Section title={t('paired')} button={add}>
      {devices.length === 0 && <Muted>{t('none')}</Muted>}
      {devices.map((device) => (
        <DeviceRow key={device.id} {...device} />
      ))}
      <Suspense>{pairing && <PairingDialog onClose={() => setPairing(false)} />}</Suspense>
    </Section>
  )
}

function DeviceRow({ id, name: device, pairedAt, seenAt, connected }: RemoteStatus['devices'][number]): ReactNode {
  const { kernel } = useWindow()
  const [revoking, setRevoking] = useState(false)
  return (
    <Row label={device} description={t('seen', { paired: formatTime(pairedAt), seen: formatTime(seenAt) })}>
      {connected && <Badge tone="success">{t('connected')}</Badge>}
      <Button size="sm" onClick={() => setRevoking(true)}>
        {t('revoke')}
      </Button>
      {revoking && (
        <ConfirmDialog
          danger
          title={t('revokeTitle', { name: device })}
          description={t('revokeHint')}
          confirmLabel={t('revoke')}
          onConfirm={() => kernel.call('remote.revoke', { id })}
          onClose={() => setRevoking(false)}
        />
      )}
    </Row>
  )
}
