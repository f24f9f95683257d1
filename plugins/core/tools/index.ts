import {
  type Agent,
  type Context,
  type Disposer,
  messageOf,
  type MoreAccess,
  presetOffers,
  type ProgramTool,
  type Reconciliation,
  type Registration,
  Registry,
  rowOf,
  type StepCall,
  type StepContext,
  type ToolCallInput,
  type ToolDefinition,
  type ToolExecution,
  type ToolGuard,
  type ToolResult,
  type Tools,
  type ToolSchema,
} from '#sdk'
import { PlainService } from '#sdk/shared'
import { parseArguments } from './arguments.ts'
import { type ConsentServices, obtainMoreConsent } from './consent.ts'
import { divide, findTool, type Offered } from './offered.ts'
import { declared, isNamedBy, loaderTool, wantedTools } from './on-demand.ts'
import { runPipeline } from './pipeline.ts'
import { repairArguments } from './repair.ts'
import { returnsOf } from './results.ts'
import { runCalls } from './run-calls.ts'

export const name = 'tools'
export const inject = ['agentEvents', 'presets', 'permissions', 'policy', 'sessionProjections']

/** What every provider accepts as a tool's name. */
const TOOL_NAME = /^[\w-]{1,64}$/

class ToolService extends PlainService implements Tools {
  private readonly definitions = new Registry<ToolDefinition>(() => this.ctx.emit('tools/changed')).listedAs(
    'tool',
    (tool) => tool.name,
  )
  private readonly guards = new Registry<ToolGuard>().listedAs('guard')

  constructor(
    ctx: Context,
    private readonly services: ConsentServices & Pick<Context, 'presets' | 'sessionProjections'>,
  ) {
    super(ctx, 'tools')
  }

  register<Args, Value>(definition: ToolDefinition<Args, Value>): Disposer {
    if (!TOOL_NAME.test(definition.name)) {
      throw new Error(`"${definition.name}" cannot name a tool. Use up to 64 letters, digits, "_" and "-".`)
    }
    const taken = this.definitions
      .rivalsOf(this.ctx)
      .find(({ item }) => item.name === definition.name && !item.replaces === !definition.replaces)
    if (taken) throw new Error(`"${rowOf(taken.owner).id}" already provides the tool ${definition.name}.`)
    return this.definitions.add(this.ctx, definition as unknown as ToolDefinition)
  }

  guard(guard: ToolGuard): Disposer {
    return this.guards.add(this.ctx, guard)
  }

  schemas(agent: Agent): ToolSchema[] {
    const { presets, sessionProjections } = this.services
    const wanted = sessionProjections.stateOf(agent.session, 'wantedTools')
    const whole = declared(this.offeredTo(agent).model, presets.of(agent.session), wanted)
    return whole.map(({ name, description, parameters }) => ({ name, description, parameters }))
  }

  has(agent: Agent, toolName: string): boolean {
    return this.offeredAmong(agent, ({ name }) => name === toolName).length > 0
  }

  programSchemas(agent: Agent): ProgramTool[] {
    if (this.offeredAmong(agent, ({ runsPrograms }) => Boolean(runsPrograms)).length === 0) return []
    const preset = this.services.presets.of(agent.session)
    const listed = this.offeredTo(agent).programs.filter((tool) => !tool.searchOnly || isNamedBy(preset, tool))
    return listed.map((tool) => {
      const { name, description, parameters } = tool
      return { name, description, parameters, returns: returnsOf(tool) }
    })
  }

  catalog(): ReturnType<Tools['catalog']> {
    return this.inForce()
      .map(({ item }) => item)
      .map(({ name, description, optIn, noMoreThan }) => ({ name, description, optIn, noMoreThan }))
  }

  isResumable(agent: Agent, toolName: string): boolean {
    return this.inForce(agent.id).some(({ item }) => item.name === toolName && item.resumable)
  }

  async isConcurrencySafe(call: ToolCallInput): Promise<boolean> {
    try {
      const definition = this.definitionFor(call)
      const { args } = repairArguments(definition, parseArguments(call.arguments))
      return (await definition.isConcurrencySafe?.(args)) === true
    } catch {
      // The pipeline reports what is wrong with the call.
      return false
    }
  }

  execute(call: ToolCallInput): Promise<ToolResult> {
    return runPipeline(this.services, call, {
      definition: () => this.definitionFor(call),
      guards: () => this.guards.visibleTo(call.agent.id),
    })
  }

  runCalls(step: StepContext, calls: StepCall[]): Promise<void> {
    return runCalls(this, step, calls)
  }

  askForMore(exec: ToolExecution<unknown>, more: MoreAccess): Promise<string | undefined> {
    const guards = this.guards.visibleTo(exec.agent.id)
    return obtainMoreConsent(this.services, exec as ToolExecution, more, guards).then(() => undefined, messageOf)
  }

  async reconcile(agent: Agent, call: Parameters<Tools['reconcile']>[1]): Promise<Reconciliation> {
    try {
      const definition = this.inForce(agent.id).find(({ item }) => item.name === call.name)?.item
      if (!definition?.reconcile) return 'unknown'
      const { args } = repairArguments(definition, parseArguments(call.arguments))
      return await definition.reconcile(args, { agent, evidence: call.evidence })
    } catch {
      return 'unknown'
    }
  }

  ownersOf(agentId: string, offered: ToolSchema[]): Record<string, string> {
    const entries = this.inForce(agentId).filter(({ item }) => offered.some((tool) => tool.name === item.name))
    return Object.fromEntries(entries.map(({ item, owner }) => [item.name, rowOf(owner).id]))
  }

  offeredTo(agent: Agent): Offered {
    return divide(this.offeredAmong(agent, () => true))
  }

  private definitionFor(call: ToolCallInput): ToolDefinition {
    const relevant = this.offeredAmong(
      call.agent,
      ({ name, runsPrograms }) => name === call.name || Boolean(runsPrograms),
    )
    // A call of no tool is told all that there are.
    return findTool(
      relevant.some(({ name }) => name === call.name) ? divide(relevant) : this.offeredTo(call.agent),
      call,
    )
  }

  private inForce(agentId?: string): Registration<ToolDefinition>[] {
    const visible = this.definitions.visibleTo(agentId)
    const replaced = new Set<string>()
    for (const { item } of visible) if (item.replaces) replaced.add(item.name)
    return replaced.size === 0 ? visible : visible.filter(({ item }) => item.replaces || !replaced.has(item.name))
  }

  /** Whether a tool is available may depend on a settings file, so only those that matter are asked. */
  private offeredAmong(agent: Agent, matters: (tool: ToolDefinition) => boolean): ToolDefinition[] {
    const preset = this.services.presets.of(agent.session)
    const offered: ToolDefinition[] = []
    for (const { item: tool } of this.inForce(agent.id)) {
      const isWanted = matters(tool) && (presetOffers(preset, tool) || tool.isNeeded?.(agent))
      if (isWanted && (tool.isAvailable?.(agent) ?? true)) offered.push(tool)
    }
    return offered
  }
}

export function apply(ctx: Context): void {
  const { agentEvents, presets, permissions, policy, sessionProjections } = ctx
  const tools = new ToolService(ctx, { agentEvents, presets, permissions, policy, sessionProjections })
  sessionProjections.register(wantedTools)
  tools.register(loaderTool((agent) => tools.offeredTo(agent).model))
  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'request/header') session.append('request/tools', { owners: tools.ownersOf(session.id, data.tools) })
  })
}
