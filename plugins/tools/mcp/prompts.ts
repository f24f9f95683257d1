import { type CommandDefinition, type Context, createPluginMessage, UsageError } from '#sdk'
import type { ServerPrompt } from './catalog.ts'
import { blocksOf } from './content.ts'
import { qualified } from './names.ts'
import type { Server } from './server.ts'

function usageOf(prompt: ServerPrompt): string {
  return prompt.arguments.map(({ name, required }) => (required ? `<${name}>` : `[${name}]`)).join(' ')
}

/** Values by `name=value` or in order, quoted if they have spaces. The last argument takes whatever is left. */
function argumentsOf(prompt: ServerPrompt, input: string): Record<string, string> {
  const names = prompt.arguments.map(({ name }) => name)
  const values = new Map<string, string>()
  const loose: string[] = []
  for (const [word] of input.matchAll(/(?:["“][^"”]*["”]|\S)+/g)) {
    const name = names.find((each) => word.startsWith(`${each}=`))
    const value = word.slice(name ? name.length + 1 : 0).replace(/^["“](.*)["”]$/s, '$1')
    if (name) values.set(name, value)
    else loose.push(value)
  }
  const open = names.filter((name) => !values.has(name))
  for (const name of open.slice(0, loose.length))
    values.set(name, name === open.at(-1) ? loose.splice(0).join(' ') : loose.shift()!)
  const missing = prompt.arguments.find(({ name, required }) => required && !values.has(name))
  if (missing) throw new UsageError(`${missing.name} is missing. After the command, give ${usageOf(prompt)}.`)
  if (loose.length > 0) throw new UsageError(`The prompt has no place for "${loose.join(' ')}".`)
  return Object.fromEntries(values)
}

/** A server's prompts. Their text is the server's, so it never enters the log as the user's. */
export function commandsOf(ctx: Context, server: Server): CommandDefinition[] {
  return server.catalog.prompts.map((prompt) => ({
    name: qualified(server.name, prompt.name),
    description: `${usageOf(prompt)} ${prompt.description ?? prompt.title ?? prompt.name}`.trim(),
    async handler({ agent, rawInput, signal }) {
      const request = { name: prompt.name, arguments: argumentsOf(prompt, rawInput) }
      const { messages } = await server.use((client) => client.getPrompt(request, { signal }))
      const text = `The user chose the prompt ${prompt.name} of the MCP server ${server.name}:`
      const parts = messages.map(({ content }) => content)
      const content = await blocksOf(ctx, agent.id, [{ type: 'text', text }, ...parts])
      agent.followup(createPluginMessage('mcp', content))
      return { kind: 'success', text: `Sent the prompt ${prompt.name}.` }
    },
  }))
}
