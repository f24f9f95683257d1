import { createStore } from 'zustand'
import type { Disposer, FsEntry, GitChange, GitStatus } from '#sdk'
import { type Actions, type KernelClient, splitPath, type UiState } from '#sdk/ui'

export interface Node {
  path: string
  name: string
  depth: number
  isFolder: boolean
  expanded: boolean
}

export interface TreeState {
  expanded: readonly string[]
  /** By folder. The workspace itself is ''. */
  listings: Record<string, FsEntry[] | undefined>
  selected?: string
  error?: string
}

export function join(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name
}

export function foldersAbove(path: string): string[] {
  const { folder } = splitPath(path)
  return folder ? [folder, ...foldersAbove(folder)] : []
}

export function visibleNodes(
  { expanded, listings }: Pick<TreeState, 'expanded' | 'listings'>,
  folder = '',
  depth = 0,
): Node[] {
  return (listings[folder] ?? []).flatMap(({ name, type }) => {
    const path = join(folder, name)
    const isFolder = type === 'directory'
    const node = { path, name, depth, isFolder, expanded: isFolder && expanded.includes(path) }
    return node.expanded ? [node, ...visibleNodes({ expanded, listings }, path, depth + 1)] : node
  })
}

/** Each changed file, and every folder above one. */
export function marksOf(status: GitStatus | null | undefined): Map<string, GitChange> {
  const marks = new Map<string, GitChange>()
  for (const { path, staged, unstaged } of status?.files ?? []) {
    for (const folder of foldersAbove(path)) marks.set(folder, 'modified')
    marks.set(path, unstaged ?? staged ?? 'modified')
  }
  return marks
}

/** One workspace's tree. Only the folders on show are listed and watched. */
export class Tree {
  readonly state = createStore<TreeState>(() => ({
    expanded: [],
    listings: Object.create(null) as TreeState['listings'],
  }))
  private readonly key: string

  constructor(
    readonly cwd: string,
    private readonly kernel: KernelClient,
    private readonly memory: UiState,
    private readonly actions: Actions,
  ) {
    this.key = `explorer:${cwd}`
  }

  async restore(): Promise<void> {
    this.expand((await this.memory.get<string[]>(this.key)) ?? [])
  }

  expand(folders: string[]): void {
    this.setExpanded([...new Set([...this.state.getState().expanded, ...folders])])
  }

  collapse(folder: string): void {
    this.setExpanded(this.state.getState().expanded.filter((each) => each !== folder && !each.startsWith(`${folder}/`)))
  }

  reveal(path: string): void {
    this.expand(foldersAbove(path))
    this.state.setState({ selected: path })
  }

  async move(from: string, typed: string): Promise<void> {
    const to = await this.kernel.call('files.move', { cwd: this.cwd, path: from, to: typed })
    this.actions.run('file.moved', { from, to })
    this.reveal(to)
  }

  follow(): Disposer {
    const watches = new Map<string, Disposer>()
    const sync = (): void => {
      const wanted = ['', ...this.state.getState().expanded]
      for (const [folder, stop] of watches) if (!wanted.includes(folder) && watches.delete(folder)) stop()
      for (const folder of wanted) if (!watches.has(folder)) watches.set(folder, this.watch(folder))
    }
    sync()
    const unsubscribe = this.state.subscribe((now, before) => now.expanded !== before.expanded && sync())
    return () => [unsubscribe, ...watches.values()].forEach((stop) => stop())
  }

  private watch(folder: string): Disposer {
    return this.kernel.watch(
      'files.list',
      { cwd: this.cwd, path: folder || '.' },
      (entries) =>
        this.state.setState(({ listings }) => ({
          listings: Object.assign(Object.create(null), listings, { [folder]: entries }),
          error: undefined,
        })),
      ({ message }) => (folder ? this.collapse(folder) : this.state.setState({ error: message })),
    )
  }

  private setExpanded(expanded: string[]): void {
    this.state.setState({ expanded })
    this.memory.set(this.key, expanded)
  }
}
