import { homedir } from 'node:os'
import { dirname } from 'node:path'
import { z } from 'zod'
import {
  type Context,
  type FolderListing,
  type Machine,
  type MachineProvider,
  splitAddress,
  UsageError,
  type Workspace,
  type Workspaces,
} from '#sdk'
import { realLocationOf } from '#sdk/node'
import { join } from '#sdk/node/paths'

export const name = 'workspaces'
export const inject = ['host', 'fs', 'subprocess', 'shell', 'storage', 'desktop', 'rpc']

const MAX_RECENT = 10

export function apply(ctx: Context): void {
  const { host, fs, subprocess, shell, desktop, rpc } = ctx
  const store = ctx.storage.open<string[]>('workspaces')
  const recent = (): string[] => store.get('recent') ?? []

  const providers = new Map<string, MachineProvider>()
  const local: Machine = {
    origin: '',
    platform: process.platform,
    userHome: host.env.HOME ?? homedir(),
    bridleHome: host.home,
    fs,
    subprocess,
    shell,
    get sandbox() {
      return ctx.get('sandbox')
    },
    realPathOf: realLocationOf,
  }

  function machineAt(origin: string): Machine {
    const provider = providers.get(origin.split(':')[0]!)
    if (provider) return provider.machine(origin)
    if (origin) throw new UsageError(`No plugin reaches ${origin}. Check the address, and that its plugin is on.`)
    return local
  }

  /** A step asks dozens of times. Another machine's provider may be replaced, so only this one's are kept. */
  const here = new Map<string, Workspace>()

  function of(address: string): Workspace {
    const known = here.get(address)
    if (known) return known
    const { origin, root } = splitAddress(address)
    // Not a copy: what a machine knows of itself can change.
    const workspace = Object.assign(Object.create(machineAt(origin)) as Machine, { address, root })
    if (!origin) here.set(address, workspace)
    return workspace
  }

  async function open(typed: string): Promise<Workspace> {
    const [place] = [...providers.values()].flatMap((provider) => provider.recognise(typed) ?? [])
    const { origin, path } = place ?? { origin: splitAddress(typed).origin, path: typed }
    const { fs: files } = machineAt(origin)
    const target = await files.resolve(path, { cwd: origin ? '/' : process.cwd() })
    const stat = await files.stat(target)
    if (stat?.type === 'directory') return of(origin + target.targetKey)
    throw new UsageError(stat ? `${typed} is not a folder.` : `The folder ${typed} does not exist.`)
  }

  const workspaces: Workspaces = {
    of,
    open,
    register(provider) {
      if (providers.has(provider.scheme)) throw new UsageError(`Two plugins provide ${provider.scheme}:// addresses.`)
      providers.set(provider.scheme, provider)
      return () => void providers.delete(provider.scheme)
    },
  }
  ctx.provide('workspaces', workspaces)

  rpc.method('workspaces.open', z.object({ path: z.string().min(1) }), async ({ path }) => {
    const { address } = await open(path)
    store.set('recent', [...new Set([address, ...recent()])].slice(0, MAX_RECENT))
    ctx.emit('workspaces/opened', address)
    return address
  })
  rpc.method('workspaces.pick', z.strictObject({}), async () => (await desktop.pickFolder()) ?? null)
  rpc.method('workspaces.browse', z.object({ path: z.string().optional() }), async ({ path }) =>
    browse(await open(path || homedir())),
  )
  rpc.state('workspaces.recent', z.strictObject({}), recent, 'workspaces/opened')
}

async function browse({ fs, origin, root, address }: Workspace): Promise<FolderListing> {
  const folders = (await fs.listDir(await fs.resolve('.', { cwd: root })))
    .filter((entry) => entry.type === 'directory' && !entry.name.startsWith('.'))
    .map((entry) => ({ name: entry.name, path: origin + join(root, entry.name) }))
    .sort((a, b) => a.name.localeCompare(b.name))
  return { path: address, parent: dirname(root) === root ? undefined : origin + dirname(root), folders }
}
