import { z } from 'zod'
import {
  BridleError,
  type Context,
  type Disposer,
  GIT_TASKS,
  type GitStatus,
  type GitTask,
  MAX_COMMIT_MESSAGE_CHARS,
} from '#sdk'
import type { FileComparison } from '#sdk/shared'
import { isWithin, readGit } from '#sdk/node'
import { resolve } from '#sdk/node/paths'
import { compareEntry } from './compare.ts'
import type { Risks } from './risks.ts'
import { readRepository, statusOf } from './status.ts'
import { StatusWatch } from './status-watch.ts'
import { type Question, type TaskState, Tasks } from './tasks.ts'

export const name = 'git'
export const inject = ['agents', 'host', 'workspaces', 'rpc']

/** `edited` names the files with unsaved text in the asking window, which may be too new to have been stored. */
type RiskQuery = { cwd: string; staged: boolean; paths?: string[]; edited?: string[] }

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** For changes that nothing announces, such as another program's. Resolves once the status has been read. */
    'git.refresh'(input: { cwd: string }): void
    /** Of committing what is `staged`, or else of staging `paths` or everything. */
    'git.risks'(input: RiskQuery): Risks
    'git.unstage'(input: { cwd: string; paths?: string[] }): void
    'git.commit'(input: { cwd: string; message: string }): void
    /** Who would notice if the checkout's files changed: how many sessions work in it, and the files with unsaved text. */
    'git.occupants'(input: { cwd: string }): { running: number; unsaved: string[] }
    /** Without an answer, the task that asked is stopped. */
    'git.answer'(input: { id: string; answer?: string }): void
  }
  interface RpcFeeds {
    /** `null` when the file has no such change. */
    'git.diff'(input: { cwd: string; path: string; staged: boolean }): FileComparison | null
    'git.tasks'(input: { cwd: string }): TaskState[]
    /** What git or ssh waits to be told, in any folder. */
    'git.questions'(input: Record<string, never>): Question[]
  }
}

const MAX_LISTED = 5000
const MAX_ANSWER_CHARS = 4000

export function apply(ctx: Context): void {
  const { workspaces, rpc } = ctx
  const watches = new Map<string, StatusWatch>()
  // Worktrees share their branches and stashes, so a task in one folder may show in another.
  const tasks = new Tasks(ctx, (cwd) => {
    for (const [other, watch] of watches) if (other !== cwd) void watch.refresh()
    return watches.get(cwd)?.refresh(true)
  })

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
    return repository ? statusOf(repository, MAX_LISTED) : null
  }

  async function risks({ cwd, staged, paths, edited = [] }: RiskQuery): Promise<Risks> {
    await tasks.settled(cwd)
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

  async function occupants({ cwd }: { cwd: string }): Promise<{ running: number; unsaved: string[] }> {
    const workspace = workspaces.of(cwd)
    const top = workspace.origin + resolve((await readGit(workspace, 'rev-parse', ['--show-toplevel'])).slice(0, -1))
    const working = ctx.agents
      .list()
      .filter((agent) => agent.status === 'running' && isWithin(top, agent.workspace.address))
    const unsaved = (ctx.bail('editor/unsaved') ?? []).filter((file) => isWithin(top, file.cwd))
    return { running: working.length, unsaved: unsaved.map(({ path }) => path) }
  }

  async function change(cwd: string, task: GitTask, args: string[]): Promise<void> {
    await tasks.perform(cwd, task, ({ run }) => run(args))
  }

  function commit({ cwd, message }: { cwd: string; message: string }): Promise<void> {
    if (!message.trim()) throw new BridleError('EMPTY_MESSAGE', 'Write a commit message first.')
    if (message.length > MAX_COMMIT_MESSAGE_CHARS)
      throw new BridleError('TOO_LONG', `A commit message can have ${MAX_COMMIT_MESSAGE_CHARS} characters. Shorten it.`)
    return change(cwd, 'commit', ['commit', '--cleanup=whitespace', `--message=${message}`])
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
    change(cwd, 'stage', ['add', '--all', '--', ...(literally(paths) ?? ['.'])]),
  )
  // With no path at all, `reset` would also give up a merge.
  rpc.method('git.unstage', Paths, ({ cwd, paths }) =>
    change(cwd, 'stage', ['reset', '-q', '--', ...(literally(paths) ?? [':/'])]),
  )
  rpc.method('git.commit', Place.extend({ message: z.string() }), commit)
  rpc.method('git.stop', Place.extend({ task: z.enum(GIT_TASKS).optional() }), ({ cwd, task }) => tasks.stop(cwd, task))
  rpc.method('git.occupants', Place, occupants)
  rpc.state('git.tasks', Place, ({ cwd }) => tasks.in(cwd), tasks.changes.subscribe)
  rpc.state('git.questions', z.object({}), () => tasks.questions(), tasks.changes.subscribe)
  const Answer = z.object({
    id: z.string(),
    answer: z
      .string()
      .max(MAX_ANSWER_CHARS)
      .regex(/^[^\n\r]*$/)
      .optional(),
  })
  rpc.method('git.answer', Answer, ({ id, answer }) => tasks.answer(id, answer))
  ctx.provide('git', {
    settled: (cwd) => tasks.settled(cwd),
    perform: (cwd, task, work) => tasks.perform(cwd, task, work),
    status: (cwd) => tasks.status(cwd),
    follow,
  })

  ctx.on('workspace/edited', (root) => void watches.get(root)?.refresh())
  ctx.on('session/event', ({ header }, { type }) => {
    if (type === 'tool/result' || type.startsWith('checkpoint/')) void watches.get(header.cwd)?.refresh()
  })
}
