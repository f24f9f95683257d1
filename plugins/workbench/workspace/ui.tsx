import { AppWindow, Folder, FolderOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { addOverlay, folderName, matching, Menu, StatusItem, useFeed, useSlot, useWindow, useWorkbench } from '#sdk/ui'
import { FolderBrowser } from './folder-browser.tsx'
import { t } from './messages.ts'

export const name = 'workspace'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

export function apply(ctx: Context): void {
  const { actions, kernel, workbench } = ctx
  const show = addOverlay(ctx.slots, 'folder-browser')
  const here = (path: string): Promise<void> => workbench.openWorkspace(path)
  const apart = async (path: string): Promise<void> =>
    workbench.openWindow(await kernel.call('workspaces.open', { path }))
  let recent: string[] = []
  ctx.effect(() => kernel.watch('workspaces.recent', {}, (paths) => (recent = paths)))

  async function pick(open: typeof here): Promise<void> {
    const { kind } = await kernel.call('host.info', {})
    if (kind !== 'desktop') return show((close) => <FolderBrowser onOpen={open} onClose={close} />)
    const path = await kernel.call('workspaces.pick', {})
    if (path !== null) await open(path)
  }

  actions.register({
    id: 'workspace.pick',
    label: () => t('open'),
    shortcut: 'Mod+O',
    menu: 'file',
    run: () => pick(here),
  })
  actions.register({
    id: 'workspace.newWindow',
    label: () => t('newWindow'),
    shortcut: 'Mod+Shift+N',
    menu: 'file',
    run: () => pick(apart),
  })
  actions.register({
    id: 'workspace.recent',
    label: () => t('recent'),
    shortcut: 'Ctrl+R',
    menu: 'file',
    run: () => actions.run('palette.open', { text: '~' }),
  })
  ctx.slots.add('quickPick', {
    id: 'recent-folders',
    prefix: '~',
    placeholder: () => t('recent'),
    search: (query) =>
      matching(
        query,
        recent.map((path) => ({
          key: path,
          label: folderName(path),
          description: path,
          icon: Folder,
          run: () => void here(path).catch(workbench.report),
        })),
      ),
  })
  ctx.slots.add('statusBar', { id: 'workspace', side: 'left', order: -100, view: Switcher })
}

function Switcher(): ReactNode {
  const { actions, workbench } = useWindow()
  const cwd = useWorkbench((state) => state.cwd)
  const recent = useFeed('workspaces.recent', {}).value ?? []
  const sources = useSlot('folderSource')
  if (!cwd) return null
  const folders = recent.map((path) => ({
    label: folderName(path),
    description: path,
    checked: path === cwd,
    onSelect: () => void workbench.openWorkspace(path).catch(workbench.report),
  }))
  return (
    <Menu
      side="top"
      trigger={
        <StatusItem title={cwd} aria-label={t('switch', { name: folderName(cwd) })}>
          <Folder />
          {folderName(cwd)}
        </StatusItem>
      }
      groups={[
        { label: t('recent'), items: folders },
        {
          items: [
            { label: t('openMore'), icon: FolderOpen, onSelect: () => actions.run('workspace.pick', {}) },
            ...sources.map(({ label, icon, run }) => ({ label: label(), icon, onSelect: run })),
            { label: t('newWindow'), icon: AppWindow, onSelect: () => actions.run('workspace.newWindow', {}) },
          ],
        },
      ]}
    />
  )
}
