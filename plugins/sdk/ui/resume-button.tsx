import type { ReactNode } from 'react'
import { Button } from './button.tsx'
import { useReport, useWindow } from './hooks.ts'
import { defineMessages } from '../shared/labels.ts'

const t = defineMessages({ resume: 'Resume' })

/** Takes up a turn that a plugin paused. */
export function ResumeButton({ sessionId }: { sessionId: string }): ReactNode {
  const { kernel } = useWindow()
  const report = useReport()
  return (
    <Button size="sm" onClick={() => void kernel.call('agent.resume', { sessionId }).catch(report)}>
      {t('resume')}
    </Button>
  )
}
