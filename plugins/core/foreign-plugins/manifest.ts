// What a file or a package says of itself.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, extname, isAbsolute, join } from 'node:path'
import { z } from 'zod'
import {
  describeProblem,
  type JsonObject,
  messageOf,
  PLUGIN_LISTS,
  PLUGIN_SWITCHES,
  type PluginCode,
  type PluginPermissions,
  UsageError,
} from '#sdk'
import { isWithin, realLocationOf, YamlFile } from '#sdk/node'

export interface Manifest extends Pick<PluginCode, 'name' | 'version' | 'description' | 'root' | 'replaces'> {
  /** The one file that a plugin outside a package may consist of. */
  onlyFile?: string
  rows: { id: string; module: string; config: JsonObject }[]
  /** Absent if it declares none. */
  permissions?: PluginPermissions
}

const Folder = z
  .string()
  .refine(
    (path) => (isAbsolute(path) || /^(~|\$workspace)([\\/]|$)/.test(path)) && !/(^|[\\/])\.\.([\\/]|$)/.test(path),
    'A folder is absolute, or starts with ~ or $workspace, and has no ".."',
  )
const HostName = z
  .string()
  .regex(
    /^(\*|(\*\.)?[a-z\d_.-]+|\[[\da-f:]+\])(:\d+)?$/i,
    'A host is a name such as api.example.com or *.example.com, without https:// or a path',
  )
const listOf = (item: z.ZodType<string>): z.ZodType<string[] | undefined> =>
  z.preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(item).max(100)).optional()

/** A list may name the switches, and hold objects for the rest. */
function asObject(given: unknown): unknown {
  if (!Array.isArray(given)) return given
  return Object.assign({}, ...given.map((item: unknown) => (typeof item === 'string' ? { [item]: true } : item)))
}

const Permissions = z.preprocess(
  asObject,
  z
    .strictObject(
      {
        ...Object.fromEntries(PLUGIN_SWITCHES.map((name) => [name, z.boolean().optional()])),
        'fs.read': listOf(Folder),
        'fs.write': listOf(Folder),
        net: listOf(HostName),
      },
      {
        error: ({ code }) =>
          code === 'unrecognized_keys'
            ? `The permissions are ${[...PLUGIN_SWITCHES, ...PLUGIN_LISTS].join(', ')}`
            : undefined,
      },
    )
    .transform(
      (all) =>
        Object.fromEntries(
          Object.entries(all).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)),
        ) as PluginPermissions,
    ),
)

const Package = z.object({
  name: z.string().min(1).optional(),
  version: z.string().optional(),
  description: z.string().optional(),
  bridle: z.object({ permissions: Permissions.default({}), replaces: z.array(z.string()).default([]) }).optional(),
  dsh: z.object({ bundle: z.object({ patch: z.string().optional() }).optional() }).optional(),
})

const Row = z.object({
  id: z.string().optional(),
  name: z.string().optional(),
  config: z.record(z.string(), z.json()).nullish(),
  disabled: z.unknown().optional(),
})
const Patch = z.array(z.object({ insert: z.array(Row).optional() }))

function readPackage(file: string): z.infer<typeof Package> {
  if (!existsSync(file)) return {}
  let parsed: unknown
  try {
    parsed = JSON.parse(new TextDecoder().decode(readFileSync(file)))
  } catch (error) {
    throw new UsageError(`${file} is not valid JSON: ${messageOf(error)}`)
  }
  const result = Package.safeParse(parsed)
  if (result.success) return result.data
  throw new UsageError(
    result.error.issues.map(({ path, message }) => `${file}: ${path.join('.')}: ${message}`).join('\n'),
  )
}

/** The rows that a dsh bundle inserts. What it changes in dsh's own rows means nothing here. */
function dshRows(root: string, patch: string): Manifest['rows'] {
  const file = realLocationOf(join(root, patch))
  if (!isWithin(root, file) || !existsSync(file))
    throw new UsageError(`dsh.bundle.patch names ${patch}, which is not in the package.`)
  const checked = new YamlFile(file).check(Patch)
  if (!checked.ok) throw new UsageError(checked.problems.map(describeProblem).join('\n'))
  const rows = checked.value.flatMap(({ insert = [] }) => insert)
  return rows.flatMap(({ id, name, config, disabled }) =>
    name && disabled !== true ? [{ id: id ?? name, module: name, config: config ?? {} }] : [],
  )
}

export function readManifest(path: string): Manifest {
  if (!existsSync(path)) throw new UsageError(`There is no file or folder ${path}.`)
  const real = realpathSync(path)
  if (statSync(real).isFile()) {
    const name = basename(path, extname(path))
    return {
      name,
      root: dirname(real),
      onlyFile: real,
      replaces: [],
      rows: [{ id: name, module: `./${basename(real)}`, config: {} }],
    }
  }
  const { name = basename(real), version, description, bridle, dsh } = readPackage(join(real, 'package.json'))
  const patch = dsh?.bundle?.patch
  const rows = patch ? dshRows(real, patch) : [{ id: name, module: name, config: {} }]
  if (rows.length === 0) throw new UsageError(`${name} has no plugin for the host: ${patch} inserts no row.`)
  return {
    name,
    version,
    description,
    root: real,
    rows,
    permissions: bridle?.permissions,
    replaces: bridle?.replaces ?? [],
  }
}
