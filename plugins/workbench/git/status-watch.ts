import { setTimeout as sleep } from 'node:timers/promises'
import type { Disposer, Workspace } from '#sdk'
import { readRepository, type Repository } from './status.ts'

const SETTLE_MS = 100
/** Between two reads that nobody waits for, git rests this many times as long as a read takes. */
const REST_FACTOR = 4

/** One workspace's status, read once for all who show it. */
export class StatusWatch {
  readonly listeners = new Set<() => void>()
  /** The newest read, which may be on its way. */
  latest: Promise<Repository | undefined>
  private waiting?: { hurry: AbortController; done: Promise<void> }
  private restMs = SETTLE_MS
  private unwatch?: Disposer
  private closed = false

  constructor(private readonly workspace: Workspace) {
    this.latest = this.read()
  }

  /** Reads again after a rest or, with `now`, as soon as it can. A burst of calls costs one read. Never rejects. */
  refresh(now = false): Promise<void> {
    if (!this.waiting) {
      const hurry = new AbortController()
      this.waiting = { hurry, done: this.readAfterRest(hurry.signal) }
    }
    if (now) this.waiting.hurry.abort()
    return this.waiting.done
  }

  close(): void {
    this.closed = true
    this.unwatch?.()
  }

  private async readAfterRest(signal: AbortSignal): Promise<void> {
    await Promise.allSettled([this.latest])
    await Promise.allSettled([sleep(this.restMs, undefined, { signal, ref: false })])
    this.waiting = undefined
    if (this.closed) return
    this.latest = this.read()
    for (const listener of this.listeners) listener()
    await Promise.allSettled([this.latest])
  }

  private async read(): Promise<Repository | undefined> {
    const { fs, root } = this.workspace
    const started = Date.now()
    const repository = await readRepository(this.workspace)
    this.restMs = Math.max(SETTLE_MS, REST_FACTOR * (Date.now() - started))
    // Every git command that changes the status writes to this one folder, so the files themselves need no watch.
    const gitDir = repository && (await fs.resolve(repository.gitDir, { cwd: root }))
    const previous = this.unwatch
    this.unwatch = gitDir && !this.closed ? fs.watch(gitDir, () => void this.refresh()) : undefined
    previous?.()
    return repository
  }
}
