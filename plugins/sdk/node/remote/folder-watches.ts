import type { Disposer, FsNode } from '#sdk'

const POLL_MS = 2000

interface Watch {
  listeners: Set<(name?: string) => void>
  seen?: Map<string, FsNode>
}

/** A plain shell cannot be told of changes, so the folders that somebody watches are listed again and compared. */
export class FolderWatches {
  private readonly watches = new Map<string, Watch>()
  private timer?: NodeJS.Timeout

  constructor(
    private readonly list: (folder: string) => Promise<Map<string, FsNode>>,
    private readonly isConnected: () => boolean,
  ) {}

  add(folder: string, onChange: (name?: string) => void): Disposer {
    const watch: Watch = this.watches.get(folder) ?? { listeners: new Set() }
    const listener = (name?: string): void => onChange(name)
    watch.listeners.add(listener)
    if (!this.watches.has(folder)) void this.compare(folder, watch)
    this.watches.set(folder, watch)
    if (!this.timer) this.lookIn(POLL_MS)
    return () => {
      if (watch.listeners.delete(listener) && watch.listeners.size === 0) this.watches.delete(folder)
    }
  }

  lookIn(ms: number): void {
    clearTimeout(this.timer)
    this.timer = this.watches.size > 0 ? setTimeout(() => void this.look(), ms).unref() : undefined
  }

  /** Watching alone never makes a connection. */
  private async look(): Promise<void> {
    const { timer } = this
    if (this.isConnected()) await Promise.all([...this.watches].map(([folder, watch]) => this.compare(folder, watch)))
    if (this.timer === timer) this.lookIn(POLL_MS)
  }

  private async compare(folder: string, watch: Watch): Promise<void> {
    const now = await this.list(folder).catch(() => new Map<string, FsNode>())
    if (!this.isConnected()) return
    const before = watch.seen ?? now
    watch.seen = now
    for (const name of new Set([...before.keys(), ...now.keys()])) {
      if (before.get(name)?.version !== now.get(name)?.version) watch.listeners.forEach((listener) => listener(name))
    }
  }
}
