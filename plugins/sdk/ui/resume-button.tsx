import type { ReactNode } from 'react'
import { Button } from './button.tsx'
import { useRequest } from './hooks.ts'
import { defineMessages } from '../shared/labels.ts'

const t = defineMessages({ resume: 'Resume' })

/** Takes up a turn that a plugin paused. */
export function ResumeButton({ sessionId }: { sessionId: string }): ReactNode {
  const request = useRequest()
  return (
    <Button size="sm" onClick={() => request('agent.resume', { sessionId })}>
      {t('resume')}
    </Button>
  )
}
