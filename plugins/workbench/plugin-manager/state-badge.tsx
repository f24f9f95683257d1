import type { ReactNode } from 'react'
import type { InstalledPlugin } from '#sdk'
import { Badge, PluginStateBadge } from '#sdk/ui'
import { t } from './messages.ts'

/** What has no code is not said to be running. */
export function StateBadge({ plugin: { place, status, marketplace } }: { plugin: InstalledPlugin }): ReactNode {
  if (place !== 'files' || status.state !== 'active') return <PluginStateBadge {...status} />
  return marketplace ? null : <Badge tone="success">{t('current')}</Badge>
}
