import { existsSync } from 'node:fs'
import {
  type Agent,
  BridleError,
  type Checkpoints,
  type Context,
  deletedForGood,
  isExpectedGap,
  messageOf,
  type Session,
  type ToolExecution,
  type ToolResult,
} from '#sdk'
import { join } from '#sdk/node/paths'
import type { Config } from './config.ts'
import { createCoverage } from './coverage.ts'
import type { Engine } from './engine.ts'
import { JobWatch } from './job-watch.ts'
import { changedPaths, changesByTurn, lastChangeOf, logChanges, versionsIn } from './ledger.ts'
import type { Call, Recording } from './recorder.ts'
import { blobOf, mayChangeAnyFile } from './states.ts'

export { Config } from './config.ts'
export const name = 'checkpoints'
export const inject = [
  'host',
  'policy',
  'permissions',
  'agents',
  'sessions',
  'sessionProjections',
  'rpc',
  'tools',
  'storage',
  'workspaces',
]

const PATHS_IN_SUMMARY = 20

export function apply(ctx: Context, config: Config): void {
  const { host, policy, permissions, agents, sessions, sessionProjections, workspaces } = ctx
  const file = join(host.home, 'checkpoints.db')
  const reverting = new Map<string, Promise<unknown>>()
  const turnOf = ({ session }: Agent): number => sessionProjections.stateOf(session, 'progress').turn
  const coverage = createCoverage(ctx)
  const jobs = new JobWatch(
    async (call) => {
      const recording = await (await engine()).recorder.begin(call, turnOf(call.agent))
      const turn = turnOf(call.agent)
      return { ...recording, finish: () => recording.finish().then(() => summariseLate(call.agent.session, turn)) }
    },
    (_agent, error) => ctx.logger.error(error),
  )
  let opened: Engine | undefined

  async function engine(): Promise<Engine> {
    const { openEngine } = await import('./engine.ts')
    return (opened ??= openEngine({ policy }, file, config))
  }

  /** Housekeeping neither creates the store nor fails what set it off. */
  async function tidy(work: (engine: Engine) => void): Promise<void> {
    try {
      if (existsSync(file)) work(opened ?? (await engine()))
    } catch (error) {
      ctx.logger.error(error)
    }
  }

  function logFailure(agent: Agent, callId: string, reason: 'failed' | 'pending', error: unknown): undefined {
    const gaps = [{ reason, message: messageOf(error) }]
    logChanges(agent.session, { turn: turnOf(agent), callId, changes: [], gaps })
  }

  function requireIdle(agent: Agent): void {
    if (agent.status === 'running' || reverting.has(agent.id)) {
      throw new BridleError('SESSION_BUSY', 'The session is still working. Stop it, or wait for it, and try again.')
    }
  }

  async function whileIdle<Result>(agent: Agent, work: (engine: Engine) => Promise<Result>): Promise<Result> {
    requireIdle(agent)
    const release = agent.session.hold()
    const outcome = jobs.around(agent, async () => {
      const { fs, root, address } = agent.workspace
      // Putting a file back makes the folders above it, which would bring an empty copy of a moved workspace back.
      if (!(await fs.stat(await fs.resolve(root, { cwd: root }))))
        throw new BridleError(
          'FOLDER_GONE',
          `The folder ${address} does not exist. Name its new place if it was moved, or make it again, and retry.`,
        )
      const loaded = await engine()
      await loaded.recorder.recover(agent, 'abandoned')
      const result = await work(loaded)
      if (jobs.has(agent)) await loaded.scanner.scan(loaded.diskOf(agent.workspace))
      return result
    })
    reverting.set(agent.id, Promise.allSettled([outcome]))
    return outcome.finally(() => {
      reverting.delete(agent.id)
      release()
    })
  }

  const checkpoints: Checkpoints = {
    changes: changesByTurn,
    changedPaths,
    lastChangeOf,
    content: async (blob) => (await engine()).store.blobs.get(blob),
    isPrivate: async (blob) => (await engine()).store.blobs.isPrivate(blob),
    conflicts: (agent, request) => whileIdle(agent, ({ conflicts }) => conflicts(agent, request)),
    revert: (agent, request) => whileIdle(agent, ({ revert }) => revert(agent, request, turnOf(agent))),
    versions: versionsIn,
    restoreVersion: (agent, version) =>
      whileIdle(agent, ({ restoreVersion }) => restoreVersion(agent, version, turnOf(agent))),
    cover: (agent, command, work, paths) =>
      jobs.around(agent, async (running) => {
        const callId = crypto.randomUUID()
        const effects = paths?.map((path) => ({ kind: 'write', path, inside: true }) as const) ?? [
          { kind: 'run', command, cwd: agent.workspace.root, inside: true } as const,
        ]
        const writable = permissions.rightsOf(agent).grants.flatMap((rule) => (rule.kind === 'write' ? rule.path : []))
        const recording = await engine()
          .then(({ recorder }) => recorder.begin({ agent, callId, effects, jobs: running, writable }, turnOf(agent)))
          .catch((error: unknown) => void ctx.logger.error(error))
        if (!recording || recording.exposed.length > 0) return (recording?.cancel(), work(false))
        return work(true).finally(() =>
          recording.finish().catch((error: unknown) => logFailure(agent, callId, 'pending', error)),
        )
      }),
    amend: (agent, turn, { targetKey: path, inside }, write) =>
      whileIdle(agent, async ({ recorder, store, diskOf }) => {
        const disk = diskOf(agent.workspace)
        const callId = crypto.randomUUID()
        const effects = [{ kind: 'write', path, inside } as const]
        const { address: root } = agent.workspace
        const id = store.begin({ session: agent.id, turn: turnOf(agent), callId, root, scans: false, named: [path] })
        const before = await disk.look(path, { isPrivate: true })
        try {
          const recording = turn === undefined ? undefined : await recorder.begin({ agent, callId, effects }, turn)
          await write().finally(recording?.finish)
          const after = await disk.look(path, { isPrivate: true })
          store.touch(id)
          store.end(id, [{ path, before, after }])
          return { before: blobOf(before), after: blobOf(after) }
        } catch (error) {
          store.end(id, [])
          throw error
        }
      }),
  }
  ctx.provide('checkpoints', checkpoints)
  ctx.rpc.onDemand('checkpoints', async () => (await import('./rpc.ts')).serveCheckpoints(ctx, checkpoints))

  async function writableBy(exec: ToolExecution): Promise<Call['writable']> {
    if (!mayChangeAnyFile(exec.effects)) return undefined
    if (exec.effects.some(({ kind }) => kind === 'unknown') || !(await permissions.confines(exec))) return 'everything'
    const rules = [...exec.effects, ...permissions.rightsOf(exec.agent).grants]
    return rules.flatMap((rule) => (rule.kind === 'write' ? rule.path : []))
  }

  /** The refusal, if the call could not be undone and the user does not want it to run. */
  async function record(exec: ToolExecution, running: string[]): Promise<Recording | string | undefined> {
    const { agent, callId, signal } = exec
    let recording: Recording
    try {
      const { recorder } = await engine()
      await recorder.recover(agent, 'abandoned').catch((error: unknown) => ctx.logger.error(error))
      recording = await recorder.begin({ ...exec, jobs: running, writable: await writableBy(exec) }, turnOf(agent))
    } catch (error) {
      if (signal.aborted) return undefined
      const answer = await coverage.failed(exec, error)
      return typeof answer === 'string' ? answer : logFailure(agent, callId, 'failed', error)
    }
    const answer = await coverage.exposed(exec, recording.exposed)
    if (!answer) return recording
    recording.cancel()
    // The user may have taken minutes, and what changed meanwhile is not the call's.
    return answer === true ? record(exec, running) : answer
  }

  ctx.on('tools/execute', async (exec, next) => {
    if (await permissions.onlyReads(exec)) return next()
    const { agent, callId, effects } = exec
    await reverting.get(agent.id)
    async function run(running: string[]): Promise<ToolResult> {
      const recording = await record(exec, running)
      if (typeof recording === 'string') {
        const content = [{ type: 'text', text: recording } as const]
        return { isError: true, content, error: { message: recording }, meta: { denied: true } }
      }
      try {
        return await next()
      } finally {
        await recording?.finish().catch((error: unknown) => logFailure(agent, callId, 'pending', error))
      }
    }
    return mayChangeAnyFile(effects) ? jobs.around(agent, run) : run([])
  })

  ctx.on('job/started', (job) => {
    const agent = agents.get(job.sessionId)
    if (agent) jobs.add(agent, job)
  })
  ctx.on('agent/turn-stopping', async ({ agent }) => {
    if (jobs.has(agent)) await jobs.around(agent, async () => undefined)
  })

  // Nothing that goes wrong here may keep the user from saving.
  ctx.on('workspace/user-change', async (change, next) => {
    if (!existsSync(file)) return next()
    const report = (error: unknown): undefined => void ctx.logger.error(error)
    const finish = await engine()
      .then(({ beginUserChange }) => beginUserChange(workspaces.of(change.cwd), change))
      .catch(report)
    await next().finally(() => finish?.().catch(report))
  })

  ctx.on('agent/interrupted', async ({ agent }) => {
    if (!existsSync(file)) return
    try {
      const { recorder, store } = await engine()
      await recorder.recover(agent, 'unfinished').catch((error: unknown) => {
        for (const { id, callId } of store.unfinished(agent.id)) {
          store.abandon(id)
          logFailure(agent, callId, 'pending', error)
        }
      })
    } catch (error) {
      logFailure(agent, '', 'failed', error)
    }
  })

  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'session/forked') void tidy(({ store }) => store.share(data.from, session.id))
    if (type !== 'turn/end' || !recordedThisTurn(session)) return
    summarise(session, data.turn)
    setImmediate(() => opened && void tidy(({ store }) => store.prune(config)))
  })

  ctx.on('session/deleting', async (id) => {
    await jobs.close(id)
    await tidy(({ store }) => {
      store.forget(id, sessions.list().find((session) => session.id === id)?.cwd)
      store.prune(config)
    })
  })

  ctx.effect(() => async () => {
    await Promise.all(reverting.values())
    await jobs.close()
    opened?.store.close()
    opened = undefined
  })
}

function recordedThisTurn(session: Session): boolean {
  return session.findLast(['checkpoint/changes', 'turn/start'])?.type === 'checkpoint/changes'
}

/** A background job can give a turn that is over its first changes. */
function summariseLate(session: Session, turn: number): void {
  const has = (type: 'turn/end' | 'checkpoint/turn'): boolean =>
    session.ofType(type).some(({ data }) => data.turn === turn)
  if (has('turn/end') && !has('checkpoint/turn')) summarise(session, turn)
}

function summarise(session: Session, turn: number): void {
  const changes = changesByTurn(session).find((each) => each.turn === turn)
  if (!changes) return
  const { gaps } = changes
  const files = [...changes.files, ...changes.repositories]
  const paths = files.slice(0, PATHS_IN_SUMMARY).map(({ path }) => path)
  const gone = deletedForGood(gaps).slice(0, PATHS_IN_SUMMARY)
  const summary = { turn, count: files.length, paths, complete: gaps.every(isExpectedGap) }
  session.append('checkpoint/turn', gone.length > 0 ? { ...summary, gone } : summary)
}
