// One running server. It can read the workspace, and can neither change it nor reach the network.
import { randomUUID } from 'node:crypto'
import { readdir, rm, stat } from 'node:fs/promises'
import { Readable, Writable } from 'node:stream'
import type { Confinement, Context, RunningProcess, Workspace } from '#sdk'
import { packageCachesOf, scratchFolderOf } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { createQueue, unlessAborted, within } from '#sdk/shared'
import type { Client } from './client.ts'
import { connectLsp } from './lsp-client.ts'
import type { Project } from './programs.ts'
import { sourcesIn } from './sources.ts'
import { connectTsserver } from './tsserver-client.ts'

const ANSWER_MS = 120_000
const IDLE_MS = 600_000
/** How long what is known of the disk serves the editor, which asks at each pause in typing. */
const FRESH_MS = 2000
const MAX_COMPLAINT_CHARS = 300

type Stamps = Map<string, string>

async function stampsOf(paths: string[]): Promise<Stamps> {
  const stamps: Stamps = new Map()
  for (let start = 0; start < paths.length; start += 64) {
    const some = paths.slice(start, start + 64).map(async (path) => {
      const found = await stat(path).catch(() => undefined)
      if (found) stamps.set(path, `${found.mtimeMs} ${found.size}`)
    })
    await Promise.all(some)
  }
  return stamps
}

async function expand(folder: string, pattern: string): Promise<string[]> {
  const [head = '', tail] = pattern.split('/*/')
  if (!tail) return [join(folder, head)]
  return (await readdir(join(folder, head)).catch(() => [])).map((name) => join(folder, head, name, tail))
}

async function* bytesOf(text: AsyncIterable<string>): AsyncIterable<Buffer> {
  for await (const piece of text) yield Buffer.from(piece, 'latin1')
}

interface Started {
  process: RunningProcess
  client: Promise<Client>
  /** Aborted with the reason, once the process is gone. */
  ended: AbortSignal
  /** What it was started with. */
  setUp: string
  sources: Stamps
  lookedAt: number
}

export class Server {
  /** Why it could not start or answer. It is tried again once the project's set-up has changed. */
  private failure?: { error: unknown; setUp: string }
  private started?: Started
  private idle?: NodeJS.Timeout
  private isClosed = false
  private readonly inTurn = createQueue()

  constructor(
    private readonly ctx: Context,
    private readonly workspace: Workspace,
    public project: Project,
    private readonly isConfined: boolean,
  ) {}

  /** One piece of work at a time. With `isTyping`, the disk is not looked at anew each time. */
  use<Result>(work: (client: Client) => Promise<Result>, isTyping = false): Promise<Result> {
    return this.inTurn(async () => {
      clearTimeout(this.idle)
      const { client, ended, setUp } = await this.prepare(isTyping)
      const late = (): Error => {
        this.stop()
        return new Error(`${this.project.program.name} gave no answer in ${ANSWER_MS / 1000} s.`)
      }
      const ready = client.catch((error: unknown) => {
        this.failure = { error, setUp }
        this.stop()
        throw error
      })
      return within(ANSWER_MS, unlessAborted(ready.then(work), ended), late).finally(() => {
        this.idle = setTimeout(() => this.stop(), IDLE_MS).unref()
      })
    })
  }

  /** It is there, and not ignored as a build's output is. */
  isSource(path: string): boolean {
    return this.started?.sources.has(path) ?? false
  }

  closeWhenDone(): Promise<void> {
    return this.inTurn(async () => this.stop())
  }

  close(): void {
    this.isClosed = true
    this.stop()
  }

  private stop(): void {
    this.started?.process.kill()
    this.started = undefined
  }

  private async prepare(isTyping: boolean): Promise<Started> {
    if (this.started?.ended.aborted) this.started = undefined
    if (this.started && isTyping && Date.now() - this.started.lookedAt < FRESH_MS) return this.started
    const { folder, language, program } = this.project
    const limits = await this.ctx.policy.limitsIn(this.workspace)
    const marked = await Promise.all([...language.markers, ...language.installed].map((name) => expand(folder, name)))
    const marks = await stampsOf(marked.flat())
    const setUp = JSON.stringify([program, [...marks].map(String).toSorted(), limits.hidden])
    if (this.failure?.setUp === setUp) throw this.failure.error
    if (this.started?.setUp !== setUp) this.stop()

    // Most servers leave it to their client to say what changed, and a terminal or another editor may have done it.
    const settings = language.settings ? [`--type-add=source:${language.settings}`] : []
    const sources = await stampsOf(await sourcesIn(this.workspace, language, ['--files', ...settings]))
    if (!this.started) return (this.started = await this.start(limits, { setUp, sources, lookedAt: Date.now() }))
    const { sources: known, client, ended } = this.started
    const changes: Parameters<Client['changedOnDisk']>[0] = new Map()
    for (const path of known.keys()) if (!sources.has(path)) changes.set(path, 'deleted')
    for (const [path, stamp] of sources)
      if (known.get(path) !== stamp) changes.set(path, known.has(path) ? 'changed' : 'created')
    const started = Object.assign(this.started, { sources, lookedAt: Date.now() })
    if (changes.size > 0) await unlessAborted((await client).changedOnDisk(changes), ended)
    return started
  }

  private async start(
    { readOnly, hidden }: Pick<Confinement, 'readOnly' | 'hidden'>,
    known: Pick<Started, 'setUp' | 'sources' | 'lookedAt'>,
  ): Promise<Started> {
    const { workspace, project } = this
    const scratch = scratchFolderOf(workspace, `language-${randomUUID().slice(0, 8)}`)
    const temp = join(scratch, 'temp')
    const places = {
      writable: [],
      readable: [workspace.root],
      readOnly,
      hidden,
      temp,
      caches: packageCachesOf(workspace),
    }
    const process = await workspace.subprocess.spawn(project.program.argv, {
      cwd: project.folder,
      input: true,
      encoding: 'latin1',
      withholdsSecrets: true,
      confinement: this.isConfined ? { level: 'strict', ...places } : undefined,
    })
    if (this.isClosed) process.kill()
    const ending = new AbortController()
    void (async () => {
      let complaint = ''
      for await (const piece of process.stderr) complaint = (complaint + piece).slice(0, MAX_COMPLAINT_CHARS)
      await process.exited
      ending.abort(new Error(`${project.program.name} has ended. ${complaint.trim().split('\n')[0]}`.trim()))
      await rm(scratch, { recursive: true, force: true }).catch(() => {})
    })()
    const from = Readable.from(bytesOf(process.stdout))
    const to = new Writable({ write: (bytes: Buffer, _, done) => (process.stdin!.write(bytes), done()) })
    const connecting =
      project.program.protocol === 'lsp' ? connectLsp(project, from, to) : Promise.resolve(connectTsserver(from, to))
    return { ...known, process, client: unlessAborted(connecting, ending.signal), ended: ending.signal }
  }
}
