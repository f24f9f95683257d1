// Tools that a task will seldom need are only named in a request, until the session wants them.
import { type Agent, type Preset, type Projection, type ToolCallBlock, type ToolDefinition, toolCallsOf } from '#sdk'
import { orUndefined } from '#sdk/shared'
import { parseArguments } from './arguments.ts'
import { repairArguments, type Signature } from './repair.ts'

declare module '#sdk/session' {
  interface ProjectionStates {
    /** The tools that the model has called or asked for, oldest first. */
    wantedTools: string[]
  }
}

const LOADER = 'load_tools'
const SIGNATURE: Signature = {
  parameters: {
    type: 'object',
    properties: { names: { type: 'array', items: { type: 'string' } } },
    required: ['names'],
  },
  argumentAliases: { tools: 'names', name: (name) => ({ names: [name] }) },
}

function wantedBy({ name, arguments: written }: ToolCallBlock): string[] {
  if (name !== LOADER) return [name]
  // The pipeline reports what is wrong with the call.
  return orUndefined(() => [repairArguments(SIGNATURE, parseArguments(written)).args.names].flat().map(String)) ?? []
}

/** It follows the model's own messages, which a subagent's fork has too, and which compaction leaves in the log. */
export const wantedTools: Projection<'wantedTools'> = {
  key: 'wantedTools',
  onCopy: 'keep',
  init: () => [],
  apply: (wanted, { type, data }) =>
    type === 'assistant/message' ? [...new Set([...wanted, ...toolCallsOf(data.message).flatMap(wantedBy)])] : wanted,
}

export function isNamedBy({ tools, with: added }: Preset, { name }: ToolDefinition): boolean {
  return Boolean(tools?.includes(name) || added?.includes(name))
}

/**
 * The tools that a request gives whole. Those that were wanted come last, in that order, and the loader goes on naming
 * them, so a load only adds to the end.
 */
export function declared(offered: ToolDefinition[], preset: Preset, wanted: string[]): ToolDefinition[] {
  const loader = offered.find(({ name }) => name === LOADER)
  const held = offered.filter((tool) => (tool.searchOnly || (loader && tool.onDemand)) && !isNamedBy(preset, tool))
  const lines = held.flatMap(({ name, onDemand }) => (onDemand ? `${name}: ${onDemand}` : []))
  return [
    ...offered.filter((tool) => tool !== loader && !held.includes(tool)),
    ...(loader && lines.length > 0 ? [{ ...loader, description: [loader.description, ...lines].join('\n') }] : []),
    ...wanted.flatMap((name) => held.find((tool) => tool.name === name) ?? []),
  ]
}

/** For providers that let a model call only what the request declares. */
export function loaderTool(offeredTo: (agent: Agent) => ToolDefinition[]): ToolDefinition<{ names: string[] }, string> {
  return {
    name: LOADER,
    description: 'Load more tools, to call them from your next step on.',
    ...SIGNATURE,
    noMoreThan: [],
    direct: true,
    isConcurrencySafe: () => true,
    effects: () => [],
    execute({ names }, { agent }) {
      const offered = offeredTo(agent)
      const found = names.filter((name) => offered.some((tool) => tool.name === name))
      const missing = names.filter((name) => !found.includes(name))
      const loaded = found.length > 0 ? `Loaded, and ready to call: ${found.join(', ')}.` : 'Nothing was loaded.'
      if (found.length > 0 && missing.length === 0) return loaded
      const choices = offered.flatMap(({ name, onDemand }) => (onDemand ? name : []))
      throw new Error(`${loaded} Not found: ${JSON.stringify(missing)}. These can be loaded: ${choices.join(', ')}.`)
    },
  }
}
