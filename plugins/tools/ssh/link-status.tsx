import type { ReactNode } from 'react'
import { splitAddress } from '#sdk'
import { LinkIndicator, useFeed, useWindow, useWorkbench } from '#sdk/ui'
import { t } from './messages.ts'

const OFF = ['off.sandbox', 'off.policy', 'off.settings', 'off.plugins'] as const
const ON = ['on.approvals', 'on.policy', 'on.originals', 'on.undo', 'on.secrets'] as const

export function LinkStatusItem(): ReactNode {
  const { kernel } = useWindow()
  const { origin } = splitAddress(useWorkbench((state) => state.cwd) ?? '')
  const isOurs = origin.startsWith('ssh://')
  const status = useFeed('ssh.status', isOurs ? { origin } : undefined).value
  return (
    isOurs && (
      <LinkIndicator
        key={origin}
        origin={origin}
        status={status}
        connect={() => kernel.call('ssh.connect', { origin })}
        lead={t('lead')}
        off={OFF.map((key) => t(key))}
        on={ON.map((key) => t(key))}
      />
    )
  )
}
