import { z } from 'zod'
import {
  BridleError,
  type Context,
  type GitOutcome,
  MAX_COMMIT_MESSAGE_CHARS,
  splitAddress,
  type Workspace,
} from '#sdk'
import { isWithin, readGit } from '#sdk/node'
import { join, resolve } from '#sdk/node/paths'
import { isName } from '#sdk/shared'
import type { MergePlan } from './merge-back.ts'
import { type Occupants, watchOccupants } from './occupants.ts'
import { type Recipe, Setups, type SetupState } from './setups.ts'
import { exists, list, type Worktree } from './trees.ts'

export const name = 'worktrees'
export const inject = ['workspaces', 'agents', 'sessions', 'rpc', 'git', 'storage']

const Place = z.object({ cwd: z.string() })
const Removal = Place.extend({ path: z.string(), discard: z.int().min(0), unsaved: z.array(z.string()).optional() })
type Removal = z.infer<typeof Removal>
const Creation = Place.extend({
  name: z.string(),
  recipe: z.object({ carry: z.array(z.string()).max(1000), command: z.string().trim().max(4000) }).optional(),
})
type Creation = z.infer<typeof Creation>
const Merging = z.object({
  path: z.string(),
  /** The branch that the user was told would get the work. */
  into: z.string(),
  /** Commits what is uncommitted in the worktree first. */
  message: z.string().trim().min(1).max(MAX_COMMIT_MESSAGE_CHARS).optional(),
  stash: z.boolean().optional(),
})
export type Merging = z.infer<typeof Merging>

declare module '#sdk/rpc' {
  interface RpcMethods {
    'worktrees.list'(input: { cwd: string }): Worktree[]
    /** The ignored files and folders that could come along, and what the user chose for this repository last time. */
    'worktrees.choices'(input: { cwd: string }): { ignored: string[]; truncated: boolean; last: Recipe }
    /**
     * The branch of this name, or a new one from the present commit, checked out beside the repository. Returns the
     * folder to open, while the recipe is still being followed. No command runs but the one that is given here.
     */
    'worktrees.create'(input: Creation): string
    'worktrees.steerSetup'(input: { cwd: string; wish: 'stop' | 'retry' | 'dismiss' }): void
    /** `path` is the worktree, or a folder in it. */
    'worktrees.planMerge'(input: { path: string }): MergePlan
    /** Into the branch of the repository's own folder. Throws GIT_DIRTY if changes there are in the way. */
    'worktrees.merge'(input: Merging): GitOutcome
    /** How many files in a worktree have changes that are not committed. */
    'worktrees.uncommitted'(input: { path: string }): number
    'worktrees.occupants'(input: { path: string }): Occupants
    /**
     * Stops its jobs. The branch and the sessions stay. Throws WORKTREE_DIRTY if more files have changes than the user
     * agreed to `discard`, or there is unsaved text that they were not warned of.
     */
    'worktrees.remove'(input: Removal): void
  }
  interface RpcFeeds {
    'worktrees.setup'(input: { cwd: string }): SetupState | null
  }
}

const MAX_OFFERED = 200

export function apply(ctx: Context): void {
  const { workspaces, agents, git, rpc } = ctx
  const occupants = watchOccupants(ctx)
  const setups = new Setups(ctx)
  const recipes = ctx.storage.open<Recipe>('worktree-recipes')

  async function choices({ cwd }: { cwd: string }): Promise<{ ignored: string[]; truncated: boolean; last: Recipe }> {
    const workspace = workspaces.of(cwd)
    const { listIgnored } = await import('./carry.ts')
    const [[main], all] = await Promise.all([list(workspace), listIgnored(workspace)])
    const { carry, command } = recipes.get(main!.path) ?? { carry: [], command: '' }
    const present = new Set(all)
    const last = { carry: carry.filter((path) => present.has(path)), command }
    const ignored = [...new Set([...last.carry, ...all.slice(0, MAX_OFFERED)])]
    return { ignored, truncated: ignored.length < all.length, last }
  }

  async function create({ cwd, name: typed, recipe }: Creation): Promise<string> {
    const branch = typed.trim().replaceAll(/\s+/g, '-')
    // Good for a branch and, with dashes for its slashes, for a folder on every system.
    if (!isName(branch, '._/-', 60))
      throw new BridleError(
        'BAD_NAME',
        'Use up to 60 letters, digits, dots, dashes, slashes and underscores, starting with a letter or digit.',
      )
    const workspace = workspaces.of(cwd)
    const trees = await list(workspace)
    const taken = trees.find((tree) => tree.branch === branch)
    if (taken)
      throw new BridleError(
        'FS_EXISTS',
        `A worktree of ${branch} already exists, in ${taken.path}. Choose another name.`,
      )
    const path = join(`${splitAddress(trees[0]!.path).root}.worktrees`, branch.replaceAll('/', '-'))
    // Git would make the branch first, and leave it behind.
    if (await exists(workspace, path))
      throw new BridleError('FS_EXISTS', `${path} already exists. Choose another name.`)
    const place = await readGit(workspace, 'rev-parse', ['--show-prefix', '--verify', '--quiet', 'HEAD']).catch(() => {
      throw new BridleError('NO_COMMIT', 'A worktree starts from a commit, and this branch has none. Commit first.')
    })
    const known = await readGit(workspace, 'rev-parse', ['--verify', '--quiet', `refs/heads/${branch}`]).catch(() => '')
    await change(cwd, ['worktree', 'add', '--quiet', ...(known ? [path, branch] : ['-b', branch, path, 'HEAD'])])
    const sameSubfolder = resolve(path, place.split('\n')[0]!)
    const folder = workspace.origin + ((await exists(workspace, sameSubfolder)) ? sameSubfolder : path)
    if (recipe) {
      recipes.set(trees[0]!.path, recipe)
      setups.start(folder, { ...recipe, source: cwd, top: path })
    }
    return folder
  }

  async function change(cwd: string, args: string[]): Promise<void> {
    await git.perform(cwd, 'worktree', ({ run }) => run(args))
  }

  async function uncommitted({ path }: { path: string }): Promise<number> {
    const workspace = workspaces.of(path)
    if (!(await exists(workspace, workspace.root))) return 0
    const status = await readGit(workspace, 'status', ['--porcelain', '-z', '--no-renames', '--untracked-files=all'])
    return status.split('\0').length - 1
  }

  async function remove({ cwd, path, discard, unsaved = [] }: Removal): Promise<void> {
    const workspace = workspaces.of(cwd)
    const tree = (await list(workspace)).find((each) => each.path === path)
    if (!tree || tree.main || tree.current)
      throw new BridleError('WORKTREE_IN_USE', `${path} is not a worktree that can be removed from this folder.`)
    if (agents.list().some((agent) => agent.status === 'running' && isWithin(path, agent.workspace.address)))
      throw new BridleError('WORKTREE_IN_USE', `A session is working in ${path}. Stop it, or wait for it.`)
    if (!tree.branch && !tree.missing && (await hasLooseCommits(workspaces.of(path))))
      throw new BridleError('WORKTREE_DIRTY', `${path} has commits that are on no branch. Make a branch there first.`)
    const count = await uncommitted({ path })
    if (count > discard)
      throw new BridleError(
        'WORKTREE_DIRTY',
        `${count} file(s) in ${path} have changes that are not committed. Nothing was removed.`,
      )
    const unwarned = occupants.of(path).unsaved.filter((file) => !unsaved.includes(file))
    if (unwarned.length > 0)
      throw new BridleError(
        'WORKTREE_DIRTY',
        `The editor has unsaved text in ${unwarned.join(', ')}. Nothing was removed.`,
      )
    await Promise.all([occupants.stopJobs(path), setups.forget(path)])
    await change(cwd, ['worktree', 'remove', ...(count > 0 ? ['--force'] : []), splitAddress(path).root])
    ctx.emit('sessions/changed')
  }

  rpc.method('worktrees.list', Place, ({ cwd }) => list(workspaces.of(cwd)))
  rpc.method('worktrees.choices', Place, choices)
  rpc.method('worktrees.create', Creation, create)
  rpc.state('worktrees.setup', Place, ({ cwd }) => setups.stateOf(cwd), setups.changes.subscribe)
  rpc.method('worktrees.steerSetup', Place.extend({ wish: z.enum(['stop', 'retry', 'dismiss']) }), ({ cwd, wish }) =>
    wish === 'dismiss' ? setups.forget(cwd) : setups[wish](cwd),
  )
  rpc.method('worktrees.planMerge', z.object({ path: z.string() }), async ({ path }) =>
    (await import('./merge-back.ts')).planMerge(ctx, path),
  )
  rpc.method('worktrees.merge', Merging, async (input) => (await import('./merge-back.ts')).mergeBack(ctx, input))
  rpc.method('worktrees.uncommitted', z.object({ path: z.string() }), uncommitted)
  rpc.method('worktrees.occupants', z.object({ path: z.string() }), ({ path }) => {
    const found = occupants.of(path)
    return { ...found, jobs: [...found.jobs, ...setups.commandsIn(path)] }
  })
  rpc.method('worktrees.remove', Removal, remove)
}

async function hasLooseCommits(workspace: Workspace): Promise<boolean> {
  return Boolean(
    await readGit(workspace, 'log', ['-1', '--format=%h', 'HEAD', '--not', '--branches', '--tags', '--remotes', '--']),
  )
}
