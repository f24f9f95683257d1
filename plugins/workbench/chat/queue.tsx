import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Message } from '#sdk'
import { Badge, Button, IconButton, useProjection, useRequest } from '#sdk/ui'
import css from './composer.module.css'
import { t } from './messages.ts'

const PREVIEW_CHARS = 300

function previewOf({ content }: Message): string {
  const typed = content.flatMap((block) => (block.type === 'text' && !block.fileName ? [block.text] : []))
  const count = content.length - typed.length
  return [...typed, ...(count > 0 ? [t('attachments', { count })] : [])].join(' · ').slice(0, PREVIEW_CHARS)
}

/** The user's messages that the agent has yet to take. */
export function Queue({ sessionId, running }: { sessionId: string; running: boolean }): ReactNode {
  const request = useRequest()
  const waiting = useProjection(sessionId, 'inbox')?.filter(({ message }) => message.source.kind === 'user')
  if (!waiting?.length) return null
  return (
    <ul className={css.queue} aria-label={t('queue')}>
      {waiting.map(({ message, target }) => {
        const entry = { sessionId, id: message.id }
        const steering = running && target === 'next-step'
        return (
          <li key={message.id} className={css.waiting}>
            <Badge tone={steering ? 'info' : 'neutral'}>{t(steering ? 'steering' : 'queued')}</Badge>
            <span className={css.waitingText}>{previewOf(message)}</span>
            {running && !steering && (
              <Button variant="ghost" size="sm" onClick={() => request('agent.promote', entry)}>
                {t('steerNow')}
              </Button>
            )}
            {!running && (
              <Button variant="ghost" size="sm" onClick={() => request('agent.sendNow', entry)}>
                {t('sendNow')}
              </Button>
            )}
            <IconButton size="sm" icon={X} label={t('withdraw')} onClick={() => request('agent.withdraw', entry)} />
          </li>
        )
      })}
    </ul>
  )
}
