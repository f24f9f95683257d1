// Under the write guard the system tells only the program what it refused, so its complaints are read.
import { dirname } from 'node:path'
import type { Confinement } from '#sdk'
import { isOnAnotherServer, isWithin } from '#sdk/node'
import { pathFrom } from '#sdk/shared'
import { resolveFor } from '#sdk/shared/call-target'
import type { Blocked } from './blocks.ts'
import { outputIsQuoted, type Site } from './mentions.ts'

const MAX_NAMED = 5
const SCANNED_CHARS = 20_000
const MAX_LINE_CHARS = 1000

const REFUSED =
  /access (to the path .* )?is denied|permission denied|not permitted|UnauthorizedAccess|EPERM|EACCES|EROFS|read-only file system|os error 5\b|WinError 5\b|拒绝访问|访问被拒绝|存取被拒/i
/** A restricted token cannot open a named pipe or a new console, nor use the system's TLS or WMI. */
const NEEDS_WHOLE_TOKEN =
  /spawn(Sync)? (.* )?EPERM|\\pipe\\|signal pipe|0xC0000142|3221225794|-1073741502|SEC_E_NO_CREDENTIALS|SSL connection could not be established|0x80041003|^The write guard failed/i
const QUOTED = /['"‘“]([^'"’”]*[\\/][^'"’”]*)['"’”]/g
const BARE = /(?<=^|\s)(?:[a-z]:[\\/]|\.{0,2}\/)[^\s'":,]+/gi

/** Keeps account of what the write guard refused one command. */
export class RefusedWrites {
  readonly hasIntervened = false
  private wordsChecked = false

  constructor(
    private readonly confinement: Confinement,
    private readonly site: Site,
    /** The user's variables that it did not get. */
    private readonly withheld: string[],
  ) {}

  takeInterventions(): { lapse?: string; renamed: string[] } {
    return { renamed: [] }
  }

  async take(output: string, failed: boolean): Promise<Blocked> {
    const { parsed, command } = this.site
    // Whatever a line that redirects prints is not a file's text.
    const quoted = parsed.writes.length === 0 && outputIsQuoted(parsed, failed)
    const lines = (quoted ? '' : output)
      .slice(-SCANNED_CHARS)
      .split('\n')
      .filter(({ length }) => length < MAX_LINE_CHARS)
    const words = new Set([this.wordsChecked ? '' : command, ...(failed ? lines : [])].join('\n').split(/\W+/))
    this.wordsChecked = true
    if (lines.some((line) => NEEDS_WHOLE_TOKEN.test(line))) {
      const note =
        "The write guard may be the cause: under it a program cannot capture another's output, open a console, or use Windows' own TLS or WMI."
      return { notes: [note], offer: { unconfined: true } }
    }

    const complaints = lines.filter((line) => REFUSED.test(line))
    const refused = await this.refusedAmong(complaints)
    const env = this.withheld.filter((name) => words.has(name))
    const notes = [
      ...(refused.length > 0 ? [`The write guard blocked writing to ${refused.join(', ')}.`] : []),
      ...(env.length > 0 ? [`The write guard withheld the variable ${env.join(', ')}.`] : []),
    ]
    if (notes.length === 0) {
      if (!failed || complaints.length === 0) return { notes }
      const note = 'The write guard may be the cause: it blocks writing outside the workspace, the registry included.'
      return { notes: [note], offer: { unconfined: true } }
    }
    const { readOnly, hidden } = this.confinement
    if (refused.some((path) => [...readOnly, ...hidden].some((denied) => isWithin(denied, path))))
      return { notes: [...notes, 'No approval can open that.'] }
    const write = [...new Set(await Promise.all(refused.map((path) => this.grantFor(path))))]
    if (write.some((path) => this.isTooWide(path))) return { notes, offer: { unconfined: true } }
    return { notes, offer: { ...(write.length > 0 && { write }), ...(env.length > 0 && { env }) } }
  }

  private async refusedAmong(complaints: string[]): Promise<string[]> {
    const { agent, cwd, parsed } = this.site
    const { writable, temp } = this.confinement
    const named = complaints.flatMap((line) => {
      // What stands first is who complains. A bare "Access is denied." leaves the redirections to go by.
      const bare = (line.match(BARE) ?? []).filter((path) => !line.startsWith(path))
      return [...line.matchAll(QUOTED)].at(-1)?.[1] ?? bare.at(-1) ?? parsed.writes
    })
    const targets = [...new Set(named)]
      .map((path) => pathFrom(cwd, path))
      .filter((path) => !isOnAnotherServer(path, agent.workspace.root))
      .slice(-MAX_NAMED)
      .map((path) => resolveFor(agent, path).catch(() => undefined))
    const paths = (await Promise.all(targets)).flatMap((target) => target?.targetKey ?? [])
    return [...new Set(paths)].filter((path) => ![...writable, temp].some((folder) => isWithin(folder, path)))
  }

  /** What is there is opened by itself, and what is to be made needs its folder. */
  private async grantFor(path: string): Promise<string> {
    const { agent } = this.site
    return (await agent.workspace.fs.stat(await resolveFor(agent, path)).catch(() => undefined)) ? path : dirname(path)
  }

  private isTooWide(path: string): boolean {
    const { userHome, bridleHome } = this.site.agent.workspace
    return dirname(path) === path || isWithin(path, userHome) || isWithin(path, bridleHome)
  }
}
