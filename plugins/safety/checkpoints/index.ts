import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Agent, BridleError, type Checkpoints, type Context, messageOf, type Session } from '#sdk'
import type { Config } from './config.ts'
import type { Engine } from './engine.ts'
import { changedPaths, changesByTurn, isExpected, logChanges } from './ledger.ts'
import { serveCheckpoints } from './rpc.ts'

export { Config } from './config.ts'
export const name = 'checkpoints'
export const inject = ['host', 'policy', 'permissions', 'agents', 'sessions', 'sessionProjections', 'rpc']

const PATHS_IN_SUMMARY = 20

export function apply(ctx: Context, config: Config): void {
  const { host, policy, permissions, sessions, sessionProjections } = ctx
  const file = join(host.home, 'checkpoints.db')
  const reverting = new Map<string, Promise<unknown>>()
  const turnOf = ({ session }: Agent): number => sessionProjections.stateOf(session, 'progress').turn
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

  function logFailure(agent: Agent, callId: string, error: unknown): undefined {
    const gaps = [{ reason: 'failed', message: messageOf(error) } as const]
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
    const outcome = engine().then(work)
    reverting.set(agent.id, Promise.allSettled([outcome]))
    return outcome.finally(() => {
      reverting.delete(agent.id)
      release()
    })
  }

  const checkpoints: Checkpoints = {
    changes: changesByTurn,
    changedPaths,
    content: async (blob) => (await engine()).store.blobs.get(blob),
    async conflicts(agent, request) {
      requireIdle(agent)
      return (await engine()).conflicts(agent, request)
    },
    revert: (agent, request) => whileIdle(agent, ({ revert }) => revert(agent, request, turnOf(agent))),
    amend: (agent, turn, { targetKey: path, inside }, write) =>
      whileIdle(agent, async ({ recorder }) => {
        const effects = [{ kind: 'write', path, inside } as const]
        const finish = await recorder.begin({ agent, callId: crypto.randomUUID(), effects, arguments: {} }, turn)
        await write().finally(finish)
      }),
  }
  ctx.provide('checkpoints', checkpoints)
  serveCheckpoints(ctx, checkpoints)

  ctx.on('tools/execute', async (exec, next) => {
    if (await permissions.onlyReads(exec)) return next()
    const { agent, callId, signal } = exec
    await reverting.get(agent.id)
    const finish = await engine()
      .then(({ recorder }) => recorder.begin(exec, turnOf(agent)))
      .catch((error: unknown) => (signal.aborted ? undefined : logFailure(agent, callId, error)))
    try {
      return await next()
    } finally {
      await finish?.().catch((error: unknown) => logFailure(agent, callId, error))
    }
  })

  ctx.on('agent/interrupted', async ({ agent }) => {
    if (!existsSync(file)) return
    await engine()
      .then(({ recorder }) => recorder.recover(agent))
      .catch((error: unknown) => logFailure(agent, '', error))
  })

  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'session/forked') void tidy(({ store }) => store.share(data.from, session.id))
    if (type !== 'turn/end' || !recordedThisTurn(session)) return
    summarise(session, data.turn)
    setImmediate(() => opened && void tidy(({ store }) => store.prune(config)))
  })

  ctx.on('session/deleting', (id) =>
    tidy(({ store }) => {
      store.forget(id, sessions.list().find((session) => session.id === id)?.cwd)
      store.prune(config)
    }),
  )

  ctx.effect(() => async () => {
    await Promise.all(reverting.values())
    opened?.store.close()
    opened = undefined
  })
}

function recordedThisTurn({ events }: Session): boolean {
  const latest = events.findLast(({ type }) => type === 'checkpoint/changes' || type === 'turn/start')
  return latest?.type === 'checkpoint/changes'
}

function summarise(session: Session, turn: number): void {
  const changes = changesByTurn(session).find((each) => each.turn === turn)
  if (!changes) return
  const { files, gaps } = changes
  const paths = files.slice(0, PATHS_IN_SUMMARY).map(({ path }) => path)
  session.append('checkpoint/turn', { turn, count: files.length, paths, complete: gaps.every(isExpected) })
}
