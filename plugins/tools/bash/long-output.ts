import { randomUUID } from 'node:crypto'
import { type Agent, type Context, type FileSystem, type FsTarget, type Machine, messageOf } from '#sdk'
import { scratchFolderOf } from '#sdk/node'
import { join } from '#sdk/node/paths'

const HEAD_CHARS = 10_000
const TAIL_CHARS = 20_000
const MAX_SAVED_FILES = 20

/** Gives the two ends of a long output, and the name of a temporary file with the rest. */
export type Shortener = (output: string, agent: Agent) => Promise<string>

export function createShortener(ctx: Context): Shortener {
  const { host, fs: homeFs } = ctx
  const saved: { fs: FileSystem; file: FsTarget }[] = []
  const machines = new Map<string, Machine>()

  async function keepLatest(count: number): Promise<void> {
    const old = saved.splice(0, Math.max(saved.length - count, 0))
    await Promise.allSettled(old.map(({ fs, file }) => fs.remove(file)))
  }

  async function save(output: string, { id, workspace }: Agent): Promise<string> {
    const { fs, root } = workspace
    machines.set(id, workspace)
    const file = await fs.resolve(join(scratchFolderOf(workspace, id), `${randomUUID().slice(0, 8)}.log`), {
      cwd: root,
    })
    await fs.writeBytes(file, Buffer.from(output))
    saved.push({ fs, file })
    await keepLatest(MAX_SAVED_FILES)
    return file.targetKey
  }

  ctx.effect(() => () => keepLatest(0))
  ctx.on('session/deleting', async (id) => {
    const machine = machines.get(id)
    machines.delete(id)
    await removeScratch({ fs: homeFs, bridleHome: host.home }, id)
    // A machine that is out of reach does not keep a session from being deleted.
    if (machine?.origin) await removeScratch(machine, id).catch(() => undefined)
  })

  return async (output, agent) => {
    const omitted = output.length - HEAD_CHARS - TAIL_CHARS
    if (omitted <= 0) return output
    const rest = await save(output, agent).then(
      (path) => `Read or search them in ${path}`,
      (error: unknown) => `They could not be saved: ${messageOf(error)}`,
    )
    return `${output.slice(0, HEAD_CHARS)}\n[${omitted} characters left out. ${rest}]\n${output.slice(-TAIL_CHARS)}`.toWellFormed()
  }
}

async function removeScratch({ fs, bridleHome }: Pick<Machine, 'fs' | 'bridleHome'>, sessionId: string): Promise<void> {
  const folder = await fs.resolve(scratchFolderOf({ bridleHome }, sessionId), { cwd: bridleHome })
  if (await fs.stat(folder)) await fs.remove(folder)
}
