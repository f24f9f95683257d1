import { z } from 'zod'
import { type Agent, BridleError, type Context, splitAddress, type Workspace } from '#sdk'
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
  }
  interface RpcFeeds {
    /** The folders of this machine that sessions work in and that no longer exist. */
    'sessions.goneFolders'(input: NoInput): string[]
  }
}

const RECHECK_MS = 3000

/** A folder that cannot be reached is not gone, and whatever uses it says why. */
async function isGone({ fs, root }: Workspace): Promise<boolean> {
  try {
    return (await fs.stat(await fs.resolve(root, { cwd: root })))?.type !== 'directory'
  } catch {
    return false
  }
}

function explain({ workspace }: Agent): string {
  return `The folder ${workspace.address} does not exist. It was moved, renamed or removed.`
}

export function apply(ctx: Context): void {
  const { sessions, workspaces, rpc } = ctx
  const hadFailure = new WeakSet<Agent>()

  // Writing a file makes the folders above it, which would bring an empty copy of the workspace back.
  ctx.on('tools/execute', async ({ agent, effects }, next) => {
    const acts = effects.some(({ kind }) => kind === 'write' || kind === 'run')
    if (acts && (await isGone(agent.workspace))) throw new BridleError('FOLDER_GONE', explain(agent))
    return next()
  })

  ctx.on('tools/result', ({ agent }, result, next) => {
    if (result.isError) hadFailure.add(agent)
    return next()
  })

  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    const inDoubt = hadFailure.delete(agent) || step === 1
    if (!inDoubt || !(await isGone(agent.workspace))) return next()
    const reason = `${explain(agent)} Name its new place: bridle sessions move ${agent.id} FOLDER`
    return { kind: 'reject', code: 'FOLDER_GONE', reason, detail: { folder: agent.workspace.address }, keepInput: true }
  })

  const movedFolders: MovedFolders = {
    async move(sessionId, to) {
      const from = sessions.open(sessionId).header.cwd
      const { address } = await workspaces.open(to)
      return moveSessions(ctx, { sessionId, from, to: address, withOthers: await isGone(workspaces.of(from)) })
    },
  }
  ctx.provide('movedFolders', movedFolders)
  rpc.method('sessions.move', z.object({ sessionId: z.string(), to: z.string().min(1) }), ({ sessionId, to }) =>
    movedFolders.move(sessionId, to),
  )

  rpc.feed('sessions.goneFolders', z.strictObject({}), (_, sink) => {
    let folders: string[] = []
    let told: string | undefined
    async function check(): Promise<void> {
      const asked = folders
      const missing = await Promise.all(asked.map((cwd) => isGone(workspaces.of(cwd))))
      const gone = asked.filter((_cwd, index) => missing[index])
      if (asked !== folders || told === JSON.stringify(gone)) return
      told = JSON.stringify(gone)
      sink.push(gone)
    }
    function list(): void {
      folders = [...new Set(sessions.list().map(({ cwd }) => cwd))].filter((cwd) => !splitAddress(cwd).origin).sort()
      void check()
    }
    list()
    const timer = setInterval(() => void check(), RECHECK_MS)
    return [ctx.on('sessions/changed', list), () => clearInterval(timer)]
  })
}
