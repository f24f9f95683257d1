// A guest's `ctx.fs`.
import { basename, dirname } from 'node:path'
import { z } from 'zod'
import type { BridgeMethods, FsTarget } from '#sdk'
import { realLocationOf } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { type Access, checked, parse } from './access.ts'
import { checkSize, denied, FileAccess, type FileUse } from './file-access.ts'
import { Claim } from './invocations.ts'

export const Path = z.string().min(1).max(4096)
const Intent = z.union([
  z.object({ kind: z.enum(['create', 'any']) }),
  z.object({ kind: z.literal('replace'), version: z.string() }),
])
const Options = z
  .object({ intent: Intent.optional(), dryRun: z.boolean().optional() })
  .nullable()
  .transform((given) => given ?? {})
const Edit = z.object({ oldString: z.string(), newString: z.string(), replaceAll: z.boolean().optional() })

function methodsFor(access: Access, files: FileAccess): BridgeMethods {
  const { fs } = access.ctx
  const { home } = access.plugin.setup

  async function target(use: FileUse, path: string, cwd = home): Promise<FsTarget> {
    const found = await fs.resolve(path, { cwd })
    await files.permit(use, found.targetKey, found.requestedPath)
    return found
  }

  /** An entry itself, not what it links to. A folder must be empty, as what is in it has not been judged. */
  async function entry(path: string): Promise<FsTarget> {
    const found = await fs.resolve(path, { cwd: home })
    const own = join(realLocationOf(dirname(found.requestedPath)), basename(found.requestedPath))
    await files.permit('write', own, found.requestedPath)
    const itself = { ...found, targetKey: own, requestedPath: own }
    if ((await fs.inspect(itself))?.type === 'directory' && (await fs.listDir(itself)).length > 0)
      throw denied(`${path} is a folder with files in it. Handle them one by one.`)
    return itself
  }

  async function onContent<Value>(
    use: FileUse,
    path: string,
    work: (file: FsTarget) => Promise<Value>,
  ): Promise<Value> {
    const file = await target(use, path)
    checkSize((await fs.stat(file))?.size ?? 0, file.displayPath)
    const value = await (use === 'write' ? files.change(file.targetKey, () => work(file)) : work(file))
    await files.observe(file.targetKey)
    return value
  }

  /** In dsh, a relative path starts in the workspace. */
  function start(): string {
    const [only, ...others] = new Set(access.plugin.setup.rows.some(({ dsh }) => dsh) ? files.workspaces() : [])
    return only && others.length === 0 ? only : home
  }

  return {
    resolve: checked([Path, Path.nullable()], (path, cwd) => target('look', path, cwd ?? start())),
    stat: checked([Path], async (path) => fs.stat(await target('look', path))),
    listDir: checked([Path], async (path) => fs.listDir(await target('look', path))),
    readText: checked([Path], (path) => onContent('read', path, (file) => fs.readText(file))),
    readBytes: checked([Path, z.number().nullable()], (path, most) =>
      onContent('read', path, (file) => fs.readBytes(file, undefined, most ?? undefined)),
    ),
    writeText: checked([Path, z.string(), Options], (path, text, options) =>
      onContent('write', path, (file) => fs.writeText(file, text, options)),
    ),
    editText: checked([Path, Edit, Options], (path, edit, options) =>
      onContent('write', path, (file) => fs.editText(file, edit, options)),
    ),
    writeBytes: checked([Path, z.instanceof(Uint8Array)], async (path, bytes) => {
      const file = await target('write', path)
      return files.change(file.targetKey, () => fs.writeBytes(file, bytes))
    }),
    mkdir: checked([Path], async (path) => {
      const folder = await target('write', path)
      return files.change(folder.targetKey, () => fs.mkdir(folder))
    }),
    remove: checked([Path], async (path) => {
      const found = await entry(path)
      return files.change(found.targetKey, () => fs.remove(found))
    }),
    rename: checked([Path, Path], async (from, to) => {
      const [source, destination] = [await entry(from), await entry(to)]
      return files.change(source.targetKey, () => fs.rename(source, destination), destination.targetKey)
    }),
  }
}

/** Each of the methods, with the guest's claim as its first argument. */
export function claimedMethods(
  prefix: string,
  access: Access,
  methodsOf: (files: FileAccess) => BridgeMethods,
): BridgeMethods {
  return Object.fromEntries(
    Object.keys(methodsOf(new FileAccess(access, null))).map((name) => [
      `${prefix}.${name}`,
      (claim: unknown, ...args: never[]) =>
        methodsOf(new FileAccess(access, parse(Claim, claim ?? null)))[name]!(...args),
    ]),
  )
}

export function fileMethods(access: Access): BridgeMethods {
  return claimedMethods('fs', access, (files) => methodsFor(access, files))
}
