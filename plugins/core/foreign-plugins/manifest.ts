// What a file or a package says of itself.
import { isUtf8 } from 'node:buffer'
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, extname, isAbsolute } from 'node:path'
import { z } from 'zod'
import { messageOf, PLUGIN_LISTS, PLUGIN_SWITCHES, type PluginCode, type PluginPermissions, UsageError } from '#sdk'
import { CREDENTIAL_NAME } from '#sdk/credentials'
import { join } from '#sdk/node/paths'
import { readRows, type Row } from './dsh-patch.ts'

export interface Manifest extends Pick<PluginCode, 'name' | 'version' | 'description' | 'root' | 'replaces'> {
  /** The one file that a plugin outside a package may consist of. */
  onlyFile?: string
  rows: Row[]
  main?: string
  exports?: unknown
  /** It was written for dsh. */
  dsh?: boolean
  /** It has a half for dsh's web page. */
  browser?: boolean
  /** It depends on Electron. */
  electron?: boolean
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
        credentials: listOf(z.string().regex(CREDENTIAL_NAME, 'Give the name of a key, such as EXAMPLE_API_KEY')),
        'tools.replace': listOf(z.string().regex(/^[\w-]{1,64}$/, 'Give the name of a tool, such as read')),
        services: listOf(z.string().regex(/^\w{1,60}$/, 'Give the name of a service, such as browser')),
      },
      {
        error: (issue) =>
          issue.code === 'unrecognized_keys'
            ? `There is no permission "${issue.keys[0]}". The permissions are ${[...PLUGIN_SWITCHES, ...PLUGIN_LISTS].join(', ')}`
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
  main: z.string().optional(),
  exports: z.unknown().optional(),
  dependencies: z.unknown().optional(),
  peerDependencies: z.unknown().optional(),
  optionalDependencies: z.unknown().optional(),
  bridle: z.object({ permissions: Permissions.default({}), replaces: z.array(z.string()).default([]) }).optional(),
  dsh: z
    .object({ bundle: z.object({ patch: listOf(z.string()) }).optional(), client: z.unknown().optional() })
    .optional(),
})

function parseJson(file: string): unknown {
  const bytes = readFileSync(file)
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new UsageError(`${file} is not UTF-8 text. Save it with the UTF-8 encoding.`)
  const text = new TextDecoder().decode(bytes)
  try {
    return JSON.parse(text)
  } catch (error) {
    const [, position] = /at position (\d+)/.exec(messageOf(error)) ?? []
    const before = text.slice(0, Number(position))
    const line = position ? `:${before.split('\n').length}` : ''
    const cause = /,\s*[}\]]/.test(text) ? ' JSON allows no comma before } or ].' : ''
    throw new UsageError(`${file}${line} is not valid JSON: ${messageOf(error)}.${cause}`)
  }
}

function readPackage(file: string): z.infer<typeof Package> {
  if (!existsSync(file)) return {}
  const result = Package.safeParse(parseJson(file))
  if (result.success) return result.data
  throw new UsageError(
    result.error.issues.map(({ path, message }) => `${file}: ${path.join('.')}: ${message}`).join('\n'),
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
  const {
    name = basename(real),
    bridle,
    dsh,
    dependencies,
    peerDependencies,
    optionalDependencies,
    ...described
  } = readPackage(join(real, 'package.json'))
  const patch = dsh?.bundle?.patch
  const rows = patch ? readRows(real, patch) : [{ id: name, module: name, config: {} }]
  if (rows.length === 0)
    throw new UsageError(`${name} has no plugin for the host: ${patch?.join(', ')} inserts no row.`)
  return {
    name,
    ...described,
    dsh: Boolean(dsh),
    browser: Boolean(dsh?.client),
    electron: [dependencies, peerDependencies, optionalDependencies].some((named) => 'electron' in Object(named)),
    root: real,
    rows,
    permissions: bridle?.permissions,
    replaces: bridle?.replaces ?? [],
  }
}
