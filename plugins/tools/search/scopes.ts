import { basename, isAbsolute, sep } from 'node:path'
import picomatch from 'picomatch'
import { type Agent, BridleError, type FsTarget, type Policy } from '#sdk'
import { join, joinAs, relative } from '#sdk/node/paths'
import { resolveFor } from '#sdk/shared/call-target'
import type { Plan } from './patterns.ts'

/** Where a search looks. `show` gives a file's name for the model, or nothing if it is filtered out or denied. */
export interface Scope {
  base: string
  /** It is not the workspace as a whole. */
  isNamed: boolean
  /** For ripgrep. */
  filters: string[]
  /** For ripgrep too, unless it is given a `--type`: it need not open the other files. */
  nameFilters: string[]
  show(this: void, file: string): string | undefined
}

export interface Scopes {
  /** The ways to read the globs, the likeliest first. */
  readings: Scope[][]
  missing: string[]
}

/** Globs are matched here, because ripgrep's own would bring back the files that .gitignore hides. */
export async function scopesOf(path: string | undefined, plan: Plan, policy: Policy, agent: Agent): Promise<Scopes> {
  const { workspace } = agent
  const exists = async (target: FsTarget): Promise<boolean> =>
    ((await workspace.fs.stat(target))?.type ?? 'other') !== 'other'
  const start = await resolveFor(agent, path || '.')
  if (!(await exists(start)))
    throw new BridleError('FS_NOT_FOUND', `There is no file or folder to search at ${start.displayPath}.`)

  const denied = policy.readDenials(workspace)
  const isUnwanted = matcherOf(plan.unwanted)
  /** Places may overlap, and a file belongs to the first that shows it. */
  const owners = new Map<string, FsTarget>()

  /** What a glob may call a file: its name from the path, from the path's parent, and from the workspace. */
  function namesOf(file: string, below: string, shown: string): string[] {
    const fromPath = relative(start.targetKey, file)
    const names = [fromPath, joinAs(file, basename(start.displayPath), fromPath), isAbsolute(shown) ? below : shown]
    return names.filter(Boolean)
  }

  function scopeOf(
    target: FsTarget,
    depth: number,
    globs: string[],
    isWanted: (below: string, names: string[]) => boolean,
  ): Scope {
    return {
      base: target.targetKey,
      isNamed: target.displayPath !== '.',
      filters: depth < Infinity ? [`--max-depth=${depth}`] : [],
      nameFilters: nameFiltersOf(globs),
      show(file) {
        const below = relative(target.targetKey, file)
        const shown = joinAs(file, target.displayPath, below)
        const names = namesOf(file, below, shown)
        if (!isWanted(below || basename(file), names) || names.some(isUnwanted)) return undefined
        if ((owners.get(file) ?? target) !== target) return undefined
        if (denied(file) || denied(join(target.requestedPath, below))) return undefined
        owners.set(file, target)
        return shown
      },
    }
  }

  const scopes: Scope[] = []
  const missing: string[] = []
  for (const { path: place, globs } of plan.places) {
    const target = await resolveFor(agent, place)
    const depth = Math.max(...globs.map((glob) => (glob.includes('**') ? Infinity : glob.split('/').length)))
    if (await exists(target)) scopes.push(scopeOf(target, depth, globs, matcherOf(globs)))
    else missing.push(target.displayPath)
  }
  const isWanted = matcherOf(plan.wanted)
  const mayStartElsewhere = plan.wanted.some((glob) => path || glob.startsWith('/'))
  const fromWorkspace = scopeOf(start, Infinity, plan.wanted, (_, names) => names.some(isWanted))
  return { readings: mayStartElsewhere ? [scopes, [fromWorkspace]] : [scopes], missing }
}

/** Unlike a glob, a type brings back no ignored file. It is used only for names that both dialects read alike. */
function nameFiltersOf(globs: string[]): string[] {
  const names = globs.map((glob) => glob.slice(glob.lastIndexOf('/') + 1))
  const arePlain = names.every(
    (name) => /^([\p{L}\d_.-]|\*(?!\*)|\{[\w.]+(,[\w.]+)+\})+$/u.test(name) && !name.includes('..'),
  )
  return arePlain && names.length > 0 ? [...names.map((name) => `--type-add=wanted:${name}`), '--type=wanted'] : []
}

function matcherOf(globs: string[]): (name: string) => boolean {
  const matches = picomatch(
    globs.map((glob) => glob.replace(/^\/(?=.)/, '')),
    { dot: true },
  )
  return (name) => matches(name.replaceAll(sep, '/'))
}
