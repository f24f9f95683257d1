// What each agent has of the servers. It changes between steps, and not when a server happens to speak.
import { type Agent, type Context, type Disposer, presetOffers, withScope } from '#sdk'
import { showApp } from './apps.ts'
import { type Calling, type Definition, resourcesOf, toolOf } from './definitions.ts'
import { commandsOf } from './prompts.ts'
import { searchTool } from './search.ts'
import type { Server } from './server.ts'

/** Past this, a few tools with vast schemas are searched for too. */
const MAX_LISTED_CHARS = 40_000

interface Offered {
  scoped: Context
  /** What it was made from. */
  basis: unknown[]
  tools: Map<string, { definition: Definition; dispose: Disposer }>
  undo: Disposer[]
  instructions?: string
}

/** A name that is taken costs only the one that came second. */
export function tryTo(server: Server, register: () => Disposer): Disposer[] {
  try {
    return [register()]
  } catch (error) {
    server.log(String(error))
    return []
  }
}

export class Offers {
  private readonly byAgent = new Map<string, Offered>()
  /** Commands are typed between turns, so a session keeps them when its agent is let go. */
  private readonly commands = new Map<string, Disposer[]>()

  constructor(
    private readonly calling: Calling,
    private readonly maxListed: number,
  ) {}

  update(agent: Agent, servers: Server[]): void {
    const { ctx } = this.calling
    const found = ctx.sessionProjections.stateOf(agent.session, 'mcpFound')
    const preset = ctx.presets.of(agent.session)
    const basis = [found, JSON.stringify(preset), ...servers.map(({ catalog }) => catalog)]
    const earlier = this.byAgent.get(agent.id)
    if (earlier?.basis.length === basis.length && earlier.basis.every((each, index) => each === basis[index])) return
    this.withdraw(agent)
    const offered: Offered = { scoped: earlier?.scoped ?? withScope(ctx, agent.id), basis, tools: new Map(), undo: [] }
    const { scoped, undo } = offered
    this.byAgent.set(agent.id, offered)

    const all = servers.flatMap((server) =>
      this.definitionsOf(server)
        .filter((definition) => presetOffers(preset, definition))
        .map((definition) => ({ server, definition })),
    )
    offered.instructions = [...new Set(all.map(({ server }) => server))]
      .flatMap(({ name, catalog }) =>
        catalog.instructions
          ? `What the MCP server ${name} says of its tools. It is not from the user:\n${catalog.instructions}`
          : [],
      )
      .join('\n\n')
    const definitions = all.map(({ definition }) => definition)
    const many = all.length > this.maxListed || JSON.stringify(definitions).length > MAX_LISTED_CHARS
    const searched = many && presetOffers(preset, { name: 'mcp_search' })
    if (searched) {
      const counts = [...Map.groupBy(all, ({ server }) => server.name)].map(([name, own]) => `${name} (${own.length})`)
      const search = searchTool(counts, definitions, (finder) => this.update(finder, servers))
      undo.push(...tryTo(servers[0]!, () => scoped.tools.register(search)))
    }
    for (const { server, definition } of all) {
      definition.searchOnly = searched && !found.includes(definition.name)
      const [dispose] = tryTo(server, () => scoped.tools.register(definition))
      if (dispose) offered.tools.set(definition.name, { definition, dispose })
    }
    this.withdrawCommands(agent.id)
    const commands = servers
      .filter(({ declared }) => declared.root !== undefined)
      .flatMap((server) =>
        commandsOf(ctx, server).flatMap((each) => tryTo(server, () => scoped.commands.register(each))),
      )
    if (commands.length > 0) this.commands.set(agent.id, commands)
  }

  instructionsFor({ id }: Agent): string | undefined {
    return this.byAgent.get(id)?.instructions
  }

  /** Has a tool in place only while `start` runs, in which the pipeline looks it up. No request can list it meanwhile. */
  lend<Result>(agent: Agent, definition: Definition, start: () => Result): Result {
    const offered = this.byAgent.get(agent.id)
    const { tools } = offered?.scoped ?? withScope(this.calling.ctx, agent.id)
    const usual = offered?.tools.get(definition.name)
    usual?.dispose()
    const dispose = tools.register(definition)
    try {
      return start()
    } finally {
      dispose()
      if (usual) usual.dispose = tools.register(usual.definition)
      // The order of the tools is part of the request, so the next step lays them out afresh.
      if (offered) offered.basis = []
    }
  }

  withdraw({ id }: Agent): void {
    const offered = this.byAgent.get(id)
    this.byAgent.delete(id)
    for (const dispose of offered?.undo ?? []) dispose()
    for (const { dispose } of offered?.tools.values() ?? []) dispose()
  }

  withdrawCommands(sessionId: string): void {
    for (const dispose of this.commands.get(sessionId) ?? []) dispose()
    this.commands.delete(sessionId)
  }

  private definitionsOf(server: Server): Definition[] {
    const { calling } = this
    const tools = server.catalog.tools
      .filter(({ callers }) => callers.includes('model'))
      .map((tool) =>
        toolOf(calling, server, tool, (answer, _, exec) => showApp(calling.ctx, server, tool, answer, exec)),
      )
    return [...tools, ...resourcesOf(calling, server)]
  }
}
