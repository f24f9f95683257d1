import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Code, Notice } from '#sdk/ui'

export const name = 'commands'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'command', type: 'command/start', view: Typed })
  ctx.slots.add('chatRow', { id: 'command-result', type: 'command/end', view: Result })
}

function Typed({ event }: { event: SessionEvent }): ReactNode {
  const { data } = event as SessionEvent<'command/start'>
  return <Code>{`/${data.name} ${data.input}`.trim()}</Code>
}

function Result({ event }: { event: SessionEvent }): ReactNode {
  const { kind, text } = (event as SessionEvent<'command/end'>).data
  return text && <Notice tone={kind === 'error' ? 'warning' : 'info'}>{text}</Notice>
}
