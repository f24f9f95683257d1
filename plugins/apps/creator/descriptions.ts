// The running system, in words for the model.
import { type Context, type PluginLogLine, UsageError } from '#sdk'
import { permissionKeys } from '#sdk/shared'
import { pathsIn } from './draft-files.ts'
import { Draft } from './draft.ts'

const MAX_TEXT_CHARS = 4000
const LOG_LINES = 30

export function cut(text: string, most: number = MAX_TEXT_CHARS): string {
  return text.length > most ? `${text.slice(0, most)}\n[${text.length - most} more characters were cut]` : text
}

export function listed(items: string[]): string {
  return items.join(', ') || 'none'
}

export function stateOf({ state, detail }: { state: string; detail?: string }): string {
  return detail ? `${state} (${detail})` : state
}

export function tailOf(log: readonly PluginLogLine[]): string {
  const lines = log.slice(-LOG_LINES).map(({ level, text }) => `${level}: ${text}`)
  return lines.join('\n').slice(-MAX_TEXT_CHARS)
}

export function registrationsOf({ inspector }: Context, id: string): string[] {
  const own = inspector.snapshot().contributions.filter(({ plugin }) => plugin === id)
  return own.map(({ kind, name }) => (name ? `${kind} ${name}` : kind))
}

export function describeSystem(ctx: Context, part?: 'plugins' | 'services' | 'events'): string[] {
  const { plugins, services, events, contributions } = ctx.inspector.snapshot()
  if (part === 'plugins') return plugins.map((plugin) => `${plugin.id}: ${stateOf(plugin)}, in the ${plugin.place}`)
  if (part === 'services') return services.map(({ name, provider }) => `${name}: provided by ${provider}`)
  if (part === 'events') return events.map(({ name, listeners }) => `${name}: ${listeners.join(', then ')}`)

  const installed = ctx.installedPlugins
    .list()
    .map(({ id, status, description = '' }) => `- ${id}: ${stateOf(status)}. ${description.slice(0, 200)}`.trim())
  const names = (kind: string): string =>
    listed([...new Set(contributions.flatMap((each) => (each.kind === kind && each.name) || []))])
  return [
    `Bridle ${ctx.host.version}${ctx.installedPlugins.safeMode() ? ', in safe mode: no plugin can be tried or loaded' : ''}`,
    `Installed plugins:${installed.length === 0 ? ' none' : ''}`,
    ...installed,
    `Drafts that are not installed: ${listed(Draft.pendingIds(ctx))}`,
    `Tools: ${names('tool')}`,
    `Commands: ${names('command')}`,
    `Skills: ${names('skill')}`,
  ]
}

/** Its options are left out, and so is the log of a plugin from elsewhere: either may hold a secret. */
export function describePlugin(ctx: Context, id: string): string[] {
  const registers = `Registers: ${listed(registrationsOf(ctx, id))}`
  const row = ctx.host.plugins().find((each) => each.id === id)
  if (row) return [`${id} is part of Bridle's profile, and cannot be changed here: ${stateOf(row)}`, registers]

  const { installed, source, pending, madeHere } = new Draft(ctx, id)
  if (!source) throw new UsageError(`There is no plugin or draft "${id}". Call plugin_inspect without one for a list.`)
  const files = `Files of ${pending ? 'its draft, which is not installed' : 'the version in use'}: ${cut(listed(pathsIn(source)))}`
  if (!installed) return [files]
  const versions = installed.versions.map(({ number, version, current }) =>
    [number, version && `(${version})`, current && 'in use'].filter(Boolean).join(' '),
  )
  const log = madeHere && tailOf(ctx.installedPlugins.logOf(id))
  return [
    `${id}: ${stateOf(installed.status)}, in the ${installed.place}, ${madeHere ? 'made here' : `from ${installed.source}`}`,
    `Permissions: ${listed(permissionKeys(installed.grants))}. Revoked: ${listed(installed.revoked)}`,
    registers,
    `Versions: ${listed(versions)}`,
    files,
    ...(log ? ['Log:', log] : []),
  ]
}
