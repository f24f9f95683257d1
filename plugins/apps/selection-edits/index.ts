import { z } from 'zod'
import {
  type Agent,
  BridleError,
  codeOf,
  type Context,
  createUserMessage,
  type Disposer,
  type FilePlace,
  type InputOf,
  maskDeep,
  maskFor,
  MAX_WISH_CHARS,
  Registry,
  type ReleaseReason,
  type RpcMethods,
  type SelectionEdits,
  type SelectionKind,
  Service,
} from '#sdk'
import { DocumentSessions } from './document-sessions.ts'
import { type Loan, loan, TIMEOUT_CODE } from './loan.ts'
import { replaceSelection } from './tool.ts'

export const name = 'selection-edits'
export const inject = [
  'agents',
  'policy',
  'rpc',
  'sessions',
  'sessionPersistence',
  'sessionProjections',
  'storage',
  'tools',
  'workspaces',
]
export const Config = z
  .strictObject({
    maxSeconds: z
      .number()
      .positive()
      .max(86_400)
      .default(300)
      .meta({ title: 'Seconds until a locked selection is given back' }),
  })
  .meta({ title: 'AI edits of a selection' })

const Place = z.object({ cwd: z.string(), path: z.string().min(1) })
const lockId = z.string().regex(/^[\w-]{1,64}$/)
const Wish = Place.extend({
  id: lockId,
  kind: z.string(),
  selection: z.json(),
  wish: z.string().trim().min(1).max(MAX_WISH_CHARS),
  model: z.string().optional(),
})

class Kinds extends Service implements SelectionEdits {
  private readonly registered = new Registry<SelectionKind>().listedAs('selection', ({ id }) => id)

  register(kind: SelectionKind): Disposer {
    if (this.registered.items().some(({ id }) => id === kind.id))
      throw new Error(`There is already a kind of selection "${kind.id}".`)
    return this.registered.add(this.ctx, kind)
  }

  get(id: string): SelectionKind {
    const kind = this.registered.items().find((each) => each.id === id)
    if (!kind) throw new BridleError('UNKNOWN_KIND', `No plugin handles a selection of "${id}". Turn its plugin on.`)
    return kind
  }
}

export function apply(ctx: Context, { maxSeconds }: z.infer<typeof Config>): void {
  const { agents, policy, rpc, sessions, sessionProjections, workspaces } = ctx
  const kinds = new Kinds(ctx, 'selectionEdits')
  const documents = new DocumentSessions(ctx)
  const loanOf = ({ session }: Pick<Agent, 'session'>): Loan => sessionProjections.stateOf(session, 'loan')

  sessionProjections.register(loan)
  ctx.tools.register(replaceSelection(loanOf, (id) => kinds.get(id)))
  ctx.on('folder/moved', (move) => documents.follow(move))
  ctx.on('workspace/moved', (from, to) => documents.move(from, to))

  async function begin(input: InputOf<RpcMethods['selection.begin']>): Promise<{ sessionId: string }> {
    const { id, cwd, path, kind, wish, model } = input
    const workspace = workspaces.of(cwd)
    await policy.learn(workspace)
    if (policy.readDenials(workspace)((await workspace.fs.resolve(path, { cwd: workspace.root })).targetKey))
      throw new BridleError('POLICY', `policy.yaml does not let the agent read ${path}.`)
    const handler = kinds.get(kind)

    const agent = await documents.agentOf(input)
    await ctx.get('secrets')?.learnFile(agent, path)
    const selection = maskDeep(input.selection, maskFor(agent))
    const description = `The user locked a selection of ${path} for you. Change it with replace_selection, never through the file.\n${await handler.describe(selection, maskFor(agent))}`
    const { session } = agent
    settle(agent, 'interrupted')
    assertFree(agent, path)
    if (model) session.append('session/choices', { model })
    session.append('selection/locked', { id, path, kind, selection, wish })
    const attached = { type: 'text', text: description.toWellFormed(), fileName: 'selection' } as const
    agent.followup(createUserMessage({ id, content: [{ type: 'text', text: wish.toWellFormed() }, attached] }))
    limitTime(agent, id)
    return { sessionId: agent.id }
  }

  /** The next turn has to be the wish's own. */
  function assertFree(agent: Agent, path: string): void {
    if (loanOf(agent).lock?.state === 'committed')
      throw new BridleError('LOCKED', `The last result for ${path} is still waiting. Discard it first.`)
    if (agent.status === 'running' || sessionProjections.stateOf(agent.session, 'inbox').some(({ wakes }) => wakes))
      throw new BridleError('LOCKED', `The session of ${path} has work in hand. Open its chat to finish or stop that.`)
  }

  function limitTime(agent: Agent, id: string): void {
    const reason = `The selection was given back after ${maxSeconds} seconds.`
    const timer = setTimeout(() => {
      const { lock } = loanOf(agent)
      if (lock?.id === id && lock.state === 'locked') agent.cancel({ kind: 'blocked', code: TIMEOUT_CODE, reason })
    }, maxSeconds * 1000).unref()
    void agent.whenIdle().then(() => clearTimeout(timer))
  }

  /** Lifts a lock that no turn will end, and takes back a wish that was never read. */
  function settle(agent: Agent, reason: ReleaseReason): void {
    const { session, status } = agent
    const { lock } = loanOf(agent)
    if (!lock || status === 'running') return
    if (lock.state === 'locked') session.append('selection/released', { reason })
    if (sessionProjections.stateOf(session, 'inbox').some(({ message }) => message.id === lock.id))
      session.append('inbox/remove', { id: lock.id })
  }

  async function read(place: FilePlace): Promise<{ sessionId?: string } & Pick<Loan, 'lock'>> {
    const sessionId = documents.idOf(place)
    if (!sessionId) return {}
    const session = sessions.open(sessionId)
    if (loanOf({ session }).lock?.state === 'locked') {
      // Resuming ends the turn of a process that died. A living one holds the session, and its lock stands.
      const agent = await agents.resume(sessionId)
      try {
        settle(agent, 'interrupted')
      } catch (error) {
        if (codeOf(error) !== 'SESSION_BUSY') throw error
      }
    }
    const { lock } = loanOf({ session })
    const asking = sessionProjections
      .stateOf(session, 'openCalls')
      .filter((call) => call.state === 'asking' || (call.logged && call.name === 'ask_user_question'))
      .map(({ callId }) => callId)
    return { sessionId, lock: lock?.state === 'locked' ? { ...lock, asking } : lock }
  }

  ctx.on('agent/status', ({ agent }) => settle(agent, 'stopped'))

  rpc.method('selection.begin', Wish, begin)
  rpc.method('selection.stop', Place, async (place) => {
    if (!documents.idOf(place)) return
    const agent = await documents.agentOf(place)
    // Taking the session fails, with the reason, if it is another process that runs the turn.
    agent.session.hold()()
    if (loanOf(agent).lock?.state === 'locked') agent.cancel({ kind: 'user' })
  })
  rpc.method('selection.take', Place.extend({ id: lockId }), ({ id, ...place }) => {
    const sessionId = documents.idOf(place)
    if (!sessionId) return false
    const session = sessions.open(sessionId)
    const { lock } = loanOf({ session })
    if (lock?.id !== id || lock.state === 'locked') return false
    session.append('selection/taken', { id })
    return true
  })
  rpc.state('selection.lock', Place, read, 'sessions/changed', 'workspace/moved', (refresh, place) =>
    ctx.on('session/changed', (session) => {
      const [latest] = session.read({ after: session.length - 1 })
      if (latest?.type !== 'assistant/chunk' && loanOf({ session }).document && session.id === documents.idOf(place))
        refresh()
    }),
  )
}
