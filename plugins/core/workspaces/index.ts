import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { type Context, type FileSystem, type FolderListing, type FsTarget, UsageError, type Workspaces } from '#sdk'

export const name = 'workspaces'
export const inject = ['fs', 'subprocess', 'shell', 'storage', 'desktop', 'rpc']

const MAX_RECENT = 10

declare module '@deepseek-ai/cordis' {
  interface Events {
    'workspaces/opened'(root: string): void
  }
}

export function apply(ctx: Context): void {
  const { fs, subprocess, shell, desktop, rpc } = ctx
  const store = ctx.storage.open<string[]>('workspaces')
  const recent = (): string[] => store.get('recent') ?? []

  const workspaces: Workspaces = {
    of: (root) => ({
      root,
      fs,
      subprocess,
      shell,
      get sandbox() {
        return ctx.get('sandbox')
      },
    }),
    open: async (path) => workspaces.of((await findFolder(fs, path)).targetKey),
  }
  ctx.provide('workspaces', workspaces)

  rpc.method('workspaces.open', z.object({ path: z.string().min(1) }), async ({ path }) => {
    const { root } = await workspaces.open(path)
    store.set('recent', [...new Set([root, ...recent()])].slice(0, MAX_RECENT))
    ctx.emit('workspaces/opened', root)
    return root
  })
  rpc.method('workspaces.pick', z.strictObject({}), async () => (await desktop.pickFolder()) ?? null)
  rpc.method('workspaces.browse', z.object({ path: z.string().optional() }), ({ path }) =>
    browse(fs, path || homedir()),
  )
  rpc.state('workspaces.recent', z.strictObject({}), recent, (refresh) => ctx.on('workspaces/opened', refresh))
}

async function findFolder(fs: FileSystem, path: string): Promise<FsTarget> {
  const target = await fs.resolve(path, { cwd: process.cwd() })
  const stat = await fs.stat(target)
  if (stat?.type === 'directory') return target
  throw new UsageError(stat ? `${path} is not a folder.` : `The folder ${path} does not exist.`)
}

async function browse(fs: FileSystem, folder: string): Promise<FolderListing> {
  const target = await findFolder(fs, folder)
  const path = target.targetKey
  const folders = (await fs.listDir(target))
    .filter((entry) => entry.type === 'directory' && !entry.name.startsWith('.'))
    .map((entry) => ({ name: entry.name, path: join(path, entry.name) }))
    .sort((a, b) => a.name.localeCompare(b.name))
  return { path, parent: dirname(path) === path ? undefined : dirname(path), folders }
}
