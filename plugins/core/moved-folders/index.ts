import { z } from 'zod'
import { type Agent, BridleError, type Context, splitAddress } from '#sdk'
import { createNotifier } from '#sdk/shared'
import { GoneFolders } from './gone.ts'
import { moveSessions } from './move.ts'

export const name = 'moved-folders'
export const inject = ['sessions', 'sessionProjections', 'workspaces', 'rpc']

export interface MovedFolders {
  /** Points a session at a folder. If its old one is gone, the other sessions there follow. Returns all that moved. */
  move(sessionId: string, to: string): Promise<string[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    movedFolders: MovedFolders
  }
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'sessions.move'(input: { sessionId: string; to: string }): string[]
    /** For a folder that is gone, whether it has sessions or not. */
    'sessions.moveFolder'(input: { from: string; to: string }): string[]
    /** Looks again for the folders that are gone. */
    'sessions.checkFolders'(input: NoInput): void
  }
}

export function apply(ctx: Context): void {
  const { sessions, workspaces, rpc } = ctx
  const hadFailure = new WeakSet<Agent>()
  const goneFolders = new GoneFolders()
  const rechecks = createNotifier()

  function explain({ workspace }: Agent): string {
    return goneFolders.isRemade(workspace)
      ? `The folder ${workspace.address} was moved or removed while a command ran, and another was made in its place.`
      : `The folder ${workspace.address} does not exist. It was moved, renamed or removed.`
  }

  // Writing a file makes the folders above it, which would bring an empty copy of the workspace back.
  ctx.on('tools/execute', async ({ agent, effects }, next) => {
    const acts = effects.some(({ kind }) => kind === 'write' || kind === 'run')
    if (acts && (await goneFolders.has(agent.workspace))) throw new BridleError('FOLDER_GONE', explain(agent))
    if (!effects.some(({ kind }) => kind === 'run')) return next()
    const unwatch = goneFolders.watch(agent.workspace)
    return next().finally(unwatch)
  })
  ctx.on('job/started', ({ sessionId, exited }) => {
    const unwatch = goneFolders.watch(workspaces.of(sessions.open(sessionId).header.cwd))
    exited.then(unwatch, unwatch)
  })

  ctx.on('tools/result', ({ agent }, result, next) => {
    if (result.isError) hadFailure.add(agent)
    return next()
  })

  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    const inDoubt = hadFailure.delete(agent) || step === 1 || goneFolders.isRemade(agent.workspace)
    if (!inDoubt || !(await goneFolders.has(agent.workspace))) return next()
    const reason = `${explain(agent)} Name its new place: bridle sessions move ${agent.id} FOLDER`
    return { kind: 'reject', code: 'FOLDER_GONE', reason, detail: { folder: agent.workspace.address }, keepInput: true }
  })

  async function move(from: string, to: string, sessionId?: string): Promise<string[]> {
    const { address } = await workspaces.open(to)
    const withOthers = await goneFolders.has(workspaces.of(from))
    const moved = from === address ? [] : moveSessions(ctx, { sessionId, from, to: address, withOthers })
    if (withOthers && from !== address) ctx.emit('folder/moved', { from, to: address })
    goneFolders.forget(from)
    rechecks.notify()
    return moved
  }
  const movedFolders: MovedFolders = {
    move: async (sessionId, to) => move(sessions.open(sessionId).header.cwd, to, sessionId),
  }
  ctx.provide('movedFolders', movedFolders)
  rpc.method('sessions.move', z.object({ sessionId: z.string(), to: z.string().min(1) }), ({ sessionId, to }) =>
    movedFolders.move(sessionId, to),
  )
  rpc.method('sessions.moveFolder', z.object({ from: z.string(), to: z.string().min(1) }), ({ from, to }) =>
    move(from, to),
  )

  rpc.method('sessions.checkFolders', z.strictObject({}), () => rechecks.notify())

  async function listGone(): Promise<string[]> {
    const folders = [...new Set(sessions.list().map(({ cwd }) => cwd))]
      .filter((cwd) => !splitAddress(cwd).origin)
      .sort()
    const missing = await Promise.all(folders.map((cwd) => goneFolders.has(workspaces.of(cwd))))
    return folders.filter((_cwd, index) => missing[index])
  }
  rpc.state('sessions.goneFolders', z.strictObject({}), listGone, 'sessions/changed', rechecks.subscribe)
}
