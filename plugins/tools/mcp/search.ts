// With many tools, the model is offered a search, and then the tools that it found.
import type { Agent, Projection, ToolDefinition, ToolSchema } from '#sdk'

const MAX_MATCHES = 8
/** Older finds leave the request, so that it does not fill up again. */
const MAX_FOUND = 40

export const foundProjection: Projection<'mcpFound'> = {
  key: 'mcpFound',
  onCopy: 'keep',
  init: () => [],
  apply: (found, { type, data }) =>
    type === 'mcp/found'
      ? [...found.filter((name) => !data.tools.includes(name)), ...data.tools].slice(-MAX_FOUND)
      : found,
}

function rank(tools: ToolSchema[], query: string): ToolSchema[] {
  const exact = tools.filter(({ name }) => query.split(/[\s,]+/).includes(name))
  if (exact.length > 0) return exact
  const segments = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(
    query.slice(0, 500).toLowerCase().replaceAll('_', ' '),
  )
  const words = new Set([...segments].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment))
  const scored = tools.map((tool) => ({
    tool,
    name: tool.name.toLowerCase(),
    text: `${tool.name} ${tool.description}`.toLowerCase(),
    score: 0,
  }))
  for (const word of words) {
    const hits = scored.filter(({ text }) => text.includes(word))
    // A word counts for more the fewer tools have it, and double in a name.
    for (const hit of hits) hit.score += Math.log(1 + tools.length / hits.length) * (hit.name.includes(word) ? 2 : 1)
  }
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool)
}

export function searchTool(
  servers: string[],
  tools: ToolSchema[],
  onFound: (agent: Agent) => void,
): ToolDefinition<{ query: string }, string> {
  return {
    name: 'mcp_search',
    description: `Find tools of the MCP servers by keywords or by name. Those found can be called from your next step on. The servers: ${servers.join(', ')}.`,
    parameters: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
    direct: true,
    effects: () => [],
    execute({ query }, { agent }) {
      const matches = rank(tools, query)
      if (matches.length === 0) {
        const names = tools.slice(0, 200).map(({ name }) => name)
        return `No tool matches. Search again for one of these by name: ${names.join(', ')}`
      }
      const best = matches.slice(0, MAX_MATCHES)
      agent.session.append('mcp/found', { tools: best.map(({ name }) => name) })
      onFound(agent)
      const lines = best.map(({ name, description }) => `${name}: ${description.slice(0, 200)}`)
      const more = matches.length - best.length
      return [...lines, ...(more > 0 ? [`${more} more match less well.`] : [])].join('\n')
    },
  }
}
