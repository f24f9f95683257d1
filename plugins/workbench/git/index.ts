import { z } from 'zod'
import { BridleError, type Context, type Disposer, type GitStatus } from '#sdk'
import type { FileComparison } from '#sdk/shared'
import { runGitForUser } from '#sdk/node'
import { compareEntry } from './compare.ts'
import type { Risks } from './risks.ts'
import { readRepository } from './status.ts'
import { StatusWatch } from './status-watch.ts'

export const name = 'git'
export const inject = ['workspaces', 'rpc']

/** `edited` names the files with unsaved text in the asking window, which may be too new to have been stored. */
type RiskQuery = { cwd: string; staged: boolean; paths?: string[]; edited?: string[] }

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** For changes that nothing announces, such as another program's. Resolves once the status has been read. */
    'git.refresh'(input: { cwd: string }): void
    /** Of committing what is `staged`, or else of staging `paths` or everything. */
    'git.risks'(input: RiskQuery): Risks
    /** Without `paths`, everything. */
    'git.stage'(input: { cwd: string; paths?: string[] }): void
    'git.unstage'(input: { cwd: string; paths?: string[] }): void
    'git.commit'(input: { cwd: string; message: string }): void
    /** Ends the command that is running, with its hooks. */
    'git.stop'(input: { cwd: string }): void
  }
  interface RpcFeeds {
    /** `null` when the file has no such change. */
    'git.diff'(input: { cwd: string; path: string; staged: boolean }): FileComparison | null
  }
}

const MAX_LISTED = 5000
/** It travels as an argument, and Windows allows a command line 32,767 characters. */
const MAX_COMMIT_MESSAGE_CHARS = 20_000

export function apply(ctx: Context): void {
  const { workspaces, rpc } = ctx
  const watches = new Map<string, StatusWatch>()
  const queues = new Map<string, Promise<unknown>>()
  const running = new Map<string, AbortController>()

  function watchOf(cwd: string): StatusWatch {
    const watch = watches.get(cwd) ?? new StatusWatch(workspaces.of(cwd))
    watches.set(cwd, watch)
    return watch
  }

  function follow(refresh: () => void, { cwd }: { cwd: string }): Disposer {
    const watch = watchOf(cwd)
    watch.listeners.add(refresh)
    return () => {
      watch.listeners.delete(refresh)
      if (watch.listeners.size > 0) return
      watch.close()
      watches.delete(cwd)
    }
  }

  async function status({ cwd }: { cwd: string }): Promise<GitStatus | null> {
    const repository = await watchOf(cwd).latest
    if (!repository) return null
    // If the list is cut, what a commit would take is the last to go.
    const entries = repository.entries.toSorted((a, b) => Number(!a.staged) - Number(!b.staged))
    const files = entries
      .slice(0, MAX_LISTED)
      .map(({ path, from, staged, unstaged }) => ({ path, from, staged, unstaged }))
    const { branch, mergeMessage } = repository
    return { branch, files, truncated: entries.length > MAX_LISTED, mergeMessage }
  }

  async function risks({ cwd, staged, paths, edited = [] }: RiskQuery): Promise<Risks> {
    await Promise.allSettled([queues.get(cwd)])
    const workspace = workspaces.of(cwd)
    const entries = ((await readRepository(workspace))?.entries ?? []).filter((entry) =>
      staged ? entry.staged : entry.unstaged && (paths?.includes(entry.path) ?? true),
    )
    const stored = ctx.bail('editor/unsaved')?.flatMap((file) => (file.cwd === cwd ? [file.path] : [])) ?? []
    const unsaved = new Set([...edited, ...stored])
    const { withMarkers } = await import('./risks.ts')
    return {
      markers: await withMarkers(workspace, entries, staged),
      unsaved: entries.map(({ path }) => path).filter((path) => unsaved.has(path)),
    }
  }

  /** Commands take turns, because git refuses a second one while the index is locked. */
  async function change(cwd: string, args: string[]): Promise<void> {
    const done = Promise.allSettled([queues.get(cwd)]).then(async () => {
      const stop = new AbortController()
      running.set(cwd, stop)
      await ctx
        .waterfall(
          'workspace/user-change',
          { cwd },
          async () => void (await runGitForUser(workspaces.of(cwd), args, stop.signal)),
        )
        .finally(() => running.delete(cwd))
    })
    queues.set(cwd, done)
    await done.finally(() => watches.get(cwd)?.refresh(true))
  }

  function commit({ cwd, message }: { cwd: string; message: string }): Promise<void> {
    if (!message.trim()) throw new BridleError('EMPTY_MESSAGE', 'Write a commit message first.')
    if (message.length > MAX_COMMIT_MESSAGE_CHARS)
      throw new BridleError('TOO_LONG', `A commit message can have ${MAX_COMMIT_MESSAGE_CHARS} characters. Shorten it.`)
    return change(cwd, ['commit', '--cleanup=whitespace', `--message=${message}`])
  }

  const Place = z.object({ cwd: z.string() })
  const Paths = Place.extend({ paths: z.array(z.string().min(1)).min(1).optional() })
  const literally = (paths?: string[]): string[] | undefined => paths?.map((path) => `:(literal)${path}`)
  rpc.state('git.status', Place, status, follow)
  rpc.state(
    'git.diff',
    Place.extend({ path: z.string(), staged: z.boolean() }),
    async ({ cwd, path, staged }) => {
      const repository = await watchOf(cwd).latest
      const entry = repository?.entries.find((each) => each.path === path && (staged ? each.staged : each.unstaged))
      return entry ? compareEntry(workspaces.of(cwd), entry, staged) : null
    },
    follow,
  )
  rpc.method('git.refresh', Place, ({ cwd }) => watches.get(cwd)?.refresh(true))
  rpc.method('git.risks', Paths.extend({ staged: z.boolean(), edited: z.array(z.string()).optional() }), risks)
  rpc.method('git.stage', Paths, ({ cwd, paths }) =>
    change(cwd, ['add', '--all', '--', ...(literally(paths) ?? ['.'])]),
  )
  // With no path at all, `reset` would also give up a merge.
  rpc.method('git.unstage', Paths, ({ cwd, paths }) =>
    change(cwd, ['reset', '-q', '--', ...(literally(paths) ?? [':/'])]),
  )
  rpc.method('git.commit', Place.extend({ message: z.string() }), commit)
  rpc.method('git.stop', Place, ({ cwd }) =>
    running.get(cwd)?.abort(new BridleError('GIT_STOPPED', 'Git was stopped.')),
  )

  ctx.on('workspace/edited', (root) => void watches.get(root)?.refresh())
  ctx.on('session/event', ({ header }, { type }) => {
    if (type === 'tool/result' || type.startsWith('checkpoint/')) void watches.get(header.cwd)?.refresh()
  })
}
