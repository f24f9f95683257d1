import { z } from 'zod'
import { BridleError, type Context, splitAddress, type Workspace } from '#sdk'
import { isWithin, readGit, runGitForUser } from '#sdk/node'
import { join, resolve } from '#sdk/node/paths'
import { type Occupants, watchOccupants } from './occupants.ts'

export const name = 'worktrees'
export const inject = ['workspaces', 'agents', 'sessions', 'rpc']

export interface Worktree {
  path: string
  /** Absent when no branch is checked out. */
  branch?: string
  /** The repository's own folder. */
  main: boolean
  /** The open folder lies in it. */
  current: boolean
  /** Its folder is gone. */
  missing: boolean
}

const Place = z.object({ cwd: z.string() })
const Removal = Place.extend({ path: z.string(), discard: z.int().min(0), unsaved: z.array(z.string()).optional() })
type Removal = z.infer<typeof Removal>

declare module '#sdk/rpc' {
  interface RpcMethods {
    'worktrees.list'(input: { cwd: string }): Worktree[]
    /** The branch of this name, or a new one from the present commit, checked out beside the repository. Returns the folder to open. */
    'worktrees.create'(input: { cwd: string; name: string }): string
    /** How many files in a worktree have changes that are not committed. */
    'worktrees.uncommitted'(input: { path: string }): number
    'worktrees.occupants'(input: { path: string }): Occupants
    /**
     * Stops its jobs. The branch and the sessions stay. Throws WORKTREE_DIRTY if more files have changes than the user
     * agreed to `discard`, or there is unsaved text that they were not warned of.
     */
    'worktrees.remove'(input: Removal): void
  }
}

/** Good for a branch and, with dashes for its slashes, for a folder on every system. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._/-]{0,59}$/u

export function apply(ctx: Context): void {
  const { workspaces, agents, rpc } = ctx
  const occupants = watchOccupants(ctx)

  async function create({ cwd, name: typed }: { cwd: string; name: string }): Promise<string> {
    const branch = typed.trim().replaceAll(/\s+/g, '-')
    if (!NAME.test(branch))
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
    return workspace.origin + ((await exists(workspace, sameSubfolder)) ? sameSubfolder : path)
  }

  function change(cwd: string, args: string[]): Promise<void> {
    return ctx.waterfall(
      'workspace/user-change',
      { cwd },
      async () => void (await runGitForUser(workspaces.of(cwd), args)),
    )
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
    await occupants.stopJobs(path)
    await change(cwd, ['worktree', 'remove', ...(count > 0 ? ['--force'] : []), splitAddress(path).root])
    ctx.emit('sessions/changed')
  }

  rpc.method('worktrees.list', Place, ({ cwd }) => list(workspaces.of(cwd)))
  rpc.method('worktrees.create', Place.extend({ name: z.string() }), create)
  rpc.method('worktrees.uncommitted', z.object({ path: z.string() }), uncommitted)
  rpc.method('worktrees.occupants', z.object({ path: z.string() }), ({ path }) => occupants.of(path))
  rpc.method('worktrees.remove', Removal, remove)
}

/** The repository's own folder comes first. */
async function list(workspace: Workspace): Promise<Worktree[]> {
  const [records, top] = await Promise.all([
    readGit(workspace, 'worktree'),
    readGit(workspace, 'rev-parse', ['--show-toplevel']),
  ])
  return records
    .trimEnd()
    .split('\n\n')
    .map((record, index) => {
      const path = resolve(/^worktree (.*)/.exec(record)![1]!)
      const branch = /^branch refs\/heads\/(.*)/m.exec(record)?.[1]
      return {
        path: workspace.origin + path,
        branch,
        main: index === 0,
        current: path === resolve(top.slice(0, -1)),
        missing: /^prunable/m.test(record),
      }
    })
}

async function exists({ fs, root }: Workspace, path: string): Promise<boolean> {
  return Boolean(await fs.inspect(await fs.resolve(path, { cwd: root })))
}

async function hasLooseCommits(workspace: Workspace): Promise<boolean> {
  return Boolean(
    await readGit(workspace, 'log', ['-1', '--format=%h', 'HEAD', '--not', '--branches', '--tags', '--remotes', '--']),
  )
}
