import { createStore } from 'zustand'
import { codeOf, type Disposer } from '#sdk'
import { untilAnswered } from '#sdk/shared/rpc-client'
import {
  type ActionArguments,
  type Actions,
  createUiState,
  type KernelClient,
  splitPath,
  type Tab,
  type UiState,
  type Workbench,
  type WorkbenchState,
} from '#sdk/ui'
import { backupKey } from './backup-key.ts'
import type { Focus } from './index.ts'
import { t } from './messages.ts'
import { OpenFile } from './open-file.ts'

export const FILE_VIEW = 'file'

export interface EditorsState {
  /** The file tab that was last in front. */
  front?: string
  selection?: Focus['selection']
  /** Where the editor of `path` is to go, once it is drawn. */
  target?: ActionArguments['file.open']
  /** The question that closing an unsaved file asks. */
  closing?: { file: OpenFile; answer(this: void, close: boolean): void }
}

export function pathOf(tab: Tab | undefined): string | undefined {
  return tab?.view === FILE_VIEW ? (tab.params?.path as string) : undefined
}

function tabOf(path: string): Tab {
  return { id: `${FILE_VIEW}:${path}`, view: FILE_VIEW, params: { path }, title: splitPath(path).name, hint: path }
}

/** The open folder's file tabs. */
export class Editors {
  readonly state = createStore<EditorsState>(() => ({}))
  readonly memory: UiState
  private readonly files = new Map<string, OpenFile>()

  constructor(
    private readonly kernel: KernelClient,
    private readonly workbench: Workbench,
    private readonly actions: Actions,
  ) {
    this.memory = createUiState(kernel, workbench.report)
  }

  /** Files close with their tabs. */
  followTabs(): Disposer {
    const sync = ({ cwd, tabs, activeTab }: WorkbenchState): void => {
      const paths = tabs.flatMap((tab) => pathOf(tab) ?? [])
      for (const [path, file] of this.files)
        if ((file.place.cwd !== cwd || !paths.includes(path)) && this.files.delete(path)) file.close()
      const last = this.state.getState().front
      const front = pathOf(tabs.find(({ id }) => id === activeTab)) ?? paths.find((path) => path === last)
      if (front !== last) this.state.setState({ front, selection: undefined })
    }
    return this.workbench.state.subscribe(sync)
  }

  /** Windows on one folder remember one set of tabs between them, which may lack a file that has unsaved text. */
  showUnsaved(): Disposer {
    const { state } = this.workbench
    const show = async (cwd: string): Promise<void> => {
      const paths = await untilAnswered(() => this.kernel.call('editor.unsaved', { cwd }))
      const { cwd: current, tabs, activeTab } = state.getState()
      const missing = paths.filter((path) => current === cwd && !tabs.some((tab) => pathOf(tab) === path))
      for (const path of missing) this.workbench.open({ ...tabOf(path), dirty: true })
      const front = tabs.find(({ id }) => id === activeTab)
      if (front && missing.length > 0) this.workbench.open(front)
    }
    return state.subscribe(({ cwd }, before) => cwd && cwd !== before.cwd && show(cwd).catch(this.workbench.report))
  }

  /** It is read on first need. */
  file(path: string): OpenFile {
    let file = this.files.get(path)
    if (!file) {
      file = new OpenFile({ cwd: this.workbench.state.getState().cwd!, path }, this.kernel, this.memory)
      file.state.subscribe(
        ({ disk, dirty }) => disk && this.files.has(path) && this.workbench.update(tabOf(path).id, { dirty }),
      )
      this.files.set(path, file)
    }
    return file
  }

  async open(request: ActionArguments['file.open']): Promise<void> {
    const { cwd, tabs } = this.workbench.state.getState()
    if (!cwd) return
    // Keys that are typed before the file shows must not change the one that was in front.
    const left = document.activeElement?.closest('.monaco-editor') ? (document.activeElement as HTMLElement) : undefined
    left?.blur()
    const path = tabs.some((tab) => pathOf(tab) === request.path)
      ? request.path
      : await this.kernel.call('files.locate', { cwd, path: request.path }).catch((error: unknown) => {
          left?.focus()
          throw error
        })
    this.workbench.open({ ...tabOf(path), preview: request.preview })
    this.state.setState({ target: { ...request, path } })
  }

  async openPreview(request: ActionArguments['file.preview']): Promise<void> {
    const { cwd } = this.workbench.state.getState()
    if (!cwd) return
    const path = await this.kernel.call('files.locate', { cwd, path: request.path })
    this.workbench.open({ ...tabOf(path), params: { path, rendered: true } })
  }

  /** Tabs follow a file or folder to its new name, in their groups and with their unsaved text. */
  async move(from: string, to: string): Promise<void> {
    const { cwd = '', tabs, activeTab } = this.workbench.state.getState()
    let front = tabs.find(({ id }) => id === activeTab)
    for (const tab of tabs) {
      const old = pathOf(tab)
      if (old !== from && !old?.startsWith(`${from}/`)) continue
      const path = to + old.slice(from.length)
      // A tab that has not been shown since the start has its text only in the backup.
      if (tab.dirty) await this.file(old).restored
      this.files.get(old)?.close({ cwd, path })
      this.files.delete(old)
      const moved = { ...tab, ...tabOf(path), params: { ...tab.params, path } }
      this.workbench.open(moved, { side: 'within', beside: tab.id })
      this.workbench.close(tab.id)
      if (tab.id === activeTab) front = moved
    }
    if (pathOf(front)) this.workbench.open(front!)
  }

  /** Overwrites what is on disk. If the whole folder has moved, it asks where to, and saves there. */
  async saveMine(file: OpenFile): Promise<void> {
    this.workbench.withdraw((message) => message === t('notSaved', { ...file.place }))
    try {
      return await file.save(true)
    } catch (error) {
      if (codeOf(error) !== 'FOLDER_GONE' || !this.actions.has('folder.locate')) throw error
    }
    const { cwd: folder, path } = file.place
    const text = file.state.getState().model?.getValue()
    if (!(await new Promise((onEnd) => this.actions.run('folder.locate', { folder, onEnd })))) return
    this.workbench.open(tabOf(path))
    const moved = this.file(path)
    await moved.restored
    // Other unsaved text was waiting in the new place. This stays stored under the old one.
    if (moved.state.getState().model?.getValue() !== text) return
    if (moved !== file) this.memory.set(backupKey(file.place), null)
    await moved.save()
  }

  async saveAll(): Promise<void> {
    const unsaved = this.workbench.state.getState().tabs.flatMap((tab) => (tab.dirty && pathOf(tab)) || [])
    await Promise.all(unsaved.map((path) => this.file(path).save()))
  }

  confirmClose(tab: Tab): Promise<boolean> {
    const asked = new Promise<boolean>((answer) =>
      this.state.setState({ closing: { file: this.file(pathOf(tab)!), answer } }),
    )
    return asked.finally(() => this.state.setState({ closing: undefined }))
  }
}
