import { FilePen, FilePlus } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context } from '#sdk'
import { type CallView, DiffView, Output, outputOf, revealHidden } from '#sdk/ui'
import { t } from './messages.ts'

export const name = 'documents'
export const inject = ['slots']

const TOOLS = [
  ['write_document', FilePlus],
  ['edit_document', FilePen],
] as const

export function apply({ slots }: Context): void {
  for (const [id, icon] of TOOLS) {
    const object = ({ args }: CallView): string =>
      typeof args.file_path === 'string' ? revealHidden(args.file_path) : ''
    slots.add('toolView', { id, icon, verb: () => t(id), object, view: ChangeView, prominent: true })
  }
}

function ChangeView({ call: { result } }: { call: CallView }): ReactNode {
  if (!result) return null
  const patch = result.meta?.patch
  return typeof patch === 'string' ? (
    <DiffView patch={patch} maxHeight={280} />
  ) : (
    <Output text={outputOf({ result })} follow={false} />
  )
}
