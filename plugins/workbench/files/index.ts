import { randomUUID } from 'node:crypto'
import { basename, dirname } from 'node:path'
import { z } from 'zod'
import {
  BridleError,
  codeOf,
  type Context,
  type Disposer,
  type FileContent,
  type FilePlace,
  type FileSystem,
  type FsTarget,
  MAX_EDITED_BYTES,
  type Workspace,
} from '#sdk'
import { join, relative } from '#sdk/node/paths'
import { createBatch } from '#sdk/shared'

export const name = 'files'
export const inject = ['workspaces', 'desktop', 'rpc']

const MAX_PREVIEWED_BYTES = 32 * 1024 * 1024
const SETTLE_MS = 80
const Place = z.object({ cwd: z.string(), path: z.string().min(1) })
const TextPlace = Place.extend({ encoding: z.string().max(40).optional() })
const Form = z.object({ encoding: z.string().max(40), hasBom: z.boolean().optional(), hasCrlf: z.boolean().optional() })

export function apply(ctx: Context): void {
  const { workspaces, desktop, rpc } = ctx

  async function find({
    cwd,
    path,
    encoding,
  }: z.infer<typeof TextPlace>): Promise<{ fs: FileSystem; root: string; target: FsTarget }> {
    const { fs, root } = workspaces.of(cwd)
    return { fs, root, target: { ...(await fs.resolve(path, { cwd: root })), encoding } }
  }

  /** A place for something new. Nothing that is there, a dangling link included, is ever replaced. */
  async function findFree(place: FilePlace): ReturnType<typeof find> {
    const found = await find(place)
    if (!found.target.inside) throw new BridleError('FS_BAD_PATH', `${place.path} lies outside the open folder.`)
    const { fs, target } = found
    if (await fs.inspect({ ...target, targetKey: target.requestedPath }))
      throw new BridleError('FS_EXISTS', `${place.path} already exists. Choose another name.`)
    return found
  }

  async function read(place: FilePlace): Promise<FileContent> {
    const { fs, target } = await find(place)
    const stat = await fs.stat(target)
    if (!stat) return { kind: 'missing', version: null }
    if (stat.size > MAX_EDITED_BYTES) return { kind: 'too-large', version: stat.version }
    try {
      const [bytes, encoding] = await Promise.all([fs.readBytes(target), fs.encodingOf(target)])
      const text = await fs.decodeText(bytes, target.displayPath, target.encoding)
      const hasBom =
        /^(efbbbf|fffe|feff)/.test(Buffer.from(bytes.subarray(0, 3)).toString('hex')) && /^utf/i.test(encoding)
      const form = { encoding, ...(hasBom && { hasBom }), ...(text.includes('\r\n') && { hasCrlf: true }) }
      return { kind: 'text', text: text.replaceAll(/\r\n?/g, '\n'), version: stat.version, ...form }
    } catch (error) {
      if (codeOf(error) === 'FS_BINARY') return { kind: 'binary', version: stat.version }
      throw error
    }
  }

  /** Refreshes when something in a folder changes. While the folder is missing, the nearest one above it is watched. */
  function follow(refresh: () => void, place: FilePlace, folderOf: (path: string) => string): Disposer[] {
    const changes = createBatch<void>(SETTLE_MS, () => void rewatch().catch(refresh))
    let unwatch: Disposer | undefined
    let over = false

    // A folder that is removed and made again is another one to the system, so the watch is renewed at each change.
    async function rewatch(): Promise<void> {
      const { fs, root, target } = await find(place)
      let folder = await fs.resolve(folderOf(target.targetKey), { cwd: root })
      while (!(await fs.stat(folder))) folder = await fs.resolve(dirname(folder.targetKey), { cwd: root })
      if (over) return
      const previous = unwatch
      unwatch = fs.watch(folder, () => changes.push())
      previous?.()
      refresh()
    }

    rewatch().catch(refresh)
    // A watch hears nothing when a folder above its own is moved, as it is to the trash.
    const moves = [
      ctx.on('workspace/edited', (cwd) => void (cwd === place.cwd && changes.push())),
      ctx.on('session/event', ({ header }, { type }) => {
        if (header.cwd === place.cwd && type === 'checkpoint/changes') changes.push()
      }),
    ]
    return [...moves, changes.drop, () => ((over = true), unwatch?.())]
  }

  function edit<Input extends FilePlace & { to?: string }, Result>(
    change: (input: Input) => Promise<Result>,
  ): (input: Input) => Promise<Result> {
    return async (input) => {
      const { cwd, path, to } = input
      // Writing a file makes the folders above it, which would bring an empty copy of a moved workspace back.
      const top = await find({ cwd, path: '.' })
      if (!(await top.fs.stat(top.target)))
        throw new BridleError('FOLDER_GONE', `The folder ${cwd} does not exist. It was moved, renamed or removed.`)
      const found = await Promise.all((to ? [path, to] : [path]).map((each) => find({ cwd, path: each })))
      const paths = found.flatMap(({ target }) => [target.targetKey, target.requestedPath])
      let result: Result
      await ctx
        .waterfall('workspace/user-change', { cwd, paths }, async () => void (result = await change(input)))
        .finally(() => ctx.emit('workspace/edited', cwd))
      return result!
    }
  }

  rpc.method('files.read', TextPlace, read)
  rpc.method('files.locate', Place, async (place) => {
    const { fs, root, target } = await find(place)
    if ((await fs.stat(target))?.type !== 'file')
      throw new BridleError('FS_NOT_FOUND', `There is no file ${place.path}.`)
    return pathOf(root, target)
  })
  rpc.method('files.bytes', Place, async (place) => {
    const { fs, target } = await find(place)
    return { base64: Buffer.from(await fs.readBytes(target, undefined, MAX_PREVIEWED_BYTES)).toString('base64') }
  })
  rpc.method(
    'files.save',
    TextPlace.extend({ text: z.string(), version: z.string().nullable(), form: Form.optional() }),
    edit(async ({ text, version, form, ...place }) => {
      const { fs, target } = await find(place)
      if (version === null && form) {
        const { createInForm } = await import('./text-form.ts')
        return createInForm(fs, target, text, form)
      }
      const { withLineEndingsOf } = await import('./line-endings.ts')
      const old = (await fs.stat(target)) ? await fs.readText(target) : ''
      const intent = version === null ? ({ kind: 'create' } as const) : ({ kind: 'replace', version } as const)
      return (await fs.writeText(target, withLineEndingsOf(old, text), { intent })).version
    }),
  )
  rpc.method(
    'files.create',
    Place.extend({ type: z.enum(['file', 'directory']) }),
    edit(async (input) => {
      const { fs, root, target } = await findFree(input)
      await (input.type === 'file' ? fs.writeText(target, '', { intent: { kind: 'create' } }) : fs.mkdir(target))
      return pathOf(root, target)
    }),
  )
  rpc.method(
    'files.move',
    Place.extend({ to: z.string().min(1) }),
    edit(async ({ to: typed, ...place }) => {
      const { fs, root, target } = await findFree({ cwd: place.cwd, path: typed })
      const to = pathOf(root, target)
      if ([to, typed].some((path) => path.startsWith(`${place.path}/`)))
        throw new BridleError('FS_BAD_PATH', `${place.path} cannot be moved into itself.`)
      await fs.mkdir(await fs.resolve(dirname(target.requestedPath), { cwd: root }))
      await fs.rename((await find(place)).target, target)
      ctx.emit('workspace/moved', place, to)
      return to
    }),
  )
  rpc.method(
    'files.trash',
    Place,
    edit(async (place) => {
      const { target } = await find(place)
      const workspace = workspaces.of(place.cwd)
      if (workspace.origin) await setAside(workspace, target)
      else if (desktop.kind === 'desktop') await desktop.trash(target.requestedPath)
      else await (await import('trash')).default(target.requestedPath, { glob: false })
    }),
  )
  rpc.method('files.reveal', Place, async (place) => {
    if (workspaces.of(place.cwd).origin)
      throw new BridleError('FS_BAD_PATH', `${place.path} is on another machine, which the file manager cannot show.`)
    return desktop.reveal((await find(place)).target.requestedPath)
  })

  rpc.state(
    'files.version',
    Place,
    async (place) => {
      const { fs, target } = await find(place)
      return (await fs.stat(target))?.version ?? null
    },
    (refresh, place) => follow(refresh, place, dirname),
  )
  rpc.state(
    'files.list',
    Place,
    async (place) => {
      const { fs, target } = await find(place)
      const entries = (await fs.listDir(target)).filter((entry) => entry.name !== '.git')
      const byName = new Intl.Collator(undefined, { numeric: true })
      return entries.sort(
        (a, b) => Number(b.type === 'directory') - Number(a.type === 'directory') || byName.compare(a.name, b.name),
      )
    },
    (refresh, place) => follow(refresh, place, (path) => path),
  )
}

function pathOf(root: string, { inside, targetKey }: FsTarget): string {
  return inside ? relative(root, targetKey).replaceAll('\\', '/') : targetKey
}

/** The system's trash is out of reach on another machine, so Bridle keeps one of its own there. */
async function setAside({ fs, root, bridleHome }: Workspace, target: FsTarget): Promise<void> {
  const folder = await fs.resolve(join(bridleHome, 'trash', randomUUID().slice(0, 8)), { cwd: root })
  await fs.mkdir(folder)
  await fs.rename(target, await fs.resolve(join(folder.targetKey, basename(target.requestedPath)), { cwd: root }))
}
