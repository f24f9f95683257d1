import { Folder, FolderOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import { createStore, useStore } from 'zustand'
import type { Context } from '#sdk'
import { folderName, Menu, StatusItem, useFeed, useReport, useWindow, useWorkbench } from '#sdk/ui'
import { FolderBrowser } from './folder-browser.tsx'
import { t } from './messages.ts'

export const name = 'workspace'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

export function apply(ctx: Context): void {
  const { kernel, workbench } = ctx
  const browsing = createStore(() => false)

  async function pick(): Promise<void> {
    const { kind } = await kernel.call('host.info', {})
    if (kind !== 'desktop') return browsing.setState(true)
    const path = await kernel.call('workspaces.pick', {})
    if (path !== null) await workbench.openWorkspace(path)
  }

  function Browser(): ReactNode {
    return useStore(browsing) && <FolderBrowser onClose={() => browsing.setState(false)} />
  }

  ctx.actions.register({ id: 'workspace.pick', label: () => t('open'), shortcut: 'Mod+O', run: pick })
  ctx.slots.add('overlay', { id: 'folder-browser', view: Browser })
  ctx.slots.add('statusBar', { id: 'workspace', side: 'left', order: -100, view: Switcher })
}

function Switcher(): ReactNode {
  const { actions, workbench } = useWindow()
  const report = useReport()
  const cwd = useWorkbench((state) => state.cwd)
  const recent = useFeed('workspaces.recent', {}).value ?? []
  if (!cwd) return null
  const folders = recent.map((path) => ({
    label: folderName(path),
    description: path,
    checked: path === cwd,
    onSelect: () => void workbench.openWorkspace(path).catch(report),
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
        { items: [{ label: t('openMore'), icon: FolderOpen, onSelect: () => actions.run('workspace.pick', {}) }] },
      ]}
    />
  )
}
