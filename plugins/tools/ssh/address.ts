import { UsageError } from '#sdk'

/** Where `ssh` is to connect. `host` can be an alias from the user's configuration. */
export interface Destination {
  user?: string
  host: string
  port?: string
}

/** Narrower than what ssh takes, because it puts these into the commands of its configuration. */
const AUTHORITY = /^(?:(?<user>\w[\w.@-]*)@)?(?<host>\w[\w.-]*|\[[\da-f:.]+\])(?::(?<port>[1-9]\d{0,4}))?$/i
const URL_FORM = /^ssh:\/\/(?<authority>[^/]*)(?<path>.*)$/is
/** As scp reads it: a colon before any slash. One letter before it is a drive. */
const SCP_FORM = /^(?<authority>[^/\\:[]*\[[^/\]]+\]|[^/\\:]{2,}):(?!\/\/)(?<path>.*)$/s

/** Reads `ssh://user@host:port/path` and `user@host:path`. A path that is not absolute starts at the home folder. */
export function recognise(typed: string): { origin: string; path: string } | undefined {
  const url = URL_FORM.exec(typed)?.groups
  const { authority, path = '' } = url ?? SCP_FORM.exec(typed)?.groups ?? {}
  if (authority === undefined) return undefined
  const origin = `ssh://${authority}`
  destinationOf(origin)
  const named = url ? path.replace(/^\/(?=~(\/|$))/, '') : path
  return { origin, path: /^(\/|~(\/|$))/.test(named) ? named : `~/${named}` }
}

export function destinationOf(origin: string): Destination {
  const authority = origin.slice('ssh://'.length)
  const { user, host, port } = AUTHORITY.exec(authority)?.groups ?? {}
  if (host && Number(port ?? 0) < 65_536) return { user, host: host.replaceAll(/[[\]]/g, ''), port }
  throw new UsageError(
    `${JSON.stringify(authority)} is not a host. Write ssh://user@host:port/path or user@host:path. For a local folder with a colon in its name, start with ./`,
  )
}

/** The last arguments of `ssh` before its command. */
export function argumentsFor({ user, host, port }: Destination): string[] {
  return [...(user ? ['-l', user] : []), ...(port ? ['-p', port] : []), '--', host]
}
