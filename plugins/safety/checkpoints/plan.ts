// What a revert would do, given the files as they are now. It changes none of them.
import { createHash } from 'node:crypto'
import type { Agent, Conflict, Displaced, FileState, RevertOutcome, RevertRequest } from '#sdk'
import { isWithin } from '#sdk/node'
import { resolve } from '#sdk/node/paths'
import { pruned } from './blobs.ts'
import { byDepth } from './by-depth.ts'
import { judgedByContent, markDatabases, obstacleTo } from './databases.ts'
import type { Disk, Open } from './disk.ts'
import { type Step, stepsOf } from './ledger.ts'
import { hasOtherRefs, refsAmong, rescueRefs } from './refs.ts'
import { blobOf, isDatabaseIndex, isGitObject, same, unitOf } from './states.ts'
import { mergeStashes } from './stash.ts'

export interface Move {
  path: string
  absolute: string
  repository?: string
  database?: string
  current?: FileState
  target?: FileState
  displaced?: Displaced
  /** It takes back only the changes from this one on. */
  from?: number
  /** It undoes none of the logged changes as a whole. */
  isExtra?: true
}

export type Plan = Pick<RevertOutcome, 'conflicts' | 'failures'> & { moves: Move[] }

export type Found = Step & { absolute: string; current?: FileState }

const NO_COPY = 'Its copy is gone: backups leave out ignored files, secrets and Git’s own files.'

export function planRevert(disk: Disk, agent: Agent, request: RevertRequest): Promise<Plan> {
  return disk.opening((open) => draw(disk, agent, request, open))
}

async function draw(disk: Disk, agent: Agent, request: RevertRequest, open: Open): Promise<Plan> {
  const plan: Plan = { moves: [], conflicts: [], failures: [] }
  const overwrite = new Map(request.overwrite?.map(({ path, current }) => [path, current]))
  const kept = new Set(request.keep)
  const steps = (await markDatabases(disk, stepsOf(agent.session, request))).sort((a, b) => (a.path < b.path ? -1 : 1))
  const isLost = ({ target, recent }: Step): boolean =>
    [target, recent?.target].map(blobOf).some((blob) => blob && !disk.blobs.has(blob))
  const restoring = steps.filter(({ target }) => blobOf(target))
  if (restoring.length > 0 && restoring.every(isLost)) throw pruned()

  const wanted = steps.filter((step) => !kept.has(unitOf(step)) && !(step.output && kept.has(step.output)))
  const present = await lookAt(disk, wanted, open)
  // The files of a repository or a database mean something only together, so they are reverted together or not at all.
  for (const [path, group] of Map.groupBy(wanted, unitOf)) {
    const seen = group.map((step) => (isLost(step) ? NO_COPY : present.get(step.path)!))
    const message = seen.find((each) => typeof each === 'string')
    if (message) {
      plan.failures.push({ path, message })
      continue
    }
    const found = seen.filter((each) => typeof each !== 'string')
    const { repository, output } = found[0]!
    const isDatabase = found.some(({ database }) => database)
    const obstacle = isDatabase && (await obstacleTo(disk, path, found))
    if (obstacle) {
      plan.failures.push(obstacle)
      continue
    }
    const [objects, files] = [found.filter(isGitObject), found.filter((each) => !isGitObject(each))]
    const removesRepository = files.some((each) => each.path === repository && !each.target)
    const telling = files.filter((each) => !isDatabaseIndex(each))
    const judged = isDatabase ? await judgedByContent(disk.blobs, telling) : telling
    const cause =
      repository && (await hasOtherRefs(disk, repository, files, removesRepository)) ? 'since' : causeAmong(judged)
    const conflict = cause ? describe(path, cause, telling) : undefined
    const isUncertainOutput = output && (cause === 'during' || cause === 'unsure')
    const isForced = isUncertainOutput
      ? overwrite.has(output)
      : conflict && overwrite.has(path) && same(overwrite.get(path), conflict.current)
    const goesThrough = !conflict || isForced
    // What has been built again since stays, without a question.
    if (!goesThrough && (!output || isUncertainOutput)) addConflict(plan.conflicts, conflict, output)

    for (const each of objects) {
      const { current, expected, spare } = each
      // An object is never taken from a repository that stays: a later commit may need it.
      const restored = !current || same(current, expected) ? (spare ?? current) : current
      const target = goesThrough && removesRepository ? each.target : restored
      if (goesThrough || !same(current, target)) plan.moves.push({ ...each, target })
    }
    const stash =
      repository && isForced && !removesRepository ? await mergeStashes(disk, repository, files, 'overwritten') : []
    plan.moves.push(...stash)
    for (const each of files) {
      // The folders that hold a merged stash stay.
      if (stash.some((move) => (each.target ? move.path === each.path : isWithin(each.path, move.path)))) continue
      const forced = isDatabase ? !same(each.current, each.expected) : causeOf(each) === 'since'
      if (goesThrough) plan.moves.push({ ...each, displaced: forced ? { state: each.current } : undefined })
      else if (cause === 'between' && each.recent) plan.moves.push({ ...each, ...each.recent })
    }
    if (repository && !goesThrough && cause !== 'between' && request.direction === 'undo') {
      const rescues = await rescueRefs(disk, repository, files)
      plan.moves.push(...rescues)
      if (rescues.length > 0) conflict.rescued = refsAmong(rescues)
    }
  }
  return plan
}

/** The files in a folder of build output make one conflict. */
function addConflict(conflicts: Conflict[], conflict: Conflict, output?: string): void {
  if (!output) return void conflicts.push(conflict)
  const { path, cause } = conflict
  const known = conflicts.find((each) => each.path === output)
  known?.files?.push(path)
  if (!known) conflicts.push({ path: output, cause, files: [path] })
  else if (cause === 'during') known.cause = cause
}

/** Each step with what is there now, or with the reason why that cannot be replaced. */
async function lookAt(disk: Disk, steps: Step[], open: Open): Promise<Map<string, Found | string>> {
  const { root } = disk.workspace
  const found = new Map<string, Found | string>()
  const realFolders = new Map<string, Promise<boolean>>()
  const placed = steps.map((step) => ({ ...step, absolute: resolve(root, step.path) }))
  await byDepth(placed, 'downwards', async (step) => {
    const { path, absolute, expected, target } = step
    const repository = step.repository && resolve(root, step.repository)
    const current = await disk.look(
      absolute,
      { isPrivate: true, generous: true, mayOpen: true, repository },
      realFolders,
    )
    if (current?.kind === 'uncovered')
      return found.set(path, `Its present version cannot be saved first (${current.reason}).`)
    if (current?.kind === 'folder' && (current.mode! & 0o500) !== 0o500) await open(absolute, current.mode!)
    return found.set(path, { ...step, current: await disk.spelledAs(absolute, current, [expected, target]) })
  })
  return found
}

function causeOf({ current, expected, target, recent, doubt }: Found): Conflict['cause'] | undefined {
  if (recent && !doubt?.contested && [expected, recent.target].some((state) => same(current, state)))
    return same(recent.target, target) ? undefined : 'between'
  // Making a folder, or removing an empty one, loses nobody's work.
  if (same(current, target) || [current, target].every((state) => !blobOf(state))) return undefined
  // A revert that was cut off leaves nothing here, between taking one kind of thing away and putting another.
  if (!current && expected && (expected.kind !== target?.kind || expected.kind === 'link')) return undefined
  if (!same(current, expected)) return 'since'
  if (doubt?.contested) return 'during'
  if (doubt?.broken) return 'between'
  return doubt?.unsure ? 'unsure' : undefined
}

function causeAmong(files: Found[]): Conflict['cause'] | undefined {
  const causes = new Set(files.map(causeOf))
  return (['since', 'during', 'between', 'unsure'] as const).find((cause) => causes.has(cause))
}

function describe(path: string, cause: Conflict['cause'], files: Found[]): Conflict {
  const { repository, current, target, recent } = files[0] ?? { repository: path }
  if (!repository) return { path, cause, current: cause === 'between' && recent ? recent.target : current, target }
  const blob = createHash('sha256')
    .update(JSON.stringify(files.map((each) => (each.current?.kind === 'file' && each.current.staged) || each.current)))
    .digest('hex')
  return { path, cause, isRepository: true, current: { kind: 'file', blob, mode: 0 } }
}
