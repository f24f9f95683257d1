import { type ReactNode, useState } from 'react'
import { describeProblem } from '#sdk'
import { Notice, useCall } from '#sdk/ui'
import { t } from './messages.ts'
import { useSettingsStatus } from './status.ts'

const MAX_LINES = 3

export function ProblemBanner(): ReactNode {
  const problems = useSettingsStatus()?.problems ?? []
  const errors = problems.filter(({ severity }) => severity === 'error')
  if (errors.length === 0) return <Warnings title={t('doubtful')} lines={problems.map(describeProblem)} />
  return (
    <Notice banner tone="error" title={t('broken')}>
      {summarise(errors.map(describeProblem))}
    </Notice>
  )
}

export function FaultBanner(): ReactNode {
  const faults = useCall('host.faults', {}).value ?? []
  return <Warnings title={t('faults')} lines={faults.map(({ name, detail }) => `${name}: ${detail}`)} />
}

/** Once dismissed, it stays away until what it says changes. */
function Warnings({ title, lines }: { title: string; lines: string[] }): ReactNode {
  const text = summarise(lines)
  const [dismissed, setDismissed] = useState<string>()
  if (!text || text === dismissed) return null
  return (
    <Notice banner tone="warning" title={title} button={{ label: t('dismiss'), onClick: () => setDismissed(text) }}>
      {text}
    </Notice>
  )
}

function summarise(lines: string[]): string {
  const rest = lines.length > MAX_LINES ? [t('more', { count: lines.length - MAX_LINES })] : []
  return [...lines.slice(0, MAX_LINES), ...rest].join('\n')
}
