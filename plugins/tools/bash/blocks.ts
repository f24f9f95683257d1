import { dirname } from 'node:path'
import type { Confinement, Workspace } from '#sdk'
import { isWithin } from '#sdk/node'
import type { Access } from './access.ts'

const MAX_NAMED = 5
const SCANNED_CHARS = 20_000
const MAX_LINE_CHARS = 1000

// The system tells only the program what it refused, so the program's complaint is all there is to go on.
const WRITE_REFUSED = /read-only file system|只读文件系统|resource busy|设备或资源忙/i
/** Of a command that ended well, only this counts: it may merely have printed a file that has those words. */
const PLAIN_REFUSAL = /^[\w./-]+: .*: (Read-only file system|只读文件系统)$/
const SEATBELT_REFUSED = /operation not permitted/i
const OUT_OF_REACH =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|could not resolve host|failure in name resolution|网络不可达|(sock|connect|\bbus\b|listen).*(permission denied|EACCES)|(permission denied|EACCES).*(sock|connect)/i
const QUOTED_PATH = /['"‘“`]([^'"’”`]+)['"’”`]/g
const BARE_PATH = /([^\s:]+): (?:read-only|只读|device or|设备|operation not)/i

export interface Blocked {
  /** For the model. */
  notes: string[]
  /** What would let the command through, if the user may grant it. */
  offer?: Access
}

/** Keeps account of what the sandbox refused one command. */
export class BlockLog {
  readonly confinement: Confinement
  private readonly hosts = new Set<string>()
  private readonly renamings: string[] = []

  constructor(
    given: Confinement,
    private readonly cwd: string,
    private readonly workspace: Workspace,
    private readonly deniesHost: (host: string) => boolean,
  ) {
    const allowsHost = (host: string, port: number): boolean => {
      if (given.allowsHost?.(host, port)) return true
      if (this.hosts.size < MAX_NAMED) this.hosts.add(port === 80 || port === 443 ? host : `${host}:${port}`)
      return false
    }
    this.confinement = {
      ...given,
      allowsHost: given.allowsHost && allowsHost,
      onSetAside: (path, renamed) => this.renamings.push(`${path} is protected, so it was renamed to ${renamed}.`),
    }
  }

  /** What was blocked since the last time. */
  async take(output: string, failed: boolean): Promise<Blocked> {
    const { level, readOnly, hidden } = this.confinement
    const refusedHosts = [...this.hosts]
    this.hosts.clear()
    const lines = output
      .slice(-SCANNED_CHARS)
      .split('\n')
      .filter(({ length }) => length < MAX_LINE_CHARS)
    const refusedPaths = await this.pathsRefusedIn(failed ? lines : lines.filter((line) => PLAIN_REFUSAL.test(line)))
    const forbidden = [
      ...refusedHosts.filter(this.deniesHost),
      ...refusedPaths.filter((path) => [...readOnly, ...hidden].some((denied) => isWithin(denied, path))),
    ]
    const grantable = (each: string): boolean => level === 'strict' && !forbidden.includes(each)
    const [hosts, write] = [refusedHosts.filter(grantable), refusedPaths.filter(grantable)]

    const notes = this.renamings.splice(0)
    if (forbidden.length > 0) notes.push(`The sandbox blocked ${forbidden.join(', ')}, which no approval can open.`)
    if (hosts.length > 0) notes.push(`The sandbox blocked connecting to ${hosts.join(', ')}.`)
    if (write.length > 0) notes.push(`The sandbox blocked writing to ${write.join(', ')}.`)
    if (hosts.length + write.length > 0)
      return { notes, offer: { ...(hosts.length > 0 && { hosts }), ...(write.length > 0 && { write }) } }

    const unexplained = failed && level === 'strict' && notes.length === 0
    if (!unexplained || !lines.some((line) => OUT_OF_REACH.test(line) || WRITE_REFUSED.test(line))) return { notes }
    return {
      notes: ['The sandbox may be the cause: it blocks sockets and direct connections.'],
      offer: { unconfined: true },
    }
  }

  private async pathsRefusedIn(lines: string[]): Promise<string[]> {
    const refused = (line: string): boolean =>
      WRITE_REFUSED.test(line) || (process.platform === 'darwin' && SEATBELT_REFUSED.test(line))
    const paths = lines
      .filter(refused)
      .slice(0, MAX_NAMED)
      .map((line) => this.pathIn(line).catch(() => []))
    return [...new Set((await Promise.all(paths)).flat())]
  }

  /** The path that would have to be writable: a new file needs its folder. */
  private async pathIn(line: string): Promise<string[]> {
    const named = [...line.matchAll(QUOTED_PATH)].at(-1)?.[1] ?? BARE_PATH.exec(line)?.[1]
    if (!named) return []
    const { fs } = this.workspace
    const target = await fs.resolve(named, { cwd: this.cwd })
    const denied = this.confinement.readOnly.some((path) => isWithin(path, target.targetKey))
    const itself = denied || /mkdir|directory|目录/i.test(line) || (await fs.stat(target)) !== undefined
    return [itself ? target.targetKey : dirname(target.targetKey)]
  }
}
