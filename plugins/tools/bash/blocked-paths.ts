// The system tells only the program what it refused, and a file that is out of sight looks missing. So the paths that
// a command mentions are held against what the sandbox really showed it.
import { readFile } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import type { Confinement, FsStat, SandboxView } from '#sdk'
import { programOf } from '#sdk/shared'
import { resolveFor } from '#sdk/shared/call-target'
import { isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import type { Mention, Site } from './mentions.ts'

/** How a package manager says that it lacks a token, and where that is kept. */
const NEEDS_TOKEN: [complaint: RegExp, file: RegExp][] = [
  [/^npm (error|ERR!) code (E401|ENEEDAUTH)|ERR_PNPM_FETCH_401/, /npmrc$/],
  [/401 (Client )?Error, Credentials not correct|^User for \S+:/, /pip\.conf$/],
  [/Could not transfer .*\b401\b/, /settings\.xml$/],
]

/** `beyondGrants` could not be written with a grant, or only with the whole home, which no guess from a program's output may open. */
export type BlockedPaths = Record<'read' | 'write' | 'sockets' | 'beyondGrants', string[]>
type Finding = [kind: keyof BlockedPaths, path: string]

export async function blockedPaths(
  site: Site,
  confinement: Confinement,
  mentions: Mention[],
  complaints: string[],
  failed: boolean,
): Promise<BlockedPaths> {
  const judge = new PathJudge(site, confinement, failed)
  const blocked: BlockedPaths = { read: [], write: [], sockets: [], beyondGrants: [] }
  for (const mention of new Map(mentions.map((each) => [JSON.stringify(each), each])).values()) {
    for (const [kind, path] of await judge.findingsOn(mention).catch(() => [])) blocked[kind].push(path)
  }
  for (const [complaint, file] of NEEDS_TOKEN) {
    if (complaints.some((line) => complaint.test(line)))
      blocked.read.push(...(await judge.view()).redacted.filter((path) => file.test(path)))
  }
  const isApart = (path: string): boolean => !blocked.write.some((folder) => isWithin(folder, path))
  return { ...blocked, read: blocked.read.filter(isApart), beyondGrants: blocked.beyondGrants.filter(isApart) }
}

class PathJudge {
  private viewing?: Promise<SandboxView>
  /** The command's words come first, and say more than its complaints. */
  private readonly blockedWrites = new Set<string>()

  constructor(
    private readonly site: Site,
    private readonly confinement: Confinement,
    private readonly failed: boolean,
  ) {}

  view(): Promise<SandboxView> {
    return (this.viewing ??= this.site.agent.workspace.sandbox!.viewOf(this.confinement))
  }

  async findingsOn({ path, use, named, mayBeRead }: Mention): Promise<Finding[]> {
    if (use === 'git') return this.hiddenRepository(path)
    if (/^\/(dev|proc)(\/|$)/.test(path)) return []
    const { agent } = this.site
    const { targetKey, inside } = await resolveFor(agent, path)
    if (this.failed && (await this.isForeignSocket(targetKey))) return [['sockets', targetKey]]
    const isWide = (folder: string): boolean =>
      !named && (isWithin(folder, agent.workspace.userHome) || dirname(folder) === '/')
    if (use === 'read' && (isWide(targetKey) || (inside && this.confinement.hidden.length === 0))) return []
    const type = await this.typeAt(targetKey)
    if (use === 'read' && !type) return []

    const { accessAt } = await this.view()
    // What is missing, or in sight, was not refused for reading.
    if (mayBeRead && type && accessAt(targetKey) === 'none') return this.findingsOn({ path, use: 'read' })
    const { writable, readOnly } = this.confinement
    const writes = use !== 'read' || (await this.isPushedTo(targetKey))
    // A file that was granted and still fails is being replaced.
    const replaces = use === 'replace' || (use === 'write' && !named && type === 'file' && writable.includes(targetKey))
    const isDenied = readOnly.some((denied) => isWithin(denied, targetKey))
    const lacksFolder = replaces && !inside && !isDenied && accessAt(dirname(targetKey)) !== 'write'
    const access = accessAt(targetKey)
    if (!lacksFolder && (access === 'write' || (access === 'read' && !writes))) return []
    if (type === 'other') return [['sockets', targetKey]]
    if (!writes) return [['read', targetKey]]
    if (this.blockedWrites.has(targetKey)) return []
    this.blockedWrites.add(targetKey)

    const nested = inside && this.runs('rm') ? /^.*?\/\.git(?=\/)/.exec(targetKey)?.[0] : undefined
    if (nested && dirname(nested) !== agent.workspace.root) return [['write', nested]]
    // A new file needs its folder, unless it can be made beforehand.
    const canBeMade =
      use === 'make-folder' || (use === 'redirect' && !inside && (await this.typeAt(dirname(targetKey))))
    const needed = !lacksFolder && (type || canBeMade || isDenied) ? targetKey : dirname(targetKey)
    return [isWide(needed) || writable.includes(needed) ? ['beyondGrants', targetKey] : ['write', needed]]
  }

  /** The repository around a folder, where the workspace is only a part of it. */
  private async hiddenRepository(folder: string): Promise<Finding[]> {
    const store = join(folder, '.git')
    if (!(await this.typeAt(store))) return dirname(folder) === folder ? [] : this.hiddenRepository(dirname(folder))
    const { readable, writable } = this.confinement
    if (readable.includes(folder) || folder === this.site.agent.workspace.userHome) return []
    if ((await this.view()).accessAt(folder) !== 'none') return []
    return [['read', folder], ...(writable.length > 0 ? [['write', store] satisfies Finding] : [])]
  }

  /** The sandbox has a network of its own, so this one lists only the sockets of other programs, by the names that they gave. */
  private async isForeignSocket(path: string): Promise<boolean> {
    if ((await this.typeAt(path)) !== 'other') return false
    const table = await readFile('/proc/net/unix', 'utf8').catch(() => '')
    return table.split('\n').some((row) => basename(row.split(/ +/).slice(7).join(' ')) === basename(path))
  }

  private async isPushedTo(folder: string): Promise<boolean> {
    return this.runs('git', 'push') && (await this.typeAt(join(folder, 'objects'))) === 'directory'
  }

  private runs(program: string, verb?: string): boolean {
    return this.site.parsed.commands.some((words) => programOf(words) === program && (!verb || words.includes(verb)))
  }

  private async typeAt(path: string): Promise<FsStat['type'] | undefined> {
    const { fs, root } = this.site.agent.workspace
    return (await fs.stat(await fs.resolve(path, { cwd: root })))?.type
  }
}
