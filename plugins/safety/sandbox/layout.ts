import { basename, dirname, sep } from 'node:path/posix'
import { BridleError, type Confinement, type PathAccess } from '#sdk'
import { isWithin } from '#sdk/node'
import { disk, realLocationOf } from './disk.ts'
import { gitControlsIn, gitStoreOutside, linkedStoreOf, worktreeLinksAmong } from './git-controls.ts'
import { secretsOf, startupFilesOf, SYSTEM_FOLDERS } from './known-places.ts'
import { type Link, linksOnTheWayTo } from './links.ts'

/** It holds for all that lies under the path, until a later rule says otherwise. */
export interface PathRule {
  path: string
  access: PathAccess
  /** What is shown at the path, in place of what is really there. */
  source?: string
}

export interface Layout {
  /** Outer folders first. */
  rules: PathRule[]
  /** Links that are out of sight themselves, and lead to what is not. */
  links: Link[]
  /** What the process may not make or replace, although it can write the folder around it. */
  watched: string[]
  /** The configs of the repositories that it can commit to. */
  gitConfigs: string[]
  /** The locked controls that the policy says nothing of. Those that are folders hold hooks. */
  hookFolders: string[]
  /** Those of all the repositories that were found, locked or not. */
  gitControls: string[]
  /** Those that the user has let it change. */
  liftedControls: string[]
}

export interface Places {
  bridleHome: string
  userHome: string
  /** `own` is the sandbox's. `shown` is the user's, and gives way to what is hidden. */
  toolkit?: Record<'own' | 'shown', PathRule[]>
}

const MAX_RULES = 1000

export function layoutOf(confinement: Confinement, places: Places): Layout {
  return confinement.level === 'strict' ? strictLayoutOf(confinement, places) : looseLayoutOf(confinement)
}

function looseLayoutOf({ writable, readable, readOnly, hidden, temp, background }: Confinement): Layout {
  const openings = real([...rulesFor('read', readable), ...rulesFor('write', [...writable, temp])])
  const rules = combine('write', openings, real([...rulesFor('read', readOnly), ...rulesFor('none', hidden)]))
  return {
    rules,
    links: [],
    watched: insideWritable(rules, background ? [] : readOnly),
    gitConfigs: [],
    hookFolders: [],
    gitControls: [],
    liftedControls: [],
  }
}

function strictLayoutOf(confinement: Confinement, { bridleHome, userHome, toolkit }: Places): Layout {
  const { writable, readable, readOnly, hidden, temp, background } = confinement
  const stores = writable.flatMap(gitStoreOutside)
  const allControls = [...writable, ...stores].flatMap(gitControlsIn)
  const controls = allControls.filter((control) => !isLifted(control, writable))
  // A lock on one file goes when the user's own Git replaces that file, as it will in the hours that a job may run.
  const lockedStores = background ? controls.filter((path) => basename(path) === 'config').map(dirname) : []
  const secrets = real(rulesFor('none', secretsOf(userHome))).filter(
    ({ path }) => ![...readable, ...writable].includes(path),
  )
  const concealed = [...real(rulesFor('none', [...hidden, bridleHome])), ...secrets]
  const onlyReadable = [...new Set(readable)].filter((path) => !writable.includes(path))

  const offered = [...rulesFor('read', SYSTEM_FOLDERS), ...(toolkit?.shown ?? [])]
  const named = [
    ...rulesFor('read', [
      ...onlyReadable,
      ...onlyReadable.flatMap(gitStoreOutside),
      ...worktreeLinksAmong(allControls),
    ]),
    ...rulesFor('write', [...writable, ...stores, temp]),
    ...(toolkit?.own ?? []),
  ]
  const shown = real(offered).filter(({ path }) => !concealed.some((rule) => isWithin(rule.path, path)))
  const rules = combine(
    'none',
    [...shown.filter(({ access }) => access !== 'none'), ...real(named)],
    [
      ...real(rulesFor('read', [...readOnly, ...lockedStores, ...controls, ...startupFilesOf(userHome)])),
      ...shown.filter(({ access }) => access === 'none'),
      ...concealed,
    ],
  )

  const direct = new Set([...shown, ...rules].map(({ path }) => path))
  const ways = [userHome, ...[...offered, ...named].map(({ path }) => path)]
    .filter((path) => !direct.has(path) && disk.exists(path))
    .flatMap((path) => linksOnTheWayTo(path))
  const configs = insideWritable(rules, controls).filter(
    (path) => /^config(\.worktree)?$/.test(basename(path)) && isPlainFile(path),
  )
  return {
    rules,
    links: [...new Map(ways.map((link) => [link.path, link])).values()].filter(
      ({ path }) => !rules.slice(1).some((rule) => isWithin(rule.path, path)),
    ),
    // Over the hours that a job may run, a new `.bridle` is more likely the user's work than the job's.
    watched: insideWritable(rules, [...controls, ...(background ? [] : readOnly)]),
    gitConfigs: [...new Set(configs)].filter((path) => ![...readOnly, ...hidden].includes(path)),
    hookFolders: [...new Set(insideWritable(rules, controls))].filter(
      (path) =>
        accessAt(rules, path) === 'read' &&
        ![...readOnly, ...hidden].some((denied) => isWithin(denied, path) || isWithin(path, denied)),
    ),
    gitControls: allControls,
    liftedControls: allControls.filter((control) => !controls.includes(control)),
  }
}

/** By naming the control itself, or a part of Git's files that could be written already but for the controls in it. */
function isLifted(control: string, writable: string[]): boolean {
  const store = (basename(control) === '.git' && linkedStoreOf(dirname(control))) || control
  return writable.some((path) => {
    const isInner = /\/\.git(\/|$)/.test(path) && writable.some((outer) => outer !== path && isWithin(outer, path))
    return isWithin(control, path) || (isInner && (isWithin(path, control) || isWithin(path, store)))
  })
}

/** An opening only ever gives, and a limit only ever takes. At one path, the limit wins. */
function combine(elsewhere: PathAccess, openings: PathRule[], limits: PathRule[]): PathRule[] {
  const rules: PathRule[] = [{ path: sep, access: elsewhere }]
  for (const rule of [...openings, ...limits].toSorted((a, b) => a.path.length - b.path.length)) {
    const around = accessAt(rules, rule.path)
    const narrows = around === 'write' || (around === 'read' && rule.access === 'none')
    // A folder of its own inside a writable one would only make renames between the two fail.
    const opens = around === 'none' || (rule.access === 'write' && (around === 'read' || elsewhere === 'write'))
    if (rule.source !== undefined || (openings.includes(rule) ? opens : narrows)) rules.push(rule)
    if (rules.length > MAX_RULES) {
      throw new BridleError(
        'SANDBOX_LIMIT',
        `The sandbox can protect ${MAX_RULES} paths, and more are denied here. In policy.yaml, deny their folders instead.`,
      )
    }
  }
  return rules
}

function rulesFor(access: PathAccess, paths: string[]): PathRule[] {
  return paths.map((path) => ({ path, access }))
}

function real(rules: PathRule[]): PathRule[] {
  return rules
    .filter(({ path, source = path }) => disk.exists(source))
    .map((rule) => ({ ...rule, path: realLocationOf(rule.path) }))
}

function insideWritable(rules: PathRule[], paths: string[]): string[] {
  return paths.filter((path) => accessAt(rules, dirname(path)) === 'write')
}

function isPlainFile(path: string): boolean {
  return disk.lstat(path)?.isFile() === true
}

export function accessAt(rules: PathRule[], path: string): PathAccess {
  return rules.findLast((rule) => isWithin(rule.path, path))?.access ?? 'none'
}

/** The folders whose renaming would carry a protected path away from its rule. */
export function foldersToPin(rules: PathRule[]): string[] {
  const pins = new Set<string>()
  for (const [index, { path, access }] of rules.entries()) {
    const around = rules.slice(1, index).findLast((rule) => isWithin(rule.path, path))
    if (access === 'write' || around?.access !== 'write') continue
    for (let folder = dirname(path); folder.length > around.path.length; folder = dirname(folder)) pins.add(folder)
  }
  return [...pins].toSorted((a, b) => b.length - a.length)
}
