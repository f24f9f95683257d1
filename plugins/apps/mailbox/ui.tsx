import { Mail } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { type CallView, defineMessages, Markdown, Notice, useAsyncAction, useFeed, useWindow } from '#sdk/ui'
import { MAIL_BUDGET } from './chain.ts'

export const name = 'mailbox'
export const inject = ['slots']

const t = defineMessages({
  verb: 'Message',
  stopped: 'The bots were stopped from messaging each other',
  rounds: 'They reached the limit of {{limit}} rounds.',
  steps: 'They used their shared budget of {{limit}} steps.',
  tokens: 'They used their shared budget of {{limit}} tokens.',
  cost: 'They used their shared budget of {{limit}} US dollars.',
  continue_one: 'Deliver {{count}} held message',
  continue_other: 'Deliver {{count}} held messages',
  cutShort: 'This turn ended at the budget that the bots share.',
})

const stringOf = (value: unknown): string => (typeof value === 'string' ? value : '')

export function apply(ctx: Context): void {
  ctx.slots.add('toolView', {
    id: 'message_bot',
    icon: Mail,
    verb: () => t('verb'),
    object: ({ args }) => stringOf(args.to),
    view: Letter,
  })
  ctx.slots.add('chatRow', { id: 'mail-stopped', type: 'mail/stopped', view: Stopped })
  ctx.slots.add('turnEnding', { id: MAIL_BUDGET, view: CutShort })
}

function Letter({ call }: { call: CallView }): ReactNode {
  return <Markdown text={stringOf(call.args.text)} />
}

function Stopped({ event }: { event: SessionEvent }): ReactNode {
  const { chainId, measure, limit } = (event as SessionEvent<'mail/stopped'>).data
  const { kernel } = useWindow()
  const { value: count = 0 } = useFeed('mail.held', { chainId })
  const goOn = useAsyncAction(() => kernel.call('mail.continue', { chainId }))
  const button = { label: t('continue', { count }), pending: goOn.pending, onClick: () => void goOn.run() }
  return (
    <Notice tone="warning" title={t('stopped')} button={count > 0 && button}>
      {goOn.error ?? t(measure, { limit: limit.toLocaleString('en') })}
    </Notice>
  )
}

function CutShort(): ReactNode {
  return <Notice>{t('cutShort')}</Notice>
}
