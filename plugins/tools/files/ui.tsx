import { FilePen, FilePlus, FileText } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context } from '#sdk'
import {
  AttachmentImage,
  CallOutput,
  type CallView,
  defineMessages,
  DiffView,
  revealHidden,
  useWorkbench,
} from '#sdk/ui'

export const name = 'files'
export const inject = ['slots', 'workbench']

const t = defineMessages({
  read: 'Read',
  write: 'Write',
  edit: 'Edit',
  str_replace_editor: 'Editor',
  filesRead_one: 'Read {{count}} file',
  filesRead_other: 'Read {{count}} files',
})

const TOOLS = [
  ['read', FileText],
  ['write', FilePlus],
  ['edit', FilePen],
  ['str_replace_editor', FilePen],
] as const

function pathIn(cwd: string | undefined, { args }: CallView): string {
  const path = args.file_path ?? args.path
  if (typeof path !== 'string') return ''
  return cwd && path.startsWith(cwd) && /^[\\/]./.test(path.slice(cwd.length)) ? path.slice(cwd.length + 1) : path
}

export function apply(ctx: Context): void {
  const { slots, workbench } = ctx

  const pathOf = (call: CallView): string => pathIn(workbench.state.getState().cwd, call)

  for (const [id, icon] of TOOLS) {
    slots.add('toolView', {
      id,
      icon,
      verb: () => t(id),
      object: (call) => revealHidden(pathOf(call)),
      tally: id === 'read' ? (calls) => t('filesRead', { count: new Set(calls.map(pathOf)).size }) : undefined,
      view: FileView,
      expanded: (call) => patchOf(call) !== undefined,
    })
  }
}

function patchOf({ result }: CallView): string | undefined {
  return typeof result?.meta?.patch === 'string' ? result.meta.patch : undefined
}

function FileView({ call }: { call: CallView }): ReactNode {
  const patch = patchOf(call)
  const cwd = useWorkbench((state) => state.cwd)
  if (patch !== undefined) return <DiffView patch={patch} path={pathIn(cwd, call)} maxHeight={280} />
  if (!call.result) return null
  const image = call.result.content.find((block) => block.type === 'image')
  return image ? <AttachmentImage attachment={image.attachment} height={200} /> : <CallOutput call={call} />
}
