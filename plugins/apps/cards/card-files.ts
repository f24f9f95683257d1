// Which of the workspace's files a card gets. Each is judged when it is asked for, as the disk and the policy are then.
import mime from 'mime'
import {
  BridleError,
  type CardFile,
  codeOf,
  type FsTarget,
  isKeptFromPages,
  LINK_LOST,
  messageOf,
  type Policy,
  type Workspace,
} from '#sdk'
import { followLinks } from '#sdk/node'

const MIB = 2 ** 20
const MAX_FILE_MIB = 32
/** A page asks for many files at a time, and over SSH each look at the disk takes a while. */
const PLACES_FRESH_MS = 2000
const EXPORT = { mib: 64, entries: 5000, atOnce: 16 }

const refusal = (reason: string): BridleError => new BridleError('CARD_FILE', reason)

const folded = (path: string): string => path.normalize().toLowerCase()
const covers = (name: string, path: string): boolean => name === '.' || path === name || path.startsWith(`${name}/`)

export class CardFiles {
  private known?: { places: Promise<string[]>; until: number }

  constructor(
    readonly workspace: Workspace,
    private readonly policy: Policy,
    private readonly names: string[],
  ) {}

  /** The names as a card keeps them, and what is wrong with any of them. */
  async check(): Promise<{ files: string[]; problems: string[] }> {
    const { fs, root } = this.workspace
    const files = new Set<string>()
    const problems: string[] = []
    for (const name of this.names) {
      try {
        const target = await fs.resolve(name, { cwd: root })
        if (!target.inside) throw refusal('It is outside the workspace. Copy it in first.')
        files.add(this.relative(target.requestedPath) ?? this.relative(target.targetKey)!)
        const stat = await fs.stat(target)
        if (stat?.type !== 'directory') checkFile(stat)
      } catch (error) {
        problems.push(`${name}: ${messageOf(error)}`)
      }
    }
    return { files: [...files], problems }
  }

  async read(path: string): Promise<{ bytes: Uint8Array; mediaType: string }> {
    const { fs } = this.workspace
    const target = await this.permitted(path)
    const bytes = await fs.readBytes(target, undefined, MAX_FILE_MIB * MIB).catch(async (error: unknown) => {
      checkFile(await fs.stat(target))
      throw error
    })
    return { bytes, mediaType: mime.getType(path) ?? 'application/octet-stream' }
  }

  async encoded(path: string): Promise<CardFile> {
    const { bytes, mediaType } = await this.read(path)
    return { mediaType, base64: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64') }
  }

  /** What the card would get of these files and folders, by path. */
  async gather(paths: string[]): Promise<Record<string, CardFile>> {
    const waiting = await this.list(paths)
    const files = new Map<string, CardFile>()
    const work = async (): Promise<void> => {
      for (let path = waiting.pop(); path !== undefined; path = waiting.pop()) {
        const file = await this.encoded(path).catch(unlessRefusal)
        if (file) files.set(path, file)
      }
    }
    await Promise.all(Array.from({ length: EXPORT.atOnce }, work))
    return Object.fromEntries(files)
  }

  private async list(paths: string[]): Promise<string[]> {
    const { fs } = this.workspace
    const found = new Set<string>()
    const used = { entries: 0, bytes: 0 }

    function count(path: string, size: number): void {
      if (size > MAX_FILE_MIB * MIB || found.has(path)) return
      found.add(path)
      used.bytes += size
    }

    const visit = async (path: string, ancestors: string[]): Promise<void> => {
      const target = await this.permitted(path).catch(unlessRefusal)
      const stat = target && (await fs.stat(target))
      if (stat?.type === 'file') count(path, stat.size)
      const isFolder = target && stat?.type === 'directory' && !ancestors.includes(target.targetKey)
      const entries = isFolder ? [...(await fs.inspectDir(target))] : []
      const under = (name: string): string => (path === '.' ? name : `${path}/${name}`)
      for (const [name, { type, size }] of entries) if (type === 'file') count(under(name), size)
      used.entries += entries.length
      if (used.entries > EXPORT.entries || used.bytes > EXPORT.mib * MIB)
        throw new BridleError(
          'TOO_LARGE',
          `An export may hold ${EXPORT.entries} files and ${EXPORT.mib} MiB. Export only what the card has loaded, or ask the agent to name fewer files.`,
        )
      for (const [name, { type }] of entries)
        if (type !== 'file') await visit(under(name), [...ancestors, target!.targetKey])
    }

    for (const path of paths) await visit(path, [])
    return [...found]
  }

  /** From the workspace's root, with forward slashes. Nothing if it lies elsewhere. */
  private relative(absolute: string): string | undefined {
    const { platform, root } = this.workspace
    const slashed = (path: string): string => (platform === 'win32' ? path.replaceAll('\\', '/') : path)
    const [folder, path] = [slashed(root).replace(/\/$/, ''), slashed(absolute)]
    return covers(folder, path) ? path.slice(folder.length + 1) || '.' : undefined
  }

  /** Where the names lead. */
  private places(): Promise<string[]> {
    if (this.known && Date.now() < this.known.until) return this.known.places
    const { workspace, policy, names } = this
    // Checking a call has the policy learn where its own patterns lead on another machine.
    const effects = [{ kind: 'read', path: workspace.root, inside: true } as const]
    const places = Promise.all([
      followLinks(
        workspace,
        names.map((name) => `./${name}`),
      ),
      policy.check({ name: 'card', effects, agent: { workspace } }),
    ]).then(([paths]) => paths.flatMap((path) => this.relative(path) ?? []))
    this.known = { places, until: Date.now() + PLACES_FRESH_MS }
    return places
  }

  private async permitted(path: string): Promise<FsTarget> {
    const { workspace, names } = this
    const isPlain = !/(^|\/)(\.\.|)(\/|$)|\0/.test(path) && !(workspace.platform === 'win32' && /[\\:]/.test(path))
    if (!isPlain || !names.some((name) => covers(folded(name), folded(path))))
      throw refusal('It is not among the files that were named for this card.')

    const target = await workspace.fs.resolve(`./${path}`, { cwd: workspace.root }).catch((error: unknown) => {
      throw codeOf(error) === LINK_LOST ? error : refusal(messageOf(error))
    })
    const places = await this.places()
    const real = this.relative(target.targetKey)
    if (real === undefined || !places.some((place) => covers(place, real)))
      throw refusal('It leads outside the files that were named for this card.')

    // Naming a secret file itself is what asks the user.
    const mayHoldSecrets = [path, real].some(isKeptFromPages)
    if (mayHoldSecrets && !(path === real && names.includes(path))) throw refusal('It may hold secrets.')
    if ([target.targetKey, target.requestedPath].some(this.policy.readDenials(workspace)))
      throw refusal('policy.yaml denies reading it.')
    return target
  }
}

function unlessRefusal(error: unknown): undefined {
  if (codeOf(error) !== 'CARD_FILE') throw error
}

function checkFile(stat: { type: string; size: number } | undefined): void {
  if (stat?.type !== 'file') throw refusal('There is no such file.')
  if (stat.size > MAX_FILE_MIB * MIB) throw refusal(`A card's file may have ${MAX_FILE_MIB} MiB.`)
}
