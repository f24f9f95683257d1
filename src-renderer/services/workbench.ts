import type { DockviewApi, SerializedDockview } from 'dockview-react'
import { createStore, type StoreApi } from 'zustand'
import { shallow } from 'zustand/shallow'
import { codeOf, messageOf } from '#sdk'
import {
  createUiState,
  type KernelClient,
  type SlotRegistry,
  type Tab,
  type TabDrop,
  type TabPlace,
  type UiState,
  type Workbench,
  type WorkbenchState,
} from '#sdk/ui'
import { addressOf } from '../address.ts'
import { dropAt } from '../layout/tab-places.ts'
import { t } from '../messages.ts'
import { isPhoneSized } from '../phone.ts'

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

type FolderMemory = Pick<
  ShellState,
  'tabs' | 'activeTab' | 'arrangement' | 'sidebar' | 'bottomPanel' | 'sidebarWidth' | 'panelHeight'
>

const LAST_FOLDER_KEY = 'workbench'
const TOAST_MS = 6000
const MAX_TOASTS = 4

function folderMemory(state: ShellState): FolderMemory {
  const { tabs, activeTab, arrangement, sidebar, bottomPanel, sidebarWidth, panelHeight } = state
  return { tabs, activeTab, arrangement, sidebar, bottomPanel, sidebarWidth, panelHeight }
}

/** The `workbench` service, and the rest of the state that the layout draws. */
export class Shell implements Workbench {
  readonly state: StoreApi<ShellState> = createStore<ShellState>(() => ({
    tabs: [],
    toasts: [],
    sidebarWidth: 248,
    panelHeight: 240,
  }))
  /** Present while the main area is drawn. */
  dock?: DockviewApi
  /** By tab id, until the dock has put the tab there. */
  readonly wantedPlaces = new Map<string, TabPlace>()
  /** As the window opened. A phone keeps tabs of its own, all in one group. The desktop app never does, however narrow. */
  readonly onPhone = !('bridle' in globalThis) && isPhoneSized()
  private readonly memory: UiState
  /** The ids of the tabs that have been in front, the latest first. */
  private recent: string[] = []
  private opening?: Promise<void>
  private toastCount = 0

  constructor(
    private readonly kernel: KernelClient,
    private readonly slots: SlotRegistry,
  ) {
    this.memory = createUiState(kernel, this.report)
    this.state.subscribe(({ activeTab, tabs }, before) => {
      if (!activeTab || activeTab === before.activeTab) return
      this.recent = [activeTab, ...this.recent.filter((id) => id !== activeTab && tabs.some((tab) => tab.id === id))]
    })
  }

  /** Opens the folder that was asked for or, without one, the folder that was opened last. */
  async restore(folder?: string | null): Promise<void> {
    this.state.subscribe((_, before) => this.remember(before))
    const cwd = folder ?? (await this.memory.get<{ cwd?: string }>(LAST_FOLDER_KEY))?.cwd
    if (!cwd) return
    await this.openWorkspace(cwd).catch((error) => this.notify(t('folderGone', { reason: messageOf(error) }), 'error'))
  }

  /** Folders open in the order in which they were asked for, so the last request wins. */
  openWorkspace(path: string): Promise<void> {
    this.opening = Promise.allSettled([this.opening]).then(async () => {
      const cwd = await this.kernel.call('workspaces.open', { path })
      const fresh = { ...folderMemory(this.state.getInitialState()), sidebar: this.slots.entries('sidebar')[0]?.id }
      const remembered = await this.memory.get<FolderMemory>(this.folderKey(cwd))
      if (cwd === this.state.getState().cwd) return
      // A hidden sidebar is remembered by its absence.
      const layout = remembered ? { ...fresh, sidebar: undefined, ...remembered } : fresh
      this.state.setState({ ...layout, cwd, sessionId: undefined })
      this.memory.set(LAST_FOLDER_KEY, { cwd })
    })
    return this.opening
  }

  openWindow(folder: string): void {
    window.open(addressOf({ folder }))
  }

  open(tab: Tab, wanted?: TabPlace): void {
    if (wanted && !this.onPhone) this.wantedPlaces.set(tab.id, wanted)
    // There the sidebar covers the tabs. A folder's first tab opens by itself, and leaves the list of sessions on show.
    if (isPhoneSized() && this.state.getState().tabs.length > 0) this.show('sidebar', undefined)
    const { tabs } = this.state.getState()
    const open = tabs.find(({ id }) => id === tab.id)
    const preview = tab.preview && (!open || open.preview)
    const place = open ?? (preview ? tabs.find((other) => other.preview) : undefined)
    // A view gives its tab a title once, when it learns it.
    const title = tab.title ?? (shallow(open?.params, tab.params) ? open?.title : undefined)
    const next = { dirty: open?.dirty, ...tab, title, preview }
    this.state.setState({ tabs: place ? tabs.with(tabs.indexOf(place), next) : [...tabs, next], activeTab: tab.id })
  }

  dropAt(x: number, y: number): TabDrop | undefined {
    return this.dock && dropAt(this.dock, x, y)
  }

  close(tabId: string): void {
    const { tabs, activeTab } = this.state.getState()
    const index = tabs.findIndex(({ id }) => id === tabId)
    if (index < 0) return
    this.state.setState({
      tabs: tabs.toSpliced(index, 1),
      activeTab: activeTab === tabId ? this.successorOf(index) : activeTab,
    })
  }

  /** Closes a tab for the user, who is asked first if it holds unsaved work. Returns whether it closed. */
  async requestClose(tabId: string): Promise<boolean> {
    const tab = this.state.getState().tabs.find(({ id }) => id === tabId)
    const kind = this.slots.entries('mainView').find(({ id }) => id === tab?.view)
    if (tab?.dirty && kind?.confirmClose && !(await kind.confirmClose(tab))) return false
    this.close(tabId)
    return true
  }

  update(tabId: string, changes: Partial<Tab>): void {
    const { tabs } = this.state.getState()
    const tab = tabs.find(({ id }) => id === tabId)
    const next = tab && { ...tab, ...changes, ...(changes.dirty && { preview: false }) }
    if (next && !shallow(tab, next)) this.state.setState({ tabs: tabs.with(tabs.indexOf(tab), next) })
  }

  show(area: 'sidebar' | 'bottomPanel', id: string | undefined): void {
    this.state.setState({ [area]: id })
  }

  /** An error stays until it is dismissed. */
  notify(message: string, tone: Toast['tone'] = 'info'): void {
    const id = ++this.toastCount
    const others = this.state.getState().toasts.filter((toast) => toast.message !== message)
    this.state.setState({ toasts: [...others, { id, message, tone }].slice(-MAX_TOASTS) })
    if (tone === 'info') setTimeout(() => this.dismiss(id), TOAST_MS)
  }

  readonly report = (error: unknown): void => {
    this.notify(messageOf(error), 'error')
    // The connection mends itself, and a banner stands for as long as it has not.
    const id = this.toastCount
    if (codeOf(error) === 'DISCONNECTED') setTimeout(() => this.dismiss(id), TOAST_MS)
  }

  withdraw(isOutdated: (message: string) => boolean): void {
    this.state.setState(({ toasts }) => ({ toasts: toasts.filter(({ message }) => !isOutdated(message)) }))
  }

  dismiss(toastId: number): void {
    this.state.setState(({ toasts }) => ({ toasts: toasts.filter(({ id }) => id !== toastId) }))
  }

  toggle(area: 'sidebar' | 'bottomPanel', id: string | undefined): void {
    this.state.setState((state) => ({ [area]: state[area] === id ? undefined : id }))
  }

  /** The tab that was last in front, in this one's group if that has others. */
  private successorOf(index: number): string | undefined {
    const ids = this.state.getState().tabs.map(({ id }) => id)
    const inFront = this.dock?.groups.flatMap(({ activePanel }) => activePanel?.id ?? []) ?? []
    const others = [...this.recent, ...inFront, ...ids.slice(0, index).reverse(), ...ids].filter(
      (id) => id !== ids[index] && ids.includes(id),
    )
    const group = this.dock?.getPanel(ids[index]!)?.group
    return others.find((id) => group?.panels.some((panel) => panel.id === id)) ?? others[0]
  }

  private folderKey(cwd: string): string {
    return `${this.onPhone ? 'phone' : 'workbench'}:${cwd}`
  }

  private remember(before: ShellState): void {
    const now = this.state.getState()
    if (now.cwd && !shallow(folderMemory(now), folderMemory(before)))
      this.memory.set(this.folderKey(now.cwd), folderMemory(now))
  }
}
