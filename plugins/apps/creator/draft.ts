import { existsSync, readdirSync } from 'node:fs'
import { type Context, DRAFTS_FOLDER, type InstalledPlugin, type StagedPlugin, type Store, UsageError } from '#sdk'
import { join } from '#sdk/node/paths'
import { checkedPath, checkFiles, type Files, MANIFEST, readFiles, writeFiles } from './draft-files.ts'

const ID = /^[\p{L}\p{N}_]+(-[\p{L}\p{N}_]+)*$/u

export interface Changes {
  files?: { path: string; content: string }[]
  remove?: string[]
  change_installed?: boolean
}

/** The next version of one plugin, in `drafts/<id>` in the home. */
export class Draft {
  readonly folder: string
  readonly installed?: InstalledPlugin
  readonly inUse?: InstalledPlugin['versions'][number]
  /** For each draft, what was installed when it was last written. */
  private readonly bases: Store<string>

  /** Those with work in them that is not installed. */
  static pendingIds(ctx: Context): string[] {
    const root = join(ctx.host.home, DRAFTS_FOLDER)
    return (existsSync(root) ? readdirSync(root) : []).filter((id) => isId(id) && new Draft(ctx, id).pending)
  }

  constructor(
    private readonly ctx: Context,
    readonly id: string,
  ) {
    if (!isId(id))
      throw new UsageError(`"${id}" cannot be a plugin's id. Use lower-case words and hyphens, as in word-count.`)
    this.folder = join(ctx.host.home, DRAFTS_FOLDER, id)
    this.installed = ctx.installedPlugins.list().find((plugin) => plugin.id === id)
    this.inUse = this.installed?.versions.find(({ current }) => current)
    this.bases = ctx.storage.open('creator')
  }

  /** An install, update or rollback ends a draft, so that the next change starts from what runs. */
  get pending(): boolean {
    return existsSync(this.folder) && (!this.installed || this.bases.get(this.id) === this.base)
  }

  /** Whether no plugin from elsewhere has its id. */
  get madeHere(): boolean {
    return !this.installed || this.installed.source === this.folder
  }

  /** The folder of its newest files, if it has any. */
  get source(): string | undefined {
    return this.pending ? this.folder : this.inUse?.folder
  }

  /** Returns the paths that it has now. */
  write({ files: written = [], remove = [], change_installed: meant }: Changes): string[] {
    const { id, source } = this
    if (this.ctx.host.plugins().some((row) => row.id === id))
      throw new UsageError(`"${id}" is a plugin of Bridle's profile. Choose another id.`)
    if (!this.madeHere && !this.pending && !meant)
      throw new UsageError(
        `"${id}" is installed from ${this.installed!.source}. Choose another id, or pass change_installed if the user wants that plugin changed.`,
      )
    const files: Files = source ? readFiles(source) : new Map()
    // A plugin of one file is its own entry, and has its permissions worked out from its code.
    const start =
      files.size === 1 ? { main: [...files.keys()][0] } : files.size === 0 && { bridle: { permissions: {} } }
    if (!files.has(MANIFEST)) files.set(MANIFEST, Buffer.from(JSON.stringify({ name: id, ...start }, null, 2)))
    for (const path of remove.map(checkedPath)) {
      if (path === MANIFEST || !files.delete(path)) throw new UsageError(`${path} cannot be removed from ${id}.`)
    }
    for (const { path, content } of written) files.set(checkedPath(path), Buffer.from(content))
    writeFiles(this.folder, files)
    this.bases.set(id, this.base)
    return [...files.keys()].sort()
  }

  /** A compiled copy, which later writes do not reach. */
  async stage(signal: AbortSignal): Promise<StagedPlugin> {
    if (!this.pending)
      throw new UsageError(`${this.id} has no draft that is not installed. Write one with plugin_write.`)
    checkFiles(readFiles(this.folder))
    const staged = await this.ctx.installedPlugins.stage(this.folder, signal).catch((error: Error) => {
      throw new UsageError(error.message.replace(`Cannot install ${this.folder}. `, ''), { cause: error })
    })
    if (staged.id === this.id) return staged
    await staged.discard()
    throw new UsageError(`The name in its ${MANIFEST} would make it "${staged.id}". Set the name to "${this.id}".`)
  }

  private get base(): string {
    return this.inUse ? `${this.inUse.number} of ${this.installed!.versions.at(-1)!.installedAt}` : 'nothing'
  }
}

function isId(id: string): boolean {
  return ID.test(id) && id === id.normalize('NFKC').toLowerCase()
}
