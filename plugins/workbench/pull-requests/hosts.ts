// The web pages of a remote.

export const HOST_KINDS = ['GitHub', 'GitLab', 'Gitee', 'Bitbucket', 'Gitea'] as const
export type HostKind = (typeof HOST_KINDS)[number]

/** It never holds a user or a password. */
export interface Project {
  /** Such as `https://github.com`. */
  origin: string
  /** Such as `owner/name`. */
  path: string
}

export interface Comparison {
  project: Project
  /** The project that this one was forked from, which then gets the request. */
  parent?: Project
  branch: string
  base: string
}

const PUBLIC: Record<string, HostKind | undefined> = {
  'github.com': 'GitHub',
  'gitlab.com': 'GitLab',
  'gitee.com': 'Gitee',
  'bitbucket.org': 'Bitbucket',
  'codeberg.org': 'Gitea',
}

/** The hosts that take SSH on port 443 have a name for that. */
const webHostOf = (host: string): string =>
  host.toLowerCase().replace(/^(alt)?ssh\.(?=(github\.com|gitlab\.com|bitbucket\.org)$)/, '')

export function isPublicHost(host: string): boolean {
  return Object.hasOwn(PUBLIC, webHostOf(host))
}

/** Nothing for a folder. `sshHost` may be an alias in the user's SSH settings. */
export function parseRemote(address: string): (Project & { sshHost?: string }) | undefined {
  const tidy = (path: string): string => path.replace(/^\/+/, '').replace(/(\.git)?\/*$/, '')
  const [, scheme, host, port = '', path] =
    /^(https?|git|(?:git\+)?ssh):\/\/(?:[^/]*@)?([\w.-]+|\[[\da-f:]+\])(:\d+)?\/([^?#]+)/i.exec(address) ??
    // One letter before the colon is a drive of Windows.
    /^()(?:[^/\\]*@)?([\w.-]{2,})():(?!\/\/)([^?#]+)$/.exec(address) ??
    []
  if (!host || !path || !tidy(path)) return undefined
  if (/^http/i.test(scheme!)) return { origin: `${scheme}://${host}${port}`.toLowerCase(), path: tidy(path) }
  return { origin: `https://${webHostOf(host)}`, path: tidy(path), sshHost: host }
}

/** A company's own server is only known by a telling name. */
export function kindOf({ origin }: Project): HostKind | undefined {
  const host = new URL(origin).hostname
  if (isPublicHost(host)) return PUBLIC[host]
  if (host.includes('forgejo')) return 'Gitea'
  return HOST_KINDS.find((kind) => host.includes(kind.toLowerCase()))
}

/** The branch as the project that gets the request knows it. */
export function headOf({ project, parent, branch }: Comparison): string {
  return parent ? `${project.path.split('/').at(-2)}:${branch}` : branch
}

export function comparePage(kind: HostKind, comparison: Comparison): string {
  const { project, parent = project, branch, base } = comparison
  const query = (values: Record<string, string>): string => new URLSearchParams(values).toString()
  const own = `${project.origin}/${project.path}`
  // These two start from the fork, and find its parent themselves.
  if (kind === 'GitLab')
    return `${own}/-/merge_requests/new?${query({ 'merge_request[source_branch]': branch, 'merge_request[target_branch]': base })}`
  if (kind === 'Bitbucket') return `${own}/pull-requests/new?${query({ source: branch, dest: base })}`
  const range = encodeURIComponent(`${base}...${headOf(comparison)}`)
    .replaceAll('%2F', '/')
    .replaceAll('%3A', ':')
  return `${parent.origin}/${parent.path}/compare/${range}${kind === 'GitHub' ? '?expand=1' : ''}`
}
