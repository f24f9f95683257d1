// The user's servers in other tools' settings, which can be brought over.
import { type Context, isObject, type SetupItem, UsageError } from '#sdk'
import { readConfigFile } from '#sdk/node'
import { join } from '#sdk/node/paths'
import type { Written } from './editing.ts'

function filesOf({ setup: { homes } }: Context): string[] {
  return [
    join(homes.user, '.claude.json'),
    join(homes.claude, '.claude.json'),
    join(homes.codex, 'config.toml'),
    join(homes.cursor, 'mcp.json'),
  ]
}

/** Codex names the variables that hold a server's secrets. */
function inUsualWords(written: unknown): unknown {
  if (!isObject(written)) return written
  const {
    http_headers: fixed,
    env_http_headers: named,
    bearer_token_env_var: token,
    env_vars: passed,
    ...rest
  } = written
  const reference = (name: unknown): string => `\${${String(name)}}`
  const headers = {
    ...Object(fixed),
    ...Object.fromEntries(Object.entries(Object(named)).map(([header, name]) => [header, reference(name)])),
    ...(typeof token === 'string' && { Authorization: `Bearer ${reference(token)}` }),
  }
  const env = Object.fromEntries([passed ?? []].flat().map((name) => [name, reference(name)]))
  return {
    ...(Object.keys(headers).length > 0 && { headers }),
    ...rest,
    ...(passed && { env: { ...env, ...Object(rest.env) } }),
  }
}

/** Claude Code keeps those that were added for one folder apart. */
async function newServersIn(ctx: Context, file: string, own: Written, cwd = ''): Promise<Written> {
  const { mcpServers, mcp_servers: codex, projects } = (await readConfigFile(ctx.fs, file))?.value ?? {}
  const ofFolder = Object(Object(projects)[cwd] ?? Object(projects)[cwd.replaceAll('\\', '/')]).mcpServers
  const all = Object.entries({ ...Object(mcpServers ?? codex), ...Object(ofFolder) })
  return Object.fromEntries(
    all.flatMap(([name, written]) => (Object.hasOwn(own, name) ? [] : [[name, inUsualWords(written)]])),
  )
}

export async function offersOf(ctx: Context, own: Written, cwd?: string): Promise<SetupItem[]> {
  const offers = filesOf(ctx).map(async (file) =>
    Object.keys(await newServersIn(ctx, file, own, cwd)).map((name): SetupItem => ({
      kind: 'mcp-server',
      name,
      file,
      origin: 'personal',
      state: 'offered',
      bring: 'mcp.bring',
    })),
  )
  return (await Promise.all(offers)).flat()
}

/** As if it had been pasted. It stays in the kernel, since it may hold keys. */
export async function textIn(
  ctx: Context,
  { file, cwd }: { file: string; cwd?: string },
  own: Written,
): Promise<string> {
  if (!filesOf(ctx).includes(file)) throw new UsageError(`${file} is not another tool’s file of servers.`)
  return JSON.stringify({ mcpServers: await newServersIn(ctx, file, own, cwd) })
}
