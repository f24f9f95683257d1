import { Braces } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context } from '#sdk'
import {
  AttachmentImage,
  type CallView,
  CodeBlock,
  defineMessages,
  Output,
  resultText,
  revealHidden,
  Stack,
} from '#sdk/ui'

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

function Program({ call: { args, output, result } }: { call: CallView }): ReactNode {
  const text = result ? resultText(result) : output
  return (
    <Stack gap={2}>
      {typeof args.code === 'string' && <CodeBlock code={args.code} language="typescript" />}
      {text && <Output text={text} />}
      {result?.content.map(
        (block, index) => block.type === 'image' && <AttachmentImage key={index} attachment={block.attachment} />,
      )}
    </Stack>
  )
}
