import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { type Contents, type JsonObject, type PluginCode, type Store, UsageError } from '#sdk'
import { join } from '#sdk/node/paths'
import type { CollectionLayout } from './collection-layout.ts'

const KEPT_VERSIONS = 10
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000
const REMOVAL = { recursive: true, force: true, maxRetries: 3 }

export interface Origin {
  /** What to fetch again for an update. */
  source: string
  /** The same for every version from one place. */
  key: string
  local: boolean
  /** The repository, archive or package that a marketplace led to. */
  from?: string
}

export interface KeptVersion extends Pick<
  PluginCode,
  'version' | 'description' | 'hash' | 'permissions' | 'replaces' | 'provides'
> {
  number: number
  installedAt: number
  origin: Origin
  collection?: CollectionLayout
  marketplace?: Contents['marketplace']
}

export function hasCode({ collection, marketplace }: Pick<KeptVersion, 'collection' | 'marketplace'>): boolean {
  return !collection && !marketplace
}

export interface PluginRecord {
  id: string
  enabled: boolean
  reloadOnSave: boolean
  revoked: string[]
  /** The hash of the code that the user trusts. */
  trusted?: string
  config: JsonObject
  current: number
  versions: KeptVersion[]
}

export function currentOf({ versions, current }: PluginRecord): KeptVersion {
  return versions.find(({ number }) => number === current)!
}

/** The installed plugins: a record in the database, and `plugins/<id>/<version>/{source/, code.json}` in the home. */
export class PluginStore {
  constructor(
    private readonly folder: string,
    readonly records: Store<PluginRecord>,
  ) {}

  all(): PluginRecord[] {
    return this.records.entries().map(([, record]) => record)
  }

  require(id: string): PluginRecord {
    const record = this.records.get(id)
    if (!record) throw new UsageError(`No plugin named "${id}" is installed. See bridle plugin list.`)
    return record
  }

  sourceOf(id: string, version: number): string {
    return join(this.folder, id, String(version), 'source')
  }

  async codeOf(id: string, version: number): Promise<PluginCode> {
    const root = this.sourceOf(id, version)
    try {
      return { ...JSON.parse(await readFile(join(dirname(root), 'code.json'), 'utf8')), root }
    } catch (cause) {
      throw new UsageError(`Its copy in ${dirname(root)} is missing or damaged. Install it again.`, { cause })
    }
  }

  /** A new folder to fetch into. Those that a killed process left behind go now. */
  async scratch(): Promise<string> {
    const staging = join(this.folder, '.staging')
    await mkdir(staging, { recursive: true })
    for (const name of await readdir(staging)) {
      const found = await stat(join(staging, name)).catch(() => undefined)
      if (found && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS) await discard(join(staging, name))
    }
    return mkdtemp(join(staging, 'plugin-'))
  }

  /** Moves staged files into a new version. It counts only once a record names it. */
  async keep(id: string, staged: string, code: PluginCode, origin: Origin): Promise<KeptVersion> {
    await mkdir(join(this.folder, id), { recursive: true })
    const numbers = (await readdir(join(this.folder, id))).map(Number).filter(Number.isInteger)
    let number = Math.max(0, ...numbers, ...(this.records.get(id)?.versions.map((each) => each.number) ?? [])) + 1
    // Making the folder claims the number against another process.
    while (!(await mkdir(dirname(this.sourceOf(id, number)), { recursive: true }))) number++
    const source = this.sourceOf(id, number)
    await rename(staged, source)
    await writeFile(join(dirname(source), 'code.json'), JSON.stringify(code), { flush: true })
    const { version, description, hash, permissions, replaces, provides } = code
    return { number, installedAt: Date.now(), origin, version, description, hash, permissions, replaces, provides }
  }

  async prune(id: string): Promise<void> {
    const record = this.records.get(id)
    const kept = record && currentOf(record).marketplace ? 1 : KEPT_VERSIONS
    const old = record?.versions.slice(0, -kept).filter(({ number }) => number !== record.current) ?? []
    if (!record || old.length === 0) return
    this.records.set(id, { ...record, versions: record.versions.filter((version) => !old.includes(version)) })
    for (const { number } of old) await discard(dirname(this.sourceOf(id, number)))
  }

  removeFiles(id: string): Promise<void> {
    return discard(join(this.folder, id))
  }
}

export function discard(folder: string): Promise<void> {
  return rm(folder, REMOVAL)
}
