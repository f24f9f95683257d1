import { basename, isAbsolute } from 'node:path'
import picomatch from 'picomatch'
import type { Workspace } from '#sdk'
import { join, relative, resolve, separatorIn } from '#sdk/node/paths'

/** What a pattern is read against. */
export type Site = Pick<Workspace, 'root' | 'userHome' | 'realPathOf'>

/** A test of an absolute path. A folder that passes covers all that is in it. */
export type PathTest = (path: string) => boolean

const GLOB = /[*?[{]/
const IGNORES_CASE = process.platform === 'darwin' || process.platform === 'win32'

/** A pattern as a fixed folder and the segments that follow it. With `anywhere`, they may start at any depth. */
interface Anchored {
  base: string
  rest: string[]
  anywhere: boolean
}

/** Where to look for what a pattern matches. */
interface Scope {
  /** A path that it names outright, which may not exist. */
  fixed?: string
  /** `mayEnd` is a quick test of a path's last name alone. */
  search?: { base: string; depth: number; mayEnd: PathTest }
}

/** A bare name, or a pattern that starts with `**`, matches anywhere. Any other starts at the workspace, `~` or `/`. */
function anchor(pattern: string, { root, userHome }: Site): Anchored {
  const segments = pattern
    .normalize()
    .replaceAll('\\', '/')
    .replace(/(?<=.)\/+$/, '')
    .split('/')
  const [first = ''] = segments
  const atHome = /^(~|\$HOME)$/.test(first)
  if (first === '**' || (segments.length === 1 && !atHome && !/^\.\.?$/.test(first))) {
    return { base: root, rest: segments.slice(first === '**' ? 1 : 0), anywhere: true }
  }
  const firstGlob = segments.findIndex((segment) => GLOB.test(segment))
  const fixed = firstGlob < 0 ? segments : segments.slice(0, firstGlob)
  const base = atHome ? join(userHome, ...fixed.slice(1)) : resolve(root, fixed.map((name) => `${name}/`).join(''))
  const rest = segments.slice(fixed.length)
  return { base, rest: rest.join('/') === '**' ? [] : rest, anywhere: false }
}

export function pathPattern(pattern: string, site: Site): PathTest {
  const { base, rest, anywhere } = anchor(pattern, site)
  if (anywhere) {
    const matches = globTest(['**', ...rest])
    // The names of the folders above the workspace are not what such a rule is about.
    const named: PathTest = (path) => matches(pathBelow(site.root, path) ?? path)
    const atRoot = pathPattern(`./${rest.join('/')}`, site)
    return (path) => named(path) || atRoot(path)
  }
  if (rest.length === 0) return within(base, site)
  const matches = globTest(rest)
  const bases = [base, site.realPathOf(base)]
  return (path) => bases.some((folder) => matches(pathBelow(folder, path) ?? ''))
}

export function scopeOf(pattern: string, site: Site): Scope {
  const { base, rest, anywhere } = anchor(pattern, site)
  if (rest.length === 0) return { fixed: base }
  const glob = rest.join('/')
  // Braces can hold a slash, and then the segments say nothing of names or depth.
  const uneven = /\{[^}]*\//.test(glob)
  const last = uneven || rest.at(-1) === '**' ? undefined : globTest(rest.slice(-1))
  const depth = anywhere || uneven || glob.includes('**') ? Infinity : rest.length
  return {
    fixed: GLOB.test(glob) ? undefined : join(base, glob),
    search: { base, depth, mayEnd: (path) => last?.(basename(path)) ?? true },
  }
}

/** The file or folder itself, by this name or by its real one. */
export function within(base: string, site: Site): PathTest {
  const bases = [base, site.realPathOf(base)]
  return (path) => bases.some((folder) => pathBelow(folder, path) !== undefined)
}

function pathBelow(folder: string, path: string): string | undefined {
  const fold = (text: string): string => (IGNORES_CASE ? text.toLowerCase() : text).normalize()
  const below = relative(fold(folder), fold(path))
  return below.split(separatorIn(folder))[0] === '..' || isAbsolute(below) ? undefined : below
}

function globTest(segments: string[]): (path: string) => boolean {
  // Parentheses are common in the names of folders, and picomatch would read them as a group.
  const glob = segments.join('/').replaceAll(/[()]/g, '\\$&')
  const matches = picomatch(glob, { dot: true, nocase: IGNORES_CASE })
  return (path) => {
    const names = path
      .normalize()
      .replaceAll(/[\n\r\u2028\u2029]/g, '_')
      .split(process.platform === 'win32' ? /[\\/]/ : '/')
      .filter(Boolean)
    return names.some((_, index) => matches(names.slice(0, index + 1).join('/')))
  }
}
