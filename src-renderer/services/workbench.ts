import type { SerializedDockview } from 'dockview-react'
import { createStore, type StoreApi } from 'zustand'
import { shallow } from 'zustand/shallow'
import { messageOf } from '#sdk'
import { createUiState, type KernelClient, type Tab, type UiState, type Workbench, type WorkbenchState } from '#sdk/ui'
import { t } from '../messages.ts'

export interface Toast {
  id: number
  message: string
  tone: 'info' | 'error'
}

export interface ShellState extends WorkbenchState {
  sidebarWidth: number
  panelHeight: number
  /** How the tabs are arranged. `tabs` alone says which there are. */
  arrangement?: SerializedDockview
  toasts: readonly Toast[]
}

type WindowMemory = Pick<ShellState, 'cwd' | 'sidebar' | 'bottomPanel' | 'sidebarWidth' | 'panelHeight'>
type FolderMemory = Pick<ShellState, 'tabs' | 'activeTab' | 'arrangement'>

const WINDOW_KEY = 'workbench'
const NO_TABS: FolderMemory = { tabs: [], activeTab: undefined, arrangement: undefined }
const TOAST_MS = 6000
const MAX_TOASTS = 4

function folderKey(cwd: string): string {
  return `workbench:${cwd}`
}

function windowMemory({ cwd, sidebar, bottomPanel, sidebarWidth, panelHeight }: ShellState): WindowMemory {
  return { cwd, sidebar, bottomPanel, sidebarWidth, panelHeight }
}

function folderMemory({ tabs, activeTab, arrangement }: ShellState): FolderMemory {
  return { tabs, activeTab, arrangement }
}

/** The `workbench` service, and the rest of the state that the layout draws. */
export class Shell implements Workbench {
  readonly state: StoreApi<ShellState> = createStore<ShellState>(() => ({
    tabs: [],
    toasts: [],
    sidebarWidth: 248,
    panelHeight: 240,
  }))
  private readonly memory: UiState
  private opening?: Promise<void>
  private toastCount = 0

  constructor(private readonly kernel: KernelClient) {
    this.memory = createUiState(kernel, (error) => this.notify(messageOf(error), 'error'))
  }

  /** Brings back the layout and, unless a plugin has asked for another meanwhile, the last folder. */
  async restore(firstSidebar: string | undefined): Promise<void> {
    const { cwd, ...layout } = (await this.memory.get<WindowMemory>(WINDOW_KEY)) ?? {
      cwd: undefined,
      sidebar: firstSidebar,
    }
    this.state.setState(layout)
    this.state.subscribe((_, before) => this.remember(before))
    if (this.state.getState().cwd) this.remember(this.state.getInitialState())
    if (this.opening) await Promise.allSettled([this.opening])
    else if (cwd)
      await this.openWorkspace(cwd).catch((error) =>
        this.notify(t('folderGone', { reason: messageOf(error) }), 'error'),
      )
  }

  /** Folders open in the order in which they were asked for, so the last request wins. */
  openWorkspace(path: string): Promise<void> {
    this.opening = Promise.allSettled([this.opening]).then(async () => {
      const cwd = await this.kernel.call('workspaces.open', { path })
      const remembered = await this.memory.get<FolderMemory>(folderKey(cwd))
      if (cwd !== this.state.getState().cwd)
        this.state.setState({ ...NO_TABS, ...remembered, cwd, sessionId: undefined })
    })
    return this.opening
  }

  open(tab: Tab): void {
    const { tabs } = this.state.getState()
    const index = tabs.findIndex(({ id }) => id === tab.id)
    this.state.setState({ tabs: index < 0 ? [...tabs, tab] : tabs.with(index, tab), activeTab: tab.id })
  }

  close(tabId: string): void {
    const { tabs, activeTab } = this.state.getState()
    const index = tabs.findIndex(({ id }) => id === tabId)
    if (index < 0) return
    const neighbour = tabs[index - 1] ?? tabs[index + 1]
    this.state.setState({ tabs: tabs.toSpliced(index, 1), activeTab: activeTab === tabId ? neighbour?.id : activeTab })
  }

  setTitle(tabId: string, title: string): void {
    const { tabs } = this.state.getState()
    const tab = tabs.find(({ id }) => id === tabId)
    if (tab && tab.title !== title) this.state.setState({ tabs: tabs.with(tabs.indexOf(tab), { ...tab, title }) })
  }

  /** An error stays until it is dismissed. */
  notify(message: string, tone: Toast['tone'] = 'info'): void {
    const id = ++this.toastCount
    const others = this.state.getState().toasts.filter((toast) => toast.message !== message)
    this.state.setState({ toasts: [...others, { id, message, tone }].slice(-MAX_TOASTS) })
    if (tone === 'info') setTimeout(() => this.dismiss(id), TOAST_MS)
  }

  dismiss(toastId: number): void {
    this.state.setState(({ toasts }) => ({ toasts: toasts.filter(({ id }) => id !== toastId) }))
  }

  toggle(area: 'sidebar' | 'bottomPanel', id: string | undefined): void {
    this.state.setState((state) => ({ [area]: state[area] === id ? undefined : id }))
  }

  private remember(before: ShellState): void {
    const now = this.state.getState()
    if (!shallow(windowMemory(now), windowMemory(before))) this.memory.set(WINDOW_KEY, windowMemory(now))
    if (now.cwd && !shallow(folderMemory(now), folderMemory(before)))
      this.memory.set(folderKey(now.cwd), folderMemory(now))
  }
}
