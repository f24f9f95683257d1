import { FileText } from 'lucide-react'
import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import type { Context } from '#sdk'
import type { MainViewProps } from '#sdk/ui'
import { CloseDialog } from './conflict.tsx'
import { shareFocus } from './context-chip.tsx'
import { Editors, FILE_VIEW } from './editors.ts'
import { FileView } from './file-view.tsx'
import { t } from './messages.ts'

export const name = 'editor'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

export async function apply(ctx: Context): Promise<void> {
  const { slots, actions, kernel, workbench } = ctx
  const editors = new Editors(kernel, workbench, actions)
  ctx.effect(() => editors.followTabs())
  ctx.effect(() => editors.showUnsaved())

  function Closing(): ReactNode {
    const closing = useStore(editors.state, (state) => state.closing)
    return closing && <CloseDialog {...closing} />
  }

  function save(): unknown {
    const { front } = editors.state.getState()
    return front && editors.file(front).save()
  }

  slots.add('mainView', {
    id: FILE_VIEW,
    icon: FileText,
    label: () => t('file'),
    document: true,
    view: (props: MainViewProps): ReactNode => <FileView editors={editors} {...props} />,
    confirmClose: (tab) => editors.confirmClose(tab),
  })
  slots.add('overlay', { id: name, view: Closing })
  actions.register({ id: 'file.open', run: (request) => editors.open(request) })
  actions.register({ id: 'file.preview', run: (request) => editors.openPreview(request) })
  actions.register({ id: 'file.moved', run: ({ from, to }) => editors.move(from, to) })
  actions.register({ id: 'file.save', label: () => t('save'), shortcut: 'Mod+S', menu: 'file', run: save })
  actions.register({
    id: 'file.saveAll',
    label: () => t('saveAll'),
    shortcut: 'Mod+Alt+S',
    menu: 'file',
    run: () => editors.saveAll(),
  })
  await shareFocus(ctx, editors)
}
