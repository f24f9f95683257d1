// A server's tools and resources, as tools of the pipeline. None declares effects, whatever the server says of them.
import type { CallToolResult } from '@modelcontextprotocol/client'
import { type Context, type JsonObject, type ResultBlock, textOf, type ToolDefinition, type ToolExecution } from '#sdk'
import type { ServerTool } from './catalog.ts'
import { blocksOf } from './content.ts'
import { qualified } from './names.ts'
import type { Server } from './server.ts'

export type Definition = ToolDefinition<JsonObject, ResultBlock[]>

export interface Calling {
  ctx: Context
  /** How long a call may go without an answer or word of progress. */
  callMs: number
}

const AS_BLOCKS: Definition['output'] = { render: (_, blocks) => blocks }

/** The server checks the rest. */
function plainFaults({ required }: JsonObject, args: JsonObject): string | undefined {
  const missing = [required].flat().find((key) => typeof key === 'string' && args[key] === undefined)
  return missing ? `${JSON.stringify(missing)} is required.` : undefined
}

export function toolOf(
  { ctx, callMs }: Calling,
  server: Server,
  tool: ServerTool,
  onAnswer?: (answer: CallToolResult, blocks: ResultBlock[], exec: ToolExecution) => Promise<void> | void,
): Definition {
  const name = qualified(server.name, tool.name)
  const label = name === `mcp__${server.name}__${tool.name}` ? undefined : `${server.name} · ${tool.name}`
  return {
    name,
    label,
    description: (label ? `${label}: ` : '') + (tool.description ?? tool.title ?? tool.name),
    parameters: tool.parameters,
    check: (args) => plainFaults(tool.parameters, args),
    output: { ...AS_BLOCKS!, meta: () => ({ server: server.name, tool: tool.name }) },
    async execute(args, exec) {
      const answer = await server.use(
        (client) =>
          client.callTool(
            { name: tool.name, arguments: args },
            {
              signal: exec.signal,
              timeout: callMs,
              resetTimeoutOnProgress: true,
              onprogress: ({ progress, total, message }) =>
                exec.progress(`${message ?? [progress, total].filter(Boolean).join(' / ')}\n`),
            },
          ),
        exec,
      )
      const blocks = await blocksOf(ctx, exec.agent.id, answer.content ?? [])
      // The note on a scaled image is not the server's text.
      const wordless = !textOf(blocks) || answer.content.every(({ type }) => type === 'image')
      if (answer.structuredContent !== undefined && wordless)
        blocks.push({ type: 'text', text: JSON.stringify(answer.structuredContent) })
      if (answer.isError) throw new Error(textOf(blocks) || `${tool.name} failed and gave no reason.`)
      await onAnswer?.(answer, blocks, exec)
      return blocks
    },
  }
}

/** Named like the server's tools, so that a rule about those covers it too. */
export function resourcesOf({ ctx, callMs }: Calling, server: Server): Definition[] {
  const { resources, tools } = server.catalog
  if (resources.length === 0) return []
  let name = 'resources'
  while (tools.some((tool) => tool.name === name)) name += '_'
  return [
    {
      name: qualified(server.name, name),
      description: `Read a resource of the MCP server ${server.name}. Without a uri, list its resources and uri templates.`,
      parameters: { type: 'object', properties: { uri: { type: 'string' } } },
      output: AS_BLOCKS,
      async execute({ uri }, { agent, signal }) {
        if (typeof uri !== 'string' || !uri) {
          const lines = resources.map((each) => `${each.uri}: ${each.description ?? each.title ?? each.name}`)
          return [{ type: 'text', text: lines.join('\n') }]
        }
        const { contents } = await server.use((client) => client.readResource({ uri }, { signal, timeout: callMs }))
        const embedded = contents.map((resource) => ({ type: 'resource' as const, resource }))
        return blocksOf(ctx, agent.id, embedded)
      },
    },
  ]
}
