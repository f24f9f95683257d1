import { type ReactNode, useState } from 'react'
import { encode } from 'uqr'
import { Button, type Closable, Code, Dialog, Notice, Select, Spinner, Stack, useFeed } from '#sdk/ui'
import { t } from './messages.ts'

export function PairingDialog({ onClose }: Closable): ReactNode {
  const [round, setRound] = useState(0)
  return (
    <Dialog size="sm" title={t('pair')} description={t('pairHint')} onClose={onClose}>
      <Offer key={round} onRenew={() => setRound(round + 1)} />
    </Dialog>
  )
}

function Offer({ onRenew }: { onRenew(this: void): void }): ReactNode {
  const { value: pairing, error } = useFeed('remote.pairing', {})
  const [chosen, choose] = useState<string>()
  if (error) return <Notice tone="error">{error.message}</Notice>
  if (!pairing) return <Spinner label={t('pair')} />
  if (pairing.state === 'paired') return <Notice tone="success">{t('done', pairing)}</Notice>
  if (pairing.state === 'expired')
    return (
      <Notice tone="warning" action={<Button onClick={onRenew}>{t('again')}</Button>}>
        {t('expired')}
      </Notice>
    )

  const { code, links } = pairing
  const link = chosen ?? links[0] ?? ''
  const options = links.map((value) => ({ value, label: new URL(value).origin }))
  return (
    <Stack align="center">
      <QrCode text={link} />
      <output aria-label={t('code')} style={{ font: '600 var(--text-2xl) var(--font-mono)' }}>
        {code.replace(/\d{4}/, '$& ')}
      </output>
      {links.length > 1 ? (
        <Select label={t('address')} value={link} options={options} onChange={choose} />
      ) : (
        <Code>{options[0]?.label}</Code>
      )}
    </Stack>
  )
}

/** Black on white in both themes, which is what cameras read best. */
function QrCode({ text }: { text: string }): ReactNode {
  const { size, data } = encode(text, { border: 3, ecc: 'M' })
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')))
  return (
    <svg
      role="img"
      aria-label={t('qr')}
      viewBox={`0 0 ${size} ${size}`}
      shapeRendering="crispEdges"
      style={{ width: 210, height: 210, background: '#fff', borderRadius: 8 }}
    >
      <path d={squares.join('')} fill="#000" />
    </svg>
  )
}
