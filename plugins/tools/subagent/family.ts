import { type Agent, codeOf, type Context, type Session, type SessionOwner, type Store } from '#sdk'
import { type Delegation, isFinal, type SubagentState } from './contract.ts'
import { type Assignment, assignment, delegations, stateOf, type TrackedDelegation } from './projections.ts'

/** Who is whose subagent, and how each stands. */
export class Family {
  /** By the child's id, for what must be known without opening a log. */
  readonly owners: Store<SessionOwner & { parentId: string }>

  /** Taken once, since they are read at every call of every agent, and a context is a chain of proxies. */
  private readonly services: Pick<Context, 'agents' | 'sessionProjections' | 'usage'>

  constructor(ctx: Context) {
    const { agents, sessionProjections, usage } = ctx
    this.services = { agents, sessionProjections, usage }
    this.owners = ctx.storage.open('subagents')
    sessionProjections.register(delegations)
    sessionProjections.register(assignment)
  }

  delegationsOf(session: Session): TrackedDelegation[] {
    return this.services.sessionProjections.stateOf(session, 'delegations')
  }

  delegationFor(session: Session, callId: string): Delegation | undefined {
    return this.delegationsOf(session).find((delegation) => delegation.callId === callId)
  }

  /** Those whose result the parent has yet to get. */
  outstanding({ session }: Agent): TrackedDelegation[] {
    return this.delegationsOf(session).filter(({ reported }) => !reported)
  }

  /** Those of its outstanding children that are loaded. */
  childrenOf(parent: Agent): Agent[] {
    return this.outstanding(parent).flatMap(({ sessionId }) => this.services.agents.get(sessionId) ?? [])
  }

  assignmentOf({ session }: Agent): Assignment | null {
    return this.services.sessionProjections.stateOf(session, 'assignment')
  }

  isSubagent(agent: Agent): boolean {
    return this.assignmentOf(agent) !== null
  }

  /** Nothing too for a subagent whose parent cannot be opened. */
  parentOf(agent: Agent): Agent | undefined {
    return this.isSubagent(agent) ? this.services.usage.parentOf(agent.session) : undefined
  }

  /** Nearest first. */
  ancestorsOf(agent: Agent): Agent[] {
    const parent = this.parentOf(agent)
    return parent ? [parent, ...this.ancestorsOf(parent)] : []
  }

  stateOf(child: Agent): SubagentState {
    const calls = this.services.sessionProjections.stateOf(child.session, 'openCalls')
    return stateOf(this.assignmentOf(child)!, child.status === 'running', calls)
  }

  isOver(child: Agent): boolean {
    return isFinal(this.stateOf(child))
  }

  /** Nothing if it is deleted or damaged, which must not hold up its parent. */
  async open({ sessionId }: Delegation): Promise<Agent | undefined> {
    try {
      return await this.services.agents.resume(sessionId)
    } catch (error) {
      if (['SESSION_NOT_FOUND', 'SESSION_DAMAGED'].includes(codeOf(error) ?? '')) return undefined
      throw error
    }
  }
}
