import { isDeepStrictEqual } from 'node:util'
import { type Disposer, type InstalledPlugin, messageOf } from '#sdk'
import type { Installer } from './installer.ts'
import { currentOf, type PluginRecord, type PluginStore } from './plugin-store.ts'
import { watchSource } from './source-files.ts'

/** Reloads a plugin when its source is saved, unless that would need the user's consent. */
export class Saves {
  readonly held = new Map<string, InstalledPlugin['heldSave']>()
  private readonly watched = new Map<string, { source: string; stop: Disposer }>()
  private readonly stopped = new AbortController()
  private queue = Promise.resolve()

  constructor(
    private readonly pluginStore: PluginStore,
    private readonly installer: Installer,
    private readonly afterSave: (id: string) => Promise<void>,
  ) {}

  /** Watches the sources of these plugins, and no others. */
  follow(records: PluginRecord[]): void {
    const wanted = records.filter((record) => record.enabled && record.reloadOnSave && currentOf(record).origin.local)
    const sources = new Map(wanted.map((record) => [record.id, currentOf(record).origin.source]))
    for (const [id, { source, stop }] of this.watched) {
      if (sources.get(id) === source) continue
      stop()
      this.watched.delete(id)
      this.held.delete(id)
    }
    for (const [id, source] of sources) {
      if (this.watched.has(id) || this.stopped.signal.aborted) continue
      const stop = watchSource(source, () => (this.queue = this.queue.then(() => this.reload(id, source))))
      this.watched.set(id, { source, stop })
    }
  }

  stop(): Promise<void> {
    this.stopped.abort()
    this.follow([])
    return this.queue
  }

  private async reload(id: string, source: string): Promise<void> {
    const followed = (): boolean => this.watched.get(id)?.source === source
    if (!followed()) return
    try {
      const staged = await this.installer.stage(source, this.stopped.signal)
      try {
        if (!followed()) return
        this.held.delete(id)
        if (staged.id !== id) throw new Error(`It is now called ${staged.id}. Install it under that name.`)
        const { hash, permissions } = currentOf(this.pluginStore.require(id))
        const changed = staged.code.hash !== hash || !isDeepStrictEqual(staged.code.permissions, permissions)
        if (changed && staged.offer.needsConsent) this.held.set(id, { reason: 'consent' })
        else if (changed) await this.installer.commit(staged, { trusted: false, reloadOnSave: true }, false)
      } finally {
        await staged.discard()
      }
    } catch (error) {
      this.held.set(id, { reason: 'error', detail: messageOf(error) })
    }
    if (followed()) await this.afterSave(id)
  }
}
