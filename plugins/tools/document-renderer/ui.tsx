import { ScanEye } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AttachmentRef, Context } from '#sdk'
import {
  AttachmentImage,
  CallOutput,
  type CallView,
  defineMessages,
  Muted,
  revealHidden,
  Stack,
  translate,
} from '#sdk/ui'

export const name = 'document-renderer'
export const inject = ['slots']

const t = defineMessages({ view: 'Look at' })

export function apply({ slots }: Context): void {
  slots.add('toolView', {
    id: 'view_document',
    icon: ScanEye,
    verb: () => t('view'),
    object: ({ args }) =>
      revealHidden([args.file_path, args.part].filter((each) => typeof each === 'string').join(' ')),
    view: Pictures,
    expanded: (call) => picturesIn(call).length > 0,
  })
}

function picturesIn({ result }: CallView): AttachmentRef[] {
  return result?.content.flatMap((block) => (block.type === 'image' ? block.attachment : [])) ?? []
}

function Pictures({ call }: { call: CallView }): ReactNode {
  const pictures = picturesIn(call)
  if (pictures.length === 0) return <CallOutput call={call} follow={false} />
  const gaps = call.result?.meta?.gaps
  return (
    <Stack gap={2}>
      <Stack direction="row" gap={2} wrap>
        {pictures.map((picture, index) => (
          <AttachmentImage key={index} attachment={picture} />
        ))}
      </Stack>
      {Array.isArray(gaps) &&
        gaps.map((gap, index) => typeof gap === 'string' && <Muted key={index}>{translate(gap)}</Muted>)}
    </Stack>
  )
}
