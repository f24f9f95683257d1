import { type ReactNode, useState } from 'react'
import { Button, FieldRow, Form, Notice, RadioGroup, TextField, useAsyncAction, useWindow } from '#sdk/ui'
import type { RemoteSetting } from './index.ts'
import { t } from './messages.ts'

const REACHES = ['local', 'network', 'tunnel'] as const
type Reach = (typeof REACHES)[number]

function reachOf({ tls, tunnel }: RemoteSetting): Reach {
  if (tunnel) return 'tunnel'
  return tls ? 'network' : 'local'
}

export function ReachForm({ setting }: { setting: RemoteSetting }): ReactNode {
  const { kernel } = useWindow()
  const [reach, setReach] = useState(reachOf(setting))
  const [port, setPort] = useState(String(setting.port))
  const [tunnel, setTunnel] = useState(setting.tunnel ?? '')
  const isSameReach = reach === reachOf(setting)

  const apply = useAsyncAction(() => {
    // What was written by hand for this reach, such as a certificate, stays.
    const fresh = reach === 'network' ? { host: '0.0.0.0', tls: true } : { host: '127.0.0.1' }
    return kernel.call('remote.configure', {
      ...(isSameReach ? setting : fresh),
      enabled: true,
      port: Number(port.normalize('NFKC')),
      tunnel: reach === 'tunnel' ? tunnel : undefined,
    })
  })
  const isChanged = !isSameReach || port !== String(setting.port) || tunnel !== (setting.tunnel ?? '')
  return (
    <Form onSubmit={apply.run}>
      <RadioGroup<Reach>
        label={t('reach')}
        value={reach}
        options={REACHES.map((value) => ({ value, label: t(value), description: t(`${value}Hint`) }))}
        onChange={setReach}
      />
      <FieldRow>
        <TextField label={t('port')} inputMode="numeric" value={port} onChange={setPort} />
        {reach === 'tunnel' ? (
          <TextField
            label={t('tunnelAddress')}
            placeholder="https://bridle.example.com"
            value={tunnel}
            onChange={setTunnel}
          />
        ) : (
          <span />
        )}
      </FieldRow>
      {apply.error && <Notice tone="error">{apply.error}</Notice>}
      {isChanged && (
        <div>
          <Button type="submit" variant="primary" pending={apply.pending}>
            {t('apply')}
          </Button>
        </div>
      )}
    </Form>
  )
}
