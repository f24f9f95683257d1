import { Fragment, type ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Badge, Code, matching, Notice, translate } from '#sdk/ui'

export const name = 'commands'
export const inject = ['slots', 'kernel']

export function apply(ctx: Context): void {
  let commands: { name: string; description: string }[] = []
  ctx.effect(() => ctx.kernel.watch('commands.list', {}, (list) => (commands = list)))
  ctx.slots.add('completion', {
    id: 'commands',
    trigger: '/',
    leading: true,
    search: (query) =>
      matching(
        query,
        commands.map((command) => ({
          key: command.name,
          label: command.name,
          description: translate(command.description),
          insert: `/${command.name} `,
        })),
      ),
  })
  ctx.slots.add('chatRow', { id: 'command', type: 'command/start', view: Typed })
  ctx.slots.add('chatRow', { id: 'command-result', type: 'command/end', view: Result })
}

function Typed({ event }: { event: SessionEvent }): ReactNode {
  const { data } = event as SessionEvent<'command/start'>
  return (
    <>
      <Code>{`/${data.name} ${data.input}`.trim()}</Code>
      {data.attached?.map((file, index) => (
        <Fragment key={index}>
          {' '}
          <Badge>{file}</Badge>
        </Fragment>
      ))}
    </>
  )
}

function Result({ event }: { event: SessionEvent }): ReactNode {
  const { kind, text } = (event as SessionEvent<'command/end'>).data
  return text && <Notice tone={kind === 'error' ? 'warning' : 'info'}>{text}</Notice>
}
