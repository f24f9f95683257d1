import { basename, dirname } from 'node:path'
import { z } from 'zod'
import { type Agent, BridleError, type Context, type Disposer, isExpectedGap } from '#sdk'
import { createBatch, onLogged } from '#sdk/shared'
import { chainsOf, type ChangeGroup, groupsOf, markOf, type RevertedHunk, revertedHunksOf } from './listing.ts'
import type { FileReview, Subject } from './review.ts'

export const name = 'changes'
export const inject = ['checkpoints', 'sessions', 'agents', 'workspaces', 'rpc']

/** One turn of a session or, without `turn`, all of it. */
export type Scope = { sessionId: string; turn?: number }
export type FileRef = Scope & { path: string }

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Without `paths`, every file. */
    'changes.keep'(input: Scope & { paths?: string[] }): void
    'changes.keepHunk'(input: FileRef & { id: string }): void
    /** Throws FS_STALE unless the file is still at the review's `version`. */
    'changes.revertHunk'(input: FileRef & { id: string; version: string }): void
    /** Throws HUNK_GONE if its lines have changed since. */
    'changes.restoreHunk'(input: FileRef & { seq: number }): void
  }
  interface RpcFeeds {
    /** `complete` is false if something that was not merely ignored went untracked. */
    'changes.list'(input: { sessionId: string; byTurn: boolean }): { groups: ChangeGroup[]; complete: boolean }
    /** `null` when nothing is left of the change. */
    'changes.file'(input: FileRef): FileReview | null
    /** Whether some of the change has been written over since. */
    'changes.overwritten'(input: FileRef): boolean
    'changes.revertedHunks'(input: FileRef): RevertedHunk[]
  }
}

const SETTLE_MS = 50
const CHANGE_EVENTS = /^(checkpoint|changes)\//

export function apply(ctx: Context): void {
  const { checkpoints, sessions, agents, workspaces, rpc } = ctx
  const reviewing = (): Promise<typeof import('./review.ts')> => import('./review.ts')

  function subjectOf({ sessionId, path, turn }: FileRef): Subject {
    const session = sessions.open(sessionId)
    return { checkpoints, session, workspace: workspaces.of(session.header.cwd), path, turn }
  }

  function followLog(refresh: () => void, { sessionId }: Scope): Disposer[] {
    const changes = createBatch<void>(SETTLE_MS, refresh)
    return [onLogged(ctx, sessions.open(sessionId), CHANGE_EVENTS, () => changes.push()), changes.drop]
  }

  /** A session with a view of its own, such as a room, runs no turns: the sessions under it do its work. */
  function authorsIn(id: string): NonNullable<ChangeGroup['author']>[] {
    if (!ctx.bail('session/owner', id)?.view) return []
    return sessions.list().flatMap(({ id: sessionId }) => {
      const owner = ctx.bail('session/owner', sessionId)
      return owner?.parentId === id ? [{ name: owner.name, sessionId }] : []
    })
  }

  function followAuthors(refresh: () => void, { sessionId }: Scope): Disposer[] {
    const changes = createBatch<void>(SETTLE_MS, refresh)
    const stop = ctx.on('session/event', ({ id }, { type }) => {
      if (CHANGE_EVENTS.test(type) && ctx.bail('session/owner', id)?.parentId === sessionId) changes.push()
    })
    return [stop, changes.drop]
  }

  /** A folder that is gone cannot be watched, and has no hunks to revert either. */
  function followFile(refresh: () => void, ref: FileRef): Disposer[] {
    const { fs, root } = subjectOf(ref).workspace
    const changes = createBatch<void>(SETTLE_MS, refresh)
    const watching = fs
      .resolve(dirname(ref.path), { cwd: root })
      .then((folder) => fs.watch(folder, (entry) => (!entry || entry === basename(ref.path)) && changes.push()))
      .catch(() => undefined)
    return [...followLog(refresh, ref), changes.drop, () => void watching.then((unwatch) => unwatch?.())]
  }

  async function whileIdle({ sessionId }: Scope, change: (agent: Agent) => Promise<void>): Promise<void> {
    const agent = await agents.resume(sessionId)
    if (agent.status === 'running')
      throw new BridleError('SESSION_BUSY', 'The session is still working. Stop it, or wait for it, and try again.')
    const release = agent.session.hold()
    await change(agent).finally(release)
    ctx.emit('workspace/edited', agent.workspace.address)
  }

  const Scope = z.object({ sessionId: z.string(), turn: z.int().optional() })
  const File = Scope.extend({ path: z.string() })
  rpc.state(
    'changes.list',
    z.object({ sessionId: z.string(), byTurn: z.boolean() }),
    ({ sessionId, byTurn }) => {
      const lists = [undefined, ...authorsIn(sessionId)].map((author) => {
        const session = sessions.open(author?.sessionId ?? sessionId)
        const turns = checkpoints.changes(session)
        const groups = groupsOf(session, turns, byTurn).map((group) => ({ ...group, author }))
        return { groups, complete: turns.every(({ gaps }) => gaps.every(isExpectedGap)) }
      })
      return { groups: lists.flatMap(({ groups }) => groups), complete: lists.every(({ complete }) => complete) }
    },
    (refresh, scope) => [...followLog(refresh, scope), ...followAuthors(refresh, scope)],
  )
  rpc.state('changes.overwritten', File, async (ref) => (await reviewing()).isOverwritten(subjectOf(ref)), followFile)
  rpc.state('changes.file', File, async (ref) => (await reviewing()).review(subjectOf(ref)), followFile)
  rpc.state(
    'changes.revertedHunks',
    File,
    ({ sessionId, path }) => revertedHunksOf(sessions.open(sessionId), path),
    followLog,
  )
  rpc.method('changes.keep', Scope.extend({ paths: z.array(z.string()).optional() }), ({ sessionId, turn, paths }) => {
    const session = sessions.open(sessionId)
    const chains = chainsOf(checkpoints.changes(session), turn)
    const steps = (paths ?? [...chains.keys()]).flatMap((path) => chains.get(path) ?? [])
    session.append('changes/kept', { marks: steps.filter(({ undone }) => !undone).map(markOf) })
  })
  rpc.method('changes.keepHunk', File.extend({ id: z.string().max(64) }), async (input) =>
    (await reviewing()).keepHunk(subjectOf(input), input.id),
  )
  rpc.method('changes.revertHunk', File.extend({ id: z.string(), version: z.string() }), (input) =>
    whileIdle(input, async (agent) => (await reviewing()).revertHunk(subjectOf(input), agent, input.id, input.version)),
  )
  rpc.method('changes.restoreHunk', File.extend({ seq: z.int() }), (input) =>
    whileIdle(input, async (agent) => (await reviewing()).restoreHunk(subjectOf(input), agent, input.seq)),
  )
}
