import { UsageError } from '#sdk'

/** Where a package comes from, as npm lets one write it. */
export type PackageSpec =
  /** `wanted` is a version, a range or a tag. */
  | { kind: 'npm'; name: string; wanted: string }
  | { kind: 'git'; url: string; ref: string }
  | { kind: 'tarball'; url: string; sha256?: string }

const NAME = /^(@[a-z\d][\w.~-]*\/[\w~-][\w.~-]*|[a-z\d][\w.~-]*)$/i
const FORGES: Record<string, string> = { github: 'github.com', gitlab: 'gitlab.com', bitbucket: 'bitbucket.org' }
const GIT_URL = [
  /^(git|ssh|git\+(https?|ssh|file)):\/\//,
  /^\w[\w.-]*@[\w.-]+:/,
  /^(https?|file):\/\/.*\.git\/?$/,
  /^https:\/\/(github\.com|gitlab\.com|gitee\.com|codeberg\.org|bitbucket\.org)\/[^/]+\/[^/]+\/?$/,
]

/** Nothing if it is neither a URL nor an npm name. */
export function parseSource(text: string): PackageSpec | undefined {
  const [, name = '', wanted] = /^(?:npm:)?(@?[^@]+)(?:@([^:/]*))?$/.exec(text) ?? []
  if (NAME.test(name)) return { kind: 'npm', name, wanted: wanted || 'latest' }

  const [, address = '', ref] = /^([^#]*)(?:#(.*))?$/s.exec(text)!
  const [, forge, repository] = /^(github|gitlab|bitbucket):(.+?)(?:\.git)?$/.exec(address) ?? []
  if (forge) return { kind: 'git', url: `https://${FORGES[forge]}/${repository}.git`, ref: ref || 'HEAD' }
  if (GIT_URL.some((form) => form.test(address))) {
    // npm also writes `git+ssh://git@host:path`, which git knows without the scheme.
    const url = address.replace(/^git\+/, '').replace(/^ssh:\/\/(?=[^/]*:(?!\d+\/))/, '')
    return { kind: 'git', url, ref: ref || 'HEAD' }
  }
  return /^https?:\/\//.test(text) ? { kind: 'tarball', url: text } : undefined
}

/** One entry of a package.json's `dependencies`. */
export function parseDependency(name: string, value: string): PackageSpec {
  if (!NAME.test(name)) throw new UsageError('That is not the name of an npm package.')
  if (!/[:/\\]|^\./.test(value)) return { kind: 'npm', name, wanted: value.trim() || '*' }
  const spec = parseSource(/^\w[\w-]*\/[\w.-]+(#|$)/.test(value) ? `github:${value}` : value)
  if (!spec) throw new UsageError(`"${value}" is a path or a workspace. Publish that package, or copy it in.`)
  return spec
}
