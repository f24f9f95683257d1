// Names the settings of other tools that nothing in Bridle reads, so that nobody takes them to be in force.
import { CLAUDE_SETTINGS, type Context, type FileSystem, isObject, type SetupItem } from '#sdk'
import { type ConfigFile, pathsOf, readConfigFile } from '#sdk/node'
import { join } from '#sdk/node/paths'

export const name = 'unread-settings'
export const inject = ['setup', 'fs']

const MAX_NAMES = 30
/** Other plugins list these. */
const LISTED = /^(\$schema|hooks|disableAllHooks|permissions\.(allow|ask|deny))$/

const REASONS: [RegExp, string][] = [
  [/^(env|shell_environment_policy)$/, 'These variables are not set for commands.'],
  [/^statusLine$/, 'Bridle has a status bar of its own, and does not run this command.'],
  [/^(model|model_providers?|apiKeyHelper)$/, 'Choose the model and its key under Settings → Models.'],
  [/^(sandbox|sandbox_\w+|approval_policy|permissions\.\w+)$/, 'Bridle’s own mode, rules and sandbox apply instead.'],
  [/^(enabledPlugins|extraKnownMarketplaces)$/, 'These are not installed for you. Add them under Plugins.'],
  [/McpServers$|McpjsonServers$/, 'A project’s MCP server starts only when you trust it here.'],
]

function itemsOf({ path: file, value }: ConfigFile, origin: SetupItem['origin']): SetupItem[] {
  const { permissions, mcp_servers: servers, ...others } = value
  const keys = [
    ...Object.keys(others),
    ...Object.keys(isObject(permissions) ? permissions : {}).map((key) => `permissions.${key}`),
    // The user's own are offered.
    ...(servers && origin === 'project' ? ['mcp_servers'] : []),
  ].filter((key) => !LISTED.test(key))
  const reasonFor = (key: string): string =>
    REASONS.find(([pattern]) => pattern.test(key))?.[1] ?? 'Bridle does not read these settings.'
  const byReason = new Map<string, string[]>()
  for (const key of keys)
    byReason.set(reasonFor(key), [...(byReason.get(reasonFor(key)) ?? []), key].slice(0, MAX_NAMES + 1))
  return [...byReason].map(([reason, names]) => ({
    kind: 'setting',
    name: names.fill('…', MAX_NAMES).join(', '),
    file,
    origin,
    state: 'passed-over',
    reason,
  }))
}

async function unreadIn(fs: FileSystem, paths: string[], origin: SetupItem['origin']): Promise<SetupItem[]> {
  const files = await Promise.all(paths.map((path) => readConfigFile(fs, path)))
  return files.flatMap((file) => (file ? itemsOf(file, origin) : []))
}

export function apply(ctx: Context): void {
  const { setup, fs } = ctx
  ctx.on('setup/list', async (workspace, add, isThorough) => {
    if (!isThorough) return
    const own = [join(setup.homes.claude, 'settings.json'), join(setup.homes.codex, 'config.toml')]
    add(...(await unreadIn(fs, own, 'personal')))
    if (!workspace) return
    const places = [...CLAUDE_SETTINGS.map((file) => `.claude/${file}`), '.codex/config.toml']
    const paths = (await setup.projectFolders(workspace))
      .flatMap((folder) => places.map((place) => pathsOf(workspace).join(folder, place)))
      .filter((path) => workspace.origin || !own.includes(path))
    add(...(await unreadIn(workspace.fs, paths, 'project')))
  })
}
