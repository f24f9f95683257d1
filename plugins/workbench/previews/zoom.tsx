import { ZoomIn, ZoomOut } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '#sdk/ui'
import { t } from './messages.ts'

const STEPS = [0.5, 0.75, 1, 1.25, 1.5, 2, 3]

export function Zoom({ zoom, onChange }: { zoom: number; onChange(this: void, zoom: number): void }): ReactNode {
  const [smaller, larger] = [STEPS.findLast((step) => step < zoom), STEPS.find((step) => step > zoom)]
  return (
    <>
      <IconButton
        size="sm"
        icon={ZoomOut}
        label={t('zoomOut')}
        disabled={!smaller}
        onClick={() => onChange(smaller!)}
      />
      <span>{Math.round(100 * zoom)}%</span>
      <IconButton size="sm" icon={ZoomIn} label={t('zoomIn')} disabled={!larger} onClick={() => onChange(larger!)} />
    </>
  )
}
