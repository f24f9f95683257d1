import { Braces } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context } from '#sdk'
import { CallOutput, type CallView, CodeBlock, defineMessages, revealHidden, Stack } from '#sdk/ui'

export const name = 'code-mode'
export const inject = ['slots']

const t = defineMessages({ verb: 'Run code' })

export function apply(ctx: Context): void {
  ctx.slots.add('toolView', { id: 'run_code', icon: Braces, verb: () => t('verb'), object: subjectOf, view: Program })
}

function subjectOf({ args }: CallView): string {
  const subject = args.description || args.code
  return typeof subject === 'string' ? revealHidden(subject.trim().split('\n', 1)[0]!) : ''
}

function Program({ call }: { call: CallView }): ReactNode {
  return (
    <Stack gap={2}>
      {typeof call.args.code === 'string' && <CodeBlock code={call.args.code} language="typescript" />}
      <CallOutput call={call} follow />
    </Stack>
  )
}
