import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import { type BridgeMethods, BridleError, type FsTarget } from '#sdk'
import { isWithin, realLocationOf } from '#sdk/node'
import { type Access, checked, notGranted } from './access.ts'
import { grantedFolders } from './granted.ts'

const MAX_FILE_BYTES = 8 * 1024 * 1024

const Path = z.string().min(1).max(4096)
const Intent = z.union([
  z.object({ kind: z.enum(['create', 'any']) }),
  z.object({ kind: z.literal('replace'), version: z.string() }),
])
const Options = z
  .object({ intent: Intent.optional(), dryRun: z.boolean().optional() })
  .nullable()
  .transform((given) => given ?? {})
const Edit = z.object({ oldString: z.string(), newString: z.string(), replaceAll: z.boolean().optional() })

export function fileMethods(access: Access): BridgeMethods {
  const { fs, policy, workspaces, host } = access.ctx
  const { home } = access.plugin.setup
  const denied = (message: string): BridleError => new BridleError('NOT_GRANTED', message)

  /** Judges a real path. */
  async function permit(kind: 'read' | 'write', path: string, asked: string): Promise<void> {
    // Where the process writes by itself, it could swap a folder for a link between this check and the kernel's act.
    const direct =
      access.plugin.place === 'node' &&
      [home, ...grantedFolders(access, 'write', [])].some((folder) => isWithin(folder, path))
    if (direct) throw denied(`${asked} is open to this plugin's own process. Use node:fs there.`)
    if (isWithin(home, path)) return

    const folder = grantedFolders(access, kind, access.workspaces()).find((each) => isWithin(each, path))
    if (!folder) throw notGranted(`${kind === 'read' ? 'Reading' : 'Writing'} ${asked}`, `fs.${kind}`)
    if (isWithin(host.home, path)) throw denied(`${asked} is one of Bridle's own files.`)
    if (kind === 'write' && /[\\/]\.(git|bridle)([\\/]|$)/i.test(path))
      throw denied(`No plugin may write ${asked}, which can make Git or Bridle run commands.`)
    const root = access.workspaces().find((each) => isWithin(each, path)) ?? folder
    // Writing gives back the old text, so it needs leave to read too.
    const effects = (kind === 'read' ? (['read'] as const) : (['read', 'write'] as const)).map((each) => ({
      kind: each,
      path,
      inside: true,
      requested: asked,
    }))
    const reason = await policy.check({
      name: `plugin ${access.id}`,
      effects,
      agent: { workspace: workspaces.of(root) },
    })
    if (reason) throw denied(reason)
  }

  async function target(kind: 'read' | 'write', path: string, cwd = home): Promise<FsTarget> {
    const found = await fs.resolve(path, { cwd })
    await permit(kind, found.targetKey, found.requestedPath)
    return found
  }

  /** An entry itself, not what it links to. A folder must be empty, as what is in it has not been judged. */
  async function entry(path: string): Promise<FsTarget> {
    const found = await fs.resolve(path, { cwd: home })
    const own = join(realLocationOf(dirname(found.requestedPath)), basename(found.requestedPath))
    await permit('write', own, found.requestedPath)
    const itself = { ...found, targetKey: own, requestedPath: own }
    if ((await fs.inspect(itself))?.type === 'directory' && (await fs.listDir(itself)).length > 0)
      throw denied(`${path} is a folder with files in it. Handle them one by one.`)
    return itself
  }

  async function small(file: FsTarget): Promise<FsTarget> {
    if (((await fs.stat(file))?.size ?? 0) <= MAX_FILE_BYTES) return file
    throw new BridleError(
      'TOO_LARGE',
      `${file.displayPath} is over the ${MAX_FILE_BYTES / 2 ** 20} MiB that a plugin may read.`,
    )
  }

  return {
    'fs.resolve': checked([Path, Path.nullable()], (path, cwd) => target('read', path, cwd ?? undefined)),
    'fs.stat': checked([Path], async (path) => fs.stat(await target('read', path))),
    'fs.listDir': checked([Path], async (path) => fs.listDir(await target('read', path))),
    'fs.readText': checked([Path], async (path) => fs.readText(await small(await target('read', path)))),
    'fs.readBytes': checked([Path, z.number().nullable()], async (path, most) =>
      fs.readBytes(await small(await target('read', path)), undefined, most ?? undefined),
    ),
    'fs.writeText': checked([Path, z.string(), Options], async (path, text, options) =>
      fs.writeText(await small(await target('write', path)), text, options),
    ),
    'fs.editText': checked([Path, Edit, Options], async (path, edit, options) =>
      fs.editText(await small(await target('write', path)), edit, options),
    ),
    'fs.writeBytes': checked([Path, z.instanceof(Uint8Array)], async (path, bytes) =>
      fs.writeBytes(await target('write', path), bytes),
    ),
    'fs.mkdir': checked([Path], async (path) => fs.mkdir(await target('write', path))),
    'fs.remove': checked([Path], async (path) => fs.remove(await entry(path))),
    'fs.rename': checked([Path, Path], async (from, to) => fs.rename(await entry(from), await entry(to))),
  }
}
