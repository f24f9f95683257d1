import { createHash } from 'node:crypto'
import { unwatchFile, watchFile } from 'node:fs'
import { type Context, splitAddress, type Store, type WorkspaceTrust } from '#sdk'
import { BurstMemory, trackYamlFile, type YamlFile } from '#sdk/node'
import { join } from '#sdk/node/paths'

const POLL_MS = 1000

/** The settings files: the user's, and each workspace's once the user has trusted its content. */
export class Layers {
  readonly userPath: string
  private readonly files = new Map<string, () => YamlFile>()
  /** Only while turns run, which ask dozens of times a step. */
  private readonly justRead = new BurstMemory<YamlFile>()
  private readonly turns = new Set<string>()
  private readonly decisions: Store<{ hash: string; trusted: boolean }>

  constructor(private readonly ctx: Context) {
    this.userPath = join(ctx.host.home, 'settings.yaml')
    this.decisions = ctx.storage.open('workspace-trust')
    ctx.on('session/event', ({ id }, { type }) => {
      if (type === 'turn/end') this.turns.delete(id)
      if (type !== 'turn/start') return
      this.turns.add(id)
      this.forget()
    })
  }

  /** The next read looks at the files. */
  forget(): void {
    this.justRead.forget()
  }

  user(): YamlFile {
    return this.read(this.userPath)
  }

  trusted(cwd: string | undefined): YamlFile | undefined {
    const file = cwd === undefined ? undefined : this.ownFile(cwd)
    return file && this.trustIn(cwd!, file).state === 'trusted' ? file : undefined
  }

  trustOf(cwd: string): WorkspaceTrust {
    const file = this.ownFile(cwd)
    return file ? this.trustIn(cwd, file) : { state: 'nothing-to-trust' }
  }

  decide(cwd: string, hash: string, trusted: boolean): void {
    this.decisions.set(cwd, { hash, trusted })
  }

  private ownFile(cwd: string): YamlFile | undefined {
    // Settings are read without waiting, so a folder on another machine has none.
    if (splitAddress(cwd).origin) return undefined
    const path = join(cwd, '.bridle', 'settings.yaml')
    // With the user's home folder as the workspace, this is the user's own file.
    if (path === this.userPath) return undefined
    const file = this.read(path)
    return file.value !== undefined || file.problems.length > 0 ? file : undefined
  }

  private trustIn(cwd: string, { path, text }: YamlFile): WorkspaceTrust {
    const hash = createHash('sha256').update(text).digest('hex')
    const decision = this.decisions.get(cwd)
    const decided = decision?.trusted ? 'trusted' : 'declined'
    return { state: decision?.hash === hash ? decided : 'undecided', file: path, text, hash }
  }

  private read(path: string): YamlFile {
    if (!this.files.has(path)) {
      this.files.set(path, trackYamlFile(path))
      this.ctx.effect(() => {
        const changed = (): void => this.ctx.emit('settings/changed')
        watchFile(path, { interval: POLL_MS, persistent: false }, changed)
        return () => unwatchFile(path, changed)
      })
    }
    const current = this.files.get(path)!
    return this.turns.size > 0 ? this.justRead.recall(path, current) : current()
  }
}
